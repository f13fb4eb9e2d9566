//! A client as they see themselves, and as the office sees them.

use gavel_proto::{
    ClientId, Timestamp,
    client::{Bank, Details, Origin},
    statement::SellerRates,
};
use gavel_rules::client::Client;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    LiveOffice, Patience, Result,
    clients::{history::History, identity::IdentityReply, likeness::likely_duplicates},
    paging::Paging,
};

/// What both a client and the office see.
#[derive(Serialize, ToSchema)]
pub struct Profile {
    id: ClientId,
    name: String,
    email: Option<String>,
    phone: Option<String>,
    address: Option<String>,
    country: Option<String>,
    tax_id: Option<String>,
    tax_exempt: bool,
    seller_code: Option<String>,
    /// The last four characters of the bank account that they are paid into.
    bank_ending: Option<String>,
    /// Whether they get mail that is not an invoice.
    notices: bool,
    created_at: Option<Timestamp>,
}

#[derive(Serialize, ToSchema)]
pub struct OwnAccount {
    #[serde(flatten)]
    profile: Profile,
    #[serde(flatten)]
    pub(super) history: History,
}

#[derive(Serialize, ToSchema)]
pub struct ClientReply {
    #[serde(flatten)]
    profile: Profile,
    note: Option<String>,
    blocked: bool,
    erased: bool,
    /// Only in the reply to an erasure: when the last scheduled backup that holds their details is deleted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) backups_expire_at: Option<Timestamp>,
    aliases: Vec<ClientId>,
    origin: Origin,
    has_signed_in: bool,
    invited_at: Option<Timestamp>,
    likely_duplicates: Vec<ClientId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    identity: Option<IdentityReply>,
    #[serde(flatten)]
    rates: SellerRates,
    /// Only for a manager.
    #[serde(skip_serializing_if = "Option::is_none")]
    bank: Option<Bank>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) warnings: Vec<String>,
    #[serde(flatten)]
    history: History,
}

impl Profile {
    pub fn of(client: &Client) -> Self {
        let Details { name, email, phone, address, country, tax_id, .. } = client.details.clone();
        let id = client.id.clone();
        let seller_code = client.seller_code.clone();
        let created_at = client.created_at;
        Self {
            id,
            name,
            email,
            phone,
            address,
            country,
            tax_id,
            tax_exempt: client.is_tax_exempt,
            seller_code,
            bank_ending: client.details.bank.as_ref().map(|bank| bank.ending()),
            notices: client.wants_notices,
            created_at,
        }
    }
}

pub async fn for_its_owner(office: &LiveOffice, client: &Client, paging: &Paging) -> Result<OwnAccount> {
    let client = &office.with_invoices_posted(client).await?;
    Ok(OwnAccount { profile: Profile::of(client), history: History::page(office, client, false, paging).await? })
}

pub(super) async fn whole(office: &LiveOffice, client: &Client) -> Result<OwnAccount> {
    let client = &office.with_invoices_posted(client).await?;
    Ok(OwnAccount { profile: Profile::of(client), history: History::whole(office, client).await? })
}

pub async fn for_staff(office: &LiveOffice, id: &ClientId, shows_bank: bool, paging: &Paging) -> Result<ClientReply> {
    let client = office.up_to_date(office.client(id).await?, Patience::OfAReader).await?;
    let duplicates = likely_duplicates(office, &client.id, client.details.email.as_deref()).await?;
    Ok(ClientReply {
        profile: Profile::of(&client),
        history: History::page(office, &client, true, paging).await?,
        likely_duplicates: duplicates.into_iter().map(|(other, _)| other).collect(),
        identity: IdentityReply::of(&client, &*office.house().await?, office.now()),
        rates: client.rates.own,
        bank: if shows_bank { client.details.bank } else { None },
        warnings: Vec::new(),
        note: client.details.note,
        blocked: client.is_blocked,
        erased: client.is_erased,
        backups_expire_at: None,
        aliases: client.aliases,
        origin: client.origin,
        has_signed_in: client.has_signed_in,
        invited_at: client.invited_at,
    })
}
