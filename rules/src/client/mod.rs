//! A client is the fold of their log, with their personal details from beside it.

pub mod erasure;
pub mod identity;
pub mod paddles;

mod due_diligence;
mod handler;
mod merging;
mod orders;
mod rates;
mod record;

use std::{collections::BTreeSet, sync::Arc};

use gavel_proto::{
    ClientId, LotKey, RequestId, SaleId, Timestamp,
    access::{APPLICANT_PREFIX, Revocation, holder_of_client, holder_of_paddle, session_of_applicant},
    action::Actor,
    client::{ClientAction, ClientPatch, Details, Origin, Place, each_email, plain_email},
    identity::IdentityCheck,
    process::Hold,
    stock::ConsignmentId,
};

pub use self::{
    handler::{ClientEffects, ClientHandler, erased, unknown_client},
    merging::Inheritance,
    rates::{KeptRates, Rates},
    record::{ClientFact, ClientRecord, Field, Merged},
};
use crate::{account::Account, recent::Recent};

/// One more takes the place of the oldest.
const MOST_WATCHED: usize = 500;
const REMEMBERED_ACTIONS: usize = 64;
const DAY_MS: u64 = 24 * 3_600_000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Client {
    pub id: ClientId,
    /// `None` while the log is empty.
    pub created_at: Option<Timestamp>,
    pub origin: Origin,
    /// The site token reaches no other client.
    pub is_made_by_site: bool,
    /// They gave their own email, which nobody had proved.
    pub is_applicant: bool,
    pub details: Details,
    pub is_blocked: bool,
    pub is_tax_exempt: bool,
    pub wants_notices: bool,
    pub seller_code: Option<String>,
    /// Those that they had before.
    pub former_codes: Vec<String>,
    /// Of the clients that were merged into this one.
    pub aliases: Vec<ClientId>,
    pub alias_codes: Vec<String>,
    pub places: Vec<Place>,
    pub watched: Vec<LotKey>,
    pub has_signed_in: bool,
    pub invited_at: Option<Timestamp>,
    pub bank_changed_at: Option<Timestamp>,
    pub generation: u64,
    /// It only grows.
    pub revocations: Vec<Revocation>,
    pub merged_into: Option<ClientId>,
    pub merged_at: Option<Timestamp>,
    pub is_erased: bool,
    pub hold: Option<Hold>,
    pub rates: Rates,
    /// With those of their aliases.
    pub consignments: Vec<ConsignmentId>,
    pub identity: Option<IdentityCheck>,
    /// Copies of a client share it, since it may have thousands of entries.
    pub account: Arc<Account>,
    actions: Recent<(Actor, RequestId, ClientAction), REMEMBERED_ACTIONS>,
    /// A day, and how many records the client has caused in it.
    own_records: (u64, usize),
}

/// A way to find clients other than by id.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lookup {
    Email(String),
    SellerCode(String),
    /// Lists only the ids that are not in their plain form already.
    PlainId(String),
    /// Lists only blocked clients, by the end of their number.
    BlockedPhone(String),
    /// These list clients who have been merged into another, so that a person's earlier details still lead to them.
    AliasEmail(String),
    AliasPhone(String),
}

impl Client {
    pub fn new(id: ClientId) -> Self {
        Self {
            id,
            created_at: None,
            origin: Origin::default(),
            is_made_by_site: false,
            is_applicant: false,
            details: Details::default(),
            is_blocked: false,
            is_tax_exempt: false,
            wants_notices: true,
            seller_code: None,
            former_codes: Vec::new(),
            aliases: Vec::new(),
            alias_codes: Vec::new(),
            places: Vec::new(),
            watched: Vec::new(),
            has_signed_in: false,
            invited_at: None,
            bank_changed_at: None,
            generation: 0,
            revocations: Vec::new(),
            merged_into: None,
            merged_at: None,
            is_erased: false,
            hold: None,
            rates: Rates::default(),
            consignments: Vec::new(),
            identity: None,
            account: Arc::default(),
            actions: Recent::default(),
            own_records: (0, 0),
        }
    }

    pub fn exists(&self) -> bool {
        self.created_at.is_some()
    }

    /// Neither merged into another nor erased.
    pub fn is_current(&self) -> bool {
        self.exists() && self.merged_into.is_none() && !self.is_erased
    }

    /// Their own, and then their aliases.
    pub fn ids(&self) -> impl Iterator<Item = &ClientId> {
        [&self.id].into_iter().chain(&self.aliases)
    }

    pub fn seller_codes(&self) -> impl Iterator<Item = &String> {
        self.seller_code.iter().chain(&self.former_codes).chain(&self.alias_codes)
    }

    pub fn places_in(&self, sale: &SaleId) -> impl Iterator<Item = &Place> {
        self.places.iter().filter(move |place| place.sale == *sale)
    }

    /// As a message to staff names them.
    pub fn label(&self) -> String {
        identity::label(&self.id, &self.details.name)
    }

    /// Whoever holds a seller's email can sign in as them, and gets the letter that warns of new bank details.
    pub fn is_sellers_email_changed_by(&self, patch: &ClientPatch) -> bool {
        let email = |details: &Details| details.email.as_deref().map(plain_email);
        self.details.bank.is_some() && email(&patch.over(&self.details)) != email(&self.details)
    }

    /// Apart from their seller code.
    pub fn is_changed_by(&self, patch: &ClientPatch) -> bool {
        let flags = [
            (patch.blocked, self.is_blocked),
            (patch.tax_exempt, self.is_tax_exempt),
            (patch.notices, self.wants_notices),
        ];
        patch.over(&self.details) != self.details
            || patch.rates_over(self.rates.own.clone()) != self.rates.own
            || flags.iter().any(|(new, old)| new.is_some_and(|new| new != *old))
    }

    pub fn lookups(&self) -> BTreeSet<Lookup> {
        if self.merged_into.is_some() {
            let emails = self.details.email.as_deref().into_iter().flat_map(each_email).map(Lookup::alias_email);
            return emails.chain(self.details.phone.iter().flat_map(|it| Lookup::alias_phones(it))).collect();
        }
        let plain = Some(plain_id(&self.id)).filter(|plain| self.is_current() && plain != self.id.as_str());
        let emails = self.details.email.as_deref().into_iter().flat_map(each_email).map(Lookup::email);
        let blocked_phone = if self.is_blocked { self.details.phone.as_ref() } else { None };
        let phones = blocked_phone.into_iter().flat_map(|it| Lookup::blocked_phones(it));
        let codes = self.seller_codes().cloned().map(Lookup::SellerCode);
        codes.chain(emails).chain(plain.map(Lookup::PlainId)).chain(phones).collect()
    }

    pub fn apply(&mut self, ClientRecord { at, by, fact }: &ClientRecord) {
        if matches!(by, Actor::Client(_)) {
            self.own_records = (at.0 / DAY_MS, self.own_records_on(*at) + 1);
        }
        match fact {
            ClientFact::Created(origin) => {
                self.created_at = Some(*at);
                self.origin = *origin;
                self.is_made_by_site = *by == Actor::Site;
                self.is_applicant = *by == Actor::Public;
            }
            // What staff saw proved the old name.
            ClientFact::Amended(fields)
                if fields.contains(&Field::Name) && matches!(by, Actor::Client(_) | Actor::Site) =>
            {
                self.identity = None;
            }
            ClientFact::Amended(_) => {}
            ClientFact::Consigned(consignment) => self.consignments.push(*consignment),
            ClientFact::BankChanged => self.bank_changed_at = Some(*at),
            ClientFact::Rates(rates) => self.rates.set(rates.clone()),
            ClientFact::Account(changes) => {
                let account = Arc::make_mut(&mut self.account);
                changes.iter().for_each(|change| account.apply(change, *at, by));
            }
            ClientFact::Blocked(is_blocked) => self.is_blocked = *is_blocked,
            ClientFact::TaxExempt(is_exempt) => self.is_tax_exempt = *is_exempt,
            ClientFact::Notices(are_wanted) => self.wants_notices = *are_wanted,
            ClientFact::SellerCode(code) => {
                self.former_codes.retain(|former| Some(former) != code.as_ref());
                self.alias_codes.retain(|alias| Some(alias) != code.as_ref());
                self.seller_code.clone_from(code);
            }
            ClientFact::SellerCodeKept(code) => self.former_codes.push(code.clone()),
            ClientFact::SellerCodeDropped(code) => {
                self.seller_code.take_if(|own| own == code);
                self.former_codes.retain(|former| former != code);
                self.alias_codes.retain(|alias| alias != code);
            }
            ClientFact::Held(hold) => self.hold.clone_from(hold),
            ClientFact::Entered(place) => self.places.push(place.clone()),
            // Anyone may have applied under this address, so from now on only its owner holds the paddle.
            ClientFact::SignedIn => {
                let applied = self.places.iter().filter(|place| place.bidder.as_str().starts_with(APPLICANT_PREFIX));
                self.revocations.extend(applied.map(|it| Revocation::of_session(session_of_applicant(&it.bidder))));
                self.has_signed_in = true;
            }
            ClientFact::SessionEnded(session) => self.revocations.push(Revocation::of_session(*session)),
            ClientFact::SignedOut { generation } => self.sign_out(*generation),
            ClientFact::Watched { lot, is_watched } => self.watch(lot, *is_watched),
            ClientFact::MergedInto(other) => {
                self.merged_into.clone_from(other);
                self.merged_at = other.is_some().then_some(*at);
            }
            ClientFact::Absorbed(merged) => self.absorb(merged),
            ClientFact::Erased => {
                self.is_erased = true;
                self.details = Details::erased();
                self.watched.clear();
                self.identity = None;
            }
            ClientFact::Acted { id, action } => {
                match *action {
                    ClientAction::Invite { .. } => self.invited_at = Some(*at),
                    ClientAction::CheckIdentity { document, expires_at } => {
                        self.identity = Some(IdentityCheck { document, checked_at: *at, by: by.clone(), expires_at });
                    }
                    ClientAction::ClearIdentity {} => self.identity = None,
                    _ => {}
                }
                self.actions.push((by.clone(), id.clone(), action.clone()));
            }
        }
    }

    fn sign_out(&mut self, generation: u64) {
        self.generation = generation;
        let mut holders: Vec<u64> = self.places.iter().map(|it| holder_of_paddle(&it.sale, &it.bidder)).collect();
        if self.has_signed_in {
            holders.extend(self.ids().map(holder_of_client));
        }
        self.revocations.extend(holders.into_iter().map(|key| Revocation { key, before: generation }));
    }

    fn own_records_on(&self, time: Timestamp) -> usize {
        if self.own_records.0 == time.0 / DAY_MS { self.own_records.1 } else { 0 }
    }

    fn watch(&mut self, lot: &LotKey, is_watched: bool) {
        self.watched.retain(|other| other != lot);
        self.watched.extend(is_watched.then(|| lot.clone()));
        self.watched.drain(..self.watched.len().saturating_sub(MOST_WATCHED));
    }

    fn absorb(&mut self, merged: &Merged) {
        add_new(&mut self.aliases, merged.ids.iter().filter(|id| **id != self.id));
        add_new(&mut self.alias_codes, &merged.seller_codes);
        self.rates.keep(&merged.rates);
        add_new(&mut self.places, &merged.places);
        add_new(&mut self.consignments, &merged.consignments);
        self.identity = self.identity.take().or_else(|| merged.identity.clone());
        merged.watched.iter().for_each(|lot| self.watch(lot, true));
        self.is_blocked |= merged.is_blocked;
        self.has_signed_in |= merged.has_signed_in;
        self.generation = self.generation.max(merged.generation);
    }
}

impl Lookup {
    /// It folds more than addresses are compared by, so it also finds look-alikes, which may be other people's.
    pub fn email(email: &str) -> Self {
        Self::Email(email.trim().to_lowercase())
    }

    pub fn alias_email(email: &str) -> Self {
        Self::AliasEmail(email.trim().to_lowercase())
    }

    pub fn alias_phones(phones: &str) -> impl Iterator<Item = Self> {
        identity::plain_phones(phones).map(Self::AliasPhone)
    }

    pub fn blocked_phones(phones: &str) -> impl Iterator<Item = Self> {
        identity::plain_phones(phones).map(Self::BlockedPhone)
    }
}

/// What ids have in common that differ only by case or leading zeros.
pub fn plain_id(id: &ClientId) -> String {
    crate::numbering::plain(id.as_str())
}

fn add_new<'a, T: PartialEq + Clone + 'a>(known: &mut Vec<T>, others: impl IntoIterator<Item = &'a T>) {
    for other in others {
        if !known.contains(other) {
            known.push(other.clone());
        }
    }
}
