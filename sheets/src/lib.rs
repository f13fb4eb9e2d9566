//! Spreadsheets in and out, as houses save and open them. All of this is too slow for a loop.

pub mod bank;
pub mod catalogue;
pub mod exports;
pub mod journal;
pub mod people;
pub mod preview;
pub mod reports;
pub mod standing;
pub mod stock;
pub mod table;

mod amounts;
mod bank_details;
mod cell_formats;
mod columns;
mod currencies;
mod delimited;
mod fields;
mod formulas;
mod goods;
mod header;
mod limits;
mod particulars;
mod placeholders;
mod records;
mod reserves;
mod sheet;
mod text;
mod times;
mod totals;
mod unread;
mod workbook;

pub use self::records::{Reading, no_column};

/// What the user says of a file.
#[derive(Debug)]
pub struct Hints {
    pub encoding: Option<String>,
    /// `field=Column` or `ignore=Column`, separated by semicolons. A column is a heading, or a position from 1.
    pub map: Option<String>,
    pub sheet: Option<String>,
}

/// One way to read a file as rows: a worksheet, or text split at one separator.
struct Grid {
    name: String,
    /// Only rows that hold something.
    rows: Vec<Row>,
    /// Something that spoils this reading, if it turns out to be the right one.
    flaw: Option<String>,
    signs: cell_formats::Signs,
}

struct Row {
    /// As a spreadsheet program shows it.
    number: usize,
    cells: Vec<Cell>,
}

#[derive(Debug, Clone, Default, PartialEq)]
enum Cell {
    #[default]
    Empty,
    Text(String),
    /// From a workbook, so its decimal mark is known to be a point.
    Number(String),
    /// What is wrong with it, such as a formula's `#REF!`.
    Error(String),
}

impl Row {
    fn text(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", Cell::text)
    }
}

impl Cell {
    fn of_text(text: &str) -> Self {
        let text = text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}'));
        if text.is_empty() { Self::Empty } else { Self::Text(text.replace("\r\n", "\n")) }
    }

    fn text(&self) -> &str {
        match self {
            Self::Empty => "",
            Self::Text(text) | Self::Number(text) | Self::Error(text) => text,
        }
    }
}

pub fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04")
}
