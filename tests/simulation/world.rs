//! Time, the agenda, and the network between processes and to Redis.

use std::{collections::BTreeMap, ops::Range, rc::Rc};

use gavel_proto::{
    Timestamp,
    document::{DocumentKind, Numbered},
    job::{Completion, Job, JobId, Queue},
    link::{ToGateway, ToShard},
    roster::{Epoch, Partitions, Role},
};
use gavel_shard::machine::{Event, Link, Load};
use gavel_store::{
    commit::{Commit, Receipt},
    ledger::Ledger,
    members::News,
};
use rand::{Rng, SeedableRng, rngs::SmallRng};

use crate::{
    audit::{Audit, Outage},
    clients::Clients,
    faults::Storm,
    gateways::GatewayProcess,
    redis::Redis,
    shards::ShardProcess,
    tally::Tally,
};

pub const PARTITIONS: Partitions = Partitions(4);
/// What Redis's clock reads when a run begins.
pub const DAWN_MS: u64 = 1_800_000_000_000;
/// Once the faults stop, everything must be settled within this long.
const SETTLING_MS: u64 = 90_000;
/// As in `gavel_runtime::clock`.
const STEP_MS: u64 = 250;

pub struct World {
    /// True time, in milliseconds since the run began. No process can read it.
    pub now: u64,
    pub dice: SmallRng,
    pub redis: Redis,
    pub redis_host: Host,
    pub queue_bound: usize,
    pub hosts: BTreeMap<Epoch, Host>,
    pub shards: BTreeMap<Epoch, Box<ShardProcess>>,
    pub gateways: BTreeMap<Epoch, Box<GatewayProcess>>,
    /// Indexed by link.
    pub wires: Vec<Wire>,
    pub clients: Clients,
    pub storm: Storm,
    pub audit: Audit,
    pub tally: Tally,
    agenda: BTreeMap<(u64, u64), Happening>,
    scheduled: u64,
}

/// A running process's clock, and the faults that it is under.
#[derive(Default)]
pub struct Host {
    pub role: Option<Role>,
    /// What its clock reads at true time 0.
    pub origin_ms: u64,
    pub frozen_until: u64,
    pub slow_until: u64,
    pub loses_replies_until: u64,
    pub without_redis_until: u64,
}

pub struct Wire {
    pub gateway: Epoch,
    pub shard: Epoch,
    /// It carries nothing more, and neither end is told.
    pub is_severed: bool,
    /// When the last message arrives, so that none overtakes it.
    pub busy_until: u64,
}

pub enum Happening {
    Start(Role, u64),
    AtRedis(Epoch, Call),
    /// A send that timed out and still runs, with nobody to hear the reply.
    Straggler(Epoch, Call),
    AtProcess(Epoch, Input),
    Send(usize),
    ClientsAct,
    FaultLooms,
}

#[derive(Clone)]
pub enum Call {
    Poll,
    Beat(Timestamp),
    Commit(Rc<Commit>),
    ListActive(Load, Vec<Ledger>),
    ReadPartition(Load, Vec<Ledger>),
    ReadLog(Load, Ledger),
    Leave,
    Take(Queue),
    Number(JobId, DocumentKind, u32),
    Finish(JobId, Completion),
}

pub enum Input {
    Alarm,
    Expelled,
    News(News),
    Leased(Timestamp),
    /// The reply to one call, which leads straight to another.
    Then(Call),
    Machine(Event),
    Opened(Link),
    Closed(Link),
    FromGateway(Link, ToShard),
    FromShard(Link, ToGateway),
    Errand(usize),
    Taken(Queue, Option<(Job, u32)>),
    Numbered(JobId, Numbered, u32),
}

impl World {
    pub fn new(seed: u64, is_traced: bool) -> Self {
        let mut dice = SmallRng::seed_from_u64(seed);
        Self {
            now: 0,
            redis: Redis::new(PARTITIONS),
            redis_host: Host { origin_ms: DAWN_MS, ..Host::default() },
            queue_bound: dice.random_range(1..=3),
            hosts: BTreeMap::new(),
            shards: BTreeMap::new(),
            gateways: BTreeMap::new(),
            wires: Vec::new(),
            clients: Clients::default(),
            storm: Storm::new(&mut dice),
            audit: Audit::new(is_traced),
            tally: Tally::default(),
            agenda: BTreeMap::new(),
            scheduled: 0,
            dice,
        }
    }

    pub fn run(mut self) -> Self {
        for (role, most) in [(Role::Shard, 3), (Role::Gateway, 2), (Role::Worker, 2)] {
            for _ in 0..self.dice.random_range(1..=most) {
                self.after(0..50, Happening::Start(role, 0));
            }
        }
        self.plan_sales();
        self.after(200..1_500, Happening::FaultLooms);
        while !self.clients.have_gone_home {
            let ((time, order), happening) = self.agenda.pop_first().expect("clients act until they go home");
            self.now = time;
            match self.held_until(&happening) {
                until if until > time => drop(self.agenda.insert((until, order), happening)),
                _ => self.step(happening),
            }
            assert!(time < self.storm.ends_at + SETTLING_MS, "settled: {}", self.unsettled().unwrap_or_default());
        }
        self.audit.close_the_books(&self.redis);
        self.audit.count(&mut self.tally);
        self
    }

    pub fn after(&mut self, wait_ms: Range<u64>, happening: Happening) {
        let time = self.now + self.dice.random_range(wait_ms);
        self.at(time, happening);
    }

    pub fn at(&mut self, time: u64, happening: Happening) {
        self.scheduled += 1;
        self.agenda.insert((time, self.scheduled), happening);
    }

    pub fn one_in(&mut self, times: u32) -> bool {
        self.dice.random_ratio(1, times)
    }

    pub fn clock(&self, epoch: Epoch) -> Timestamp {
        Timestamp(self.hosts[&epoch].origin_ms + self.now)
    }

    pub fn redis_clock(&self) -> Timestamp {
        Timestamp(self.redis_host.origin_ms + self.now)
    }

    /// True if the process's time stepped forward.
    pub fn follow_clock(&mut self, epoch: Epoch, reading: Timestamp) -> bool {
        let behind_ms = reading.ms_since(self.clock(epoch));
        self.host(epoch).origin_ms += behind_ms;
        behind_ms > STEP_MS
    }

    pub fn host(&mut self, epoch: Epoch) -> &mut Host {
        self.hosts.get_mut(&epoch).expect("the process is running")
    }

    pub fn call(&mut self, epoch: Epoch, pause_ms: u64, call: Call) {
        let time = self.now + pause_ms + self.latency(epoch);
        self.at(time, Happening::AtRedis(epoch, call));
    }

    pub fn send(&mut self, link: Link, to: Role, input: Input) {
        let Wire { gateway, shard, is_severed, busy_until } = self.wires[link.0 as usize];
        if !is_severed {
            let time = busy_until.max(self.now + self.latency(shard));
            self.wires[link.0 as usize].busy_until = time;
            self.at(time, Happening::AtProcess(if to == Role::Shard { shard } else { gateway }, input));
        }
    }

    /// Ends a process, with all that it has not saved. Returns the origin of its clock.
    pub fn kill(&mut self, epoch: Epoch) -> u64 {
        for index in 0..self.wires.len() {
            let (link, Wire { gateway, shard, .. }) = (Link(index as u64), &self.wires[index]);
            if [*gateway, *shard].contains(&epoch) {
                self.send(link, if *shard == epoch { Role::Gateway } else { Role::Shard }, Input::Closed(link));
            }
        }
        self.shards.remove(&epoch);
        self.gateways.remove(&epoch);
        self.hosts.remove(&epoch).expect("the process is running").origin_ms
    }

    fn latency(&mut self, epoch: Epoch) -> u64 {
        let is_slow = self.hosts.get(&epoch).is_some_and(|host| host.slow_until > self.now);
        self.dice.random_range(if is_slow { 1..400 } else { 1..4 })
    }

    fn held_until(&self, happening: &Happening) -> u64 {
        let host = |epoch: &Epoch, until: fn(&Host) -> u64| self.hosts.get(epoch).map_or(0, until);
        match happening {
            Happening::Start(..) | Happening::Straggler(..) => self.redis_host.frozen_until,
            Happening::AtRedis(epoch, _) => self.redis_host.frozen_until.max(host(epoch, |it| it.without_redis_until)),
            Happening::AtProcess(epoch, _) => host(epoch, |it| it.frozen_until),
            Happening::Send(_) | Happening::ClientsAct | Happening::FaultLooms => 0,
        }
    }

    fn step(&mut self, happening: Happening) {
        match happening {
            Happening::Start(role, origin_ms) => self.start(role, origin_ms),
            Happening::AtRedis(epoch, call) => self.serve(epoch, call),
            Happening::Straggler(epoch, call) => drop(self.execute(epoch, &call)),
            Happening::AtProcess(epoch, input) => match (self.hosts.get(&epoch).and_then(|host| host.role), input) {
                (None, _) => {}
                (Some(role), Input::Expelled) => {
                    self.tally.count("expelled processes that woke", 1);
                    let origin_ms = self.kill(epoch);
                    self.after(1..20, Happening::Start(role, origin_ms));
                }
                (Some(_), Input::Then(call)) => self.call(epoch, 0, call),
                (Some(Role::Shard), input) => self.drive_shard(epoch, input),
                (Some(Role::Gateway), input) => self.drive_gateway(epoch, input),
                (Some(Role::Worker), input) => self.drive_worker(epoch, input),
            },
            Happening::Send(errand) => self.send_errand(errand),
            Happening::ClientsAct => self.clients_act(),
            Happening::FaultLooms => self.loom(),
        }
    }

    fn start(&mut self, role: Role, origin_ms: u64) {
        let epoch = self.redis.join(role);
        self.audit.trace(format_args!("{}: {role:?} {epoch} joins", self.now));
        self.hosts.insert(epoch, Host { role: Some(role), origin_ms, ..Host::default() });
        let news = self.redis.poll(epoch, self.redis_clock());
        self.follow_clock(epoch, news.time);
        match role {
            Role::Shard => self.start_shard(epoch, news),
            Role::Gateway => self.start_gateway(epoch, news),
            Role::Worker => self.start_worker(epoch),
        }
    }

    /// A caller that hears nothing sends the same call again, as `Store::persist` does.
    fn serve(&mut self, epoch: Epoch, call: Call) {
        let reply = self.execute(epoch, &call);
        let is_lossy = self.hosts.get(&epoch).is_some_and(|host| host.loses_replies_until > self.now);
        if is_lossy && !self.one_in(3) {
            if matches!(call, Call::Commit(_)) && self.one_in(2) {
                self.after(1..3_000, Happening::Straggler(epoch, call.clone()));
            }
            self.after(20..500, Happening::AtProcess(epoch, Input::Then(call)));
        } else if let Some(reply) = reply {
            let time = self.now + self.latency(epoch);
            self.at(time, Happening::AtProcess(epoch, reply));
        }
    }

    fn execute(&mut self, epoch: Epoch, call: &Call) -> Option<Input> {
        let (before, clock) = (self.redis.roster.clone(), self.redis_clock());
        let redis = &mut self.redis;
        let reply = match call {
            Call::Poll => Some(Input::News(redis.poll(epoch, clock))),
            Call::Beat(sent_at) => Some(if redis.beat(epoch) { Input::Leased(*sent_at) } else { Input::Expelled }),
            Call::Commit(commit) => {
                let last = redis.beats.get(&epoch).copied();
                let receipt = redis.commit(epoch, commit);
                if redis.beats.get(&epoch).copied() != last {
                    self.audit.saved(epoch, commit, &before);
                }
                let longest = redis.queues.iter().map(|queue| queue.len()).max();
                assert!(longest <= Some(self.queue_bound), "bounded list: it holds {longest:?} jobs");
                Some(match receipt {
                    Receipt::Saved(accepted) => Input::Machine(Event::Saved(accepted)),
                    Receipt::Fenced => Input::Expelled,
                })
            }
            Call::ListActive(load, known) => {
                Some(Input::Then(Call::ReadPartition(*load, redis.list_active(load.partition, known))))
            }
            Call::ReadPartition(load, ledgers) => {
                let ledgers = ledgers.iter().map(|ledger| redis.catch_up(ledger)).collect();
                Some(Input::Machine(Event::PartitionLoaded(*load, ledgers)))
            }
            Call::ReadLog(load, ledger) => Some(Input::Machine(Event::LogLoaded(*load, redis.catch_up(ledger)))),
            Call::Leave => {
                redis.expel(epoch);
                None
            }
            Call::Take(queue) => Some(Input::Taken(*queue, redis.take(epoch, *queue))),
            Call::Number(job, kind, orphaned) => {
                Some(Input::Numbered(job.clone(), redis.number(job, *kind, clock), *orphaned))
            }
            Call::Finish(job, completion) => {
                redis.finish(epoch, job, completion);
                Some(Input::Then(Call::Take(job.queue)))
            }
        };
        for (partition, (was, is)) in PARTITIONS.all().zip(before.tenures.iter().zip(&self.redis.roster.tenures)) {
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
