//! What is still open with each client, and the lists that the office works through.

use std::collections::BTreeMap;

use gavel_proto::{Amount, ClientId, Currency, LotNumber, Money, SaleId, Timestamp};
use gavel_rules::client::Client;
use serde::{Deserialize, Serialize};

use crate::table::{Field, Table, amount, optional, text};

const DAY_MS: u64 = 24 * 3_600_000;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Standing {
    pub client: ClientId,
    pub name: String,
    pub email: Option<String>,
    reminded_at: Option<Timestamp>,
    pub unpaid: Vec<Unpaid>,
    /// With how much of it is from sellers' statements, and how much from format 1 and unconfirmed.
    refundable: Vec<(Currency, [Money; 3])>,
    held: Vec<((SaleId, Currency), Amount)>,
    uncollected: Vec<Uncollected>,
}

#[derive(Debug, Clone, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Unpaid {
    /// Absent until it has a number, and for what is not an invoice.
    pub document: Option<String>,
    pub sale: Option<SaleId>,
    pub currency: Currency,
    pub amount: Money,
    pub outstanding: Money,
    pub since: Timestamp,
    /// From a sale that ended under Gavel 0.1, and not yet confirmed.
    pub held: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Uncollected {
    sale: SaleId,
    lot: LotNumber,
    invoice: Option<String>,
    is_paid: bool,
    since: Timestamp,
}

impl Unpaid {
    pub fn of(Client { account, .. }: &Client) -> Vec<Self> {
        account
            .unpaid()
            .map(|debt| Self {
                document: account.number_of(&debt.item).map(Into::into),
                sale: debt.item.sale().cloned(),
                currency: debt.currency.clone(),
                amount: debt.amount,
                outstanding: debt.outstanding(),
                since: debt.since,
                held: account.hold_on(Some(&debt.item)).is_some(),
            })
            .collect::<Vec<_>>()
    }

    pub fn age_in_days(&self, now: Timestamp) -> u64 {
        now.ms_since(self.since) / DAY_MS
    }
}

impl Standing {
    /// `None` if nothing is open.
    pub fn of(client: &Client) -> Option<Self> {
        let account = &client.account;
        let refundable = account.balances().keys().map(|currency| {
            let most = account.refundable(currency);
            let credit = || account.credit().filter(|it| it.currency == *currency);
            let proceeds: Money = credit()
                .filter(|portion| account.number_of(&portion.source).is_some() && portion.source.sale().is_none())
                .map(|it| it.amount)
                .sum();
            let unheld: Money =
                credit().filter(|portion| account.hold_on(portion.origin.as_ref()).is_none()).map(|it| it.amount).sum();
            (currency.clone(), [most, proceeds.min(most), most.excess_over(unheld)])
        });
        let uncollected = account.purchases().filter(|(.., at)| at.is_none()).map(|(key, debt, _)| Uncollected {
            sale: key.sale,
            lot: key.lot,
            invoice: account.number_of(&debt.item).map(Into::into),
            is_paid: debt.outstanding().is_zero(),
            since: debt.since,
        });
        let standing = Self {
            client: client.id.clone(),
            name: client.details.name.clone(),
            email: client.details.email.clone(),
            reminded_at: account.reminded_at,
            unpaid: Unpaid::of(client),
            refundable: refundable.filter(|(_, [most, ..])| !most.is_zero()).collect(),
            held: account.held_balances().into_iter().collect(),
            uncollected: uncollected.collect(),
        };
        let Self { unpaid, refundable, held, uncollected, .. } = &standing;
        (unpaid.len() + refundable.len() + held.len() + uncollected.len() > 0).then_some(standing)
    }

    pub fn uncollected_lots(&self) -> usize {
        self.uncollected.len()
    }

    /// What their statements have left them, in each currency in which that is anything.
    pub fn proceeds(&self) -> impl Iterator<Item = (&Currency, Money)> {
        self.refundable.iter().map(|(currency, [_, proceeds, _])| (currency, *proceeds)).filter(|(_, it)| !it.is_zero())
    }

    fn row(&self, fields: impl IntoIterator<Item = Field>) -> Vec<Field> {
        [text(&self.client), text(&self.name)].into_iter().chain(fields).collect()
    }
}

/// The oldest debt first. What is held has no age.
pub fn debtors(all: &[Standing], now: Timestamp, time_zone: &str) -> Table {
    let mut rows = Vec::new();
    for standing in all {
        let mut by_currency = BTreeMap::<_, (u64, [Amount; 5])>::new();
        for debt in &standing.unpaid {
            let ((oldest, sums), days) = (by_currency.entry(&debt.currency).or_default(), debt.age_in_days(now));
            sums[if debt.held { 4 } else { (days.saturating_sub(1) / 30).min(3) as usize }] += debt.outstanding;
            *oldest = (*oldest).max(if debt.held { 0 } else { days });
        }
        for (currency, (days, sums)) in by_currency {
            let reminded = standing.reminded_at.map(|at| at.date_in(time_zone));
            let owed = sums.into_iter().sum::<Amount>();
            let fields = [
                optional(standing.email.as_ref()),
                Field::Number(days),
                optional(reminded),
                text(currency.code()),
                amount(owed),
            ];
            rows.push(((days, owed), standing.row(fields.into_iter().chain(sums.map(amount)))));
        }
    }
    rows.sort_by_key(|(order, _)| std::cmp::Reverse(*order));
    let columns = "client,name,email,days,reminded,currency,owed,to_30_days,to_60_days,to_90_days,over_90_days,held";
    Table::new(columns, rows.into_iter().map(|(_, row)| row))
}

pub fn refunds(all: &[Standing]) -> Table {
    let rows = all.iter().flat_map(|standing| {
        standing
            .refundable
            .iter()
            .map(|(currency, sums)| standing.row([text(currency.code())].into_iter().chain(sums.map(amount))))
    });
    Table::new("client,name,currency,due,from_statements,held", rows)
}

pub fn held(all: &[Standing]) -> Table {
    let rows = all.iter().flat_map(|standing| {
        standing
            .held
            .iter()
            .map(|((sale, currency), balance)| standing.row([text(sale), text(currency.code()), amount(*balance)]))
    });
    Table::new("client,name,sale,currency,balance", rows)
}

/// The oldest first.
pub fn uncollected(all: &[Standing], now: Timestamp) -> Table {
    let mut lots: Vec<_> =
        all.iter().flat_map(|standing| standing.uncollected.iter().map(move |lot| (standing, lot))).collect();
    lots.sort_by_key(|(_, lot)| lot.since);
    let rows = lots.into_iter().map(|(standing, it)| {
        let days = Field::Number(now.ms_since(it.since) / DAY_MS);
        standing.row([text(&it.sale), text(&it.lot), optional(it.invoice.as_ref()), Field::Flag(it.is_paid), days])
    });
    Table::new("client,name,sale,lot,invoice,paid,days", rows)
}
