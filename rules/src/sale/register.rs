//! A sale's bidders and their paddles.

use std::{collections::BTreeMap, sync::Arc};

use foldhash::{HashMap, HashSet};
use gavel_proto::{
    BidderKey, Invalid, Paddle, Refusal, RefusalKind,
    bidder::{Bidder, BidderPatch},
};

use super::Fault;

const FIRST_PADDLE: u32 = 101;
pub const MOST_BIDDERS: usize = 1_000_000;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Register {
    by_key: HashMap<BidderKey, Arc<Bidder>>,
    by_paddle: BTreeMap<Paddle, Arc<Bidder>>,
    /// Every paddle from the first up to this many later is taken.
    given_in_turn: u32,
    unapproved: usize,
}

impl Register {
    pub fn get(&self, key: BidderKey) -> Option<&Arc<Bidder>> {
        self.by_key.get(&key)
    }

    pub fn holder(&self, paddle: Paddle) -> Option<&Arc<Bidder>> {
        self.by_paddle.get(&paddle)
    }

    pub fn unapproved(&self) -> usize {
        self.unapproved
    }

    /// In order of paddle, from the one above `paddle`.
    pub fn after(&self, paddle: Paddle) -> impl Iterator<Item = &Arc<Bidder>> {
        self.by_paddle.range(paddle..).filter(move |(it, _)| **it != paddle).map(|(_, bidder)| bidder)
    }

    /// The bidders that the patches add or change. One fault refuses them all.
    pub fn plan(&self, patches: Vec<BidderPatch>, by_site: bool) -> Result<Vec<Arc<Bidder>>, Vec<Fault>> {
        let asked_for: HashSet<Paddle> = patches.iter().filter_map(|patch| patch.paddle).collect();
        let mut free = (FIRST_PADDLE + self.given_in_turn..)
            .map(Paddle)
            .filter(|paddle| !self.by_paddle.contains_key(paddle) && !asked_for.contains(paddle));
        let (mut changed, mut faults, mut room) = (Self::default(), Vec::new(), MOST_BIDDERS - self.by_key.len());
        for (index, patch) in patches.into_iter().enumerate() {
            let (id, key) = (patch.id.clone(), patch.id.key());
            let old = changed.get(key).or(self.get(key)).map(AsRef::as_ref);
            let paddle = match (old, patch.paddle) {
                (Some(old), _) => Ok(old.paddle),
                (None, _) if room == 0 => {
                    Err(Refusal::conflict("too_many_bidders", format!("a sale holds {MOST_BIDDERS} bidders")))
                }
                (None, Some(paddle)) if self.holder(paddle).or(changed.holder(paddle)).is_some() => {
                    Err(Refusal::conflict("paddle_taken", format!("paddle {paddle} is another bidder's")))
                }
                (None, paddle) => Ok(paddle.or_else(|| free.next()).expect("there are more paddles than bidders")),
            };
            match paddle.and_then(|paddle| amended(old, patch, paddle, by_site)) {
                Ok(new) if Some(&new) == old => {}
                Ok(new) => {
                    room -= usize::from(old.is_none());
                    changed.insert(Arc::new(new));
                }
                Err(fault) => faults.push((index, Refusal { message: format!("bidder {id}: {fault}"), ..fault })),
            }
        }
        if faults.is_empty() { Ok(changed.by_paddle.into_values().collect()) } else { Err(faults) }
    }

    pub(super) fn insert(&mut self, bidder: Arc<Bidder>) {
        self.unapproved += usize::from(!bidder.approved);
        self.unapproved -=
            usize::from(self.by_key.insert(bidder.id.key(), bidder.clone()).is_some_and(|old| !old.approved));
        self.by_paddle.insert(bidder.paddle, bidder);
        while self.by_paddle.contains_key(&Paddle(FIRST_PADDLE + self.given_in_turn)) {
            self.given_in_turn += 1;
        }
    }
}

fn amended(old: Option<&Bidder>, patch: BidderPatch, paddle: Paddle, by_site: bool) -> Result<Bidder, Refusal> {
    if patch.paddle.is_some_and(|asked| asked != paddle) {
        return Err(Refusal::conflict(
            "paddle_fixed",
            format!("paddle: they hold {paddle}, and a paddle never changes"),
        ));
    }
    let name = patch.name.or(old.map(|old| old.name.clone()));
    let new = Bidder {
        id: patch.id,
        paddle,
        name: name.ok_or_else(|| Invalid("name: that id is not registered, and a new bidder needs one".into()))?,
        email: patch.email.over(old.and_then(|old| old.email.clone())).filter(|email| !email.is_empty()),
        phone: patch.phone.over(old.and_then(|old| old.phone.clone())),
        address: patch.address.over(old.and_then(|old| old.address.clone())),
        bid_limit: patch.bid_limit.over(old.and_then(|old| old.bid_limit)),
        approved: patch.approved.or(old.map(|old| old.approved)).unwrap_or(true),
    };
    if by_site && old.is_some_and(|old| old.entrant() != new.entrant()) {
        let message = "only the admin may change a known bidder's approval or limit";
        return Err(Refusal::new(RefusalKind::Forbidden, "forbidden", message));
    }
    Ok(new)
}
