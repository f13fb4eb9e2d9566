//! The bid that follows a price.

use gavel_proto::{
    Money,
    terms::{Increments, Published, Terms},
};

/// eBay's published bands, as (from, step) in hundredths of a major unit.
const MARKETPLACE: [(u64, u64); 10] = [
    (0, 5),
    (100, 25),
    (500, 50),
    (2_500, 100),
    (10_000, 250),
    (25_000, 500),
    (50_000, 1_000),
    (100_000, 2_500),
    (250_000, 5_000),
    (500_000, 10_000),
];

/// The saleroom ladder from 100 to 1,000 major units. It repeats tenfold.
const SALEROOM: [u64; 34] = [
    100, 110, 120, 130, 140, 150, 160, 170, 180, 190, 200, 220, 240, 260, 280, 300, 320, 350, 380, 400, 420, 450, 480,
    500, 550, 600, 650, 700, 750, 800, 850, 900, 950, 1_000,
];

/// Increments in one currency.
#[derive(Debug, Clone, Copy)]
pub struct Scale<'a> {
    pub increments: &'a Increments,
    pub decimals: u32,
}

impl<'a> Scale<'a> {
    pub fn of(terms: &'a Terms) -> Self {
        Self { increments: &terms.increments, decimals: terms.currency.decimals() }
    }

    /// A round sum at which bidding can start. Below the lowest rung, it is that.
    pub fn rung_at_or_below(self, amount: Money) -> Money {
        let major = 10_u64.pow(self.decimals);
        let in_band = |from: u64, step: u64| Money(amount.0 - (amount.0 - from) % step.max(1));
        let rung = match self.increments {
            Increments::Bands(bands) => {
                bands.iter().rfind(|band| band.from <= amount).map_or(amount, |band| in_band(band.from.0, band.step.0))
            }
            Increments::Published(Published::Marketplace) => in_band(0, (self.next(amount).0 - amount.0).max(major)),
            Increments::Published(Published::Saleroom) => saleroom_rungs(amount, major).0,
            Increments::Ladder { rungs } => ladder_rungs(amount, rungs).0,
        };
        rung.max(self.next(Money::ZERO))
    }

    pub fn next(self, price: Money) -> Money {
        let major = 10_u64.pow(self.decimals);
        match self.increments {
            Increments::Bands(bands) => {
                price + bands.iter().rfind(|band| band.from <= price).map_or(Money(1), |band| band.step)
            }
            Increments::Published(Published::Marketplace) => {
                let band = MARKETPLACE.iter().rfind(|(from, _)| from * major <= price.0.saturating_mul(100));
                price + Money(band.map_or(0, |(_, step)| step * major / 100).max(1))
            }
            Increments::Published(Published::Saleroom) => saleroom_rungs(price, major).1,
            Increments::Ladder { rungs } => ladder_rungs(price, rungs).1,
        }
    }

    /// On a ladder, an amount above the ask falls to a rung, though not below the ask.
    pub fn round(self, amount: Money, ask: Money) -> Money {
        let rung = match self.increments {
            _ if amount <= ask => amount,
            Increments::Bands(_) | Increments::Published(Published::Marketplace) => amount,
            Increments::Published(Published::Saleroom) => saleroom_rungs(amount, 10_u64.pow(self.decimals)).0,
            Increments::Ladder { rungs } => ladder_rungs(amount, rungs).0,
        };
        rung.max(ask.min(amount))
    }
}

/// The rung at or below `amount`, and the one above it.
fn saleroom_rungs(amount: Money, major: u64) -> (Money, Money) {
    if amount.0 < 100 * major {
        return evenly_spaced(amount, Money::ZERO, 5 * major);
    }
    let unit = major * 10_u64.pow((amount.0 / (100 * major)).ilog10());
    let above = SALEROOM.partition_point(|rung| rung * unit <= amount.0);
    (Money(SALEROOM[above - 1] * unit), Money(SALEROOM[above] * unit))
}

fn ladder_rungs(amount: Money, rungs: &[Money]) -> (Money, Money) {
    match rungs.split_at(rungs.partition_point(|&rung| rung <= amount)) {
        (below, [above, ..]) => (below.last().copied().unwrap_or_default(), *above),
        ([.., before, last], []) => evenly_spaced(amount, *last, last.0 - before.0),
        (_, []) => (amount, amount + Money(1)),
    }
}

fn evenly_spaced(amount: Money, from: Money, gap: u64) -> (Money, Money) {
    let below = Money(amount.0 - (amount.0 - from.0) % gap);
    (below, below + Money(gap))
}
