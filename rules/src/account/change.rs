//! The facts of an account, as they stand in its client's log.

use std::sync::Arc;

use gavel_proto::{
    Currency, LotNumber, Money, RequestId, SaleId, Timestamp,
    journal::{EntryId, JournalEntry},
    process::Payee,
    statement::Statement,
    stock::ItemId,
};
use serde::{Deserialize, Serialize};

/// Something that is owed, or money that can pay it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Item {
    Entry(EntryId),
    /// By its place in its sale's books, since it counts from the moment that it is drafted.
    Document((SaleId, usize)),
}

/// Some of the money from one payment, statement or discount.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Portion {
    pub source: Item,
    /// The document that it was last paid for, and that did not need it.
    pub origin: Option<Item>,
    pub currency: Currency,
    pub amount: Money,
}

/// Only `Posted` changes a balance. The rest say which money pays which debt.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AccountChange {
    Posted(Arc<JournalEntry>),
    /// An entry of a client who has been merged into this one.
    Inherited(Arc<JournalEntry>),
    Owed {
        debt: Item,
        currency: Currency,
        amount: Money,
        since: Timestamp,
        lots: Vec<LotNumber>,
    },
    /// By a credit note, or by the reversal of a refund.
    Reduced {
        debt: Item,
        by: Item,
        amount: Money,
        lots: Vec<LotNumber>,
    },
    Numbered {
        document: Item,
        number: String,
    },
    Received(Portion),
    /// `None` is the credit that pays nothing yet.
    Moved {
        portion: Portion,
        from: Option<Item>,
        to: Option<Item>,
    },
    /// What the invoice prints as already paid.
    PaidAhead {
        debt: Item,
        amount: Money,
    },
    /// While a sale's balance is held, no money passes between it and any other.
    Held {
        sale: SaleId,
        is_held: bool,
    },
    Collected {
        sale: SaleId,
        lots: Vec<LotNumber>,
        is_collected: bool,
    },
    Settled(Arc<Statement>),
    Reminded,
    /// An action's fingerprint, kept for good, so that no late repeat moves money twice.
    Asked {
        id: u64,
        request: u64,
    },
    /// Format 1's payment of this invoice has its entry.
    Adopted(Item),
    /// All but the entries and statements have gone to another client.
    HandedOver,
    /// Staff have said that a line of a bank statement is this payment.
    Identified {
        entry: EntryId,
        line: String,
    },
    /// A run has made this entry, and its file names this payee.
    PaidOut {
        entry: EntryId,
        payee: Payee,
    },
    /// The stock in the lots of an invoice.
    Bought {
        sale: SaleId,
        items: Vec<(LotNumber, ItemId)>,
    },
    Incurred(super::Expense),
    /// That expense is cancelled.
    Waived(RequestId),
}

impl Item {
    pub fn sale(&self) -> Option<&SaleId> {
        if let Self::Document((sale, _)) = self { Some(sale) } else { None }
    }
}

impl AccountChange {
    /// The documents of which the account may now say something else.
    pub fn documents(&self) -> impl Iterator<Item = &(SaleId, usize)> {
        let items = match self {
            Self::Owed { debt, .. } | Self::PaidAhead { debt, .. } => [Some(debt), None, None],
            Self::Reduced { debt, by, .. } => [Some(debt), Some(by), None],
            Self::Received(portion) => [portion.origin.as_ref(), None, None],
            Self::Moved { portion, from, to } => [portion.origin.as_ref(), from.as_ref(), to.as_ref()],
            _ => [None; 3],
        };
        items.into_iter().flatten().filter_map(|item| if let Item::Document(at) = item { Some(at) } else { None })
    }
}
