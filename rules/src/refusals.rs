//! The refusals that a client or a visitor reads. They are worded in `words`; those for staff are in English alone.

use gavel_proto::{Code, LotNumber, Refusal, RefusalKind, SaleId};
use gavel_words::{Words, say};

#[derive(Debug, Clone, Copy)]
pub enum PublicRefusal<'a> {
    UnknownSale(&'a SaleId),
    UnknownLot(&'a LotNumber),
    UnknownDocument(&'a str),
    UnknownPage,
    NoPaddleYet,
    NotRegistered,
    ConditionsChanged,
    SaleEnded,
    RegistrationClosed,
    TooManyApplicants,
    NameIsFixed,
    TooManyChanges,
    TooManyEnquiries,
}

/// Words a message, and keeps its arguments beside it.
macro_rules! worded {
    ($kind:ident, $code:ident, $message:ident $(, $name:ident)*) => {
        Refusal {
            kind: RefusalKind::$kind,
            code: Code::$code,
            message: say!(Words::english(), $message $(, $name = $name.to_string())*),
            args: [$((stringify!($name).to_owned(), $name.to_string())),*].into(),
        }
    };
}

impl From<PublicRefusal<'_>> for Refusal {
    fn from(refusal: PublicRefusal) -> Self {
        match refusal {
            PublicRefusal::UnknownSale(sale) => worded!(NotFound, UnknownSale, refusal_unknown_sale, sale),
            PublicRefusal::UnknownLot(lot) => worded!(NotFound, UnknownLot, refusal_unknown_lot, lot),
            PublicRefusal::UnknownDocument(number) => {
                worded!(NotFound, UnknownInvoice, refusal_unknown_document, number)
            }
            PublicRefusal::UnknownPage => worded!(NotFound, UnknownPage, refusal_unknown_page),
            PublicRefusal::NoPaddleYet => worded!(NotFound, NoPaddle, refusal_no_paddle_yet),
            PublicRefusal::NotRegistered => worded!(NotFound, NoPaddle, refusal_not_registered),
            PublicRefusal::ConditionsChanged => worded!(Conflict, ConditionsChanged, refusal_conditions_changed),
            PublicRefusal::SaleEnded => worded!(Conflict, SaleEnded, refusal_sale_ended),
            PublicRefusal::RegistrationClosed => worded!(Forbidden, RegistrationClosed, refusal_registration_closed),
            PublicRefusal::TooManyApplicants => worded!(Forbidden, RegistrationClosed, refusal_too_many_applicants),
            PublicRefusal::NameIsFixed => worded!(Conflict, AskTheHouse, refusal_name_is_fixed),
            PublicRefusal::TooManyChanges => worded!(Conflict, TooManyChanges, refusal_too_many_changes),
            PublicRefusal::TooManyEnquiries => worded!(Conflict, TooManyEnquiries, refusal_too_many_enquiries),
        }
    }
}
