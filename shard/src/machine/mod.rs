//! The shard's loop as a state machine: events and the time go in; outputs and the next deadline come out.
//! It has no socket and no clock, so a simulation can drive it.

mod balance;
mod batch;
mod estate;
mod lots;
mod offers;
mod pace;
mod presence;
mod sales;
mod tenure;
mod timers;
mod watchdog;

use gavel_proto::{
    Timestamp,
    link::{Reply, Request, ToGateway, ToShard},
    roster::{BEAT_MS, Epoch, Partition, Partitions},
};
use gavel_store::{commit::Commit, ledger::Ledger, members::News};

pub use self::{balance::plan, estate::Census, presence::OUTAGE_MS};
use self::{
    batch::Batch,
    estate::{Asked, Desk},
    offers::Offers,
    pace::{Pace, SHORTEST_GAP_MS},
    presence::Presence,
    tenure::Holding,
    watchdog::Watchdog,
};

/// With this many replies waiting for a commit, the shard reads no more from its gateways.
const MOST_HELD: usize = 65_536;

/// One connection from a gateway.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Link(pub u64);

/// Pairs a load with its result.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Load {
    pub partition: Partition,
    serial: u64,
}

#[derive(Debug)]
pub enum Event {
    LinkOpened(Link),
    LinkClosed(Link),
    Heard(Link, ToShard),
    News(News),
    /// The commit in flight is on disk. A fenced shard is dropped instead, with all that it has not saved.
    Saved([usize; 2]),
    PartitionLoaded(Load, Vec<Ledger>),
    LogLoaded(Load, Ledger),
    ClockStepped,
    /// Hand every partition over.
    Leave,
}

#[derive(Debug)]
pub enum Output {
    Send(Link, ToGateway),
    Broadcast(ToGateway),
    Close(Link),
    Commit(Box<Commit>),
    /// Bring these up to date with the partition's active logs.
    LoadPartition(Load, Vec<Ledger>),
    LoadLog(Load, Ledger),
    /// A close that was due at this time is being told.
    Closed(Timestamp),
    /// So many bids were saved as accepted, outbid and rejected.
    Counted([u64; 3]),
}

pub struct Shard {
    me: Epoch,
    partitions: Partitions,
    holdings: Vec<Holding>,
    news: News,
    presence: Presence,
    watchdog: Watchdog,
    desk: Desk,
    in_flight: Option<InFlight>,
    commits: u64,
    committed_at: Timestamp,
    pace: Pace,
    leaving: bool,
}

struct InFlight {
    held: Vec<Output>,
    offered: [Vec<gavel_proto::job::JobId>; 2],
}

impl Shard {
    pub fn new(me: Epoch, partitions: Partitions, queue_bound: usize, now: Timestamp) -> Self {
        Self {
            me,
            partitions,
            holdings: partitions.all().map(|_| Holding::Absent).collect(),
            news: News::default(),
            presence: Presence::new(now),
            watchdog: Watchdog::default(),
            desk: Desk::new(partitions, Offers::new(queue_bound), now),
            in_flight: None,
            commits: 0,
            committed_at: Timestamp::default(),
            pace: Pace::default(),
            leaving: false,
        }
    }

    pub fn handle(&mut self, event: Event, now: Timestamp) {
        self.desk.now = now;
        match event {
            Event::Heard(link, ToShard::Request(request)) => self.request(link, request),
            Event::Heard(link, ToShard::Echo(time)) => self.presence.echoed(link, time),
            Event::LinkOpened(link) => self.presence.opened(link, now),
            Event::LinkClosed(link) => self.presence.closed(link),
            Event::ClockStepped => self.presence.interrupt(),
            Event::News(news) => self.take_news(news),
            Event::Saved(accepted) => self.saved(accepted),
            Event::PartitionLoaded(load, ledgers) => self.partition_loaded(load, ledgers),
            Event::LogLoaded(load, ledger) => {
                if let Holding::Owned(estate) = &mut self.holdings[load.partition.index()] {
                    estate.log_loaded(load, ledger, &mut self.desk);
                }
            }
            Event::Leave => self.leaving = true,
        }
    }

    /// Does what has fallen due, and starts a commit if one is wanted. Call it after each run of events.
    pub fn advance(&mut self, now: Timestamp) {
        self.desk.now = now;
        for link in self.presence.drop_silent(now) {
            self.desk.outputs.push(Output::Close(link));
        }
        let outage_ms = self.presence.attest(now);
        if let Some(ms) = outage_ms {
            tracing::info!(ms, "an outage has ended; lots that are due soon get more time");
        }
        // Each batch begins at another partition, so that a crowd of timers in one cannot hold up the rest.
        let first = self.commits as usize % self.holdings.len();
        let (earlier, later) = self.holdings.split_at_mut(first);
        for estate in later.iter_mut().chain(earlier).filter_map(Holding::estate_mut) {
            outage_ms.inspect(|&ms| estate.make_up_for_outage(ms, &mut self.desk));
            estate.fire_timers(self.presence.attested(), &mut self.desk);
        }
        if self.probe_due() <= now {
            self.presence.probed(now);
            self.desk.outputs.push(Output::Broadcast(ToGateway::Probe(now)));
        }
        if self.commit_due().is_some_and(|due| due <= now) {
            self.commit();
        }
    }

    /// When [`Self::advance`] next has something to do, unless an event comes first.
    pub fn deadline(&self) -> Timestamp {
        let proven =
            self.next_timer().filter(|&due| due <= self.presence.attested() && self.desk.batch.timers.has_room());
        [self.commit_due(), proven].into_iter().flatten().fold(self.probe_due(), Timestamp::min)
    }

    pub fn outputs(&mut self) -> std::vec::Drain<'_, Output> {
        self.desk.outputs.drain(..)
    }

    pub fn is_full(&self) -> bool {
        self.desk.batch.held.len() >= MOST_HELD
    }

    /// If not, some may be waiting for the next batch.
    pub fn has_room_for_messages(&self) -> bool {
        self.desk.batch.messages.has_room()
    }

    /// Redis has lately saved a commit of this shard's.
    pub fn is_saving(&self, now: Timestamp) -> bool {
        now.ms_since(self.presence.saved_at()) < OUTAGE_MS
    }

    pub fn has_left(&self) -> bool {
        self.leaving && self.holdings.iter().all(|holding| matches!(holding, Holding::Absent))
    }

    pub fn census(&self) -> Census {
        self.holdings.iter().filter_map(Holding::estate).fold(Census::default(), |census, estate| estate.count(census))
    }

    fn request(&mut self, link: Link, Request { ticket, partition, command }: Request) {
        let asked = Asked { link, ticket, command };
        match self.holdings.get_mut(partition.index()) {
            Some(Holding::Owned(estate)) => estate.take(asked, &mut self.desk),
            Some(Holding::Incoming(incoming)) => incoming.parked.park(asked, &mut self.desk),
            _ => self.desk.reply(link, ticket, Reply::Again),
        }
    }

    fn take_news(&mut self, mut news: News) {
        let inboxes = std::mem::take(&mut news.inboxes);
        self.news = news;
        self.desk.offers.note_depths(self.news.queue_depths);
        self.desk.batch.commit.expulsions = self.watchdog.overdue(&self.news, self.presence.saved_at(), self.desk.now);
        for (partition, holding) in self.partitions.all().zip(&mut self.holdings) {
            if let Some(estate) = holding.estate_mut() {
                estate.read_inbox(inboxes.iter().find(|inbox| inbox.partition == partition), &mut self.desk);
            }
        }
        self.follow_roster();
    }

    fn next_timer(&self) -> Option<Timestamp> {
        self.holdings.iter().filter_map(Holding::estate).filter_map(|estate| estate.next_timer()).min()
    }

    /// A timer fires only once a commit and a probe from after its time have come back, so each goes out at that
    /// time, or at the next beat.
    fn proof_due(&self, last: Timestamp) -> Timestamp {
        let timers = self.holdings.iter().filter_map(Holding::estate).filter_map(|estate| estate.timer_after(last));
        timers.fold(last + BEAT_MS, Timestamp::min)
    }

    fn probe_due(&self) -> Timestamp {
        self.proof_due(self.presence.probed_at())
    }

    fn commit_due(&self) -> Option<Timestamp> {
        self.in_flight.is_none().then(|| {
            let (last, batch) = (self.committed_at, &self.desk.batch);
            let rested = last + if batch.has_close { SHORTEST_GAP_MS } else { self.pace.gap_ms() };
            let wanted =
                [(!batch.is_empty()).then_some(rested), self.desk.offers.next_due().map(|due| due.max(rested))];
            wanted.into_iter().flatten().fold(self.proof_due(last), Timestamp::min).max(last + SHORTEST_GAP_MS)
        })
    }

    fn commit(&mut self) {
        let now = self.desk.now;
        (self.commits, self.committed_at) = (self.commits + 1, now);
        for (partition, log) in std::mem::take(&mut self.desk.batch.changed) {
            if let Some(estate) = self.holdings[partition.index()].estate_mut() {
                estate.seal(log, &mut self.desk.batch);
            }
        }
        self.let_go();
        let (holdings, partitions) = (&self.holdings, self.partitions);
        let offers =
            self.desk.offers.take_due(now, |sale| holdings[partitions.of_sale(sale).index()].estate()?.books(sale));
        let offered = offers.each_ref().map(|jobs| jobs.iter().map(|job| job.id.clone()).collect());

        let Batch { commit, mut held, counted, .. } = std::mem::take(&mut self.desk.batch);
        held.push(Output::Counted(counted));
        if !commit.sales.is_empty() {
            held.push(Output::Broadcast(ToGateway::SalesChanged));
        }
        let (number, life, queue_bound) = (self.commits, self.presence.life(now), self.desk.offers.bound());
        let commit = Commit { number, life, offers, queue_bound, leaving: self.leaving, ..commit };
        self.desk.outputs.push(Output::Commit(Box::new(commit)));
        self.in_flight = Some(InFlight { held, offered });
    }

    fn saved(&mut self, accepted: [usize; 2]) {
        let InFlight { mut held, offered } = self.in_flight.take().expect("a receipt follows a commit");
        self.presence.saved(self.committed_at);
        self.pace.saved(self.desk.now.ms_since(self.committed_at));
        self.desk.offers.settle(offered, accepted, self.desk.now);
        self.desk.outputs.append(&mut held);
    }
}
