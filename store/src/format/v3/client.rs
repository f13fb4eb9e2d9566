//! A client's log, and personal details, as JSON.

use gavel_proto::{
    BidderId, ClientId, LotNumber, Money, Percent, RequestId, SaleId, Timestamp, client, identity, statement,
    stock::ConsignmentId,
};
use gavel_rules::client as rules;

use super::{AccountChange, Actor, process::Hold, sale::Commission};

stored_structs! {
    ClientRecord = rules::ClientRecord { at: Timestamp, by: Actor, fact: ClientFact }
    Place = client::Place { sale: SaleId, bidder: BidderId, rehearsal: bool }
    LotKey = gavel_proto::LotKey { sale: SaleId, lot: LotNumber }
    Merged = rules::Merged {
        ids: Vec<ClientId>, seller_codes: Vec<String>, places: Vec<Place>, watched: Vec<LotKey>, is_blocked: bool,
        has_signed_in: bool, generation: u64,
        #[serde(default, skip_serializing_if = "Vec::is_empty")] rates: Vec<KeptRates>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")] consignments: Vec<ConsignmentId>,
        #[serde(skip_serializing_if = "Option::is_none")] identity: Option<IdentityCheck>,
    }
    IdentityCheck = identity::IdentityCheck {
        document: IdentityDocument, checked_at: Timestamp, by: Actor, expires_at: Option<Timestamp>,
    }
    KeptRates = rules::KeptRates { sale: SaleId, code: String, rates: SellerRates }
    Inheritance = rules::Inheritance { details: Details, rates: SellerRates, wants_notices: bool, is_tax_exempt: bool }
    Details = client::Details {
        name: String,
        #[serde(skip_serializing_if = "Option::is_none")] email: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")] phone: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")] address: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")] country: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")] tax_id: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")] note: Option<String>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")] earlier_emails: Vec<String>,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")] is_erased: bool,
        #[serde(skip_serializing_if = "Option::is_none")] bank: Option<Bank>,
    }
    Bank = client::Bank { holder: String, account: String, code: String }
    SellerRates = statement::SellerRates {
        commission_percent: Option<Percent>, insurance_percent: Option<Percent>, lot_fee: Option<Money>,
        #[serde(skip_serializing_if = "Option::is_none")] commission: Option<Commission>,
    }
}

stored_enums! {
    ClientFact = rules::ClientFact {
        Created(origin: Origin),
        Amended(fields: Vec<Field>),
        Blocked(is_blocked: bool),
        TaxExempt(is_exempt: bool),
        Notices(are_wanted: bool),
        SellerCode(code: Option<String>),
        Entered(place: Place),
        SignedIn,
        SessionEnded(session: u64),
        SignedOut { generation: u64 },
        Watched { lot: LotKey, is_watched: bool },
        MergedInto(other: Option<ClientId>),
        Absorbed(merged: Merged),
        Erased,
        Acted { id: RequestId, action: ClientAction },
        Rates(rates: SellerRates),
        BankChanged,
        Account(changes: Vec<AccountChange>),
        Held(hold: Option<Hold>),
        SellerCodeKept(code: String),
        SellerCodeDropped(code: String),
        Consigned(consignment: ConsignmentId),
    }
    IdentityDocument = identity::IdentityDocument { Passport, DrivingLicence, IdentityCard, CompanyRecords, Other }
    Origin = client::Origin { Office, SignIn, Bidder, Seller }
    Field = rules::Field { Name, Email, Phone, Address, Country, TaxId, Note }
    #[serde(tag = "action")]
    ClientAction = client::ClientAction {
        Invite { sale: Option<SaleId> },
        SignOut {},
        Merge { into: ClientId },
        Erase { #[serde(default, skip_serializing_if = "std::ops::Not::not")] even_if_blocked: bool },
        CheckIdentity { document: IdentityDocument, expires_at: Option<Timestamp> },
        ClearIdentity {},
    }
}
