//! Amounts, percentages and currencies, all in integers.

use std::{
    fmt,
    iter::Sum,
    ops::{Add, AddAssign, Neg, Sub},
    str::FromStr,
};

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use crate::Invalid;

/// An amount in the currency's minor unit. It has no `-`, since the result might be negative: use an [`Amount`], or
/// a method that says what happens then.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, utoipa::ToSchema,
)]
pub struct Money(pub u64);

impl Money {
    pub const ZERO: Self = Self(0);
    pub const LARGEST_BID: Self = Self(10_000_000_000_000);
    /// The largest integer that JavaScript holds exactly.
    pub const LARGEST: Self = Self((1 << 53) - 1);

    pub fn is_zero(&self) -> bool {
        *self == Self::ZERO
    }

    /// `None` if `other` is more.
    pub fn checked_sub(self, other: Self) -> Option<Self> {
        self.0.checked_sub(other.0).map(Self)
    }

    /// By how much it is more than `other`, and so zero if it is not.
    pub fn excess_over(self, other: Self) -> Self {
        self.checked_sub(other).unwrap_or(Self::ZERO)
    }

    /// Takes out `wanted`, or all that there is, and returns what it took.
    pub fn take_up_to(&mut self, wanted: Self) -> Self {
        let taken = wanted.min(*self);
        self.0 -= taken.0;
        taken
    }

    /// Checks an amount that could become a price.
    pub fn check_bid(self, field: &str) -> Result<(), Invalid> {
        if (Self(1)..=Self::LARGEST_BID).contains(&self) {
            return Ok(());
        }
        Err(Invalid(format!("{field}: use a whole number of minor units from 1 to {}", Self::LARGEST_BID.0)))
    }

    /// Checks any other amount.
    pub fn check(self, field: &str) -> Result<(), Invalid> {
        if self <= Self::LARGEST {
            return Ok(());
        }
        Err(Invalid(format!("{field}: use a whole number of minor units below 2^53")))
    }
}

impl Add for Money {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sum for Money {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::ZERO, Add::add)
    }
}

/// Minor units with a sign. In a client's account, what is positive is owed to the house.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, utoipa::ToSchema,
)]
pub struct Amount(pub i64);

impl Amount {
    pub const ZERO: Self = Self(0);

    pub fn magnitude(self) -> Money {
        Money(self.0.unsigned_abs())
    }

    /// Zero if it is negative.
    pub fn positive(self) -> Money {
        self.max(Self::ZERO).magnitude()
    }
}

impl From<Money> for Amount {
    fn from(money: Money) -> Self {
        Self(money.0.try_into().unwrap_or(i64::MAX))
    }
}

impl<T: Into<Amount>> Add<T> for Amount {
    type Output = Self;

    fn add(self, other: T) -> Self {
        Self(self.0.saturating_add(other.into().0))
    }
}

impl<T: Into<Amount>> AddAssign<T> for Amount {
    fn add_assign(&mut self, other: T) {
        *self = *self + other;
    }
}

impl<T: Into<Amount>> Sub<T> for Amount {
    type Output = Self;

    fn sub(self, other: T) -> Self {
        Self(self.0.saturating_sub(other.into().0))
    }
}

impl Neg for Amount {
    type Output = Self;

    fn neg(self) -> Self {
        Self::ZERO - self
    }
}

impl<T: Into<Amount>> Sum<T> for Amount {
    fn sum<I: Iterator<Item = T>>(amounts: I) -> Self {
        amounts.fold(Self::ZERO, Add::add)
    }
}

/// From 0 to 100 with up to four decimals, written as a decimal string.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Percent {
    millionths: u32,
}

impl Percent {
    pub const WHOLE_MILLIONTHS: u32 = 1_000_000;

    pub const ZERO: Self = Self::of_millionths(0);

    pub const fn of_millionths(millionths: u32) -> Self {
        Self { millionths }
    }

    pub fn millionths(self) -> u32 {
        self.millionths
    }
}

impl FromStr for Percent {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let (whole, fraction) = text.split_once('.').unwrap_or((text, "0"));
        let digits = |part: &str| matches!(part.len(), 1..=4) && part.bytes().all(|c| c.is_ascii_digit());
        let millionths = (digits(whole) && digits(fraction)).then(|| format!("{whole}{fraction:0<4}").parse());
        match millionths {
            Some(Ok(millionths)) if millionths <= Self::WHOLE_MILLIONTHS => Ok(Self { millionths }),
            _ => Err(Invalid(format!(
                "{text:?} is not a percentage: use a string from \"0\" to \"100\" with up to four decimals, as \"12.5\""
            ))),
        }
    }
}

impl utoipa::PartialSchema for Percent {
    fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
        String::schema()
    }
}

impl utoipa::ToSchema for Percent {}

impl TryFrom<String> for Percent {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        text.parse()
    }
}

impl fmt::Display for Percent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = format!("{}.{:04}", self.millionths / 10_000, self.millionths % 10_000);
        f.pad(text.trim_end_matches('0').trim_end_matches('.'))
    }
}

impl From<Percent> for String {
    fn from(percent: Percent) -> Self {
        percent.to_string()
    }
}

/// An ISO 4217 code. Not checked when read, so that a stored sale outlives its currency.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, utoipa::ToSchema)]
#[schema(value_type = String)]
pub struct Currency(CompactString);

impl Currency {
    pub fn new(code: &str) -> Self {
        Self(code.into())
    }

    pub fn code(&self) -> &str {
        &self.0
    }

    pub fn check(&self) -> Result<(), Invalid> {
        match self.iso().and_then(iso_currency::Currency::exponent) {
            Some(_) => Ok(()),
            None => Err(Invalid(format!("currency: {:?} is not an ISO 4217 code; use one such as \"GBP\"", self.0))),
        }
    }

    pub fn decimals(&self) -> u32 {
        self.iso().and_then(iso_currency::Currency::exponent).map_or(2, u32::from)
    }

    /// In major units with no symbol and no grouping, as a spreadsheet wants it: `-1234.50`.
    pub fn plain(&self, amount: impl Into<Amount>) -> String {
        let amount: Amount = amount.into();
        if amount < Amount::ZERO {
            return format!("-{}", self.plain(amount.magnitude()));
        }
        let decimals = self.decimals();
        let amount = amount.magnitude();
        let whole = amount.0 / 10_u64.pow(decimals);
        let fraction = amount.0 % 10_u64.pow(decimals);
        if decimals == 0 { whole.to_string() } else { format!("{whole}.{fraction:0width$}", width = decimals as usize) }
    }

    /// For people: `£1,234.50`, or `CHF 1,234.50` where a sign would not say which currency is meant.
    pub fn written(&self, amount: impl Into<Amount>) -> String {
        let amount: Amount = amount.into();
        if amount < Amount::ZERO {
            return format!("−{}", self.written(amount.magnitude()));
        }
        let mut digits = self.plain(amount);
        let whole_digits = digits.find('.').unwrap_or(digits.len());
        for place in (1..=(whole_digits - 1) / 3).map(|group| whole_digits - 3 * group) {
            digits.insert(place, ',');
        }
        match (self.code(), self.iso()) {
            ("GBP" | "EUR" | "USD" | "JPY", Some(iso)) => format!("{}{digits}", iso.symbol()),
            ("", _) => digits,
            (code, _) => format!("{code}\u{a0}{digits}"),
        }
    }

    /// Whether people could mean this currency by a sign or code written beside an amount.
    pub fn has_sign(&self, sign: &str) -> bool {
        let Some(iso) = self.iso() else { return false };
        let symbol = iso.symbol().to_string();
        let country = self.code().get(..2).unwrap_or_default();
        let bare = sign.strip_prefix(country).unwrap_or(sign);
        sign.eq_ignore_ascii_case(self.code())
            || sign == symbol
            || (bare.len() > usize::from(bare != "$") && symbol.ends_with(bare))
    }

    pub fn is_any_sign(sign: &str) -> bool {
        sign.contains(['$', '£', '€', '¥', '₹']) || iso_currency::Currency::from_code(&sign.to_uppercase()).is_some()
    }

    fn iso(&self) -> Option<iso_currency::Currency> {
        iso_currency::Currency::from_code(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentages_read_and_write_exactly() {
        for (text, millionths) in [("0", 0), ("12.5", 125_000), ("100", 1_000_000), ("0.0001", 1), ("20", 200_000)] {
            let percent: Percent = text.parse().unwrap();
            assert_eq!((percent.millionths(), percent.to_string().as_str()), (millionths, text));
        }
        for text in ["", "-1", "100.1", "1e1", "12.", ".5", "1.00001", "12%", "+1"] {
            assert!(text.parse::<Percent>().is_err(), "{text:?}");
        }
    }

    #[test]
    fn each_way_to_subtract_says_what_happens_below_zero() {
        assert_eq!([5, 7, 9].map(|it| Money(7).checked_sub(Money(it))), [Some(Money(2)), Some(Money(0)), None]);
        assert_eq!([5, 9].map(|it| Money(7).excess_over(Money(it))), [Money(2), Money(0)]);
        assert_eq!(Amount::from(Money(7)) - Money(9), Amount(-2));
        let mut left = Money(7);
        assert_eq!([5, 5, 5].map(|it| left.take_up_to(Money(it))), [Money(5), Money(2), Money(0)]);
    }

    #[test]
    fn amounts_are_written_with_their_currencys_decimals() {
        assert_eq!(Currency::new("GBP").written(Money(123_456_705)), "£1,234,567.05");
        assert_eq!(Currency::new("GBP").written(Money(5)), "£0.05");
        assert_eq!(Currency::new("JPY").written(Money(123_456)), "¥123,456");
        assert_eq!(Currency::new("KWD").written(Money(1_234_567)), "KWD\u{a0}1,234.567");
    }
}
