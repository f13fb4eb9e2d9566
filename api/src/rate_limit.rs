use std::sync::atomic::{AtomicU64, Ordering};

use gavel_proto::Timestamp;

const MINUTE_MS: u64 = 60_000;

/// Allows so many requests in a minute, which may all come at once.
pub struct RateLimit {
    per_minute: u32,
    /// When a whole minute's worth is allowed again.
    refilled_at: AtomicU64,
}

impl RateLimit {
    pub fn per_minute(per_minute: u32) -> Self {
        Self { per_minute, refilled_at: AtomicU64::new(0) }
    }

    pub fn is_zero(&self) -> bool {
        self.per_minute == 0
    }

    /// False if the request is over the limit.
    pub fn take(&self, Timestamp(now): Timestamp) -> bool {
        let Some(gap_ms) = MINUTE_MS.checked_div(self.per_minute.into()) else { return false };
        // The upper bound matters after the cluster's clock has been set back.
        let is_current = |refilled_at: &u64| (now..=now + MINUTE_MS).contains(refilled_at);
        let spend = |refilled_at: u64| {
            Some(Some(refilled_at).filter(is_current).unwrap_or(now) + gap_ms).filter(|&after| after <= now + MINUTE_MS)
        };
        self.refilled_at.fetch_update(Ordering::Relaxed, Ordering::Relaxed, spend).is_ok()
    }
}
