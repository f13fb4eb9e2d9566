//! The accountant's reports, each from a period's entries in order of date.

use std::collections::BTreeMap;

use gavel_proto::{
    Amount,
    journal::{EntryKind, JournalEntry, LedgerAccount},
};

use crate::{
    journal::method,
    table::{Table, amount, optional, text},
};

/// Money received or, with `is_out`, refunds and payouts. A reversal is negative.
pub fn money(entries: impl Iterator<Item = JournalEntry>, is_out: bool) -> Table {
    let chosen = entries.filter(|entry| match entry.kind() {
        EntryKind::Payment => !is_out,
        EntryKind::Refund => is_out,
        EntryKind::Reversal => is_out == (entry.amount < Amount::ZERO),
        _ => false,
    });
    let rows = chosen.map(|entry| {
        vec![
            text(&entry.date),
            text(&entry.id),
            text(entry.kind().name()),
            text(&entry.id.client),
            text(method(&entry)),
            optional(entry.columns().reference),
            optional(entry.columns().document),
            text(entry.currency.code()),
            amount(if is_out { entry.amount } else { -entry.amount }),
        ]
    });
    Table::new("date,entry,kind,client,method,reference,document,currency,amount", rows)
}

pub fn tax(entries: impl Iterator<Item = JournalEntry>) -> Table {
    let mut sums = BTreeMap::<_, (Amount, Amount)>::new();
    for entry in entries {
        for (account, tax) in entry.postings.iter().cloned() {
            if let LedgerAccount::Tax { basis, percent, net } = account {
                let side = if entry.kind() == EntryKind::Statement { "sellers" } else { "buyers" };
                let sum = sums.entry((entry.currency.clone(), basis, percent, side)).or_default();
                *sum = (sum.0 - net, sum.1 - tax);
            }
        }
    }
    let rows = sums.into_iter().map(|((currency, basis, percent, side), (net, tax))| {
        vec![text(basis.name()), text(percent), text(side), text(currency.code()), amount(net), amount(tax)]
    });
    Table::new("scheme,percent,charged_to,currency,net,tax", rows)
}

/// A lot that was billed and credited within the period has no row.
pub fn royalties(entries: impl Iterator<Item = JournalEntry>) -> Table {
    let mut sums = BTreeMap::<_, (Amount, _, _)>::new();
    for entry in entries {
        for (account, royalty) in entry.postings.iter().cloned() {
            if let LedgerAccount::Royalty(lot) = account {
                let key = (entry.columns().sale.cloned(), lot, entry.currency.clone());
                let before = sums.get(&key).map_or(Amount::ZERO, |(sum, ..)| *sum);
                sums.insert(key, (before - royalty, entry.date.clone(), entry.columns().document.cloned()));
            }
        }
    }
    let rows = sums.into_iter().filter(|(_, (sum, ..))| *sum != Amount::ZERO).map(
        |((sale, lot, currency), (sum, date, document))| {
            vec![text(date), optional(sale), text(lot), optional(document), text(currency.code()), amount(sum)]
        },
    );
    Table::new("date,sale,lot,document,currency,royalty", rows)
}

/// `date` is that of the sale's first entry in the period, and `income` is the house's own.
pub fn takings(entries: impl Iterator<Item = JournalEntry>) -> Table {
    let mut sales = BTreeMap::<_, (String, [Amount; 8])>::new();
    for entry in
        entries.filter(|it| matches!(it.kind(), EntryKind::Invoice | EntryKind::CreditNote | EntryKind::Statement))
    {
        let key = (entry.columns().sale.cloned(), entry.currency.clone());
        let (_, sums) = sales.entry(key).or_insert_with(|| (entry.date.clone(), Default::default()));
        for (account, posted) in entry.postings.iter().cloned() {
            let place = match account {
                LedgerAccount::Hammer if entry.kind() != EntryKind::Statement => 0,
                LedgerAccount::Premium => 1,
                LedgerAccount::Charges | LedgerAccount::Expenses => 2,
                LedgerAccount::Commission => 3,
                LedgerAccount::Fees => 4,
                LedgerAccount::Insurance => 5,
                LedgerAccount::Royalty(_) => 6,
                LedgerAccount::Tax { .. } => 7,
                _ => continue,
            };
            sums[place] += -posted;
        }
    }
    let mut sales: Vec<_> = sales.into_iter().collect();
    sales.sort_by(|(_, a), (_, b)| a.0.cmp(&b.0));
    let rows = sales.into_iter().map(|((sale, currency), (date, sums))| {
        let income: Amount = sums[1..6].iter().copied().sum();
        [text(date), optional(sale), text(currency.code())]
            .into_iter()
            .chain(sums.into_iter().chain([income]).map(amount))
            .collect()
    });
    Table::new("date,sale,currency,hammer,premium,charges,commission,lot_fees,insurance,royalty,tax,income", rows)
}
