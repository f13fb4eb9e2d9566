//! What a receipt for goods and a receipt for lots both say.

use gavel_proto::{Currency, Money, Percent, commission::Commission, statement::SellerRates, terms::SellerCharges};
use gavel_words::{Words, say};

/// A scale is too long for a table's cell, so each gets a number there, and is set out below.
pub struct Scales<'a>(Vec<&'a Commission>);

impl<'a> Scales<'a> {
    pub fn of(commissions: impl Iterator<Item = &'a Commission>) -> Self {
        let mut scales = Vec::new();
        for commission in commissions.filter(|it| it.tiers.len() > 1 || it.minimum.is_some()) {
            if !scales.contains(&commission) {
                scales.push(commission);
            }
        }
        Self(scales)
    }

    pub fn name(&self, words: &Words, commission: &Commission) -> String {
        match self.0.iter().position(|scale| *scale == commission) {
            Some(place) => say!(words, document_scale_numbered, number = place + 1),
            None => {
                let percent = commission.tiers.first().map(|tier| tier.percent).unwrap_or_default();
                say!(words, document_percent, percent = percent.to_string())
            }
        }
    }

    pub fn notes(&self, words: &Words, currency: &Currency) -> Vec<String> {
        let note = |scale: &&Commission| {
            let tiers = scale.tiers.iter().map(|tier| {
                let percent = tier.percent.to_string();
                match (tier.from.is_zero(), currency.written(tier.from)) {
                    (true, _) => say!(words, document_percent, percent),
                    (false, from) if scale.whole => say!(words, document_scale_whole_tier, percent, from),
                    (false, from) => say!(words, document_scale_tier, percent, from),
                }
            });
            let minimum = scale.minimum.map(|it| say!(words, document_scale_minimum, amount = currency.written(it)));
            let parts = tiers.chain(minimum).collect::<Vec<_>>().join("; ");
            say!(words, document_scale_note, name = self.name(words, scale), parts)
        };
        self.0.iter().map(note).collect()
    }
}

pub fn receipt_columns(words: &Words) -> [String; 5] {
    [
        say!(words, document_lot),
        say!(words, document_description),
        say!(words, document_estimate),
        say!(words, document_reserve),
        say!(words, document_commission),
    ]
}

pub fn estimate(range: [Option<Money>; 2], currency: &Currency) -> String {
    range.into_iter().flatten().map(|amount| currency.written(amount)).collect::<Vec<_>>().join("–")
}

pub fn reserve(words: &Words, reserve: Option<Money>, discretion: Option<Percent>, currency: &Currency) -> String {
    match (reserve.map(|reserve| currency.written(reserve)), discretion.filter(|it| *it != Percent::ZERO)) {
        (None, _) => say!(words, document_no_reserve),
        (Some(amount), None) => amount,
        (Some(amount), Some(it)) => say!(words, document_reserve_with_discretion, amount, percent = it.to_string()),
    }
}

pub fn notes_of_charges(
    words: &Words,
    rates: &SellerRates,
    charges: SellerCharges,
    currency: &Currency,
    tax: &str,
) -> Vec<String> {
    let fee = rates.lot_fee.or(charges.lot_fee).map(|fee| currency.written(fee));
    let insurance = rates.insurance_percent.or(charges.insurance_percent);
    let notes = [
        fee.map(|amount| match charges.unsold_fee {
            Some(_) => say!(words, document_consignment_sold_fee, amount),
            None => say!(words, document_consignment_fee, amount),
        }),
        charges.unsold_fee.map(|fee| say!(words, document_consignment_unsold_fee, amount = currency.written(fee))),
        insurance.map(|it| say!(words, document_consignment_insurance, percent = it.to_string())),
        charges.tax_percent.map(|it| say!(words, document_consignment_tax, percent = it.to_string(), tax)),
    ];
    notes.into_iter().flatten().collect()
}
