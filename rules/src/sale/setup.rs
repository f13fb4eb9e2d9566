//! Setting a sale up: its terms, its catalogue and its opening.

use std::{collections::BTreeMap, sync::Arc};

use gavel_proto::{
    LotNumber, Refusal,
    catalogue::Entry,
    roster::Partition,
    sale::SaleState,
    terms::{Format, Terms},
};

use super::{
    Turn,
    catalogue::{check_size, closing},
    record::SaleFact,
};
use crate::{
    lot::{BidRules, Opening},
    message::Order,
};

/// The code of a refusal that a gateway answers by planning its import again.
pub const IMPORT_OVERTAKEN: &str = "import_overtaken";

type Openings = BTreeMap<Partition, Vec<(LotNumber, Opening)>>;

impl Turn<'_> {
    pub(super) fn set_terms(&mut self, terms: Terms) -> Result<(), Refusal> {
        if let Some(field) = self.sale.terms.binding_change(&terms).filter(|_| !self.sale.is_draft()) {
            return Err(Refusal::conflict("sale_open", format!("{field}: it cannot change once the sale is open")));
        }
        if terms.currency.decimals() != self.sale.terms.currency.decimals() && !self.sale.catalogue.order().is_empty() {
            let message = "currency: its minor unit differs, so every lot's amounts would change; make a new sale";
            return Err(Refusal::conflict("has_lots", message));
        }
        if *self.sale.terms != terms {
            self.record(SaleFact::Terms(Arc::new(terms)));
        }
        Ok(())
    }

    pub(super) fn stage(&mut self, import: u64, offset: usize, entries: Vec<Arc<Entry>>) -> Result<(), Refusal> {
        let staged = self.sale.staged(import).len();
        if offset > staged {
            return Err(overtaken());
        }
        if offset == staged {
            self.record(SaleFact::Staged { import, offset, entries });
        }
        Ok(())
    }

    pub(super) fn adopt(
        &mut self,
        import: u64,
        revision: u64,
        entries: usize,
        order: Option<Vec<LotNumber>>,
    ) -> Result<(), Refusal> {
        let sale = &*self.sale;
        if sale.adopted.contains(&import) {
            return Ok(());
        }
        let staged = sale.staged(import);
        if revision != sale.revision || staged.len() != entries {
            return Err(overtaken());
        }
        let added: Vec<&Arc<Entry>> = staged.iter().filter(|entry| sale.catalogue.get(&entry.lot).is_none()).collect();
        let openings = self.check_additions(&added, order.as_deref())?;
        self.record(SaleFact::Adopted { import, order });
        self.list(openings, self.sale.view.state);
        Ok(())
    }

    pub(super) fn open(&mut self) -> Result<(), Refusal> {
        let (catalogue, format) = (&self.sale.catalogue, self.sale.terms.format);
        if !self.sale.is_draft() {
            return Ok(());
        }
        if catalogue.order().is_empty() {
            return Err(Refusal::conflict("no_lots", "the sale has no lots; add some, then open it"));
        }
        check_size(catalogue.order().len(), format)?;
        let openings = self.openings(catalogue.iter().enumerate())?;
        self.list(openings, if format == Format::Timed { SaleState::Running } else { SaleState::Open });
        Ok(())
    }

    fn check_additions(&self, added: &[&Arc<Entry>], order: Option<&[LotNumber]>) -> Result<Openings, Refusal> {
        let known = self.sale.catalogue.order().len();
        check_size(known + added.len(), self.sale.terms.format)?;
        if self.sale.is_draft() {
            return Ok(Openings::new());
        }
        let places: foldhash::HashMap<&LotNumber, usize> = order.into_iter().flatten().zip(0..).collect();
        let last = (known..).zip(added);
        self.openings(last.map(|(place, &entry)| (places.get(&entry.lot).copied().unwrap_or(place), entry)))
    }

    fn openings<'a>(&self, lots: impl Iterator<Item = (usize, &'a Arc<Entry>)>) -> Result<Openings, Refusal> {
        let (terms, paused) = (&self.sale.terms, self.sale.view.state == SaleState::Paused);
        let mut openings = Openings::new();
        for (place, entry) in lots {
            let closes_at = closing(entry, place, terms, self.now)?;
            let opening = Opening { start: entry.start, reserve: entry.reserve, closes_at, paused };
            let partition = self.partitions.of_lot(&self.sale.id, terms.format, &entry.lot);
            openings.entry(partition).or_default().push((entry.lot.clone(), opening));
        }
        Ok(openings)
    }

    fn list(&mut self, openings: Openings, then: SaleState) {
        let Terms { format, ref increments, ref currency, countdown_ms, self_outbid, .. } = *self.sale.terms;
        let decimals = currency.decimals();
        let rules = BidRules { format, increments: increments.clone(), decimals, countdown_ms, self_outbid };
        let orders =
            openings.into_iter().map(|(partition, lots)| (partition, Order::List { rules: rules.clone(), lots }));
        self.order_and_await(orders.collect(), then);
    }
}

fn overtaken() -> Refusal {
    Refusal::conflict(
        IMPORT_OVERTAKEN,
        "the sale was changed during the import; nothing was imported, so send it again",
    )
}
