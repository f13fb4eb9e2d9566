//! The facts in a client's log. None holds a personal detail, but in the copy that a statement or a payout keeps.

use gavel_proto::{
    ClientId, LotKey, RequestId, Timestamp,
    action::Actor,
    client::{ClientAction, Details, Origin, Place},
    identity::IdentityCheck,
    process::Hold,
    statement::SellerRates,
    stock::ConsignmentId,
};
use serde::{Deserialize, Serialize};

use crate::account::AccountChange;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClientRecord {
    pub at: Timestamp,
    pub by: Actor,
    pub fact: ClientFact,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClientFact {
    Created(Origin),
    Amended(Vec<Field>),
    Blocked(bool),
    TaxExempt(bool),
    Notices(bool),
    SellerCode(Option<String>),
    Entered(Place),
    /// Only the first time is recorded.
    SignedIn,
    SessionEnded(u64),
    /// Every session and code from before this generation is void.
    SignedOut {
        generation: u64,
    },
    Watched {
        lot: LotKey,
        is_watched: bool,
    },
    /// Only format 2 wrote `None`, to undo a merge.
    MergedInto(Option<ClientId>),
    Absorbed(Merged),
    Erased,
    /// Its effects are the facts before it.
    Acted {
        id: RequestId,
        action: ClientAction,
    },
    Rates(SellerRates),
    BankChanged,
    Account(Vec<AccountChange>),
    Held(Option<Hold>),
    /// They have another code now, and lots that name this one are still theirs.
    SellerCodeKept(String),
    SellerCodeDropped(String),
    Consigned(ConsignmentId),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Field {
    Name,
    Email,
    Phone,
    Address,
    Country,
    TaxId,
    Note,
}

/// All that passes from a client to the one that they are merged into.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Merged {
    /// Their own first.
    pub ids: Vec<ClientId>,
    pub seller_codes: Vec<String>,
    pub places: Vec<Place>,
    pub watched: Vec<LotKey>,
    pub is_blocked: bool,
    pub has_signed_in: bool,
    pub generation: u64,
    /// The rates at which each of their seller codes was consigned.
    #[serde(default)]
    pub rates: Vec<super::KeptRates>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub consignments: Vec<ConsignmentId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub identity: Option<IdentityCheck>,
}

impl Field {
    pub const ALL: [Self; 7] =
        [Self::Name, Self::Email, Self::Phone, Self::Address, Self::Country, Self::TaxId, Self::Note];

    pub fn of(self, details: &Details) -> Option<&String> {
        match self {
            Self::Name => Some(&details.name),
            Self::Email => details.email.as_ref(),
            Self::Phone => details.phone.as_ref(),
            Self::Address => details.address.as_ref(),
            Self::Country => details.country.as_ref(),
            Self::TaxId => details.tax_id.as_ref(),
            Self::Note => details.note.as_ref(),
        }
    }

    pub fn is_in_a_sales_copy(self) -> bool {
        matches!(self, Self::Name | Self::Email | Self::Phone | Self::Address)
    }
}
