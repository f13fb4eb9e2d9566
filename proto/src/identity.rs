//! Checking who a client is. No number of a document is kept.

use serde::{Deserialize, Serialize};

use crate::{Currency, Invalid, Money, Timestamp, action::Actor};

const MOST_THRESHOLDS: usize = 50;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum IdentityDocument {
    Passport,
    DrivingLicence,
    IdentityCard,
    CompanyRecords,
    Other,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct IdentityCheck {
    pub document: IdentityDocument,
    pub checked_at: Timestamp,
    pub by: Actor,
    pub expires_at: Option<Timestamp>,
}

/// From which sums staff are warned, in one currency.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct IdentityThreshold {
    pub currency: Currency,
    /// Of purchases or payments, by a client whose identity is not checked.
    pub amount: Option<Money>,
    /// Of payments in cash, by any client.
    pub cash: Option<Money>,
}

impl IdentityCheck {
    pub fn is_valid(&self, now: Timestamp) -> bool {
        self.expires_at.is_none_or(|expires_at| expires_at > now)
    }
}

pub fn check_thresholds(thresholds: &[IdentityThreshold]) -> Result<(), Invalid> {
    if thresholds.len() > MOST_THRESHOLDS {
        return Err(Invalid(format!("identity_thresholds: give at most {MOST_THRESHOLDS}")));
    }
    for (place, IdentityThreshold { currency, amount, cash }) in thresholds.iter().enumerate() {
        currency.check()?;
        [amount, cash].into_iter().flatten().try_for_each(|sum| sum.check_bid("identity_thresholds"))?;
        if thresholds[..place].iter().any(|earlier| earlier.currency == *currency) {
            return Err(Invalid(format!("identity_thresholds: {} appears again; give it once", currency.code())));
        }
    }
    Ok(())
}
