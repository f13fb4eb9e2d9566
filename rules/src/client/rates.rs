//! A seller's own rates. A merge changes none of them in a sale that has their lots already.

use std::collections::BTreeMap;

use gavel_proto::{SaleId, statement::SellerRates};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Rates {
    pub own: SellerRates,
    /// By sale and seller code.
    from_merges: BTreeMap<(SaleId, String), SellerRates>,
}

/// The rates at which a client who has since been merged consigned lots.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeptRates {
    pub sale: SaleId,
    pub code: String,
    pub rates: SellerRates,
}

impl Rates {
    pub fn of(&self, sale: &SaleId, code: &str) -> SellerRates {
        let mut kept = self.from_merges.iter();
        kept.find(|((in_sale, under), _)| in_sale == sale && under == code)
            .map_or(&self.own, |(_, rates)| rates)
            .clone()
    }

    pub(super) fn kept(&self, sale: &SaleId, code: &str) -> KeptRates {
        KeptRates { sale: sale.clone(), code: code.into(), rates: self.of(sale, code) }
    }

    /// A rate that staff change holds for all the seller's lots.
    pub(super) fn set(&mut self, new: SellerRates) {
        let old = std::mem::replace(&mut self.own, new.clone());
        for rates in self.from_merges.values_mut() {
            if (new.commission_percent, &new.commission) != (old.commission_percent, &old.commission) {
                rates.commission_percent = new.commission_percent;
                rates.commission.clone_from(&new.commission);
            }
            if new.insurance_percent != old.insurance_percent {
                rates.insurance_percent = new.insurance_percent;
            }
            if new.lot_fee != old.lot_fee {
                rates.lot_fee = new.lot_fee;
            }
        }
    }

    pub(super) fn keep(&mut self, kept: &[KeptRates]) {
        self.from_merges.extend(kept.iter().map(|it| ((it.sale.clone(), it.code.clone()), it.rates.clone())));
    }
}
