//! What the office has to do today.

use std::collections::BTreeMap;

use gavel_proto::{Code, Currency, Money, Paddle, SaleId, Timestamp, sale::SaleState, terms::Format};
use serde::Serialize;
use utoipa::ToSchema;

use super::mail;
use crate::{LiveOffice, Result, SaleSnapshot, enquiries};

/// Each is read whole.
const MOST_SALES: usize = 30;

#[derive(Serialize, ToSchema)]
pub struct Today {
    /// Those that have not ended, the soonest first.
    sales: Vec<ComingSale>,
    /// `count` is of invoices and other debts.
    unpaid: Vec<SumOwed>,
    uncollected: Uncollected,
    /// What statements have left sellers, and has not been paid out. `count` is of sellers.
    sellers_due: Vec<SumOwed>,
    to_settle: Vec<SaleToSettle>,
    failed_mail: usize,
    /// That have no answer.
    enquiries: usize,
    in_stock: usize,
}

#[derive(Serialize, ToSchema)]
struct ComingSale {
    sale: SaleId,
    title: String,
    state: SaleState,
    format: Format,
    date: Option<Timestamp>,
    time_zone: String,
    rehearsal: bool,
    lots: usize,
    bidders: usize,
    applicants: usize,
}

#[derive(Serialize, ToSchema)]
struct SumOwed {
    currency: Currency,
    amount: Money,
    count: usize,
}

#[derive(Serialize, ToSchema)]
#[schema(as = UncollectedLots)]
struct Uncollected {
    lots: usize,
    clients: usize,
}

#[derive(Serialize, ToSchema)]
struct SaleToSettle {
    sale: String,
    title: String,
    /// Sold, and on no statement yet.
    lots: usize,
}

pub async fn show(office: &LiveOffice, sees_drafts: bool) -> Result<Today> {
    office.until_adopted().await?;
    office.until_every_account_has_heard().await?;
    let standings = office.index().standings().await?;
    let debts = standings.iter().flat_map(|standing| &standing.unpaid).filter(|debt| !debt.held);
    let uncollected = standings.iter().map(|standing| standing.uncollected_lots()).filter(|&lots| lots > 0);
    let to_settle = office.index().sales_to_settle(office).await?;
    Ok(Today {
        sales: coming_sales(office, sees_drafts).await?.iter().map(ComingSale::of).collect(),
        unpaid: SumOwed::of(debts.map(|debt| (&debt.currency, debt.outstanding))),
        uncollected: Uncollected { lots: uncollected.clone().sum(), clients: uncollected.count() },
        sellers_due: SumOwed::of(standings.iter().flat_map(|standing| standing.proceeds())),
        to_settle: to_settle.into_iter().map(|(sale, title, lots)| SaleToSettle { sale, title, lots }).collect(),
        failed_mail: mail::overview(office).await?.failed,
        enquiries: enquiries::unanswered(office).await?,
        in_stock: office.index().items_in_stock().await?,
    })
}

/// The next that have not ended, the soonest first. One that cannot be read is left out.
pub(super) async fn coming_sales(office: &LiveOffice, with_drafts: bool) -> Result<Vec<SaleSnapshot>> {
    let mut summaries: Vec<_> = office.store().sale_summaries().await?.into_iter().collect();
    summaries.retain(|(_, summary)| {
        summary.view.state != SaleState::Ended && (with_drafts || summary.view.state != SaleState::Draft)
    });
    summaries.sort_by_key(|(id, it)| (it.terms.rehearsal, it.terms.date().is_none(), it.terms.date(), id.clone()));
    let mut sales = Vec::new();
    for (id, _) in summaries.iter().take(MOST_SALES) {
        match office.fresh_sale(id).await {
            Err(error) if error.is_refused_as(&[Code::Damaged, Code::FileUnreadable]) => {}
            sale => sales.push(sale?),
        }
    }
    Ok(sales)
}

impl ComingSale {
    fn of(sale: &SaleSnapshot) -> Self {
        let terms = sale.terms();
        Self {
            sale: sale.id().clone(),
            title: terms.title.clone(),
            state: sale.view().state,
            format: terms.format,
            date: sale.date(),
            time_zone: terms.time_zone.clone(),
            rehearsal: terms.rehearsal,
            lots: sale.catalogue().order().len(),
            bidders: sale.register().after(Paddle::ROOM).count(),
            applicants: sale.register().applicants(),
        }
    }
}

impl SumOwed {
    fn of<'a>(amounts: impl Iterator<Item = (&'a Currency, Money)>) -> Vec<Self> {
        let mut sums = BTreeMap::<&Currency, Self>::new();
        for (currency, amount) in amounts {
            let sum =
                sums.entry(currency).or_insert(Self { currency: currency.clone(), amount: Money::ZERO, count: 0 });
            sum.amount = sum.amount + amount;
            sum.count += 1;
        }
        sums.into_values().collect()
    }
}
