//! Making lots of items.

use gavel_proto::{
    Invalid, LotNumber, Money, Percent,
    catalogue::{Edit, EntryPatch, MOST_IMAGES, Particulars},
    stock::{Goods, ItemId},
    terms::Terms,
};

use crate::{charges::share, increments::Scale, numbering, sale::Sale};

const USUAL_START: Percent = Percent::of_millionths(600_000);
const LONGEST_TITLE: usize = 500;
const LONGEST_TEXT: usize = 10_000;

/// What is to become one lot.
#[derive(Debug, Clone)]
pub struct Parcel {
    pub items: Vec<ItemId>,
    pub seller_code: String,
    pub goods: Goods,
}

impl Parcel {
    /// One lot of several. Their sums are added up, and whatever decides the charges must agree.
    pub fn joined(mut parcels: Vec<Self>) -> Result<Self, Invalid> {
        let [first, _, ..] = &parcels[..] else {
            return parcels.pop().ok_or_else(|| Invalid("items: give at least one".into()));
        };
        for other in &parcels {
            let mut changes = first.goods.changes(&other.goods);
            let differing = if other.seller_code == first.seller_code {
                changes.find(|field| matches!(*field, "tax_scheme" | "royalty" | "commission" | "commission_percent"))
            } else {
                Some("seller")
            };
            if let Some(field) = differing {
                let [one, other] = [first, other].map(|parcel| parcel.items[0]);
                return Err(Invalid(format!(
                    "as_one_lot: items {one} and {other} differ in {field}, so cannot share a lot"
                )));
            }
        }
        let all = || parcels.iter().map(|parcel| &parcel.goods);
        let sum = |amount: fn(&Goods) -> Option<Money>| all().filter_map(amount).reduce(|sum, next| sum + next);
        let described = all().map(|goods| match &goods.description {
            Some(description) => format!("{}: {description}", goods.title),
            None => goods.title.clone(),
        });
        let conditions =
            all().filter_map(|goods| Some(format!("{}: {}", goods.title, goods.particulars.condition.as_ref()?)));
        let shared = |text: fn(&Particulars) -> &Option<String>| {
            let own = text(&first.goods.particulars);
            all().all(|goods| text(&goods.particulars) == own).then(|| own.clone()).flatten()
        };
        let goods = Goods {
            title: listed(all().map(|goods| goods.title.clone()), "; ", LONGEST_TITLE).unwrap_or_default(),
            description: listed(described, "\n", LONGEST_TEXT),
            start: all().map(|goods| goods.start).sum(),
            reserve: sum(|goods| goods.reserve),
            estimate_low: sum(|goods| goods.estimate_low),
            estimate_high: sum(|goods| goods.estimate_high)
                .and(sum(|goods| goods.estimate_high.or(goods.estimate_low))),
            images: all().flat_map(|goods| &goods.images).take(MOST_IMAGES).cloned().collect(),
            // The firmest reserve decides.
            discretion_percent: all().filter(|it| it.reserve.is_some()).map(|it| it.discretion_percent).min().flatten(),
            particulars: Particulars {
                category: shared(|particulars| &particulars.category),
                artist: shared(|particulars| &particulars.artist),
                condition: listed(conditions, "\n", LONGEST_TEXT),
                ..Particulars::default()
            },
            ..first.goods.clone()
        };
        let items = parcels.iter().flat_map(|parcel| &parcel.items).copied().collect();
        Ok(Self { items, seller_code: first.seller_code.clone(), goods })
    }

    /// Lowers its estimates, reserve and start to that share, each on a rung.
    pub fn lower(&mut self, percent: Percent, terms: &Terms) {
        let Goods { start, reserve, estimate_low, estimate_high, .. } = &mut self.goods;
        for amount in [start, reserve, estimate_low, estimate_high].into_iter().flatten().filter(|it| !it.is_zero()) {
            *amount = Scale::of(terms).rung_at_or_below(share(*amount, percent)).min(*amount);
        }
    }
}

/// A draft's lots get provisional numbers, which no spreadsheet's will overwrite. An open sale's get the next free ones.
pub fn lots(parcels: &[Parcel], sale: &Sale) -> Vec<EntryPatch> {
    let order = sale.catalogue().order();
    let numbers: Box<dyn Iterator<Item = LotNumber>> = if sale.is_draft() {
        Box::new(numbering::provisional_numbers(order))
    } else {
        Box::new(numbering::next_numbers(order))
    };
    let lot = |(Parcel { items, seller_code, goods }, number): (&Parcel, LotNumber)| EntryPatch {
        start: Some(start_of(goods, sale.terms())),
        seller: Edit::Set(Some(seller_code.clone())),
        items: items.clone(),
        ..goods.clone().for_lot(number)
    };
    parcels.iter().zip(numbers).map(lot).collect()
}

/// With no estimate it starts at the lowest rung, since a share of its reserve would give that away.
fn start_of(goods: &Goods, terms: &Terms) -> Money {
    let estimate = goods.estimate_low.or(goods.estimate_high).unwrap_or_default();
    let worked_out = || Scale::of(terms).rung_at_or_below(share(estimate, terms.start_percent.unwrap_or(USUAL_START)));
    goods.start.unwrap_or_else(worked_out)
}

fn listed(texts: impl Iterator<Item = String>, between: &str, longest: usize) -> Option<String> {
    let all = texts.collect::<Vec<_>>().join(between);
    match all.char_indices().nth(longest - 1) {
        Some((cut, _)) => Some(format!("{}…", &all[..cut])),
        None => (!all.is_empty()).then_some(all),
    }
}
