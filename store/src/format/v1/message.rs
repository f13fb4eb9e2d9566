//! What waits in inboxes and job lists, as JSON.

use gavel_proto::{LotNumber, Money, Paddle, SaleId, job};
use gavel_rules::message;

use super::{BidRules, Draft, Letter, LotResult, Numbered, Opening, Queue, Rendered};
use crate::format::convert::Shared;

stored_structs! {
    Job = job::Job { id: JobId, work: Work }
    JobId = job::JobId { sale: SaleId, queue: Queue, index: usize }
}

stored_enums! {
    Message = message::Message {
        ToLots { sale: SaleId, order: Order, confirm: bool },
        ToSale { sale: SaleId, report: Report },
    }
    Order = message::Order {
        List { rules: BidRules, lots: Vec<(LotNumber, Opening)> },
        Call(lot: LotNumber),
        Pause,
        Resume,
    }
    Report = message::Report {
        Confirmed,
        Result { lot: LotNumber, result: LotResult },
        StillOutbid { lot: LotNumber, price: Money, paddles: Vec<Paddle> },
        Done { job: JobId, completion: Completion },
        Restored,
    }
    Work = job::Work { Render { draft: Shared<Draft>, credits: Option<String> }, Send(letter: Shared<Letter>) }
    Completion = job::Completion {
        InvoiceReady { numbered: Numbered, rendered: Rendered },
        MailSent,
        Failed { error: String, numbered: Option<Numbered> },
    }
}
