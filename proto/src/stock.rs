//! Goods in the house's care. An item outlives its lots, and lies in the log of the consignment that brought it.

mod goods;
mod ids;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::{
    goods::{Goods, GoodsPatch},
    ids::{ConsignmentId, ItemId},
};
use crate::{Invalid, RequestId, catalogue::check_text};

/// A consignment's log is read whole whenever one of its items changes.
pub const ITEMS_IN_A_CONSIGNMENT: usize = 2_000;
/// One handler decides an action, so it must not hold up a loop.
pub const ITEMS_IN_AN_ACTION: usize = 1_000;

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, utoipa::ToSchema, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ItemState {
    InStock,
    InSale,
    Sold,
    Collected,
    Returned,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct NewItem {
    pub goods: Arc<Goods>,
    pub location: Option<String>,
}

/// What staff do to items that involves no sale.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Handling {
    Move(Option<String>),
    Return,
    TakeBack,
}

/// Each is safe to send twice.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ConsignmentCommand {
    /// One slice of its items. Nothing shows until the seller's log opens the consignment.
    Stage { offset: usize, items: Vec<NewItem> },
    /// Refused if the item has been described again since `revision`.
    Describe { item: ItemId, revision: u64, goods: Arc<Goods> },
    /// All or none.
    Handle { id: RequestId, items: Vec<ItemId>, handling: Handling },
}

/// Without the spaces around it. A blank one is none.
pub fn checked_location(location: Option<String>) -> Result<Option<String>, Invalid> {
    let location = location.map(|text| text.split_whitespace().collect::<Vec<_>>().join(" "));
    location.iter().try_for_each(|text| check_text("location", text, 0..=100))?;
    Ok(location.filter(|text| !text.is_empty()))
}
