//! The columns of a catalogue that hold a lot's particulars.

use gavel_proto::{
    catalogue::{Edit, Particulars},
    stock::GoodsPatch,
};

use crate::{
    exports::guard,
    fields::{Field, field},
};

pub struct TextColumn {
    pub field: Field,
    /// A column that has a longer cell is taken for something else, unless staff have mapped it.
    pub longest_cell: usize,
    pub text: fn(&Particulars) -> Option<&String>,
    pub edit: fn(&mut GoodsPatch) -> &mut Edit<String>,
}

pub const TEXT_COLUMNS: &[TextColumn] = &[
    TextColumn {
        field: field("category", &[], &["lotcategory", "itemcategory", "department"]),
        longest_cell: 200,
        text: |particulars| particulars.category.as_ref(),
        edit: |patch| &mut patch.category,
    },
    TextColumn {
        field: field("condition", &[], &["conditionreport"]),
        longest_cell: usize::MAX,
        text: |particulars| particulars.condition.as_ref(),
        edit: |patch| &mut patch.condition,
    },
    TextColumn {
        field: field("dimensions", &[], &["measurements", "size"]),
        longest_cell: 480,
        text: |particulars| particulars.dimensions.as_ref(),
        edit: |patch| &mut patch.dimensions,
    },
    TextColumn {
        field: field("artist", &[], &["artistname", "maker", "artistmaker"]),
        longest_cell: 200,
        text: |particulars| particulars.artist.as_ref(),
        edit: |patch| &mut patch.artist,
    },
];

pub const FIELDS: [Field; TEXT_COLUMNS.len() + 1] = {
    let mut fields = [field("quantity", &[], &["qty"]); TEXT_COLUMNS.len() + 1];
    let mut place = 0;
    while place < TEXT_COLUMNS.len() {
        fields[place] = TEXT_COLUMNS[place].field;
        place += 1;
    }
    fields
};

/// For one of [`FIELDS`].
pub fn cell(particulars: &Particulars, field: &str) -> String {
    let cell = match TEXT_COLUMNS.iter().find(|column| column.field.name == field) {
        Some(column) => (column.text)(particulars).map(|text| guard(text)),
        None => particulars.quantity.map(|quantity| quantity.to_string()),
    };
    cell.unwrap_or_default()
}
