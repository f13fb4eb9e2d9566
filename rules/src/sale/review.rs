//! What the office should see before it opens a sale.

use gavel_proto::{
    LotNumber, Percent, Timestamp,
    catalogue::Entry,
    terms::{Book, Format, TaxScheme},
};

use super::Sale;
use crate::numbering;

const HOUR_MS: u64 = 3_600_000;
const YEAR_MS: u64 = 365 * 24 * HOUR_MS;
const LOTS_NAMED: usize = 8;

#[derive(Debug)]
pub struct Review {
    pub first_close: Option<(LotNumber, Timestamp)>,
    pub last_close: Option<(LotNumber, Timestamp)>,
    /// Why it would be refused.
    pub fault: Option<String>,
    pub warnings: Vec<String>,
}

impl Sale {
    /// Too slow for a loop.
    pub fn review(&self, now: Timestamp) -> Review {
        let open = || self.catalogue.order().iter().filter(|lot| !self.has_closed(lot));
        let closes = || open().filter_map(|lot| Some((lot.clone(), self.planned_close(lot)?)));
        let first_close = closes().min_by_key(|it| it.1);
        let last_close = closes().max_by_key(|it| it.1);
        let [first, last] = [&first_close, &last_close].map(|close| close.as_ref().map(|it| it.1));
        let mut warnings = self.doubts_of_terms(first.zip(last), now);
        let early = closes().zip(closes().skip(1)).find(|(before, after)| after.1 < before.1);
        warnings.extend(
            early.map(|((before, _), (lot, _))| format!("Lot {lot} closes before lot {before}, which it follows.")),
        );
        warnings.extend(self.doubts_of_lots());
        warnings.extend(numbering::look_alikes(self.catalogue.iter(), &[]));
        let fault = if self.is_draft() { self.check_opening(now).err().map(|refusal| refusal.message) } else { None };
        Review { first_close, last_close, fault, warnings }
    }

    fn doubts_of_terms(&self, closes: Option<(Timestamp, Timestamp)>, now: Timestamp) -> Vec<String> {
        let terms = &self.terms;
        let has_many = self.catalogue.order().len() > 1;
        let has_own_start = terms.format != Format::Timed && self.conduct().starts_by_itself;
        let starts_at = if has_own_start { terms.starts_at } else { None };
        let shows_reserves = terms.format == Format::Clerked
            && self.conduct().book == Book::Open
            && self.catalogue.iter().any(|entry| entry.reserve > Some(entry.start));
        let has_sellers = self
            .catalogue
            .iter()
            .any(|it| it.seller.is_some() && it.commission_percent.is_none() && it.commission.is_none());
        let doubts = [
            (terms.premium.iter().all(|tier| tier.percent == Percent::ZERO), "Buyers will pay no premium."),
            (terms.tax.scheme == TaxScheme::None, "Buyers will pay no tax, but on lots with a scheme of their own."),
            (
                has_sellers && terms.commission_percent == Percent::ZERO && terms.commission.is_none(),
                "Sellers will pay no commission, but for those with a rate of their own.",
            ),
            (terms.house.name.trim().is_empty(), "Invoices will not name the house."),
            (shows_reserves, "The book is open, so an absentee bid can show the public a lot's reserve."),
            (terms.rehearsal, "This is a rehearsal: its invoices are not real."),
            (starts_at.is_some_and(|at| at <= now), "Its start has passed, so the first lot will be called at once."),
            (
                closes.is_some_and(|(first, _)| now < first && first < now + HOUR_MS),
                "The first lot closes within an hour.",
            ),
            (closes.is_some_and(|(_, last)| last > now + YEAR_MS), "The last lot closes in over a year."),
            (closes.is_some_and(|(first, last)| has_many && first == last), "Every lot closes at the same moment."),
        ];
        doubts.into_iter().filter(|(applies, _)| *applies).map(|(_, doubt)| doubt.into()).collect()
    }

    fn doubts_of_lots(&self) -> impl Iterator<Item = String> {
        type Doubt = (&'static str, fn(&Entry) -> bool);
        let doubts: [Doubt; 5] = [
            ("The number is still provisional, so number the lots first", |it| {
                !it.items.is_empty() && numbering::provisional_place(&it.lot).is_some()
            }),
            ("The reserve is above the low estimate", |it| it.estimate_low.is_some() && it.reserve > it.estimate_low),
            ("The start is above the high estimate", |it| it.estimate_high.is_some_and(|high| it.start > high)),
            ("Nobody will be paid, for there is no seller", |it| it.seller.is_none()),
            ("There is no photograph", |it| it.images.is_empty()),
        ];
        doubts.into_iter().filter_map(|(doubt, applies)| {
            let lots: Vec<_> = self.catalogue.iter().filter(|it| applies(it)).map(|it| it.lot.as_str()).collect();
            Some(match lots.len() {
                0 => return None,
                1 => format!("{doubt}: lot {}.", lots[0]),
                2..=LOTS_NAMED => format!("{doubt}: lots {}.", lots.join(", ")),
                all => format!("{doubt}: lots {} and {} more.", lots[..LOTS_NAMED].join(", "), all - LOTS_NAMED),
            })
        })
    }
}
