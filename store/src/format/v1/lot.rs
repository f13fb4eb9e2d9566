//! A lot's log and summary. All but what is inside `AsJson` is stored by position.

use gavel_proto::{BidderKey, Money, Paddle, RequestId, Timestamp, action, bid, bidder, codec::AsJson, lot};
use gavel_rules::lot as rules;

use super::{Format, Increments};
use crate::format::{FromLive, IntoLive};

superseded_structs! {
    LotRecord = rules::LotRecord { at: Timestamp, event: LotEvent, after: Option<Position> }
    Acted = rules::Acted { instruction: LotInstruction, rostrum: Rostrum, effect: Effect }
    LotInstruction = action::LotInstruction {
        actor: Actor, id: RequestId, if_seq: Option<u64>, action: LotAction, entrant: Option<Entrant>,
    } + discretion
    Bid = bid::Bid { id: RequestId, bidder: BidderKey, entrant: Option<Entrant>, amount: Money, max: bool }
    Entrant = bidder::Entrant { paddle: Paddle, approved: bool, bid_limit: Option<Money> } + credit + is_seller
    LotSummary = lot::LotSummary { view: LotView, start: Money, reserve: Option<Money>, top: Option<Money> } + book
    Listing = rules::Listing { rules: BidRules, opening: Opening }
    BidRules = rules::BidRules {
        format: Format, increments: Increments, decimals: u32, countdown_ms: u64, self_outbid: bool,
    } + book + waits_for_hammer
}

superseded_enums! {
    LotEvent = rules::LotEvent {
        Listed(listing: AsJson<Listing>),
        Bid { bid: Bid, outcome: Outcome, counted: Money },
        Acted(acted: AsJson<Acted>),
        Called,
        TimeUp,
        Paused,
        Resumed,
        Outage { ms: u64 },
        Reminded { paddles: Vec<Paddle> },
        Abandoned(abandoned: AsJson<(Listing, LotInstruction)>),
    }
    Actor = action::Actor { Admin, Clerk(name: String) }
    Outcome = bid::Outcome { Accepted, Outbid, Rejected(reason: Reason), Retry(reason: Reason) }
    Reason = bid::Reason {
        TooLow, AlreadyLeading, BelowOwnMaximum, NotOpen, Paused, Closed, OverLimit, NotApproved, IdReused, UnknownLot,
        RateLimited, Busy, Damaged,
    }
    Effect = rules::Effect {
        Done,
        Bid { outcome: Outcome, counted: Money },
        Voided { attempt: u64, lapsed: Vec<u64> },
        Refused(refusal: Refusal),
    }
}

stored_structs! {
    Position = rules::Position {
        seq: u64, state: LotState, contest: Contest, clock: Clock, fair_warning: bool, paused: bool,
    }
    Contest = rules::Contest { lead: Option<Lead>, ask: Money, reserve: Option<Money>, bids: u64 }
    Lead = rules::Lead { paddle: Paddle, price: Money, top: Money }

    LotView = lot::LotView {
        seq: u64, state: LotState, price: Option<Money>, ask: Money, leader: Option<Paddle>, bids: u64,
        reserve_met: bool, closes_at: Option<Timestamp>, remaining_ms: Option<u64>, fair_warning: bool,
    }

    Opening = rules::Opening { start: Money, reserve: Option<Money>, closes_at: Option<Timestamp>, paused: bool }
    Rostrum = rules::Rostrum { is_current: bool, paused: bool }
}

stored_enums! {
    LotState = lot::LotState { Upcoming, Open, Sold, Passed, Withdrawn, AwaitingPaddle }
    Clock = rules::Clock { Off, ClosesAt(time: Timestamp), Held { remaining_ms: u64 } }

    Channel = bid::Channel { Online, Room, Phone, Absentee }
    #[serde(tag = "action")]
    LotAction = action::LotAction {
        FloorBid { amount: Money, paddle: Option<Paddle>, channel: Option<Channel> },
        AbsenteeBid { paddle: Paddle, amount: Money },
        SetAsk { amount: Money },
        FairWarning {},
        Hammer { paddle: Option<Paddle>, below_reserve: bool },
        Pass {},
        Withdraw {},
        VoidBid { attempt: Option<u64> },
        Amend { start: Option<Money>, reserve: Option<Money>, closes_at: Option<Timestamp> },
        Reopen {},
        Sell { paddle: Paddle, amount: Money },
        CancelSale {},
    }
    RefusalKind = gavel_proto::RefusalKind { Invalid, NotFound, Conflict, Forbidden, Damaged }
}

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Refusal {
    kind: RefusalKind,
    code: String,
    message: String,
}

impl IntoLive for Refusal {
    type Live = gavel_proto::Refusal;

    fn into_live(self) -> Self::Live {
        Self::Live::new(self.kind.into_live(), self.code.into(), self.message)
    }
}

impl FromLive for Refusal {
    fn from_live(Self::Live { kind, code, message, args: _ }: &Self::Live) -> Self {
        Self { kind: RefusalKind::from_live(kind), code: code.to_string(), message: message.clone() }
    }
}
