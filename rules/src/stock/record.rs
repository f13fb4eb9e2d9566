//! The facts in a consignment's log. Items are named by their numbers within it.

use std::sync::Arc;

use gavel_proto::{
    ClientId, Currency, LotKey, LotNumber, Money, RequestId, SaleId, Timestamp,
    action::Actor,
    stock::{Goods, NewItem},
};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ConsignmentRecord {
    pub at: Timestamp,
    pub by: Actor,
    pub fact: ConsignmentFact,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ConsignmentFact {
    Staged {
        offset: usize,
        items: Vec<NewItem>,
    },
    Opened {
        seller: ClientId,
        currency: Option<Currency>,
        items: usize,
    },
    Priced(Currency),
    /// Nobody else can have these until the sale releases them.
    Held {
        sale: SaleId,
        items: Vec<u32>,
    },
    Released(SaleId),
    Described {
        item: u32,
        goods: Arc<Goods>,
    },
    Happened {
        items: Vec<u32>,
        event: ItemEvent,
    },
    /// Its effects are the facts before it.
    Handled(RequestId),
}

/// A line of an item's history.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ItemEvent {
    Received(Option<String>),
    /// With the names of the fields that changed.
    Amended(Vec<String>),
    Moved(Option<String>),
    Reached {
        lot: LotKey,
        stage: Stage,
    },
    Renumbered {
        lot: LotKey,
        number: LotNumber,
    },
    Collected(LotKey),
    /// It was marked as collected by mistake.
    Uncollected,
    Returned,
    TakenBack,
}

/// How far one of an item's lots has got.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Offered,
    /// In a sale that has yet to end.
    Passed,
    Sold(Money),
    /// Its sale has ended without it.
    Unsold,
    Withdrawn,
    /// From a draft.
    Removed,
}

impl Stage {
    /// At most one of an item's lots may be at such a stage.
    pub fn is_live(self) -> bool {
        matches!(self, Self::Offered | Self::Sold(_))
    }
}
