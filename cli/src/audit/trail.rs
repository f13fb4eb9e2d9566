//! An exported trail: one JSON line for each record, each with a hash of its entry and of the hash before.

use std::io::Write;

use gavel_proto::{LotNumber, SaleId};
use gavel_rules::{lot::LotRecord, sale::SaleRecord};
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

pub const TRAIL_VERSION: u32 = 1;
pub const BEFORE_THE_FIRST: blake3::Hash = blake3::Hash::from_bytes([0; 32]);

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Line<'a> {
    /// Counted from 1.
    pub n: u64,
    #[serde(borrow)]
    pub entry: &'a RawValue,
    pub hash: &'a str,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    Trail {
        version: u32,
        sale: SaleId,
    },
    Sale(Box<SaleRecord>),
    Lot {
        lot: LotNumber,
        record: Box<LotRecord>,
    },
    /// The rest of this lot's log could not be read.
    Damaged {
        lot: LotNumber,
    },
}

pub struct TrailWriter<W> {
    out: W,
    records: u64,
    head: blake3::Hash,
}

pub fn chain(before: blake3::Hash, entry: &RawValue) -> blake3::Hash {
    blake3::Hasher::new().update(before.as_bytes()).update(entry.get().as_bytes()).finalize()
}

impl<W: Write> TrailWriter<W> {
    pub fn new(out: W, sale: &SaleId) -> anyhow::Result<Self> {
        let mut writer = Self { out, records: 0, head: BEFORE_THE_FIRST };
        writer.write(&Entry::Trail { version: TRAIL_VERSION, sale: sale.clone() })?;
        Ok(writer)
    }

    pub fn write(&mut self, entry: &Entry) -> anyhow::Result<()> {
        let entry = to_raw_value(entry)?;
        (self.records, self.head) = (self.records + 1, chain(self.head, &entry));
        serde_json::to_writer(&mut self.out, &Line { n: self.records, entry: &entry, hash: &self.head.to_hex() })?;
        Ok(writeln!(self.out)?)
    }

    /// The number of records, and the head hash.
    pub fn finish(mut self) -> anyhow::Result<(u64, blake3::Hash)> {
        self.out.flush()?;
        Ok((self.records, self.head))
    }
}
