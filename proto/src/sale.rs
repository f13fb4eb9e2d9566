//! What may be shown of a sale, and what its owner may be asked to do.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{
    BidderId, ClientId, LotNumber,
    action::{Actor, LotInstruction, SaleInstruction},
    bidder::BidderPatch,
    catalogue::Entry,
    terms::Terms,
};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SaleState {
    #[default]
    Draft,
    Open,
    Running,
    Paused,
    Ended,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct SaleView {
    pub seq: u64,
    pub state: SaleState,
    pub current: Option<LotNumber>,
    pub announcement: Option<String>,
}

/// Each is safe to send twice, since a gateway repeats what a lost owner did not answer.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SaleCommand {
    SetTerms(Box<Terms>),
    /// One slice of an import. Nothing shows until the import is adopted.
    Stage {
        import: u64,
        offset: usize,
        entries: Vec<Arc<Entry>>,
    },
    /// Adopts all `entries` of an import that was planned against `revision`, with a new running order if it has one.
    Adopt {
        import: u64,
        revision: u64,
        entries: usize,
        order: Option<Vec<LotNumber>>,
    },
    /// Asks the consignments for the items that `purpose` needs, and carries it out if they all agree. The sale remembers
    /// the outcome under `ticket`.
    Hold {
        ticket: u64,
        by: Actor,
        purpose: HoldPurpose,
    },
    /// The action `default`, with the lots that the gateway has found unpaid and uncollected.
    Default {
        instruction: SaleInstruction,
        lots: Vec<LotNumber>,
    },
    Register {
        bidders: Vec<BidderPatch>,
        by_site: bool,
        /// For each new bidder whose client has another id.
        clients: Vec<(BidderId, ClientId)>,
    },
    /// Names the clients of bidders of format 1. It is not logged: a later owner reads them beside the log.
    Link(Vec<(BidderId, ClientId)>),
    /// Registers a client who asked for a paddle, unless they have it, and notes that they accept the conditions.
    Admit {
        bidder: BidderPatch,
        conditions: usize,
        client: Option<ClientId>,
    },
    /// Notes that staff have been given links with which to bid as these paddles.
    NoteLinks(Vec<crate::Paddle>),
    /// Sends again every letter that has failed.
    RetryMail,
    Open,
    Act(SaleInstruction),
    /// Ends all change to a sale that has ended and owes nothing, so that it can be archived.
    Seal,
}

/// What could put an item on offer, and so must first hold it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HoldPurpose {
    /// As [`SaleCommand::Adopt`].
    Import {
        import: u64,
        revision: u64,
        entries: usize,
        order: Option<Vec<LotNumber>>,
    },
    Action {
        lot: LotNumber,
        instruction: LotInstruction,
    },
}
