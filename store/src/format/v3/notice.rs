//! A notice and how far it has got, as JSON.

use gavel_proto::{BidderId, ClientId, LotNumber, Money, SaleId, Timestamp, notice, stock::ConsignmentId};
use gavel_rules::held_mail;

use super::{Letter, Warning, message::JobId};
use crate::{
    format::{convert::Shared, v2::Newcomer},
    notices,
};

stored_structs! {
    QueuedNotice = notices::QueuedNotice { notice: Notice, hold: Hold }
    // `notice_changes.lua` reads `message_id`.
    Notice = notice::Notice { id: String, message_id: String, recipient: Recipient, topic: Topic, written_at: Timestamp }
    Hold = held_mail::Hold {
        since: Timestamp, state: HoldState, delivered_to: Vec<String>, delivered_at: Option<Timestamp>,
    }
}

stored_enums! {
    Recipient = notice::Recipient {
        Client(id: ClientId),
        Bidder { sale: SaleId, id: BidderId },
        Sellers(sale: SaleId),
        FormerAddress { client: ClientId, email: String },
        UnconfirmedAddress { client: ClientId, email: String },
        AccountsAt { email: String, newcomer: Option<Newcomer> },
        Address { name: String, email: String },
        Seller(code: String),
    }
    Topic = notice::Topic {
        OfSale { job: JobId, letter: Shared<Letter> },
        SignIn { sale: Option<SaleId> },
        ConfirmEmail,
        Test,
        Warnings(warnings: Vec<Warning>),
        Invitation { sale: Option<SaleId> },
        Reminder,
        BankChanged { at: Timestamp },
        EmailChanged { at: Timestamp, by_client: bool },
        Statement { number: String },
        Consignment { sale: SaleId, has_ended: bool, lots: Vec<String> },
        GoodsReceived { consignment: ConsignmentId, time_zone: String },
        SaleCancelled { sale: SaleId, lot: LotNumber, title: String },
        AbsenteeBids { sale: SaleId, bids: Vec<(LotNumber, (String, Money))> },
        EnquiryAnswered { enquiry: String },
    }
    HoldState = held_mail::HoldState {
        Waiting, Failing { failures: u32, error: String }, Refused { error: String }, Finished,
    }
}
