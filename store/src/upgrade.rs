//! Raising the stored version. Logs are never rewritten, so this changes only the few keys that differ.

use std::time::Duration;

use gavel_proto::roster::LEASE_MS;
use redis::Cmd;

use crate::{FORMAT_VERSION, Store, StoreError, keys, scripts};

impl Store {
    /// `None` if Redis holds no data of Gavel's.
    pub(crate) async fn stored_version(&self) -> Result<Option<u8>, StoreError> {
        self.query(&Cmd::hget(keys::FORMAT, "version")).await
    }

    /// Refuses while an older Gavel runs, which could not read what this one writes.
    pub(crate) async fn upgrade(&self) -> Result<(), StoreError> {
        let stored = Self::retry_until_ok(|| self.stored_version()).await?;
        let Some(older) = stored.filter(|&version| version < FORMAT_VERSION) else { return Ok(()) };
        if !Self::retry_until_ok(|| self.upgrade_if_idle()).await? {
            return Err(StoreError::Unusable(format!(
                "an older Gavel is running on this data, which has format version {older}; stop all its processes, \
                 and then start this one, which upgrades the data to version {FORMAT_VERSION}"
            )));
        }
        tracing::info!(from = older, to = FORMAT_VERSION, "the stored format has been upgraded");
        Ok(())
    }

    /// Processes that were killed are still on the roster, so only a heartbeat shows that one runs.
    async fn upgrade_if_idle(&self) -> Result<bool, StoreError> {
        let heartbeats: Vec<(u64, u64)> = self.query(&Cmd::hgetall(keys::HEARTBEATS)).await?;
        if !heartbeats.is_empty() {
            tokio::time::sleep(Duration::from_millis(LEASE_MS)).await;
        }
        self.run(&scripts::UPGRADE, scripts::UPGRADE.call().arg(FORMAT_VERSION).arg(heartbeats)).await
    }
}
