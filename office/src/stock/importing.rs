//! Importing stock from a spreadsheet: a consignment for each seller.

use std::collections::BTreeMap;

use foldhash::HashMap;
use gavel_proto::{
    ClientId, Currency, Invalid, Refusal,
    action::Actor,
    house::HouseCommand,
    stock::{ConsignmentId, Goods, ITEMS_IN_A_CONSIGNMENT, ItemId, ItemState, NewItem},
};
use gavel_rules::{
    client::{Client, Lookup, erased},
    stock::Consignment,
};
use gavel_sheets::stock::ItemRow;
use serde::Serialize;
use utoipa::ToSchema;

use super::{fingerprint, intake};
use crate::{Error, Office, Result, batches::for_each, capped, imports::Source};

pub struct StockImport {
    pub rows: Vec<ItemRow>,
    pub source: Source,
    /// For rows that name none.
    pub seller: Option<ClientId>,
    pub currency: Currency,
    pub dry_run: bool,
}

#[derive(Serialize, ToSchema)]
pub struct StockImported {
    dry_run: bool,
    consignments: Vec<ImportedConsignment>,
    /// In a dry run, the items as they would be.
    #[serde(skip_serializing_if = "Option::is_none")]
    items: Option<Vec<PlannedItem>>,
    warnings: Vec<String>,
    #[serde(flatten)]
    source: Source,
}

#[derive(Serialize, ToSchema)]
struct ImportedConsignment {
    /// Absent in a dry run, unless it has been imported before.
    consignment: Option<ConsignmentId>,
    seller: ClientId,
    seller_name: String,
    items: usize,
}

#[derive(Serialize, ToSchema)]
struct PlannedItem {
    row: usize,
    seller: ClientId,
    location: Option<String>,
    #[serde(flatten)]
    goods: Goods,
}

/// The house's usual one, or else that of its sales, if they have only one.
pub async fn usual_currency(office: &Office) -> Result<Currency> {
    if let Some(usual) = office.house().await?.settings.usual("currency") {
        return Ok(usual);
    }
    let sales = office.sale_ids().await?;
    let summaries = for_each(&sales, |sale| office.sale_summary(sale)).await?;
    let mut currencies = summaries.into_iter().flatten().map(|summary| summary.terms.currency.clone());
    let only = currencies.next().filter(|first| currencies.all(|other| other == *first));
    only.ok_or_else(|| Error::invalid("currency: say which the amounts are in, as GBP, or set it in the usual terms"))
}

/// One fault refuses the file. A seller's rows are known by what they say, so the same file again adds nothing.
pub async fn import(office: &Office, import: StockImport, by: &Actor) -> Result<StockImported> {
    let StockImport { rows, source, seller, currency, dry_run } = import;
    let (names, patches): (Vec<Option<String>>, Vec<_>) =
        rows.into_iter().map(|row| (row.seller.or(seller.as_ref().map(ClientId::to_string)), row.goods)).unzip();
    let mut distinct: Vec<&Option<String>> = names.iter().collect();
    distinct.sort();
    distinct.dedup();
    let found = for_each(&distinct, |name| find_seller(office, name.as_deref())).await?;
    let sellers: BTreeMap<_, _> = distinct.into_iter().zip(found).collect();
    let faults =
        names.iter().enumerate().filter_map(|(index, name)| Some((index, sellers[name].as_ref().err()?.clone())));
    let items = intake::checked(patches, &source, faults.collect())?;

    let mut by_seller = BTreeMap::<&ClientId, (&Client, Vec<NewItem>)>::new();
    let mut planned = Vec::new();
    for (index, (seller, item)) in names.iter().flat_map(|name| &sellers[name]).zip(items).enumerate() {
        planned.extend(dry_run.then(|| PlannedItem {
            row: source.row(index),
            seller: seller.id.clone(),
            location: item.location.clone(),
            goods: Goods::clone(&item.goods),
        }));
        by_seller.entry(&seller.id).or_insert((seller, Vec::new())).1.push(item);
    }

    let house = office.house().await?;
    let mut consignments = Vec::new();
    let mut warnings = source.warnings.clone();
    let mut new = Vec::new();
    for (seller, all) in by_seller.values() {
        let earlier = office.consignments(&seller.consignments).await?;
        for (part, items) in all.chunks(ITEMS_IN_A_CONSIGNMENT).enumerate() {
            let request = fingerprint(&(&seller.id, part, items));
            let consignment = house.consignments.of(request).filter(|id| seller.consignments.contains(id));
            if let Some(id) = consignment {
                warnings
                    .push(format!("The items of {} came in before, as {id}, and are not added again.", seller.label()));
            } else {
                warnings.extend(warning_of_twins(seller, &earlier, items));
                new.extend((!dry_run).then_some((request, &seller.id, items)));
            }
            let seller_name = seller.details.name.clone();
            consignments.push(ImportedConsignment {
                consignment,
                seller: seller.id.clone(),
                seller_name,
                items: items.len(),
            });
        }
    }
    // Numbers are asked for one by one, so that they go in order. The rest is done side by side.
    for &(request, ..) in &new {
        office.ask_house(HouseCommand::NumberConsignment(request), by).await?;
    }
    let taken = for_each(&new, |&(request, seller, items)| {
        let taking_in = intake::take_in(office, request, seller, Some(currency.clone()), items, by);
        async move { Ok(taking_in.await?.id) }
    });
    let unnumbered = consignments.iter_mut().filter(|it| it.consignment.is_none());
    unnumbered.zip(taken.await?).for_each(|(imported, id)| imported.consignment = Some(id));
    let warnings = capped(warnings.into_iter());
    Ok(StockImported { dry_run, consignments, items: dry_run.then_some(planned), warnings, source })
}

/// A list that has been corrected, or has grown, would bring its other rows in again.
fn warning_of_twins(seller: &Client, earlier: &[Consignment], new: &[NewItem]) -> Option<String> {
    let unsold = earlier.iter().flat_map(Consignment::items);
    let unsold = unsold.filter(|item| matches!(item.state(), ItemState::InStock | ItemState::InSale));
    let by_title: HashMap<&String, ItemId> = unsold.map(|item| (&item.as_received.title, item.id)).collect();
    let mut twins = new.iter().filter_map(|item| by_title.get_key_value(&item.goods.title));
    let (title, item) = twins.next()?;
    Some(format!(
        "The house already has items of {} with the same titles as {} of these rows, such as {item}, {title:?}. These \
         rows are taken as further items, so leave out any that came in before.",
        seller.label(),
        twins.count() + 1
    ))
}

/// No client is made, so that a typo leaves nobody's goods under a stranger's name.
async fn find_seller(office: &Office, name: Option<&str>) -> Result<Result<Client, Refusal>> {
    let invalid = |message: String| Ok(Err(Invalid(message).into()));
    let Some(name) = name else {
        return invalid("seller: give a client's id or seller code, or name one seller for the whole file".into());
    };
    let mut ids = office.look_up(&Lookup::SellerCode(name.into())).await?;
    ids.extend(name.parse::<ClientId>().ok());
    let mut clients = for_each(&ids, |id| office.survivor(id)).await?;
    clients.retain(Client::exists);
    clients.dedup_by(|one, other| one.id == other.id);
    match &clients[..] {
        [] => invalid(format!("seller: no client has the id or seller code {name:?}; add the client first")),
        [seller] if seller.is_erased => Ok(Err(erased(&seller.id))),
        [_] => Ok(Ok(clients.remove(0))),
        [one, other, ..] => invalid(format!("seller: {name:?} could be {} or {}", one.label(), other.label())),
    }
}
