//! Repeats each write of a run on a real Redis, through the product's own store and Lua, and compares the replies and
//! the state with the simulated Redis's.

use std::{
    collections::BTreeMap,
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use gavel_proto::{
    job::Queue,
    roster::{Epoch, Role},
};
use gavel_shard::machine::Event;
use gavel_store::{
    LogName, Store,
    commit::{ClockAnchor, CommitResult},
    format::Queued,
    history::Struck,
    jobs::{Numbering, Slot},
    members::PollResult,
};
use redis::{Commands, Connection};
use tempfile::TempDir;
use tokio::runtime::Runtime;

use crate::{
    redis::{Redis, node_info, prefix},
    world::{Call, Input, PARTITIONS},
};

/// Every key is compared after this many writes, and at the end of a run.
const WRITES_BETWEEN_COMPARISONS: usize = 100;

/// Each key's contents. A list's fields are its places, and a set's values are empty.
type Dump = BTreeMap<String, BTreeMap<String, Vec<u8>>>;

pub struct Mirror {
    pub calls: usize,
    store: Store,
    /// Kept as a process keeps it, so that a change to the roster that raises no version is found out.
    polled: PollResult,
    connection: Connection,
    runtime: Runtime,
    server: Child,
    _folder: TempDir,
}

impl Mirror {
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new("redis-server");
        command.args(["--port", "0", "--unixsocket", "redis.sock", "--save", ""]);
        command.args(["--appendonly", "yes", "--appendfsync", "always"]);
        let server = command.current_dir(&folder).stdout(Stdio::null()).spawn().expect("redis-server is installed");
        let (url, began) = (format!("unix://{}/redis.sock", folder.path().display()), Instant::now());
        let mut connection = loop {
            match redis::Client::open(&*url).unwrap().get_connection() {
                Ok(connection) => break connection,
                Err(error) => assert!(began.elapsed() < Duration::from_secs(90), "Redis does not answer: {error}"),
            }
            std::thread::sleep(Duration::from_millis(20));
        };
        let () = connection.hset("gavel:format", "partitions", PARTITIONS.0).unwrap();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let store = runtime.block_on(Store::open(&url)).unwrap();
        Self { calls: 0, store, polled: PollResult::default(), connection, runtime, server, _folder: folder }
    }

    pub fn empty(&mut self) {
        let keys: Vec<String> = self.connection.keys("*").unwrap();
        for key in keys.iter().filter(|key| *key != "gavel:format") {
            let () = self.connection.del(key).unwrap();
        }
        self.polled = PollResult::default();
    }

    pub fn join(&mut self, role: Role, expected: Epoch) {
        assert_eq!(self.runtime.block_on(self.store.join(&node_info(role))).unwrap(), expected);
    }

    /// `simulated` has just carried out the call, and given `reply`.
    pub fn repeat(&mut self, epoch: Epoch, call: &Call, reply: Option<&Input>, simulated: &Redis) {
        if self.runtime.block_on(self.call(epoch, call, reply)).is_none() {
            return;
        }
        self.polled = self.runtime.block_on(self.store.poll(epoch, &self.polled)).unwrap();
        let (real, expected) = (&self.polled, simulated.poll(epoch, self.polled.clock.redis));
        assert_eq!(real.roster, expected.roster);
        assert_eq!((&real.heartbeats, real.clock), (&expected.heartbeats, expected.clock));
        assert_eq!((real.sales_version, real.queue_depths), (expected.sales_version, expected.queue_depths));
        // A simulated poll brings fewer messages, so only which inboxes are shown, and from where, can be compared.
        let inboxes =
            |polled: &PollResult| BTreeMap::from_iter(polled.inboxes.iter().map(|it| (it.partition, it.consumed)));
        assert_eq!(inboxes(real), inboxes(&expected));
        self.calls += 1;
        if self.calls.is_multiple_of(WRITES_BETWEEN_COMPARISONS) {
            self.compare_state(simulated);
        }
    }

    /// `None` for a call that writes nothing.
    async fn call(&self, worker: Epoch, call: &Call, reply: Option<&Input>) -> Option<()> {
        let slot = |queue| Slot { worker, queue, index: 0 };
        match (call, reply) {
            (&Call::Commit(ref commit, origin_ms), _) => {
                let expected = match reply {
                    Some(Input::Machine(Event::Saved(admitted))) => CommitResult::Saved(admitted.clone()),
                    _ => CommitResult::Fenced,
                };
                let anchor = ClockAnchor { host: "simulated", origin_ms };
                assert_eq!(self.store.commit(worker, commit, anchor).await.unwrap(), expected, "{commit:?}");
            }
            (Call::Beat(_), _) => {
                assert_eq!(self.store.heartbeat(worker, 0).await.unwrap(), matches!(reply, Some(Input::Leased(_))));
            }
            (Call::Leave, _) => self.store.leave(worker).await.unwrap(),
            (&Call::Expel(shard, heartbeats), _) => _ = self.store.expel_if_gone(shard, heartbeats).await.unwrap(),
            (Call::Take(queue), Some(Input::Taken(_, expected))) => {
                let taken = self.store.take(slot(*queue)).await.unwrap();
                assert_eq!(taken.map(|taken| (taken.job.unwrap(), taken.orphaned)), *expected);
                expected.as_ref()?;
            }
            (Call::Number(job, draft, _), Some(Input::Numbered(_, expected, _))) => {
                let numbering = Numbering { prefix: prefix(draft.kind).into(), first: 1 };
                assert_eq!(self.store.number(job, draft, &numbering).await.unwrap(), *expected);
            }
            (Call::Finish(job, completion), _) => self.store.finish(slot(job.queue), job, completion).await.unwrap(),
            _ => return None,
        }
        Some(())
    }

    pub fn compare_state(&mut self, simulated: &Redis) {
        let (mut real, expected) = (self.dump(), dump(simulated));
        // Polls show the roster and the versions, and replies show the rest.
        for key in
            "format counters nodes beats leaving owners heirs vacated sales serials documents clients consignments revocations"
                .split(' ')
        {
            real.remove(key);
        }
        // These only order the notices, which are compared.
        real.retain(|key, _| !key.starts_with("notices:"));
        for key in real.keys().chain(expected.keys()) {
            assert_eq!(real.get(key), expected.get(key), "the real gavel:{key} (left) is not the simulated one");
        }
    }

    fn dump(&mut self) -> Dump {
        let redis = &mut self.connection;
        let keys: Vec<String> = redis.keys("*").unwrap();
        let read = |key: String| {
            let kind: String = redis::cmd("TYPE").arg(&key).query(redis).unwrap();
            let contents = match kind.as_str() {
                "hash" => redis.hgetall(&key).unwrap(),
                "set" => {
                    redis.smembers::<_, Vec<String>>(&key).unwrap().into_iter().map(|it| (it, Vec::new())).collect()
                }
                "list" => (0..)
                    .map(|place: u32| place.to_string())
                    .zip(redis.lrange::<_, Vec<Vec<u8>>>(&key, 0, -1).unwrap())
                    .collect(),
                _ => BTreeMap::new(),
            };
            (key.strip_prefix("gavel:").unwrap().to_owned(), contents)
        };
        keys.into_iter().map(read).collect()
    }
}

impl Drop for Mirror {
    fn drop(&mut self) {
        self.server.kill().and_then(|()| self.server.wait()).unwrap();
    }
}

/// The keys that docs/programmer/stored-format.md says a real Redis would have.
fn dump(redis: &Redis) -> Dump {
    let mut dump = Dump::new();
    let mut put = |key: &str, field: &dyn ToString, value: &[u8]| {
        dump.entry(key.into()).or_default().insert(field.to_string(), value.into());
    };
    let entry = |job: &gavel_proto::job::Job| format!("{} {}", job.id, job.to_stored());
    for (log, blocks) in &redis.logs {
        blocks.iter().enumerate().for_each(|(place, block)| put(&format!("log:{log}"), &place, block));
    }
    for (log, summary) in &redis.summaries {
        match log {
            LogName::Sale(sale) => put("sale-summaries", sale, summary),
            LogName::Lot(key) => put(&format!("summaries:{}", key.sale), &key.lot, summary),
            LogName::Client(_) | LogName::House | LogName::Consignment(_) => unreachable!("they have no summary"),
        }
    }
    for ((key, field), value) in &redis.beside {
        put(key.strip_prefix("gavel:").unwrap(), field, value.as_bytes());
    }
    for (paddle, key) in &redis.paddles {
        put(&format!("paddle:{}/{paddle}", key.sale), &key.lot, b"");
    }
    for ((key, attempt), how) in &redis.struck {
        put(&format!("struck:{key}"), attempt, if *how == Struck::Voided { b"1" } else { b"0" });
    }
    for (claim, count) in &redis.refusals {
        let (key, quota) = (format!("refusals:{}", claim.sale), claim.quota.name());
        let same_quota =
            redis.refusals.iter().filter(|(other, _)| (&other.sale, other.quota) == (&claim.sale, claim.quota));
        put(&key, &format!("{quota}/{:016x}", u64::from_be_bytes(claim.bidder.0)), count.to_string().as_bytes());
        put(&key, &quota, same_quota.map(|(_, count)| count).sum::<u32>().to_string().as_bytes());
    }
    for ((sale, paddle), holds) in &redis.holds {
        let holds = Vec::from_iter(holds.iter().map(ToString::to_string)).join(" ");
        put("holds", &format!("{sale}/{paddle}"), holds.as_bytes());
    }
    for (partition, log) in &redis.active {
        put(&format!("active:{}", partition.0), log, b"");
    }
    for (partition, messages) in &redis.inboxes {
        put("inboxes", &partition.0, b"");
        messages
            .iter()
            .enumerate()
            .for_each(|(place, message)| put(&format!("inbox:{}", partition.0), &place, message));
    }
    for (partition, count) in &redis.consumed {
        put("consumed", &partition.0, count.to_string().as_bytes());
    }
    for (epoch, time) in &redis.alive_at {
        put("lives", epoch, time.0.to_string().as_bytes());
    }
    for queue in Queue::ALL {
        for (place, job) in redis.queues[queue].iter().enumerate() {
            put(&format!("queue:{}", queue.name()), &place, entry(job).as_bytes());
        }
    }
    for ((epoch, queue), job) in &redis.slots {
        put(&format!("slots:{epoch}"), &format!("{}/0", queue.name()), entry(job).as_bytes());
    }
    for job in &redis.taken {
        put("taken", job, b"");
    }
    for (job, deaths) in &redis.orphaned {
        put("orphaned", job, deaths.to_string().as_bytes());
    }
    for (job, numbered) in &redis.numbers {
        put("numbers", job, format!("{} {}", numbered.issued_at.0, numbered.number).as_bytes());
    }
    dump
}
