//! All that the office needs with a buyer in front of it.

use gavel_proto::{Amount, ClientId, Currency, LotNumber, Paddle, SaleId, Timestamp, document::Extra};
use gavel_sheets::standing::Unpaid;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    LiveOffice, Patience, Result,
    accounts::{
        entries,
        listing::EntryReply,
        purchases::{Purchase, purchases},
    },
    clients::{
        history::{Balance, OwnStatement, sales_of, statements_of},
        identity::{self, IdentityReply},
    },
};

const LATEST_ENTRIES: usize = 100;
const COLLECTED_LOTS_SHOWN_MS: u64 = 30 * 24 * 3_600_000;

#[derive(Serialize, ToSchema)]
pub struct Counter {
    id: ClientId,
    name: String,
    email: Option<String>,
    tax_exempt: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    identity: Option<IdentityReply>,
    /// To be shown before any payment or hand-over.
    identity_warnings: Vec<String>,
    balances: Vec<Balance>,
    /// Oldest first.
    unpaid: Vec<Unpaid>,
    /// The most that may be paid out to them.
    refundable: Vec<Balance>,
    /// Balances from sales that ended under format 1, until a manager confirms or clears them.
    held: Vec<HeldBalance>,
    /// The latest first.
    sales: Vec<CounterSale>,
    /// Those that are uncollected, or were collected in the last 30 days.
    lots: Vec<Purchase>,
    /// The latest hundred, the latest first, with those of clients who were merged into this one.
    entries: Vec<EntryReply>,
    statements: Vec<OwnStatement>,
    reminded_at: Option<Timestamp>,
}

#[derive(Serialize, ToSchema)]
struct HeldBalance {
    sale: SaleId,
    currency: Currency,
    balance: Amount,
}

#[derive(Serialize, ToSchema)]
struct CounterSale {
    sale: SaleId,
    title: String,
    currency: Currency,
    paddle: Paddle,
    /// It takes no more charges.
    archived: bool,
    /// Won, and on no invoice yet.
    unbilled_lots: Vec<LotNumber>,
    unbilled_charges: Vec<Extra>,
}

/// With `rehearsal`, their account in that sale in place of their real one.
pub async fn show(office: &LiveOffice, id: &ClientId, rehearsal: Option<&SaleId>) -> Result<Counter> {
    office.until_adopted().await?;
    let client = office.account(id, rehearsal, Patience::OfAReader).await?;
    let real = if rehearsal.is_some() { office.client(id).await? } else { client.clone() };
    let house = office.house().await?;

    let account = &client.account;
    let mut sales = Vec::new();
    for it in
        sales_of(office, &real).await?.into_iter().filter(|it| rehearsal.map_or(!it.rehearsal, |sale| *sale == it.sale))
    {
        let mut unbilled_lots = Vec::new();
        let mut unbilled_charges = Vec::new();
        if it.awaits_an_invoice {
            let sale = office.fresh_sale(&it.sale).await?;
            unbilled_lots = sale.unbilled_lots(it.paddle).cloned().collect();
            unbilled_charges = sale.books().extras().get(&it.paddle).cloned().unwrap_or_default();
        }
        let archived = office.store().archive_of(&it.sale).await?.is_some();
        sales.push(CounterSale {
            sale: it.sale,
            title: it.title,
            currency: it.currency,
            paddle: it.paddle,
            archived,
            unbilled_lots,
            unbilled_charges,
        });
    }
    let all = entries::of(office, &client).await?;
    let latest = all.iter().rev().take(LATEST_ENTRIES);
    let entries = latest.map(|(entry, by)| EntryReply::new(&client, entry, Some((by, &*house)))).collect();
    let refundable =
        account.balances().keys().map(|it| Balance { currency: it.clone(), balance: account.refundable(it).into() });
    let now = office.now();
    Ok(Counter {
        id: real.id.clone(),
        name: client.details.name.clone(),
        email: client.details.email.clone(),
        tax_exempt: client.is_tax_exempt,
        identity: IdentityReply::of(&client, &house, now),
        identity_warnings: identity::warnings(office, &client).await?,
        balances: Balance::of(&client),
        unpaid: Unpaid::of(&client),
        refundable: refundable.filter(|it| it.balance != Amount::ZERO).collect(),
        held: account
            .held_balances()
            .into_iter()
            .map(|((sale, currency), balance)| HeldBalance { sale, currency, balance })
            .collect(),
        sales,
        entries,
        lots: purchases(office, &client, |_, at| at.is_none_or(|at| now.ms_since(at) < COLLECTED_LOTS_SHOWN_MS))
            .await?,
        statements: if rehearsal.is_some() { Vec::new() } else { statements_of(office, &real).await? },
        reminded_at: account.reminded_at,
    })
}
