//! Searching the lots of every sale. The index takes them in when someone searches, so a house that nobody searches pays nothing.

use std::hash::BuildHasher;

use foldhash::HashMap;
use gavel_proto::{
    Code, Currency, LotKey, LotNumber, Money, SaleId, Timestamp,
    catalogue::{Entry, Particulars},
    codec::to_json,
    lot::LotState,
    sale::SaleState,
};
use gavel_rules::sale::Sale;
use rusqlite::{Connection, OptionalExtension, Row, Transaction, named_params, params};
use serde::{Deserialize, Serialize};

use super::IndexFile;
use crate::{
    Office, Result,
    index::{Index, sales::from_json, words},
};

const MOST_CATEGORIES: usize = 200;
/// A rehearsal is searched only by name.
const IS_IN_SCOPE: &str = "(sale = :sale OR (:sale IS NULL AND NOT is_rehearsal))";

pub struct LotSearch {
    pub text: String,
    pub sale: Option<SaleId>,
    pub category: Option<String>,
    pub currency: Option<Currency>,
    pub prices: [Option<Money>; 2],
    pub has_closed: Option<bool>,
    pub skipped: usize,
    pub most: usize,
}

#[derive(Serialize, utoipa::ToSchema)]
pub struct FoundLot {
    pub sale: String,
    pub sale_title: String,
    date: Option<Timestamp>,
    currency: String,
    #[serde(flatten)]
    pub summary: Summary,
    /// `sold` or `passed`, once it has closed.
    result: Option<String>,
    hammer: Option<Money>,
}

#[derive(Serialize, Deserialize, utoipa::ToSchema)]
#[schema(as = FoundLotText)]
pub struct Summary {
    pub lot: LotNumber,
    pub title: String,
    category: Option<String>,
    estimate_low: Option<Money>,
    estimate_high: Option<Money>,
    image: Option<String>,
}

impl Index {
    /// Lots that are still to be sold come first, the soonest first; then past ones, the latest first. With them come
    /// the categories of the sales that were searched.
    pub async fn search_lots(&self, office: &Office, search: LotSearch) -> Result<(Vec<FoundLot>, Vec<String>)> {
        let file = self.take_in_lots(office, search.sale.as_ref()).await?;
        self.with(&file, move |index| Ok((find(index, &search)?, categories(index, search.sale.as_ref())?))).await
    }

    /// Under any of these seller codes, the latest sale first.
    pub async fn lots_without_items(&self, office: &Office, codes: Vec<String>) -> Result<Vec<LotKey>> {
        let reading = move |index: &mut Connection| {
            let mut query = index.prepare(
                "SELECT json_object('sale', sale, 'lot', lot) FROM lots JOIN offers USING (sale)
                WHERE seller IN (SELECT value FROM json_each(?)) AND NOT has_items AND NOT is_rehearsal
                ORDER BY has_ended, date DESC, sale, place",
            )?;
            query.query_map([to_json(&codes)], |row| from_json(row, 0))?.collect()
        };
        self.with(&self.take_in_lots(office, None).await?, reading).await
    }

    /// Sales that have ended with sold lots that are on no statement: each one's id and title, and how many.
    pub async fn sales_to_settle(&self, office: &Office) -> Result<Vec<(String, String, usize)>> {
        self.take_in_lots(office, None).await?;
        let reading = self.read(|index| {
            let mut query = index.prepare(
                "SELECT sale, title, count(*) FROM offers CROSS JOIN lots INDEXED BY sold_for_sellers USING (sale)
                WHERE needs_settling AND closed_as = 'sold' AND seller IS NOT NULL
                    AND NOT EXISTS (SELECT * FROM settled WHERE (settled.sale, settled.lot) = (lots.sale, lots.lot))
                GROUP BY sale ORDER BY date",
            )?;
            query.query_map([], |row| row.try_into())?.collect()
        });
        reading.await
    }

    /// The path of each sale and lot that may be indexed, from that place on, and how many there are in all.
    pub async fn public_paths(&self, office: &Office, skipped: usize, most: usize) -> Result<(Vec<String>, usize)> {
        let reading = move |index: &mut Connection| {
            let all = "SELECT '/sales/' || sale AS path FROM offers WHERE NOT is_rehearsal UNION ALL
                SELECT '/sales/' || sale || '/lots/' || lot FROM offers JOIN lots USING (sale) WHERE NOT is_rehearsal";
            let mut query = index.prepare(&format!("{all} ORDER BY path LIMIT ? OFFSET ?"))?;
            let paths = query.query_map([most, skipped], |row| row.get(0))?.collect::<Result<_, _>>()?;
            Ok((paths, index.query_row(&format!("SELECT count(*) FROM ({all})"), [], |row| row.get(0))?))
        };
        self.with(&self.take_in_lots(office, None).await?, reading).await
    }

    pub(super) async fn take_in_lots(&self, office: &Office, only: Option<&SaleId>) -> Result<IndexFile> {
        let file = self.file().await?;
        let _feeding = self.feeding_lots.lock().await;
        let known: HashMap<String, u64> = self
            .with(&file, |index| {
                index.prepare("SELECT sale, version FROM offers")?.query_map([], |row| row.try_into())?.collect()
            })
            .await?;
        let versions = self.store.versions_of_sales().await?;
        for (id, summary) in self.store.sale_summaries().await? {
            let version = versions.get(id.as_str()).copied().unwrap_or(0);
            let known = known.get(id.as_str());
            let is_wanted = only.map_or(!summary.terms.rehearsal, |only| *only == id);
            if known >= Some(&version) || (known.is_none() && (!is_wanted || summary.view.state == SaleState::Draft)) {
                continue;
            }
            match office.fresh_sale(&id).await {
                Ok(sale) => self.write(&file, move |index| put(index, &sale, version)).await?,
                // One sale that cannot be read must not hide the others.
                Err(error) if error.is_refused_as(&[Code::Damaged, Code::FileUnreadable]) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(file)
    }
}

fn put(index: &Transaction, sale: &Sale, version: u64) -> rusqlite::Result<()> {
    let id = sale.id().as_str();
    let known = index.query_row("SELECT version FROM offers WHERE sale = ?", [id], |row| row.get::<_, u64>(0));
    if known.optional()?.is_some_and(|known| known >= version) {
        return Ok(());
    }
    let mut query = index.prepare("SELECT place, digest, price, closed_as FROM lots WHERE sale = ?")?;
    let read = |row: &Row| Ok((row.get(0)?, (row.get(1)?, row.get(2)?, row.get(3)?)));
    let mut listed: HashMap<usize, (i64, u64, Option<String>)> =
        query.query_map([id], read)?.collect::<Result<_, _>>()?;
    let mut has_new_text = false;
    for (place, entry) in sale.catalogue().iter().filter(|_| !sale.is_draft()).enumerate() {
        let price = sale.sold(&entry.lot).map_or(entry.estimate_low.unwrap_or(entry.start), |(_, hammer)| hammer).0;
        let closed_as = sale.closed_as(&entry.lot).filter(|&it| it != LotState::AwaitingPaddle).map(LotState::name);
        match listed.remove(&place) {
            Some((digest, was, had_closed_as)) if digest == digest_of(entry) => {
                if (was, had_closed_as.as_deref()) != (price, closed_as) {
                    let sql = "UPDATE lots SET price = ?, closed_as = ? WHERE sale = ? AND place = ?";
                    index.prepare_cached(sql)?.execute(params![price, closed_as, id, place])?;
                }
            }
            other => {
                other.map(|_| delete(index, id, place)).transpose()?;
                insert(index, (id, place), entry, (price, closed_as))?;
                has_new_text = true;
            }
        }
    }
    listed.keys().try_for_each(|&place| delete(index, id, place))?;
    if has_new_text || !listed.is_empty() {
        index.execute("DELETE FROM categories WHERE sale = ?", [id])?;
        index.execute(
            "INSERT INTO categories
             SELECT sale, category, count(*) FROM lots WHERE sale = ? AND category IS NOT NULL GROUP BY category",
            [id],
        )?;
    }
    if sale.is_draft() {
        return index.execute("DELETE FROM offers WHERE sale = ?", [id]).map(drop);
    }
    let terms = sale.terms();
    let has_ended = sale.view().state == SaleState::Ended;
    let needs_settling = has_ended && !terms.rehearsal && !sale.ended_in_format_1();
    let date = sale.date().map(|it| it.0);
    let row =
        params![id, version, terms.title, terms.currency.code(), terms.rehearsal, has_ended, date, needs_settling];
    index.execute("INSERT OR REPLACE INTO offers VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row).map(drop)
}

/// Of all that [`insert`] reads of it.
fn digest_of(entry: &Entry) -> i64 {
    let Entry { lot, title, description, particulars, estimate_low, estimate_high, images, seller, items, .. } = entry;
    let Particulars { category, artist, dimensions, .. } = particulars;
    let texts = (title, description, category, artist, dimensions);
    let read = (lot, texts, estimate_low, estimate_high, images.first(), seller, items.len());
    foldhash::quality::FixedState::default().hash_one(read).cast_signed()
}

fn delete(index: &Transaction, sale: &str, place: usize) -> rusqlite::Result<()> {
    let mut deleting = index.prepare_cached("DELETE FROM lots WHERE sale = ? AND place = ? RETURNING n")?;
    let n: i64 = deleting.query_row(params![sale, place], |row| row.get(0))?;
    words::OF_LOTS.delete(index, n)
}

fn insert(
    index: &Transaction,
    (sale, place): (&str, usize),
    entry: &Entry,
    (price, closed_as): (u64, Option<&str>),
) -> rusqlite::Result<()> {
    let Entry { lot, title, estimate_low, estimate_high, images, particulars, .. } = entry.clone();
    let image = images.into_iter().next();
    let summary = to_json(&Summary { lot, title, category: particulars.category, estimate_low, estimate_high, image });
    let Entry {
        lot, title, description, particulars: Particulars { category, artist, dimensions, .. }, seller, ..
    } = entry;
    let has_items = !entry.items.is_empty();
    let row =
        params![sale, place, lot.as_str(), category, price, closed_as, summary, digest_of(entry), seller, has_items];
    index.prepare_cached("INSERT INTO lots VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?.execute(row)?;
    let texts = [description, category, artist, dimensions].into_iter().flatten().chain([title]).map(String::as_str);
    words::OF_LOTS.insert(index, index.last_insert_rowid(), texts.chain([lot.as_str()]))
}

fn find(index: &Connection, search: &LotSearch) -> rusqlite::Result<Vec<FoundLot>> {
    let phrases = words::phrases(&search.text);
    let has_word = |place| format!("n IN ({})", words::OF_LOTS.rows_with_phrase(place));
    // With no words it goes through the sales in their order, and stops when the page is full.
    let (tables, has_words) = match phrases.len() {
        0 => ("offers INDEXED BY offers_in_order CROSS JOIN lots", ":phrases = '[]'".into()),
        count => ("lots JOIN offers", (0..count).map(has_word).collect::<Vec<_>>().join(" AND ")),
    };
    let mut query = index.prepare(&format!(
        "SELECT sale, title, date, currency, summary, closed_as, price FROM {tables} USING (sale)
        WHERE {IS_IN_SCOPE} AND {has_words} AND closed_as IS NOT 'withdrawn'
            AND (:category IS NULL OR category = :category) AND (:currency IS NULL OR currency = :currency)
            AND price BETWEEN :least AND :highest AND (:has_closed IS NULL OR (closed_as IS NOT NULL) = :has_closed)
        ORDER BY has_ended, date IS NULL, iif(has_ended, -date, date), sale, place LIMIT :most OFFSET :skipped"
    ))?;
    let [least, highest] = search.prices.map(|price| price.map(|price| price.min(Money::LARGEST)));
    let values = named_params! {
        ":sale": search.sale.as_ref().map(SaleId::as_str), ":phrases": to_json(&phrases), ":category": search.category,
        ":currency": search.currency.as_ref().map(Currency::code), ":has_closed": search.has_closed,
        ":least": least.unwrap_or_default().0, ":highest": highest.unwrap_or(Money::LARGEST).0,
        ":most": search.most, ":skipped": search.skipped,
    };
    let read = |row: &Row| {
        let result: Option<String> = row.get(5)?;
        let price = Money(row.get(6)?);
        let hammer = (result.as_deref() == Some("sold")).then_some(price);
        let date = row.get::<_, Option<u64>>(2)?;
        let sale = row.get(0)?;
        let sale_title = row.get(1)?;
        let currency = row.get(3)?;
        let summary = from_json(row, 4)?;
        Ok(FoundLot { sale, sale_title, date: date.map(Timestamp), currency, summary, result, hammer })
    };
    query.query_map(values, read)?.collect()
}

fn categories(index: &Connection, sale: Option<&SaleId>) -> rusqlite::Result<Vec<String>> {
    let mut query = index.prepare(&format!(
        "SELECT category FROM (
            SELECT category FROM categories JOIN offers USING (sale) WHERE {IS_IN_SCOPE}
            GROUP BY category ORDER BY sum(lots) DESC LIMIT {MOST_CATEGORIES}
        ) ORDER BY category"
    ))?;
    query.query_map(named_params! { ":sale": sale.map(SaleId::as_str) }, |row| row.get(0))?.collect()
}
