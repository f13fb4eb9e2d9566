//! Feeding the index from consignments' logs, and searching the stock.

use std::{collections::BTreeMap, hash::BuildHasher};

use foldhash::HashMap;
use gavel_proto::{
    ClientId, SaleId,
    codec::to_json,
    stock::{ConsignmentId, ItemId, ItemState},
};
use gavel_rules::{numbering, stock::Consignment};
use rusqlite::{Connection, Transaction, named_params, params};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Index, IndexFile, clients::plain, sales::from_json, words};
use crate::{Office, Result, stock::views::ItemReply};

const CONSIGNMENTS_IN_A_STEP: usize = 32;
const MOST_NAMED: usize = 1_000;
/// FTS5 finds nothing shorter in a client's details.
const TRIGRAM: usize = 3;

#[derive(Clone, Default)]
pub struct ItemSearch {
    pub text: String,
    pub seller: Option<ClientId>,
    pub state: Option<ItemState>,
    pub location: Option<String>,
    pub category: Option<String>,
    pub sale: Option<SaleId>,
    /// Only those in stock that a sale has failed to sell.
    pub only_unsold: bool,
    pub order: ItemOrder,
}

#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ItemOrder {
    #[default]
    Newest,
    Oldest,
    Title,
    Location,
    /// The highest first.
    Estimate,
}

#[derive(Serialize, ToSchema)]
pub struct StockSummary {
    /// For each state.
    counts: BTreeMap<String, usize>,
    /// Of the items that are in the building.
    locations: Vec<Location>,
    /// Of items and of lots.
    categories: Vec<String>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = StockLocation)]
struct Location {
    name: String,
    items: usize,
}

impl Index {
    /// With how many there are in all.
    pub async fn search_items(
        &self,
        search: ItemSearch,
        skipped: usize,
        most: usize,
    ) -> Result<(Vec<ItemReply>, usize)> {
        self.take_in_stock().await?;
        self.read(move |index| find(index, &search, skipped, most)).await
    }

    pub async fn items_in_stock(&self) -> Result<usize> {
        let count = |index: &mut Connection| {
            index.query_row("SELECT count(*) FROM items WHERE state = 'in_stock'", [], |row| row.get(0))
        };
        self.with(&self.take_in_stock().await?, count).await
    }

    pub async fn stock_summary(&self, office: &Office) -> Result<StockSummary> {
        self.take_in_lots(office, None).await?;
        self.with(&self.take_in_stock().await?, |index| summarise(index)).await
    }

    pub(super) async fn take_in_stock(&self) -> Result<IndexFile> {
        let file = self.file().await?;
        loop {
            let _feeding = self.feeding_stock.lock().await;
            let from = self.with(&file, |index| progress(index)).await?;
            let changed = self.store.consignments_changed_since(from, CONSIGNMENTS_IN_A_STEP).await?;
            let Some(&(_, to)) = changed.last() else { return Ok(file) };
            let ids: Vec<ConsignmentId> = changed.iter().map(|(id, _)| *id).collect();
            let consignments = self.store.consignments(&ids).await?;
            let feeding = self.write(&file, move |index| {
                // Otherwise another gateway has taken them in.
                let is_next = progress(index)? == from;
                if is_next {
                    consignments.iter().try_for_each(|log| put(index, &log.state))?;
                    index.execute("UPDATE progress SET consignments = ?", [to])?;
                }
                Ok(is_next)
            });
            if feeding.await? && changed.len() < CONSIGNMENTS_IN_A_STEP {
                return Ok(file);
            }
        }
    }
}

fn progress(index: &Connection) -> rusqlite::Result<u64> {
    index.query_row("SELECT consignments FROM progress", [], |row| row.get(0))
}

/// In the order in which items came in.
fn row_of(item: ItemId) -> i64 {
    i64::from(item.consignment.0) << 20 | i64::from(item.number)
}

fn rows_of(consignment: ConsignmentId) -> [i64; 2] {
    [0, (1 << 20) - 1].map(|number| row_of(ItemId { consignment, number }))
}

fn put(index: &Transaction, consignment: &Consignment) -> rusqlite::Result<()> {
    let Some(intake) = &consignment.intake else { return Ok(()) };
    let mut query = index.prepare_cached("SELECT n, digest FROM items WHERE n BETWEEN ? AND ?")?;
    let known: HashMap<i64, i64> =
        query.query_map(rows_of(consignment.id), |row| row.try_into())?.collect::<Result<_, _>>()?;
    for item in consignment.items().iter().map(|item| ItemReply::of(item, intake)) {
        let n = row_of(item.item);
        let summary = to_json(&item);
        let digest = foldhash::quality::FixedState::default().hash_one(&summary).cast_signed();
        if known.get(&n) == Some(&digest) {
            continue;
        }
        let ItemReply { goods, location, state, sale, .. } = &item;
        let row = params![
            n,
            consignment.id.0,
            state.to_string(),
            location,
            goods.particulars.category,
            sale.as_ref().map(SaleId::as_str),
            *state == ItemState::InStock && item.times_unsold > 0,
            plain(&goods.title).chars().take(40).collect::<String>(),
            goods.estimate_low.unwrap_or_default().0,
            digest,
        ];
        index.prepare_cached("INSERT OR REPLACE INTO items VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?.execute(row)?;
        index.prepare_cached("INSERT OR REPLACE INTO item_summaries VALUES (?, ?)")?.execute(params![n, summary])?;
        if known.contains_key(&n) {
            words::OF_ITEMS.delete(index, n)?;
        }
        let particulars = &goods.particulars;
        let texts = [&goods.description, &particulars.category, &particulars.artist, &particulars.dimensions, location];
        words::OF_ITEMS.insert(index, n, texts.into_iter().flatten().chain([&goods.title]).map(String::as_str))?;
    }
    Ok(())
}

fn find(
    index: &Connection,
    search: &ItemSearch,
    skipped: usize,
    most: usize,
) -> rusqlite::Result<(Vec<ItemReply>, usize)> {
    let text = search.text.trim();
    let numbered = text.parse().map(|item| [row_of(item); 2]).or_else(|_| text.parse().map(rows_of)).ok();
    let phrases = if numbered.is_some() { Vec::new() } else { words::phrases(text) };
    let has_word = |(place, [_, whole]): (usize, &[String; 2])| {
        let of_goods = words::OF_ITEMS.rows_with_phrase(place);
        if whole.trim_matches('"').len() < TRIGRAM {
            return format!("n IN ({of_goods})");
        }
        let sellers = format!(
            "SELECT id FROM clients WHERE n IN (SELECT rowid FROM search WHERE search MATCH :phrases ->> '$[{place}][1]')
            AND instr(' ' || sort || ' ' || lower(id) || ' ' || lower(coalesce(summary ->> 'seller_code', '')),
                ' ' || trim(:phrases ->> '$[{place}][1]', '\"')) > 0"
        );
        format!(
            "n IN ({of_goods} UNION ALL SELECT n FROM consigned JOIN items USING (consignment) WHERE client IN ({sellers}))"
        )
    };
    let filters = [
        (numbered.is_some(), "n BETWEEN :first AND :last"),
        (search.seller.is_some(), "consignment IN (SELECT consignment FROM consigned WHERE client = :seller)"),
        (search.state.is_some(), "state = :state"),
        (search.location.is_some(), "location = :location AND state NOT IN ('collected', 'returned')"),
        (search.category.is_some(), "category = :category"),
        (search.sale.is_some(), "sale = :sale"),
        (search.only_unsold, "is_unsold"),
        (true, "true"),
    ];
    let filters = filters.into_iter().filter(|(applies, _)| *applies).map(|(_, sql)| sql.to_owned());
    let conditions = filters.chain(phrases.iter().enumerate().map(has_word)).collect::<Vec<_>>().join(" AND ");
    let order = match search.order {
        ItemOrder::Newest => "consignment DESC, n",
        ItemOrder::Oldest => "n",
        ItemOrder::Title => "sort, n",
        ItemOrder::Location => "location IS NULL, location, n",
        ItemOrder::Estimate => "estimate DESC, n",
    };
    let [first, last] = numbered.unwrap_or_default();
    let values = named_params! {
        ":first": first, ":last": last, ":seller": search.seller.as_ref().map(ClientId::as_str),
        ":state": search.state.map(|state| state.to_string()), ":location": search.location, ":category": search.category,
        ":sale": search.sale.as_ref().map(SaleId::as_str), ":phrases": to_json(&phrases),
    };
    // Every parameter is named once, whichever conditions apply.
    let named = "WITH named AS (SELECT :first, :last, :seller, :state, :location, :category, :sale, :phrases)";
    let total =
        index.query_row(&format!("{named} SELECT count(*) FROM items WHERE {conditions}"), values, |row| row.get(0))?;
    let skipped = skipped.min(total);
    let mut query = index.prepare(&format!(
        "{named} SELECT n FROM items WHERE {conditions} ORDER BY {order} LIMIT {most} OFFSET {skipped}"
    ))?;
    let rows = query.query_map(values, |row| row.get(0))?.collect::<rusqlite::Result<Vec<i64>>>()?;
    let mut reading = index.prepare("SELECT summary FROM item_summaries WHERE n = ?")?;
    let items = rows.into_iter().map(|n| reading.query_row([n], |row| from_json(row, 0)));
    Ok((items.collect::<Result<_, _>>()?, total))
}

fn summarise(index: &Connection) -> rusqlite::Result<StockSummary> {
    use ItemState::{Collected, InSale, InStock, Returned, Sold};
    let mut counts: BTreeMap<String, usize> =
        [InStock, InSale, Sold, Collected, Returned].map(|it| (it.to_string(), 0)).into();
    for count in
        index.prepare("SELECT state, count(*) FROM items GROUP BY state")?.query_map([], |row| row.try_into())?
    {
        counts.extend([count.map(|(state, count): (String, usize)| (state, count))?]);
    }
    let mut query = index.prepare(&format!(
        "SELECT location, count(*) FROM items WHERE location IS NOT NULL AND state NOT IN ('collected', 'returned')
        GROUP BY location ORDER BY count(*) DESC LIMIT {MOST_NAMED}"
    ))?;
    let locations = query.query_map([], |row| Ok(Location { name: row.get(0)?, items: row.get(1)? }))?;
    let mut locations = locations.collect::<rusqlite::Result<Vec<_>>>()?;
    locations.sort_by_cached_key(|location| numbering::rank(&location.name.to_lowercase()));
    let mut query = index.prepare(&format!(
        "SELECT DISTINCT category FROM items WHERE category IS NOT NULL UNION SELECT category FROM categories
        ORDER BY 1 LIMIT {MOST_NAMED}"
    ))?;
    let categories = query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
    Ok(StockSummary { counts, locations, categories })
}
