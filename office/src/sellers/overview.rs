//! How a sale stands with each of its sellers.

use std::collections::BTreeMap;

use gavel_proto::{Amount, ClientId, Currency, LotNumber, Money, Percent, RequestId, SaleId, statement::Statement};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    LiveOffice, Patience, Result, capped,
    clients::history::OwnStatement,
    sellers::{Sellers, payouts::Run},
};

#[derive(Serialize, ToSchema)]
pub struct SettlementReply {
    currency: Currency,
    /// It ended under format 1, so it counts as settled.
    settled_before_upgrade: bool,
    /// `pay_out` is refused until a manager has checked the sale against the bank.
    after_restore: bool,
    sellers: Vec<SellerReply>,
    /// Each run of `pay_out`, the latest first.
    payouts: Vec<Run>,
    warnings: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct SellerReply {
    seller: String,
    /// Absent in a rehearsal.
    client: Option<ClientId>,
    name: String,
    has_email: bool,
    has_bank: bool,
    lots: usize,
    settled_lots: usize,
    /// Sold, and not yet paid for in full.
    waiting: Vec<LotNumber>,
    /// What `settle` would now give them. Absent if it would make no statement.
    to_settle: Option<Amount>,
    /// What their statements have left them, and has not been paid out.
    to_pay: Money,
    /// Why `pay_out` would leave them out.
    payout_waits: Option<String>,
    statements: Vec<OwnStatement>,
    /// Those that have not been cancelled.
    expenses: Vec<ExpenseReply>,
}

#[derive(Serialize, ToSchema)]
struct ExpenseReply {
    expense: RequestId,
    description: String,
    amount: Money,
    tax_percent: Percent,
    /// A statement has charged it.
    settled: bool,
}

pub async fn of(office: &LiveOffice, id: &SaleId) -> Result<SettlementReply> {
    let house = office.house().await?;
    office.until_adopted().await?;
    let all = Sellers::read(office, id, Patience::OfAReader).await?;
    let settlement = all.settlement();
    let sale = &all.sale;
    let next = settlement.statements(office.now());
    let mut reasons = settlement.reasons_not_to_pay(office.now());
    let mut sellers: BTreeMap<_, _> = all
        .sellers
        .iter()
        .map(|(account, seller)| {
            let reply = SellerReply {
                seller: seller.code.clone(),
                client: (!sale.terms().rehearsal).then(|| account.clone()),
                name: seller.details.name.clone(),
                has_email: seller.details.email.is_some(),
                has_bank: seller.details.bank.is_some(),
                lots: 0,
                settled_lots: 0,
                waiting: Vec::new(),
                to_settle: next.get(account).map(Statement::due),
                to_pay: all.clients[account].account.proceeds(id).map(|part| part.amount).sum(),
                payout_waits: reasons.remove(account),
                statements: seller.statements.iter().map(|it| OwnStatement::of(it)).collect(),
                expenses: seller
                    .expenses
                    .iter()
                    .filter(|expense| !expense.is_cancelled)
                    .map(|expense| ExpenseReply {
                        expense: expense.id.clone(),
                        description: expense.description.clone(),
                        amount: expense.amount,
                        tax_percent: expense.tax_percent,
                        settled: seller.charged(expense) != Amount::ZERO,
                    })
                    .collect(),
            };
            (account, reply)
        })
        .collect();
    for entry in sale.catalogue().iter() {
        if let Some(reply) = settlement.seller_of(entry).and_then(|(account, _)| sellers.get_mut(account)) {
            reply.lots += 1;
            reply.settled_lots += usize::from(settlement.is_settled(entry));
            reply.waiting.extend(settlement.awaits_its_buyer(entry).then(|| entry.lot.clone()));
        }
    }
    let mut sellers: Vec<_> = sellers.into_values().collect();
    sellers.sort_by(|a, b| (a.seller.len(), &a.seller).cmp(&(b.seller.len(), &b.seller)));
    let unknown =
        all.unknown_codes.iter().map(|code| format!("no client has the seller code {code:?}; settling will make one"));
    Ok(SettlementReply {
        currency: sale.terms().currency.clone(),
        settled_before_upgrade: sale.ended_in_format_1(),
        after_restore: house.recovery.unchecked_sales.contains(id),
        sellers,
        payouts: all.runs(&house),
        warnings: capped(unknown.chain(all.warnings())),
    })
}
