//! Clients' accounts, and the money that moves in them.

pub mod bank;
pub mod bank_matches;
pub mod binding;
pub mod counter;
pub mod documents;
pub mod entries;
pub mod invoices;
pub mod listing;
pub mod receipts;
pub mod reminders;
pub mod reports;

mod bank_evidence;
mod purchases;

use std::collections::BTreeSet;

use foldhash::HashMap;
use gavel_proto::{
    ClientId, Code, Refusal, RequestId, SaleId,
    account::{AccountAction, AccountCommand, Paid, rehearsal_account},
    action::Actor,
    client::ClientCommand,
    document::Buyer,
};
use gavel_rules::{account::Debt, client::Client, sale::Sale};

use crate::{Error, Office, Patience, Result, batches::for_each, clients::paddles::bidders_in, processes::busy};

const MOST_MERGES_ON_THE_WAY: usize = 16;

impl Office {
    /// The client, once their account has heard of every document that has been drafted for them. With `rehearsal`, they
    /// have their account in that sale in place of their own.
    pub async fn account(&self, id: &ClientId, rehearsal: Option<&SaleId>, patience: Patience) -> Result<Client> {
        let mut client = self.client(id).await?;
        let Some(sale) = rehearsal else { return self.up_to_date(client, patience).await };
        let is_rehearsal = client.places_in(sale).any(|place| place.rehearsal);
        let bidders = if is_rehearsal { bidders_in(self, &client, sale).await? } else { Vec::new() };
        let Some(bidder) = bidders.first() else {
            let message = format!("{} has no paddle in a rehearsal called {sale}", client.label());
            return Err(Refusal::not_found(Code::NoRehearsal, message).into());
        };
        client.id = rehearsal_account(sale, bidder.as_str(), false);
        self.await_client_inbox(&client.id, patience).await?;
        client.account = self.client_log(&client.id).await?.account;
        client.aliases.clear();
        client.places.retain(|place| place.sale == *sale);
        Ok(client)
    }

    /// A document for an alias goes along the merges, from the first alias to the last and then to the client.
    pub async fn up_to_date(&self, client: Client, patience: Patience) -> Result<Client> {
        let Client { id, aliases, account, .. } = client;
        // While this shares the account, reading what it has gained would cost a copy of all the rest.
        drop(account);
        for id in aliases.iter().rev().chain([&id]) {
            self.await_client_inbox(id, patience).await?;
        }
        self.survivor(&id).await
    }

    /// For a client's own pages, which thousands may ask for at once. It waits only while an invoice of theirs has been
    /// drafted and not yet posted, so that no page shows the invoice without its balance.
    pub(crate) async fn with_invoices_posted(&self, client: &Client) -> Result<Client> {
        let is_unposted = |debt: &Debt| debt.item.sale().is_some() && client.account.number_of(&debt.item).is_none();
        if client.account.unpaid().any(is_unposted) {
            self.up_to_date(client.clone(), Patience::OfAReader).await
        } else {
            Ok(client.clone())
        }
    }

    /// Whose account a buyer's documents go to, before any merge.
    pub async fn account_of(&self, sale: &Sale, buyer: &Buyer) -> Result<ClientId> {
        if let Some(known) = sale.account_of(buyer) {
            return Ok(known);
        }
        let linked = self.clients_of(sale.id(), std::slice::from_ref(&buyer.id)).await?.remove(0);
        linked.ok_or_else(|| Error::Unavailable("the sale's bidders are still becoming clients".into()))
    }

    /// What accounts say of these documents. It waits only for those that have not reached their account yet.
    pub async fn paid_of(&self, sale: &Sale, documents: &[usize], patience: Patience) -> Result<HashMap<usize, Paid>> {
        let paid = self.paid(sale.id(), documents).await?;
        let unheard = documents.iter().filter(|index| !paid.contains_key(index));
        let mut accounts: Vec<ClientId> =
            unheard.filter_map(|&index| sale.account_of(&sale.books().documents()[index].draft.buyer)).collect();
        if accounts.is_empty() {
            return Ok(paid);
        }
        while !accounts.is_empty() {
            let partitions: BTreeSet<_> = accounts.iter().map(|id| self.partitions().of_client(id)).collect();
            self.await_inboxes(&partitions, patience).await?;
            accounts = self.client_logs(&accounts).await?.into_iter().filter_map(|log| log.state.merged_into).collect();
        }
        self.paid(sale.id(), documents).await
    }

    pub async fn paid_of_all(&self, sale: &Sale, patience: Patience) -> Result<HashMap<usize, Paid>> {
        let all: Vec<usize> = (0..sale.books().documents().len()).collect();
        self.paid_of(sale, &all, patience).await
    }

    /// A command for a client who has been merged goes on to the other, who defers it until the merge has ended.
    pub async fn change_account(&self, id: &ClientId, command: AccountCommand, by: &Actor) -> Result<()> {
        let mut id = id.clone();
        for _ in 0..MOST_MERGES_ON_THE_WAY {
            match self.change_client(&id, ClientCommand::Account(command.clone()), by).await {
                Err(error) if error.is_refused_as(&[Code::ClientMerged]) => id = self.survivor(&id).await?.id,
                outcome => return outcome,
            }
        }
        Err(busy())
    }

    /// Gives the account as it is afterwards.
    pub async fn act_on_account(
        &self,
        client: &ClientId,
        rehearsal: Option<&SaleId>,
        request: &RequestId,
        action: &AccountAction,
        by: &Actor,
    ) -> Result<Client> {
        action.check()?;
        let client = self.account(client, rehearsal, Patience::OfAWriter).await?;
        if matches!(action, AccountAction::Remind {}) && client.details.email.is_none() {
            return Err(Refusal::conflict(Code::NoEmail, format!("{} has no email address", client.label())).into());
        }
        let mut action = action.clone();
        if let AccountAction::Expense { sale, tax_percent, .. } = &mut action {
            *tax_percent = Some(self.fresh_sale(sale).await?.tax_on_an_expense(&client, *tax_percent)?);
        }
        let time_zone = self.time_zone(Some(&client)).await?;
        let ask = AccountCommand::Ask { id: request.clone(), time_zone, action };
        let id = client.id.clone();
        // While it shares the account, reading the change would cost a copy of all the rest.
        drop(client);
        self.change_account(&id, ask, by).await?;
        self.survivor(&id).await
    }

    /// Confirms or clears the balance of each buyer of a sale that ended under format 1.
    pub async fn lift_holds(&self, id: &SaleId, request: &RequestId, action: AccountAction, by: &Actor) -> Result<()> {
        let sale = self.fresh_sale(id).await?;
        if !sale.ended_in_format_1() {
            return Ok(());
        }
        let mut accounts = BTreeSet::new();
        for document in sale.books().documents() {
            accounts.insert(self.account_of(&sale, &document.draft.buyer).await?);
        }
        let accounts: Vec<ClientId> = accounts.into_iter().collect();
        let ask = AccountCommand::Ask { id: request.clone(), time_zone: sale.terms().time_zone.clone(), action };
        for_each(&accounts, |account| self.change_account(account, ask.clone(), by)).await.map(drop)
    }

    /// It dates what belongs to no sale: the usual terms', or else that of the client's latest sale.
    pub async fn time_zone(&self, client: Option<&Client>) -> Result<String> {
        if let Some(usual) = self.house().await?.settings.usual_terms.get("time_zone").and_then(|it| it.as_str()) {
            return Ok(usual.into());
        }
        let summary = match client.and_then(|client| client.places.last()) {
            Some(place) => self.sale_summary(&place.sale).await?,
            None => None,
        };
        Ok(summary.map_or_else(|| "UTC".into(), |summary| summary.terms.time_zone.clone()))
    }
}
