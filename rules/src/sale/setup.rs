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
    SaleHandler,
    catalogue::{Closing, check_size, closing},
    record::SaleFact,
};
use crate::{
    lot::{BidRules, Opening},
    message::Order,
};

/// The code of a refusal that a gateway answers by planning its import again.
pub const IMPORT_OVERTAKEN: &str = "import_overtaken";

type Openings = BTreeMap<Partition, Vec<(LotNumber, Opening)>>;

impl SaleHandler<'_> {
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
        let openings =
            self.openings(sale.catalogue.closings(added, order.as_deref(), &sale.terms, sale.view.state, self.now)?);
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
        let closings =
            catalogue.iter().enumerate().map(|(place, entry)| closing(entry, place, &self.sale.terms, self.now));
        let openings = self.openings(closings.collect::<Result<_, _>>()?);
        self.list(openings, if format == Format::Timed { SaleState::Running } else { SaleState::Open });
        Ok(())
    }

    fn openings(&self, closings: Vec<Closing>) -> Openings {
        let (terms, paused) = (&self.sale.terms, self.sale.view.state == SaleState::Paused);
        let mut openings = Openings::new();
        for (entry, closes_at) in closings {
            let opening = Opening { start: entry.start, reserve: entry.reserve, closes_at, paused };
            let partition = self.partitions.of_lot(&self.sale.id, terms.format, &entry.lot);
            openings.entry(partition).or_default().push((entry.lot.clone(), opening));
        }
        openings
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
