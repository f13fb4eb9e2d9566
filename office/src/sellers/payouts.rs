//! Paying sellers. One step fixes a run's members, sums and bank accounts, and the run has a file only once it has ended.

use std::collections::BTreeMap;

use gavel_proto::{
    Amount, ClientId, Code, Money, Refusal, RequestId, SaleId, Timestamp,
    action::Actor,
    catalogue::check_text,
    journal::{EntryDetails, JournalEntry},
    process::{AccountOrder, ClientOrder, Payee, Payout, Process, Step},
};
use gavel_rules::{client::Client, house::House, process::ORDERS_IN_A_STEP, settlement::Seller};
use serde::Serialize;

use super::Sellers;
use crate::{
    Office, Patience, Result, capped,
    processes::{MOST_TURNS, busy},
};

const USUAL_METHOD: &str = "bank transfer";

#[derive(Debug, Default, PartialEq, Eq)]
pub struct PaidOut {
    /// How many sellers the run has paid.
    pub payouts: usize,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize, utoipa::ToSchema)]
pub struct Run {
    pub id: RequestId,
    pub at: Timestamp,
    pub sellers: usize,
    pub total: Amount,
}

/// What goes to the bank.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RunFile {
    pub at: Timestamp,
    pub time_zone: String,
    pub rows: Vec<(Payee, JournalEntry)>,
}

/// An entry that a run made, with the log that holds it.
struct Made<'a> {
    run: &'a RequestId,
    entry: &'a JournalEntry,
    log: &'a Client,
    /// Whom `log` has been merged into, or the same.
    client: &'a Client,
    seller: &'a Seller,
    is_reversed: bool,
}

/// A run's file may be at the bank already, so a repeat of `run` adds nobody to it.
pub async fn pay_out(
    office: &Office,
    sale: &SaleId,
    run: &RequestId,
    method: Option<String>,
    held_back: &[ClientId],
    by: &Actor,
) -> Result<PaidOut> {
    let method = method.unwrap_or_else(|| USUAL_METHOD.into());
    check_text("method", &method, 1..=100)?;
    office.fresh_sale(sale).await?;
    // A slip in an id would otherwise pay the seller who was to wait.
    if !held_back.is_empty() {
        let all = Sellers::read(office, sale, Patience::OfAReader).await?;
        if let Some(id) = held_back.iter().find(|id| !all.clients.values().flat_map(Client::ids).any(|it| it == *id)) {
            return Err(
                Refusal::conflict(Code::UnknownSeller, format!("hold: client {id} is no seller in this sale")).into()
            );
        }
    }
    for _ in 0..MOST_TURNS {
        let processes = &office.idle_house().await?.processes;
        if processes.has_paid_out(sale, run) {
            return outcome(office, sale, run, held_back).await;
        }
        let process = Process::PayOut {
            request: run.clone(),
            sale: sale.clone(),
            method: method.clone(),
            held_back: held_back.to_vec(),
        };
        office.run(processes.turn, process, Vec::new(), by).await?;
    }
    Err(busy())
}

/// The payouts of that run which stand. It is refused if one would go to an account that the seller has since replaced.
pub async fn file(office: &Office, sale: &SaleId, run: &RequestId) -> Result<RunFile> {
    // Before the accounts, so that a run which it shows as ended is whole in them.
    let house = office.house().await?;
    if house.processes.unfinished_run(sale) == Some(run) {
        return Err(
            Refusal::conflict(Code::RunUnfinished, "that run is still being made; ask again in a moment").into()
        );
    }
    let all = Sellers::read(office, sale, Patience::OfAReader).await?;
    let mut made: Vec<Made> = all.whole_runs(&house).filter(|it| it.run == run).collect();
    made.sort_by_key(|it| &it.entry.id);
    let none = || Refusal::not_found(Code::NoPayouts, "no such payouts stand in this sale; record them with pay_out");
    let at = made.iter().map(|it| it.entry.at).min().ok_or_else(none)?;
    let rows = made.iter().map(|it| Ok((it.payee(all.sale.terms().rehearsal)?, it.entry.clone())));
    Ok(RunFile { at, time_zone: all.sale.terms().time_zone.clone(), rows: rows.collect::<Result<_>>()? })
}

pub(crate) async fn plan(
    office: &Office,
    run: &RequestId,
    sale: &SaleId,
    method: &str,
    held_back: &[ClientId],
) -> Result<Step> {
    let all = Sellers::read(office, sale, Patience::OfAWriter).await?;
    // The house's log does not list the runs of format 2.
    if all.made_by_runs().any(|it| it.run == run) {
        return Ok(Step::End);
    }
    let terms = all.sale.terms();
    let reasons = all.reasons_not_to_pay(office.now(), held_back);
    let due = all.sellers.iter().filter(|(account, _)| !reasons.contains_key(*account));
    let orders = due.filter_map(|(account, seller)| {
        let amount: Money = all.clients[account].account.proceeds(sale).map(|part| part.amount).sum();
        let bank = if terms.rehearsal { None } else { seller.details.bank.clone() };
        let payout = Payout {
            run: run.clone(),
            sale: sale.clone(),
            method: method.into(),
            time_zone: terms.time_zone.clone(),
            amount,
            payee: Payee { seller_code: seller.code.clone(), name: seller.details.name.clone(), bank },
        };
        (!amount.is_zero()).then(|| (account.clone(), ClientOrder::Account(AccountOrder::PayOut(payout))))
    });
    Ok(Step::Send(orders.take(ORDERS_IN_A_STEP).collect()))
}

async fn outcome(office: &Office, sale: &SaleId, run: &RequestId, held_back: &[ClientId]) -> Result<PaidOut> {
    let all = Sellers::read(office, sale, Patience::OfAReader).await?;
    let mut reasons = all.reasons_not_to_pay(office.now(), held_back);
    let unpaid = all.sellers.iter().filter(|(it, _)| all.clients[*it].account.proceeds(sale).next().is_some());
    let warnings = unpaid.map(|(account, seller)| {
        let reason = reasons.remove(account).unwrap_or_else(|| "this run was made without them; make another".into());
        format!("seller {} is not paid, because {reason}", seller.code_and_name())
    });
    let payouts = all.made_by_runs().filter(|it| it.run == run && !it.is_reversed).count();
    Ok(PaidOut { payouts, warnings: capped(warnings) })
}

impl Sellers {
    /// The latest first. `house` must have been read before the sellers.
    pub fn runs(&self, house: &House) -> Vec<Run> {
        let mut runs = Vec::<Run>::new();
        for Made { run: id, entry, .. } in self.whole_runs(house) {
            match runs.iter_mut().find(|run| run.id == *id) {
                Some(run) => {
                    run.at = run.at.min(entry.at);
                    run.sellers += 1;
                    run.total += entry.amount;
                }
                None => runs.push(Run { id: id.clone(), at: entry.at, sellers: 1, total: entry.amount }),
            }
        }
        runs.sort_by_key(|run| std::cmp::Reverse(run.at));
        runs
    }

    fn reasons_not_to_pay(&self, now: Timestamp, held_back: &[ClientId]) -> BTreeMap<ClientId, String> {
        let mut reasons = self.settlement().reasons_not_to_pay(now);
        let held = self.clients.values().filter(|client| client.ids().any(|id| held_back.contains(id)));
        reasons
            .extend(held.map(|client| (client.id.clone(), "they were held back; make another run to pay them".into())));
        reasons
    }

    /// A run of format 2 has no payees, and no record in the house's log.
    fn whole_runs<'a>(&'a self, house: &'a House) -> impl Iterator<Item = Made<'a>> {
        self.made_by_runs().filter(|it| {
            let is_of_format_2 = it.log.account.payee(&it.entry.id).is_none();
            !it.is_reversed && (is_of_format_2 || house.processes.has_paid_out(self.sale.id(), it.run))
        })
    }

    fn made_by_runs(&self) -> impl Iterator<Item = Made<'_>> {
        self.clients.iter().flat_map(move |(id, client)| {
            self.aliases[id].iter().chain([client]).flat_map(move |log| {
                log.account.entries().iter().filter_map(move |(entry, _)| {
                    if !matches!(&entry.details, EntryDetails::Payout { sale, .. } if sale == self.sale.id()) {
                        return None;
                    }
                    let run = entry.request.as_ref()?;
                    let is_reversed = client.account.is_reversed(&entry.id);
                    Some(Made { run, entry, log, client, seller: &self.sellers[id], is_reversed })
                })
            })
        })
    }
}

impl Made<'_> {
    fn payee(&self, is_rehearsal: bool) -> Result<Payee> {
        let Self { entry, log, client, seller, .. } = self;
        let (payee, has_changed) = match log.account.payee(&entry.id) {
            Some(kept) => (kept.clone(), !log.is_erased && log.details.bank != kept.bank),
            None => {
                let bank = if is_rehearsal { None } else { log.details.bank.clone() };
                let payee = Payee { seller_code: seller.code.clone(), name: seller.details.name.clone(), bank };
                (payee, log.is_erased || log.bank_changed_at > Some(entry.at))
            }
        };
        let has_changed_since_a_merge = log.merged_at.is_some()
            && !client.is_erased
            && client.bank_changed_at > log.merged_at
            && client.details.bank != payee.bank;
        if !(has_changed || has_changed_since_a_merge) || is_rehearsal {
            return Ok(payee);
        }
        let message = format!(
            "the bank details of seller {} have changed since this run; if its file never went to the bank, reverse entry \
             {} and pay out again",
            seller.code_and_name(),
            entry.id
        );
        Err(Refusal::conflict(Code::BankChanged, message).into())
    }
}
