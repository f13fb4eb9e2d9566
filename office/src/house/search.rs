//! The office's one search: a few of each kind of thing that fits.

use std::cmp::Reverse;

use gavel_proto::{
    ClientId, Code, LotNumber, Paddle, SaleId,
    sale::SaleState,
    stock::{ConsignmentId, ItemId},
};
use gavel_rules::sale::Sale;
use serde::Serialize;
use utoipa::ToSchema;

use super::today::coming_sales;
use crate::{
    LiveOffice, Result, SaleSnapshot,
    index::{ItemSearch, LotSearch, Search},
    paging::Paging,
    stock::views,
};

const OF_EACH_KIND: usize = 5;
/// Paddles are looked for in the sales that are to come, and in this many of the last.
const ENDED_SALES: usize = 3;
/// A number alone may be any of these documents'.
const DOCUMENT_PREFIXES: [&str; 4] = ["", "INV-", "CN-", "STMT-"];

#[derive(Default, Serialize, ToSchema)]
pub struct SearchHit {
    kind: HitKind,
    title: String,
    detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    client: Option<ClientId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sale: Option<SaleId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lot: Option<LotNumber>,
    #[serde(skip_serializing_if = "Option::is_none")]
    paddle: Option<Paddle>,
    #[serde(skip_serializing_if = "Option::is_none")]
    item: Option<ItemId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    consignment: Option<ConsignmentId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    number: Option<String>,
}

#[derive(Default, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum HitKind {
    #[default]
    Client,
    Paddle,
    Lot,
    Item,
    Consignment,
    Invoice,
    Sale,
}

/// What a number names exactly comes first. Stock and drafts are found only with `sees_stock`.
pub async fn find(office: &LiveOffice, text: &str, sees_stock: bool) -> Result<Vec<SearchHit>> {
    let text = text.trim();
    if text.is_empty() {
        return Ok(Vec::new());
    }
    let coming = coming_sales(office, sees_stock).await?;
    let mut hits = documents(office, text).await?;
    hits.extend(paddles(office, &coming, text).await?);
    hits.extend(clients(office, text).await?);
    if sees_stock {
        hits.extend(stock(office, text).await?);
    }
    hits.extend(lots(office, &coming, text).await?);
    hits.extend(sales(office, text, sees_stock).await?);
    let lot: Option<LotNumber> = without_word(text, "lot").parse().ok();
    hits.sort_by_key(|hit| match hit.kind {
        HitKind::Paddle => 0,
        HitKind::Lot if hit.lot == lot => 1,
        _ => 2,
    });
    Ok(hits)
}

async fn documents(office: &LiveOffice, text: &str) -> Result<Vec<SearchHit>> {
    let mut hits = Vec::new();
    for number in DOCUMENT_PREFIXES.map(|prefix| format!("{prefix}{}", text.to_uppercase())) {
        let Some(id) = office.store().sale_of_document(&number).await? else { continue };
        let sale = office.fresh_sale(&id).await?;
        let (name, client) = match sale.books().find(&number).map(|index| &sale.books().documents()[index].draft.buyer)
        {
            Some(buyer) => (buyer.name.clone(), sale.account_of(buyer).filter(|_| !sale.terms().rehearsal)),
            None => match office.statements_of(&id).await?.remove(&number) {
                Some(seller) => (office.survivor(&seller).await?.details.name, Some(seller)),
                None => continue,
            },
        };
        let detail = format!("{name} · {}", sale.terms().title);
        let named = SearchHit { kind: HitKind::Invoice, title: number.clone(), detail, ..SearchHit::default() };
        hits.push(SearchHit { client, sale: Some(id), number: Some(number), ..named });
    }
    Ok(hits)
}

async fn paddles(office: &LiveOffice, coming: &[SaleSnapshot], text: &str) -> Result<Vec<SearchHit>> {
    let Ok(paddle) = without_word(text, "paddle").parse().map(Paddle) else { return Ok(Vec::new()) };
    let versions = office.store().versions_of_sales().await?;
    let summaries = office.store().sale_summaries().await?.into_iter();
    let mut ended: Vec<_> =
        summaries.filter(|(_, it)| it.view.state == SaleState::Ended && !it.terms.rehearsal).collect();
    ended.sort_by_key(|(id, _)| Reverse(versions.get(id.as_str()).copied()));
    let mut sales = coming.to_vec();
    for (id, _) in ended.iter().take(ENDED_SALES) {
        match office.fresh_sale(id).await {
            Err(error) if error.is_refused_as(&[Code::Damaged, Code::FileUnreadable]) => {}
            sale => sales.push(sale?),
        }
    }
    let mut hits = Vec::new();
    for (sale, holder) in
        sales.iter().filter_map(|sale| Some((sale, sale.register().holder(paddle)?))).take(OF_EACH_KIND)
    {
        let bidder = office.with_details(sale.id(), std::slice::from_ref(holder)).await?.remove(0);
        hits.push(SearchHit {
            kind: HitKind::Paddle,
            title: format!("Paddle {paddle}: {}", bidder.name),
            detail: sale.terms().title.clone(),
            client: holder.client().cloned(),
            sale: Some(sale.id().clone()),
            paddle: Some(paddle),
            ..SearchHit::default()
        });
    }
    Ok(hits)
}

async fn clients(office: &LiveOffice, text: &str) -> Result<Vec<SearchHit>> {
    let search = Search { text: text.into(), only_duplicates: false, only_blocked: false };
    let found = office.index().search(search, &first_few()).await?.map(|client| {
        let detail = [Some(client.id.to_string()), client.email, client.phone].into_iter().flatten();
        let detail = detail.collect::<Vec<_>>().join(" · ");
        SearchHit { kind: HitKind::Client, title: client.name, detail, client: Some(client.id), ..SearchHit::default() }
    });
    Ok(found.items)
}

async fn stock(office: &LiveOffice, text: &str) -> Result<Vec<SearchHit>> {
    let found =
        views::search(office, ItemSearch { text: text.into(), ..ItemSearch::default() }, &first_few()).await?.items;
    let consignment = found.first().filter(|item| text.parse() == Ok(item.consignment)).map(|item| SearchHit {
        kind: HitKind::Consignment,
        title: format!("Consignment {}", item.consignment),
        detail: item.seller_name.clone(),
        consignment: Some(item.consignment),
        ..SearchHit::default()
    });
    let items = found.into_iter().map(|item| SearchHit {
        kind: HitKind::Item,
        title: format!("{}: {}", item.item, item.goods.title),
        detail: [Some(item.seller_name), item.location].into_iter().flatten().collect::<Vec<_>>().join(" · "),
        item: Some(item.item),
        ..SearchHit::default()
    });
    Ok(consignment.into_iter().chain(items).collect())
}

/// The index has no drafts, so their titles are searched here.
async fn lots(office: &LiveOffice, coming: &[SaleSnapshot], text: &str) -> Result<Vec<SearchHit>> {
    let text = without_word(text, "lot");
    let hit = |sale: SaleId, sale_title: &str, lot: &LotNumber, title: &str| SearchHit {
        kind: HitKind::Lot,
        title: format!("Lot {lot}: {title}"),
        detail: sale_title.into(),
        sale: Some(sale),
        lot: Some(lot.clone()),
        ..SearchHit::default()
    };
    let of_sale = |sale: &Sale, entry: &gavel_proto::catalogue::Entry| {
        hit(sale.id().clone(), &sale.terms().title, &entry.lot, &entry.title)
    };
    let number: Option<LotNumber> = text.parse().ok();
    let numbered = coming.iter().filter_map(|sale| Some(of_sale(sale, sale.catalogue().get(number.as_ref()?)?)));
    let drafted = coming.iter().filter(|sale| sale.is_draft()).flat_map(|sale| {
        sale.catalogue().iter().filter(|entry| has_words(&entry.title, text)).map(|entry| of_sale(sale, entry))
    });
    let mut hits: Vec<SearchHit> = numbered.chain(drafted.take(OF_EACH_KIND / 2)).collect();
    let search = LotSearch {
        text: text.into(),
        sale: None,
        category: None,
        currency: None,
        prices: [None; 2],
        has_closed: None,
        skipped: 0,
        most: OF_EACH_KIND,
    };
    for found in office.index().search_lots(office, search).await?.0 {
        let found = hit(found.sale.parse()?, &found.sale_title, &found.summary.lot, &found.summary.title);
        if hits.iter().all(|other| (&other.sale, &other.lot) != (&found.sale, &found.lot)) {
            hits.push(found);
        }
    }
    hits.truncate(OF_EACH_KIND + OF_EACH_KIND / 2);
    Ok(hits)
}

async fn sales(office: &LiveOffice, text: &str, sees_drafts: bool) -> Result<Vec<SearchHit>> {
    let mut sales: Vec<_> = office.store().sale_summaries().await?.into_iter().collect();
    sales.retain(|(id, it)| {
        (sees_drafts || it.view.state != SaleState::Draft) && has_words(&format!("{} {id}", it.terms.title), text)
    });
    sales.sort_by_key(|(_, summary)| Reverse(summary.terms.date()));
    let hits = sales.into_iter().take(OF_EACH_KIND).map(|(id, summary)| SearchHit {
        kind: HitKind::Sale,
        title: summary.terms.title.clone(),
        detail: summary.terms.date().map_or_else(|| id.to_string(), |date| date.written_date(&summary.terms.time_zone)),
        sale: Some(id),
        ..SearchHit::default()
    });
    Ok(hits.collect())
}

fn first_few() -> Paging {
    Paging { after: None, limit: Some(OF_EACH_KIND) }
}

/// "Lot 18" is searched as "18".
fn without_word<'a>(text: &'a str, word: &str) -> &'a str {
    text.split_once(' ').filter(|(first, _)| first.eq_ignore_ascii_case(word)).map_or(text, |(_, rest)| rest.trim())
}

fn has_words(title: &str, text: &str) -> bool {
    let title = title.to_lowercase();
    text.to_lowercase().split_whitespace().all(|word| title.contains(word))
}
