//! A sale's log, as JSON.

use gavel_proto::{
    Amount, BidderId, ClientId, Currency, LotNumber, Money, Paddle, Percent, RequestId, SaleId, Timestamp, action,
    bidder, catalogue, commission, sale,
    stock::{ConsignmentId, ItemId},
    terms,
};
use gavel_rules::sale as rules;

use super::{
    Actor, Book, BookFact, Format, House, Increments, Invoicing, LotResult, Refusal, SaleState, SaleView, Tax,
    TaxScheme, Tier, lot::LotInstruction,
};
use crate::{
    format::convert::{FromLive, IntoLive, Shared},
    summary,
};

stored_structs! {
    SaleRecord = rules::SaleRecord {
        at: Timestamp,
        #[serde(skip_serializing_if = "Option::is_none")] by: Option<Actor>,
        fact: SaleFact,
    }
    SaleInstruction = action::SaleInstruction { actor: Actor, id: RequestId, action: SaleAction }
    Acceptance = bidder::Acceptance { version: usize, at: Timestamp }
    SaleSummary = summary::SaleSummary { terms: Shared<Terms>, view: SaleView }
    Entry = catalogue::Entry {
        lot: LotNumber,
        title: String,
        start: Money,
        #[serde(skip_serializing_if = "Option::is_none")] description: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")] reserve: Option<Money>,
        #[serde(skip_serializing_if = "Option::is_none")] estimate_low: Option<Money>,
        #[serde(skip_serializing_if = "Option::is_none")] estimate_high: Option<Money>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")] images: Vec<String>,
        #[serde(skip_serializing_if = "Option::is_none")] closes_at: Option<Timestamp>,
        #[serde(skip_serializing_if = "Option::is_none")] tax_scheme: Option<TaxScheme>,
        #[serde(skip_serializing_if = "Option::is_none")] seller: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")] commission_percent: Option<Percent>,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")] royalty: bool,
        #[serde(flatten)] particulars: Particulars,
        #[serde(skip_serializing_if = "Option::is_none")] unsold_as: Option<(SaleId, LotNumber)>,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")] closes_between: bool,
        #[serde(skip_serializing_if = "Option::is_none")] commission: Option<Commission>,
        #[serde(skip_serializing_if = "Option::is_none")] discretion_percent: Option<Percent>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")] items: Vec<ItemId>,
    }
    Particulars = catalogue::Particulars {
        #[serde(skip_serializing_if = "Option::is_none")] category: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")] condition: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")] dimensions: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")] quantity: Option<u32>,
        #[serde(skip_serializing_if = "Option::is_none")] artist: Option<String>,
    }
    Terms = terms::Terms {
        title: String, currency: Currency, format: Format, countdown_ms: u64, between_lots_ms: u64,
        starts_at: Option<Timestamp>, first_closes_at: Option<Timestamp>, stagger_ms: u64, increments: Increments,
        self_outbid: bool, premium: Vec<Tier>, tax: Tax, invoicing: Invoicing, commission_percent: Percent,
        rehearsal: bool, time_zone: String, house: House,
        #[serde(skip_serializing_if = "Option::is_none")] royalty: Option<Royalty>,
        #[serde(skip_serializing_if = "Option::is_none")] seller_charges: Option<SellerCharges>,
        #[serde(skip_serializing_if = "Option::is_none")] video_url: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")] book: Option<Book>,
        #[serde(skip_serializing_if = "Option::is_none")] fair_warning_closes: Option<bool>,
        #[serde(skip_serializing_if = "Option::is_none")] starts_by_itself: Option<bool>,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")] utc_is_stated: bool,
        #[serde(skip_serializing_if = "Option::is_none")] commission: Option<Commission>,
        #[serde(skip_serializing_if = "Option::is_none")] start_percent: Option<Percent>,
    }
    SellerCharges = terms::SellerCharges {
        tax_percent: Option<Percent>, lot_fee: Option<Money>, insurance_percent: Option<Percent>,
        #[serde(skip_serializing_if = "Option::is_none")] unsold_fee: Option<Money>,
    }
    Commission = commission::Commission { tiers: Vec<Tier>, whole: bool, minimum: Option<Money> }
}

stored_enums! {
    SaleFact = rules::SaleFact {
        Terms(terms: Shared<Terms>),
        Staged { import: u64, offset: usize, entries: Vec<Shared<Entry>> },
        Adopted { import: u64, order: Option<Vec<LotNumber>> },
        Moved { lot: LotNumber, after: Option<LotNumber> },
        Registered(bidders: Vec<Shared<Bidder>>),
        LinksGiven(paddles: Vec<Paddle>),
        Acted { instruction: SaleInstruction, refusal: Option<Refusal> },
        Ordered { partitions: usize, then: SaleState },
        Confirmed,
        Became(state: SaleState),
        Called(lot: Option<LotNumber>),
        Announced(text: Option<String>),
        Resulted { lot: LotNumber, result: LotResult },
        Books(fact: BookFact),
        Sealed,
        Deferred(lots: Vec<LotNumber>),
        Listed(count: usize),
        Blocked { bidder: BidderId, is_blocked: bool },
        Watched { client: ClientId, lot: LotNumber, remind_at: Option<Timestamp> },
        WatchersReminded { lot: LotNumber, count: usize },
        TaxExempt { bidder: BidderId, is_exempt: bool },
        Removed(lots: Vec<LotNumber>),
        Postponed { ms: u64 },
        Recall(step: RecallStep),
        Amended { lot: LotNumber, start: Money, reserve: Option<Money>, closes_at: Option<Timestamp> },
        Telephone {
            lot: LotNumber, paddle: Paddle, is_booked: bool,
            #[serde(skip_serializing_if = "Option::is_none")] cover: Option<Money>,
        },
        SellerCodes { bidder: BidderId, codes: Vec<String> },
        Retired { bidder: BidderId, is_retired: bool },
        Hold(step: HoldStep),
        Numbered { from: u32 },
    }
    HoldStep = rules::HoldStep {
        Begun { ticket: u64, by: Actor, purpose: HoldPurpose, consignments: Vec<ConsignmentId> },
        Refused(refusal: Refusal),
        Acting,
        Ended,
    }
    HoldPurpose = sale::HoldPurpose {
        Import { import: u64, revision: u64, entries: usize, order: Option<Vec<LotNumber>> },
        Action { lot: LotNumber, instruction: LotInstruction },
    }
    #[serde(tag = "action")]
    SaleAction = action::SaleAction {
        Start {},
        Next { if_current: Option<LotNumber>, lot: Option<LotNumber> },
        Pause {},
        Resume {},
        Announce { text: Option<String> },
        Move { lot: LotNumber, after: Option<LotNumber> },
        Invoice { paddle: Paddle },
        Reissue { number: String },
        RecordPayment { number: String, method: String, paid_at: Option<Timestamp> },
        CancelPayment { number: String },
        RetryInvoice { number: String },
        ResendMail { number: String },
        Charge { paddle: Paddle, description: String, amount: Amount, tax_percent: Option<Percent> },
        CancelCharges { paddle: Paddle },
        Remove { lots: Vec<LotNumber> },
        ReturnToDraft {},
        Postpone { ms: u64 },
        BookTelephone {
            lot: LotNumber, paddle: Paddle,
            #[serde(skip_serializing_if = "Option::is_none")] cover: Option<Money>,
        },
        CancelTelephone { lot: LotNumber, paddle: Paddle },
        NumberLots { from: Option<u32> },
        Default { paddle: Paddle },
    }
    RecallStep = rules::RecallStep { Begun, FoundBids, GivenUp, Unlisted }
    Royalty = terms::Royalty { Uk }
    Status = bidder::Status { Applicant, Approved, Suspended, Rejected }
}

/// Without their personal details, which lie beside the log.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Bidder {
    id: BidderId,
    paddle: Paddle,
    status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    bid_limit: Option<Money>,
    #[serde(skip_serializing_if = "Option::is_none")]
    credit_limit: Option<Money>,
    #[serde(skip_serializing_if = "Option::is_none")]
    conditions: Option<Acceptance>,
    email_changes: usize,
    /// Unless their client has the same id.
    #[serde(skip_serializing_if = "Option::is_none")]
    client: Option<ClientId>,
}

impl IntoLive for Bidder {
    type Live = bidder::Bidder;

    fn into_live(self) -> Self::Live {
        let Self { id, paddle, status, bid_limit, credit_limit, conditions, email_changes, client } = self;
        let client = client.map_or(bidder::ClientLink::SameId, bidder::ClientLink::Other);
        let unnamed = bidder::Bidder::unnamed(id, paddle, status.into_live());
        bidder::Bidder { bid_limit, credit_limit, conditions: conditions.into_live(), email_changes, client, ..unnamed }
    }
}

impl FromLive for Bidder {
    fn from_live(
        &bidder::Bidder {
            ref id, paddle, status, bid_limit, credit_limit, conditions, email_changes, ref client, ..
        }: &Self::Live,
    ) -> Self {
        let status = Status::from_live(&status);
        let conditions = FromLive::from_live(&conditions);
        let client = if let bidder::ClientLink::Other(client) = client { Some(client.clone()) } else { None };
        Self { id: id.clone(), paddle, status, bid_limit, credit_limit, conditions, email_changes, client }
    }
}
