//! What waits in inboxes and job lists, as JSON. These types read format 1's too.

use gavel_proto::{BidderId, ClientId, LotNumber, Money, Paddle, SaleId, Timestamp, job, stock::ConsignmentId};
use gavel_rules::message;

use super::{
    AccountMessage, Actor, BidRules, Draft, Field, Letter, LotResult, Merged, Numbered, Opening, Queue, Refusal,
    Rendered, client::Inheritance, lot::LotInstruction, process::ClientOrder, stock::StockMessage,
};
use crate::format::convert::Shared;

stored_structs! {
    Job = job::Job { id: JobId, work: Work }
    JobId = job::JobId { sale: SaleId, queue: Queue, index: usize }
}

stored_enums! {
    Message = message::Message {
        ToLots { sale: SaleId, order: Order, confirm: bool },
        ToSale { sale: SaleId, report: Report },
        ToClient { client: ClientId, news: MergeMessage, by: Actor },
        ToAccount { client: ClientId, news: AccountMessage, by: Actor },
        FromProcess { client: ClientId, order: ClientOrder, by: Actor },
        ToConsignment { consignment: ConsignmentId, news: StockMessage, by: Actor },
    }
    Order = message::Order {
        List { rules: BidRules, lots: Vec<(LotNumber, Opening)> },
        Call(lot: LotNumber),
        Pause,
        Resume,
        Postpone { ms: u64 },
        Recall,
        Unlist,
        Discard,
        FindBidders { booked: Vec<Paddle> },
        Act { lot: LotNumber, instruction: Shared<LotInstruction> },
    }
    Report = message::Report {
        Confirmed,
        Result { lot: LotNumber, result: LotResult },
        StillOutbid { lot: LotNumber, price: Money, paddles: Vec<Paddle> },
        Done { job: JobId, completion: Completion },
        Restored,
        FromClient { bidder: BidderId, news: ClientMessage, by: Actor },
        Watched { client: ClientId, lot: LotNumber, closes_at: Option<Timestamp> },
        HasBids,
        Amended { lot: LotNumber, start: Money, reserve: Option<Money>, closes_at: Option<Timestamp> },
        Bidders(paddles: Vec<Paddle>),
        Refused(refusal: Refusal),
    }
    MergeMessage = message::MergeMessage {
        Absorb(merged: Merged), PassedOn { merged: Merged, lowest: ClientId }, Erase,
        Inherit(inheritance: Shared<Inheritance>),
    }
    ClientMessage = message::ClientMessage {
        Blocked(is_blocked: bool), Amended(fields: Vec<(Field, Option<String>)>), Erased, TaxExempt(is_exempt: bool),
        SellerCodes(codes: Vec<String>), Retired(is_retired: bool), Replaces(retired: BidderId),
    }
    Work = job::Work { Render { draft: Shared<Draft>, credits: Option<String> }, Send(letter: Shared<Letter>) }
    Completion = job::Completion {
        InvoiceReady { numbered: Numbered, rendered: Rendered },
        MailSent,
        MailDropped,
        MailRefused { error: String },
        Failed { error: String, numbered: Option<Numbered> },
        MailHeld,
    }
}
