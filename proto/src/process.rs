//! The office's work that takes several steps. The house's log runs one process at a time, and passes its orders on to
//! clients' logs.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{
    BidderId, ClientId, Currency, Money, RequestId, SaleId, Timestamp, client::Bank, journal::EntryId,
    statement::Statement,
};

/// All that any gateway needs to carry a process on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Process {
    Merge {
        request: RequestId,
        from: ClientId,
        into: ClientId,
        retiring: Vec<Retirement>,
    },
    Erase {
        request: RequestId,
        client: ClientId,
        even_if_blocked: bool,
    },
    Settle {
        request: RequestId,
        sale: SaleId,
    },
    PayOut {
        request: RequestId,
        sale: SaleId,
        method: String,
        #[serde(default)]
        held_back: Vec<ClientId>,
    },
    EnterBankLines,
    GiveSellerCodes,
}

/// A paddle that a merge takes out of a sale, and the one that stays.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Retirement {
    pub sale: SaleId,
    pub bidder: BidderId,
    pub kept: BidderId,
}

/// A step, with the `turn` at which its sender read the house. It is refused if any step has been taken since, so a
/// gateway that stalls can do nothing when it wakes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Begin {
        process: Process,
        orders: Orders,
    },
    Send(Orders),
    End,
    /// It cannot go on, so a repeat of its request begins afresh.
    GiveUp,
}

pub type Orders = Vec<(ClientId, ClientOrder)>;

/// What a process has a client's log do. Each arrives once, by the inbox.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClientOrder {
    Hold(Hold),
    Release,
    /// The lots in those sales keep the rates of the client who is merged.
    MergeInto {
        request: RequestId,
        into: ClientId,
        consigned_in: Vec<SaleId>,
    },
    Erase {
        request: RequestId,
        even_if_blocked: bool,
    },
    /// Their last code stays theirs, since lots may name it.
    SetSellerCode(Option<String>),
    DropSellerCode(String),
    /// For a code that a lot names and no client has.
    CreateSeller(String),
    Account(AccountOrder),
    /// From a sale in which they have defaulted.
    Block,
}

/// While a client is held, their details, paddles and money wait, so that what a process has checked stays true.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hold {
    /// These paddles take no bids.
    Merge(Vec<Retirement>),
    /// None of their paddles takes bids.
    Erasure,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AccountOrder {
    Settle(Arc<Statement>),
    PayOut(Payout),
    BankLine(BankLine),
}

/// One seller's part of a payout run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Payout {
    pub run: RequestId,
    pub sale: SaleId,
    pub method: String,
    pub time_zone: String,
    pub amount: Money,
    pub payee: Payee,
}

/// Whom a run's file names. It is kept with the entry for good, as an invoice keeps its buyer.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Payee {
    pub seller_code: String,
    pub name: String,
    /// `None` in a rehearsal, so that no bank ever acts on its file.
    pub bank: Option<Bank>,
}

/// A line of a bank statement that staff have confirmed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct BankLine {
    pub request: RequestId,
    pub line: String,
    pub paid_at: Timestamp,
    pub time_zone: String,
    pub currency: Currency,
    pub amount: Money,
    pub invoice: Option<String>,
    /// The line is this payment, which has been entered already.
    pub same_as: Option<EntryId>,
}
