//! Bids under a credit limit. Such a bid waits while a commit places a hold for it and reads what its paddle has used;
//! other bids on the lot go on. Of two bids at once, the later hold sees the earlier, or else its saved verdict.

use gavel_proto::{
    LotKey, Money, Paddle, Refusal, RefusalKind, SaleId, Timestamp,
    action::LotAction,
    bid::{Outcome, Reason, Verdict},
    bidder::{Credit, Entrant},
    link::{Command, Reply},
    roster::{Epoch, Partition},
};
use gavel_rules::lot::Lot;
use gavel_store::credit::{CreditClaim, CreditReading, Hold};

use super::{Shard, context::Context, partition::Pending};

/// Past this many, a bid is sent again by its gateway.
const MOST_WAITING: usize = 512;
/// So is one that has waited this long for earlier holds. It is longer than a dead shard's holds last.
const LONGEST_WAIT_MS: u64 = 5_000;

pub(super) struct CreditClaims {
    me: Epoch,
    serial: u64,
    /// Oldest first.
    waiting: Vec<Claimant>,
    /// Paddles with a hold that the next commit releases.
    released: Vec<(SaleId, Paddle)>,
}

struct Claimant {
    key: LotKey,
    paddle: Paddle,
    limit: Money,
    hold: Hold,
    blocked_since: Option<Timestamp>,
    partition: Partition,
    pending: Pending,
}

enum Next {
    Wait,
    Decide { used_elsewhere: Money },
    Reply(Reply),
}

/// A bid, by any channel, of a paddle that has a credit limit.
#[derive(Clone, Copy)]
pub(super) struct BidOnCredit {
    paddle: Paddle,
    credit: Credit,
    amount: Money,
}

impl BidOnCredit {
    #[inline]
    pub fn of(command: &Command) -> Option<Self> {
        let (entrant, amount) = match command {
            Command::Bid(_, bid) => (bid.entrant?, bid.amount),
            Command::Lot(_, instruction) => match instruction.action {
                LotAction::FloorBid { amount, .. } | LotAction::AbsenteeBid { amount, .. } => {
                    (instruction.entrant?, amount)
                }
                _ => return None,
            },
            _ => return None,
        };
        Some(Self { paddle: entrant.paddle, credit: entrant.credit?, amount })
    }

    /// Its wait is over.
    pub fn is_looked_up(self) -> bool {
        self.credit.used_elsewhere.is_some()
    }
}

impl CreditClaims {
    pub fn new(me: Epoch) -> Self {
        Self { me, serial: 0, waiting: Vec::new(), released: Vec::new() }
    }

    pub fn need_a_commit(&self) -> bool {
        !self.waiting.is_empty() || !self.released.is_empty()
    }

    pub fn has_bid_on(&self, key: &LotKey) -> bool {
        self.waiting.iter().any(|claimant| claimant.key == *key)
    }

    /// Every commit names every waiting bid, so a reply that is lost costs only another commit.
    pub fn for_commit(&mut self) -> Vec<CreditClaim> {
        let waiting = self.waiting.iter().map(|it| (&it.key.sale, it.paddle, Some(it.hold.clone())));
        let mut claims = Vec::<CreditClaim>::new();
        for (sale, paddle, hold) in waiting.chain(self.released.iter().map(|(sale, paddle)| (sale, *paddle, None))) {
            match claims.iter_mut().find(|claim| (claim.paddle, &claim.sale) == (paddle, sale)) {
                Some(claim) => claim.holds.extend(hold),
                None => claims.push(CreditClaim { sale: sale.clone(), paddle, holds: Vec::from_iter(hold) }),
            }
        }
        self.released.clear();
        claims
    }

    /// One bidder's bids on a lot are decided in the order in which they came.
    fn has_earlier(&self, key: &LotKey, paddle: Paddle) -> bool {
        self.waiting.iter().any(|claimant| claimant.paddle == paddle && claimant.key == *key)
    }
}

impl Context {
    /// False for a bid that fails whatever the paddle's other lots use.
    pub fn must_claim_credit(&self, key: &LotKey, lot: &Lot, bid: BidOnCredit, command: &Command) -> bool {
        counted(lot, command, self.now).is_some() || self.credit.has_earlier(key, bid.paddle)
    }

    pub fn claim_credit(&mut self, key: LotKey, bid: BidOnCredit, partition: Partition, pending: Pending) {
        if self.credit.waiting.len() >= MOST_WAITING {
            return self.reply(pending.link, pending.ticket, Reply::Again);
        }
        self.credit.serial += 1;
        let hold = Hold { shard: self.credit.me, serial: self.credit.serial, lot: key.lot.clone(), amount: bid.amount };
        let (paddle, limit) = (bid.paddle, bid.credit.limit);
        self.credit.waiting.push(Claimant { key, paddle, limit, hold, blocked_since: None, partition, pending });
    }
}

impl Shard {
    pub(super) fn settle_credit(&mut self, readings: &[CreditReading]) {
        let mut settled_lots = Vec::new();
        for mut claimant in std::mem::take(&mut self.context.credit.waiting) {
            let next = self.next_for(&mut claimant, readings);
            if let Next::Wait = next {
                self.context.credit.waiting.push(claimant);
                continue;
            }
            let Claimant { key, paddle, limit, partition, mut pending, .. } = claimant;
            self.context.credit.released.push((key.sale.clone(), paddle));
            settled_lots.push((partition, key));
            match (next, self.ownerships[partition.index()].owned_mut()) {
                (Next::Decide { used_elsewhere }, Some(owned)) => {
                    if let Some(entrant) = entrant_of(&mut pending.command) {
                        entrant.credit = Some(Credit { limit, used_elsewhere: Some(used_elsewhere) });
                    }
                    owned.decide_on_credit(pending, &mut self.context);
                }
                (Next::Reply(reply), _) => self.context.reply(pending.link, pending.ticket, reply),
                _ => self.context.reply(pending.link, pending.ticket, Reply::Again),
            }
        }
        for (partition, key) in settled_lots {
            if let Some(owned) = self.ownerships[partition.index()].owned_mut() {
                owned.resume_after_credit(key, &mut self.context);
            }
        }
    }

    fn next_for(&self, claimant: &mut Claimant, readings: &[CreditReading]) -> Next {
        let (Claimant { key, paddle, limit, hold, pending, .. }, now) = (&*claimant, self.context.now);
        let owned = self.ownerships[claimant.partition.index()].owned().filter(|owned| owned.inbox_drained);
        let Some(lot) = owned.and_then(|owned| owned.lots.get(key)?.lot()) else { return Next::Reply(Reply::Again) };
        let reading = readings.iter().find(|it| (it.paddle, &it.sale) == (*paddle, &key.sale));
        let Some(reading) = reading.filter(|_| !self.context.credit.has_earlier(key, *paddle)) else {
            return Next::Wait;
        };
        let Some(found) = &reading.found else { return Next::Reply(damaged(&pending.command)) };
        let Some((used, most)) = found.beside(hold) else { return Next::Wait };

        let at = lot.latest_time_for_bids(now);
        // It would seem too late to count, and so pass the holds, and then count if an outage extends the lot.
        if lot.position().is_due(at) {
            return Next::Reply(Reply::Again);
        }
        let amount = counted(lot, &pending.command, at);
        let depends_on_holds = amount.is_some_and(|amount| used + amount <= *limit && most + amount > *limit);
        if !depends_on_holds {
            Next::Decide { used_elsewhere: used }
        } else if now.ms_since(*claimant.blocked_since.get_or_insert(now)) < LONGEST_WAIT_MS {
            Next::Wait
        } else {
            Next::Reply(Reply::Again)
        }
    }
}

fn counted(lot: &Lot, command: &Command, now: Timestamp) -> Option<Money> {
    match command {
        Command::Bid(_, bid) => lot.would_count_bid(bid, now),
        Command::Lot(_, instruction) => lot.would_count_action(instruction, now),
        _ => None,
    }
}

fn entrant_of(command: &mut Command) -> Option<&mut Entrant> {
    match command {
        Command::Bid(_, bid) => bid.entrant.as_mut(),
        Command::Lot(_, instruction) => instruction.0.entrant.as_mut(),
        _ => None,
    }
}

fn damaged(command: &Command) -> Reply {
    if let Command::Bid(_, bid) = command {
        return Reply::Bid(Verdict { outcome: Outcome::Retry(Reason::Damaged), amount: bid.amount, seq: 0 });
    }
    let message =
        "that paddle's credit cannot be read, as a key in Redis is damaged; mend it, or lift their credit limit";
    Reply::Refused(Box::new(Refusal::new(RefusalKind::Damaged, "damaged", message)))
}
