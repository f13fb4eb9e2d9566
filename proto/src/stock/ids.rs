//! The numbers on receipts and labels. The letter keeps a spreadsheet from reading `12-3` as a date.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::Invalid;

/// As `C12`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(into = "String", try_from = "String")]
#[schema(value_type = String)]
pub struct ConsignmentId(pub u32);

/// As `C12-3`, the third item of consignment `C12`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct ItemId {
    pub consignment: ConsignmentId,
    /// From 1.
    pub number: u32,
}

impl fmt::Display for ConsignmentId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "C{}", self.0)
    }
}

impl fmt::Display for ItemId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.consignment, self.number)
    }
}

impl FromStr for ConsignmentId {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let number = text.strip_prefix(['C', 'c']).and_then(count);
        number.map(Self).ok_or_else(|| not_a("a consignment's number, such as C12", text))
    }
}

impl FromStr for ItemId {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let read = |(consignment, number): (&str, &str)| {
            Some(Self { consignment: consignment.parse().ok()?, number: count(number)? })
        };
        text.split_once('-').and_then(read).ok_or_else(|| not_a("an item's number, such as C12-3", text))
    }
}

impl utoipa::ToSchema for ItemId {}

impl utoipa::PartialSchema for ItemId {
    fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
        String::schema()
    }
}

macro_rules! written_as_text {
    ($($id:ty),*) => {$(
        impl From<$id> for String {
            fn from(id: $id) -> Self {
                id.to_string()
            }
        }

        impl TryFrom<String> for $id {
            type Error = Invalid;

            fn try_from(text: String) -> Result<Self, Invalid> {
                text.parse()
            }
        }
    )*};
}

written_as_text!(ConsignmentId, ItemId);

fn count(digits: &str) -> Option<u32> {
    digits.parse().ok().filter(|&number| number > 0 && !digits.starts_with('+'))
}

fn not_a(kind: &str, text: &str) -> Invalid {
    Invalid(format!("{:?} is not {kind}", text.chars().take(80).collect::<String>()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_items_number_is_read_in_either_case_and_nothing_else_is() {
        assert_eq!("c12-03".parse::<ItemId>().unwrap().to_string(), "C12-3");
        for text in ["", "C12", "12-3", "C0-1", "C1-0", "C+1-1", "C1-2-3", "C1-99999999999"] {
            assert!(text.parse::<ItemId>().is_err(), "{text:?}");
        }
    }
}
