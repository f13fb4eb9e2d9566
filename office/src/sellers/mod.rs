//! Sellers: their codes, their statements and their payouts.

pub mod actions;
pub mod codes;
pub mod overview;
pub mod own_lots;
pub mod papers;
pub mod payouts;
pub mod settling;

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use gavel_proto::{
    ClientId, SaleId,
    account::{Paid, rehearsal_account},
    process::Hold,
};
use gavel_rules::{
    client::{Client, Lookup},
    settlement::{Seller, Settlement},
};

use crate::{Error, Office, Patience, Result, SaleSnapshot, batches::for_each};

const MOST_READINGS: usize = 50;
const BETWEEN_READINGS_MS: u64 = 100;

/// All that a sale's settlement depends on, from the sale and from its buyers' and sellers' accounts.
pub struct Sellers {
    pub sale: SaleSnapshot,
    paid: HashMap<usize, Paid>,
    /// By code.
    pub accounts: BTreeMap<String, ClientId>,
    pub sellers: BTreeMap<ClientId, Seller>,
    pub clients: BTreeMap<ClientId, Client>,
    /// The logs of those who were merged into each client, the earliest first.
    aliases: BTreeMap<ClientId, Vec<Client>>,
    /// Codes of lots that no client has.
    pub unknown_codes: BTreeSet<String>,
    /// Codes that format 2 let several clients have. Their lots are not settled.
    shared_codes: BTreeMap<String, Vec<ClientId>>,
}

impl Sellers {
    /// Logs are read one by one, so a merge of one of the sellers may overtake the reading, which then begins again.
    pub async fn read(office: &Office, id: &SaleId, patience: Patience) -> Result<Self> {
        office.await_sale_inbox(id, patience).await?;
        for _ in 0..MOST_READINGS {
            let holders: BTreeSet<ClientId> = office.statements_of(id).await?.into_values().collect();
            let holders: Vec<ClientId> = holders.into_iter().collect();
            let all = Self::read_once(office, id, &holders, patience).await?;
            if !all.is_overtaken_by_a_merge(&holders) {
                return Ok(all);
            }
            office.pause(BETWEEN_READINGS_MS).await;
        }
        Err(Error::unavailable("one of the sale's sellers is being merged"))
    }

    /// `holders` have the sale's statements. Each must be part of exactly one seller.
    fn is_overtaken_by_a_merge(&self, holders: &[ClientId]) -> bool {
        let mut ids = BTreeSet::new();
        let is_twice = self.clients.values().flat_map(Client::ids).any(|id| !ids.insert(id));
        let is_held = self.clients.values().any(|client| matches!(client.hold, Some(Hold::Merge(_))));
        is_twice || is_held || holders.iter().any(|holder| !ids.contains(holder))
    }

    /// A code stays with whoever had its first statement of the sale, since format 2 could give it to another client later.
    async fn read_once(office: &Office, id: &SaleId, holders: &[ClientId], patience: Patience) -> Result<Self> {
        let sale = office.fresh_sale(id).await?;
        let is_rehearsal = sale.terms().rehearsal;
        let mut all = Self {
            paid: office.paid_of_all(&sale, patience).await?,
            sale: sale.clone(),
            accounts: BTreeMap::new(),
            sellers: BTreeMap::new(),
            clients: BTreeMap::new(),
            aliases: BTreeMap::new(),
            unknown_codes: BTreeSet::new(),
            shared_codes: BTreeMap::new(),
        };
        for logs in for_each(holders, |holder| read_logs(office, holder)).await? {
            let account = all.add(logs);
            for statement in &all.sellers[&account].statements {
                all.accounts.entry(statement.seller.clone()).or_insert_with(|| account.clone());
            }
        }

        let codes: BTreeSet<&String> = sale.catalogue().iter().filter_map(|entry| entry.seller.as_ref()).collect();
        let codes: Vec<&String> =
            codes.into_iter().filter(|it| is_rehearsal || !all.accounts.contains_key(*it)).collect();
        let found = for_each(&codes, |code| holders_of(office, code)).await?;
        for (code, mut holders) in codes.into_iter().zip(found) {
            let real = holders.pop();
            let account = match real {
                _ if is_rehearsal => {
                    let account = all.add(read_logs(office, &rehearsal_account(id, code, true)).await?);
                    let seller = all.sellers.get_mut(&account).expect("it has been added");
                    seller.details.name.clone_from(code);
                    if let Some((real, _)) = real {
                        seller.details = real.details;
                        seller.rates = real.rates;
                    }
                    account
                }
                Some(logs) if holders.is_empty() => all.add(logs),
                Some(last) => {
                    all.shared_codes
                        .insert(code.clone(), holders.into_iter().chain([last]).map(|it| it.0.id).collect());
                    continue;
                }
                None => {
                    all.unknown_codes.insert(code.clone());
                    continue;
                }
            };
            let seller = all.sellers.get_mut(&account).expect("it has been added");
            if seller.code.is_empty() {
                seller.code.clone_from(code);
            }
            all.accounts.insert(code.clone(), account);
        }
        Ok(all)
    }

    pub fn settlement(&self) -> Settlement<'_> {
        Settlement::new(&self.sale, &self.paid, &self.accounts, &self.sellers)
    }

    /// About lots that no statement can take.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for (code, clients) in &self.shared_codes {
            let clients: Vec<&str> = clients.iter().map(ClientId::as_str).collect();
            warnings.push(format!(
                "clients {} all have the seller code {code:?}, so its lots wait; merge them, or give the others new codes",
                clients.join(", ")
            ));
        }
        let sale = &self.sale;
        let mut lots = sale.catalogue().iter().filter(|it| it.seller.is_none() && sale.sold(&it.lot).is_some());
        if let Some(first) = lots.next().map(|entry| &entry.lot) {
            let more = lots.count();
            let which = if more == 0 { format!("lot {first} is") } else { format!("lot {first} and {more} more are") };
            warnings.push(format!("{which} sold with no seller, and so on no statement"));
        }
        warnings
    }

    /// A statement must follow any whose lots it takes back. Dates cannot say so, since the clock may have been set back,
    /// but the logs do: each client here comes after those who were merged into them.
    fn add(&mut self, (client, aliases): (Client, Vec<Client>)) -> ClientId {
        let id = client.id.clone();
        if !self.clients.contains_key(&id) {
            let all = aliases.iter().chain([&client]).flat_map(|log| log.account.statements());
            let statements: Vec<_> = all.filter(|statement| statement.sale == *self.sale.id()).cloned().collect();
            let code = statements.last().map(|statement| statement.seller.clone()).unwrap_or_default();
            let expenses = client.account.expenses(self.sale.id()).cloned().collect();
            let seller =
                Seller { code, details: client.details.clone(), rates: client.rates.clone(), statements, expenses };
            self.sellers.insert(id.clone(), seller);
            self.clients.insert(id.clone(), client);
            self.aliases.insert(id.clone(), aliases);
        }
        id
    }
}

async fn holders_of(office: &Office, code: &str) -> Result<Vec<(Client, Vec<Client>)>> {
    let mut holders = Vec::new();
    for holder in office.look_up(&Lookup::SellerCode(code.into())).await? {
        holders.push(read_logs(office, &holder).await?);
    }
    Ok(holders)
}

/// The client that the holder now is, and their aliases. Those are read afterwards, since they can take no more statements.
async fn read_logs(office: &Office, holder: &ClientId) -> Result<(Client, Vec<Client>)> {
    let client = office.survivor(holder).await?;
    let ids: Vec<ClientId> = client.aliases.iter().rev().cloned().collect();
    let mut aliases = Vec::new();
    for log in office.client_logs(&ids).await? {
        aliases.push(log.sound()?);
    }
    Ok((client, aliases))
}
