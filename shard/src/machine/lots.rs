//! The handlers for a lot: bids, actions, its sale's orders and its deadline.

use std::collections::VecDeque;

use gavel_proto::{
    LotKey, Paddle, Refusal, RefusalKind, SaleId, Timestamp,
    action::{LotAction, LotInstruction},
    bid::{Bid, Outcome, Reason, Verdict},
    link::{Command, LotChange, Reply, ToGateway},
    lot::LotState,
    roster::Partition,
};
use gavel_rules::{
    lot::{Change, Listing, Lot, LotEvent, LotRecord, Rostrum},
    message::{Message, Order, Report},
};
use gavel_store::{
    LogName,
    commit::LotWrite,
    folded::{FoldedLog, FoldedLot},
    history::Struck,
    summary,
};

use super::{
    OUTAGE_MS, Output,
    batch::Batch,
    context::Context,
    partition::{LINGER_MS, LogState, OwnedPartition, Pending},
    timers::Timers,
};

/// More than a damaged block could have added to `seq`.
const SEQ_LEAP: u64 = 1 << 24;
/// Each distinct timer costs a commit and a probe, so reminders share theirs.
const REMINDER_GRAIN_MS: u64 = 50;

pub(super) struct LoadedLot {
    folded: FoldedLot,
    pub log_state: LogState,
    /// Since the last commit: whether the state changed, who joined in, and whose standing moved.
    has_changed: bool,
    newcomers: Vec<Paddle>,
    concerns: Vec<Paddle>,
    struck: Vec<(u64, Struck)>,
    counted_as: LotCount,
}

/// Kept as lots change, since looking through 100,000 each time metrics are read would hold up bids.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct LotCount {
    pub open: usize,
    pub damaged: usize,
}

/// One lot, with all that a handler may touch for it.
struct Handler<'a> {
    key: &'a LotKey,
    loaded: &'a mut LoadedLot,
    partition: Partition,
    timers: &'a mut Timers,
    local: &'a mut VecDeque<Message>,
    context: &'a mut Context,
}

impl OwnedPartition {
    /// Gives the request back if it must wait: for the lot to load, or for a deadline that has passed to be judged.
    pub fn ask_lot(&mut self, pending: Pending, context: &mut Context) -> Option<Pending> {
        let Pending { link, ticket, command } = pending;
        let now = context.now;
        let is_ready =
            |handler: &Handler| handler.loaded.folded.lot.as_ref().is_none_or(|lot| !lot.position().is_due(now));
        let reply = match command {
            Command::Bid(key, bid) => match self.handler(&key, context).filter(is_ready) {
                Some(handler) => handler.bid(bid),
                None => return Some(Pending { link, ticket, command: Command::Bid(key, bid) }),
            },
            Command::Lot(key, instruction) => {
                let rostrum = self.sale(&key.sale).map(|sale| sale.rostrum(&key.lot)).unwrap_or_default();
                match self.handler(&key, context).filter(is_ready) {
                    Some(handler) => handler.act(*instruction.0, rostrum),
                    None => return Some(Pending { link, ticket, command: Command::Lot(key, instruction) }),
                }
            }
            Command::Sale(..) => Reply::Again,
        };
        context.reply(link, ticket, reply);
        None
    }

    pub fn apply_order(&mut self, sale: &SaleId, order: Order, context: &mut Context) {
        match order {
            Order::List { rules, lots } => {
                for (lot, opening) in lots {
                    let key = LotKey { sale: sale.clone(), lot };
                    self.admit(FoldedLog::empty(LogName::Lot(key.clone())), false, context);
                    let (_, record) = Lot::list(Listing { rules: rules.clone(), opening }, context.now);
                    if let Some(mut handler) = self.handler(&key, context) {
                        handler.begin(&record);
                    }
                    // An outage can hold the order in the inbox until the lot's time is up.
                    if opening.closes_at.is_some_and(|closes_at| closes_at <= context.now) {
                        self.apply_event(&key, &LotEvent::Outage { ms: 0 }, context);
                    }
                }
            }
            Order::Call(lot) => self.apply_event(&LotKey { sale: sale.clone(), lot }, &LotEvent::Called, context),
            Order::Pause => self.apply_to_lots(|key, _| key.sale == *sale, &LotEvent::Paused, context),
            Order::Resume => self.apply_to_lots(|key, _| key.sale == *sale, &LotEvent::Resumed, context),
        }
    }

    pub fn make_up_for_outage(&mut self, ms: u64, context: &mut Context) {
        let now = context.now;
        let is_near = |_: &LotKey, lot: &Lot| lot.position().is_due(now + lot.rules().countdown_ms);
        self.apply_to_lots(is_near, &LotEvent::Outage { ms }, context);
        self.retry_all(context);
    }

    /// The owner before may have saved a change and died before it told anyone.
    pub fn rebroadcast(&self, vacated_at: Timestamp, context: &mut Context) {
        for (key, lot) in self.lots.iter().filter_map(|(key, loaded)| Some((key, loaded.folded.lot.as_ref()?))) {
            let concerns: Vec<Paddle> = match lot.changed_at() + OUTAGE_MS >= vacated_at {
                true => lot.participants().collect(),
                false => continue,
            };
            let change = LotChange { key: key.clone(), view: lot.position().view(), concerns };
            context.batch.held.push(Output::Broadcast(ToGateway::Changed(Box::new(change))));
        }
    }

    /// True if the lot can leave memory.
    pub fn wake_lot(&mut self, key: &LotKey, attested: Timestamp, context: &mut Context) -> bool {
        self.handler(key, context).is_some_and(|handler| handler.wake(attested))
    }

    pub fn admit_lot(&mut self, key: LotKey, folded: FoldedLot, log_state: LogState) {
        if let Some(damage) = &folded.damage {
            tracing::error!(lot = %key, %damage, "the lot takes no bids; withdraw it, or restore a backup");
        }
        let mut loaded = LoadedLot {
            folded,
            log_state,
            has_changed: false,
            newcomers: Vec::new(),
            concerns: Vec::new(),
            struck: Vec::new(),
            counted_as: self.lots.get(&key).map(|replaced| replaced.counted_as).unwrap_or_default(),
        };
        loaded.set_timer(&key, &mut self.timers);
        loaded.recount(&mut self.lot_count);
        self.lots.insert(key, Box::new(loaded));
    }

    fn apply_to_lots(&mut self, is_chosen: impl Fn(&LotKey, &Lot) -> bool, event: &LotEvent, context: &mut Context) {
        let chosen =
            self.lots.iter().filter(|(key, loaded)| loaded.folded.lot.as_ref().is_some_and(|lot| is_chosen(key, lot)));
        let keys: Vec<LotKey> = chosen.map(|(key, _)| key.clone()).collect();
        for key in &keys {
            self.apply_event(key, event, context);
        }
    }

    fn apply_event(&mut self, key: &LotKey, event: &LotEvent, context: &mut Context) {
        if let Some(mut handler) = self.handler(key, context) {
            handler.change(|lot, now| ((), lot.apply_event(event.clone(), now)));
        }
    }

    fn handler<'a>(&'a mut self, key: &'a LotKey, context: &'a mut Context) -> Option<Handler<'a>> {
        let loaded = self.lots.get_mut(key)?;
        Some(Handler {
            key,
            loaded,
            partition: self.partition,
            timers: &mut self.timers,
            local: &mut self.local,
            context,
        })
    }
}

impl Handler<'_> {
    fn bid(mut self, bid: Bid) -> Reply {
        let (amount, key) = (bid.amount, self.key);
        let id = tracing::enabled!(target: "bid", tracing::Level::DEBUG).then(|| bid.id.clone());
        let decided = self.change(|lot, now| {
            let (verdict, change) = lot.bid(bid, now);
            ((verdict, change.is_some()), change)
        });
        let Some((verdict, is_new)) = decided else {
            let damaged = Verdict { outcome: Outcome::Retry(Reason::Damaged), amount, seq: 0 };
            return if self.loaded.folded.damage.is_some() { Reply::Bid(damaged) } else { Reply::Again };
        };
        if let Some(id) = id {
            tracing::debug!(target: "bid", %id, lot = %key, result = verdict.outcome.result(), seq = verdict.seq, "decided");
        }
        if is_new {
            self.context.batch.counted.add(verdict.outcome);
        }
        Reply::Bid(verdict)
    }

    fn act(mut self, instruction: LotInstruction, rostrum: Rostrum) -> Reply {
        if let Some(damage) = &self.loaded.folded.damage {
            if instruction.action != (LotAction::Withdraw {}) {
                let message = format!("the lot's log cannot be read, as {damage}; it can only be withdrawn");
                return Reply::Refused(Box::new(Refusal::new(RefusalKind::Damaged, "damaged", message)));
            }
            let record = Lot::abandon(instruction.clone(), self.loaded.folded.highest_seq + SEQ_LEAP, self.context.now);
            self.begin(&record);
        }
        let answer = self.change(|lot, now| {
            let (answer, change) = lot.act(instruction, rostrum, now);
            (answer.map(|()| lot.summary()), change)
        });
        match answer {
            Some(Ok(summary)) => Reply::Lot(Box::new(summary)),
            Some(Err(refusal)) => Reply::Refused(Box::new(refusal)),
            None => Reply::Again,
        }
    }

    fn begin(&mut self, record: &LotRecord) {
        self.loaded.folded.apply(record);
        self.write(record);
        if let Some(position) = record.after.filter(|position| position.state.is_closed()) {
            self.report(Report::Result { lot: self.key.lot.clone(), result: position.result() });
        }
    }

    fn wake(mut self, attested: Timestamp) -> bool {
        if self.loaded.leaves_at().is_some_and(|time| time <= attested) {
            return true;
        }
        let deadline = self.loaded.folded.lot.as_ref().and_then(|lot| lot.position().deadline());
        if let Some(deadline) = deadline.filter(|&deadline| deadline <= attested) {
            self.change(|lot, now| ((), lot.apply_event(LotEvent::TimeUp, now)));
            self.context.batch.held.push(Output::Closed(deadline));
            self.context.batch.has_close = true;
        } else if self.loaded.leaves_at().is_none() {
            self.change(|lot, now| ((), lot.remind(now)));
        }
        self.loaded.set_timer(self.key, self.timers);
        false
    }

    /// Runs one rule and files what it changed. `None` if the log is empty or damaged.
    fn change<T>(&mut self, rule: impl FnOnce(&mut Lot, Timestamp) -> (T, Option<Change>)) -> Option<T> {
        let lot = self.loaded.folded.lot.as_mut()?;
        self.loaded.log_state.used_at = self.context.now;
        let (answer, change) = rule(lot, self.context.now);
        let Some(change) = change else { return Some(answer) };

        self.loaded.newcomers.extend(change.newcomer);
        self.loaded.concerns.extend(lot.concerned_by(&change));
        let (before, after) = (change.before, *lot.position());
        self.write(&change.record);
        if (before.state.is_closed() || after.state.is_closed()) && before.seq != after.seq {
            self.report(Report::Result { lot: self.key.lot.clone(), result: after.result() });
        }
        if let (LotEvent::Reminded { paddles }, Some(price)) = (change.record.event, after.contest.price())
            && !paddles.is_empty()
        {
            self.report(Report::StillOutbid { lot: self.key.lot.clone(), price, paddles });
        }
        Some(answer)
    }

    fn write(&mut self, record: &LotRecord) {
        self.loaded.log_state.mark_dirty(self.partition, || LogName::Lot(self.key.clone()), &mut self.context.batch);
        self.loaded.log_state.unsaved.push(record);
        self.loaded.log_state.used_at = self.context.now;
        self.loaded.struck.extend(Struck::by(record));
        self.loaded.has_changed |= record.after.is_some();
        self.loaded.set_timer(self.key, self.timers);
    }

    fn report(&mut self, report: Report) {
        self.local.push_back(Message::ToSale { sale: self.key.sale.clone(), report });
    }
}

impl LoadedLot {
    /// However many bids the batch holds, watchers are sent one state.
    pub fn seal(&mut self, key: LotKey, batch: &mut Batch) {
        let block = self.folded.cursor.seal(&mut self.log_state.unsaved);
        let is_visible = std::mem::take(&mut self.has_changed) || !self.concerns.is_empty();
        let summary = self.folded.lot.as_ref().filter(|_| is_visible).map(Lot::summary);
        if let Some(summary) = summary {
            let mut concerns = std::mem::take(&mut self.concerns);
            concerns.sort_unstable();
            concerns.dedup();
            let change = LotChange { key: key.clone(), view: summary.view, concerns };
            batch.held.push(Output::Broadcast(ToGateway::Changed(Box::new(change))));
        }
        let (summary, newcomers) = (summary.as_ref().map(summary::encode), std::mem::take(&mut self.newcomers));
        batch.commit.lots.push(LotWrite { key, block, summary, newcomers, struck: std::mem::take(&mut self.struck) });
    }

    /// A lot leaves memory only when it is neither open nor damaged, so leaving changes no count.
    pub fn recount(&mut self, all: &mut LotCount) {
        let is_open = self.folded.lot.as_ref().is_some_and(|it| it.position().state == LotState::Open);
        let own = LotCount { open: is_open.into(), damaged: self.folded.damage.is_some().into() };
        let before = std::mem::replace(&mut self.counted_as, own);
        *all =
            LotCount { open: all.open + own.open - before.open, damaged: all.damaged + own.damaged - before.damaged };
    }

    /// A damaged lot stays, so that it is counted until someone withdraws it.
    fn leaves_at(&self) -> Option<Timestamp> {
        let is_finished = self.folded.lot.as_ref().is_none_or(|lot| lot.position().state.is_closed());
        (is_finished && self.folded.damage.is_none()).then(|| self.log_state.used_at + LINGER_MS)
    }

    fn set_timer(&mut self, key: &LotKey, timers: &mut Timers) {
        let shared = |due: Timestamp| Timestamp(due.0.next_multiple_of(REMINDER_GRAIN_MS));
        let own = self.folded.lot.as_ref().map(|lot| [lot.position().deadline(), lot.next_reminder().map(shared)]);
        let due = own.into_iter().flatten().chain([self.leaves_at()]).flatten().min();
        timers.set(&mut self.log_state.timer, due, || LogName::Lot(key.clone()));
    }
}
