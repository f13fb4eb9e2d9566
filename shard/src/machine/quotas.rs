//! Room for bids that are sure to be refused. A sale's lots lie on many shards, so Redis keeps the count: such a bid
//! waits while a commit claims room for it, and is decided only if that is granted.

use std::collections::BTreeSet;

use gavel_proto::{
    Timestamp,
    bid::{Outcome, Verdict},
    link::{Command, Reply},
    roster::Partition,
};
use gavel_store::commit::QuotaClaim;

use super::{Shard, context::Context, partition::Pending};

/// How many used-up quotas are remembered, and for how long, so that a flood need not be put to Redis bid by bid.
const MOST_REMEMBERED: usize = 65_536;
const REMEMBERED_MS: u64 = 60_000;
/// Claims past this many in one batch are sent again by their gateway, so that no commit keeps other bids waiting.
const MOST_CLAIMS_IN_A_COMMIT: usize = 256;

#[derive(Default)]
pub(super) struct UsedUp {
    claims: BTreeSet<QuotaClaim>,
    since: Timestamp,
}

pub(super) struct Claimant {
    pub claim: QuotaClaim,
    partition: Partition,
    pending: Pending,
}

impl Context {
    pub fn claim_quota(&mut self, claim: QuotaClaim, partition: Partition, pending: Pending) {
        if self.now.ms_since(self.used_up.since) > REMEMBERED_MS || self.used_up.claims.len() >= MOST_REMEMBERED {
            self.used_up = UsedUp { claims: BTreeSet::new(), since: self.now };
        }
        if self.used_up.claims.contains(&claim) {
            self.refuse_over_quota(&claim, pending);
        } else if self.batch.claimants.len() < MOST_CLAIMS_IN_A_COMMIT {
            self.batch.claimants.push(Claimant { claim, partition, pending });
        } else {
            self.reply(pending.link, pending.ticket, Reply::Again);
        }
    }

    fn refuse_over_quota(&mut self, claim: &QuotaClaim, Pending { link, ticket, command, .. }: Pending) {
        if let Command::Bid(_, bid) = command {
            let verdict = Verdict { outcome: Outcome::Retry(claim.quota.reason()), amount: bid.amount, seq: 0 };
            self.reply(link, ticket, Reply::Bid(verdict));
        }
    }
}

impl Shard {
    /// `grants` is empty if the commit's first reply was lost. Room that was granted then goes unused.
    pub(super) fn settle_claims(&mut self, claimants: Vec<Claimant>, grants: &[bool]) {
        for (place, Claimant { claim, partition, pending }) in claimants.into_iter().enumerate() {
            match grants.get(place) {
                Some(true) => self.route(partition, Pending { has_grant: true, ..pending }),
                Some(false) => {
                    self.context.refuse_over_quota(&claim, pending);
                    self.context.used_up.claims.insert(claim);
                }
                None => self.route(partition, pending),
            }
        }
    }
}
