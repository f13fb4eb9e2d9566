//! A person or firm that the house knows, and what their log's owner may be asked to do.

use serde::{Deserialize, Serialize};

pub use crate::bank::Bank;
use crate::{
    BidderId, ClientId, Currency, Invalid, LotKey, Money, Percent, RequestId, SaleId, Timestamp,
    account::{AccountCommand, is_rehearsal_account},
    catalogue::{Edit, check_text},
    commission::{self, Commission},
    identity::IdentityDocument,
    statement::SellerRates,
    stock::ConsignmentId,
    terms::{check_fee, check_time},
};

const MOST_EMAILS: usize = 4;

/// Personal details: a client's, a sale's copy of them, or a member of staff's. No log holds them, so they can be erased.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Details {
    pub name: String,
    pub email: Option<String>,
    pub phone: Option<String>,
    pub address: Option<String>,
    pub country: Option<String>,
    pub tax_id: Option<String>,
    /// The office's, which the client never sees.
    pub note: Option<String>,
    /// In a sale's copy: the addresses that earlier letters went to.
    pub earlier_emails: Vec<String>,
    pub is_erased: bool,
    pub bank: Option<Bank>,
}

/// A client to add or amend.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ClientPatch {
    pub id: ClientId,
    pub name: Option<String>,
    #[serde(default, skip_serializing_if = "Edit::is_keep")]
    #[schema(value_type = Option<String>)]
    pub email: Edit<String>,
    #[serde(default, skip_serializing_if = "Edit::is_keep")]
    #[schema(value_type = Option<String>)]
    pub phone: Edit<String>,
    #[serde(default, skip_serializing_if = "Edit::is_keep")]
    #[schema(value_type = Option<String>)]
    pub address: Edit<String>,
    #[serde(default, skip_serializing_if = "Edit::is_keep")]
    #[schema(value_type = Option<String>)]
    pub country: Edit<String>,
    #[serde(default, skip_serializing_if = "Edit::is_keep")]
    #[schema(value_type = Option<String>)]
    pub tax_id: Edit<String>,
    #[serde(default, skip_serializing_if = "Edit::is_keep")]
    #[schema(value_type = Option<String>)]
    pub note: Edit<String>,
    #[serde(default, skip_serializing_if = "Edit::is_keep")]
    #[schema(value_type = Option<String>)]
    pub seller_code: Edit<String>,
    pub tax_exempt: Option<bool>,
    pub blocked: Option<bool>,
    /// Whether they get mail that is not an invoice.
    pub notices: Option<bool>,
    /// As a seller, in place of each sale's rates.
    #[serde(default, skip_serializing_if = "Edit::is_keep")]
    #[schema(value_type = Option<Percent>)]
    pub commission_percent: Edit<Percent>,
    #[serde(default, skip_serializing_if = "Edit::is_keep")]
    #[schema(value_type = Option<Commission>)]
    pub commission: Edit<Commission>,
    #[serde(default, skip_serializing_if = "Edit::is_keep")]
    #[schema(value_type = Option<Percent>)]
    pub insurance_percent: Edit<Percent>,
    #[serde(default, skip_serializing_if = "Edit::is_keep")]
    #[schema(value_type = Option<Money>)]
    pub lot_fee: Edit<Money>,
}

/// How the house came to know a client.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    #[default]
    Office,
    /// They used a link that was mailed to them.
    SignIn,
    /// They were registered in a sale.
    Bidder,
    /// A lot named their code.
    Seller,
}

/// A client's place in a sale's register.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub sale: SaleId,
    pub bidder: BidderId,
    pub rehearsal: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
pub enum ClientAction {
    /// The link leads on to `sale`, if one is named.
    Invite {
        sale: Option<SaleId>,
    },
    SignOut {},
    Merge {
        into: ClientId,
    },
    Erase {
        /// Erasing a blocked client also forgets who was blocked.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        even_if_blocked: bool,
    },
    /// Records that the caller has seen this proof of who the client is.
    CheckIdentity {
        document: IdentityDocument,
        expires_at: Option<Timestamp>,
    },
    ClearIdentity {},
}

/// Each is safe to send twice.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClientCommand {
    /// Adds or amends. Only a process changes a seller code, so the patch must not.
    Put(ClientPatch),
    /// Refused if the id is taken, so that two strangers cannot both get it.
    Create {
        patch: ClientPatch,
        origin: Origin,
        place: Option<Place>,
    },
    /// Refused unless the client has just `earlier` other places in that sale, so that nobody gets two paddles at once.
    Enter {
        place: Place,
        earlier: usize,
    },
    /// Tells their sales and the lookups again what format 2 did not: their seller codes, and a blocked telephone.
    Reintroduce,
    /// With the generation in which the code was made.
    SignIn {
        generation: u64,
    },
    EndSession(u64),
    Watch {
        lot: LotKey,
        is_watched: bool,
        closes_at: Option<Timestamp>,
    },
    Act {
        id: RequestId,
        action: ClientAction,
    },
    SetBank(Option<Bank>),
    Account(AccountCommand),
    /// Opens a consignment whose first `items` have been staged.
    Consign {
        consignment: ConsignmentId,
        currency: Option<Currency>,
        items: usize,
    },
}

impl ClientAction {
    pub fn check(&self) -> Result<(), Invalid> {
        if let Self::CheckIdentity { expires_at, .. } = self { check_time("expires_at", *expires_at) } else { Ok(()) }
    }
}

impl Details {
    pub fn erased() -> Self {
        Self { name: "Erased".into(), is_erased: true, ..Self::default() }
    }
}

impl ClientPatch {
    /// Changes nothing.
    pub fn of(id: ClientId) -> Self {
        Self {
            id,
            name: Default::default(),
            email: Edit::Keep,
            phone: Edit::Keep,
            address: Edit::Keep,
            country: Edit::Keep,
            tax_id: Edit::Keep,
            note: Edit::Keep,
            seller_code: Edit::Keep,
            tax_exempt: Default::default(),
            blocked: Default::default(),
            notices: Default::default(),
            commission_percent: Edit::Keep,
            commission: Edit::Keep,
            insurance_percent: Edit::Keep,
            lot_fee: Edit::Keep,
        }
    }

    pub fn rates_over(&self, old: SellerRates) -> SellerRates {
        let agreed = (old.commission_percent, old.commission);
        let (commission_percent, commission) = commission::edited(&self.commission_percent, &self.commission, agreed);
        SellerRates {
            commission_percent,
            commission,
            insurance_percent: self.insurance_percent.clone().over(old.insurance_percent),
            lot_fee: self.lot_fee.clone().over(old.lot_fee),
        }
    }

    pub fn check(&self) -> Result<(), Invalid> {
        if is_rehearsal_account(&self.id) {
            return Err(Invalid("id: it is kept for a rehearsal's account; use another".into()));
        }
        commission::check_edit(&self.commission_percent, &self.commission)?;
        check_fee("lot_fee", self.lot_fee.clone().over(None))?;
        self.name.iter().try_for_each(|name| check_text("name", name, 1..=300))?;
        for (field, text, longest) in [
            ("phone", &self.phone, 100),
            ("address", &self.address, 1_000),
            ("country", &self.country, 100),
            ("tax_id", &self.tax_id, 100),
            ("note", &self.note, 4_000),
            ("seller_code", &self.seller_code, 200),
        ] {
            text.given().into_iter().try_for_each(|text| check_text(field, text, 0..=longest))?;
        }
        self.email.given().into_iter().try_for_each(check_emails)
    }

    pub fn over(&self, old: &Details) -> Details {
        let edited =
            |edit: &Edit<String>, old: &Option<String>| edit.clone().over(old.clone()).filter(|it| !it.is_empty());
        Details {
            name: self.name.clone().unwrap_or_else(|| old.name.clone()),
            email: edited(&self.email, &old.email),
            phone: edited(&self.phone, &old.phone),
            address: edited(&self.address, &old.address),
            country: edited(&self.country, &old.country),
            tax_id: edited(&self.tax_id, &old.tax_id),
            note: edited(&self.note, &old.note),
            bank: old.bank.clone(),
            ..Details::default()
        }
    }
}

pub fn check_email(email: &str) -> Result<(), Invalid> {
    let is_one_word = !email.contains(|c: char| c.is_whitespace() || c.is_control());
    let bare = email_address::Options::default().without_display_text();
    if is_one_word && email_address::EmailAddress::parse_with_options(email, bare).is_ok() {
        return Ok(());
    }
    Err(Invalid("email: use one address, as name@example.com, or leave it out".into()))
}

/// A client or a bidder may have several, as a couple may. Their mail goes to each.
pub fn check_emails(emails: &str) -> Result<(), Invalid> {
    let each: Vec<_> = each_email(emails).collect();
    if (1..=MOST_EMAILS).contains(&each.len()) && each.iter().all(|email| check_email(email).is_ok()) {
        return Ok(());
    }
    Err(Invalid(format!("email: use one address, as name@example.com, or up to {MOST_EMAILS} with commas between")))
}

pub fn each_email(emails: &str) -> impl Iterator<Item = &str> {
    // A quoted name may hold a comma.
    let is_one = check_email(emails).is_ok();
    emails.split(move |letter| letter == ',' && !is_one).map(|email| email.trim_matches(' '))
}

pub fn share_an_email(one: &str, other: &str) -> bool {
    each_email(one).any(|one| each_email(other).any(|other| plain_email(one) == plain_email(other)))
}

/// As addresses are compared. Only ASCII is folded: the lower case of a Kelvin sign is `k`, but a mail server may give the
/// two to different people.
pub fn plain_email(email: &str) -> String {
    email.trim().to_ascii_lowercase()
}
