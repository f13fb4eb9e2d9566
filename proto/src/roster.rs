//! Who is in the cluster, and who owns what.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};

use crate::{ClientId, LotNumber, SaleId, Timestamp, ids::short_hash, terms::Format};

/// How often a process saves a sign of life.
pub const HEARTBEAT_MS: u64 = 250;
/// How often a process looks in Redis for news.
pub const POLL_MS: u64 = 25;
/// A shard or gateway that shows no sign of life for this long is expelled.
pub const LEASE_MS: u64 = 1_500;

/// One membership of the cluster. Never given twice, so it is also the fencing token: a process that was expelled
/// can write nothing more under it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Epoch(pub u64);

impl fmt::Display for Epoch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Partition(pub u16);

impl Partition {
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// The number of partitions, fixed when a house's data is created, with the hash that maps to them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Partitions(pub u16);

impl Partitions {
    pub const DEFAULT: Self = Self(64);

    pub fn all(self) -> impl Iterator<Item = Partition> {
        (0..self.0).map(Partition)
    }

    pub fn of_sale(self, sale: &SaleId) -> Partition {
        self.of_name(sale.as_str())
    }

    pub fn of_client(self, client: &ClientId) -> Partition {
        self.of_name(&format!("@client/{client}"))
    }

    pub fn of_consignment(self, consignment: crate::stock::ConsignmentId) -> Partition {
        self.of_name(&format!("@consignment/{consignment}"))
    }

    pub fn of_house(self) -> Partition {
        self.of_name("@house")
    }

    /// Lots that run one at a time stay with their sale, so that closing one and calling the next is one commit.
    pub fn of_lot(self, sale: &SaleId, format: Format, lot: &LotNumber) -> Partition {
        match format {
            Format::Timed => self.of_name(&format!("{sale}/{lot}")),
            Format::Live | Format::Clerked => self.of_sale(sale),
        }
    }

    fn of_name(self, name: &str) -> Partition {
        Partition((u64::from_le_bytes(short_hash(name.as_bytes())) % u64::from(self.0)) as u16)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Gateway,
    Shard,
    Worker,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Gateway => "gateway",
            Self::Shard => "shard",
            Self::Worker => "worker",
        }
    }

    /// Workers run at the lowest priority and hold up no bid, so they get longer.
    pub fn lease_ms(self) -> u64 {
        if self == Self::Worker { 4 * LEASE_MS } else { LEASE_MS }
    }

    /// The longest that a process drains after SIGTERM. Each role divides this among the steps of its stop.
    pub const fn stop_ms(self) -> u64 {
        match self {
            Self::Gateway => 2_600,
            Self::Shard => 16_000,
            Self::Worker => 6_000,
        }
    }

    /// The least that a supervisor waits between SIGTERM and SIGKILL. On a busy machine a drain ends late.
    pub const fn kill_after_ms(self) -> u64 {
        self.stop_ms() + 2_000
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct NodeInfo {
    pub role: Role,
    pub pid: u32,
    /// The same for all processes on one kernel, in containers too.
    pub host: String,
    pub metrics_url: String,
    /// Where gateways reach a shard.
    pub link_address: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Node {
    pub info: NodeInfo,
    /// A shard that is handing its partitions over.
    pub leaving: bool,
    /// The version of the sales that a gateway has applied.
    pub sales_seen: u64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Assignment {
    pub owner: Option<Epoch>,
    /// A shard that has loaded the partition and waits for the owner to let go.
    pub successor: Option<Epoch>,
    /// The last sign of life of the owner before.
    pub vacated_at: Option<Timestamp>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Roster {
    pub nodes: BTreeMap<Epoch, Node>,
    /// By partition.
    pub assignments: Vec<Assignment>,
}

impl Roster {
    pub fn with_role(&self, role: Role) -> impl Iterator<Item = (Epoch, &Node)> {
        self.nodes.iter().filter(move |(_, node)| node.info.role == role).map(|(&epoch, node)| (epoch, node))
    }

    pub fn owned_by(&self, shard: Epoch) -> usize {
        self.assignments.iter().filter(|assignment| assignment.owner == Some(shard)).count()
    }
}
