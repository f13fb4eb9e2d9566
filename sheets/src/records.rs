//! Reads a sheet row by row. Every fault is kept, so that one reply can name them all.

use std::str::FromStr;

use foldhash::HashMap;
use gavel_proto::{Currency, Money, Percent, catalogue::Edit};

use crate::{
    Cell, Hints, Row,
    amounts::Notation,
    columns::split_unit,
    currencies,
    exports::unguard,
    fields::{Layout, is_incidental},
    limits,
    placeholders::means_empty,
    sheet::Sheet,
    unread,
};

const AMOUNTS: [&str; 9] =
    ["start", "estimate", "reserve", "estimate_low", "estimate_high", "bid_limit", "credit_limit", "amount", "paid_in"];

const PERCENTAGES: [&str; 3] = ["commission_percent", "insurance_percent", "discretion_percent"];

/// What a file holds. Each item and each fault comes with its row's number.
#[derive(Debug)]
pub struct Reading<T> {
    pub items: Vec<(usize, T)>,
    pub faults: Vec<(usize, String)>,
    /// Of columns that are not read, and could change who owes what.
    pub column_faults: Vec<String>,
    pub warnings: Vec<String>,
    /// Fields that a new item needs, and that no column gives.
    pub absent: Vec<&'static str>,
    /// No column gives an id, so each person's was made from their details.
    pub has_made_ids: bool,
    pub ignored_columns: Vec<String>,
    pub ignored_sheets: Vec<String>,
}

impl<T> Reading<T> {
    pub fn map<U>(self, change: impl Fn(T) -> U) -> Reading<U> {
        let Self { items, faults, column_faults, warnings, absent, has_made_ids, ignored_columns, ignored_sheets } =
            self;
        let items = items.into_iter().map(|(row, item)| (row, change(item))).collect();
        Reading { items, faults, column_faults, warnings, absent, has_made_ids, ignored_columns, ignored_sheets }
    }
}

pub(crate) struct Record<'a> {
    pub sheet: &'a Sheet,
    pub row: &'a Row,
    pub notation: &'a Notation<'a>,
    pub faults: Vec<String>,
}

pub fn no_column(field: &str) -> String {
    format!("no column gives the {field}; add one named {field}, or name it with --map {field}=COLUMN (?map= by HTTP)")
}

pub(crate) fn read<T>(
    bytes: &[u8],
    layout: &'static Layout,
    hints: &Hints,
    currency: &Currency,
    item: impl FnMut(&mut Record) -> Option<T>,
) -> Result<Reading<T>, String> {
    let sheet = Sheet::read(bytes, layout, hints)?;
    let reading = read_rows(&sheet, &notation_of(&sheet, currency, "the sale's")?, item);
    let column_faults = unread::faults(&sheet).into_iter().map(shortened).collect();
    Ok(Reading { column_faults, ..reading })
}

/// Refuses a heading that changes what its amounts or percentages mean.
pub(crate) fn notation_of<'a>(
    sheet: &Sheet,
    currency: &'a Currency,
    owner: &'static str,
) -> Result<Notation<'a>, String> {
    let amount_fields = || sheet.fields.iter().filter(|(field, _)| AMOUNTS.contains(field));
    let amounts =
        amount_fields().flat_map(|&(_, column)| sheet.rows.iter().filter_map(move |row| row.cells.get(column)));
    let notation = Notation::of(amounts, currency, owner, sheet.separator);
    let in_header = |fault: String| format!("row {}: {fault}", sheet.header.number);
    for &(field, column) in amount_fields() {
        notation.check_heading(field, sheet.heading(column), sheet.is_mapped(field)).map_err(in_header)?;
        if let Some((row, sign)) = sheet.signs_of(column).find(|(_, sign)| !currencies::means(sign, currency)) {
            let heading = sheet.heading(column);
            let code = currency.code();
            return Err(format!(
                "row {row}: {heading:?} is shown in {sign}, which is not {code}; if it is meant in {code}, change the cells' format"
            ));
        }
    }
    for field in PERCENTAGES {
        let heading = sheet.heading_of(field);
        let unit = split_unit(heading).1;
        let is_percent =
            unit.is_empty() || unit.contains('%') || unit.to_lowercase().replace(' ', "").contains("percent");
        if Currency::is_any_sign(unit) || !(is_percent || sheet.is_mapped(field)) {
            return Err(in_header(format!(
                "{heading:?} may not be a percentage; give one, or ignore it with --map {field}= (?map= by HTTP)"
            )));
        }
    }
    Ok(notation)
}

pub(crate) fn read_rows<T>(
    sheet: &Sheet,
    notation: &Notation,
    mut item: impl FnMut(&mut Record) -> Option<T>,
) -> Reading<T> {
    let mut items = Vec::new();
    let mut faults = Vec::new();
    let narrowest = sheet.rows.iter().map(|row| row.cells.len()).min().unwrap_or(0);
    // A template's spare rows hold only what its formulas make of nothing.
    let is_used = |row: &&Row| {
        sheet
            .fields
            .iter()
            .any(|it| !is_incidental(it.0) && row.cells.get(it.1).is_some_and(|cell| *cell != Cell::Empty))
    };
    for row in sheet.rows.iter().filter(is_used) {
        let mut record = Record { sheet, row, notation, faults: Vec::new() };
        let spare = row.cells.get(sheet.header.cells.len()..).unwrap_or_default();
        let has_shifted =
            !spare.is_empty() && (row.cells.len() > narrowest || spare.iter().any(|cell| *cell != Cell::Empty));
        match sheet.separator {
            Some(separator) if has_shifted => record
                .faults
                .push(format!("it has more cells than the header; put quotes round any that holds {separator:?}")),
            _ => {
                if let Some(item) = item(&mut record)
                    && record.faults.is_empty()
                {
                    items.push((row.number, item));
                }
            }
        }
        faults.extend(record.faults.into_iter().map(|fault| (row.number, shortened(fault))));
        if faults.len() >= limits::FAULTS {
            faults.push((row.number, "the rows below were not checked, since there are so many faults".into()));
            break;
        }
    }
    let is_absent =
        |field: &&str| sheet.column_of(field).is_none() && sheet.layout.fields.iter().any(|it| it.name == *field);
    Reading {
        items,
        faults,
        column_faults: Vec::new(),
        warnings: sheet.warnings().into_iter().map(shortened).collect(),
        absent: ["title", "start", "name"].into_iter().filter(is_absent).collect(),
        has_made_ids: false,
        ignored_columns: sheet.ignored_columns(|_| false),
        ignored_sheets: sheet.ignored_sheets.clone(),
    }
}

/// A fault quotes its cell, which may be as large as the file.
fn shortened(fault: String) -> String {
    let half = limits::FAULT_LETTERS / 2;
    match (fault.char_indices().nth(half), fault.char_indices().nth_back(half)) {
        (Some((head, _)), Some((tail, _))) if head < tail => format!("{}…{}", &fault[..head], &fault[tail..]),
        _ => fault,
    }
}

impl<'a> Record<'a> {
    /// `None` if the file has no such column. A word for none, such as "n/a", is an empty cell.
    pub fn cell(&self, field: &str) -> Option<&'a Cell> {
        match self.cell_as_written(field)? {
            Cell::Text(text) if means_empty(field, text) => Some(&Cell::Empty),
            cell => Some(cell),
        }
    }

    pub fn cell_as_written(&self, field: &str) -> Option<&'a Cell> {
        Some(self.row.cells.get(self.sheet.column_of(field)?).unwrap_or(&Cell::Empty))
    }

    /// A column that is absent keeps the field's value, and an empty cell clears it.
    pub fn edit<T>(&mut self, field: &str, read: impl FnOnce(&Cell) -> Result<T, String>) -> Edit<T> {
        let value = match self.cell(field) {
            None => return Edit::Keep,
            Some(Cell::Empty) => return Edit::Set(None),
            Some(Cell::Error(error)) => Err(error.clone()),
            Some(cell) => read(cell),
        };
        value
            .map_err(|fault| self.faults.push(format!("{field}: {fault}")))
            .map_or(Edit::Keep, |value| Edit::Set(Some(value)))
    }

    pub fn required<T>(&mut self, field: &str, read: impl FnOnce(&Cell) -> Result<T, String>) -> Option<T> {
        if self.cell(field).is_none_or(|cell| *cell == Cell::Empty) {
            self.faults.push(format!("{field}: it is empty; fill it in, or delete the row"));
        }
        self.edit(field, read).over(None)
    }

    pub fn text(&mut self, field: &str) -> Edit<String> {
        self.edit(field, |cell| Ok(unguard(cell.text())))
    }

    pub fn amount(&mut self, field: &str) -> Edit<Money> {
        let notation = self.notation;
        self.edit(field, |cell| notation.read(cell))
    }

    pub fn check_currency(&mut self) {
        let currency = self.notation.currency;
        self.edit("currency", |cell| match currencies::means(cell.text(), currency) {
            true => Ok(()),
            false => Err(format!("{:?} is not {}; import each currency by itself", cell.text(), currency.code())),
        });
    }

    pub fn check_first(&mut self, kind: &str, name: &impl ToString, first_rows: &mut HashMap<String, usize>) {
        let first = *first_rows.entry(name.to_string()).or_insert(self.row.number);
        if first != self.row.number {
            self.faults.push(format!("{kind} {} appears again, after row {first}; give it once", name.to_string()));
        }
    }
}

/// Some programs write every number as 12.0.
pub(crate) fn without_point(text: &str) -> &str {
    let is_all = |text: &str, fits: fn(u8) -> bool| !text.is_empty() && text.bytes().all(fits);
    match text.split_once('.') {
        Some((whole, zeros))
            if zeros.len() < 3 && is_all(whole, |it| it.is_ascii_digit()) && is_all(zeros, |it| it == b'0') =>
        {
            whole
        }
        _ => text,
    }
}

pub(crate) fn parsed<T: FromStr<Err: ToString>>(text: &str) -> Result<T, String> {
    text.parse().map_err(|fault: T::Err| fault.to_string())
}

pub(crate) fn whole_number(cell: &Cell) -> Result<u32, String> {
    without_point(cell.text())
        .parse()
        .map_err(|_| format!("{:?} is not a whole number; write digits only", cell.text()))
}

/// A workbook keeps 15% as 0.15, and so does many a CSV file that was saved from one. Only a per cent sign tells
/// that from 0.15%.
pub(crate) fn percent(cell: &Cell) -> Result<Percent, String> {
    let text = cell.text();
    let number = text.trim_matches('%').trim().replace(',', ".");
    let is_a_fraction = number.parse().is_ok_and(|number: f64| number > 0.0 && number < 1.0);
    if is_a_fraction && !text.contains('%') {
        return Err(format!(
            "{text} could be a fraction or a percentage; format the cell as a plain number, and write 15 for 15%, or \
             give a rate below 1% as text with its sign, as 0.5%"
        ));
    }
    parsed(&if number.starts_with('.') { format!("0{number}") } else { number })
}

/// So that [`percent`] reads it back.
pub(crate) fn written_percent(percent: Percent) -> String {
    let text = percent.to_string();
    if text.starts_with("0.") { text + "%" } else { text }
}

pub(crate) fn yes_or_no(cell: &Cell) -> Result<bool, String> {
    match cell.text().to_lowercase().as_str() {
        "yes" | "y" | "true" | "1" => Ok(true),
        "no" | "n" | "false" | "0" => Ok(false),
        _ => Err(format!("{:?} is unclear; write yes or no", cell.text())),
    }
}
