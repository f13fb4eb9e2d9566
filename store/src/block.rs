//! A log is a list of blocks: a version byte, the records of one commit, and a hash of both and of the hash before.
//! The hash is thus both a checksum and a chain.

use gavel_proto::codec;
use serde::{Serialize, de::DeserializeOwned};

use crate::FORMAT_VERSION;

const HASH_BYTES: usize = 12;

/// How far a log has been read or written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Cursor {
    pub blocks: usize,
    hash: [u8; HASH_BYTES],
}

/// The records that wait for the next commit.
#[derive(Debug, Default)]
pub struct OpenBlock(Vec<u8>);

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("block {block} is damaged: {cause}")]
pub struct Damage {
    /// Counted from 1.
    pub block: usize,
    pub cause: &'static str,
}

impl OpenBlock {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn push<R: Serialize>(&mut self, record: &R) {
        if self.0.is_empty() {
            self.0.reserve(160);
            self.0.push(FORMAT_VERSION);
        }
        codec::encode_into(record, &mut self.0);
    }
}

impl Cursor {
    /// Just past `last`, which is the log's `blocks`-th block.
    pub fn past(blocks: usize, last: &[u8]) -> Self {
        Self { blocks, hash: last.last_chunk().copied().unwrap_or_default() }
    }

    /// Empties `open` into the log's next block.
    pub fn seal(&mut self, open: &mut OpenBlock) -> Vec<u8> {
        let mut block = std::mem::take(&mut open.0);
        *self = Self { blocks: self.blocks + 1, hash: self.hash_of(&block) };
        block.extend_from_slice(&self.hash);
        block
    }

    /// Moves past the block even if it is damaged, so that later ones can still be checked.
    pub fn read<R: DeserializeOwned>(&mut self, block: &[u8]) -> Result<Vec<R>, Damage> {
        self.blocks += 1;
        let number = self.blocks;
        let damage = |cause| Damage { block: number, cause };
        let (body, &stored) = block.split_last_chunk().ok_or(damage("it is too short"))?;
        let expected = self.hash_of(body);
        self.hash = stored;
        if stored != expected {
            return Err(damage("its checksum is wrong"));
        }
        let Some((&FORMAT_VERSION, mut rest)) = body.split_first() else {
            return Err(damage("its format version is unknown"));
        };
        let mut records = Vec::with_capacity(1);
        while !rest.is_empty() {
            records.push(codec::decode_next(&mut rest).map_err(|_| damage("a record cannot be read"))?);
        }
        Ok(records)
    }

    fn hash_of(&self, body: &[u8]) -> [u8; HASH_BYTES] {
        let hash = blake3::Hasher::new().update(&self.hash).update(body).finalize();
        std::array::from_fn(|index| hash.as_bytes()[index])
    }
}
