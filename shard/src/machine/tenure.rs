//! Taking partitions and letting them go. The heir loads a partition while its owner still serves it, claims it, and
//! after the owner's last commit reads only what is new.

use gavel_proto::roster::{Partition, Tenure};
use gavel_store::ledger::Ledger;

use super::{
    Load, Output, Shard, balance,
    estate::{Desk, Estate, Parked},
};

pub(super) enum Holding {
    Absent,
    Incoming(Incoming),
    Owned(Box<Estate>),
    /// Let go in this commit. News from before it still shows this shard as the owner.
    Released(u64),
}

pub(super) struct Incoming {
    stage: Stage,
    /// Requests from gateways that learnt of the move first.
    pub parked: Parked,
}

enum Stage {
    /// Only a load that began after this shard became the owner is complete.
    Loading { load: Load, as_owner: bool },
    /// With the commit that last claimed it.
    Loaded { ledgers: Vec<Ledger>, claimed_in: u64 },
}

impl Holding {
    pub fn estate(&self) -> Option<&Estate> {
        if let Self::Owned(estate) = self { Some(estate) } else { None }
    }

    pub fn estate_mut(&mut self) -> Option<&mut Estate> {
        if let Self::Owned(estate) = self { Some(estate) } else { None }
    }
}

impl Shard {
    pub(super) fn follow_roster(&mut self) {
        let roster = self.news.roster.clone();
        let plan = balance::plan(&roster);
        for ((partition, tenure), planned) in self.partitions.all().zip(&roster.tenures).zip(plan) {
            let has_heir = tenure.heir.is_some_and(|heir| heir != self.me && roster.nodes.contains_key(&heir));
            let must_go = has_heir || (self.leaving && planned.is_none());
            self.follow(partition, tenure, planned == Some(self.me) && !self.leaving, must_go);
        }
    }

    pub(super) fn partition_loaded(&mut self, loaded: Load, ledgers: Vec<Ledger>) {
        let holding = &mut self.holdings[loaded.partition.index()];
        let Holding::Incoming(incoming) = holding else { return };
        match incoming.stage {
            Stage::Loading { load, as_owner: false } if load == loaded => {
                incoming.stage = Stage::Loaded { ledgers, claimed_in: 0 };
            }
            Stage::Loading { load, as_owner: true } if load == loaded => {
                let vacated_at = self.news.roster.tenures[load.partition.index()].vacated_at;
                let mut estate = Estate::inherit(load.partition, ledgers, vacated_at, &mut self.desk);
                incoming.parked.take().for_each(|asked| estate.take(asked, &mut self.desk));
                *holding = Holding::Owned(Box::new(estate));
            }
            _ => {}
        }
    }

    /// Drops the partitions that the commit being made releases. Their records have been sealed into it.
    pub(super) fn let_go(&mut self) {
        for partition in self.desk.batch.commit.releases.clone() {
            let released = Holding::Released(self.commits);
            if let Holding::Owned(estate) = std::mem::replace(&mut self.holdings[partition.index()], released) {
                estate.turn_away_waiting(&mut self.desk);
            }
        }
    }

    fn follow(&mut self, partition: Partition, tenure: &Tenure, wanted: bool, must_go: bool) {
        let (desk, holding) = (&mut self.desk, &mut self.holdings[partition.index()]);
        let (is_owner, is_heir) = (tenure.owner == Some(self.me), tenure.heir == Some(self.me));
        let commits_seen = self.news.beats.get(&self.me).copied().unwrap_or(0);
        match holding {
            Holding::Owned(_) if must_go && !desk.batch.commit.releases.contains(&partition) => {
                desk.batch.commit.releases.push(partition);
            }
            Holding::Released(commit)
                if commits_seen >= *commit && self.in_flight.as_ref().is_none_or(|_| self.commits > *commit) =>
            {
                *holding = Holding::Absent;
            }
            Holding::Absent if is_owner || wanted => {
                let stage = load(partition, Vec::new(), is_owner, desk);
                *holding = Holding::Incoming(Incoming { stage, parked: Parked::default() });
            }
            Holding::Incoming(Incoming { stage, parked }) => match stage {
                Stage::Loaded { ledgers, .. } if is_owner => {
                    *stage = load(partition, std::mem::take(ledgers), true, desk)
                }
                Stage::Loaded { claimed_in, .. } if is_heir || commits_seen < *claimed_in => {}
                Stage::Loaded { claimed_in, .. } if wanted => {
                    *claimed_in = self.commits + 1;
                    desk.batch.commit.claims.push(partition);
                }
                _ if is_owner || wanted => {}
                _ => {
                    parked.turn_away(desk);
                    *holding = Holding::Absent;
                }
            },
            Holding::Owned(_) | Holding::Released(_) | Holding::Absent => {}
        }
    }
}

fn load(partition: Partition, known: Vec<Ledger>, as_owner: bool, desk: &mut Desk) -> Stage {
    let load = desk.new_load(partition);
    desk.outputs.push(Output::LoadPartition(load, known));
    Stage::Loading { load, as_owner }
}
