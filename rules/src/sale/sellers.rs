//! What each lot brings its seller.

use gavel_proto::{Money, catalogue::Entry, statement::Consignment};

use super::Sale;
use crate::charges::share;

impl Sale {
    pub fn consignment(&self, entry: &Entry) -> Consignment {
        let hammer = self.sold(&entry.lot).map_or(Money::ZERO, |(_, hammer)| hammer);
        let commission_percent = entry.commission_percent.unwrap_or(self.terms.commission_percent);
        Consignment {
            lot: entry.lot.clone(),
            title: entry.title.clone(),
            result: self.results.get(&entry.lot).map(|result| result.state).filter(|state| state.is_closed()),
            commission_percent,
            hammer,
            commission: share(hammer, commission_percent),
        }
    }
}
