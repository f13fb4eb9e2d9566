//! Premium, tax and commission, each rounded once for each lot, half up.

use gavel_proto::{
    Money, Percent,
    document::Charges,
    terms::{Tax, TaxScheme, Tier},
};

pub fn charges(hammer: Money, tiers: &[Tier], tax: Tax) -> Charges {
    let premium = premium(hammer, tiers);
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

pub fn share(amount: Money, percent: Percent) -> Money {
    rounded(millionths(amount.0, percent))
}

fn premium(hammer: Money, tiers: &[Tier]) -> Money {
    let ceilings = tiers.iter().skip(1).map(|tier| tier.from.min(hammer)).chain([hammer]);
    let parts = tiers.iter().zip(ceilings).map(|(tier, to)| millionths(to.0.saturating_sub(tier.from.0), tier.percent));
    rounded(parts.sum())
}

fn millionths(amount: u64, percent: Percent) -> u128 {
    u128::from(amount) * u128::from(percent.millionths())
}

fn rounded(millionths: u128) -> Money {
    let whole = u128::from(Percent::WHOLE_MILLIONTHS);
    Money(((millionths + whole / 2) / whole) as u64)
}
