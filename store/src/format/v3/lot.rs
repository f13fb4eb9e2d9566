//! A lot's log. It differs from format 1 in who may have acted, in credit limits, in the confidential book, and in its last
//! three events.

use gavel_proto::{
    BidderKey, ClientId, Money, Paddle, Percent, RequestId, StaffId, Timestamp, action, bid, bidder, codec::AsJson,
    terms,
};
use gavel_rules::lot as rules;

use super::{Format, Increments, LotAction, Opening, Position, Refusal, Rostrum};
use crate::format::convert::{FromLive, IntoLive};

stored_structs! {
    LotRecord = rules::LotRecord { at: Timestamp, event: LotEvent, after: Option<Position> }
    Acted = rules::Acted { instruction: LotInstruction, rostrum: Rostrum, effect: Effect }
    LotInstruction = action::LotInstruction {
        actor: Actor, id: RequestId, if_seq: Option<u64>, action: LotAction, entrant: Option<Entrant>,
        #[serde(skip_serializing_if = "Option::is_none")] discretion: Option<Percent>,
    }
    Bid = bid::Bid { id: RequestId, bidder: BidderKey, entrant: BidEntrant, amount: Money, max: bool }
    Entrant = bidder::Entrant {
        paddle: Paddle, approved: bool, bid_limit: Option<Money>,
        #[serde(skip_serializing_if = "Option::is_none")] credit: Option<Credit>,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")] is_seller: bool,
    }
    Listing = rules::Listing { rules: BidRules, opening: Opening }
    BidRules = rules::BidRules {
        format: Format, increments: Increments, decimals: u32, countdown_ms: u64, self_outbid: bool,
        #[serde(default = "Book::of_earlier_formats", skip_serializing_if = "Book::is_open")] book: Book,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")] waits_for_hammer: bool,
    }
    Credit = bidder::Credit { limit: Money, used_elsewhere: Option<Money> }
}

stored_enums! {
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
        Postponed { ms: u64 },
        Unlisted,
        Discarded,
    }
    Actor = action::Actor {
        Admin, Clerk(name: String), Staff(id: StaffId), Client(id: ClientId), Site, Public, Upgrade, Sale,
    }
    Outcome = bid::Outcome { Accepted, Outbid, Rejected(reason: Reason), Retry(reason: Reason), Entered }
    Book = terms::Book { Open, Confidential }
    Reason = bid::Reason {
        TooLow, AlreadyLeading, BelowOwnMaximum, NotOpen, Paused, Closed, OverLimit, NotApproved, IdReused, UnknownLot,
        RateLimited, Busy, Damaged, OverCredit, OwnLot,
    }
    Effect = rules::Effect {
        Done,
        Bid { outcome: Outcome, counted: Money },
        Voided { attempt: u64, lapsed: Vec<u64> },
        Refused(refusal: Refusal),
    }
}

impl Book {
    fn of_earlier_formats() -> Self {
        Self::Open
    }

    fn is_open(&self) -> bool {
        matches!(self, Self::Open)
    }
}

/// By position. The first two variants have the bytes of format 1's `Option`, so a bid with no credit limit is no larger.
#[derive(serde::Serialize, serde::Deserialize)]
pub enum BidEntrant {
    Unregistered,
    Registered(Paddle, bool, Option<Money>),
    OnCredit(Paddle, bool, Option<Money>, Credit),
    Seller(Paddle, bool, Option<Money>, Option<Credit>),
}

impl IntoLive for BidEntrant {
    type Live = Option<bidder::Entrant>;

    #[inline]
    fn into_live(self) -> Self::Live {
        let is_seller = matches!(self, Self::Seller(..));
        let (paddle, approved, bid_limit, credit) = match self {
            Self::Unregistered => return None,
            Self::Registered(paddle, approved, bid_limit) => (paddle, approved, bid_limit, None),
            Self::OnCredit(paddle, approved, bid_limit, credit) => (paddle, approved, bid_limit, Some(credit)),
            Self::Seller(paddle, approved, bid_limit, credit) => (paddle, approved, bid_limit, credit),
        };
        Some(bidder::Entrant { paddle, approved, bid_limit, credit: credit.into_live(), is_seller })
    }
}

impl FromLive for BidEntrant {
    #[inline]
    fn from_live(live: &Self::Live) -> Self {
        let Some(bidder::Entrant { paddle, approved, bid_limit, credit, is_seller }) = *live else {
            return Self::Unregistered;
        };
        match credit {
            _ if is_seller => Self::Seller(paddle, approved, bid_limit, FromLive::from_live(&credit)),
            None => Self::Registered(paddle, approved, bid_limit),
            Some(credit) => Self::OnCredit(paddle, approved, bid_limit, Credit::from_live(&credit)),
        }
    }
}
