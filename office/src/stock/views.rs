//! Items as staff see them.

use std::collections::{BTreeMap, BTreeSet};

use gavel_proto::{
    ClientId, Code, Currency, LotNumber, SaleId, Timestamp,
    stock::{ConsignmentId, Goods, ItemId, ItemState},
};
use gavel_rules::stock::{Consignment, Intake, Item, Stage};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::history::HistoryLine;
use crate::{
    LiveOffice, Patience, Result,
    batches::for_each,
    index::{ItemSearch, StockSummary},
    lots,
    paging::Paging,
};

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ItemReply {
    pub item: ItemId,
    pub consignment: ConsignmentId,
    pub seller: ClientId,
    pub seller_name: String,
    pub state: ItemState,
    pub location: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub currency: Option<Currency>,
    pub received_at: Timestamp,
    /// While it is alone in a lot that is on offer, as that lot has it.
    #[serde(flatten)]
    pub goods: Goods,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sale: Option<SaleId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sale_title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lot: Option<LotNumber>,
    pub times_unsold: usize,
    /// The earliest first. Only for one item by itself.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    history: Vec<HistoryLine>,
}

#[derive(Serialize, ToSchema)]
pub struct ConsignmentReply {
    consignment: ConsignmentId,
    seller: ClientId,
    seller_name: String,
    received_at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    currency: Option<Currency>,
    items: Vec<ItemReply>,
}

#[derive(Serialize, ToSchema)]
pub struct FoundItems {
    pub items: Vec<ItemReply>,
    next: Option<String>,
    /// Over all pages.
    total: usize,
}

impl ItemReply {
    /// With only what its own log says.
    pub fn of(item: &Item, intake: &Intake) -> Self {
        let (sale, lot) = item.present_offer().map(|offer| (offer.lot.sale.clone(), offer.lot.lot.clone())).unzip();
        Self {
            item: item.id,
            consignment: item.id.consignment,
            seller: intake.seller.clone(),
            seller_name: String::new(),
            state: item.state(),
            location: item.location.clone(),
            currency: intake.currency.clone(),
            received_at: intake.at,
            goods: Goods::clone(&item.goods),
            sale,
            sale_title: None,
            lot,
            times_unsold: item.times_unsold(),
            history: Vec::new(),
        }
    }
}

pub async fn show(office: &LiveOffice, id: ItemId) -> Result<ItemReply> {
    let stock = office.fresh_stock(&[id]).await?;
    let house = office.house().await?;
    let item = stock.item(id);
    let history = HistoryLine::all_of(item, stock.consignment(id).currency(), &house);
    let reply = ItemReply { history, ..ItemReply::of(item, stock.intake(id)) };
    Ok(completed(office, vec![reply]).await?.remove(0))
}

pub async fn of_items(office: &LiveOffice, items: &[ItemId]) -> Result<Vec<ItemReply>> {
    let stock = office.fresh_stock(items).await?;
    completed(office, items.iter().map(|id| ItemReply::of(stock.item(*id), stock.intake(*id))).collect()).await
}

pub async fn show_consignment(office: &LiveOffice, id: ConsignmentId) -> Result<ConsignmentReply> {
    office.until_every_account_has_heard().await?;
    of_consignment(office, &office.consignments(&[id]).await?.remove(0)).await
}

pub async fn of_consignment(office: &LiveOffice, consignment: &Consignment) -> Result<ConsignmentReply> {
    let intake = consignment.require_intake()?;
    let seller = office.survivor(&intake.seller).await?;
    Ok(ConsignmentReply {
        consignment: consignment.id,
        seller: seller.id,
        seller_name: seller.details.name,
        received_at: intake.at,
        currency: intake.currency.clone(),
        items: completed(office, consignment.items().iter().map(|item| ItemReply::of(item, intake)).collect()).await?,
    })
}

pub async fn search(office: &LiveOffice, mut search: ItemSearch, paging: &Paging) -> Result<FoundItems> {
    if let Some(seller) = &search.seller {
        search.seller = Some(office.up_to_date(office.client(seller).await?, Patience::OfAReader).await?.id);
    }
    office.until_every_account_has_heard().await?;
    let skipped = paging.skipped()?;
    let (found, total) = office.index().search_items(search, skipped, paging.size()).await?;
    let shown = skipped + found.len();
    Ok(FoundItems {
        next: (shown < total).then(|| (shown - 1).to_string()),
        items: completed(office, found).await?,
        total,
    })
}

pub async fn summary(office: &LiveOffice) -> Result<StockSummary> {
    office.until_every_account_has_heard().await?;
    office.index().stock_summary(office).await
}

/// Adds what the sellers' logs and the sales say.
pub(super) async fn completed(office: &LiveOffice, mut items: Vec<ItemReply>) -> Result<Vec<ItemReply>> {
    let ids: BTreeSet<ClientId> = items.iter().map(|item| item.seller.clone()).collect();
    let ids: Vec<ClientId> = ids.into_iter().collect();
    let sellers: BTreeMap<_, _> = ids.iter().zip(for_each(&ids, |id| office.survivor(id)).await?).collect();
    let mut by_sale = BTreeMap::<SaleId, Vec<&mut ItemReply>>::new();
    for item in &mut items {
        let seller = &sellers[&item.seller];
        item.seller = seller.id.clone();
        item.seller_name.clone_from(&seller.details.name);
        if let Some(sale) = item.sale.clone() {
            by_sale.entry(sale).or_default().push(item);
        }
    }
    for (sale, items) in by_sale {
        match add_sale(office, &sale, items).await {
            // One sale that cannot be read must not hide the stock.
            Err(error) if error.is_refused_as(&[Code::Damaged, Code::FileUnreadable]) => {}
            outcome => outcome?,
        }
    }
    Ok(items)
}

async fn add_sale(office: &LiveOffice, id: &SaleId, mut items: Vec<&mut ItemReply>) -> Result<()> {
    let title = office.sale_summary(id).await?.map(|summary| summary.terms.title.clone());
    items.iter_mut().for_each(|item| item.sale_title.clone_from(&title));
    items.retain(|item| item.state == ItemState::InSale);
    if items.is_empty() {
        return Ok(());
    }
    let sale = office.fresh_sale(id).await?;
    let numbers: Vec<LotNumber> = items.iter().filter_map(|item| item.lot.clone()).collect();
    let found = lots::found(office, &sale, &numbers).await?;
    for ((item, lot), found) in items.into_iter().zip(&numbers).zip(found) {
        if let Some(entry) =
            sale.catalogue().get(lot).filter(|entry| entry.items == [item.item] && sale.stage_of(lot) == Stage::Offered)
        {
            let reserve = found.summary().map_or(entry.reserve, |summary| summary.reserve);
            item.goods = item.goods.as_catalogued(Goods { reserve, ..Goods::of(entry) });
        }
    }
    Ok(())
}
