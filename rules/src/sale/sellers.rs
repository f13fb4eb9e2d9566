//! What each lot brings its seller.

use std::sync::Arc;

use gavel_proto::{
    Code, Money, Percent, Refusal,
    catalogue::Entry,
    commission::Commission,
    lot::LotState,
    statement::{SellerRates, StatementLine},
    terms::TaxScheme,
};

use super::Sale;
use crate::{
    charges::{self, share, tax_within},
    client::Client,
    message::LotResult,
};

impl Sale {
    /// The lot's own, or else its seller's, or else the sale's.
    pub fn commission_of(&self, entry: &Entry, rates: &SellerRates) -> Commission {
        Commission::either(entry.commission_percent, entry.commission.as_ref())
            .or_else(|| Commission::either(rates.commission_percent, rates.commission.as_ref()))
            .or_else(|| self.terms.commission.clone())
            .unwrap_or_else(|| Commission::flat(self.terms.commission_percent))
    }

    pub fn statement_line(&self, entry: &Entry, rates: &SellerRates) -> StatementLine {
        self.statement_line_at(entry, rates, self.results.get(&entry.lot))
    }

    /// Refused for anyone whom no statement of this sale would ever charge.
    pub fn tax_on_an_expense(&self, seller: &Client, stated: Option<Percent>) -> Result<Percent, Refusal> {
        if self.terms.rehearsal {
            return Err(Refusal::conflict(Code::Rehearsal, "a rehearsal charges no expenses"));
        }
        let is_theirs = |entry: &Arc<Entry>| seller.seller_codes().any(|code| entry.seller.as_ref() == Some(code));
        if !self.catalogue.iter().any(is_theirs) {
            let message = format!("{} has no lot in sale {}", seller.label(), self.id);
            return Err(Refusal::conflict(Code::UnknownSeller, message));
        }
        Ok(stated.or(self.terms.seller_charges.unwrap_or_default().tax_percent).unwrap_or_default())
    }

    pub(super) fn statement_line_at(
        &self,
        entry: &Entry,
        rates: &SellerRates,
        result: Option<&LotResult>,
    ) -> StatementLine {
        let terms = &self.terms;
        let charges = self.terms.seller_charges.unwrap_or_default();
        let sold = result.and_then(|it| it.sold);
        let result = result.map(|it| it.state).filter(|state| state.is_closed());
        let hammer = sold.map_or(Money::ZERO, |(_, hammer)| hammer);
        let (commission, commission_percent) = charges::commission(hammer, &self.commission_of(entry, rates));
        let insurance = share(hammer, rates.insurance_percent.or(charges.insurance_percent).unwrap_or_default());
        let lot_fee = rates.lot_fee.or(charges.lot_fee);
        let fee = match result {
            Some(LotState::Sold) => lot_fee,
            Some(LotState::Passed) if !self.has_fallen_through(&entry.lot) => charges.unsold_fee.or(lot_fee),
            _ => None,
        };
        let fee = fee.unwrap_or_default();
        let is_margin = sold.is_some() && entry.tax_scheme.unwrap_or(terms.tax.scheme) == TaxScheme::Margin;
        let charged_percent = charges.tax_percent.unwrap_or_default();
        let is_tax_inside = is_margin && charged_percent.millionths() == 0;
        StatementLine {
            lot: entry.lot.clone(),
            title: entry.title.clone(),
            result,
            buyer: sold.map(|(buyer, _)| buyer),
            commission_percent,
            hammer,
            commission,
            insurance,
            fee,
            tax_percent: if is_tax_inside { terms.tax.percent } else { charged_percent },
            tax: share(commission + fee + insurance, charged_percent),
            is_margin,
            tax_in_commission: if is_tax_inside { tax_within(commission, terms.tax.percent) } else { Money::ZERO },
        }
    }
}
