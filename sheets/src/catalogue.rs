//! A catalogue as a spreadsheet, in and out.

use foldhash::HashMap;
use gavel_proto::{
    LotNumber, Money,
    catalogue::{Edit, Entry, EntryPatch},
    lot::LotSummary,
    stock::Goods,
};
use gavel_rules::sale::Sale;

use crate::{
    Cell, Hints, Reading,
    exports::guard,
    fields,
    goods::{GoodsReader, amended},
    particulars,
    records::{Record, parsed, read, whole_number, without_point, written_percent},
    table, times,
};

/// New ones go last, for programs that read by position.
const EXPORTED: &str = "lot,order,title,description,category,condition,dimensions,quantity,estimate_low,estimate_high,\
                        start,reserve,currency,seller,commission_percent,tax_scheme,royalty,closes_at,image_addresses,\
                        artist,discretion_percent";

/// What reading one catalogue has found so far.
struct Reader<'a> {
    sale: &'a Sale,
    /// Whether any lot is numbered as 1.5 is, so that 1.0 may be meant as it is written.
    has_fractions: Option<bool>,
    first_rows: HashMap<String, usize>,
    places: HashMap<usize, Option<u32>>,
    goods: GoodsReader,
}

pub fn lots(bytes: &[u8], hints: &Hints, sale: &Sale) -> Result<Reading<EntryPatch>, String> {
    let mut reader = Reader {
        sale,
        has_fractions: None,
        first_rows: HashMap::default(),
        places: HashMap::default(),
        goods: GoodsReader::default(),
    };
    let mut reading = read(bytes, &fields::LOTS, hints, &sale.terms().currency, |record| reader.lot(record))?;
    if !reader.places.is_empty() {
        reading.items.sort_by_key(|(row, _)| reader.places[row]);
        let mut before = None;
        for (_, patch) in &mut reading.items {
            patch.after = patch.after.take().or(before);
            before = Some(patch.lot.clone());
        }
    }
    reading.warnings.extend(reader.goods.warnings());
    Ok(reading)
}

/// `summaries` are in running order. They have each start and reserve as it now stands.
pub fn export(sale: &Sale, summaries: &[Option<LotSummary>]) -> Vec<u8> {
    let terms = sale.terms();
    let mut writer = table::writer(true);
    writer.write_record(EXPORTED.split(',')).expect("a vector takes any row");
    let text = |text: &Option<String>| text.as_deref().map(guard).unwrap_or_default();
    let amount = |amount: Option<Money>| amount.map(|amount| terms.currency.plain(amount)).unwrap_or_default();
    for ((entry, summary), place) in sale.catalogue().iter().zip(summaries).zip(1_usize..) {
        let (start, reserve) = summary.as_ref().map_or((entry.start, entry.reserve), |it| (it.start, it.reserve));
        let own_time = if entry.closes_between { None } else { entry.closes_at };
        let closes_at = own_time.map(|time| time.in_zone(&terms.time_zone).strftime("%F %T%.f%:z").to_string());
        let cell = |column| match column {
            "lot" => entry.lot.to_string(),
            "order" => place.to_string(),
            "title" => guard(&entry.title),
            "description" => text(&entry.description),
            "estimate_low" => amount(entry.estimate_low),
            "estimate_high" => amount(entry.estimate_high),
            "start" => amount(Some(start)),
            "reserve" => amount(reserve),
            "currency" => terms.currency.code().into(),
            "seller" => text(&entry.seller),
            "commission_percent" => entry.commission_percent.map(written_percent).unwrap_or_default(),
            "discretion_percent" => entry.discretion_percent.map(written_percent).unwrap_or_default(),
            "tax_scheme" => entry.tax_scheme.map(|it| format!("{it:?}").to_lowercase()).unwrap_or_default(),
            "royalty" => if entry.royalty { "yes" } else { "" }.into(),
            "closes_at" => closes_at.clone().unwrap_or_default(),
            "image_addresses" => guard(&entry.images.join("\n")),
            particular => particulars::cell(&entry.particulars, particular),
        };
        writer.write_record(EXPORTED.split(',').map(cell)).expect("each row is as long as its header");
    }
    writer.into_inner().expect("a vector takes any row")
}

impl Reader<'_> {
    fn lot(&mut self, record: &mut Record) -> Option<EntryPatch> {
        let lot = self.number(record);
        if record.cell("order").is_some() {
            self.places.insert(record.row.number, record.required("order", whole_number));
        }
        let old = lot.as_ref().and_then(|lot| self.sale.catalogue().get(lot)).map(AsRef::<Entry>::as_ref);
        let goods = self.goods.read(record, old.map(Goods::of).as_ref());
        let seller = amended(record, "seller", old.and_then(|old| old.seller.as_ref()));
        let seller = match seller {
            Edit::Set(Some(code)) => Edit::Set(Some(without_point(&code).into())),
            other => other,
        };
        let closes_at = record.edit("closes_at", |cell| times::read(cell.text(), self.sale.terms().stated_time_zone()));
        let is_worked_out = closes_at == Edit::Set(None) && old.is_some_and(|old| old.closes_between);
        let closes_at = if is_worked_out { Edit::Keep } else { closes_at };
        let after = record.edit("after", |cell| self.read_number(cell.text())).over(None);
        Some(EntryPatch { closes_at, seller, after, ..goods.for_lot(lot?) })
    }

    fn number(&mut self, record: &mut Record) -> Option<LotNumber> {
        let sheet = record.sheet;
        let suffix = record.cell("lot_suffix").map_or("", Cell::text);
        self.has_fractions.get_or_insert_with(|| {
            let mut numbers = sheet.rows.iter().filter_map(|row| row.cells.get(sheet.column_of("lot")?));
            numbers.any(|cell| without_point(cell.text()).contains('.'))
        });
        let lot = record.required("lot", |cell| match suffix {
            "" => self.read_number(cell.text()),
            suffix => parsed(&format!("{}{suffix}", without_point(cell.text()))),
        })?;
        record.check_first("lot", &lot, &mut self.first_rows);
        Some(lot)
    }

    fn read_number(&self, text: &str) -> Result<LotNumber, String> {
        let has = |lot: &LotNumber| self.sale.catalogue().get(lot).is_some();
        let written = parsed(text)?;
        let whole = parsed(without_point(text))?;
        Ok(if has(&written) || (self.has_fractions == Some(true) && !has(&whole)) { written } else { whole })
    }
}
