//! What the house knows of an item: all that its lot will say, but a number, a time and a seller.

use serde::{Deserialize, Serialize};

use crate::{
    Invalid, LotNumber, Money, Percent,
    catalogue::{Edit, Entry, EntryPatch, Particulars, differences},
    commission::Commission,
    terms::TaxScheme,
};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Goods {
    pub title: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Without it, its lot starts at a share of the low estimate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<Money>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reserve: Option<Money>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub estimate_low: Option<Money>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub estimate_high: Option<Money>,
    #[serde(default)]
    pub images: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tax_scheme: Option<TaxScheme>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commission_percent: Option<Percent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commission: Option<Commission>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub discretion_percent: Option<Percent>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub royalty: bool,
    #[serde(flatten)]
    pub particulars: Particulars,
}

/// An item to add or amend. A new one needs only a title.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, utoipa::ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GoodsPatch {
    pub title: Option<String>,
    #[schema(value_type = Option<String>)]
    pub location: Edit<String>,
    #[schema(value_type = Option<String>)]
    pub description: Edit<String>,
    #[schema(value_type = Option<Money>)]
    pub start: Edit<Money>,
    #[schema(value_type = Option<Money>)]
    pub reserve: Edit<Money>,
    #[schema(value_type = Option<Money>)]
    pub estimate_low: Edit<Money>,
    #[schema(value_type = Option<Money>)]
    pub estimate_high: Edit<Money>,
    pub images: Option<Vec<String>>,
    #[schema(value_type = Option<TaxScheme>)]
    pub tax_scheme: Edit<TaxScheme>,
    #[schema(value_type = Option<Percent>)]
    pub commission_percent: Edit<Percent>,
    #[schema(value_type = Option<Commission>)]
    pub commission: Edit<Commission>,
    #[schema(value_type = Option<Percent>)]
    pub discretion_percent: Edit<Percent>,
    #[schema(value_type = Option<bool>)]
    pub royalty: Edit<bool>,
    #[schema(value_type = Option<String>)]
    pub category: Edit<String>,
    #[schema(value_type = Option<String>)]
    pub artist: Edit<String>,
    #[schema(value_type = Option<String>)]
    pub condition: Edit<String>,
    #[schema(value_type = Option<String>)]
    pub dimensions: Edit<String>,
    #[schema(value_type = Option<u32>)]
    pub quantity: Edit<u32>,
}

impl Goods {
    pub fn of(entry: &Entry) -> Self {
        let entry = entry.clone();
        Self {
            title: entry.title,
            description: entry.description,
            start: Some(entry.start),
            reserve: entry.reserve,
            estimate_low: entry.estimate_low,
            estimate_high: entry.estimate_high,
            images: entry.images,
            tax_scheme: entry.tax_scheme,
            commission_percent: entry.commission_percent,
            commission: entry.commission,
            discretion_percent: entry.discretion_percent,
            royalty: entry.royalty,
            particulars: entry.particulars,
        }
    }

    /// As its lot now has it. A start that was only worked out for that lot is not kept.
    pub fn as_catalogued(&self, lot: Self) -> Self {
        Self { start: self.start.and(lot.start), ..lot }
    }

    /// The fields that differ.
    pub fn changes(&self, new: &Self) -> impl Iterator<Item = &'static str> + use<> {
        differences!(self, new: title description start reserve estimate_low estimate_high images tax_scheme commission_percent
            commission discretion_percent royalty)
        .into_iter()
        .chain(self.particulars.changes(&new.particulars))
        .flatten()
    }

    /// Sets every field of that lot which goods have.
    pub fn for_lot(self, lot: LotNumber) -> EntryPatch {
        let Self { title, description, start, reserve, estimate_low, estimate_high, images, tax_scheme, .. } = self;
        let Self { commission_percent, commission, discretion_percent, royalty, particulars, .. } = self;
        EntryPatch {
            title: Some(title),
            start,
            description: Edit::Set(description),
            reserve: Edit::Set(reserve),
            estimate_low: Edit::Set(estimate_low),
            estimate_high: Edit::Set(estimate_high),
            images: Some(images),
            tax_scheme: Edit::Set(tax_scheme),
            commission_percent: Edit::Set(commission_percent),
            commission: Edit::Set(commission),
            discretion_percent: Edit::Set(discretion_percent),
            royalty: Edit::Set(Some(royalty)),
            ..EntryPatch::of(lot).with_particulars(particulars)
        }
    }
}

impl GoodsPatch {
    /// The same change to an item's lot.
    pub fn for_lot(self, lot: LotNumber) -> EntryPatch {
        EntryPatch {
            title: self.title,
            start: self.start.over(None),
            description: self.description,
            reserve: self.reserve,
            estimate_low: self.estimate_low,
            estimate_high: self.estimate_high,
            images: self.images,
            tax_scheme: self.tax_scheme,
            commission_percent: self.commission_percent,
            commission: self.commission,
            discretion_percent: self.discretion_percent,
            royalty: self.royalty,
            category: self.category,
            artist: self.artist,
            condition: self.condition,
            dimensions: self.dimensions,
            quantity: self.quantity,
            ..EntryPatch::of(lot)
        }
    }

    /// The goods that this patch makes of `old`, or new ones. They are checked as the lot that they will be.
    pub fn over(self, old: Option<&Goods>) -> Result<Goods, Invalid> {
        if old.is_none() && self.title.is_none() {
            return Err(Invalid("title: a new item needs one".into()));
        }
        let start = self.start.clone().over(old.and_then(|old| old.start));
        let any_lot: LotNumber = "1".parse()?;
        let started = |patch| EntryPatch { start: Some(start.unwrap_or(Money(1))), ..patch };
        let old = old.map(|old| started(old.clone().for_lot(any_lot.clone())).over(None)).transpose()?;
        let new = started(self.for_lot(any_lot)).over(old.as_ref())?;
        Ok(Goods { start, ..Goods::of(&new) })
    }
}
