//! Sales and lots in the words of a public page.

use gavel_proto::{
    LotNumber, Money, Percent, SaleId, Timestamp,
    catalogue::Entry,
    lot::LotState,
    sale::SaleState,
    terms::{Format, TaxScheme, Terms},
};
use gavel_rules::sale::Sale;
use gavel_web::drawn::{Date, FeaturedLot, LotCard, SaleCard};
use gavel_words::{Words, say};

const PHOTOGRAPHS: &str = "/v1/photographs/";

pub fn sale_card(words: &Words, id: &SaleId, terms: &Terms, state: SaleState) -> SaleCard {
    let is_timed = terms.format == Format::Timed;
    let label = match (is_timed, state) {
        (true, SaleState::Ended) => say!(words, date_closed_from),
        (true, _) => say!(words, date_closes_from),
        (false, SaleState::Open) => say!(words, date_starts),
        // A clerk may start it before its time.
        (false, _) => say!(words, date_of_sale),
    };
    let state = match state {
        _ if terms.rehearsal => say!(words, sale_rehearsal),
        SaleState::Running => say!(words, sale_bidding_now),
        SaleState::Paused => say!(words, sale_paused),
        SaleState::Draft | SaleState::Open => say!(words, open_for_bids),
        SaleState::Ended => say!(words, sale_ended),
    };
    let date = terms.date().map(|time| date(label, time, terms));
    SaleCard {
        id: id.to_string(),
        title: terms.title.clone(),
        state,
        kind: say!(words, sale_kind, format = format_name(terms.format)),
        date,
        lot_count: None,
        images: Vec::new(),
    }
}

fn format_name(format: Format) -> &'static str {
    match format {
        Format::Timed => "timed",
        Format::Live => "live",
        Format::Clerked => "clerked",
    }
}

pub fn lot_count(words: &Words, sale: &Sale) -> String {
    let count = sale.catalogue().order().len();
    say!(words, lot_count, count, figure = count)
}

pub fn lot_card(words: &Words, sale: &Sale, entry: &Entry) -> LotCard {
    let written = |amount| sale.terms().currency.written(amount);
    let estimate = estimate(words, entry, written);
    let result = match (sale.closed_as(&entry.lot), sale.sold(&entry.lot)) {
        (_, Some((_, hammer))) => Some(say!(words, lot_sold_for, amount = written(hammer))),
        (Some(LotState::Passed), _) => Some(say!(words, lot_not_sold)),
        (Some(LotState::Withdrawn), _) => Some(say!(words, lot_withdrawn)),
        _ => None,
    };
    let images = photographs(entry).collect();
    let path = lot_path(sale.id(), &entry.lot);
    LotCard { path, lot: entry.lot.to_string(), title: entry.title.clone(), images, estimate, result }
}

/// Its estimate is written as the front page's search writes one: £800, and not £800.00.
pub fn featured_lot(words: &Words, sale: &Sale, entry: &Entry) -> FeaturedLot {
    let currency = &sale.terms().currency;
    let no_fraction = format!(".{}", "0".repeat(currency.decimals() as usize));
    let estimate = estimate(words, entry, |amount| currency.written(amount).trim_end_matches(&no_fraction).into());
    FeaturedLot { sale: sale.terms().title.clone(), lot: LotCard { estimate, ..lot_card(words, sale, entry) } }
}

fn estimate(words: &Words, entry: &Entry, written: impl Fn(Money) -> String) -> Option<String> {
    let estimate = match (entry.estimate_low, entry.estimate_high) {
        (Some(low), Some(high)) if low != high => {
            say!(words, lot_estimate_range, low = written(low), high = written(high))
        }
        (low, high) => written(low.or(high)?),
    };
    Some(say!(words, lot_estimate, estimate))
}

pub fn lot_path(sale: &SaleId, lot: &LotNumber) -> String {
    format!("/sales/{sale}/lots/{lot}")
}

pub fn has_a_photograph(entry: &Entry) -> bool {
    entry.images.iter().any(|image| image.starts_with(PHOTOGRAPHS))
}

/// A page may show no picture from another host. It adds a size of its own, so any that was typed is left out.
pub fn photographs(entry: &Entry) -> impl Iterator<Item = String> {
    entry.images.iter().filter_map(|image| {
        let mut names = image.strip_prefix(PHOTOGRAPHS)?.split(['/', '?']);
        Some(format!("{PHOTOGRAPHS}{}/{}", names.next()?, names.next()?))
    })
}

pub fn date(label: String, time: Timestamp, terms: &Terms) -> Date {
    let local = time.in_zone(&terms.time_zone);
    Date {
        label,
        moment: local.strftime("%FT%T%:z").to_string(),
        written: local.strftime("%A %-d %B %Y, %H:%M %Z").to_string(),
    }
}

/// What a buyer pays beside the hammer price, for one lot or as a rule.
pub fn charges(words: &Words, terms: &Terms, entry: Option<&Entry>, tax_name: &str) -> String {
    let tiers = terms.premium.iter().map(|tier| {
        let percent = tier.percent.to_string();
        if tier.from.is_zero() {
            say!(words, premium_tier, percent)
        } else {
            say!(words, premium_tier_above, percent, amount = terms.currency.written(tier.from))
        }
    });
    let has_premium = terms.premium.iter().any(|tier| tier.percent != Percent::ZERO);
    let mut sentences = vec![match tiers.reduce(|earlier, later| say!(words, premium_then, earlier, later)) {
        Some(tiers) if has_premium => say!(words, premium_charged, tiers),
        _ => say!(words, premium_none),
    }];
    let percent = terms.tax.percent.to_string();
    match entry.and_then(|entry| entry.tax_scheme).unwrap_or(terms.tax.scheme) {
        TaxScheme::None => {}
        TaxScheme::Premium => sentences.push(say!(words, tax_on_premium, tax = tax_name, percent)),
        TaxScheme::Standard => sentences.push(say!(words, tax_on_hammer_and_premium, tax = tax_name, percent)),
        TaxScheme::Margin => sentences.push(say!(words, tax_in_margin, tax = tax_name, percent)),
    }
    if entry.is_some_and(|entry| entry.royalty) {
        sentences.push(say!(words, royalty_applies_sentence));
    }
    sentences.join(" ")
}
