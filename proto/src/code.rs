//! Every code that a refusal or an error can have.

use serde::{Deserialize, Serialize};

/// It is sent and stored by its name, in snake case.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString)]
#[serde(from = "String", into = "String")]
#[strum(serialize_all = "snake_case")]
pub enum Code {
    AfterRestore,
    AlreadyLeading,
    Archived,
    AskTheHouse,
    AwaitingPaddle,
    BankChanged,
    BelowOwnMaximum,
    BothBidding,
    Busy,
    CannotMail,
    ClientBlocked,
    ClientExists,
    ClientMerged,
    Closed,
    ClosesInThePast,
    ConditionsChanged,
    Credited,
    CrossSite,
    Damaged,
    Erased,
    FileUnreadable,
    FileUnwritable,
    Forbidden,
    HasABalance,
    HasBids,
    HasLots,
    IdReused,
    ImportOvertaken,
    Invalid,
    InvalidCode,
    InvalidOrder,
    InvalidToken,
    ItemChanged,
    ItemInStock,
    LeadsALot,
    LotChanged,
    LotOpen,
    MailFailed,
    MailTurnedOff,
    NoBid,
    NoCharges,
    NoClock,
    NoClosingTime,
    NoEmail,
    NoLots,
    NoPaddle,
    NoPayouts,
    NoRehearsal,
    NoSuchBid,
    NotApproved,
    NotClosed,
    NotCurrent,
    NotEnded,
    NotFailed,
    NotInStock,
    NotOpen,
    NotPrinted,
    NotReversible,
    NotTheLeader,
    NotTheirLot,
    NotUnsold,
    NothingOwed,
    NothingToInvoice,
    OfferedElsewhere,
    OtherLine,
    OutcomeUnknown,
    OverCredit,
    OverLimit,
    OverRefund,
    OwnLot,
    PaddleFixed,
    PaddleNeeded,
    PaddleTaken,
    Paused,
    PaymentsFirst,
    PlaceOvertaken,
    RateLimited,
    RegistrationClosed,
    Rehearsal,
    ReserveNotMet,
    Reversed,
    RunUnfinished,
    SaleChanged,
    SaleEnded,
    SaleOpen,
    SameClient,
    SellerCodeTaken,
    SettleFirst,
    SignedOut,
    StartsInThePast,
    StepOvertaken,
    StillOwing,
    Timeout,
    TokenExpired,
    TooLarge,
    TooLow,
    TooManyBidders,
    TooManyBookings,
    TooManyChanges,
    TooManyCharges,
    TooManyEnquiries,
    TooManyLinks,
    TooManyLots,
    TooManyStaff,
    TooManyWebhooks,
    Unauthorized,
    Unavailable,
    UnbilledLot,
    UncollectedLot,
    Unconfirmed,
    UnknownClient,
    UnknownConsignment,
    UnknownEnquiry,
    UnknownEntry,
    UnknownExpense,
    UnknownInvoice,
    UnknownItem,
    UnknownLink,
    UnknownLot,
    UnknownPaddle,
    UnknownPage,
    UnknownPart,
    UnknownPhotograph,
    UnknownReport,
    UnknownRoute,
    UnknownSale,
    UnknownSeller,
    UnknownStaff,
    UnknownVersion,
    UnknownWebhook,
    UnsettledConsignment,
    WasOpen,
    WrongAmount,
    WrongCurrency,
    WrongFormat,
    WrongMethod,
    WrongState,
    /// A log of an earlier format may hold a code that nothing gives any longer.
    #[strum(default)]
    Retired(String),
}

impl From<String> for Code {
    fn from(name: String) -> Self {
        name.parse().unwrap_or(Self::Retired(name))
    }
}

impl From<Code> for String {
    fn from(code: Code) -> Self {
        code.to_string()
    }
}

impl PartialEq<&str> for Code {
    fn eq(&self, name: &&str) -> bool {
        name.parse().is_ok_and(|named: Self| named == *self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_keeps_its_name_even_if_nothing_gives_it_any_longer() {
        for (name, code) in [("no_such_bid", Code::NoSuchBid), ("not_paid", Code::Retired("not_paid".into()))] {
            assert_eq!(Code::from(name.to_owned()), code);
            assert_eq!(serde_json::json!(code), name);
        }
    }
}
