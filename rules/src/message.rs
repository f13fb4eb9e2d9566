//! What sales, lots, clients and workers tell each other. Between partitions these wait in an inbox.

use std::sync::Arc;

use gavel_proto::{
    BidderId, ClientId, LotNumber, Money, Paddle, Refusal, SaleId, Timestamp,
    action::{Actor, LotInstruction},
    job::{Completion, JobId},
    lot::LotState,
    process::ClientOrder,
    stock::ConsignmentId,
};
use serde::{Deserialize, Serialize};

use crate::{
    account::AccountMessage,
    client::{Field, Inheritance, Merged},
    lot::{BidRules, Opening},
    stock::StockMessage,
};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Message {
    /// For a sale's lots in the receiving partition, which confirms it if asked to.
    ToLots {
        sale: SaleId,
        order: Order,
        confirm: bool,
    },
    ToSale {
        sale: SaleId,
        report: Report,
    },
    ToClient {
        client: ClientId,
        news: MergeMessage,
        by: Actor,
    },
    ToAccount {
        client: ClientId,
        news: AccountMessage,
        by: Actor,
    },
    FromProcess {
        client: ClientId,
        order: ClientOrder,
        by: Actor,
    },
    ToConsignment {
        consignment: ConsignmentId,
        news: StockMessage,
        by: Actor,
    },
}

impl Message {
    /// The client whose log it is for.
    pub fn client(&self) -> Option<&ClientId> {
        match self {
            Self::ToClient { client, .. } | Self::ToAccount { client, .. } | Self::FromProcess { client, .. } => {
                Some(client)
            }
            Self::ToLots { .. } | Self::ToSale { .. } | Self::ToConsignment { .. } => None,
        }
    }

    /// Whether it should wait for a damaged log to be mended. By then an order's process has ended without it.
    pub fn outlasts_damage(&self) -> bool {
        !matches!(self, Self::FromProcess { order, .. } if !matches!(order, ClientOrder::Release | ClientOrder::Block))
    }
}

/// Between clients that have been merged.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MergeMessage {
    Absorb(Merged),
    /// Only format 2 sent this. It is taken as `Absorb`.
    PassedOn {
        merged: Merged,
        lowest: ClientId,
    },
    Erase,
    /// It comes just before `Absorb`. It holds personal details, and so is apart from what the log keeps.
    Inherit(Arc<Inheritance>),
}

/// What a client tells each sale in which they have a place.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClientMessage {
    Blocked(bool),
    Amended(Vec<(Field, Option<String>)>),
    Erased,
    TaxExempt(bool),
    /// All that are theirs, so that they cannot bid on their own lots.
    SellerCodes(Vec<String>),
    Retired(bool),
    /// This bidder stays in place of that retired one, whose limits still hold.
    Replaces(BidderId),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    List {
        rules: BidRules,
        lots: Vec<(LotNumber, Opening)>,
    },
    Call(LotNumber),
    Pause,
    Resume,
    Postpone {
        ms: u64,
    },
    /// Pauses, and says whether any lot has a bid.
    Recall,
    Unlist,
    Discard,
    /// The start has changed. Asks who has bid, so that they are told, together with those who are `booked` to be rung.
    FindBidders {
        booked: Vec<Paddle>,
    },
    /// An action that the sale makes, or has had to clear with the lot's consignments.
    Act {
        lot: LotNumber,
        instruction: Arc<LotInstruction>,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Report {
    Confirmed,
    Result {
        lot: LotNumber,
        result: LotResult,
    },
    StillOutbid {
        lot: LotNumber,
        price: Money,
        paddles: Vec<Paddle>,
    },
    Done {
        job: JobId,
        completion: Completion,
    },
    /// The house has been restored from a backup, or goes on after a loss.
    Restored,
    FromClient {
        bidder: BidderId,
        news: ClientMessage,
        by: Actor,
    },
    Watched {
        client: ClientId,
        lot: LotNumber,
        closes_at: Option<Timestamp>,
    },
    /// Answers a recall, before its confirmation.
    HasBids,
    /// How an amended lot stood when it was unlisted.
    Amended {
        lot: LotNumber,
        start: Money,
        reserve: Option<Money>,
        /// Only if that was amended too.
        closes_at: Option<Timestamp>,
    },
    /// Some of those who must be told of a new start.
    Bidders(Vec<Paddle>),
    /// Answers a hold or an action, before its confirmation.
    Refused(Refusal),
}

/// Sent when a lot closes, reopens or gets a new result. `seq` tells the newer of two.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct LotResult {
    pub seq: u64,
    pub state: LotState,
    /// The buyer and the hammer price.
    pub sold: Option<(Paddle, Money)>,
}
