//! Deals faults in bursts of up to three at once, and mends each burst before the next.

use std::{collections::BTreeMap, net::SocketAddr, time::Duration};

use nix::sys::signal::Signal;
use rand::{Rng, SeedableRng, rngs::StdRng, seq::SliceRandom};

use gavel_cluster_tests::{Cluster, Pid, Role};

/// Dealt as a shuffled pack, so that even a short run has one of each.
const FAULTS: [Fault; 12] = [
    Fault::Signal(Role::Shard, Signal::SIGKILL),
    Fault::Signal(Role::Shard, Signal::SIGSTOP),
    Fault::Signal(Role::Shard, Signal::SIGTERM),
    Fault::Signal(Role::Gateway, Signal::SIGKILL),
    Fault::Signal(Role::Gateway, Signal::SIGSTOP),
    Fault::Signal(Role::Gateway, Signal::SIGTERM),
    Fault::Signal(Role::Worker, Signal::SIGKILL),
    Fault::Signal(Role::Worker, Signal::SIGSTOP),
    Fault::Signal(Role::Worker, Signal::SIGTERM),
    Fault::Redis(Signal::SIGKILL),
    Fault::Redis(Signal::SIGSTOP),
    Fault::NewShard,
];

#[derive(Debug, Clone, Copy)]
enum Fault {
    Signal(Role, Signal),
    Redis(Signal),
    NewShard,
}

#[derive(Debug, Clone, Copy)]
struct Node {
    role: Role,
    pid: Pid,
    /// A gateway comes back where its clients know it.
    address: Option<SocketAddr>,
}

/// What the present burst has done.
#[derive(Default)]
struct Harm {
    nodes: Vec<(Node, Signal)>,
    redis: Option<Signal>,
}

pub struct Injector<'a> {
    cluster: &'a mut Cluster,
    dice: StdRng,
    sound: Vec<Node>,
    pub dealt: BTreeMap<String, usize>,
}

impl<'a> Injector<'a> {
    pub async fn new(cluster: &'a mut Cluster, seed: u64) -> Self {
        let mut sound = Vec::new();
        for role in Role::ALL {
            // Gateways were started in the order of their addresses.
            let (listed, mut addresses) = (cluster.nodes(role).await, cluster.addresses.iter().copied());
            let pids = cluster.processes.iter().map(|it| it.pid()).filter(|&pid| listed.iter().any(|it| it.pid == pid));
            sound.extend(pids.map(|pid| Node {
                role,
                pid,
                address: addresses.next().filter(|_| role == Role::Gateway),
            }));
        }
        Self { cluster, dice: StdRng::seed_from_u64(seed), sound, dealt: BTreeMap::new() }
    }

    pub async fn inject(&mut self, count: u64) {
        let (mut pack, mut left) = (Vec::new(), count);
        while left > 0 {
            self.wait(500..1_500).await;
            self.assert_none_died_unbidden();
            let mut harm = Harm::default();
            for _ in 0..self.dice.random_range(1..=3).min(left) {
                if pack.is_empty() {
                    pack = FAULTS.to_vec();
                    pack.shuffle(&mut self.dice);
                }
                let Some(fault) = pack.pop_if(|fault| self.deal(*fault, &mut harm).is_some()) else { break };
                println!("{} {fault:?}", gavel_cluster_tests::now_ms());
                *self.dealt.entry(format!("{fault:?}")).or_default() += 1;
                left -= 1;
                self.wait(0..300).await;
            }
            // Some faults end within a lease, and some outlast it.
            self.wait(0..2_800).await;
            self.mend(harm).await;
        }
    }

    pub fn assert_none_died_unbidden(&self) {
        let dead: Vec<&Node> = self.sound.iter().filter(|node| !node.pid.is_alive()).collect();
        assert!(dead.is_empty(), "{dead:?} died with no signal");
    }

    /// `None` if this burst has left nothing for the fault to strike.
    fn deal(&mut self, fault: Fault, harm: &mut Harm) -> Option<()> {
        match fault {
            Fault::Signal(role, signal) => {
                self.sound.shuffle(&mut self.dice);
                let node = self.sound.remove(self.sound.iter().position(|node| node.role == role)?);
                node.pid.signal(signal);
                harm.nodes.push((node, signal));
            }
            Fault::Redis(_) if harm.redis.is_some() => return None,
            Fault::Redis(signal) => self.cluster.redis_pid().signal(*harm.redis.insert(signal)),
            Fault::NewShard => self.start(Role::Shard, None),
        }
        Some(())
    }

    async fn mend(&mut self, harm: Harm) {
        match harm.redis {
            Some(Signal::SIGSTOP) => self.cluster.redis_pid().thaw(),
            Some(_) => {
                Pid::await_all_gone(&[self.cluster.redis_pid()]).await;
                self.cluster.start_redis().await;
            }
            None => {}
        }
        let (frozen, ended): (Vec<_>, Vec<_>) = harm.nodes.into_iter().partition(|(_, it)| *it == Signal::SIGSTOP);
        for (node, _) in frozen {
            node.pid.thaw();
            self.sound.push(node);
        }
        for (node, _) in ended {
            Pid::await_all_gone(&[node.pid]).await;
            self.cluster.processes.retain(|process| process.pid() != node.pid);
            let shards = self.sound.iter().filter(|it| it.role == Role::Shard).count();
            if node.role != Role::Shard || shards < self.cluster.plan.shards {
                self.start(node.role, node.address);
            }
        }
        for index in 0..self.cluster.addresses.len() {
            self.cluster.gateway(index).await_status("/readyz", 200).await;
        }
    }

    fn start(&mut self, role: Role, address: Option<SocketAddr>) {
        let mut command = self.cluster.command(role);
        command.args(address.map(|address| format!("--listen={address}")));
        self.sound.push(Node { role, pid: self.cluster.run(role.name(), command), address });
    }

    async fn wait(&mut self, ms: std::ops::Range<u64>) {
        tokio::time::sleep(Duration::from_millis(self.dice.random_range(ms))).await;
    }
}
