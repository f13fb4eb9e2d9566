//! What has been decided since the last commit began.

use gavel_proto::roster::Partition;
use gavel_store::{LogName, commit::Commit};

use super::Output;

/// Past this many logs, timers wait for the next batch, so that no one commit keeps bids waiting.
const LARGE: usize = 256;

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

    pub fn is_large(&self) -> bool {
        self.changed.len() >= LARGE
    }
}
