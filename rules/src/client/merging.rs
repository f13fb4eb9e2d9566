//! What a merge keeps. The house's log admits one at a time, and both clients are held throughout.

use std::sync::Arc;

use gavel_proto::{
    ClientId, SaleId,
    catalogue::Edit,
    client::{ClientPatch, Details},
    process::Hold,
    statement::SellerRates,
};
use serde::{Deserialize, Serialize};

use super::{Client, ClientFact, ClientHandler, Field, Merged};
use crate::message::{ClientMessage, MergeMessage};

/// What the client who stays may take from the other.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inheritance {
    pub details: Details,
    pub rates: SellerRates,
    pub wants_notices: bool,
    pub is_tax_exempt: bool,
}

impl ClientHandler<'_> {
    pub fn handle_merge_message(&mut self, news: MergeMessage) {
        match (news, self.client.merged_into.clone()) {
            (MergeMessage::Erase, _) if self.client.is_erased => {}
            (MergeMessage::Erase, _) => self.record(ClientFact::Erased),
            (news, Some(other)) => self.tell_client(other, news),
            (MergeMessage::Inherit(inheritance), None) => self.inherit(&inheritance),
            (MergeMessage::Absorb(merged) | MergeMessage::PassedOn { merged, .. }, None) => self.absorb(merged),
        }
    }

    pub(super) fn merge_into(&mut self, into: ClientId, consigned_in: &[SaleId]) {
        let client = &*self.client;
        let inheritance = Inheritance {
            details: client.details.clone(),
            rates: client.rates.own.clone(),
            wants_notices: client.wants_notices,
            is_tax_exempt: client.is_tax_exempt,
        };
        let merged = Merged {
            ids: client.ids().cloned().collect(),
            seller_codes: client.seller_codes().cloned().collect(),
            places: client.places.clone(),
            watched: client.watched.clone(),
            is_blocked: client.is_blocked,
            has_signed_in: client.has_signed_in,
            generation: client.generation,
            consignments: client.consignments.clone(),
            identity: client.identity.clone(),
            rates: consigned_in
                .iter()
                .flat_map(|sale| client.seller_codes().map(|code| client.rates.kept(sale, code)))
                .collect(),
        };
        if let Some(Hold::Merge(retiring)) = client.hold.clone() {
            for retirement in retiring {
                self.tell_sale(&retirement.sale, &retirement.kept, ClientMessage::Replaces(retirement.bidder));
            }
        }
        // With the hold gone, no release brings those paddles back.
        self.record(ClientFact::Held(None));
        self.record(ClientFact::MergedInto(Some(into.clone())));
        self.tell_client(into.clone(), MergeMessage::Inherit(Arc::new(inheritance)));
        self.tell_client(into.clone(), MergeMessage::Absorb(merged));
        if let Some(handover) = self.in_account(|account| account.hand_over(&into)) {
            self.tell_account(into, handover);
        }
    }

    fn inherit(&mut self, inheritance: &Inheritance) {
        self.amend(gaps_filled(self.client, inheritance));
        if self.client.details.bank.is_none() {
            self.set_bank(inheritance.details.bank.clone());
        }
    }

    fn absorb(&mut self, merged: Merged) {
        let places = merged.places.clone();
        self.record(ClientFact::Absorbed(merged));
        if self.client.is_erased {
            return self.erase();
        }
        let copied = Field::ALL.into_iter().filter(|field| field.is_in_a_sales_copy());
        let details: Vec<_> = copied.map(|field| (field, field.of(&self.client.details).cloned())).collect();
        for place in &places {
            self.tell_sale(&place.sale, &place.bidder, ClientMessage::Amended(details.clone()));
            if self.client.is_tax_exempt {
                self.tell_sale(&place.sale, &place.bidder, ClientMessage::TaxExempt(true));
            }
        }
        if self.client.is_blocked {
            self.tell_sales(&ClientMessage::Blocked(true));
        }
        if let Some(codes) = self.seller_codes() {
            self.tell_sales(&codes);
        }
    }
}

fn gaps_filled(client: &Client, other: &Inheritance) -> ClientPatch {
    let own = &client.details;
    let theirs = &other.details;
    let filled = |own: &Option<String>, theirs: &Option<String>| Edit::Set(own.clone().or_else(|| theirs.clone()));
    let is_known = |note: &&String| own.note.as_ref().is_some_and(|own| own.contains(*note));
    let notes: Vec<&str> =
        own.note.iter().chain(theirs.note.iter().filter(|note| !is_known(note))).map(String::as_str).collect();
    // A client who has a code may have lots, whose rates must stay.
    let rates = if client.seller_codes().next().is_none() { other.rates.clone() } else { SellerRates::default() };
    let own_rates = &client.rates.own;
    let has_commission = own_rates.commission_percent.is_some() || own_rates.commission.is_some();
    let SellerRates { commission_percent, commission, .. } = if has_commission { own_rates } else { &rates }.clone();
    ClientPatch {
        // A client that a lot made has only its code for a name.
        name: (client.seller_code.as_ref() == Some(&own.name)).then(|| theirs.name.clone()),
        email: filled(&own.email, &theirs.email),
        phone: filled(&own.phone, &theirs.phone),
        address: filled(&own.address, &theirs.address),
        country: filled(&own.country, &theirs.country),
        tax_id: filled(&own.tax_id, &theirs.tax_id),
        note: Edit::Set(Some(notes.join("\n"))),
        notices: (!other.wants_notices).then_some(false),
        tax_exempt: other.is_tax_exempt.then_some(true),
        commission_percent: Edit::Set(commission_percent),
        commission: Edit::Set(commission),
        insurance_percent: Edit::Set(client.rates.own.insurance_percent.or(rates.insurance_percent)),
        lot_fee: Edit::Set(client.rates.own.lot_fee.or(rates.lot_fee)),
        ..ClientPatch::of(client.id.clone())
    }
}
