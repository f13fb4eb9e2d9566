//! The facts in a sale's log. Their JSON is the audit trail; `store::format` says how they are stored.

use std::sync::Arc;

use gavel_proto::{
    BidderId, ClientId, LotNumber, Money, Paddle, Refusal, Timestamp,
    action::{Actor, SaleInstruction},
    bidder::Bidder,
    catalogue::Entry,
    document::{Draft, Extra, Numbered, Payment, Rendered},
    job::{Letter, Queue},
    sale::SaleState,
    terms::Terms,
};
use serde::{Deserialize, Serialize};

use crate::message::LotResult;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SaleRecord {
    pub at: Timestamp,
    /// `None` for what the sale does by itself, and in format 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<Actor>,
    pub fact: SaleFact,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SaleFact {
    Terms(Arc<Terms>),
    Staged {
        import: u64,
        offset: usize,
        entries: Vec<Arc<Entry>>,
    },
    Adopted {
        import: u64,
        order: Option<Vec<LotNumber>>,
    },
    Moved {
        lot: LotNumber,
        after: Option<LotNumber>,
    },
    Registered(Vec<Arc<Bidder>>),
    /// Staff were given links with which to bid as these paddles.
    LinksGiven(Vec<Paddle>),
    /// Who asked for what. Its effects are the facts before it.
    Acted {
        instruction: SaleInstruction,
        refusal: Option<Refusal>,
    },
    /// Orders have gone to this many partitions; the sale takes `then` as its state once all have confirmed.
    Ordered {
        partitions: usize,
        then: SaleState,
    },
    Confirmed,
    /// These lots are too many to list at once, and follow in slices.
    Deferred(Vec<LotNumber>),
    /// This many of the first deferred lots are in the orders that follow.
    Listed(usize),
    Became(SaleState),
    Called(Option<LotNumber>),
    Announced(Option<String>),
    Resulted {
        lot: LotNumber,
        result: LotResult,
    },
    Books(BookFact),
    /// Nothing may change any more. A result that was already on its way lifts the seal.
    Sealed,
    /// It may come before the bidder is registered.
    Blocked {
        bidder: BidderId,
        is_blocked: bool,
    },
    Watched {
        client: ClientId,
        lot: LotNumber,
        remind_at: Option<Timestamp>,
    },
    /// This many of the lot's first watchers are in the letters that follow.
    WatchersReminded {
        lot: LotNumber,
        count: usize,
    },
    /// It may come before the bidder is registered.
    TaxExempt {
        bidder: BidderId,
        is_exempt: bool,
    },
    Removed(Vec<LotNumber>),
    Postponed {
        ms: u64,
    },
    Recall(RecallStep),
    /// A returned draft takes up what was amended while it was open.
    Amended {
        lot: LotNumber,
        start: Money,
        reserve: Option<Money>,
        /// Only if that was amended too.
        closes_at: Option<Timestamp>,
    },
    Telephone {
        lot: LotNumber,
        paddle: Paddle,
        is_booked: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        cover: Option<Money>,
    },
    /// It may come before the bidder is registered, as may `Retired`.
    SellerCodes {
        bidder: BidderId,
        codes: Vec<String>,
    },
    Retired {
        bidder: BidderId,
        is_retired: bool,
    },
    Hold(super::HoldStep),
    /// The lots have the numbers from this one on, in their running order.
    Numbered {
        from: u32,
    },
}

/// The steps of a return to draft.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RecallStep {
    Begun,
    FoundBids,
    GivenUp,
    Unlisted,
}

/// Documents and letters are named by their place in the sale's books.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BookFact {
    Drafted {
        draft: Arc<Draft>,
        credits: Option<usize>,
    },
    Issued {
        document: usize,
        numbered: Numbered,
        rendered: Rendered,
    },
    /// Only format 1 wrote this and `Unpaid`. Payments are now entries in an account.
    Paid {
        document: usize,
        payment: Payment,
    },
    Unpaid {
        document: usize,
    },
    Wrote {
        letter: Arc<Letter>,
        document: Option<usize>,
    },
    Sent {
        letter: usize,
    },
    /// The letter will not be sent: it is out of date or unwanted, or another takes its place.
    Dropped {
        letter: usize,
    },
    /// Without `retry_at`, the job is set aside until staff ask for it again.
    Failed {
        queue: Queue,
        index: usize,
        error: String,
        numbered: Option<Numbered>,
        retry_at: Option<Timestamp>,
    },
    Retried {
        document: usize,
    },
    /// All of the buyer's charges that now wait for an invoice.
    Charged {
        paddle: Paddle,
        extras: Vec<Extra>,
    },
    /// The letter could not go, and the sale owes it no longer. It waits among the house's held letters.
    Held {
        letter: usize,
    },
}
