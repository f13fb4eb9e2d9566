//! The cluster's time, on this host's uptime.

use std::time::Duration;

use gavel_proto::{
    Timestamp,
    clock::{ClockReading, ClusterClock},
};
use nix::time::{ClockId, clock_gettime};
use tokio::time::Instant;

/// Uptime gains on the monotonic clock only while the host is suspended.
const SHORTEST_SUSPENSION: Duration = Duration::from_millis(100);

#[derive(Debug, Clone, Copy)]
pub struct Clock {
    cluster: ClusterClock,
    booted_at: Instant,
}

/// Since the host started, with any time for which it was suspended. All its processes agree on it.
pub fn uptime_ms() -> u64 {
    uptime().as_millis() as u64
}

impl Clock {
    pub fn new(cluster: ClusterClock) -> Self {
        Self { cluster, booted_at: booted_at() }
    }

    pub fn cluster(&self) -> ClusterClock {
        self.cluster
    }

    pub fn now(&self) -> Timestamp {
        self.cluster.now(self.uptime_at(Instant::now()))
    }

    /// Takes in a reading that was asked for at that instant. True if the time has jumped forward.
    pub fn follow(&mut self, reading: ClockReading, asked_at: Instant) -> bool {
        let (asked_at_ms, was_in_doubt) = (self.uptime_at(asked_at), self.cluster.doubt_ms().is_some());
        let booted_at = booted_at();
        let was_suspended = self.booted_at.saturating_duration_since(booted_at) > SHORTEST_SUSPENSION;
        if was_suspended {
            self.booted_at = booted_at;
        }
        let has_jumped = self.cluster.follow(reading, asked_at_ms, self.uptime_at(Instant::now()));
        match (was_in_doubt, self.cluster.doubt_ms()) {
            (false, Some(offset_ms)) => tracing::warn!(
                offset_ms,
                "Redis's clock differs from the cluster's, so no lot closes; see `gavel clock`"
            ),
            (true, None) => tracing::info!("the time is no longer in doubt"),
            _ => {}
        }
        has_jumped || was_suspended
    }

    pub fn instant_of(&self, time: Timestamp) -> Instant {
        self.booted_at + Duration::from_millis(time.0.saturating_sub(self.cluster.origin_ms()))
    }

    fn uptime_at(&self, instant: Instant) -> u64 {
        instant.saturating_duration_since(self.booted_at).as_millis() as u64
    }
}

fn uptime() -> Duration {
    clock_gettime(ClockId::CLOCK_BOOTTIME).expect("Linux has this clock").into()
}

/// Errs late, if the thread is interrupted between the two readings.
fn booted_at() -> Instant {
    let uptime = uptime();
    Instant::now() - uptime
}
