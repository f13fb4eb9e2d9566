//! The house's log numbers consignments, so that a request that comes twice makes one.

use std::{collections::BTreeMap, sync::Arc};

use gavel_proto::stock::ConsignmentId;

/// Receipts and labels may have been printed since the data that the house went back to.
const SKIPPED_AFTER_A_REWIND: u32 = 1_000;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ConsignmentNumbers {
    /// By the request's fingerprint. Copies of the house share it.
    given: Arc<BTreeMap<u64, ConsignmentId>>,
    last: u32,
}

impl ConsignmentNumbers {
    pub fn of(&self, request: u64) -> Option<ConsignmentId> {
        self.given.get(&request).copied()
    }

    pub(crate) fn next(&self) -> ConsignmentId {
        ConsignmentId(self.last + 1)
    }

    pub(crate) fn give(&mut self, request: u64, consignment: ConsignmentId) {
        Arc::make_mut(&mut self.given).insert(request, consignment);
        self.last = consignment.0;
    }

    pub(crate) fn skip_those_that_may_be_lost(&mut self) {
        self.last += SKIPPED_AFTER_A_REWIND;
    }
}
