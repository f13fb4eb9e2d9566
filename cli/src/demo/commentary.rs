//! Tells the sale as a spectator sees it.

use std::collections::HashMap;

use gavel_proto::{LotNumber, Paddle, lot::LotState};

use super::{Registration, Rehearsal, socket::Lot};

pub struct Commentary<'a> {
    rehearsal: &'a Rehearsal,
    names: HashMap<Paddle, &'a str>,
    told: HashMap<LotNumber, Lot>,
}

impl<'a> Commentary<'a> {
    pub fn new(rehearsal: &'a Rehearsal, registrations: &[Registration]) -> Self {
        let paddles = registrations.iter().map(|registration| registration.paddle);
        let names = rehearsal.bidders.iter().map(|bidder| bidder.name.as_deref().unwrap_or_default());
        Self { rehearsal, names: paddles.zip(names).collect(), told: HashMap::new() }
    }

    pub fn tell(&mut self, lot: Lot) {
        let Some(entry) = self.rehearsal.lots.iter().find(|entry| entry.lot == lot.lot) else { return };
        let (old_state, old_price) =
            self.told.get(&lot.lot).map_or((LotState::Upcoming, None), |old| (old.state, old.price));
        let currency = &self.rehearsal.terms.currency;
        let price = currency.written(lot.price.unwrap_or_default());
        let leader = lot.leader.map(|paddle| format!("paddle {paddle}, {}", self.names.get(&paddle).unwrap_or(&"")));
        let leader = leader.unwrap_or_default();

        if old_state == LotState::Upcoming && lot.state == LotState::Open {
            say!("\nLot {}: {}. Who will start at {}?", lot.lot, entry.title, currency.written(entry.start));
        }
        match lot.state {
            LotState::Open if lot.price != old_price => say!("  {price:>10}  {leader}"),
            LotState::Sold if lot.state != old_state => say!("  Hammer! Lot {} sold for {price} to {leader}", lot.lot),
            state if state.is_closed() && state != old_state => say!("  Lot {} is {}", lot.lot, state.name()),
            _ => {}
        }
        self.told.insert(lot.lot.clone(), lot);
    }

    pub fn lots_sold(&self) -> usize {
        self.told.values().filter(|lot| lot.state == LotState::Sold).count()
    }

    pub fn is_over(&self) -> bool {
        self.told.values().filter(|lot| lot.state.is_closed()).count() == self.rehearsal.lots.len()
    }
}
