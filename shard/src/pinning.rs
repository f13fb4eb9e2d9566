//! A core for each shard. The shards of one host take its cores in the order in which they joined, so none needs an
//! index, and none needs a claim that could outlive it.

use gavel_proto::roster::{Epoch, Role, Roster};
use nix::{
    sched::{CpuSet, sched_getaffinity, sched_setaffinity},
    unistd::Pid,
};

const THIS_THREAD: Pid = Pid::from_raw(0);

pub struct Pinning {
    /// Highest first: the kernel does more of its own work on the low ones.
    allowed: Vec<usize>,
    core: Option<usize>,
}

impl Pinning {
    pub fn new() -> nix::Result<Self> {
        let mask = sched_getaffinity(THIS_THREAD)?;
        Ok(Self {
            allowed: (0..CpuSet::count()).rev().filter(|&core| mask.is_set(core) == Ok(true)).collect(),
            core: None,
        })
    }

    pub fn follow(&mut self, roster: &Roster, me: Epoch) {
        let Some(own) = roster.nodes.get(&me) else { return };
        let elders =
            roster.with_role(Role::Shard).filter(|(epoch, node)| *epoch < me && node.info.host == own.info.host);
        let core = self.allowed[elders.count() % self.allowed.len()];
        if self.core.replace(core) != Some(core) {
            let mut mask = CpuSet::new();
            match mask.set(core).and_then(|()| sched_setaffinity(THIS_THREAD, &mask)) {
                Ok(()) => tracing::info!(core, "pinned"),
                Err(error) => tracing::warn!(core, %error, "cannot pin the loop"),
            }
        }
    }
}
