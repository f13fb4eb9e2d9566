//! The columns that a catalogue and a list of stock share.

use gavel_proto::{
    Money, Percent,
    catalogue::Edit,
    stock::{Goods, GoodsPatch},
    terms::TaxScheme,
};

use crate::{
    Cell,
    columns::split_unit,
    exports::{guard, unguard},
    limits,
    particulars::{TEXT_COLUMNS, TextColumn},
    records::{Record, percent, whole_number, yes_or_no},
    reserves::{self, Discretion},
};

/// What reading one file has found so far.
#[derive(Default)]
pub struct GoodsReader {
    /// The rows whose quantity is over 1, and those whose quantity is no number.
    multiples: Vec<usize>,
    uncounted: Vec<usize>,
    is_priced_each: bool,
    /// The rows whose reserve has discretion, and does not say how much.
    discretionary: Vec<usize>,
}

impl GoodsReader {
    pub fn read(&mut self, record: &mut Record, old: Option<&Goods>) -> GoodsPatch {
        record.check_currency();
        let title = amended(record, "title", old.map(|old| &old.title));
        let description = amended(record, "description", old.and_then(|old| old.description.as_ref()));
        let texts: Vec<Edit<String>> = TEXT_COLUMNS.iter().map(|column| particular(record, column, old)).collect();
        let notation = record.notation;
        let quantity = self.quantity(record);
        let [estimate_low, estimate_high] = estimates(record);
        let start = record.edit("start", |cell| notation.read_bid(cell));
        let (reserve, discretion_percent) = self.reserve(record);
        let [start, reserve, estimate_low, estimate_high] =
            [("start", start), ("reserve", reserve), ("estimate_low", estimate_low), ("estimate_high", estimate_high)]
                .map(|(field, amount)| self.for_the_whole_lot(record, field, amount, &quantity));
        let lines = |cell: &Cell| {
            Ok(unguard(cell.text()).lines().take(limits::LINES_OF_A_CELL).map(|line| line.trim().to_owned()).collect())
        };
        let images = match record.edit("image_addresses", lines) {
            Edit::Set(images) => Some(images.unwrap_or_default()),
            Edit::Keep => None,
        };
        let mut patch = GoodsPatch {
            title: title.over(None),
            description,
            start,
            reserve,
            estimate_low,
            estimate_high,
            images,
            tax_scheme: record.edit("tax_scheme", tax_scheme),
            commission_percent: record.edit("commission_percent", percent),
            discretion_percent,
            royalty: record.edit("royalty", yes_or_no),
            quantity,
            ..GoodsPatch::default()
        };
        for (column, text) in TEXT_COLUMNS.iter().zip(texts) {
            *(column.edit)(&mut patch) = text;
        }
        patch
    }

    /// With its discretion, from a column of its own or from a remark beside the amount.
    fn reserve(&mut self, record: &mut Record) -> (Edit<Money>, Edit<Percent>) {
        let notation = record.notation;
        let mut remark = Discretion::Unstated;
        let amount = record.edit("reserve", |cell| {
            let reserve = reserves::read(cell, notation)?;
            remark = reserve.discretion;
            Ok(reserve.amount)
        });
        let column = record.edit("discretion_percent", percent);
        let discretion = match (remark, column.clone().over(None).filter(|share| *share != Percent::ZERO)) {
            (Discretion::Unstated, _) | (Discretion::Some, Some(_)) => column,
            (Discretion::Some, None) => {
                self.discretionary.push(record.row.number);
                column
            }
            (Discretion::Firm, None) => Edit::Set(None),
            (Discretion::Share(share), given) if given.is_none_or(|given| given == share) => Edit::Set(Some(share)),
            _ => {
                record.faults.push("discretion_percent: it disagrees with the remark beside the reserve".into());
                column
            }
        };
        (amount, discretion)
    }

    /// A file is not refused for a note such as "a pair".
    fn quantity(&mut self, record: &Record) -> Edit<u32> {
        let Some(cell) = record.cell("quantity") else { return Edit::Keep };
        let quantity = whole_number(cell).ok().filter(|&quantity| quantity > 0);
        match quantity {
            None if *cell != Cell::Empty => self.uncounted.push(record.row.number),
            Some(2..) => self.multiples.push(record.row.number),
            _ => {}
        }
        Edit::Set(quantity)
    }

    /// HiBid gives each amount for one of a lot's things, and says so in the heading.
    fn for_the_whole_lot(
        &mut self,
        record: &mut Record,
        field: &str,
        amount: Edit<Money>,
        quantity: &Edit<u32>,
    ) -> Edit<Money> {
        let is_for_each = record.sheet.heading_of(field).to_lowercase().contains("each");
        let Edit::Set(Some(Money(each))) = amount else { return amount };
        match quantity {
            Edit::Set(Some(quantity)) if is_for_each => {
                self.is_priced_each = true;
                Edit::Set(Some(Money(each.saturating_mul(u64::from(*quantity)))))
            }
            Edit::Set(None) if is_for_each && record.cell("quantity") != Some(&Cell::Empty) => {
                record.faults.push(format!("{field}: it is for each thing, so write the quantity as a whole number"));
                amount
            }
            _ => amount,
        }
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let of_multiples = match self.is_priced_each {
            true => {
                "the quantity is over 1, so amounts that are headed \"each\" were multiplied by it. Bids are for the whole lot"
            }
            false => "the quantity is over 1. Every amount is taken to be for the whole lot, as bids are",
        };
        let of_uncounted =
            "the quantity is not a whole number from 1, so it was left out, and amounts stand as they are";
        let of_discretion =
            "the reserve has discretion, but not how much. It is firm until you give its discretion_percent";
        let kinds =
            [(&self.multiples, of_multiples), (&self.uncounted, of_uncounted), (&self.discretionary, of_discretion)];
        kinds.into_iter().filter_map(|(rows, warning)| {
            let (first, others) = rows.split_first()?;
            let others = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
            Some(format!("In row {first}{others}, {warning}."))
        })
    }
}

/// Dimensions take the unit that their heading gives, as in "Size (cm)".
fn particular(record: &mut Record, column: &TextColumn, old: Option<&Goods>) -> Edit<String> {
    let name = column.field.name;
    let edit = amended(record, name, old.and_then(|old| (column.text)(&old.particulars)));
    let unit = if name == "dimensions" { split_unit(record.sheet.heading_of(name)).1 } else { "" };
    match edit {
        Edit::Set(Some(text)) if !text.ends_with(unit) => Edit::Set(Some(format!("{text} {unit}"))),
        other => other,
    }
}

/// A cell cannot hold every text exactly, so one that reads as the present text does leaves it alone.
pub fn amended(record: &mut Record, field: &str, present: Option<&String>) -> Edit<String> {
    let exported = present.map(|text| Cell::of_text(&guard(text).replace("\r\n", "\n").replace('\r', "\n")));
    if exported.is_some() && exported.as_ref() == record.cell_as_written(field) {
        Edit::Keep
    } else {
        record.text(field)
    }
}

/// From a column each, or from one that holds a range.
fn estimates(record: &mut Record) -> [Edit<Money>; 2] {
    let apart = ["estimate_low", "estimate_high"].map(|field| record.amount(field));
    let notation = record.notation;
    let Edit::Set(range) = record.edit("estimate", |cell| notation.read_range(cell)) else { return apart };
    let together = [0, 1].map(|end| Edit::Set(range.map(|range| range[end])));
    if apart.iter().zip(&together).any(|(apart, together)| !apart.is_keep() && apart != together) {
        record.faults.push(
            "estimate: the low and high columns disagree with it; mend one, or ignore it with --map estimate=".into(),
        );
    }
    together
}

fn tax_scheme(cell: &Cell) -> Result<TaxScheme, String> {
    let scheme = serde_json::from_value(cell.text().to_lowercase().into());
    scheme.map_err(|_| format!("{:?} is not a scheme; write none, premium, standard or margin", cell.text()))
}
