//! Reading logs, in slices, so that neither Redis nor the reader's loop is held for long.

use std::{collections::BTreeMap, time::Duration};

use gavel_proto::{FileHash, SaleId, roster::Partition};
use redis::Cmd;
use tokio::time::Instant;

use crate::{LogName, Store, StoreError, bundle::blocks_in_a_part, folded::FoldedLog, keys, summary::parsed};

const LOGS_IN_A_PIPELINE: usize = 200;
const FIRST_BLOCKS: usize = 16;
const SLICE: Duration = Duration::from_millis(1);

impl Store {
    /// The next slice of a log, from block `from` (counted from 0). Empty at the end.
    pub async fn blocks(&self, log: &LogName, from: usize) -> Result<Vec<Vec<u8>>, StoreError> {
        self.query(&range(log, from, blocks_in_a_part(log))).await
    }

    /// Reads a log to its end. After a failure, it goes on from where it stopped.
    pub async fn catch_up(&self, folded: &mut FoldedLog) -> Result<(), StoreError> {
        let name = folded.name();
        loop {
            let blocks = self.blocks(&name, folded.blocks()).await?;
            if blocks.is_empty() {
                return Ok(());
            }
            apply_block(folded, blocks).await;
        }
    }

    /// Brings what is known of a partition up to date: exactly its active logs, each to its end.
    pub async fn load_partition(
        &self,
        partition: Partition,
        known: Vec<FoldedLog>,
    ) -> Result<Vec<FoldedLog>, StoreError> {
        let listing = Cmd::smembers(keys::active(partition));
        let mut names: Vec<LogName> = parsed(Self::retry_until_ok(|| self.query(&listing)).await?);
        names.sort();
        let mut known: BTreeMap<LogName, FoldedLog> = known.into_iter().map(|folded| (folded.name(), folded)).collect();
        let mut folded_logs: Vec<FoldedLog> =
            names.into_iter().map(|name| known.remove(&name).unwrap_or_else(|| FoldedLog::empty(name))).collect();
        for group in folded_logs.chunks_mut(LOGS_IN_A_PIPELINE) {
            let mut pipeline = redis::pipe();
            for folded in group.iter() {
                pipeline.add_command(range(&folded.name(), folded.blocks(), FIRST_BLOCKS));
            }
            let firsts: Vec<Vec<Vec<u8>>> = Self::retry_until_ok(|| self.pipeline(&pipeline)).await?;
            for (folded, blocks) in group.iter_mut().zip(firsts) {
                let may_go_on = blocks.len() == FIRST_BLOCKS;
                apply_block(folded, blocks).await;
                if may_go_on {
                    self.catch_up_with_retries(folded).await?;
                }
            }
        }
        Ok(folded_logs)
    }

    /// As [`Self::catch_up`], but waits for Redis.
    pub async fn catch_up_with_retries(&self, folded: &mut FoldedLog) -> Result<(), StoreError> {
        while self.catch_up(folded).await.is_err() {
            let ping = redis::cmd("PING");
            tokio::time::sleep(Duration::from_millis(50)).await;
            Self::retry_until_ok(|| self.query::<()>(&ping)).await?;
        }
        Ok(())
    }

    /// The file to which a sale's logs have been moved.
    pub async fn archive_of(&self, sale: &SaleId) -> Result<Option<FileHash>, StoreError> {
        let file: Option<String> = self.query(&Cmd::hget(keys::ARCHIVES, sale.as_str())).await?;
        Ok(file.and_then(|file| file.parse().ok()))
    }
}

pub(crate) fn range(log: &LogName, from: usize, count: usize) -> Cmd {
    Cmd::lrange(log.key(), from as isize, (from + count - 1) as isize)
}

pub(crate) async fn apply_block(folded: &mut FoldedLog, blocks: Vec<Vec<u8>>) {
    let mut began = Instant::now();
    for block in blocks {
        folded.apply_block(&block);
        if began.elapsed() > SLICE {
            tokio::task::yield_now().await;
            began = Instant::now();
        }
    }
}
