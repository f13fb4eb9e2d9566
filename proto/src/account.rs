//! What a client's account may be asked to do, and what it says of each document.

use serde::{Deserialize, Serialize};

use crate::{
    ClientId, Currency, Invalid, LotNumber, Money, Percent, RequestId, SaleId, Timestamp,
    action::Actor,
    catalogue::check_text,
    codec::to_json,
    document::{DocumentKind, Numbered, Payment},
    ids::short_hash,
    journal::{EntryId, Posting},
    stock::ItemId,
    terms::check_time,
};

/// A rehearsal's accounts lie in the logs of these ids, which no client can have.
pub const REHEARSAL_PREFIX: &str = "~rehearsal/";

/// The client actions that concern money.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
pub enum AccountAction {
    Pay {
        /// With `invoice`, it may be left out.
        currency: Option<Currency>,
        /// With `invoice`, it may be left out, and is then all that is outstanding.
        amount: Option<Money>,
        method: String,
        /// Or several, with commas between.
        invoice: Option<String>,
        reference: Option<String>,
        paid_at: Option<Timestamp>,
    },
    Refund {
        currency: Currency,
        amount: Money,
        method: String,
        /// It is paid out of what this sale's statements have left them, and is in no run's file.
        #[serde(skip_serializing_if = "Option::is_none")]
        sale: Option<SaleId>,
    },
    Reverse {
        entry: EntryId,
    },
    /// Without `lots`, all that they have bought in the sale.
    Collect {
        sale: SaleId,
        lots: Option<Vec<LotNumber>>,
    },
    Uncollect {
        sale: SaleId,
        lots: Vec<LotNumber>,
    },
    /// Mails them what is unpaid.
    Remind {},
    /// A balance from a sale that ended under Gavel 0.1 is right. Without `sale`, all of them are.
    ConfirmBalance {
        sale: Option<SaleId>,
    },
    /// It was settled outside Gavel, so an entry brings it to nothing.
    ClearBalance {
        sale: Option<SaleId>,
    },
    /// Puts a cost, such as carriage or restoration, on the seller's next statement of that sale. Its `id` names it.
    Expense {
        sale: SaleId,
        amount: Money,
        description: String,
        tax_percent: Option<Percent>,
    },
    /// If a statement has charged it, the next gives it back.
    CancelExpense {
        expense: RequestId,
    },
}

/// The sale actions that change accounts and not the sale, so an archived sale takes them too.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
pub enum SettlementAction {
    Settle {},
    /// Records that each seller who has bank details is paid what this sale's statements leave them.
    PayOut {
        method: Option<String>,
        /// Sellers whom this run leaves out.
        #[serde(default)]
        hold: Vec<ClientId>,
    },
    /// Mails each seller a receipt for their lots or, once the sale has ended, their results.
    WriteToSellers {},
    ConfirmBalances {},
    ClearBalances {},
}

/// Each is safe to send twice.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AccountCommand {
    /// `time_zone` dates its entries.
    Ask { id: RequestId, time_zone: String, action: AccountAction },
    /// For documents that no shard posts: those of format 1.
    Post(Bills),
}

/// What a sale tells one buyer's account of their documents. It may be told twice, or before it has heard the rest.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bills {
    pub sale: SaleId,
    pub currency: Currency,
    /// The sale ended in format 1.
    pub is_held: bool,
    /// An invoice that follows a credit note replaces what that took away.
    pub bills: Vec<Bill>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bill {
    /// Its place in the sale's books.
    pub index: usize,
    pub kind: DocumentKind,
    pub drafted_at: Timestamp,
    pub total: Money,
    pub credits: Option<usize>,
    /// Those that are to be collected, or need be no longer.
    pub lots: Vec<LotNumber>,
    /// The stock in those lots, whose consignments are told when it is collected.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<(LotNumber, ItemId)>,
    /// Once it has a number.
    pub issue: Option<Issue>,
    pub format_1_payment: Option<Format1Payment>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Issue {
    pub numbered: Numbered,
    pub date: String,
    pub postings: Vec<Posting>,
}

/// A payment that a sale's log of format 1 recorded.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Format1Payment {
    pub amount: Money,
    pub payment: Payment,
    pub date: String,
}

/// What its buyer's account says of a document.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Paid {
    pub amount: Money,
    pub outstanding: Money,
    /// What had been paid when the invoice was made.
    pub ahead: Money,
    /// Paid for it, no longer needed, and neither used elsewhere nor refunded.
    pub excess: Money,
    /// The last, once nothing is outstanding.
    pub payment: Option<Payment>,
}

impl AccountAction {
    pub fn check(&self) -> Result<(), Invalid> {
        match self {
            Self::Pay { currency, amount, method, invoice, reference, paid_at } => {
                currency.iter().try_for_each(Currency::check)?;
                amount.iter().try_for_each(|amount| amount.check_bid("amount"))?;
                check_text("method", method, 1..=100)?;
                invoice.iter().try_for_each(|invoice| check_text("invoice", invoice, 1..=2_000))?;
                reference.iter().try_for_each(|reference| check_text("reference", reference, 0..=200))?;
                check_time("paid_at", *paid_at)
            }
            Self::Refund { currency, amount, method, .. } => {
                currency.check()?;
                amount.check_bid("amount")?;
                check_text("method", method, 1..=100)
            }
            Self::Expense { amount, description, .. } => {
                amount.check_bid("amount")?;
                check_text("description", description, 1..=300)
            }
            _ => Ok(()),
        }
    }

    /// Short hashes of who sent which id, and of what they asked. Accounts store them, so what is hashed cannot change.
    pub fn fingerprint(&self, by: &Actor, id: &RequestId) -> (u64, u64) {
        let hash = |json: String| u64::from_le_bytes(short_hash(json.as_bytes()));
        (hash(to_json(&(by, id, ""))), hash(format!(r#"{{"act":{}}}"#, to_json(self))))
    }
}

/// `holder` is a bidder's id, or a seller's code with `is_seller`.
pub fn rehearsal_account(sale: &SaleId, holder: &str, is_seller: bool) -> ClientId {
    let hash = u64::from_le_bytes(short_hash(to_json(&(holder, is_seller)).as_bytes()));
    format!("{REHEARSAL_PREFIX}{sale}/{hash:016x}").parse().expect("a sale's id is short enough")
}

pub fn is_rehearsal_account(id: &ClientId) -> bool {
    id.as_str().starts_with(REHEARSAL_PREFIX)
}
