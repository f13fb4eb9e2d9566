//! The auctioneer's book: each lot's reserve, the maximums that were left on it, and who is to be rung.

use foldhash::HashMap;
use gavel_proto::{LotKey, LotNumber, Money, Paddle, Percent, SaleId, bid::Channel, lot::LotState};
use gavel_rules::{charges::lowest_price, lot::LotRecord};
use gavel_store::LogName;
use serde::Serialize;

use crate::{
    LiveOffice, Result, lots,
    paging::{Page, Paging},
};

#[derive(Serialize, utoipa::ToSchema)]
pub struct BookLine {
    lot: LotNumber,
    title: String,
    /// Absent until it has closed.
    closed_as: Option<LotState>,
    seller: Option<String>,
    estimate_low: Option<Money>,
    estimate_high: Option<Money>,
    start: Money,
    reserve: Option<Money>,
    #[serde(skip_serializing_if = "Option::is_none")]
    discretion_percent: Option<Percent>,
    /// The reserve less that discretion.
    #[serde(skip_serializing_if = "Option::is_none")]
    lowest: Option<Money>,
    /// Each bidder's highest, with the highest first, and of two alike the earlier.
    absentee: Vec<Maximum>,
    telephone: Vec<Booking>,
}

#[derive(Serialize, utoipa::ToSchema)]
struct Maximum {
    paddle: Paddle,
    name: String,
    amount: Money,
    channel: Channel,
}

#[derive(Serialize, utoipa::ToSchema)]
struct Booking {
    paddle: Paddle,
    name: String,
    phone: Option<String>,
    approved: bool,
    /// How far staff may bid for them if they do not answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    cover: Option<Money>,
}

pub async fn list(office: &LiveOffice, id: &SaleId, paging: &Paging) -> Result<Page<BookLine>> {
    let sale = office.fresh_sale(id).await?;
    let Page { items: entries, next } = lots::page(&sale, paging)?;
    let numbers: Vec<_> = entries.iter().map(|entry| entry.lot.clone()).collect();
    let found = lots::found(office, &sale, &numbers).await?;
    let mut items = Vec::new();
    for (entry, summary) in entries.iter().zip(found.into_iter().map(|found| found.summary())) {
        let has_bids = summary.as_ref().is_some_and(|summary| summary.has_bids());
        let mut absentee = if has_bids { maximums(office, LotKey::new(id, &entry.lot)).await? } else { Vec::new() };
        let paddles =
            absentee.iter().map(|it| it.paddle).chain(sale.telephones_for(&entry.lot).map(|(paddle, _)| paddle));
        let bidders: Vec<_> = paddles.filter_map(|paddle| sale.register().holder(paddle)).cloned().collect();
        let bidders: HashMap<_, _> =
            office.with_details(id, &bidders).await?.into_iter().map(|it| (it.paddle, it)).collect();
        for maximum in &mut absentee {
            maximum.name = bidders.get(&maximum.paddle).map(|it| it.name.clone()).unwrap_or_default();
        }
        let telephone = sale.telephones_for(&entry.lot).filter_map(|(paddle, cover)| {
            let bidder = bidders.get(&paddle)?;
            Some(Booking {
                paddle,
                name: bidder.name.clone(),
                phone: bidder.phone.clone(),
                approved: bidder.entrant().approved,
                cover,
            })
        });
        let (start, reserve) = summary.map_or((entry.start, entry.reserve), |it| (it.start, it.reserve));
        items.push(BookLine {
            lot: entry.lot.clone(),
            title: entry.title.clone(),
            closed_as: sale.closed_as(&entry.lot),
            seller: entry.seller.clone(),
            estimate_low: entry.estimate_low,
            estimate_high: entry.estimate_high,
            start,
            reserve,
            discretion_percent: entry.discretion_percent,
            lowest: reserve
                .filter(|_| entry.discretion_percent.is_some())
                .map(|it| lowest_price(it, entry.discretion_percent)),
            absentee,
            telephone: telephone.collect(),
        });
    }
    Ok(Page { items, next })
}

async fn maximums(office: &LiveOffice, key: LotKey) -> Result<Vec<Maximum>> {
    let struck = office.store().struck_attempts(&key).await?;
    let log = LogName::Lot(key);
    let mut logs = office.logs();
    let mut highest = HashMap::default();
    let mut count = 0;
    let mut next = Some(0);
    while let Some(from) = next {
        let records: Vec<LotRecord>;
        (records, next) = logs.page(&log, from).await?.read()?;
        for attempt in records.iter().filter_map(|record| record.event.attempt()) {
            count += 1;
            let stands = attempt.max && attempt.outcome.counts() && !struck.contains_key(&count);
            highest.extend(attempt.paddle.filter(|_| stands).map(|paddle| (paddle, (count, attempt))));
        }
    }
    let mut standing: Vec<_> = highest.into_iter().collect();
    standing.sort_by_key(|(_, (count, attempt))| (std::cmp::Reverse(attempt.counted), *count));
    let unnamed = standing.into_iter().map(|(paddle, (_, it))| Maximum {
        paddle,
        name: String::new(),
        amount: it.counted,
        channel: it.channel,
    });
    Ok(unnamed.collect())
}
