//! The cluster's time. Each process counts it on its host's uptime, which nobody can set, and keeps it in step with
//! Redis's clock by small corrections. When the two differ by more, one is wrong, and the time is in doubt.

use crate::Timestamp;

/// A difference up to this is drift, and is corrected without ado.
pub const DRIFT_MS: u64 = 250;
/// A step up to this is believed once it has stood for [`SETTLING_MS`]. A larger one waits for an operator.
pub const SMALL_STEP_MS: u64 = 10_000;
pub const SETTLING_MS: u64 = 30_000;
/// Time never goes back. A clock that is ahead loses one millisecond in this many instead.
const SLOWING: u64 = 25;

/// What Redis says of the time.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct ClockReading {
    pub redis: Timestamp,
    /// The latest time that any shard has saved.
    pub saved: Timestamp,
    /// How often an operator has reset the cluster's clock.
    pub resets: u64,
}

/// Every method takes the host's uptime, so this reads no clock itself.
#[derive(Debug, Clone, Copy, Default)]
pub struct ClusterClock {
    /// The cluster's time at an uptime of zero.
    origin_ms: u64,
    /// The latest time given before the origin was last moved back.
    floor: Timestamp,
    resets: u64,
    doubt: Option<Doubt>,
    /// How much of a step back that is believed has still to be lost.
    lead_ms: u64,
    slowed_at_ms: u64,
}

#[derive(Debug, Clone, Copy)]
struct Doubt {
    since_ms: u64,
    offset_ms: i64,
}

impl ClusterClock {
    /// Starts at `time`, or at the saved time if that is later.
    pub fn new(time: Timestamp, reading: ClockReading, uptime_ms: u64) -> Self {
        let origin_ms = time.max(reading.saved).0.saturating_sub(uptime_ms);
        Self { origin_ms, resets: reading.resets, slowed_at_ms: uptime_ms, ..Self::default() }
    }

    #[inline]
    pub fn now(&self, uptime_ms: u64) -> Timestamp {
        Timestamp(self.origin_ms + uptime_ms).max(self.floor)
    }

    pub fn origin_ms(&self) -> u64 {
        self.origin_ms
    }

    pub fn resets(&self) -> u64 {
        self.resets
    }

    /// While the time is in doubt: how far Redis's clock, or another shard's, is ahead of this one.
    pub fn doubt_ms(&self) -> Option<i64> {
        self.doubt.map(|doubt| doubt.offset_ms)
    }

    /// Takes in a reading that Redis made at some moment between the two uptimes. True if the time has jumped forward.
    pub fn follow(&mut self, reading: ClockReading, asked_at_ms: u64, uptime_ms: u64) -> bool {
        // After a reset this process has been expelled, and will start a new clock when it finds out.
        if reading.resets != self.resets {
            return false;
        }
        let before = self.now(uptime_ms);
        let behind_shards_ms = reading.saved.ms_since(before);
        if behind_shards_ms > SMALL_STEP_MS + 2 * DRIFT_MS {
            self.doubt = Some(Doubt { since_ms: uptime_ms, offset_ms: behind_shards_ms as i64 });
            return false;
        }
        // A lot's next owner must not be behind its last.
        self.origin_ms += behind_shards_ms;
        if self.lead_ms > 0 {
            self.lead_ms += behind_shards_ms;
        }

        let behind_ms = reading.redis.ms_since(Timestamp(self.origin_ms + uptime_ms));
        let ahead_ms = Timestamp(self.origin_ms + asked_at_ms).ms_since(reading.redis);
        if behind_ms > DRIFT_MS || ahead_ms > DRIFT_MS + self.lead_ms {
            if !self.has_settled(behind_ms as i64 - ahead_ms as i64, uptime_ms) {
                return behind_shards_ms > DRIFT_MS;
            }
            self.lead_ms = ahead_ms;
        }
        self.doubt = None;
        self.origin_ms += behind_ms;
        self.slow_down(ahead_ms, uptime_ms);
        self.now(uptime_ms).ms_since(before) > DRIFT_MS
    }

    /// Notes a step. True if it is small, and has not changed for long enough.
    fn has_settled(&mut self, offset_ms: i64, uptime_ms: u64) -> bool {
        let same = self.doubt.filter(|doubt| doubt.offset_ms.abs_diff(offset_ms) <= 4 * DRIFT_MS);
        let Doubt { since_ms, .. } = *self.doubt.insert(same.unwrap_or(Doubt { since_ms: uptime_ms, offset_ms }));
        offset_ms.unsigned_abs() <= SMALL_STEP_MS && uptime_ms.saturating_sub(since_ms) >= SETTLING_MS
    }

    fn slow_down(&mut self, ahead_ms: u64, uptime_ms: u64) {
        let allowed_ms = uptime_ms.saturating_sub(self.slowed_at_ms).min(DRIFT_MS) / SLOWING;
        if allowed_ms > 0 {
            // Both clocks are read in whole milliseconds, so they can seem one apart when they agree.
            let lost_ms = allowed_ms.min(ahead_ms.saturating_sub(1));
            (self.floor, self.slowed_at_ms) = (self.now(uptime_ms), uptime_ms);
            self.origin_ms -= lost_ms;
            self.lead_ms = self.lead_ms.saturating_sub(lost_ms);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const START_MS: i64 = 1_800_000_000_000;
    const HOUR_MS: i64 = 3_600_000;

    /// A clock that reads Redis every 25 ms, and saves its own time.
    struct Process {
        clock: ClusterClock,
        uptime_ms: u64,
    }

    impl Process {
        fn new() -> Self {
            Self { clock: ClusterClock::new(Timestamp(START_MS as u64), ClockReading::default(), 0), uptime_ms: 0 }
        }

        /// Runs while Redis's clock is wrong by `error_ms`. Gives its own error at the end, and whether it is in doubt.
        fn run(&mut self, ms: u64, error_ms: i64) -> (i64, bool) {
            for _ in 0..ms / 25 {
                let saved = self.clock.now(self.uptime_ms);
                self.uptime_ms += 25;
                let before = self.clock.now(self.uptime_ms);
                let redis = Timestamp((START_MS + self.uptime_ms as i64 + error_ms) as u64);
                self.clock.follow(ClockReading { redis, saved, resets: 0 }, self.uptime_ms, self.uptime_ms);
                assert!(self.clock.now(self.uptime_ms) >= before, "time went back");
            }
            (self.clock.now(self.uptime_ms).0 as i64 - START_MS - self.uptime_ms as i64, self.clock.doubt.is_some())
        }
    }

    #[test]
    fn a_step_that_is_taken_back_changes_nothing() {
        for (error_ms, lasts_ms) in [(HOUR_MS, 2_000), (HOUR_MS, 7_200_000), (-HOUR_MS, 600_000), (5_000, 29_000)] {
            let mut process = Process::new();
            assert_eq!(process.run(lasts_ms, error_ms), (0, true));
            assert_eq!(process.run(25, 0), (0, false));
        }
    }

    #[test]
    fn a_small_step_that_stays_is_followed_either_way() {
        for error_ms in [200, -200, 9_000, -9_000] {
            let mut process = Process::new();
            assert!(!process.run(SETTLING_MS + 50, error_ms).1);
            let (own_error_ms, is_in_doubt) = process.run(300_000, error_ms);
            assert!(own_error_ms.abs_diff(error_ms) <= 2 && !is_in_doubt, "{own_error_ms}");
        }
    }

    #[test]
    fn a_reading_that_was_slow_to_arrive_raises_no_doubt() {
        let mut clock = Process::new().clock;
        for made_at_ms in [0, 2_500, 5_000] {
            let reading = ClockReading { redis: Timestamp(START_MS as u64 + made_at_ms), ..ClockReading::default() };
            assert!(!clock.follow(reading, 0, 5_000));
            assert_eq!((clock.now(5_000).0, clock.doubt_ms()), (START_MS as u64 + 5_000, None));
        }
    }
}
