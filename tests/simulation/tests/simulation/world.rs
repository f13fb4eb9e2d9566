//! Time, the queue of what happens next, and the network between processes and to Redis.

use std::{collections::BTreeMap, ops::Range, rc::Rc, sync::Arc};

use gavel_proto::{
    Timestamp,
    clock::{ClockReading, ClusterClock},
    document::{Draft, Numbered},
    job::{Completion, Job, JobId, Queue},
    link::{Command, ToGateway, ToShard},
    roster::{Epoch, Partition, Partitions, Role},
};
use gavel_shard::machine::{Event, Link, Load};
use gavel_store::{
    commit::{Bounds, Commit},
    credit::Hold,
    folded::FoldedLog,
    members::PollResult,
};
use rand::{Rng, SeedableRng, rngs::SmallRng};

use crate::{
    audit::{Audit, Outage},
    clients::Clients,
    errands::Errands,
    faults::FaultPlan,
    gateways::GatewayProcess,
    mirror::Mirror,
    office_link::Read,
    redis::Redis,
    replicas::Primary,
    shards::ShardProcess,
    tally::Tally,
    tasks::{AwaitedReply, Tasks},
};

pub const PARTITIONS: Partitions = Partitions(4);
/// What Redis's clock reads when a run begins.
pub const START_MS: u64 = 1_800_000_000_000;
/// Once the last lot may close, everything must be settled within this long.
const SETTLING_MS: u64 = 30_000;

pub struct World {
    /// True time, in milliseconds since the run began. No process can read it.
    pub now: u64,
    pub rng: SmallRng,
    pub redis: Redis,
    /// In half the runs.
    pub primary: Option<Primary>,
    /// Repeats each call on a real Redis.
    pub mirror: Option<Mirror>,
    pub redis_frozen_until: u64,
    pub redis_clock: RedisClock,
    pub bounds: Bounds,
    pub hosts: BTreeMap<Epoch, Host>,
    pub shards: BTreeMap<Epoch, Box<ShardProcess>>,
    pub gateways: BTreeMap<Epoch, Box<GatewayProcess>>,
    /// Indexed by link.
    pub wires: Vec<Wire>,
    pub clients: Clients,
    pub errands: Errands,
    /// Whether staff also take goods in, and put them into the sales.
    pub has_stock: bool,
    pub tasks: Tasks,
    pub faults: FaultPlan,
    pub audit: Audit,
    pub tally: Tally,
    queue: BTreeMap<(u64, u64), Scheduled>,
    scheduled: u64,
}

/// A running process's clock, and the faults that it is under.
#[derive(Default)]
pub struct Host {
    pub role: Option<Role>,
    /// True time serves as its uptime.
    pub clock: ClusterClock,
    pub frozen_until: u64,
    pub slow_until: u64,
    pub loses_replies_until: u64,
    pub without_redis_until: u64,
}

/// How far Redis's clock is from true time.
#[derive(Default, Clone, Copy)]
pub struct RedisClock {
    /// For good.
    pub step_ms: i64,
    pub glitch_ms: i64,
    pub glitch_until: u64,
}

pub struct Wire {
    pub gateway: Epoch,
    pub shard: Epoch,
    /// It carries nothing more, and neither end is told.
    pub is_severed: bool,
    /// When the last message arrives, so that none overtakes it.
    pub busy_until: u64,
}

pub enum Scheduled {
    /// A process that was expelled joins again with the clock that it had.
    Start(Role, Option<ClusterClock>),
    AtRedis(Epoch, Call),
    /// A send that timed out and still runs, with nobody to hear the reply.
    LateCall(Epoch, Call),
    Replicate,
    /// With how long there is no primary.
    FailOver(u64),
    AtProcess(Epoch, Input),
    Send(usize),
    SendErrand(usize),
    /// Even if it has been answered.
    RepeatErrand(usize),
    /// For a gateway's task.
    Read(Epoch, usize, Read),
    ClientsAct,
    PlanFault,
}

#[derive(Clone)]
pub enum Call {
    /// With when it is sent.
    Poll(u64),
    Beat(Timestamp),
    /// With the origin of the shard's clock.
    Commit(Rc<Commit>, u64),
    ListActive(Load, Vec<FoldedLog>),
    ReadPartition(Load, Vec<FoldedLog>),
    ReadLog(Load, FoldedLog),
    Leave,
    /// A shard that has died, with its count of heartbeats.
    Expel(Epoch, u64),
    Take(Queue),
    Number(JobId, Arc<Draft>, u32),
    Finish(JobId, Completion),
}

pub enum Input {
    Alarm,
    Expelled,
    /// With when it was sent.
    Polled(PollResult, u64),
    Leased(Timestamp),
    /// The reply to one call, which leads straight to another.
    Then(Call),
    Machine(Event),
    Opened(Link),
    Closed(Link),
    FromGateway(Link, ToShard),
    FromShard(Link, ToGateway),
    ClientRequest(usize),
    OfficeRequest(Partition, Command, AwaitedReply),
    /// With the pause that has ended.
    Wake(usize, Option<tokio::sync::oneshot::Sender<()>>),
    Taken(Queue, Option<(Job, u32)>),
    Numbered(JobId, Numbered, u32),
}

impl World {
    pub fn new(seed: u64, is_traced: bool) -> Self {
        let mut rng = SmallRng::seed_from_u64(seed);
        Self {
            now: 0,
            redis: Redis::new(PARTITIONS),
            primary: (seed % 2 == 1).then(|| Primary::new(Redis::new(PARTITIONS))),
            mirror: None,
            redis_frozen_until: 0,
            redis_clock: RedisClock::default(),
            bounds: Bounds {
                jobs: rng.random_range(1..=3),
                refusals_of_a_bidder: rng.random_range(1..=3),
                refusals_of_a_sale: 4,
            },
            hosts: BTreeMap::new(),
            shards: BTreeMap::new(),
            gateways: BTreeMap::new(),
            wires: Vec::new(),
            clients: Clients::default(),
            errands: Errands::default(),
            has_stock: false,
            tasks: Tasks::default(),
            faults: FaultPlan::new(&mut rng),
            audit: Audit::new(is_traced),
            tally: Tally::default(),
            queue: BTreeMap::new(),
            scheduled: 0,
            rng,
        }
    }

    pub fn with_stock(seed: u64, is_traced: bool) -> Self {
        Self { has_stock: true, ..Self::new(seed, is_traced) }
    }

    pub fn start_processes(&mut self) {
        for (role, most) in [(Role::Shard, 3), (Role::Gateway, 2), (Role::Worker, 2)] {
            for _ in 0..self.rng.random_range(1..=most) {
                self.after(0..50, Scheduled::Start(role, None));
            }
        }
    }

    pub fn take_next_event(&mut self) {
        let ((time, order), scheduled_event) = self.queue.pop_first().expect("a process always has a next step");
        self.now = time;
        match self.held_until(&scheduled_event) {
            until if until > time => drop(self.queue.insert((until, order), scheduled_event)),
            _ => self.step(scheduled_event),
        }
    }

    pub fn run(mut self) -> Self {
        self.start_processes();
        self.plan_sales();
        self.after(200..1_500, Scheduled::PlanFault);
        // The time can be in doubt from the first fault until the last is believed, and lots then get as long again.
        let settled_by = 2 * (self.faults.ends_at + gavel_proto::clock::SETTLING_MS) + SETTLING_MS;
        while !self.clients.have_finished {
            self.take_next_event();
            assert!(self.now < settled_by, "settled: {}", self.unsettled().unwrap_or_default());
        }
        self.audit.close_the_books(&self.redis);
        self.errands.told.borrow().check_files(&self.audit);
        crate::payouts::check_statements(&self.audit, &mut self.tally);
        self.errands.told.borrow().count(&mut self.tally);
        self.audit.count(&mut self.tally);
        if self.has_stock {
            self.audit.stock.count(&mut self.tally);
        }
        self
    }

    pub fn after(&mut self, wait_ms: Range<u64>, scheduled_event: Scheduled) {
        let time = self.now + self.rng.random_range(wait_ms);
        self.at(time, scheduled_event);
    }

    pub fn at(&mut self, time: u64, scheduled_event: Scheduled) {
        self.scheduled += 1;
        self.queue.insert((time, self.scheduled), scheduled_event);
    }

    pub fn one_in(&mut self, times: u32) -> bool {
        self.rng.random_ratio(1, times)
    }

    pub fn clock(&self, epoch: Epoch) -> Timestamp {
        self.hosts[&epoch].clock.now(self.now)
    }

    pub fn redis_clock(&self) -> Timestamp {
        let RedisClock { step_ms, glitch_ms, glitch_until } = self.redis_clock;
        Timestamp(
            (START_MS + self.now).saturating_add_signed(step_ms + if self.now < glitch_until { glitch_ms } else { 0 }),
        )
    }

    /// True if the process's time stepped forward.
    pub fn follow_clock(&mut self, epoch: Epoch, reading: ClockReading, sent_at: u64) -> bool {
        let (now, before) = (self.now, self.hosts[&epoch].clock);
        let has_jumped = self.host(epoch).clock.follow(reading, sent_at, now);
        // An outage that is under way ends that much sooner on a clock that is being slowed.
        let lost_ms = before.origin_ms().saturating_sub(self.hosts[&epoch].clock.origin_ms());
        for outage in self.audit.outages.iter_mut().filter(|it| it.shard == epoch && it.until > before.now(now)) {
            outage.until.0 -= lost_ms;
        }
        let error_ms = self.clock(epoch).0.abs_diff(START_MS + now);
        assert!(error_ms <= self.faults.largest_step_ms + 1_000, "time: a clock is {error_ms} ms out");
        has_jumped
    }

    pub fn poll_after(&mut self, epoch: Epoch, pause_ms: u64) {
        self.call(epoch, pause_ms, Call::Poll(self.now + pause_ms));
    }

    pub fn host(&mut self, epoch: Epoch) -> &mut Host {
        self.hosts.get_mut(&epoch).expect("the process is running")
    }

    pub fn call(&mut self, epoch: Epoch, pause_ms: u64, call: Call) {
        let time = self.now + pause_ms + self.latency(epoch);
        self.at(time, Scheduled::AtRedis(epoch, call));
    }

    pub fn send(&mut self, link: Link, to: Role, input: Input) {
        let Wire { gateway, shard, is_severed, busy_until } = self.wires[link.0 as usize];
        if !is_severed {
            let time = busy_until.max(self.now + self.latency(shard));
            self.wires[link.0 as usize].busy_until = time;
            self.at(time, Scheduled::AtProcess(if to == Role::Shard { shard } else { gateway }, input));
        }
    }

    /// Ends a process, with all that it has not saved. Returns its clock.
    pub fn kill(&mut self, epoch: Epoch) -> ClusterClock {
        for index in 0..self.wires.len() {
            let (link, Wire { gateway, shard, .. }) = (Link(index as u64), &self.wires[index]);
            if [*gateway, *shard].contains(&epoch) {
                self.send(link, if *shard == epoch { Role::Gateway } else { Role::Shard }, Input::Closed(link));
            }
        }
        self.shards.remove(&epoch);
        self.gateways.remove(&epoch);
        self.tasks.end_those_of(epoch);
        self.hosts.remove(&epoch).expect("the process is running").clock
    }

    pub fn latency(&mut self, epoch: Epoch) -> u64 {
        let is_slow = self.hosts.get(&epoch).is_some_and(|host| host.slow_until > self.now);
        self.rng.random_range(if is_slow { 1..400 } else { 1..4 })
    }

    fn held_until(&self, scheduled_event: &Scheduled) -> u64 {
        let host = |epoch: &Epoch, until: fn(&Host) -> u64| self.hosts.get(epoch).map_or(0, until);
        match scheduled_event {
            Scheduled::Start(..) | Scheduled::LateCall(..) => self.redis_frozen_until,
            Scheduled::AtRedis(epoch, _) | Scheduled::Read(epoch, ..) => {
                self.redis_frozen_until.max(host(epoch, |it| it.without_redis_until))
            }
            Scheduled::AtProcess(epoch, _) => host(epoch, |it| it.frozen_until),
            Scheduled::Replicate
            | Scheduled::FailOver(_)
            | Scheduled::Send(_)
            | Scheduled::SendErrand(_)
            | Scheduled::RepeatErrand(_)
            | Scheduled::ClientsAct
            | Scheduled::PlanFault => 0,
        }
    }

    fn step(&mut self, scheduled_event: Scheduled) {
        match scheduled_event {
            Scheduled::Start(role, clock) => self.start(role, clock),
            Scheduled::AtRedis(epoch, call) => self.serve(epoch, call, true),
            Scheduled::LateCall(epoch, call) => self.serve(epoch, call, false),
            Scheduled::Replicate => self.replicate(),
            Scheduled::FailOver(ms) => self.fail_over(ms),
            Scheduled::AtProcess(epoch, input) => match (self.hosts.get(&epoch).and_then(|host| host.role), input) {
                (None, _) => {}
                (Some(role), Input::Expelled) => {
                    self.tally.count("expelled processes that woke", 1);
                    let clock = self.kill(epoch);
                    self.after(1..20, Scheduled::Start(role, Some(clock)));
                }
                (Some(_), Input::Then(call)) => self.call(epoch, 0, call),
                (Some(_), Input::Wake(task, pause)) => {
                    pause.map(|done| done.send(()));
                    self.poll_task(task);
                }
                (Some(Role::Shard), input) => self.drive_shard(epoch, input),
                (Some(Role::Gateway), input) => self.drive_gateway(epoch, input),
                (Some(Role::Worker), input) => self.drive_worker(epoch, input),
            },
            Scheduled::Send(request_index) => self.send_request(request_index),
            Scheduled::SendErrand(index) => self.send_errand(index),
            Scheduled::RepeatErrand(index) => self.send_errand_once(index),
            Scheduled::Read(gateway, task, read) => self.read_for_task(gateway, task, read),
            Scheduled::ClientsAct => self.clients_act(),
            Scheduled::PlanFault => self.plan_fault(),
        }
    }

    fn start(&mut self, role: Role, clock: Option<ClusterClock>) {
        if !self.catch_replicas_up() {
            return self.after(20..100, Scheduled::Start(role, clock));
        }
        let epoch = self.redis.join(role);
        if let Some(primary) = &mut self.primary {
            primary.redis.join(role);
        }
        if let Some(mirror) = &mut self.mirror {
            mirror.join(role, epoch);
        }
        self.audit.trace(format_args!("{}: {role:?} {epoch} joins", self.now));
        let polled = self.redis.poll(epoch, self.redis_clock());
        // As `Store::start_clock` does.
        let time = self.redis.clock_origin_ms.map_or(polled.clock.redis, |origin_ms| Timestamp(origin_ms + self.now));
        let clock = clock.unwrap_or_else(|| ClusterClock::new(time, polled.clock, self.now));
        self.hosts.insert(epoch, Host { role: Some(role), clock, ..Host::default() });
        match role {
            Role::Shard => self.start_shard(epoch, polled),
            Role::Gateway => self.start_gateway(epoch, polled),
            Role::Worker => self.start_worker(epoch),
        }
    }

    fn serve(&mut self, epoch: Epoch, call: Call, is_awaited: bool) {
        if self.primary.is_some() {
            return self.run_on_the_primary(epoch, call, is_awaited);
        }
        let reply = self.execute(epoch, &call, self.redis_clock());
        if is_awaited {
            self.answer(epoch, call, reply);
        }
    }

    /// A caller that hears nothing sends the same call again, as `Store::retry_until_ok` does.
    pub fn answer(&mut self, epoch: Epoch, call: Call, reply: Option<Input>) {
        let is_lossy = self.hosts.get(&epoch).is_some_and(|host| host.loses_replies_until > self.now);
        if is_lossy && !self.one_in(3) {
            if matches!(call, Call::Commit(..)) && self.one_in(2) {
                self.after(1..3_000, Scheduled::LateCall(epoch, call.clone()));
            }
            self.after(20..500, Scheduled::AtProcess(epoch, Input::Then(call)));
        } else if let Some(reply) = reply {
            let time = self.now + self.latency(epoch);
            self.at(time, Scheduled::AtProcess(epoch, reply));
        }
    }

    /// Carries a call out on the Redis whose data lasts.
    pub fn execute(&mut self, epoch: Epoch, call: &Call, clock: Timestamp) -> Option<Input> {
        let (before, last) = (self.redis.roster.clone(), self.redis.heartbeats.get(&epoch).copied());
        let reply = self.redis.execute(epoch, call, clock);
        match call {
            Call::Commit(commit, _) => {
                if self.redis.heartbeats.get(&epoch).copied() != last {
                    self.audit.saved(epoch, commit, &before);
                }
                let is_shared = |holds: &&Vec<Hold>| holds.iter().any(|hold| hold.shard != holds[0].shard);
                self.tally.count(
                    "commits with two shards' holds on one credit",
                    self.redis.holds.values().filter(is_shared).count(),
                );
                let longest = self.redis.queues.values().map(|queue| queue.len()).max();
                assert!(longest <= Some(self.bounds.jobs), "bounded list: it holds {longest:?} jobs");
            }
            Call::Expel(..) => {
                self.tally.count("dead shards expelled at once", before.nodes.len() - self.redis.roster.nodes.len())
            }
            _ => {}
        }
        if let Some(mirror) = &mut self.mirror {
            mirror.repeat(epoch, call, reply.as_ref(), &self.redis);
        }
        for (partition, (was, is)) in
            PARTITIONS.all().zip(before.assignments.iter().zip(&self.redis.roster.assignments))
        {
            if let Some(shard) = is.owner.filter(|it| was.owner != is.owner && self.hosts.contains_key(it)) {
                self.audit.trace(format_args!("{}: shard {shard} owns {partition:?}", self.now));
                self.tally.count("changes of owner", 1);
                let (from, until) = (Timestamp::default(), self.clock(shard));
                self.audit.outages.push(Outage { shard, partition: Some(partition), from, until });
            }
        }
        reply
    }
}
