//! Finds members whose lease has run out. It counts their heartbeats on this shard's own clock, and only while this shard
//! can itself reach Redis, so that neither a clock step nor a Redis outage expels anyone.

use std::collections::BTreeMap;

use gavel_proto::{
    Timestamp,
    roster::{Epoch, HEARTBEAT_MS},
};
use gavel_store::members::PollResult;

const OWN_LAPSE_MS: u64 = 3 * HEARTBEAT_MS;

#[derive(Default)]
pub(super) struct Watchdog {
    /// Each member's count of heartbeats, and when it was first seen.
    seen: BTreeMap<Epoch, (u64, Timestamp)>,
    looked_at: Timestamp,
}

impl Watchdog {
    pub fn overdue(&mut self, polled: &PollResult, saved_at: Timestamp, now: Timestamp) -> Vec<(Epoch, u64)> {
        if now.ms_since(self.looked_at.min(saved_at)) > OWN_LAPSE_MS {
            self.seen.clear();
        }
        self.looked_at = now;
        self.seen.retain(|epoch, (heartbeats, _)| polled.heartbeats.get(epoch) == Some(heartbeats));
        let mut overdue = Vec::new();
        for (&epoch, &heartbeats) in &polled.heartbeats {
            let (_, since) = *self.seen.entry(epoch).or_insert((heartbeats, now));
            if polled.roster.nodes.get(&epoch).is_some_and(|node| now.ms_since(since) > node.info.role.lease_ms()) {
                overdue.push((epoch, heartbeats));
            }
        }
        overdue
    }
}
