//! Setting a sale up: its terms, its catalogue and its opening.

use std::{collections::BTreeMap, sync::Arc};

use gavel_proto::{
    Code, LotNumber, Refusal, Timestamp,
    action::Actor,
    catalogue::Entry,
    roster::Partition,
    sale::SaleState,
    terms::{Format, Tax, TaxScheme, Terms},
};

use super::{
    Sale, SaleHandler,
    catalogue::{check_size, closing_time},
    record::SaleFact,
};
use crate::{
    lot::{BidRules, Opening},
    message::Order,
};

/// Timed lots spread over every partition, and the others all fall to one handler.
const TIMED_LOTS_IN_A_SLICE: usize = 4_096;
const CALLED_LOTS_IN_A_SLICE: usize = 512;

impl Sale {
    pub(super) fn check_opening(&self, now: Timestamp) -> Result<(), Refusal> {
        if self.catalogue.order().is_empty() {
            return Err(Refusal::conflict(Code::NoLots, "the sale has no lots; add some, then open it"));
        }
        check_size(self.catalogue.order().len(), self.terms.format)?;
        self.catalogue.check_closings(&self.terms, now, |lot| self.has_closed(lot))?;
        self.catalogue.check_rates(&self.terms)
    }

    /// The first field that these terms change and that an open sale must keep.
    fn binding_change(&self, new: &Terms) -> Option<&'static str> {
        let mut binding = Terms::clone(&self.terms);
        if self.view.state == SaleState::Open {
            binding.starts_at = new.starts_at;
        }
        // A rate that no lot uses yet may be added, so that a lot can then be given a royalty or a tax scheme.
        binding.royalty = binding.royalty.or(new.royalty);
        let adds_a_tax_rate = binding.tax == Tax::default() && new.tax.scheme == TaxScheme::None;
        if adds_a_tax_rate && binding.tax != new.tax && self.catalogue.check_rates(&binding).is_ok() {
            binding.tax = new.tax;
        }
        binding.binding_change(new)
    }
}

impl SaleHandler<'_> {
    pub(super) fn set_terms(&mut self, mut terms: Terms) -> Result<(), Refusal> {
        if !self.sale.is_draft() {
            let present = &self.sale.terms;
            terms.book = terms.book.or(present.book);
            terms.fair_warning_closes = terms.fair_warning_closes.or(present.fair_warning_closes);
            terms.starts_by_itself = terms.starts_by_itself.or(present.starts_by_itself);
            if let Some(field) = self.sale.binding_change(&terms) {
                let since = if field == "starts_at" { "has started" } else { "is open" };
                return Err(Refusal::conflict(
                    Code::SaleOpen,
                    format!("{field}: it cannot change once the sale {since}"),
                ));
            }
        }
        let awaits_its_start = self.sale.view.state == SaleState::Open;
        if awaits_its_start {
            self.check_new_start(&terms)?;
        }
        if terms.currency.decimals() != self.sale.terms.currency.decimals() && !self.sale.catalogue.order().is_empty() {
            let message = "currency: its minor unit differs, so every lot's amounts would change; make a new sale";
            return Err(Refusal::conflict(Code::HasLots, message));
        }
        let present = &self.sale.terms;
        if (terms.rehearsal, &terms.currency) != (present.rehearsal, &present.currency) && self.sale.has_stock() {
            let field = if terms.rehearsal { "rehearsal" } else { "currency" };
            let message = format!("{field}: it cannot change while the sale has items from stock; release them first");
            return Err(Refusal::conflict(Code::HasLots, message));
        }
        let is_timed = |terms: &Terms| terms.format == Format::Timed;
        // Its lots' logs would have to move to other partitions.
        if is_timed(&terms) != is_timed(&self.sale.terms) && !self.sale.once_listed.is_empty() {
            let message =
                "format: a sale that has been open cannot change to or from timed; export its catalogue to a new sale";
            return Err(Refusal::conflict(Code::WasOpen, message));
        }
        if self.sale.is_draft() && (terms.tax, terms.royalty) != (self.sale.terms.tax, self.sale.terms.royalty) {
            self.sale.catalogue.check_rates(&terms)?;
        }
        if awaits_its_start && terms.starts_at != self.sale.terms.starts_at {
            self.find_bidders_to_tell();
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
        if self.sale.adopted.contains(&import) {
            return Ok(());
        }
        self.check_staged(import, revision, entries)?;
        if self.sale.staged_stock(import).next().is_some() {
            return Err(Refusal::conflict(Code::NotInStock, "a lot's items must be held before it joins the sale"));
        }
        self.adopt_staged(import, order)
    }

    pub(super) fn check_staged(&self, import: u64, revision: u64, entries: usize) -> Result<(), Refusal> {
        let is_whole = revision == self.sale.revision && self.sale.staged(import).len() == entries;
        if is_whole { Ok(()) } else { Err(overtaken()) }
    }

    pub(super) fn adopt_staged(&mut self, import: u64, order: Option<Vec<LotNumber>>) -> Result<(), Refusal> {
        let sale = &*self.sale;
        let state = sale.destined_state();
        let added = sale.staged(import).iter().filter(|entry| sale.catalogue.get(&entry.lot).is_none()).collect();
        let closings = sale.catalogue.closings(added, order.as_deref(), &sale.terms, state, self.now)?;
        let lots = closings.iter().map(|(entry, _)| entry.lot.clone()).collect();
        self.record(SaleFact::Adopted { import, order });
        self.list(lots, state);
        Ok(())
    }

    pub(super) fn open(&mut self) -> Result<(), Refusal> {
        let format = self.sale.terms.format;
        if !self.sale.is_draft() {
            return Ok(());
        }
        self.sale.check_opening(self.now)?;
        let stated = self.sale.terms.with_conduct_stated(SaleState::Draft);
        if format == Format::Clerked && stated != *self.sale.terms {
            self.record(SaleFact::Terms(Arc::new(stated)));
        }
        // A returned draft may have lots that closed while it was open.
        let order = self.sale.catalogue.order();
        let lots: Vec<LotNumber> = order.iter().filter(|lot| !self.sale.has_closed(lot)).cloned().collect();
        if lots.is_empty() {
            self.record(SaleFact::Became(SaleState::Running));
            return Ok(());
        }
        self.list(lots, if format == Format::Timed { SaleState::Running } else { SaleState::Open });
        self.write_to_sellers();
        Ok(())
    }

    pub(super) fn remove(&mut self, lots: &[LotNumber], by: &Actor) -> Result<(), Refusal> {
        if !self.sale.is_draft() {
            return Err(Refusal::conflict(Code::SaleOpen, "only a draft's lots can be removed; withdraw them"));
        }
        lots.iter().try_for_each(|lot| self.require_lot(lot))?;
        if let Some(lot) = lots.iter().find(|lot| self.sale.has_closed(lot)) {
            return Err(Refusal::conflict(
                Code::Closed,
                format!("lot {lot} closed while the sale was open, so it stays"),
            ));
        }
        self.tell_stock_of_removal(lots, by);
        self.record(SaleFact::Removed(lots.into()));
        Ok(())
    }

    /// Lists the next slice, if any lots are waiting.
    pub(super) fn list_deferred(&mut self, then: SaleState) {
        let slice: Vec<LotNumber> = self.sale.deferred.iter().take(self.lots_in_a_slice()).cloned().collect();
        if !slice.is_empty() {
            self.record(SaleFact::Listed(slice.len()));
            self.list(slice, then);
        }
    }

    /// Tells each lot's partition of it. Many go in slices, each once the last is confirmed, so that bids pass between.
    fn list(&mut self, lots: Vec<LotNumber>, then: SaleState) {
        if lots.len() > self.lots_in_a_slice() {
            self.record(SaleFact::Deferred(lots));
            return self.list_deferred(then);
        }
        let catalogue = &self.sale.catalogue;
        let terms = &self.sale.terms;
        let mut openings: BTreeMap<Partition, Vec<(LotNumber, Opening)>> = BTreeMap::new();
        for lot in lots {
            let Some((entry, place)) = catalogue.get(&lot).zip(catalogue.place_of(&lot)) else { continue };
            let closes_at = closing_time(entry, place, terms);
            let paused = then == SaleState::Paused;
            let opening = Opening { start: entry.start, reserve: entry.reserve, closes_at, paused };
            openings.entry(self.partitions.of_lot(&self.sale.id, terms.format, &lot)).or_default().push((lot, opening));
        }
        let conduct = self.sale.conduct();
        let rules = BidRules {
            format: terms.format,
            increments: terms.increments.clone(),
            decimals: terms.currency.decimals(),
            countdown_ms: terms.countdown_ms,
            self_outbid: terms.self_outbid,
            book: conduct.book,
            waits_for_hammer: !conduct.fair_warning_closes,
        };
        let orders =
            openings.into_iter().map(|(partition, lots)| (partition, Order::List { rules: rules.clone(), lots }));
        self.order_and_await(orders.collect(), then);
    }

    fn lots_in_a_slice(&self) -> usize {
        if self.sale.terms.format == Format::Timed { TIMED_LOTS_IN_A_SLICE } else { CALLED_LOTS_IN_A_SLICE }
    }
}

fn overtaken() -> Refusal {
    Refusal::conflict(
        Code::ImportOvertaken,
        "the sale was changed during the import; nothing was imported, so send it again",
    )
}
