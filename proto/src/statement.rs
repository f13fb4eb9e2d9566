//! What the house owes a seller.

use serde::{Deserialize, Serialize};

use crate::{Currency, LotNumber, Money, Percent, Timestamp, lot::LotState, terms::House};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Statement {
    pub seller: String,
    pub sale_title: String,
    pub rehearsal: bool,
    pub currency: Currency,
    pub time_zone: String,
    pub house: House,
    pub as_at: Timestamp,
    pub lots: Vec<Consignment>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Consignment {
    pub lot: LotNumber,
    pub title: String,
    /// `None` until the lot has closed.
    pub result: Option<LotState>,
    pub commission_percent: Percent,
    /// Both are zero unless it was sold.
    pub hammer: Money,
    pub commission: Money,
}

impl Consignment {
    pub fn due(&self) -> Money {
        Money(self.hammer.0 - self.commission.0)
    }
}
