//! Messages between a gateway and a shard.

use serde::{Deserialize, Serialize};

use crate::{
    ClientId, LotKey, Paddle, Refusal, SaleId, Timestamp,
    action::{Actor, LotInstruction},
    bid::{Bid, Verdict},
    client::ClientCommand,
    codec::AsJson,
    house::HouseCommand,
    lot::{LotSummary, LotView, Standing},
    replication::Position,
    roster::Partition,
    sale::SaleCommand,
    stock::{ConsignmentCommand, ConsignmentId},
};

/// Raise it with any change to these messages: they are read by position, so two versions must never talk.
pub const PROTOCOL_VERSION: u32 = 6;

/// Pairs a reply with its request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Ticket(pub u64);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum ToShard<R = Request> {
    /// Generic, so that a gateway can send a request that it keeps.
    Request(R),
    /// Answers a probe: this gateway was serving its bidders at that time.
    Echo(Timestamp),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    pub ticket: Ticket,
    pub partition: Partition,
    pub command: Command,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Command {
    Bid(LotKey, Bid),
    Lot(LotKey, AsJson<LotInstruction>),
    Sale(SaleId, AsJson<SaleCommand>, Actor),
    Client(ClientId, AsJson<ClientCommand>, Actor),
    House(AsJson<HouseCommand>, Actor),
    Consignment(ConsignmentId, AsJson<ConsignmentCommand>, Actor),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum ToGateway {
    Reply(Ticket, Reply),
    Changed(Box<LotChange>),
    /// A sale's log has grown, or a token has been withdrawn.
    SalesChanged,
    Probe(Timestamp),
    /// With replicas: what follows was saved at this position.
    Saved(Position),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reply {
    Bid(Verdict),
    Lot(Box<LotSummary>),
    Done,
    Refused(Box<Refusal>),
    /// Not looked at: the partition has moved, or the sale or lot is not ready for it. Ask again.
    Again,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LotChange {
    pub key: LotKey,
    pub view: LotView,
    /// Bidders whose standing someone else has changed, and what it is now.
    pub concerns: Vec<(Paddle, Standing)>,
}
