//! A list of stock as a spreadsheet.

use gavel_proto::{Currency, catalogue::Edit, stock::GoodsPatch};

use crate::{
    Hints, Reading, fields,
    goods::GoodsReader,
    records::{read, without_point},
};

pub struct ItemRow {
    /// A client's id, or their seller code.
    pub seller: Option<String>,
    pub goods: GoodsPatch,
}

pub fn items(bytes: &[u8], hints: &Hints, currency: &Currency) -> Result<Reading<ItemRow>, String> {
    let mut reader = GoodsReader::default();
    let mut reading = read(bytes, &fields::ITEMS, hints, currency, |record| {
        let mut goods = GoodsPatch { location: record.text("location"), ..reader.read(record, None) };
        // Many a list has only a description, which then serves as the title.
        if record.sheet.column_of("title") == record.sheet.column_of("description") {
            goods.description = Edit::Keep;
        }
        let seller = record.text("seller").over(None).map(|seller| without_point(&seller).into());
        Some(ItemRow { seller, goods })
    })?;
    reading.absent.retain(|field| *field == "title");
    reading.warnings.extend(reader.warnings());
    Ok(reading)
}
