//! The thin async shell around the machine: it turns sockets, Redis and the clock into events, and acts on outputs.

use std::{pin::pin, sync::Arc, time::Duration};

use anyhow::Context;
use gavel_proto::{
    codec,
    roster::{Epoch, POLL_MS, Role},
};
use gavel_runtime::{
    clock::Clock,
    logs::timed,
    metrics::Metrics,
    node::Readiness,
    process,
    secrets::{self, Secret},
};
use gavel_store::{Store, StoreError, commit::CommitResult, members::PollResult};
use tokio::{
    sync::mpsc,
    task::JoinSet,
    time::{Instant, sleep, timeout},
};

use crate::{
    Flags,
    links::{self, LinkEvent, Links},
    machine::{Event, Link, Output, Shard},
    metrics::ShardMetrics,
    pinning::Pinning,
};

/// Frames from gateways that wait for the loop. When full, the links are not read.
const UNREAD_FRAMES: usize = 64;
const STATS_EVERY: Duration = Duration::from_millis(250);
/// A hand-over that takes longer is given up, and the lease runs out instead.
const LEAVE_TIMEOUT: Duration = Duration::from_millis(Role::Shard.stop_ms() / 2);

const NOT_HANDED_OVER: &str = "Redis or the other shards are away, so the lots will move when this lease runs out";

/// One membership of the cluster. Dropping it drops all that is unsaved, and every task and link.
struct Membership<'a> {
    me: Epoch,
    shard: Shard,
    stores: &'a Stores,
    metrics: &'a ShardMetrics,
    clock: &'a mut Clock,
    links: Links,
    tasks: JoinSet<Result<Finished, StoreError>>,
    counted_at: Instant,
}

/// A connection each, so that no long read waits in front of a commit.
struct Stores {
    commits: Store,
    polls: Store,
    loads: Store,
}

enum Finished {
    Commit(CommitResult, Instant),
    Poll(PollResult),
    Load(Event),
}

pub async fn serve(flags: Flags) -> anyhow::Result<()> {
    let mut stop = pin!(process::stop_signal()?);
    let secret = Secret::require(secrets::CLUSTER_SECRET)?;
    let (redis_url, mut registry) = (flags.node.redis_url()?, Metrics::default());
    let readiness = Readiness::new(&mut registry);
    let metrics = ShardMetrics::new(&mut registry);
    let mut info = flags.node.operate(Role::Shard, registry, &readiness).await?;
    let (listener, address) = flags.node.listen(flags.link_port).await?;
    info.link_address = Some(address);
    let listener = Arc::new(listener);
    let mut pinning = flags.pin.then(Pinning::new).transpose()?;
    let mut clock = Clock::new(Default::default());

    loop {
        let joining = async {
            let store = Store::open(&redis_url).await?;
            let (me, nothing) = (store.join(&info).await?, PollResult::default());
            let polled = Store::retry_until_ok(|| store.poll(me, &nothing)).await?;
            Ok::<_, StoreError>((
                Stores { polls: store.separate(), loads: store.separate(), commits: store },
                me,
                polled,
            ))
        };
        let (stores, me, polled) = tokio::select! {
            joined = joining => joined?,
            () = &mut stop => return Ok(()),
        };
        tracing::info!(epoch = %me, "joined as a shard");
        clock.follow(polled.time);
        let shard = Shard::new(me, stores.commits.partitions(), flags.queue_bound as usize, clock.now());
        let (links, tasks, counted_at) = (Links::default(), JoinSet::new(), Instant::now());
        let mut membership =
            Membership { me, shard, stores: &stores, metrics: &metrics, clock: &mut clock, links, tasks, counted_at };
        let (sender, mut link_events) = mpsc::channel(UNREAD_FRAMES);
        let mut accepting = JoinSet::new();
        accepting.spawn(links::accept(listener.clone(), me, secret.clone(), sender));
        membership.apply_poll(polled);

        let mut watch = |membership: &Membership, polled: &PollResult| {
            readiness.set(membership.shard.is_saving(membership.clock.now()));
            if let Some(pinning) = &mut pinning {
                pinning.follow(&polled.roster, me);
            }
        };
        tokio::select! {
            outcome = membership.run(&mut link_events, &mut watch) => outcome?,
            () = &mut stop => {
                membership.shard.handle(Event::Leave, membership.clock.now());
                timeout(LEAVE_TIMEOUT, membership.run(&mut link_events, &mut watch)).await.context(NOT_HANDED_OVER)??;
                return Ok(timeout(LEAVE_TIMEOUT, stores.commits.leave(me)).await.context(NOT_HANDED_OVER)??);
            }
        }
        tracing::warn!(epoch = %me, "expelled; dropping what was not saved, and joining again");
        metrics.fenced.inc();
        metrics.show_stats(Default::default());
        readiness.set(false);
    }
}

impl Membership<'_> {
    /// Ends when the shard has been fenced, or has left.
    async fn run(
        &mut self,
        link_events: &mut mpsc::Receiver<LinkEvent>,
        watch: &mut impl FnMut(&Self, &PollResult),
    ) -> Result<(), StoreError> {
        let mut alarm = pin!(sleep(Duration::ZERO));
        while !self.shard.has_left() {
            timed("timers and commit", || self.shard.advance(self.clock.now()));
            timed("replies", || self.act());
            let deadline = self.clock.instant_of(self.shard.deadline());
            if deadline != alarm.deadline() || alarm.is_elapsed() {
                alarm.as_mut().reset(deadline);
            }
            tokio::select! {
                biased;
                Some(finished) = self.tasks.join_next() => match finished.expect("a task of the shard panicked")? {
                    Finished::Commit(CommitResult::Fenced, _) => return Ok(()),
                    Finished::Commit(CommitResult::Saved(accepted), began) => {
                        self.metrics.commit.observe(began.elapsed().as_secs_f64());
                        self.handle("saved", Event::Saved(accepted));
                        self.act();
                        // The replies go out before the next commit is put together.
                        tokio::task::yield_now().await;
                    }
                    Finished::Poll(polled) => {
                        watch(self, &polled);
                        self.apply_poll(polled);
                    }
                    Finished::Load(event) => self.handle("loaded", event),
                },
                Some(event) = link_events.recv(), if !self.shard.is_full() => self.handle_link_event(event),
                () = &mut alarm => {}
            }
            for _ in 0..link_events.len() {
                let Some(event) = (!self.shard.is_full()).then(|| link_events.try_recv().ok()).flatten() else { break };
                self.handle_link_event(event);
            }
        }
        Ok(())
    }

    fn handle(&mut self, handler: &'static str, event: Event) {
        timed(handler, || self.shard.handle(event, self.clock.now()));
    }

    fn handle_link_event(&mut self, event: LinkEvent) {
        match event {
            LinkEvent::Opened(link, outgoing) => {
                self.links.open(link, outgoing);
                self.handle("link", Event::LinkOpened(link));
            }
            LinkEvent::Closed(link) => {
                self.links.close(link);
                self.handle("link", Event::LinkClosed(link));
            }
            LinkEvent::Frame(link, frame) => timed("requests", || self.read_frame(link, &frame)),
        }
    }

    fn read_frame(&mut self, link: Link, mut frame: &[u8]) {
        let arrived_at = self.clock.now();
        while !frame.is_empty() {
            match codec::decode_next(&mut frame) {
                Ok(message) => self.shard.handle(Event::Received(link, message), arrived_at),
                Err(error) => {
                    tracing::error!(%error, "closing a link");
                    return self.links.close(link);
                }
            }
        }
    }

    fn apply_poll(&mut self, polled: PollResult) {
        if self.clock.follow(polled.time) {
            self.handle("clock", Event::ClockStepped);
        }
        self.metrics.show_queues(polled.queue_depths);
        let (has_messages, has_more) = (!polled.inboxes.is_empty(), polled.inboxes.iter().any(|inbox| inbox.has_more));
        let last = PollResult {
            roster: polled.roster.clone(),
            roster_version: polled.roster_version,
            ..PollResult::default()
        };
        self.handle("inbox", Event::PollResult(polled));
        let is_behind = has_more || (has_messages && !self.shard.has_room_for_messages());
        let pause = Duration::from_millis(if is_behind { 2 } else { POLL_MS });
        let (store, me) = (self.stores.polls.clone(), self.me);
        self.tasks.spawn(async move {
            sleep(pause).await;
            Store::retry_until_ok(|| store.poll(me, &last)).await.map(Finished::Poll)
        });
        if self.counted_at.elapsed() > STATS_EVERY {
            self.counted_at = Instant::now();
            self.metrics.show_stats(timed("stats", || self.shard.stats()));
        }
    }

    fn act(&mut self) {
        for output in self.shard.outputs() {
            match output {
                Output::Send(link, message) => self.links.send(link, &message),
                Output::Broadcast(message) => self.links.broadcast(&message),
                Output::Close(link) => self.links.close(link),
                Output::Closed(due) => {
                    self.metrics.close_lateness.observe(self.clock.instant_of(due).elapsed().as_secs_f64())
                }
                Output::Counted(counts) => self.metrics.count_bids(counts),
                Output::Commit(commit) => {
                    let (store, me, began) = (self.stores.commits.clone(), self.me, Instant::now());
                    self.tasks.spawn(async move { Ok(Finished::Commit(store.commit(me, *commit).await?, began)) });
                }
                Output::LoadPartition(load, known) => {
                    let store = self.stores.loads.clone();
                    self.tasks.spawn(async move {
                        Ok(Finished::Load(Event::PartitionLoaded(
                            load,
                            store.load_partition(load.partition, known).await?,
                        )))
                    });
                }
                Output::LoadLog(load, mut folded) => {
                    let store = self.stores.loads.clone();
                    self.tasks.spawn(async move {
                        store.catch_up_with_retries(&mut folded).await?;
                        Ok(Finished::Load(Event::LogLoaded(load, folded)))
                    });
                }
            }
        }
        self.links.flush();
    }
}
