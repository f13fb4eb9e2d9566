//! What staff may do to a lot or a sale. Variants without fields keep their braces so that unknown fields are refused.

use serde::{Deserialize, Serialize};

use crate::{
    Amount, ClientId, Invalid, LotNumber, Money, Paddle, Percent, RequestId, StaffId, Timestamp,
    bid::Channel,
    bidder::Entrant,
    catalogue::check_text,
    terms::{LONGEST_INTERVAL_MS, check_time},
};

/// Who made a change.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Actor {
    Admin,
    Clerk(String),
    Staff(StaffId),
    Client(ClientId),
    Site,
    Public,
    /// Gavel itself, making clients of the bidders in stored sales.
    Upgrade,
    /// A sale, posting its documents to an account.
    Sale,
}

impl Actor {
    pub fn name(&self) -> &str {
        match self {
            Self::Admin => "admin",
            Self::Clerk(name) => name,
            Self::Staff(id) => id.as_str(),
            Self::Client(id) => id.as_str(),
            Self::Site => "site",
            Self::Public => "public",
            Self::Upgrade => "upgrade",
            Self::Sale => "sale",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LotInstruction {
    pub actor: Actor,
    pub id: RequestId,
    pub if_seq: Option<u64>,
    pub action: LotAction,
    /// Attached by the gateway: the holder of the paddle that the action names or, for a hammer that names none, the
    /// lot's seller.
    pub entrant: Option<Entrant>,
    /// Attached by the gateway to a hammer: the lot's `discretion_percent`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub discretion: Option<Percent>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
pub enum LotAction {
    FloorBid {
        amount: Money,
        paddle: Option<Paddle>,
        channel: Option<Channel>,
    },
    AbsenteeBid {
        paddle: Paddle,
        amount: Money,
    },
    SetAsk {
        amount: Money,
    },
    FairWarning {},
    Hammer {
        paddle: Option<Paddle>,
        #[serde(default)]
        below_reserve: bool,
    },
    Pass {},
    Withdraw {},
    VoidBid {
        attempt: Option<u64>,
    },
    Amend {
        start: Option<Money>,
        reserve: Option<Money>,
        closes_at: Option<Timestamp>,
    },
    Reopen {},
    Sell {
        paddle: Paddle,
        amount: Money,
    },
    CancelSale {},
}

impl LotInstruction {
    /// Before the gateway has attached anything.
    pub fn new(actor: Actor, id: RequestId, if_seq: Option<u64>, action: LotAction) -> Self {
        Self { actor, id, if_seq, action, entrant: None, discretion: None }
    }
}

impl LotAction {
    /// Whether it would sell, or offer again, a lot that was passed or withdrawn.
    pub fn can_revive_a_lot(&self) -> bool {
        matches!(self, Self::Sell { .. } | Self::Reopen {})
    }

    /// The bidder's paddle that the action names; the room is nobody's.
    pub fn paddle(&self) -> Option<Paddle> {
        match *self {
            Self::FloorBid { paddle, .. } | Self::Hammer { paddle, .. } => paddle.filter(|&it| it != Paddle::ROOM),
            Self::AbsenteeBid { paddle, .. } | Self::Sell { paddle, .. } => Some(paddle),
            _ => None,
        }
    }

    pub fn check(&self) -> Result<(), Invalid> {
        match *self {
            Self::FloorBid { channel: Some(Channel::Online | Channel::Absentee), .. } => {
                Err(Invalid("channel: use \"room\" or \"phone\"".into()))
            }
            Self::FloorBid { amount, .. }
            | Self::AbsenteeBid { amount, .. }
            | Self::SetAsk { amount }
            | Self::Sell { amount, .. } => amount.check_bid("amount"),
            Self::Amend { start: None, reserve: None, closes_at: None } => {
                Err(Invalid("amend: give start, reserve or closes_at".into()))
            }
            Self::Amend { start, reserve, closes_at } => {
                start.iter().try_for_each(|start| start.check_bid("start"))?;
                reserve.iter().try_for_each(|reserve| reserve.check("reserve"))?;
                check_time("closes_at", closes_at)
            }
            _ => Ok(()),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SaleInstruction {
    pub actor: Actor,
    pub id: RequestId,
    pub action: SaleAction,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
pub enum SaleAction {
    Start {},
    /// Calls `lot` out of order, or else the next in the running order.
    Next {
        if_current: Option<LotNumber>,
        lot: Option<LotNumber>,
    },
    Pause {},
    Resume {},
    /// No text takes the announcement down.
    Announce {
        text: Option<String>,
    },
    /// Places a lot behind another, or first.
    Move {
        lot: LotNumber,
        after: Option<LotNumber>,
    },
    Invoice {
        paddle: Paddle,
    },
    Reissue {
        number: String,
    },
    /// Only logs of formats 1 and 2, and their audit trails, hold this and `CancelPayment`.
    RecordPayment {
        number: String,
        method: String,
        paid_at: Option<Timestamp>,
    },
    CancelPayment {
        number: String,
    },
    /// Tries again a document that was set aside.
    RetryInvoice {
        number: String,
    },
    /// Mails a document again, to the buyer's present address.
    ResendMail {
        number: String,
    },
    /// Adds a line to the buyer's next invoice. A discount is negative.
    Charge {
        paddle: Paddle,
        description: String,
        amount: Amount,
        tax_percent: Option<Percent>,
    },
    /// Drops the buyer's charges that are on no invoice yet.
    CancelCharges {
        paddle: Paddle,
    },
    /// Takes lots out of a draft.
    Remove {
        lots: Vec<LotNumber>,
    },
    /// Only while no lot has a bid.
    ReturnToDraft {},
    /// Moves every close of a timed sale later.
    Postpone {
        ms: u64,
    },
    /// The house is to ring this bidder for this lot.
    BookTelephone {
        lot: LotNumber,
        paddle: Paddle,
        /// How far staff may bid for them if they do not answer.
        #[serde(skip_serializing_if = "Option::is_none")]
        cover: Option<Money>,
    },
    CancelTelephone {
        lot: LotNumber,
        paddle: Paddle,
    },
    /// Numbers a draft's lots in their running order, from 1 unless it says otherwise.
    NumberLots {
        from: Option<u32>,
    },
    /// Cancels the sale of each lot that this buyer has neither paid for nor collected, and blocks them.
    Default {
        paddle: Paddle,
    },
}

impl SaleAction {
    pub fn check(&self) -> Result<(), Invalid> {
        match self {
            Self::Announce { text: Some(text) } => check_text("text", text, 0..=1_000),
            Self::RecordPayment { .. } | Self::CancelPayment { .. } => {
                Err(Invalid("action: payments are a client's actions; send pay with an invoice, or reverse".into()))
            }
            Self::Charge { description, amount, .. } => {
                check_text("description", description, 1..=300)?;
                amount.magnitude().check_bid("amount")
            }
            Self::BookTelephone { cover: Some(cover), .. } => cover.check_bid("cover"),
            Self::Postpone { ms } if !(1..=LONGEST_INTERVAL_MS).contains(ms) => {
                Err(Invalid(format!("ms: use 1 to {LONGEST_INTERVAL_MS} milliseconds, which is 30 days")))
            }
            Self::Reissue { number } | Self::RetryInvoice { number } | Self::ResendMail { number } => {
                check_text("number", number, 1..=100)
            }
            _ => Ok(()),
        }
    }
}
