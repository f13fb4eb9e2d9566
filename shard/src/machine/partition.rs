//! One owned partition: the logs that it has in memory, their timers, and the requests that wait for them.

use std::collections::{BTreeMap, HashMap, VecDeque};

use foldhash::fast::FixedState;
use gavel_proto::{
    LotKey, SaleId, Timestamp,
    link::{Command, Reply, Ticket},
    roster::Partition,
};
use gavel_rules::message::Message;
use gavel_store::{
    LogName,
    block::{Damage, OpenBlock},
    folded::FoldedLog,
};

use super::{
    Link, Load, Output,
    batch::Batch,
    context::Context,
    lot::{LoadedLot, LotCount},
    people::LoadedLog,
    sales::LoadedSale,
    timers::Timers,
};

/// How long a finished lot or sale stays in memory after its last use.
pub(super) const LINGER_MS: u64 = 10_000;
/// How often a log whose key has been tampered with is read again, in case the key has been put back.
pub(super) const RELOAD_MS: u64 = 2_000;
/// Timers that write nothing use none of a batch's budget, and a whole sale's lots may leave memory at once.
const TIMERS_IN_A_TURN: usize = 32;
/// Past this many requests waiting for one log or partition, the gateway is told to ask again.
const MOST_PARKED: usize = 16_384;

pub(super) struct Pending {
    pub link: Link,
    pub ticket: Ticket,
    pub command: Command,
    /// Redis has granted room to store this bid under its quota.
    pub has_grant: bool,
}

#[derive(Default)]
pub(super) struct WaitQueue(Vec<Pending>);

pub(super) struct OwnedPartition {
    pub partition: Partition,
    // A fixed hasher keeps a simulated run the same each time. Only staff choose these keys.
    pub lots: HashMap<LotKey, Box<LoadedLot>, FixedState>,
    pub sales: HashMap<SaleId, Box<LoadedSale>, FixedState>,
    /// Clients, consignments and the house.
    pub people: BTreeMap<LogName, Box<LoadedLog>>,
    pub lot_count: LotCount,
    pub timers: Timers,
    /// Messages within the partition, delivered before the handler that sent them ends.
    pub local: VecDeque<Message>,
    pub inbox_consumed: u64,
    /// No request is decided and no deadline judged before the inbox has been read once: it may hold a pause.
    pub inbox_drained: bool,
    loading: BTreeMap<LogName, Load>,
    waiting: BTreeMap<LogName, WaitQueue>,
}

/// The bookkeeping for a log that is in memory.
#[derive(Default)]
pub(super) struct LogState {
    pub unsaved: OpenBlock,
    /// Listed in Redis as one that a new owner must load.
    pub is_active: bool,
    pub used_at: Timestamp,
    pub timer: Option<Timestamp>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Stats {
    pub partitions: usize,
    pub open_lots: usize,
    pub damaged_logs: usize,
    pub invoices_owed: usize,
    pub invoices_set_aside: usize,
    pub mail_owed: usize,
}

impl WaitQueue {
    pub fn park(&mut self, pending: Pending, context: &mut Context) {
        if self.0.len() < MOST_PARKED {
            self.0.push(pending)
        } else {
            context.reply(pending.link, pending.ticket, Reply::Again)
        }
    }

    pub fn take(&mut self) -> impl Iterator<Item = Pending> + use<> {
        std::mem::take(&mut self.0).into_iter()
    }

    pub fn reject_all(&mut self, context: &mut Context) {
        self.take().for_each(|pending| context.reply(pending.link, pending.ticket, Reply::Again));
    }
}

impl LogState {
    /// Call before each record is pushed.
    pub fn mark_dirty(&mut self, partition: Partition, log: impl Fn() -> LogName, batch: &mut Batch) {
        if self.unsaved.is_empty() {
            batch.changed.push((partition, log()));
        }
        if !std::mem::replace(&mut self.is_active, true) {
            batch.commit.activity.push((partition, log(), true));
        }
    }
}

impl OwnedPartition {
    pub fn take_over(
        partition: Partition,
        folded_logs: Vec<FoldedLog>,
        vacated_at: Option<Timestamp>,
        context: &mut Context,
    ) -> Self {
        let mut owned = Self {
            partition,
            lots: HashMap::default(),
            sales: HashMap::default(),
            people: BTreeMap::new(),
            lot_count: LotCount::default(),
            timers: Timers::default(),
            local: VecDeque::new(),
            inbox_consumed: 0,
            inbox_drained: false,
            loading: BTreeMap::new(),
            waiting: BTreeMap::new(),
        };
        for folded in folded_logs {
            owned.admit(folded, true, context);
        }
        owned.restart_countdowns_from_the_future(context);
        if let Some(vacated_at) = vacated_at {
            owned.rebroadcast(vacated_at, context);
            owned.make_up_for_outage(context.now.ms_since(vacated_at), context);
        }
        owned
    }

    pub fn take(&mut self, pending: Pending, context: &mut Context) {
        let has_queue = !self.waiting.is_empty() && self.waiting.contains_key(&log_of(&pending.command));
        let waiting = match pending.command {
            _ if has_queue || !self.inbox_drained => Some(pending),
            Command::Bid(..) | Command::Lot(..) => self.ask_lot(pending, context),
            Command::Sale(..) => self.ask_sale(pending, context),
            Command::Client(..) | Command::House(..) | Command::Consignment(..) => {
                self.ask_people(&log_of(&pending.command), pending, context)
            }
        };
        if let Some(pending) = waiting {
            let log = log_of(&pending.command);
            self.need(&log, context);
            self.waiting.entry(log).or_default().park(pending, context);
        }
        self.deliver_local(context);
    }

    /// True if the log is in memory. Otherwise it is on its way.
    pub fn need(&mut self, log: &LogName, context: &mut Context) -> bool {
        let is_here = self.log_state(log).is_some();
        if !is_here {
            self.load(log, context);
        }
        is_here
    }

    /// Reads the log from its beginning, unless that is under way.
    pub fn load(&mut self, log: &LogName, context: &mut Context) {
        if !self.loading.contains_key(log) {
            let load = context.new_load(self.partition);
            self.loading.insert(log.clone(), load);
            context.outputs.push(Output::LoadLog(load, FoldedLog::empty(log.clone())));
        }
    }

    pub fn cancel_load(&mut self, log: &LogName) {
        self.loading.remove(log);
    }

    pub fn log_loaded(&mut self, load: Load, folded: FoldedLog, context: &mut Context) {
        let log = folded.name();
        if self.loading.get(&log) == Some(&load) {
            let is_active = self.log_state(&log).is_some_and(|replaced| replaced.is_active);
            self.admit(folded, is_active, context);
            self.deliver_local(context);
            self.retry(&log, context);
        }
    }

    pub fn admit(&mut self, mut folded: FoldedLog, is_active: bool, context: &mut Context) {
        // An active log has had a block, unless it is a lot whose listing is still to be saved.
        let awaits_listing = matches!(&folded, FoldedLog::Lot(key, _) if self.lots.get(key).is_some_and(|lot| lot.has_missed_its_listing()));
        if is_active && folded.blocks() == 0 && folded.damage().is_none() && !awaits_listing {
            folded.mark_damaged(Damage::Altered);
        }
        let log = folded.name();
        self.loading.remove(&log);
        let timer = self.log_state(&log).and_then(|replaced| replaced.timer);
        let log_state = LogState { is_active, used_at: context.now, timer, ..LogState::default() };
        match folded {
            FoldedLog::Lot(key, folded) => self.admit_lot(key, *folded, log_state, context),
            FoldedLog::Sale(id, folded) => self.admit_sale(id, *folded, log_state, context),
            FoldedLog::Client(_) | FoldedLog::House(_) | FoldedLog::Consignment(_) => {
                self.admit_people(folded, log_state, context)
            }
        }
    }

    /// Takes again the requests that waited for a log, in their order.
    pub fn retry(&mut self, log: &LogName, context: &mut Context) {
        if let Some(mut parked) = self.waiting.remove(log) {
            parked.take().for_each(|pending| self.take(pending, context));
        }
    }

    pub fn retry_all(&mut self, context: &mut Context) {
        for log in self.waiting.keys().cloned().collect::<Vec<_>>() {
            self.retry(&log, context);
        }
    }

    pub fn reject_waiting(self, context: &mut Context) {
        self.waiting.into_values().for_each(|mut parked| parked.reject_all(context));
    }

    pub fn next_timer(&self) -> Option<Timestamp> {
        if self.inbox_drained { self.timers.first() } else { None }
    }

    pub fn timer_after(&self, time: Timestamp) -> Option<Timestamp> {
        self.timers.first_after(time)
    }

    pub fn fire_timers(&mut self, attested: Timestamp, context: &mut Context) {
        for _ in 0..TIMERS_IN_A_TURN {
            let may_fire = self.inbox_drained && context.batch.timers.has_room();
            let Some(log) = may_fire.then(|| self.timers.pop(attested)).flatten() else { return };
            if let Some(log_state) = self.log_state(&log) {
                log_state.timer = None;
            }
            let logs_before = context.batch.changed.len();
            let is_finished = match &log {
                LogName::Lot(key) => self.wake_lot(key, attested, context),
                LogName::Sale(id) => self.wake_sale(id, attested, context),
                LogName::Client(_) | LogName::House | LogName::Consignment(_) => self.wake_people(&log, attested),
            };
            if is_finished {
                self.evict(log, context);
            } else {
                self.deliver_local(context);
                // A timer that was found early costs next to nothing, and leaves nothing to commit.
                if let new_logs @ 1.. = context.batch.changed.len() - logs_before {
                    context.batch.timers.count(new_logs);
                }
                self.retry(&log, context);
            }
        }
    }

    pub fn seal(&mut self, log: LogName, batch: &mut Batch) {
        match log {
            LogName::Lot(key) => {
                let lot = self.lots.get_mut(&key).expect("an unsaved lot stays in memory");
                lot.recount(&mut self.lot_count);
                lot.seal(key, batch);
            }
            LogName::Sale(id) => self.sales.get_mut(&id).expect("an unsaved sale stays in memory").seal(id, batch),
            LogName::Client(_) | LogName::House | LogName::Consignment(_) => {
                self.people.get_mut(&log).expect("an unsaved log stays in memory").seal(log, batch)
            }
        }
    }

    pub fn count(&self, mut stats: Stats) -> Stats {
        stats.partitions += 1;
        stats.open_lots += self.lot_count.open;
        stats.damaged_logs += self.lot_count.damaged;
        self.sales.values().for_each(|sale| sale.count(&mut stats));
        stats
    }

    /// Its last use is attested, so all that it wrote is saved and a later load will find it.
    fn evict(&mut self, log: LogName, context: &mut Context) {
        let log_state = match &log {
            LogName::Lot(key) => self.lots.remove(key).map(|lot| lot.log_state),
            LogName::Sale(id) => self.sales.remove(id).map(|sale| sale.log_state),
            LogName::Client(_) | LogName::House | LogName::Consignment(_) => {
                self.people.remove(&log).map(|loaded| loaded.log_state)
            }
        };
        if log_state.is_some_and(|log_state| log_state.is_active) {
            context.batch.commit.activity.push((self.partition, log, false));
        }
    }

    fn log_state(&mut self, log: &LogName) -> Option<&mut LogState> {
        match log {
            LogName::Lot(key) => self.lots.get_mut(key).map(|lot| &mut lot.log_state),
            LogName::Sale(id) => self.sales.get_mut(id).map(|sale| &mut sale.log_state),
            LogName::Client(_) | LogName::House | LogName::Consignment(_) => {
                self.people.get_mut(log).map(|loaded| &mut loaded.log_state)
            }
        }
    }
}

fn log_of(command: &Command) -> LogName {
    match command {
        Command::Bid(key, _) | Command::Lot(key, _) => LogName::Lot(key.clone()),
        Command::Sale(id, ..) => LogName::Sale(id.clone()),
        Command::Client(id, ..) => LogName::Client(id.clone()),
        Command::House(..) => LogName::House,
        Command::Consignment(id, ..) => LogName::Consignment(*id),
    }
}
