//! What has been decided since the last commit began.

use gavel_proto::roster::Partition;
use gavel_store::{LogName, commit::Commit};

use super::Output;

/// Past this many, the rest wait for the next batch, so that no commit keeps bids waiting.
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
    pub timers: Chores,
    pub messages: Chores,
}

/// Timers and inbox messages each have their own share of a batch, and bids need none, so none can starve another.
#[derive(Default)]
pub(super) struct Chores(usize);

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
}

impl Chores {
    /// Counts one chore, by the logs that it added to the batch.
    pub fn count(&mut self, new_logs: usize) {
        self.0 += new_logs.max(1);
    }

    pub fn has_room(&self) -> bool {
        self.0 < MOST_CHORES
    }
}
