//! A client's entries under all their ids, and what staff should know of an action that they have just made.

use std::{collections::BTreeSet, sync::Arc};

use gavel_proto::{
    SaleId,
    account::AccountAction,
    action::Actor,
    journal::{EntryId, JournalEntry},
};
use gavel_rules::client::{Client, identity::label};

use crate::{Office, Patience, Result, clients::identity, sellers::Sellers};

/// Oldest first, each with who made it. A log's own order is kept, whatever dates staff have given.
pub async fn of(office: &Office, client: &Client) -> Result<Vec<(Arc<JournalEntry>, Actor)>> {
    let aliases = office.client_logs(&client.aliases).await?;
    let logs = aliases.iter().rev().map(|log| &log.state).chain([client]);
    let mut entries = Vec::new();
    for log in logs {
        let mut latest = Default::default();
        for (entry, by) in log.account.entries() {
            latest = entry.at.max(latest);
            entries.push((latest, (entry.clone(), by.clone())));
        }
    }
    entries.sort_by_key(|(latest, _)| *latest);
    Ok(entries.into_iter().map(|(_, entry)| entry).collect())
}

/// `client` is as the action left them.
pub async fn warnings(office: &Office, client: &Client, action: &AccountAction) -> Result<Vec<String>> {
    let account = &client.account;
    match action {
        AccountAction::Collect { sale, lots } => {
            let is_leaving = |lot: &_| lots.as_ref().is_none_or(|lots| lots.contains(lot));
            let unpaid = account.unpaid().filter(|it| it.item.sale() == Some(sale) && it.lots.iter().any(is_leaving));
            let warnings = unpaid.map(|debt| {
                let number = account.number_of(&debt.item).unwrap_or("their invoice");
                format!(
                    "these lots are leaving while {} of {number} is unpaid",
                    debt.currency.written(debt.outstanding())
                )
            });
            Ok(warnings.chain(identity::warnings(office, client).await?).collect())
        }
        AccountAction::Pay { .. } => identity::warnings(office, client).await,
        AccountAction::Reverse { entry } => sellers_paid_already(office, client, entry).await,
        _ => Ok(Vec::new()),
    }
}

/// For each lot that is unpaid again after that reversal, and whose seller has had their money.
async fn sellers_paid_already(office: &Office, client: &Client, reversed: &EntryId) -> Result<Vec<String>> {
    let account = &client.account;
    if account.entry(reversed).is_none_or(|entry| entry.amount.0 >= 0) {
        return Ok(Vec::new());
    }
    let sales: BTreeSet<&SaleId> = account.unpaid().filter_map(|debt| debt.item.sale()).collect();
    let mut warnings = Vec::new();
    for sale in sales {
        if office.statements_of(sale).await?.is_empty() {
            continue;
        }
        let sellers = Sellers::read(office, sale, Patience::OfAReader).await?;
        let settlement = sellers.settlement();
        for lot in account.unpaid().filter(|debt| debt.item.sale() == Some(sale)).flat_map(|debt| &debt.lots) {
            let Some(settled) = sellers.sale.catalogue().get(lot).and_then(|it| settlement.settled(it)) else {
                continue;
            };
            let seller = &sellers.clients[settled.seller];
            let awaits_payout =
                seller.account.proceeds(sale).any(|it| seller.account.number_of(&it.source) == Some(settled.number));
            if !awaits_payout {
                let who = label(settled.seller, &seller.details.name);
                warnings
                    .push(format!("lot {lot} of {sale} is unpaid again, and its seller, {who}, has been paid for it"));
            }
        }
    }
    Ok(warnings)
}
