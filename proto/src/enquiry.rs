//! A stranger's request for a condition report or a valuation.

use serde::{Deserialize, Serialize};

use crate::{LotKey, Timestamp, action::Actor};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum EnquiryKind {
    ConditionReport,
    Valuation,
}

/// It is personal throughout, so it lies in no log, and can be deleted.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Enquiry {
    /// Hexadecimal digits.
    pub id: String,
    pub kind: EnquiryKind,
    pub at: Timestamp,
    pub name: String,
    pub email: String,
    pub phone: Option<String>,
    pub message: String,
    /// With its title.
    pub lot: Option<(LotKey, String)>,
    pub photographs: usize,
    pub answer: Option<Answer>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Answer {
    pub text: String,
    pub at: Timestamp,
    pub by: Actor,
}
