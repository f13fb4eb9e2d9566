//! A sale's log and summary, as JSON.

use gavel_proto::{BidderId, LotNumber, Money, Paddle, Percent, RequestId, Timestamp, action, bidder, catalogue, sale};
use gavel_rules::{message, sale as rules};

use super::{Actor, BookFact, LotState, Refusal, TaxScheme, Terms};
use crate::{
    format::convert::{IntoLive, Shared},
    summary,
};

superseded_structs! {
    SaleRecord = rules::SaleRecord { at: Timestamp, fact: SaleFact } + by
    SaleInstruction = action::SaleInstruction { actor: Actor, id: RequestId, action: SaleAction }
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
    } + royalty + particulars + unsold_as + closes_between + commission + discretion_percent + items
}

superseded_enums! {
    SaleFact = rules::SaleFact {
        Terms(terms: Shared<Terms>),
        Staged { import: u64, offset: usize, entries: Vec<Shared<Entry>> },
        Adopted { import: u64, order: Option<Vec<LotNumber>> },
        Moved { lot: LotNumber, after: Option<LotNumber> },
        Registered(bidders: Vec<Shared<Bidder>>),
        Acted { instruction: SaleInstruction, refusal: Option<Refusal> },
        Ordered { partitions: usize, then: SaleState },
        Confirmed,
        Became(state: SaleState),
        Called(lot: Option<LotNumber>),
        Announced(text: Option<String>),
        Resulted { lot: LotNumber, result: LotResult },
        Books(fact: BookFact),
        Sealed,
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
    }
}

stored_structs! {
    LotResult = message::LotResult { seq: u64, state: LotState, sold: Option<(Paddle, Money)> }
    SaleView = sale::SaleView { seq: u64, state: SaleState, current: Option<LotNumber>, announcement: Option<String> }
}

stored_enums! {
    SaleState = sale::SaleState { Draft, Open, Running, Paused, Ended }
}

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Bidder {
    id: BidderId,
    paddle: Paddle,
    name: String,
    email: Option<String>,
    phone: Option<String>,
    address: Option<String>,
    bid_limit: Option<Money>,
    approved: bool,
}

impl IntoLive for Bidder {
    type Live = bidder::Bidder;

    fn into_live(self) -> Self::Live {
        let Self { id, paddle, name, email, phone, address, bid_limit, approved } = self;
        let status = if approved { bidder::Status::Approved } else { bidder::Status::Applicant };
        bidder::Bidder {
            name,
            email,
            phone,
            address,
            bid_limit,
            client: bidder::ClientLink::Unknown,
            ..bidder::Bidder::unnamed(id, paddle, status)
        }
    }
}
