//! A consignor's own items and lots, each with how it stands and when it will be paid for.

use std::collections::BTreeMap;

use gavel_proto::{
    Amount, Currency, LotKey, LotNumber, Money, SaleId, Timestamp,
    catalogue::Entry,
    journal::EntryDetails,
    statement::{Statement, StatementLine},
    stock::{Goods, ItemId, ItemState},
};
use gavel_rules::{
    client::Client,
    numbering,
    sale::Sale,
    stock::{Item, Stage},
};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    LiveOffice, Patience, Result, lots,
    paging::{Page, Paging},
};

const DAY_MS: u64 = 24 * 3_600_000;

#[derive(Default, Serialize, ToSchema)]
pub struct OwnItem {
    /// Absent for a lot that was not taken in as stock.
    #[serde(skip_serializing_if = "Option::is_none")]
    item: Option<ItemId>,
    title: String,
    image: Option<String>,
    currency: Option<Currency>,
    estimate_low: Option<Money>,
    estimate_high: Option<Money>,
    reserve: Option<Money>,
    state: OwnItemState,
    /// Its present sale, or else its last.
    sale: Option<SaleId>,
    sale_title: Option<String>,
    sale_date: Option<Timestamp>,
    /// Absent until the lots are numbered.
    lot: Option<LotNumber>,
    /// Of its whole lot, as is `payment`.
    hammer: Option<Money>,
    /// How many other items its lot has.
    shares_lot_with: usize,
    payment: Option<SellersPayment>,
}

#[derive(Default, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum OwnItemState {
    #[default]
    InStock,
    InSale,
    Sold,
    Unsold,
    Withdrawn,
    Returned,
}

#[derive(Serialize, ToSchema)]
struct SellersPayment {
    stage: PaymentStage,
    /// By the house's `seller_payment_days`.
    expected_at: Option<Timestamp>,
    paid_at: Option<Timestamp>,
    /// After the house's charges.
    net: Amount,
    statement: Option<String>,
}

#[derive(PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum PaymentStage {
    AwaitingBuyer,
    Due,
    Paid,
}

/// Their items come first, the latest first, and then their other lots. Only the sales on the page are read.
pub async fn list(office: &LiveOffice, client: &Client, paging: &Paging) -> Result<Page<OwnItem>> {
    let all = everything(office, client).await?;
    let page = paging.take(all.into_iter().enumerate().skip(paging.skipped()?), |(place, _)| place.to_string());
    let Page { items, next } = page.map(|(_, item)| item);
    Ok(Page { items: with_their_sales(office, client, items).await?, next })
}

pub async fn whole(office: &LiveOffice, client: &Client) -> Result<Vec<OwnItem>> {
    with_their_sales(office, client, everything(office, client).await?).await
}

async fn everything(office: &LiveOffice, client: &Client) -> Result<Vec<OwnItem>> {
    let mut ids = client.consignments.clone();
    ids.sort_by(|one, other| other.cmp(one));
    office.await_consignment_inboxes(&ids, Patience::OfAReader).await?;
    let consignments = office.consignments(&ids).await?;
    let items = consignments.iter().flat_map(|it| it.items().iter().map(|item| OwnItem::of(item, it.currency())));
    let mut all: Vec<OwnItem> = items.collect();
    let codes: Vec<String> = client.seller_codes().cloned().collect();
    if !codes.is_empty() {
        let lots = office.index().lots_without_items(office, codes).await?;
        all.extend(lots.into_iter().map(|LotKey { sale, lot }| OwnItem {
            sale: Some(sale),
            lot: Some(lot),
            ..OwnItem::default()
        }));
    }
    Ok(all)
}

async fn with_their_sales(office: &LiveOffice, client: &Client, mut items: Vec<OwnItem>) -> Result<Vec<OwnItem>> {
    let mut by_sale = BTreeMap::<SaleId, Vec<&mut OwnItem>>::new();
    for item in &mut items {
        if let Some(sale) = item.sale.clone() {
            by_sale.entry(sale).or_default().push(item);
        }
    }
    let payment_days = office.house().await?.settings.seller_payment_days;
    let aliases = office.client_logs(&client.aliases).await?;
    let logs: Vec<&Client> = aliases.iter().rev().map(|log| &log.state).chain([client]).collect();
    for (id, items) in by_sale {
        let sale = office.fresh_sale(&id).await?;
        let numbers: Vec<LotNumber> = items.iter().filter_map(|item| item.lot.clone()).collect();
        let invoices: Vec<usize> = numbers.iter().filter_map(|lot| sale.books().invoice_of(lot)).collect();
        let paid = office.paid_of(&sale, &invoices, Patience::OfAReader).await?;
        let found = lots::found(office, &sale, &numbers).await?;
        for ((item, lot), found) in items.into_iter().zip(&numbers).zip(found) {
            let Some(entry) = sale.catalogue().get(lot) else { continue };
            item.add_lot(&sale, entry, found.summary().map_or(entry.reserve, |summary| summary.reserve));
            if item.state == OwnItemState::Sold {
                item.payment =
                    Some(SellersPayment::of(&sale, entry, &logs, sale.is_paid_for(lot, &paid), payment_days));
            }
        }
    }
    Ok(items)
}

impl OwnItem {
    fn of(item: &Item, currency: Option<&Currency>) -> Self {
        let lot = item.present_offer().or(item.offers.last()).map(|offer| offer.lot.clone());
        let (sale, lot) = lot.map(|LotKey { sale, lot }| (sale, lot)).unzip();
        let state = if item.state() == ItemState::Returned { OwnItemState::Returned } else { OwnItemState::InStock };
        let mut own = Self { item: Some(item.id), currency: currency.cloned(), state, sale, lot, ..Self::default() };
        own.describe(&item.goods);
        own
    }

    fn describe(&mut self, goods: &Goods) {
        self.title.clone_from(&goods.title);
        self.image = goods.images.first().cloned();
        self.estimate_low = goods.estimate_low;
        self.estimate_high = goods.estimate_high;
        self.reserve = goods.reserve;
    }

    fn add_lot(&mut self, sale: &Sale, entry: &Entry, reserve: Option<Money>) {
        let stage = sale.stage_of(&entry.lot);
        // Once its lot is over, an item may have been described again.
        if entry.items.is_empty() || (entry.items.len() == 1 && stage.is_live()) {
            self.describe(&Goods { reserve, ..Goods::of(entry) });
        }
        self.currency = Some(sale.terms().currency.clone());
        self.sale_title = Some(sale.terms().title.clone());
        self.sale_date = sale.date();
        self.lot.take_if(|lot| sale.is_draft() && numbering::provisional_place(lot).is_some());
        self.hammer = sale.sold(&entry.lot).map(|(_, hammer)| hammer);
        self.shares_lot_with = entry.items.len().saturating_sub(1);
        self.state = match stage {
            _ if self.state == OwnItemState::Returned => OwnItemState::Returned,
            Stage::Offered | Stage::Removed => OwnItemState::InSale,
            Stage::Sold(_) => OwnItemState::Sold,
            Stage::Passed | Stage::Unsold => OwnItemState::Unsold,
            Stage::Withdrawn => OwnItemState::Withdrawn,
        };
    }
}

impl SellersPayment {
    /// `logs` are the seller's aliases', and then their own.
    fn of(sale: &Sale, entry: &Entry, logs: &[&Client], has_buyer_paid: bool, payment_days: u32) -> Self {
        let Client { account, rates, .. } = logs.last().expect("it has their own");
        let present = sale.statement_line(entry, &rates.of(sale.id(), entry.seller.as_deref().unwrap_or_default()));
        let statements = logs.iter().flat_map(|log| log.account.statements()).filter(|it| it.sale == *sale.id());
        let settled: Option<(&Statement, &StatementLine)> = statements
            .filter_map(|statement| Some((&**statement, statement.lots.iter().find(|line| line.lot == entry.lot)?)))
            .next_back()
            .filter(|(_, line)| (line.buyer, line.hammer) == (present.buyer, present.hammer));
        let statement = settled.and_then(|(statement, _)| statement.number.clone());
        let is_owed =
            account.proceeds(sale.id()).any(|portion| account.number_of(&portion.source) == statement.as_deref());
        let stage = match settled {
            Some(_) if !is_owed => PaymentStage::Paid,
            None if sale.settled_in_format_1(entry).is_some() => PaymentStage::Paid,
            None if !has_buyer_paid => PaymentStage::AwaitingBuyer,
            _ => PaymentStage::Due,
        };
        let mut payouts = logs.iter().flat_map(|log| log.account.entries()).map(|(entry, _)| entry).filter(|entry| {
            matches!(&entry.details, EntryDetails::Payout { sale: paid_for, .. } if paid_for == sale.id())
                && !account.is_reversed(&entry.id)
        });
        let is_paid = stage == PaymentStage::Paid;
        Self {
            expected_at: sale
                .date()
                .filter(|_| payment_days > 0 && !is_paid)
                .map(|date| date + u64::from(payment_days) * DAY_MS),
            paid_at: settled
                .filter(|_| is_paid)
                .and_then(|(it, _)| payouts.find(|payout| payout.at >= it.as_at))
                .map(|it| it.at),
            net: settled.map_or(&present, |(_, line)| line).due(),
            stage,
            statement,
        }
    }
}
