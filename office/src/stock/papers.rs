//! What is printed for stock: a receipt, labels, a return note and the porters' list.

use std::collections::BTreeMap;

use gavel_proto::{
    Code, Refusal, SaleId,
    client::Details,
    notice::{Notice, Recipient, Topic},
    paper::{Label, Paper, Table},
    stock::{ConsignmentId, ItemId, ItemState},
};
use gavel_rules::{client::Client, numbering, stock::Consignment};
use gavel_words::{Words, say};
use serde::Deserialize;
use utoipa::ToSchema;

use super::views::{self, ItemReply};
use crate::{Error, LiveOffice, NamedFile, Result, printing};

/// A worker prints them while the reader waits.
const MOST_PRINTED: usize = 2_000;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct StockPaper {
    paper: StockPaperKind,
    items: Option<Vec<ItemId>>,
    /// In place of `items`: all of this sale's, in running order.
    sale: Option<SaleId>,
}

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum StockPaperKind {
    Labels,
    ReturnNote,
    PickingList,
}

pub async fn receipt(office: &LiveOffice, id: ConsignmentId) -> Result<NamedFile> {
    let (consignment, seller) = with_seller(office, id).await?;
    let time_zone = office.time_zone(Some(&seller)).await?;
    let settings = &office.house().await?.settings;
    let paper =
        gavel_rules::stock::papers::receipt(&consignment, consignment.require_intake()?, &seller, settings, &time_zone);
    printing::print(office, &format!("receipt-{id}"), paper).await
}

pub async fn mail_receipt(office: &LiveOffice, id: ConsignmentId) -> Result<()> {
    let (_, seller) = with_seller(office, id).await?;
    if seller.details.email.is_none() {
        let message = format!("{} has no email address, so print the receipt", seller.label());
        return Err(Refusal::conflict(Code::NoEmail, message).into());
    }
    let topic = Topic::GoodsReceived { consignment: id, time_zone: office.time_zone(Some(&seller)).await? };
    Ok(office.store().queue_notices(&[Notice::new(Recipient::Client(seller.id), topic, office.now())]).await?)
}

/// Labels lead to the office at `origin`.
pub async fn print(office: &LiveOffice, request: StockPaper, origin: &str) -> Result<NamedFile> {
    let ids: Vec<ItemId> = match (request.items, &request.sale) {
        (Some(items), None) => items,
        (None, Some(sale)) => {
            office.fresh_sale(sale).await?.catalogue().iter().flat_map(|it| it.items.clone()).collect()
        }
        _ => return Err(Error::invalid("give items or a sale, and not both")),
    };
    if !(1..=MOST_PRINTED).contains(&ids.len()) {
        return Err(Error::invalid(format!("there are {} items; print 1 to {MOST_PRINTED} at a time", ids.len())));
    }
    let items = views::of_items(office, &ids).await?;
    let (name, paper) = match request.paper {
        StockPaperKind::Labels => ("labels", labels(office, &items, origin)),
        StockPaperKind::ReturnNote => ("return-note", return_note(office, &items).await?),
        StockPaperKind::PickingList => ("picking-list", picking_list(office, &items, request.sale.as_ref()).await?),
    };
    printing::print(office, name, paper).await
}

async fn with_seller(office: &LiveOffice, id: ConsignmentId) -> Result<(Consignment, Client)> {
    let consignment = office.consignments(&[id]).await?.remove(0);
    let seller = office.survivor(&consignment.require_intake()?.seller).await?;
    Ok((consignment, seller))
}

/// A label is on view, so it names no seller and no reserve.
fn labels(office: &LiveOffice, items: &[ItemReply], origin: &str) -> Paper {
    let label = |item: &ItemReply| {
        let lot = item.lot.as_ref().filter(|lot| numbering::provisional_place(lot).is_none());
        Label {
            number: item.item.to_string(),
            title: item.goods.title.clone(),
            note: lot.map(|lot| say!(Words::english(), document_label_lot, lot = lot.as_str())).unwrap_or_default(),
            url: format!("{origin}/office/stock/{}", item.item),
        }
    };
    Paper { title: "Labels".into(), at: office.now(), labels: items.iter().map(label).collect(), ..Paper::default() }
}

async fn return_note(office: &LiveOffice, items: &[ItemReply]) -> Result<Paper> {
    let first = &items[0];
    if let Some(other) = items.iter().find(|item| item.seller != first.seller) {
        let message = format!("items {} and {} have different sellers; print a note for each", first.item, other.item);
        return Err(Error::invalid(message));
    }
    if let Some(kept) = items.iter().find(|item| !matches!(item.state, ItemState::InStock | ItemState::Returned)) {
        let message = format!("item {} is in a sale or sold, so it cannot go back to its seller", kept.item);
        return Err(Refusal::conflict(Code::NotInStock, message).into());
    }
    let words = Words::english();
    let seller = office.survivor(&first.seller).await?;
    let time_zone = office.time_zone(Some(&seller)).await?;
    let mut paper =
        printing::headed(office, &say!(words, document_return_title), &seller.details, None, time_zone).await?;
    paper.facts = vec![
        (say!(words, document_seller), seller.id.to_string()),
        (say!(words, document_date), paper.at.written_date(&paper.time_zone)),
    ];
    let columns = [say!(words, document_item), say!(words, document_description), say!(words, document_received)];
    let row = |it: &ItemReply| {
        vec![it.item.to_string(), it.goods.title.clone(), it.received_at.written_date(&paper.time_zone)]
    };
    paper.tables = vec![Table::new("", columns, 2, items.iter().map(row))];
    paper.signature = Some(say!(words, document_return_signature));
    Ok(paper)
}

/// Locations go as a porter walks them, with Bay 2 before Bay 10. What has left the building is not listed.
async fn picking_list(office: &LiveOffice, items: &[ItemReply], sale: Option<&SaleId>) -> Result<Paper> {
    let words = Words::english();
    let mut by_location = BTreeMap::<_, Vec<&ItemReply>>::new();
    for item in items.iter().filter(|item| !matches!(item.state, ItemState::Collected | ItemState::Returned)) {
        let place = item.location.as_deref().map(|location| numbering::rank(&location.to_lowercase()));
        by_location.entry((place.is_none(), place)).or_default().push(item);
    }
    let table = |items: Vec<&ItemReply>| {
        let heading = items[0].location.clone().unwrap_or_else(|| say!(words, document_no_location));
        let columns = [
            say!(words, document_item),
            say!(words, document_description),
            say!(words, document_lot),
            say!(words, document_picked),
        ];
        let lot = |item: &ItemReply| item.lot.as_ref().map(ToString::to_string).unwrap_or_default();
        let rows =
            items.iter().map(|item| vec![item.item.to_string(), item.goods.title.clone(), lot(item), "☐".into()]);
        Table::new(&heading, columns, 2, rows)
    };
    let time_zone = office.time_zone(None).await?;
    let mut paper =
        printing::headed(office, &say!(words, document_picking_title), &Details::default(), sale, time_zone).await?;
    paper.facts.push((say!(words, document_date), paper.at.written_date(&paper.time_zone)));
    paper.tables = by_location.into_values().map(table).collect();
    Ok(paper)
}
