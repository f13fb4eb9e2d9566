//! A seller's commission by a scale.

use serde::{Deserialize, Serialize};

use crate::{
    Invalid, Money, Percent,
    catalogue::Edit,
    terms::{Tier, check_fee, check_from_zero},
};

/// Every lot may carry its own.
const MOST_TIERS: usize = 20;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Commission {
    pub tiers: Vec<Tier>,
    /// The tier that the hammer price reaches applies to all of it, and not only to its own part.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub whole: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub minimum: Option<Money>,
}

/// A lot or a client has at most one of the two.
pub type PercentOrScale = (Option<Percent>, Option<Commission>);

impl Commission {
    pub fn flat(percent: Percent) -> Self {
        Self { tiers: vec![Tier { from: Money::ZERO, percent }], whole: false, minimum: None }
    }

    /// The scale if there is one, and else the percentage.
    pub fn either(percent: Option<Percent>, scale: Option<&Self>) -> Option<Self> {
        scale.cloned().or(percent.map(Self::flat))
    }

    pub fn check(&self) -> Result<(), Invalid> {
        if self.tiers.len() > MOST_TIERS {
            return Err(Invalid(format!("commission: give at most {MOST_TIERS} tiers")));
        }
        check_from_zero("commission", self.tiers.iter().map(|tier| tier.from).collect())?;
        check_fee("commission: minimum", self.minimum)
    }
}

/// Setting one clears the other, which would otherwise be ignored unseen.
pub fn edited(percent: &Edit<Percent>, scale: &Edit<Commission>, old: PercentOrScale) -> PercentOrScale {
    match (percent, scale) {
        (_, Edit::Set(Some(scale))) => (None, Some(scale.clone())),
        (Edit::Set(Some(percent)), _) => (Some(*percent), None),
        _ => (percent.clone().over(old.0), scale.clone().over(old.1)),
    }
}

pub fn check_edit(percent: &Edit<Percent>, scale: &Edit<Commission>) -> Result<(), Invalid> {
    match (percent, scale) {
        (Edit::Set(Some(_)), Edit::Set(Some(_))) => {
            Err(Invalid("commission: give it or commission_percent, and not both".into()))
        }
        (_, Edit::Set(Some(scale))) => scale.check(),
        _ => Ok(()),
    }
}
