//! The cluster's time: Redis's clock, carried forward on this host's monotonic one.

use std::time::Duration;

use gavel_proto::Timestamp;
use tokio::time::Instant;

/// A correction larger than this is a step, not drift.
const STEP_MS: u64 = 250;

#[derive(Debug, Clone, Copy)]
pub struct Clock {
    read_at: Instant,
    reading: Timestamp,
}

impl Clock {
    pub fn new(reading: Timestamp) -> Self {
        Self { read_at: Instant::now(), reading }
    }

    pub fn now(&self) -> Timestamp {
        self.reading + self.read_at.elapsed().as_millis() as u64
    }

    /// Follows a later reading and ignores an earlier one, so time never goes back. True if time stepped forward.
    pub fn follow(&mut self, reading: Timestamp) -> bool {
        let behind_ms = reading.ms_since(self.now());
        if behind_ms > 0 {
            *self = Self::new(reading);
        }
        behind_ms > STEP_MS
    }

    pub fn instant_of(&self, time: Timestamp) -> Instant {
        let ahead = self.read_at + Duration::from_millis(time.ms_since(self.reading));
        ahead.checked_sub(Duration::from_millis(self.reading.ms_since(time))).unwrap_or(ahead)
    }
}
