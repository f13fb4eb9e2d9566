//! One owned partition: the logs that it has in memory, their timers, and the requests that wait for them.

use std::collections::{BTreeMap, HashMap, VecDeque};

use foldhash::fast::FixedState;
use gavel_proto::{
    LotKey, SaleId, Timestamp,
    link::{Command, Reply, Ticket, ToGateway},
    roster::{Partition, Partitions},
};
use gavel_rules::message::Message;
use gavel_store::{LogName, block::OpenBlock, ledger::Ledger};

use super::{
    Link, Load, Output,
    batch::Batch,
    lots::{HeldLot, LotCount},
    offers::Offers,
    sales::HeldSale,
    timers::Timers,
};

/// How long a finished lot or sale stays in memory after its last use.
pub(super) const LINGER_MS: u64 = 10_000;
/// Past this many requests waiting for one log or partition, the gateway is told to ask again.
const MOST_PARKED: usize = 16_384;

/// What every handler works with.
pub(super) struct Desk {
    pub now: Timestamp,
    pub partitions: Partitions,
    pub batch: Batch,
    pub offers: Offers,
    /// Leave at once, so they hold nothing that a commit must cover.
    pub outputs: Vec<Output>,
    loads: u64,
}

pub(super) struct Asked {
    pub link: Link,
    pub ticket: Ticket,
    pub command: Command,
}

#[derive(Default)]
pub(super) struct Parked(Vec<Asked>);

pub(super) struct Estate {
    pub partition: Partition,
    // A fixed hasher keeps a simulated run the same each time. Only staff choose these keys.
    pub lots: HashMap<LotKey, Box<HeldLot>, FixedState>,
    pub sales: HashMap<SaleId, Box<HeldSale>, FixedState>,
    pub lot_count: LotCount,
    pub timers: Timers,
    /// Messages within the partition, delivered before the handler that sent them ends.
    pub local: VecDeque<Message>,
    pub inbox_consumed: u64,
    /// No request is decided and no deadline judged before the inbox has been read once: it may hold a pause.
    pub inbox_drained: bool,
    loading: BTreeMap<LogName, Load>,
    waiting: BTreeMap<LogName, Parked>,
}

/// What a log in memory needs beside its state.
#[derive(Default)]
pub(super) struct Upkeep {
    pub unsaved: OpenBlock,
    /// Listed in Redis as one that a new owner must load.
    pub is_active: bool,
    pub used_at: Timestamp,
    pub timer: Option<Timestamp>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Census {
    pub partitions: usize,
    pub open_lots: usize,
    pub damaged_logs: usize,
    pub invoices_owed: usize,
    pub invoices_set_aside: usize,
    pub mail_owed: usize,
}

impl Desk {
    pub fn new(partitions: Partitions, offers: Offers, now: Timestamp) -> Self {
        Self { now, partitions, batch: Batch::default(), offers, outputs: Vec::new(), loads: 0 }
    }

    /// Even a reply that changed nothing waits for a commit: only that shows that this shard is still the owner.
    pub fn reply(&mut self, link: Link, ticket: Ticket, reply: Reply) {
        self.batch.held.push(Output::Send(link, ToGateway::Reply(ticket, reply)));
    }

    pub fn new_load(&mut self, partition: Partition) -> Load {
        self.loads += 1;
        Load { partition, serial: self.loads }
    }
}

impl Parked {
    pub fn park(&mut self, asked: Asked, desk: &mut Desk) {
        if self.0.len() < MOST_PARKED { self.0.push(asked) } else { desk.reply(asked.link, asked.ticket, Reply::Again) }
    }

    pub fn take(&mut self) -> impl Iterator<Item = Asked> + use<> {
        std::mem::take(&mut self.0).into_iter()
    }

    pub fn turn_away(&mut self, desk: &mut Desk) {
        self.take().for_each(|asked| desk.reply(asked.link, asked.ticket, Reply::Again));
    }
}

impl Upkeep {
    /// Call before each record is pushed.
    pub fn will_write(&mut self, partition: Partition, log: impl Fn() -> LogName, batch: &mut Batch) {
        if self.unsaved.is_empty() {
            batch.changed.push((partition, log()));
        }
        if !std::mem::replace(&mut self.is_active, true) {
            batch.commit.activity.push((partition, log(), true));
        }
    }
}

impl Estate {
    pub fn inherit(partition: Partition, ledgers: Vec<Ledger>, vacated_at: Option<Timestamp>, desk: &mut Desk) -> Self {
        let mut estate = Self {
            partition,
            lots: HashMap::default(),
            sales: HashMap::default(),
            lot_count: LotCount::default(),
            timers: Timers::default(),
            local: VecDeque::new(),
            inbox_consumed: 0,
            inbox_drained: false,
            loading: BTreeMap::new(),
            waiting: BTreeMap::new(),
        };
        ledgers.into_iter().for_each(|ledger| estate.admit(ledger, true, desk));
        if let Some(vacated_at) = vacated_at {
            estate.tell_again(vacated_at, desk);
            estate.make_up_for_outage(desk.now.ms_since(vacated_at), desk);
        }
        estate
    }

    pub fn take(&mut self, asked: Asked, desk: &mut Desk) {
        let has_queue = !self.waiting.is_empty() && self.waiting.contains_key(&log_of(&asked.command));
        let put_off = match asked.command {
            _ if has_queue || !self.inbox_drained => Some(asked),
            Command::Bid(..) | Command::Lot(..) => self.ask_lot(asked, desk),
            Command::Sale(..) => self.ask_sale(asked, desk),
        };
        if let Some(asked) = put_off {
            let log = log_of(&asked.command);
            self.need(&log, desk);
            self.waiting.entry(log).or_default().park(asked, desk);
        }
        self.deliver_local(desk);
    }

    /// True if the log is in memory. Otherwise it is on its way.
    pub fn need(&mut self, log: &LogName, desk: &mut Desk) -> bool {
        let is_here = self.upkeep(log).is_some();
        if !is_here && !self.loading.contains_key(log) {
            let load = desk.new_load(self.partition);
            self.loading.insert(log.clone(), load);
            desk.outputs.push(Output::LoadLog(load, Ledger::empty(log.clone())));
        }
        is_here
    }

    pub fn log_loaded(&mut self, load: Load, ledger: Ledger, desk: &mut Desk) {
        let log = ledger.name();
        if self.loading.get(&log) == Some(&load) {
            self.admit(ledger, false, desk);
            self.retry(&log, desk);
        }
    }

    pub fn admit(&mut self, ledger: Ledger, is_active: bool, desk: &mut Desk) {
        let log = ledger.name();
        self.loading.remove(&log);
        let timer = self.upkeep(&log).and_then(|replaced| replaced.timer);
        let upkeep = Upkeep { is_active, used_at: desk.now, timer, ..Upkeep::default() };
        match ledger {
            Ledger::Lot(key, ledger) => self.admit_lot(key, *ledger, upkeep),
            Ledger::Sale(id, ledger) => self.admit_sale(id, *ledger, upkeep, desk),
        }
    }

    /// Takes again the requests that waited for a log, in their order.
    pub fn retry(&mut self, log: &LogName, desk: &mut Desk) {
        if let Some(mut parked) = self.waiting.remove(log) {
            parked.take().for_each(|asked| self.take(asked, desk));
        }
    }

    pub fn retry_all(&mut self, desk: &mut Desk) {
        self.waiting.keys().cloned().collect::<Vec<_>>().iter().for_each(|log| self.retry(log, desk));
    }

    pub fn turn_away_waiting(self, desk: &mut Desk) {
        self.waiting.into_values().for_each(|mut parked| parked.turn_away(desk));
    }

    pub fn next_timer(&self) -> Option<Timestamp> {
        self.timers.first().filter(|_| self.inbox_drained)
    }

    pub fn timer_after(&self, time: Timestamp) -> Option<Timestamp> {
        self.timers.first_after(time)
    }

    pub fn fire_timers(&mut self, attested: Timestamp, desk: &mut Desk) {
        while self.inbox_drained && desk.batch.timers.has_room() {
            let Some(log) = self.timers.pop(attested) else { return };
            self.upkeep(&log).into_iter().for_each(|upkeep| upkeep.timer = None);
            let logs_before = desk.batch.changed.len();
            let is_finished = match &log {
                LogName::Lot(key) => self.wake_lot(key, attested, desk),
                LogName::Sale(id) => self.wake_sale(id, attested, desk),
            };
            if is_finished {
                self.evict(log, desk);
            } else {
                self.deliver_local(desk);
                // A timer that was found early costs next to nothing, and leaves nothing to commit.
                if let new_logs @ 1.. = desk.batch.changed.len() - logs_before {
                    desk.batch.timers.count(new_logs);
                }
                self.retry(&log, desk);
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
        }
    }

    pub fn count(&self, mut census: Census) -> Census {
        census.partitions += 1;
        census.open_lots += self.lot_count.open;
        census.damaged_logs += self.lot_count.damaged;
        self.sales.values().for_each(|sale| sale.count(&mut census));
        census
    }

    /// Its last use is attested, so all that it wrote is saved and a later load will find it.
    fn evict(&mut self, log: LogName, desk: &mut Desk) {
        let upkeep = match &log {
            LogName::Lot(key) => self.lots.remove(key).map(|lot| lot.upkeep),
            LogName::Sale(id) => self.sales.remove(id).map(|sale| sale.upkeep),
        };
        if upkeep.is_some_and(|upkeep| upkeep.is_active) {
            desk.batch.commit.activity.push((self.partition, log, false));
        }
    }

    fn upkeep(&mut self, log: &LogName) -> Option<&mut Upkeep> {
        match log {
            LogName::Lot(key) => self.lots.get_mut(key).map(|lot| &mut lot.upkeep),
            LogName::Sale(id) => self.sales.get_mut(id).map(|sale| &mut sale.upkeep),
        }
    }
}

fn log_of(command: &Command) -> LogName {
    match command {
        Command::Bid(key, _) | Command::Lot(key, _) => LogName::Lot(key.clone()),
        Command::Sale(id, _) => LogName::Sale(id.clone()),
    }
}
