//! Any printed page but an invoice: a statement, a receipt, a release note. All of it is already written out.

use serde::{Deserialize, Serialize};

use crate::{Timestamp, statement::PrintedSettings, terms::House};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Paper {
    pub title: String,
    pub at: Timestamp,
    pub time_zone: String,
    pub rehearsal: bool,
    pub house: House,
    /// Whose it is.
    pub name: String,
    pub address: Option<String>,
    pub facts: Vec<(String, String)>,
    /// One with no rows is left out.
    pub tables: Vec<Table>,
    /// The last is the grand total.
    pub totals: Vec<(String, String)>,
    pub tables_after: Vec<Table>,
    pub notes: Vec<String>,
    /// What someone signs for.
    pub signature: Option<String>,
    /// Without them, it is printed with the house's present settings.
    pub settings: Option<PrintedSettings>,
    /// If there are any, they are all that is printed.
    pub labels: Vec<Label>,
}

/// To stick on an item.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Label {
    pub number: String,
    pub title: String,
    pub note: String,
    /// Where its QR code leads.
    pub url: String,
}

/// Its second column takes the spare width.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Table {
    pub heading: String,
    pub columns: Vec<String>,
    /// The columns from this one on are figures.
    pub figures_from: usize,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(
        heading: &str,
        columns: impl IntoIterator<Item = impl ToString>,
        figures_from: usize,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Self {
        let columns = columns.into_iter().map(|column| column.to_string()).collect();
        Self { heading: heading.into(), columns, figures_from, rows: rows.into_iter().collect() }
    }
}
