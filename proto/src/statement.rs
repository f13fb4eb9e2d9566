//! What the house owes a seller.

use serde::{Deserialize, Serialize};

use crate::{
    Amount, Currency, LotNumber, Money, Paddle, Percent, RequestId, SaleId, Timestamp, commission::Commission,
    lot::LotState, terms::House,
};

/// A copy of all that a statement prints.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Statement {
    /// `None` while it is only planned.
    pub number: Option<String>,
    /// Their code.
    pub seller: String,
    pub name: String,
    pub address: Option<String>,
    pub sale: SaleId,
    pub sale_title: String,
    pub rehearsal: bool,
    pub currency: Currency,
    pub time_zone: String,
    pub house: House,
    pub as_at: Timestamp,
    pub lots: Vec<StatementLine>,
    /// As an earlier statement had them, before their results were corrected.
    pub taken_back: Vec<StatementLine>,
    /// Sold, and not yet paid for in full: each lot, its title and its hammer price.
    pub waiting: Vec<(LotNumber, (String, Money))>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub expenses: Vec<ExpenseLine>,
    /// How much of what is due went to pay the seller's own debts. Their account fills it in.
    #[serde(default, skip_serializing_if = "Money::is_zero")]
    pub set_off: Money,
    /// Of the `settle` that made it. Format 2 kept neither this nor the settings.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request: Option<RequestId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub settings: Option<PrintedSettings>,
}

/// The house's settings that a statement prints, as they were at its issue.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PrintedSettings {
    pub tax_name: String,
    pub logo: Option<crate::FileHash>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct StatementLine {
    pub lot: LotNumber,
    pub title: String,
    /// `None` until the lot has closed.
    pub result: Option<LotState>,
    pub buyer: Option<Paddle>,
    /// Under a scale, that of the tier which the hammer price reaches.
    pub commission_percent: Percent,
    /// These three are zero unless it was sold.
    pub hammer: Money,
    pub commission: Money,
    pub insurance: Money,
    pub fee: Money,
    pub tax_percent: Percent,
    pub tax: Money,
    pub is_margin: bool,
    /// Under the margin scheme, where the seller is charged no tax: the house's to pay out of its commission.
    pub tax_in_commission: Money,
}

/// A cost that the house passes on. It is negative if an earlier statement charged it, and it has been cancelled.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ExpenseLine {
    pub expense: RequestId,
    pub description: String,
    pub amount: Amount,
    pub tax_percent: Percent,
    pub tax: Amount,
}

/// A seller's own rates. A lot's commission comes before these, and the sale's rates after.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct SellerRates {
    pub commission_percent: Option<Percent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commission: Option<Commission>,
    pub insurance_percent: Option<Percent>,
    pub lot_fee: Option<Money>,
}

impl StatementLine {
    pub fn due(&self) -> Amount {
        Amount::from(self.hammer) - self.commission - self.fee - self.insurance - self.tax
    }
}

impl Statement {
    pub fn total<T: Into<Amount>>(&self, part: impl Fn(&StatementLine) -> T) -> Amount {
        self.lots.iter().map(&part).sum::<Amount>() - self.taken_back.iter().map(&part).sum::<Amount>()
    }

    pub fn due(&self) -> Amount {
        self.total(StatementLine::due) - self.expenses.iter().map(|line| line.amount + line.tax).sum::<Amount>()
    }
}
