//! A lot's records, a page at a time.

use std::collections::BTreeMap;

use gavel_proto::LotKey;
use gavel_rules::lot::{Effect, LotEvent, LotRecord};
use redis::Cmd;

use crate::{
    LogName, Store, StoreError,
    archive::Logs,
    block::{Cursor, Damage},
    bundle::BundleError,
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

#[derive(Debug, Default)]
pub struct Page {
    pub records: Vec<LotRecord>,
    /// The block with which the next page begins; that page may be empty.
    pub next: Option<usize>,
}

impl Struck {
    pub fn by(record: &LotRecord) -> Vec<(u64, Self)> {
        let LotEvent::Acted(acted) = &record.event else { return Vec::new() };
        let Effect::Voided { attempt, lapsed } = &acted.effect else { return Vec::new() };
        lapsed.iter().map(|&attempt| (attempt, Self::Lapsed)).chain([(*attempt, Self::Voided)]).collect()
    }
}

impl Page {
    /// `blocks` begin with the one before `from`, if there is one: its hash is needed to check the next.
    pub fn read(from: usize, blocks: &[Vec<u8>], is_the_end: bool) -> Result<Self, Damage> {
        let (mut cursor, blocks) = match blocks.split_first() {
            Some((before, rest)) if from > 0 => (Cursor::past(from, before), rest),
            _ => (Cursor::default(), blocks),
        };
        let mut records = Vec::new();
        for block in blocks {
            if records.len() >= RECORDS_IN_A_PAGE {
                return Ok(Self { records, next: Some(cursor.blocks) });
            }
            records.append(&mut cursor.read(block)?);
        }
        Ok(Self { records, next: (!is_the_end).then_some(cursor.blocks) })
    }
}

impl Logs {
    /// Whole blocks, from block `from` (counted from 0).
    pub async fn history(&mut self, lot: &LotKey, from: usize) -> Result<Result<Page, Damage>, BundleError> {
        let blocks = self.range(&LogName::Lot(lot.clone()), from.saturating_sub(1), RECORDS_IN_A_PAGE + 1).await?;
        Ok(Page::read(from, &blocks, blocks.len() <= RECORDS_IN_A_PAGE))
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
