//! Routing as a state machine. A request is kept until its partition's owner answers, and is sent again, in order,
//! whenever that owner or the link to it changes. Requests are safe to repeat, so no outcome is ever guessed.

use std::{collections::BTreeSet, hash::BuildHasher};

use foldhash::{HashMap, fast::RandomState};
use gavel_proto::{
    BidderKey, Timestamp,
    bid::{REMEMBERED_BIDS, Reason},
    link::{Command, Reply, Request, Ticket, ToShard},
    roster::{Epoch, Partition, Roster},
};
use slab::Slab;

/// While an outcome is unknown, the gateway asks for this long.
pub const REQUEST_TIMEOUT_MS: u64 = 30_000;
/// Past this many unanswered requests, a bid gets `retry` and a command a 503.
pub const MOST_UNANSWERED: usize = 1 << PLACE_BITS;
/// A ticket is a serial number followed by the request's place in the table.
const PLACE_BITS: u32 = 15;
const ASK_AGAIN_MS: u64 = 10;

/// `W` is whoever waits for the answer.
pub struct Router<W> {
    owners: Vec<Option<Epoch>>,
    links: BTreeSet<Epoch>,
    /// Past this, the gateway may have been expelled and may not know of a change to a bidder, so it sends nothing.
    lease_until: Timestamp,
    pending: Slab<Pending<W>>,
    serial: u64,
    fresh: Vec<Ticket>,
    /// When to look for every request that is not with its owner.
    review_at: Option<Timestamp>,
    /// By a hash of bidder and lot.
    unanswered: HashMap<u64, usize>,
    hasher: RandomState,
    bid_gap_us: Option<u64>,
    /// When each bidder's allowance will be whole again, in microseconds.
    refilled_at_us: HashMap<BidderKey, u64>,
}

struct Pending<W> {
    request: Request,
    waiter: W,
    sent_to: Option<Epoch>,
    since: Timestamp,
    bidder_and_lot: Option<u64>,
}

impl<W> Router<W> {
    pub fn new(bids_per_second: u32) -> Self {
        Self {
            owners: Vec::new(),
            links: BTreeSet::new(),
            lease_until: Timestamp::default(),
            pending: Slab::new(),
            serial: 0,
            fresh: Vec::new(),
            review_at: None,
            unanswered: HashMap::default(),
            hasher: RandomState::default(),
            bid_gap_us: 1_000_000_u64.checked_div(bids_per_second.into()),
            refilled_at_us: HashMap::default(),
        }
    }

    /// A refused command is given back, with the reason for a `retry`.
    pub fn submit(
        &mut self,
        partition: Partition,
        command: Command,
        waiter: W,
        now: Timestamp,
    ) -> Result<(), Box<(Command, Reason, W)>> {
        if self.pending.len() >= MOST_UNANSWERED {
            return Err(Box::new((command, Reason::Busy, waiter)));
        }
        let mut bidder_and_lot = None;
        if let Command::Bid(lot, bid) = &command {
            if !self.allow(bid.bidder, now) {
                return Err(Box::new((command, Reason::RateLimited, waiter)));
            }
            let hash = *bidder_and_lot.insert(self.hasher.hash_one((bid.bidder, lot)));
            let unanswered = self.unanswered.entry(hash).or_default();
            // With more, the first might be forgotten before it is sent again, and count twice.
            if *unanswered >= REMEMBERED_BIDS {
                return Err(Box::new((command, Reason::Busy, waiter)));
            }
            *unanswered += 1;
        }
        self.serial += 1;
        let ticket = Ticket(self.serial << PLACE_BITS | self.pending.vacant_key() as u64);
        let request = Request { ticket, partition, command };
        self.pending.insert(Pending { request, waiter, sent_to: None, since: now, bidder_and_lot });
        self.fresh.push(ticket);
        Ok(())
    }

    /// Sends what can be sent. `stamp` attaches what is known of the bidder at this moment.
    pub fn dispatch(
        &mut self,
        now: Timestamp,
        mut stamp: impl FnMut(&mut Command),
        mut send: impl FnMut(Epoch, &ToShard<&Request>),
    ) {
        if self.review_at.take_if(|due| *due <= now).is_some() {
            self.fresh = self.pending.iter().map(|(_, pending)| pending.request.ticket).collect();
            self.fresh.sort_unstable();
        }
        for ticket in self.fresh.drain(..).filter(|_| now < self.lease_until) {
            let Some(pending) = self.pending.get_mut(place(ticket)).filter(|it| it.request.ticket == ticket) else {
                continue;
            };
            let owner = self.owners.get(pending.request.partition.index()).copied().flatten();
            if let Some(owner) = owner.filter(|owner| pending.sent_to != Some(*owner) && self.links.contains(owner)) {
                pending.sent_to = Some(owner);
                stamp(&mut pending.request.command);
                send(owner, &ToShard::Request(&pending.request));
            }
        }
    }

    /// Ends a request, unless the reply is a repeat or says to ask again.
    pub fn answer(&mut self, shard: Epoch, ticket: Ticket, reply: &Reply, now: Timestamp) -> Option<(Command, W)> {
        let pending = self.pending.get_mut(place(ticket)).filter(|it| it.request.ticket == ticket)?;
        if !matches!(reply, Reply::Again) {
            return Some(self.remove(place(ticket)));
        }
        if pending.sent_to.take_if(|sent_to| *sent_to == shard).is_some() {
            self.review_at.get_or_insert(now + ASK_AGAIN_MS);
        }
        None
    }

    /// Gives up the requests that came before `time`. Their outcome is unknown.
    pub fn abandon_before(&mut self, time: Timestamp) -> Vec<W> {
        let old: Vec<usize> = self.pending.iter().filter(|(_, it)| it.since < time).map(|(place, _)| place).collect();
        old.into_iter().map(|place| self.remove(place).1).collect()
    }

    pub fn prune_rate_limits(&mut self, now: Timestamp) {
        self.refilled_at_us.retain(|_, refilled_at| *refilled_at > now.0 * 1_000);
    }

    /// Returns the partitions that have another owner.
    pub fn follow(&mut self, roster: &Roster) -> BTreeSet<Partition> {
        let owners: Vec<Option<Epoch>> = roster.assignments.iter().map(|assignment| assignment.owner).collect();
        let before = std::mem::replace(&mut self.owners, owners);
        let moved = self.partitions(|index, owner| before.get(index) != Some(&owner));
        if !moved.is_empty() {
            self.review();
        }
        moved
    }

    /// Returns the shard's partitions.
    pub fn link_opened(&mut self, shard: Epoch) -> BTreeSet<Partition> {
        self.link_closed(shard);
        self.links.insert(shard);
        self.review();
        self.partitions(|_, owner| owner == Some(shard))
    }

    pub fn link_closed(&mut self, shard: Epoch) {
        self.links.remove(&shard);
        for (_, pending) in &mut self.pending {
            pending.sent_to.take_if(|sent_to| *sent_to == shard);
        }
    }

    pub fn extend_lease(&mut self, until: Timestamp, now: Timestamp) {
        if !self.has_lease(now) {
            self.review();
        }
        self.lease_until = until;
    }

    pub fn has_lease(&self, now: Timestamp) -> bool {
        now < self.lease_until
    }

    pub fn reaches_every_owner(&self, is_responsive: impl Fn(Epoch) -> bool) -> bool {
        !self.owners.is_empty() && self.owners.iter().all(|owner| owner.is_some_and(&is_responsive))
    }

    /// Some requests wait for their first [`Self::dispatch`].
    pub fn has_fresh(&self) -> bool {
        !self.fresh.is_empty()
    }

    pub fn unanswered(&self) -> usize {
        self.pending.len()
    }

    /// When [`Self::dispatch`] next has something to do, unless an event comes first.
    pub fn deadline(&self) -> Option<Timestamp> {
        self.review_at
    }

    fn review(&mut self) {
        self.review_at = Some(Timestamp::default());
    }

    fn partitions(&self, is_chosen: impl Fn(usize, Option<Epoch>) -> bool) -> BTreeSet<Partition> {
        let chosen = self.owners.iter().enumerate().filter(|&(index, &owner)| is_chosen(index, owner));
        chosen.map(|(index, _)| Partition(index as u16)).collect()
    }

    /// A second's worth of bids may come at once.
    fn allow(&mut self, bidder: BidderKey, now: Timestamp) -> bool {
        let Some(gap_us) = self.bid_gap_us else { return true };
        let (now_us, refilled_at) = (now.0 * 1_000, self.refilled_at_us.entry(bidder).or_default());
        let after = (*refilled_at).max(now_us) + gap_us;
        let is_allowed = after <= now_us + 1_000_000;
        if is_allowed {
            *refilled_at = after;
        }
        is_allowed
    }

    fn remove(&mut self, place: usize) -> (Command, W) {
        let Pending { request, waiter, bidder_and_lot, .. } = self.pending.remove(place);
        if let Some(std::collections::hash_map::Entry::Occupied(mut count)) =
            bidder_and_lot.map(|it| self.unanswered.entry(it))
        {
            *count.get_mut() -= 1;
            if *count.get() == 0 {
                count.remove();
            }
        }
        (request.command, waiter)
    }
}

fn place(ticket: Ticket) -> usize {
    ticket.0 as usize % MOST_UNANSWERED
}
