//! What reaches a consignment by its inbox.

use std::sync::Arc;

use gavel_proto::{
    ClientId, Currency, LotKey, LotNumber, SaleId,
    stock::{Goods, ItemId},
};
use serde::{Deserialize, Serialize};

use super::Stage;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StockMessage {
    /// From the seller's log, so that nobody consigns goods while they are being erased or merged.
    Open {
        seller: ClientId,
        currency: Option<Currency>,
        items: usize,
    },
    /// All or none. The sale waits for the answer, and then releases them whatever it was.
    Hold {
        sale: SaleId,
        currency: Currency,
        claims: Vec<Claim>,
    },
    Release(SaleId),
    Reached {
        sale: SaleId,
        currency: Currency,
        lots: Vec<(ItemId, (LotNumber, Stage))>,
    },
    /// With each lot's old number, and its new one.
    Renumbered {
        sale: SaleId,
        lots: Vec<(ItemId, (LotNumber, LotNumber))>,
    },
    /// What its lot said of it at the end, so that no cataloguing is lost.
    Catalogued {
        item: ItemId,
        goods: Arc<Goods>,
    },
    /// From the buyer's account.
    Collected {
        items: Vec<(ItemId, LotKey)>,
        is_collected: bool,
    },
}

/// A lot asks for one of its items.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    pub item: ItemId,
    pub lot: LotNumber,
    pub kind: ClaimKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClaimKind {
    FromStock,
    /// A re-offer, an after-sale or a reopening. It may take the item from a lot that has been passed.
    Again,
}
