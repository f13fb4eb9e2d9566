//! A file's first rows and how they would be read, so that a user can choose its encoding, worksheet and columns.

use std::{cmp::Reverse, collections::BTreeMap};

use serde::{Deserialize, Serialize};

use crate::{
    Grid, Hints,
    columns::Columns,
    delimited,
    fields::{self, Layout},
    header::{self, HEADER_WITHIN, Start},
    is_workbook,
    sheet::{self, Sheet},
    workbook,
};

const ROWS_SHOWN: usize = 10;
const COLUMNS_SHOWN: usize = 200;
const LETTERS_SHOWN: usize = 200;

#[derive(Debug, Clone, Copy, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = SheetKind)]
pub enum Kind {
    Lots,
    Items,
    Bidders,
    Clients,
    AbsenteeBids,
    BankStatement,
}

#[derive(Debug, Default, Serialize, utoipa::ToSchema)]
pub struct Preview {
    /// Empty unless it is a workbook.
    sheets: Vec<String>,
    sheet: Option<String>,
    columns: Vec<String>,
    /// The first below the header, and then the first with letters beyond ASCII, which shows a wrong encoding.
    rows: Vec<Vec<String>>,
    /// Every field of this kind of file.
    fields: Vec<&'static str>,
    /// The column that gives each field, counted from 0.
    map: BTreeMap<&'static str, usize>,
    /// Why the file cannot be read as it stands. Its rows are checked by a dry run.
    fault: Option<String>,
}

impl Kind {
    fn layout(self) -> &'static Layout {
        match self {
            Self::Lots => &fields::LOTS,
            Self::Items => &fields::ITEMS,
            Self::Bidders => &fields::BIDDERS,
            Self::Clients => &fields::CLIENTS,
            Self::AbsenteeBids => &fields::ABSENTEE_BIDS,
            Self::BankStatement => &fields::BANK_STATEMENT,
        }
    }
}

pub fn preview(bytes: &[u8], kind: Kind, hints: &Hints) -> Result<Preview, String> {
    let columns = Columns::new(kind.layout(), hints.map.as_deref())?;
    let fields = kind.layout().fields.iter().map(|field| field.name).collect();
    let mut preview = Preview { fields, fault: Sheet::read(bytes, kind.layout(), hints).err(), ..Preview::default() };
    let grid = if is_workbook(bytes) {
        let grids: Vec<_> = workbook::read(bytes)?.into_iter().filter(|grid| !grid.rows.is_empty()).collect();
        preview.sheets = grids.iter().map(|grid| grid.name.clone()).collect();
        let rank =
            |grid: &Grid| (Some(&grid.name) == hints.sheet.as_ref(), header::find(&grid.rows, &columns).is_some());
        grids.into_iter().min_by_key(|grid| Reverse(rank(grid))).inspect(|it| preview.sheet = Some(it.name.clone()))
    } else {
        let text = delimited::decode_leniently(bytes, hints.encoding.as_deref())?;
        let splits = || delimited::SEPARATORS.map(|separator| delimited::split(&text, separator, HEADER_WITHIN));
        sheet::text(&text, &columns).or_else(|| splits().into_iter().min_by_key(|grid| Reverse(widest(grid).1)))
    };
    let Some(grid) = grid.filter(|grid| !grid.rows.is_empty()) else { return Ok(preview) };
    let Start { place, has_header, fields } = header::find(&grid.rows, &columns).unwrap_or_else(|| {
        let (place, _) = widest(&grid);
        let has_header = !grid.rows[place].cells.iter().any(|cell| header::is_value(cell.text()));
        Start { place, has_header, fields: columns.read(&grid.rows[place]) }
    });
    let made_up = header::made_up(&grid.rows[place]);
    let header = if has_header { &grid.rows[place] } else { &made_up };
    let below = &grid.rows[place + usize::from(has_header)..];
    let shown = |row: &crate::Row| {
        row.cells.iter().take(COLUMNS_SHOWN).map(|cell| cell.text().chars().take(LETTERS_SHOWN).collect()).collect()
    };
    let accented = below.iter().skip(ROWS_SHOWN).find(|row| row.cells.iter().any(|cell| !cell.text().is_ascii()));
    let rows = below.iter().take(ROWS_SHOWN).chain(accented).map(shown).collect();
    Ok(Preview { columns: shown(header), rows, map: fields.into_iter().collect(), ..preview })
}

/// Where no header is known, the first of the fullest rows is taken for it. Gives its place and its cells.
fn widest(grid: &Grid) -> (usize, usize) {
    let widths =
        grid.rows.iter().take(HEADER_WITHIN).map(|row| row.cells.iter().filter(|it| !it.text().is_empty()).count());
    widths.enumerate().min_by_key(|&(_, width)| Reverse(width)).unwrap_or_default()
}
