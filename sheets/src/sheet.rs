//! Finds the table in a file: its separator or worksheet, its header and its rows.

use super::{
    Cell, Grid, Hints, Row,
    columns::{Columns, Field},
    delimited, is_workbook, workbook,
};
use crate::limits;

/// How far down a header is looked for, below any title.
const HEADER_WITHIN: usize = 50;

pub struct Sheet {
    pub header: Row,
    /// Each with its column.
    pub fields: Vec<(&'static str, usize)>,
    pub rows: Vec<Row>,
    /// The separator, if the file is text.
    pub separator: Option<char>,
    pub ignored_columns: Vec<String>,
    pub ignored_sheets: Vec<String>,
}

impl Sheet {
    pub fn read(bytes: &[u8], fields: &'static [Field], hints: &Hints) -> Result<Self, String> {
        let columns = Columns::new(fields, hints.map.as_deref())?;
        let (grid, ignored_sheets) = match is_workbook(bytes) {
            true => worksheet(workbook::read(bytes)?, &columns, hints.sheet.as_deref())?,
            false => (text(&delimited::decode(bytes, hints.encoding.as_deref())?, &columns), Vec::new()),
        };
        let Grid { name, mut rows, flaw } = grid.ok_or_else(|| no_header(&columns))?;
        flaw.map_or(Ok(()), Err)?;
        let (place, _) = header(&rows, &columns).ok_or_else(|| no_header(&columns))?;
        let header = rows.drain(..=place).next_back().expect("the header is among the rows");
        let fields = columns.read(&header);
        if let Some(column) = columns.missing(&fields) {
            return Err(format!("map: row {}, the header, has no column {column:?}", header.number));
        }
        for (index, &(field, column)) in fields.iter().enumerate() {
            if let Some(&(_, first)) = fields[..index].iter().find(|(other, _)| *other == field) {
                let (first, second) = (header.cells[first].text(), header.cells[column].text());
                return Err(format!(
                    "row {}: the columns {first:?} and {second:?} both give {field}; rename one, or choose with --map {field}=COLUMN",
                    header.number
                ));
            }
        }
        let is_used =
            |column: usize| rows.iter().any(|row| row.cells.get(column).is_some_and(|cell| *cell != Cell::Empty));
        let ignored =
            (0..rows.iter().map(|row| row.cells.len()).fold(header.cells.len(), usize::max)).filter_map(|column| {
                match header.cells.get(column).map_or("", Cell::text) {
                    _ if fields.iter().any(|&(_, used)| used == column) => None,
                    "" => is_used(column).then(|| format!("column {}, which has no name", column + 1)),
                    name => Some(name.into()),
                }
            });
        let (ignored_columns, separator) = (ignored.collect(), name.chars().next().filter(|_| !is_workbook(bytes)));
        Ok(Self { header, fields, rows, separator, ignored_columns, ignored_sheets })
    }
}

pub fn too_large() -> String {
    format!("a file may have {} rows and {} cells; split it", limits::SHEET_ROWS, limits::SHEET_CELLS)
}

/// The first of the rows that name the most fields, the required one among them; and how many it names.
fn header(rows: &[Row], columns: &Columns) -> Option<(usize, usize)> {
    let named = rows.iter().take(HEADER_WITHIN).map(|row| columns.read(row)).enumerate();
    let headers = named.filter(|(_, fields)| fields.iter().any(|(field, _)| *field == columns.fields[0].0));
    headers.map(|(place, fields)| (place, fields.len())).rev().max_by_key(|&(_, count)| count)
}

fn text(text: &str, columns: &Columns) -> Option<Grid> {
    let named =
        |separator| Some((separator, header(&delimited::split(text, separator, HEADER_WITHIN).rows, columns)?.1));
    let (separator, _) = delimited::SEPARATORS.into_iter().filter_map(named).rev().max_by_key(|&(_, count)| count)?;
    Some(delimited::split(text, separator, limits::SHEET_ROWS))
}

fn worksheet(grids: Vec<Grid>, columns: &Columns, chosen: Option<&str>) -> Result<(Option<Grid>, Vec<String>), String> {
    let is_candidate =
        |grid: &Grid| chosen.map_or_else(|| header(&grid.rows, columns).is_some(), |name| name == grid.name);
    let (mut candidates, others): (Vec<Grid>, Vec<Grid>) = grids.into_iter().partition(is_candidate);
    let names = |grids: &[Grid]| {
        grids.iter().filter(|grid| !grid.rows.is_empty()).map(|grid| grid.name.clone()).collect::<Vec<_>>()
    };
    match (candidates.len(), chosen) {
        (0, Some(name)) => Err(format!("sheet: there is no {name:?}; the workbook has {:?}", names(&others))),
        (2.., _) => Err(format!(
            "the sheets {:?} could each be meant; choose with --sheet (?sheet= by HTTP)",
            names(&candidates)
        )),
        _ => Ok((candidates.pop(), names(&others))),
    }
}

fn no_header(columns: &Columns) -> String {
    let required = columns.fields[0].0;
    format!(
        "no header with a {required} column is among the first {HEADER_WITHIN} rows; add one, or name the column with --map {required}=COLUMN (?map= by HTTP)"
    )
}
