use std::ops::Add;

use serde::{Deserialize, Serialize};

/// Unix milliseconds.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, utoipa::ToSchema,
)]
pub struct Timestamp(pub u64);

impl Timestamp {
    /// The start of the year 9999: later times cannot be written as dates.
    pub const LATEST: Self = Self(253_370_764_800_000);

    /// Zero if `earlier` is in fact later.
    pub fn ms_since(self, earlier: Self) -> u64 {
        self.0.saturating_sub(earlier.0)
    }

    /// This moment on the clocks of an IANA time zone; UTC if the zone is unknown.
    pub fn in_zone(self, time_zone: &str) -> jiff::Zoned {
        let moment = jiff::Timestamp::from_millisecond(self.min(Self::LATEST).0 as i64).unwrap_or_default();
        moment.to_zoned(jiff::tz::TimeZone::get(time_zone).unwrap_or(jiff::tz::TimeZone::UTC))
    }
}

impl Add<u64> for Timestamp {
    type Output = Self;

    fn add(self, ms: u64) -> Self {
        Self(self.0.saturating_add(ms))
    }
}
