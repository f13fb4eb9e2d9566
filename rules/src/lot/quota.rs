//! Bids that are sure to be refused are kept, since they settle disputes; but only so many, or anyone could fill Redis.

use gavel_proto::{
    Timestamp,
    bid::{Bid, Reason},
};

use super::Lot;

/// Under each quota, in one sale.
pub const MOST_REFUSALS_OF_A_BIDDER: u32 = 200;
pub const MOST_REFUSALS_OF_A_SALE: u32 = 200_000;
/// Until then, a late bid may be part of a dispute about the close, so it is always kept.
pub const LONG_CLOSED_MS: u64 = 10_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Quota {
    Unapproved,
    LongClosed,
}

impl Quota {
    /// Part of a stored key.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unapproved => "unapproved",
            Self::LongClosed => "late",
        }
    }

    /// Given with the `retry` that a bid gets once the quota is used up.
    pub fn reason(self) -> Reason {
        match self {
            Self::Unapproved => Reason::NotApproved,
            Self::LongClosed => Reason::Closed,
        }
    }
}

impl Lot {
    /// The quota that a bid made at that time counts against, if any.
    #[inline]
    pub fn quota_of(&self, bid: &Bid, now: Timestamp) -> Option<Quota> {
        if !bid.entrant.is_some_and(|entrant| entrant.approved) {
            return Some(Quota::Unapproved);
        }
        self.closed_at.filter(|&closed_at| now.ms_since(closed_at) >= LONG_CLOSED_MS).map(|_| Quota::LongClosed)
    }

    /// A repeat gets its first answer, and stores nothing.
    pub fn is_repeat(&self, bid: &Bid) -> bool {
        self.answers.get(&bid.bidder).is_some_and(|answers| answers.find(&bid.id).is_some())
    }
}
