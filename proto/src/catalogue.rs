//! What the catalogue says of a lot.

use std::ops::RangeInclusive;

use serde::{Deserialize, Deserializer, Serialize};

use crate::{
    Invalid, LotNumber, Money, Percent, SaleId, Timestamp,
    commission::{self, Commission},
    stock::ItemId,
    terms::{Tax, TaxScheme, Terms, check_time},
};

pub const MOST_IMAGES: usize = 50;

/// The name of each of these fields, if it differs.
macro_rules! differences {
    ($old:ident, $new:ident: $($field:ident)*) => { [$(($old.$field != $new.$field).then_some(stringify!($field))),*] };
}
pub(crate) use differences;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Entry {
    pub lot: LotNumber,
    pub title: String,
    pub start: Money,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reserve: Option<Money>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub estimate_low: Option<Money>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub estimate_high: Option<Money>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub closes_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tax_scheme: Option<TaxScheme>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seller: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commission_percent: Option<Percent>,
    /// In place of `commission_percent`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commission: Option<Commission>,
    /// How far below the reserve the auctioneer may sell it unasked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub discretion_percent: Option<Percent>,
    /// It bears the artist's resale royalty.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub royalty: bool,
    #[serde(flatten)]
    pub particulars: Particulars,
    /// The unsold lot that this one offers again.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Object>)]
    pub unsold_as: Option<(SaleId, LotNumber)>,
    /// Its `closes_at` was worked out from its neighbours' in an open sale, and means nothing in a draft.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub closes_between: bool,
    /// The stock that it offers. A lot that came from a spreadsheet or the form has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<ItemId>,
}

/// What describes a lot to the public, and decides nothing about its bidding or its charges.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Particulars {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub category: Option<String>,
    /// Or its maker.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub artist: Option<String>,
    /// The condition report.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub condition: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dimensions: Option<String>,
    /// How many things are in it. Every amount is for the whole lot.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quantity: Option<u32>,
}

/// A lot to add or amend.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize, utoipa::ToSchema)]
// The particulars are not flattened in, since serde could then not name the field that is wrong.
#[serde(deny_unknown_fields)]
pub struct EntryPatch {
    pub lot: LotNumber,
    pub title: Option<String>,
    pub start: Option<Money>,
    #[serde(default)]
    #[schema(value_type = Option<String>)]
    pub description: Edit<String>,
    #[serde(default)]
    #[schema(value_type = Option<Money>)]
    pub reserve: Edit<Money>,
    #[serde(default)]
    #[schema(value_type = Option<Money>)]
    pub estimate_low: Edit<Money>,
    #[serde(default)]
    #[schema(value_type = Option<Money>)]
    pub estimate_high: Edit<Money>,
    pub images: Option<Vec<String>>,
    #[serde(default)]
    #[schema(value_type = Option<Timestamp>)]
    pub closes_at: Edit<Timestamp>,
    #[serde(default)]
    #[schema(value_type = Option<TaxScheme>)]
    pub tax_scheme: Edit<TaxScheme>,
    #[serde(default)]
    #[schema(value_type = Option<String>)]
    pub seller: Edit<String>,
    #[serde(default)]
    #[schema(value_type = Option<Percent>)]
    pub commission_percent: Edit<Percent>,
    #[serde(default)]
    #[schema(value_type = Option<Commission>)]
    pub commission: Edit<Commission>,
    #[serde(default)]
    #[schema(value_type = Option<Percent>)]
    pub discretion_percent: Edit<Percent>,
    #[serde(default)]
    #[schema(value_type = Option<bool>)]
    pub royalty: Edit<bool>,
    #[serde(default)]
    #[schema(value_type = Option<String>)]
    pub category: Edit<String>,
    #[serde(default)]
    #[schema(value_type = Option<String>)]
    pub artist: Edit<String>,
    #[serde(default)]
    #[schema(value_type = Option<String>)]
    pub condition: Edit<String>,
    #[serde(default)]
    #[schema(value_type = Option<String>)]
    pub dimensions: Edit<String>,
    #[serde(default)]
    #[schema(value_type = Option<u32>)]
    pub quantity: Edit<u32>,
    #[serde(skip)]
    pub unsold_as: Option<(SaleId, LotNumber)>,
    /// Only a new lot takes them.
    #[serde(skip)]
    pub items: Vec<ItemId>,
    /// Places the lot behind that one in the running order.
    pub after: Option<LotNumber>,
}

/// An optional field in a request: omitted keeps its value, and `null` clears it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Edit<T> {
    #[default]
    Keep,
    Set(Option<T>),
}

impl<T> Edit<T> {
    pub fn is_keep(&self) -> bool {
        matches!(self, Self::Keep)
    }

    pub fn over(self, old: Option<T>) -> Option<T> {
        match self {
            Self::Keep => old,
            Self::Set(new) => new,
        }
    }
}

impl Edit<String> {
    /// The text that it sets, unless that is empty.
    pub fn given(&self) -> Option<&str> {
        match self {
            Self::Set(Some(text)) if !text.is_empty() => Some(text),
            _ => None,
        }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Edit<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Option::deserialize(deserializer).map(Self::Set)
    }
}

/// Pair it with `skip_serializing_if = "Edit::is_keep"`.
impl<T: Serialize> Serialize for Edit<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Keep => serializer.serialize_none(),
            Self::Set(value) => value.serialize(serializer),
        }
    }
}

impl EntryPatch {
    /// Changes nothing.
    pub fn of(lot: LotNumber) -> Self {
        Self {
            lot,
            title: None,
            start: None,
            description: Edit::Keep,
            reserve: Edit::Keep,
            estimate_low: Edit::Keep,
            estimate_high: Edit::Keep,
            images: None,
            closes_at: Edit::Keep,
            tax_scheme: Edit::Keep,
            seller: Edit::Keep,
            commission_percent: Edit::Keep,
            commission: Edit::Keep,
            discretion_percent: Edit::Keep,
            royalty: Edit::Keep,
            category: Edit::Keep,
            artist: Edit::Keep,
            condition: Edit::Keep,
            dimensions: Edit::Keep,
            quantity: Edit::Keep,
            unsold_as: None,
            items: Vec::new(),
            after: None,
        }
    }

    /// Sets every one of them, and clears those that are missing.
    pub fn with_particulars(self, particulars: Particulars) -> Self {
        let Particulars { category, artist, condition, dimensions, quantity } = particulars;
        Self {
            category: Edit::Set(category),
            artist: Edit::Set(artist),
            condition: Edit::Set(condition),
            dimensions: Edit::Set(dimensions),
            quantity: Edit::Set(quantity),
            ..self
        }
    }

    /// The entry that this patch makes of `old`, or a new one.
    pub fn over(self, old: Option<&Entry>) -> Result<Entry, Invalid> {
        let missing = |field: &str| Invalid(format!("{field}: a new lot needs one"));
        let before = old.map(|old| old.particulars.clone()).unwrap_or_default();
        let particulars = Particulars {
            category: self.category.over(before.category),
            artist: self.artist.over(before.artist),
            condition: self.condition.over(before.condition),
            dimensions: self.dimensions.over(before.dimensions),
            quantity: self.quantity.over(before.quantity),
        };
        commission::check_edit(&self.commission_percent, &self.commission)?;
        let agreed = old.map(|old| (old.commission_percent, old.commission.clone())).unwrap_or_default();
        let (commission_percent, commission) = commission::edited(&self.commission_percent, &self.commission, agreed);
        let entry = Entry {
            lot: self.lot,
            title: self.title.or(old.map(|old| old.title.clone())).ok_or_else(|| missing("title"))?,
            start: self.start.or(old.map(|old| old.start)).ok_or_else(|| missing("start"))?,
            description: self.description.over(old.and_then(|old| old.description.clone())),
            reserve: self.reserve.over(old.and_then(|old| old.reserve)),
            estimate_low: self.estimate_low.over(old.and_then(|old| old.estimate_low)),
            estimate_high: self.estimate_high.over(old.and_then(|old| old.estimate_high)),
            images: self.images.or(old.map(|old| old.images.clone())).unwrap_or_default(),
            closes_between: self.closes_at.is_keep() && old.is_some_and(|old| old.closes_between),
            closes_at: self.closes_at.over(old.and_then(|old| old.closes_at)),
            tax_scheme: self.tax_scheme.over(old.and_then(|old| old.tax_scheme)),
            seller: self.seller.over(old.and_then(|old| old.seller.clone())),
            commission_percent,
            commission,
            discretion_percent: self.discretion_percent.over(old.and_then(|old| old.discretion_percent)),
            items: old.map_or(self.items, |old| old.items.clone()),
            royalty: self.royalty.over(old.map(|old| old.royalty)).unwrap_or(false),
            particulars,
            unsold_as: self.unsold_as.or(old.and_then(|old| old.unsold_as.clone())),
        };
        entry.check().map(|()| entry)
    }
}

impl Entry {
    /// The fields that differ.
    pub fn changes(&self, new: &Self) -> impl Iterator<Item = &'static str> + use<> {
        differences!(self, new: title description estimate_low estimate_high images seller start reserve closes_at tax_scheme commission_percent commission
            discretion_percent royalty)
            .into_iter()
            .chain(self.particulars.changes(&new.particulars))
            .flatten()
    }

    /// The first field that differs among those that bidders rely on once a sale is open.
    pub fn binding_change(&self, new: &Self) -> Option<&'static str> {
        self.changes(new).find(|field| matches!(*field, "start" | "reserve" | "closes_at"))
    }

    /// Whether its buyer would pay another sum for the same hammer price.
    pub fn changes_charges(&self, new: &Self) -> bool {
        (self.tax_scheme, self.royalty) != (new.tax_scheme, new.royalty)
    }

    pub fn has_its_rates(&self, terms: &Terms) -> bool {
        self.missing_rate(terms).is_none()
    }

    /// A lot that asks for a rate which the sale lacks would otherwise be billed at nothing.
    pub fn check_rates(&self, terms: &Terms) -> Result<(), Invalid> {
        let Some((field, mend)) = self.missing_rate(terms) else { return Ok(()) };
        Err(Invalid(format!("{field}: lot {} has it, and the sale has no rate for it; {mend}, or clear it", self.lot)))
    }

    fn missing_rate(&self, terms: &Terms) -> Option<(&'static str, &'static str)> {
        if self.tax_scheme.is_some_and(|scheme| scheme != TaxScheme::None) && terms.tax == Tax::default() {
            return Some(("tax_scheme", "give the terms' tax a percent"));
        }
        (self.royalty && terms.royalty.is_none()).then_some(("royalty", "set the terms' royalty to \"uk\""))
    }

    fn check(&self) -> Result<(), Invalid> {
        check_text("title", &self.title, 1..=500)?;
        check_text("description", self.description.as_deref().unwrap_or_default(), 0..=10_000)?;
        self.seller.iter().try_for_each(|seller| check_text("seller", seller, 1..=200))?;
        self.particulars.check()?;
        self.start.check_bid("start")?;
        self.reserve.iter().try_for_each(|reserve| reserve.check("reserve"))?;
        self.estimate_low.iter().try_for_each(|estimate| estimate.check("estimate_low"))?;
        self.estimate_high.iter().try_for_each(|estimate| estimate.check("estimate_high"))?;
        if self.estimate_high.is_some() && self.estimate_low > self.estimate_high {
            return Err(Invalid("estimate_low: it is above estimate_high; swap them".into()));
        }
        if self.images.len() > MOST_IMAGES {
            return Err(Invalid(format!("images: give at most {MOST_IMAGES}")));
        }
        self.images.iter().try_for_each(|image| check_text("images", image, 1..=1_000))?;
        check_time("closes_at", self.closes_at)
    }
}

impl Particulars {
    /// The name of each field, if it differs.
    pub(crate) fn changes(&self, new: &Self) -> Vec<Option<&'static str>> {
        let Self { category, artist, condition, dimensions, quantity } = self;
        vec![
            (*category != new.category).then_some("category"),
            (*artist != new.artist).then_some("artist"),
            (*condition != new.condition).then_some("condition"),
            (*dimensions != new.dimensions).then_some("dimensions"),
            (*quantity != new.quantity).then_some("quantity"),
        ]
    }

    fn check(&self) -> Result<(), Invalid> {
        let Self { category, artist, condition, dimensions, quantity } = self;
        for (field, text, longest) in [
            ("category", category, 200),
            ("artist", artist, 200),
            ("condition", condition, 10_000),
            ("dimensions", dimensions, 500),
        ] {
            text.iter().try_for_each(|text| check_text(field, text, 1..=longest))?;
        }
        if *quantity == Some(0) {
            return Err(Invalid("quantity: give 1 or more, or leave it out".into()));
        }
        Ok(())
    }
}

/// Bounds a text in characters. Blanks alone count as empty.
pub fn check_text(field: &str, text: &str, length: RangeInclusive<usize>) -> Result<(), Invalid> {
    if text.trim().is_empty() && *length.start() > 0 {
        return Err(Invalid(format!("{field}: it is empty; give some text")));
    }
    if text.chars().count() > *length.end() {
        return Err(Invalid(format!("{field}: shorten it to {} characters", length.end())));
    }
    Ok(())
}
