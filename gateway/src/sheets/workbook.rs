//! xlsx.

use std::io::{self, Cursor, Read};

use calamine::{DataRef, Reader, Xlsx, XlsxError};

use super::{Cell, Grid, Row, sheet::too_large};
use crate::limits;

pub fn read(bytes: &[u8]) -> Result<Vec<Grid>, String> {
    let unreadable =
        |error: XlsxError| format!("the file cannot be read as xlsx ({error}); save it again as xlsx or CSV");
    if !unpacks_within(bytes, limits::UNPACKED_BYTES).map_err(|error| unreadable(error.into()))? {
        return Err(format!(
            "the workbook unpacks to more than {} MiB; split it, or take its pictures out",
            limits::UNPACKED_BYTES >> 20
        ));
    }
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let (mut grids, mut cells, mut text_bytes) = (Vec::new(), 0, 0);
    for name in workbook.sheet_names() {
        // Cell by cell: a whole range would be allocated out to its farthest corner.
        let mut reader = match workbook.worksheet_cells_reader(&name) {
            Err(XlsxError::NotAWorksheet(_)) => continue,
            reader => reader.map_err(unreadable)?,
        };
        let mut rows: Vec<Row> = Vec::new();
        while let Some(found) = reader.next_cell().map_err(unreadable)? {
            let ((row, column), cell) = (found.get_position(), cell(found.get_value()));
            let (number, column) = (row as usize + 1, column as usize);
            if cell == Cell::Empty {
                continue;
            }
            if rows.last().is_none_or(|last| last.number != number) {
                rows.push(Row { number, cells: Vec::new() });
            }
            let has_too_many_rows = rows.len() > limits::SHEET_ROWS;
            let Some(Row { cells: row, .. }) = rows.last_mut() else { continue };
            cells += (column + 1).saturating_sub(row.len());
            text_bytes += cell.text().len() as u64;
            if has_too_many_rows || cells > limits::SHEET_CELLS || text_bytes > limits::UNPACKED_BYTES {
                return Err(too_large());
            }
            row.resize(row.len().max(column + 1), Cell::Empty);
            row[column] = cell;
        }
        grids.push(Grid { name, rows, flaw: None });
    }
    Ok(grids)
}

/// The sizes that a zip file declares can be false, so the bytes are counted too.
fn unpacks_within(bytes: &[u8], mut room: u64) -> zip::result::ZipResult<bool> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
    if archive.decompressed_size().is_some_and(|declared| declared > room.into()) {
        return Ok(false);
    }
    for index in 0..archive.len() {
        let size = io::copy(&mut archive.by_index(index)?.take(room + 1), &mut io::sink())?;
        let Some(left) = room.checked_sub(size) else { return Ok(false) };
        room = left;
    }
    Ok(true)
}

fn cell(value: &DataRef) -> Cell {
    match value {
        DataRef::Empty => Cell::Empty,
        DataRef::Int(number) => Cell::Number(number.to_string()),
        // A spreadsheet shows 15 digits; beyond them lies only the noise of binary fractions.
        DataRef::Float(number) => Cell::Number(format!("{number:.14e}").parse().unwrap_or(*number).to_string()),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => Cell::of_text(text),
        DataRef::SharedString(text) => Cell::of_text(text),
        DataRef::Bool(truth) => Cell::Text(truth.to_string()),
        DataRef::Error(error) => Cell::Error(error.to_string()),
        DataRef::DateTime(time) => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, 0) => Cell::Text(format!("{year:04}-{month:02}-{day:02}")),
            (year, month, day, hour, minute, second, ms) => {
                Cell::Text(format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{ms:03}"))
            }
        },
    }
}
