//! Names, each checked once where it enters.

use std::{fmt, str::FromStr};

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

/// Why a value cannot be used, with the mend.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(pub String);

macro_rules! checked_name {
    ($(#[$doc:meta])* $name:ident, $rule:literal, $accepts:expr $(, $normalise:path)?) => {
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, utoipa::ToSchema)]
        $(#[$doc])*
        #[serde(try_from = "CompactString")]
        #[schema(value_type = String)]
        pub struct $name(CompactString);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl TryFrom<CompactString> for $name {
            type Error = Invalid;

            fn try_from(text: CompactString) -> Result<Self, Invalid> {
                let accepts: fn(&[u8]) -> bool = $accepts;
                if !accepts(text.as_bytes()) {
                    let shown: String = text.chars().take(80).collect();
                    return Err(Invalid(format!("{shown:?} is not {}", $rule)));
                }
                $(let text = $normalise(text);)?
                Ok(Self(text))
            }
        }

        impl FromStr for $name {
            type Err = Invalid;

            fn from_str(text: &str) -> Result<Self, Invalid> {
                CompactString::new(text).try_into()
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }
    };
}

checked_name!(
    SaleId,
    "a sale id: use 1 to 64 lower-case letters, digits and hyphens, not starting with a hyphen",
    |text| matches!(text.len(), 1..=64)
        && text[0] != b'-'
        && text.iter().all(|c| matches!(c, b'a'..=b'z' | b'0'..=b'9' | b'-'))
);

checked_name!(
    /// Kept in upper case, so that `27a` and `27A` are one lot.
    LotNumber,
    "a lot number: use 1 to 16 letters, digits, dots and hyphens, starting with a letter or digit",
    |text| matches!(text.len(), 1..=16)
        && text[0].is_ascii_alphanumeric()
        && text.iter().all(|c| c.is_ascii_alphanumeric() || matches!(c, b'.' | b'-')),
    upper_case
);

checked_name!(
    /// The id that a client gives a bid or an action, so that sending it again is safe.
    #[schema(as = ClientId)]
    RequestId,
    "an id: use a string of 1 to 64 bytes",
    |text| matches!(text.len(), 1..=64)
);

impl RequestId {
    /// An id for what this request does to one lot.
    #[must_use]
    pub fn part(&self, lot: &LotNumber) -> Self {
        let hash = u64::from_le_bytes(short_hash(format!("{self}/{lot}").as_bytes()));
        Self(format!("{hash:016x}").into())
    }
}

checked_name!(
    /// The house's own id for a bidder.
    BidderId,
    "a bidder id: use a string of 1 to 128 bytes",
    |text| matches!(text.len(), 1..=128)
);

/// A bidder's id is their client's, unless a stranger had it first.
pub type ClientId = BidderId;

checked_name!(StaffId, "a staff id: use 1 to 64 bytes without control characters, and not \"admin\"", |text| matches!(
    text.len(),
    1..=64
)
    && !text.iter().any(u8::is_ascii_control)
    && !text.eq_ignore_ascii_case(b"admin"));

checked_name!(
    ReceiverId,
    "a webhook's name: use 1 to 32 lower-case letters, digits and hyphens, not starting with a hyphen",
    |text| matches!(text.len(), 1..=32)
        && text[0] != b'-'
        && text.iter().all(|c| matches!(c, b'a'..=b'z' | b'0'..=b'9' | b'-'))
);

checked_name!(
    /// The BLAKE3 hash under which a file lies in the files folder.
    FileHash,
    "a file hash: use 64 lower-case hexadecimal digits",
    |text| text.len() == 64 && text.iter().all(|c| matches!(c, b'a'..=b'f' | b'0'..=b'9'))
);

fn upper_case(mut text: CompactString) -> CompactString {
    text.make_ascii_uppercase();
    text
}

impl FileHash {
    pub fn of(contents: &[u8]) -> Self {
        Self(blake3::hash(contents).to_hex().as_str().into())
    }
}

/// Stands for a bidder in a lot's log: short, and there before the bidder has a paddle.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BidderKey(pub [u8; 8]);

impl BidderId {
    pub fn key(&self) -> BidderKey {
        BidderKey(short_hash(self.0.as_bytes()))
    }
}

pub(crate) fn short_hash(bytes: &[u8]) -> [u8; 8] {
    let hash = blake3::hash(bytes);
    std::array::from_fn(|index| hash.as_bytes()[index])
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Paddle(pub u32);

impl Paddle {
    /// Leads after a floor bid that names nobody.
    pub const ROOM: Self = Self(0);
}

impl fmt::Display for Paddle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// One lot in the whole house.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LotKey {
    pub sale: SaleId,
    pub lot: LotNumber,
}

impl LotKey {
    pub fn new(sale: &SaleId, lot: &LotNumber) -> Self {
        Self { sale: sale.clone(), lot: lot.clone() }
    }
}

impl fmt::Display for LotKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.sale, self.lot)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lot_numbers_are_kept_in_upper_case() {
        assert_eq!("27a".parse::<LotNumber>().unwrap().as_str(), "27A");
    }

    #[test]
    fn names_outside_their_pattern_are_refused() {
        for lot in ["", ".1", "1/2", "1 ", "é", "12345678901234567"] {
            assert!(lot.parse::<LotNumber>().is_err(), "{lot:?}");
        }
        for sale in ["", "-a", "Evening", "a:b", &"a".repeat(65)] {
            assert!(sale.parse::<SaleId>().is_err(), "{sale:?}");
        }
    }
}
