//! Joining the cluster, staying in it, and learning what has changed.

use std::{collections::BTreeMap, sync::Arc};

use gavel_proto::{
    Timestamp,
    codec::to_json,
    roster::{Epoch, Node, NodeInfo, Partition, Roster, Tenure},
};

use crate::{Store, StoreError, scripts};

/// A poll brings no more of the inboxes than one handler should take on.
const MESSAGES_IN_A_POLL: usize = 64;
const BYTES_IN_A_POLL: usize = 128 << 10;

type Numbers<K> = BTreeMap<K, u64>;
type StoredRoster = (BTreeMap<u64, String>, Numbers<u64>, Numbers<u64>, Numbers<u16>, Numbers<u16>, Numbers<u16>);
type StoredInbox = (u16, u64, Vec<Vec<u8>>, usize);
type StoredNews = (u64, u64, u64, Numbers<u64>, Option<StoredRoster>, Vec<StoredInbox>, (usize, usize));

/// The cluster at one moment.
#[derive(Debug, Clone, Default)]
pub struct News {
    /// Redis's clock, or the latest time that any owner has saved if that is later.
    pub time: Timestamp,
    pub roster: Arc<Roster>,
    pub roster_version: u64,
    /// Rises with each sign of life.
    pub beats: BTreeMap<Epoch, u64>,
    pub sales_version: u64,
    /// Those of the asker's inboxes that are not empty.
    pub inboxes: Vec<Inbox>,
    pub queue_depths: [usize; 2],
}

#[derive(Debug, Clone)]
pub struct Inbox {
    pub partition: Partition,
    /// How many messages came before these.
    pub consumed: u64,
    pub messages: Vec<Vec<u8>>,
    pub has_more: bool,
}

impl Store {
    pub async fn join(&self, info: &NodeInfo) -> Result<Epoch, StoreError> {
        let mut call = scripts::JOIN.call();
        call.arg(to_json(info));
        Self::persist(|| self.run(&scripts::JOIN, &call)).await.map(Epoch)
    }

    pub async fn leave(&self, epoch: Epoch) -> Result<(), StoreError> {
        self.run(&scripts::LEAVE, scripts::LEAVE.call().arg(epoch.0)).await
    }

    /// A gateway's or a worker's sign of life. False if it has been expelled.
    pub async fn beat(&self, epoch: Epoch, sales_seen: u64) -> Result<bool, StoreError> {
        self.run(&scripts::BEAT, scripts::BEAT.call().arg(epoch.0).arg(sales_seen)).await
    }

    /// The roster is fetched only if it has changed since `last`.
    pub async fn poll(&self, epoch: Epoch, last: &News) -> Result<News, StoreError> {
        let mut call = scripts::POLL.call();
        call.arg(epoch.0).arg(last.roster_version).arg(MESSAGES_IN_A_POLL).arg(BYTES_IN_A_POLL);
        let (time, roster_version, sales_version, beats, roster, inboxes, depths): StoredNews =
            self.run(&scripts::POLL, &call).await?;
        let inbox = |(partition, consumed, messages, left): StoredInbox| Inbox {
            partition: Partition(partition),
            consumed,
            messages,
            has_more: left > 0,
        };
        Ok(News {
            time: Timestamp(time),
            roster: roster.map_or_else(|| last.roster.clone(), |stored| Arc::new(self.roster(stored))),
            roster_version,
            beats: beats.into_iter().map(|(epoch, beats)| (Epoch(epoch), beats)).collect(),
            sales_version,
            inboxes: inboxes.into_iter().map(inbox).collect(),
            queue_depths: depths.into(),
        })
    }

    fn roster(&self, (nodes, leaving, seen, owners, heirs, vacated): StoredRoster) -> Roster {
        let node = |(epoch, info): (u64, String)| {
            let (leaving, sales_seen) = (leaving.contains_key(&epoch), seen.get(&epoch).copied().unwrap_or(0));
            Some((Epoch(epoch), Node { info: serde_json::from_str(&info).ok()?, leaving, sales_seen }))
        };
        let tenure = |Partition(partition)| Tenure {
            owner: owners.get(&partition).copied().map(Epoch),
            heir: heirs.get(&partition).copied().map(Epoch),
            vacated_at: vacated.get(&partition).copied().map(Timestamp),
        };
        Roster {
            nodes: nodes.into_iter().filter_map(node).collect(),
            tenures: self.partitions().all().map(tenure).collect(),
        }
    }
}
