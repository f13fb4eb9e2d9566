//! Premium, tax, royalty and commission, each rounded once for each lot, half up.

use gavel_proto::{
    Amount, Money, Percent,
    catalogue::Entry,
    commission::Commission,
    document::{Charges, Line},
    statement::StatementLine,
    terms::{Royalty, Tax, TaxScheme, Terms, Tier},
};

/// In pence. The scale is that of the Artist's Resale Right Regulations 2006, as amended in 2024.
const UK_ROYALTY_FROM: Money = Money(100_000);
const UK_ROYALTY_AT_MOST: Money = Money(1_250_000);
const UK_ROYALTY: [Tier; 5] = [
    tier(0, 40_000),
    tier(5_000_000, 30_000),
    tier(20_000_000, 10_000),
    tier(35_000_000, 5_000),
    tier(50_000_000, 2_500),
];

/// What a lot costs its buyer at this hammer price.
pub fn line(entry: &Entry, hammer: Money, terms: &Terms, is_tax_exempt: bool) -> Line {
    let scheme = if is_tax_exempt { TaxScheme::None } else { entry.tax_scheme.unwrap_or(terms.tax.scheme) };
    let royalty = match terms.royalty {
        Some(scale) if entry.royalty => royalty(hammer, scale),
        _ => Money::ZERO,
    };
    let charges = Charges { royalty, ..charges(hammer, &terms.premium, Tax { scheme, ..terms.tax }) };
    Line { lot: entry.lot.clone(), title: entry.title.clone(), scheme, charges }
}

pub fn royalty(hammer: Money, Royalty::Uk: Royalty) -> Money {
    if hammer < UK_ROYALTY_FROM { Money::ZERO } else { tiered(hammer, &UK_ROYALTY).min(UK_ROYALTY_AT_MOST) }
}

pub fn charges(hammer: Money, tiers: &[Tier], tax: Tax) -> Charges {
    let premium = tiered(hammer, tiers);
    let untaxed = Charges { hammer, premium, ..Charges::default() };
    match tax.scheme {
        TaxScheme::None => untaxed,
        TaxScheme::Premium => Charges { tax: share(premium, tax.percent), ..untaxed },
        TaxScheme::Standard => Charges { tax: share(hammer + premium, tax.percent), ..untaxed },
        TaxScheme::Margin => {
            let tax_in_premium = share(premium, tax.percent);
            Charges { premium: premium + tax_in_premium, tax_in_premium, ..untaxed }
        }
    }
}

/// What a sold lot's seller pays, and the rate of the tier that its price reaches.
pub fn commission(hammer: Money, scale: &Commission) -> (Money, Percent) {
    let reached = scale.tiers.iter().rfind(|tier| tier.from <= hammer).map(|tier| tier.percent).unwrap_or_default();
    let by_tiers = if scale.whole { share(hammer, reached) } else { tiered(hammer, &scale.tiers) };
    (by_tiers.max(scale.minimum.unwrap_or_default()).min(hammer), reached)
}

/// `None` if no one rate gives its commission.
pub fn flat_rate(line: &StatementLine) -> Option<Percent> {
    (share(line.hammer, line.commission_percent) == line.commission).then_some(line.commission_percent)
}

/// The least for which the auctioneer may sell a lot unasked.
pub fn lowest_price(reserve: Money, discretion: Option<Percent>) -> Money {
    reserve.excess_over(share(reserve, discretion.unwrap_or_default()))
}

pub fn share(amount: Money, percent: Percent) -> Money {
    rounded(millionths(amount.0, percent))
}

/// Rounded away from zero, so that a discount exactly undoes a charge.
pub fn signed_share(amount: Amount, percent: Percent) -> Amount {
    let share = Amount::from(share(amount.magnitude(), percent));
    if amount < Amount::ZERO { -share } else { share }
}

/// The tax inside an amount that includes it.
pub fn tax_within(amount: Money, percent: Percent) -> Money {
    let gross = u128::from(Percent::WHOLE_MILLIONTHS + percent.millionths());
    Money(((millionths(amount.0, percent) + gross / 2) / gross) as u64)
}

const fn tier(from: u64, millionths: u32) -> Tier {
    Tier { from: Money(from), percent: Percent::of_millionths(millionths) }
}

fn tiered(hammer: Money, tiers: &[Tier]) -> Money {
    let ceilings = tiers.iter().skip(1).map(|tier| tier.from.min(hammer)).chain([hammer]);
    let parts = tiers.iter().zip(ceilings).map(|(tier, to)| millionths(to.excess_over(tier.from).0, tier.percent));
    rounded(parts.sum())
}

fn millionths(amount: u64, percent: Percent) -> u128 {
    u128::from(amount) * u128::from(percent.millionths())
}

fn rounded(millionths: u128) -> Money {
    let whole = u128::from(Percent::WHOLE_MILLIONTHS);
    Money(((millionths + whole / 2) / whole) as u64)
}
