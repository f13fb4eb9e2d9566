//! The lots that stand for a sale on the front page: the dearest of those that have a photograph.

use std::{
    cmp::Reverse,
    sync::{Arc, Mutex, MutexGuard},
    time::{Duration, Instant},
};

use foldhash::HashMap;
use gavel_proto::{SaleId, catalogue::Entry, lot::LotState};
use gavel_rules::sale::Sale;

use super::cards;
use crate::app::App;

const COVER_KEPT_FOR: Duration = Duration::from_secs(600);

/// The picture of each sale that has ended. Reading such a sale may mean fetching its archive, so no page waits for it
/// longer than it chooses to, and it is not read again for a while.
#[derive(Default)]
pub struct Covers(Mutex<HashMap<SaleId, Cover>>);

struct Cover {
    sought_at: Instant,
    photograph: Option<String>,
}

/// Lots that are still to be sold come first, by their estimates, and then those that were sold, by their prices.
pub fn dearest(sale: &Sale, most: usize) -> Vec<&Entry> {
    let mut ranked: Vec<_> = sale
        .catalogue()
        .iter()
        .filter(|entry| cards::has_a_photograph(entry) && sale.closed_as(&entry.lot) != Some(LotState::Withdrawn))
        .map(|entry| {
            let hammer = sale.sold(&entry.lot).map(|(_, hammer)| hammer);
            let estimate = entry.estimate_low.unwrap_or(entry.start);
            (Reverse((!sale.has_closed(&entry.lot), hammer, estimate)), &**entry)
        })
        .collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().take(most).map(|(_, entry)| entry).collect()
}

/// Looks for the covers that are missing or old, and goes on looking after `patience` has run out.
pub async fn seek_covers(app: &Arc<App>, sales: &[SaleId], patience: Duration) {
    let due = app.drawings.covers.take_due(sales);
    let app = app.clone();
    let seeking = tokio::spawn(async move {
        for id in due {
            let Ok(sale) = app.cached_sale(&id).await else { continue };
            let photograph = dearest(&sale, 1).first().and_then(|entry| cards::photographs(entry).next());
            app.drawings.covers.all().entry(id).and_modify(|cover| cover.photograph = photograph);
        }
    });
    tokio::time::timeout(patience, seeking).await.ok();
}

impl Covers {
    pub fn of(&self, sale: &SaleId) -> Option<String> {
        self.all().get(sale)?.photograph.clone()
    }

    /// Forgets every other sale. Those that it returns count as sought.
    fn take_due(&self, sales: &[SaleId]) -> Vec<SaleId> {
        let mut all = self.all();
        all.retain(|id, _| sales.contains(id));
        let is_due = |id: &&SaleId| all.get(*id).is_none_or(|cover| cover.sought_at.elapsed() > COVER_KEPT_FOR);
        let due: Vec<SaleId> = sales.iter().filter(is_due).cloned().collect();
        for id in &due {
            let photograph = all.remove(id).and_then(|cover| cover.photograph);
            all.insert(id.clone(), Cover { sought_at: Instant::now(), photograph });
        }
        due
    }

    fn all(&self) -> MutexGuard<'_, HashMap<SaleId, Cover>> {
        self.0.lock().expect("a panic ends the process")
    }
}
