//! Reading consignments, for any process but their owner.

use gavel_proto::stock::ConsignmentId;
use gavel_rules::stock::Consignment;
use redis::Cmd;

use crate::{
    LogName, Store, StoreError,
    folded::{Folded, FoldedLog},
    keys,
};

/// A consignment's log may be large, and Redis answers nobody else while it sends one.
const CONSIGNMENTS_IN_A_READ: usize = 16;

impl Store {
    /// One for each id, whether it exists or not.
    pub async fn consignments(&self, ids: &[ConsignmentId]) -> Result<Vec<Folded<Consignment>>, StoreError> {
        let mut consignments = Vec::with_capacity(ids.len());
        for ids in ids.chunks(CONSIGNMENTS_IN_A_READ) {
            let mut reading = redis::pipe();
            ids.iter().for_each(|id| _ = reading.lrange(LogName::Consignment(*id).key(), 0, -1));
            let logs: Vec<Vec<Vec<u8>>> = self.pipeline(&reading).await?;
            for (id, blocks) in ids.iter().zip(logs) {
                let mut folded = FoldedLog::empty(LogName::Consignment(*id));
                blocks.iter().for_each(|block| folded.apply_block(block));
                let FoldedLog::Consignment(folded) = folded else { unreachable!("a log keeps its kind") };
                consignments.push(*folded);
            }
        }
        Ok(consignments)
    }

    /// The next consignments whose log has grown since that version, each with its own.
    pub async fn consignments_changed_since(
        &self,
        version: u64,
        most: usize,
    ) -> Result<Vec<(ConsignmentId, u64)>, StoreError> {
        let reading = Cmd::zrangebyscore_limit_withscores(keys::CONSIGNMENTS, version + 1, "+inf", 0, most as isize);
        let changed: Vec<(String, u64)> = self.query(&reading).await?;
        Ok(changed.into_iter().filter_map(|(id, version)| Some((id.parse().ok()?, version))).collect())
    }
}
