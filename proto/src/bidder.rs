//! Who may bid in a sale.

use serde::{Deserialize, Serialize};

use crate::{
    BidderId, Invalid, Money, Paddle,
    catalogue::{Edit, check_text},
};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Bidder {
    pub id: BidderId,
    pub paddle: Paddle,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub email: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub phone: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub address: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bid_limit: Option<Money>,
    pub approved: bool,
}

/// A bidder to register or amend.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct BidderPatch {
    pub id: BidderId,
    pub name: Option<String>,
    #[serde(default, skip_serializing_if = "Edit::is_keep")]
    #[schema(value_type = Option<String>)]
    pub email: Edit<String>,
    #[serde(default, skip_serializing_if = "Edit::is_keep")]
    #[schema(value_type = Option<String>)]
    pub phone: Edit<String>,
    #[serde(default, skip_serializing_if = "Edit::is_keep")]
    #[schema(value_type = Option<String>)]
    pub address: Edit<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paddle: Option<Paddle>,
    #[serde(default, skip_serializing_if = "Edit::is_keep")]
    #[schema(value_type = Option<Money>)]
    pub bid_limit: Edit<Money>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approved: Option<bool>,
}

/// What a lot's owner needs to know of a registered bidder. Gateways attach it to each bid.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entrant {
    pub paddle: Paddle,
    pub approved: bool,
    pub bid_limit: Option<Money>,
}

impl Bidder {
    pub fn entrant(&self) -> Entrant {
        Entrant { paddle: self.paddle, approved: self.approved, bid_limit: self.bid_limit }
    }
}

impl BidderPatch {
    pub fn check(&self) -> Result<(), Invalid> {
        self.name.iter().try_for_each(|name| check_text("name", name, 1..=300))?;
        for (field, text, longest) in [("phone", &self.phone, 100), ("address", &self.address, 1_000)] {
            if let Edit::Set(Some(text)) = text {
                check_text(field, text, 0..=longest)?;
            }
        }
        if let Edit::Set(Some(email)) = &self.email
            && !email.is_empty()
            && !email_address::EmailAddress::parse_with_options(email, bare_address()).is_ok_and(|_| is_one_word(email))
        {
            return Err(Invalid("email: use one address, as name@example.com, or leave it out".into()));
        }
        if let Edit::Set(Some(limit)) = self.bid_limit {
            limit.check("bid_limit")?;
        }
        if self.paddle == Some(Paddle::ROOM) {
            return Err(Invalid("paddle: 0 stands for the room; use 1 or above".into()));
        }
        Ok(())
    }
}

fn bare_address() -> email_address::Options {
    email_address::Options::default().without_display_text()
}

fn is_one_word(text: &str) -> bool {
    !text.contains(|c: char| c.is_whitespace() || c.is_control())
}
