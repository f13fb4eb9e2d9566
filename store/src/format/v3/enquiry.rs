//! An enquiry, as JSON.

use gavel_proto::{Timestamp, enquiry};

use super::{Actor, client::LotKey};

stored_structs! {
    Enquiry = enquiry::Enquiry {
        id: String, kind: EnquiryKind, at: Timestamp, name: String, email: String, phone: Option<String>, message: String,
        lot: Option<(LotKey, String)>, photographs: usize, answer: Option<Answer>,
    }
    Answer = enquiry::Answer { text: String, at: Timestamp, by: Actor }
}

stored_enums! {
    EnquiryKind = enquiry::EnquiryKind { ConditionReport, Valuation }
}
