//! A log's records, a page at a time.

use std::collections::BTreeMap;

use gavel_proto::LotKey;
use gavel_rules::lot::{Effect, LotEvent, LotRecord};
use redis::Cmd;

use crate::{
    LogName, Store, StoreError,
    archive::Logs,
    block::{Cursor, Damage},
    bundle::{BundleError, blocks_in_a_part},
    format::Versioned,
    keys,
};

const RECORDS_IN_A_PAGE: usize = 500;

/// Why an attempt that was counted no longer is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Struck {
    Voided,
    /// It failed when it was decided again, after another was voided.
    Lapsed,
}

/// A run of a log's blocks, not yet decoded.
pub struct Page {
    cursor: Cursor,
    blocks: Vec<Vec<u8>>,
    is_the_end: bool,
}

impl Struck {
    pub fn by(record: &LotRecord) -> Vec<(u64, Self)> {
        let LotEvent::Acted(acted) = &record.event else { return Vec::new() };
        let Effect::Voided { attempt, lapsed } = &acted.effect else { return Vec::new() };
        lapsed.iter().map(|&attempt| (attempt, Self::Lapsed)).chain([(*attempt, Self::Voided)]).collect()
    }
}

impl Page {
    /// The records of whole blocks, and the block with which the next page begins; that page may be empty.
    /// Damage is an error only when it comes first, so that all before it can be read.
    pub fn read<R: Versioned>(mut self) -> Result<(Vec<R>, Option<usize>), Damage> {
        let mut records = Vec::new();
        for block in &self.blocks {
            let place = self.cursor.blocks;
            match (records.len() < RECORDS_IN_A_PAGE).then(|| self.cursor.read(block)) {
                Some(Ok(mut read)) => records.append(&mut read),
                Some(Err(damage)) if records.is_empty() => return Err(damage),
                _ => return Ok((records, Some(place))),
            }
        }
        Ok((records, (!self.is_the_end).then_some(self.cursor.blocks)))
    }
}

impl Logs {
    /// From block `from`, counted from 0.
    pub async fn page(&mut self, log: &LogName, from: usize) -> Result<Page, BundleError> {
        let count = blocks_in_a_part(log).min(RECORDS_IN_A_PAGE) + 1;
        let mut blocks = self.range(log, from.saturating_sub(1), count).await?;
        let is_the_end = blocks.len() < count;
        // The hash of the block before is needed to check the first.
        let before = (from > 0 && !blocks.is_empty()).then(|| blocks.remove(0));
        Ok(Page { cursor: Cursor::past(from, &before.unwrap_or_default()), blocks, is_the_end })
    }
}

impl Store {
    pub async fn struck_attempts(&self, lot: &LotKey) -> Result<BTreeMap<u64, Struck>, StoreError> {
        let stored: BTreeMap<u64, bool> = self.query(&Cmd::hgetall(keys::struck_attempts(lot))).await?;
        Ok(stored
            .into_iter()
            .map(|(attempt, void)| (attempt, if void { Struck::Voided } else { Struck::Lapsed }))
            .collect())
    }
}
