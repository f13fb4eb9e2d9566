//! A request to print a page, as JSON.

use gavel_proto::{Timestamp, paper};

use super::{House, account::PrintedSettings};
use crate::papers;

stored_structs! {
    PaperRequest = papers::Request { id: u64, paper: Paper }
    Paper = paper::Paper {
        title: String, at: Timestamp, time_zone: String, rehearsal: bool, house: House, name: String,
        address: Option<String>, facts: Vec<(String, String)>, tables: Vec<Table>, totals: Vec<(String, String)>,
        tables_after: Vec<Table>, notes: Vec<String>, signature: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")] settings: Option<PrintedSettings>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")] labels: Vec<Label>,
    }
    Label = paper::Label { number: String, title: String, note: String, url: String }
    Table = paper::Table { heading: String, columns: Vec<String>, figures_from: usize, rows: Vec<Vec<String>> }
}
