//! The shard's loop as a state machine: events and the time go in; outputs and the next deadline come out.
//! It has no socket and no clock, so a simulation can drive it.

mod balance;
mod batch;
mod context;
mod credit;
mod handover;
mod jobs;
mod lot;
mod lots;
mod pacer;
mod partition;
mod people;
mod quotas;
mod reachability;
mod sales;
mod stock;
mod timers;
mod watchdog;

use gavel_proto::{
    Timestamp,
    job::{ByQueue, JobId},
    link::{Reply, Request, ToGateway, ToShard},
    roster::{Epoch, HEARTBEAT_MS, Partition, Partitions},
};
use gavel_store::{
    beside::Write,
    commit::{Admitted, Bounds, Commit},
    folded::FoldedLog,
    members::PollResult,
};

pub use self::{balance::plan, batch::BidCounts, partition::Stats, reachability::OUTAGE_MS};
use self::{
    batch::Batch,
    context::Context,
    handover::Ownership,
    jobs::JobScheduler,
    pacer::{CommitPacer, IDLE_GAP_MS},
    partition::Pending,
    quotas::Claimant,
    reachability::Reachability,
    watchdog::Watchdog,
};

/// With this many replies waiting for a commit, or bids for their credit, the shard reads no more from its gateways.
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
    Received(Link, ToShard),
    Polled(PollResult),
    /// The commit in flight is on disk. A fenced shard is dropped instead, with all that it has not saved.
    Saved(Admitted),
    PartitionLoaded(Load, Vec<FoldedLog>),
    LogLoaded(Load, FoldedLog),
    ClockStepped,
    /// Whether the cluster's time is in doubt.
    ClockDoubted(bool),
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
    LoadPartition(Load, Vec<FoldedLog>),
    LoadLog(Load, FoldedLog),
    /// A close that was due at this time is being told.
    Closed(Timestamp),
    /// The bids that a commit has saved.
    Counted(BidCounts),
}

pub struct Shard {
    me: Epoch,
    partitions: Partitions,
    bounds: Bounds,
    ownerships: Vec<Ownership>,
    polled: PollResult,
    reachability: Reachability,
    watchdog: Watchdog,
    context: Context,
    in_flight: Option<InFlight>,
    commits: u64,
    committed_at: Timestamp,
    pacer: CommitPacer,
    leaving: bool,
}

struct InFlight {
    held: Vec<Output>,
    offered: ByQueue<Vec<JobId>>,
    claimants: Vec<Claimant>,
}

impl Shard {
    pub fn new(me: Epoch, partitions: Partitions, bounds: Bounds, now: Timestamp) -> Self {
        Self {
            me,
            partitions,
            bounds,
            ownerships: partitions.all().map(|_| Ownership::Absent).collect(),
            polled: PollResult::default(),
            reachability: Reachability::new(now),
            watchdog: Watchdog::default(),
            context: Context::new(me, partitions, JobScheduler::new(bounds.jobs), now),
            in_flight: None,
            commits: 0,
            committed_at: Timestamp::default(),
            pacer: CommitPacer::default(),
            leaving: false,
        }
    }

    pub fn handle(&mut self, event: Event, now: Timestamp) {
        self.context.now = now;
        match event {
            Event::Received(link, ToShard::Request(Request { ticket, partition, command })) => {
                self.route(partition, Pending { link, ticket, command, has_grant: false })
            }
            Event::Received(link, ToShard::Echo(time)) => self.reachability.echoed(link, time),
            Event::LinkOpened(link) => self.reachability.opened(link, now),
            Event::LinkClosed(link) => self.reachability.closed(link),
            Event::ClockStepped => self.reachability.interrupt(),
            Event::ClockDoubted(true) => _ = self.context.in_doubt_since.get_or_insert(now),
            Event::ClockDoubted(false) => self.end_doubt(),
            Event::Polled(polled) => self.apply_poll(polled),
            Event::Saved(admitted) => self.saved(admitted),
            Event::PartitionLoaded(load, folded_logs) => self.partition_loaded(load, folded_logs),
            Event::LogLoaded(load, folded) => {
                if let Ownership::Owned(owned) = &mut self.ownerships[load.partition.index()] {
                    owned.log_loaded(load, folded, &mut self.context);
                }
            }
            Event::Leave => self.leaving = true,
        }
    }

    /// Does what has fallen due, and starts a commit if one is wanted. Call it after each run of events.
    pub fn advance(&mut self, now: Timestamp) {
        self.context.now = now;
        for link in self.reachability.drop_silent(now) {
            self.context.outputs.push(Output::Close(link));
        }
        let outage_ms = self.reachability.attest(now);
        if let Some(ms) = outage_ms {
            tracing::info!(ms, "an outage has ended; lots that are due soon get more time");
        }
        // Each batch begins at another partition, so that a crowd of timers in one cannot hold up the rest.
        let first = self.commits as usize % self.ownerships.len();
        let (earlier, later) = self.ownerships.split_at_mut(first);
        for owned in later.iter_mut().chain(earlier).filter_map(Ownership::owned_mut) {
            if let Some(ms) = outage_ms {
                owned.make_up_for_outage(ms, &mut self.context);
            }
            owned.fire_timers(self.reachability.attested(), &mut self.context);
        }
        if self.probe_due() <= now {
            self.reachability.probed(now);
            self.context.outputs.push(Output::Broadcast(ToGateway::Probe(now)));
        }
        if self.commit_due().is_some_and(|due| due <= now) {
            self.commit();
        }
    }

    /// When [`Self::advance`] next has something to do, unless an event comes first.
    pub fn deadline(&self) -> Timestamp {
        let proven = self
            .next_timer()
            .filter(|&due| due <= self.reachability.attested() && self.context.batch.timers.has_room());
        [self.commit_due(), proven].into_iter().flatten().fold(self.probe_due(), Timestamp::min)
    }

    pub fn outputs(&mut self) -> std::vec::Drain<'_, Output> {
        self.context.outputs.drain(..)
    }

    pub fn is_full(&self) -> bool {
        self.context.batch.held.len() + self.context.credit.queued() >= MOST_HELD
    }

    /// If not, some may be waiting for the next batch.
    pub fn has_room_for_messages(&self) -> bool {
        self.context.batch.messages.has_room()
    }

    /// Redis has lately saved a commit of this shard's.
    pub fn is_saving(&self, now: Timestamp) -> bool {
        now.ms_since(self.reachability.saved_at()) < OUTAGE_MS
    }

    pub fn has_left(&self) -> bool {
        self.leaving && self.ownerships.iter().all(|ownership| matches!(ownership, Ownership::Absent))
    }

    pub fn stats(&self) -> Stats {
        self.ownerships.iter().filter_map(Ownership::owned).fold(Stats::default(), |stats, owned| owned.count(stats))
    }

    fn end_doubt(&mut self) {
        let Some(since) = self.context.in_doubt_since.take() else { return };
        for owned in self.ownerships.iter_mut().filter_map(Ownership::owned_mut) {
            owned.make_up_for_doubt(self.context.now.ms_since(since), &mut self.context);
        }
    }

    fn route(&mut self, partition: Partition, pending: Pending) {
        match self.ownerships.get_mut(partition.index()) {
            Some(Ownership::Owned(owned)) => owned.take(pending, &mut self.context),
            Some(Ownership::Incoming(incoming)) => incoming.parked.park(pending, &mut self.context),
            _ => self.context.reply(pending.link, pending.ticket, Reply::Again),
        }
    }

    fn apply_poll(&mut self, mut polled: PollResult) {
        let inboxes = std::mem::take(&mut polled.inboxes);
        self.polled = polled;
        self.context.jobs.note_depths(self.polled.queue_depths);
        self.context.batch.commit.expulsions =
            self.watchdog.overdue(&self.polled, self.reachability.saved_at(), self.context.now);
        for (partition, ownership) in self.partitions.all().zip(&mut self.ownerships) {
            if let Some(owned) = ownership.owned_mut() {
                owned.read_inbox(inboxes.iter().find(|inbox| inbox.partition == partition), &mut self.context);
            }
        }
        self.follow_roster();
    }

    fn next_timer(&self) -> Option<Timestamp> {
        self.ownerships.iter().filter_map(Ownership::owned).filter_map(|owned| owned.next_timer()).min()
    }

    /// A timer fires only once a commit and a probe from after its time have come back, so each goes out at that
    /// time, or at the next heartbeat.
    fn proof_due(&self, last: Timestamp) -> Timestamp {
        let timers = self.ownerships.iter().filter_map(Ownership::owned).filter_map(|owned| owned.timer_after(last));
        timers.fold(last + HEARTBEAT_MS, Timestamp::min)
    }

    fn probe_due(&self) -> Timestamp {
        self.proof_due(self.reachability.probed_at())
    }

    fn commit_due(&self) -> Option<Timestamp> {
        self.in_flight.is_none().then(|| {
            let last = self.committed_at;
            let batch = &self.context.batch;
            let gap_ms = self.pacer.gap_ms();
            let rested = last + if batch.has_close { gap_ms.min(IDLE_GAP_MS) } else { gap_ms };
            let again = [self.context.credit.need_a_commit().then_some(last), self.context.jobs.next_due()];
            let again = again.into_iter().flatten().map(|due| due.max(rested));
            let idle = again.fold(self.proof_due(last), Timestamp::min).max(last + IDLE_GAP_MS);
            if batch.is_empty() { idle } else { idle.min(rested) }
        })
    }

    fn commit(&mut self) {
        let now = self.context.now;
        (self.commits, self.committed_at) = (self.commits + 1, now);
        for (partition, log) in std::mem::take(&mut self.context.batch.changed) {
            if let Some(owned) = self.ownerships[partition.index()].owned_mut() {
                owned.seal(log, &mut self.context.batch);
            }
        }
        self.release_partitions();
        let ownerships = &self.ownerships;
        let partitions = self.partitions;
        let jobs =
            self.context.jobs.take_due(now, |sale| ownerships[partitions.of_sale(sale).index()].owned()?.books(sale));
        let offered = ByQueue::from_fn(|queue| jobs[queue].iter().map(|job| job.id.clone()).collect());

        let Batch { commit, mut held, claimants, counted, .. } = std::mem::take(&mut self.context.batch);
        held.push(Output::Counted(counted));
        if !commit.sales.is_empty() || commit.beside.iter().any(Write::is_revocation) {
            held.push(Output::Broadcast(ToGateway::SalesChanged));
        }
        let commit = Commit {
            number: self.commits,
            time: now,
            alive_at: self.reachability.alive_at(now),
            jobs,
            quota_claims: claimants.iter().map(|claimant| claimant.claim.clone()).collect(),
            credit_claims: self.context.credit.for_commit(),
            bounds: self.bounds,
            leaving: self.leaving,
            ..commit
        };
        self.context.outputs.push(Output::Commit(Box::new(commit)));
        self.in_flight = Some(InFlight { held, offered, claimants });
    }

    fn saved(&mut self, admitted: Admitted) {
        let InFlight { mut held, offered, claimants } = self.in_flight.take().expect("a result follows a commit");
        self.reachability.saved(self.committed_at);
        self.pacer.saved(self.context.now.ms_since(self.committed_at), !self.context.batch.is_empty());
        self.context.jobs.settle(offered, admitted.jobs, self.context.now);
        self.context.outputs.extend(admitted.position.map(|position| Output::Broadcast(ToGateway::Saved(position))));
        self.context.outputs.append(&mut held);
        self.settle_claims(claimants, &admitted.grants);
        self.settle_credit(&admitted.credit);
    }
}
