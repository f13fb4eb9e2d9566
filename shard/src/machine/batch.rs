//! What has been decided since the last commit began.

use gavel_proto::roster::Partition;
use gavel_store::{LogName, commit::Commit};

use super::Output;

/// Past this much work for timers and inboxes, the rest waits for the next batch, so that no commit keeps bids waiting.
const MOST_CHORES: usize = 32;

#[derive(Default)]
pub(super) struct Batch {
    /// Logs with unsaved records.
    pub changed: Vec<(Partition, LogName)>,
    pub commit: Commit,
    /// Nothing here leaves the shard before the commit is saved.
    pub held: Vec<Output>,
    pub counted: [u64; 3],
    /// A lot has run out of time, which is told as soon as it can be.
    pub has_close: bool,
    chores: usize,
}

impl Batch {
    /// Activity, and all that comes with a changed log, can wait for the next beat.
    pub fn is_empty(&self) -> bool {
        let Commit { consumed, expulsions, releases, claims, .. } = &self.commit;
        self.changed.is_empty()
            && self.held.is_empty()
            && consumed.is_empty()
            && expulsions.is_empty()
            && releases.is_empty()
            && claims.is_empty()
    }

    /// Counts a timer or a message, by the logs that it added to so many before it. Bids are not counted, so that no
    /// number of them can hold up a close.
    pub fn count_chore(&mut self, logs_before: usize) {
        self.chores += (self.changed.len() - logs_before).max(1);
    }

    pub fn has_room_for_chores(&self) -> bool {
        self.chores < MOST_CHORES
    }
}
