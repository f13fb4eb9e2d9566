//! Tells those who watch a lot that it is about to come up.

use std::collections::{BTreeMap, BTreeSet};

use gavel_proto::{
    ClientId, LotNumber, Timestamp,
    job::{Recipient, Topic},
    sale::SaleState,
    terms::Format,
};

use super::{SaleHandler, billing::BETWEEN_SLICES_MS, record::SaleFact};

/// How long before a timed lot closes, and how many lots before any other is called.
const WARNING_MS: u64 = 30 * 60_000;
const WARNING_LOTS: usize = 10;
const WATCHERS_IN_A_SLICE: usize = 64;

/// Those who have not yet been told.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Watchers {
    by_lot: BTreeMap<LotNumber, BTreeSet<ClientId>>,
    due: BTreeSet<(Timestamp, LotNumber)>,
}

impl Watchers {
    pub fn is_empty(&self) -> bool {
        self.by_lot.is_empty()
    }

    pub fn next_due(&self) -> Option<Timestamp> {
        self.due.first().map(|(time, _)| *time)
    }

    pub fn add(&mut self, client: &ClientId, lot: &LotNumber, remind_at: Option<Timestamp>) {
        self.by_lot.entry(lot.clone()).or_default().insert(client.clone());
        self.due.extend(remind_at.map(|time| (time, lot.clone())));
    }

    /// `coming` is the running order from the lot that has just been called.
    pub fn called(&mut self, coming: &[LotNumber], at: Timestamp) {
        let watched = coming.iter().take(WARNING_LOTS + 1).filter(|lot| self.by_lot.contains_key(lot));
        self.due.extend(watched.map(|lot| (at, lot.clone())));
    }

    pub fn postpone(&mut self, ms: u64) {
        self.due = std::mem::take(&mut self.due).into_iter().map(|(time, lot)| (time + ms, lot)).collect();
    }

    pub fn reschedule(&mut self, closes_at: impl Fn(&LotNumber) -> Option<Timestamp>) {
        let due = |lot: &LotNumber| Some((Timestamp(closes_at(lot)?.0.saturating_sub(WARNING_MS)), lot.clone()));
        self.due = self.by_lot.keys().filter_map(due).collect();
    }

    pub fn reminded(&mut self, lot: &LotNumber, count: usize, at: Timestamp) {
        self.due.pop_first();
        let rest: BTreeSet<ClientId> = self.by_lot.remove(lot).into_iter().flatten().skip(count).collect();
        if !rest.is_empty() {
            self.by_lot.insert(lot.clone(), rest);
            self.due.insert((at + BETWEEN_SLICES_MS, lot.clone()));
        }
    }
}

impl SaleHandler<'_> {
    pub(super) fn watch(&mut self, client: ClientId, lot: LotNumber, closes_at: Option<Timestamp>) {
        let sale = &*self.sale;
        let is_timed = self.sale.terms.format == Format::Timed;
        let remind_at = match closes_at {
            Some(time) if is_timed => Some(Timestamp(time.0.saturating_sub(WARNING_MS))),
            _ => None,
        };
        let is_too_late =
            sale.view.state == SaleState::Ended || sale.has_closed(&lot) || (is_timed && remind_at <= Some(self.now));
        if !is_too_late && !sale.watchers.by_lot.get(&lot).is_some_and(|clients| clients.contains(&client)) {
            self.record(SaleFact::Watched { client, lot, remind_at });
        }
    }

    /// A slice at a time, so that bids pass between.
    pub(super) fn remind_some_watchers(&mut self) {
        let Some((_, lot)) = self.sale.watchers.due.first().cloned() else { return };
        let watchers = self.sale.watchers.by_lot.get(&lot).into_iter().flatten();
        let clients: Vec<ClientId> = watchers.take(WATCHERS_IN_A_SLICE).cloned().collect();
        self.record(SaleFact::WatchersReminded { lot: lot.clone(), count: clients.len() });
        let Some(title) = self.sale.catalogue.get(&lot).map(|entry| entry.title.clone()) else { return };
        for client in clients {
            self.write_to(Recipient::Client(client), Topic::ComingUp { lot: lot.clone(), title: title.clone() }, None);
        }
    }
}
