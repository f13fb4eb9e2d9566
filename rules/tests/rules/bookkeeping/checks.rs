//! What must hold of the accounts and of all that is made from them.

use std::collections::BTreeMap;

use gavel_proto::{
    Amount, Money,
    document::DocumentKind,
    journal::{EntryKind, JournalEntry},
};
use gavel_rules::client::Client;
use gavel_sheets::{
    exports::Export,
    journal, reports,
    standing::{self, Standing},
};

use super::{
    Invoice,
    model::{Model, SALES, buyers_total, percent, royalty, sellers_charges, sellers_due},
};
use crate::fixtures::{A, B, C, Office};

type Row = BTreeMap<String, String>;

fn rows(csv: &[u8]) -> Vec<Row> {
    csv::Reader::from_reader(csv).deserialize().map(Result::unwrap).collect()
}

fn pence(row: &Row, column: &str) -> i64 {
    row[column].replace('.', "").parse().unwrap()
}

fn total(csv: &[u8], column: &str) -> i64 {
    rows(csv).iter().map(|row| pence(row, column)).sum()
}

/// To the invoice that is named, and then to the oldest.
pub fn allocation(mut before: Vec<Invoice>, named: Option<&str>, mut amount: i64, after: &[Invoice]) {
    before.sort_by_key(|it| Some(it.number.as_str()) != named);
    for invoice in before {
        let share = amount.min(invoice.outstanding);
        amount -= share;
        assert!(
            after.contains(&Invoice { outstanding: invoice.outstanding - share, ..invoice.clone() }),
            "{invoice:?} in {after:?}"
        );
    }
}

pub fn accounts(office: &Office, model: &Model) {
    for client in [A, B, C] {
        let account = &office.client(client).account;
        let balance = model.balance(office, client);
        let owed: Money = account.unpaid().map(|debt| debt.outstanding()).sum();
        let credit: Money = account.credit().map(|part| part.amount).sum();
        assert_eq!(
            (office.balance(client), owed.0 as i64, credit.0 as i64),
            (balance, balance.max(0), (-balance).max(0)),
            "{client}"
        );
    }
    for sale in 0..SALES {
        assert!([A, B, C].iter().all(|&buyer| model.billed(office, sale, buyer) >= 0), "a discount has become a debt");
        for (index, paid) in office.paid(sale) {
            assert_eq!(
                paid.amount + paid.outstanding,
                office.rooms[sale].sale.books().documents()[index].standing_total()
            );
        }
    }
}

pub fn all_is_billed(office: &Office, model: &Model) {
    let is_document = |entry: &JournalEntry| matches!(entry.kind(), EntryKind::Invoice | EntryKind::CreditNote);
    let mut posted: Vec<_> = office
        .journal()
        .filter(is_document)
        .map(|entry| (entry.columns().document.unwrap().clone(), entry.amount))
        .collect();
    let mut issued = Vec::new();
    for (sale, room) in office.rooms.iter().enumerate() {
        assert!([A, B, C].iter().all(|&buyer| !room.sale.has_unbilled(buyer)));
        let documents = room.sale.books().documents();
        let standing = documents
            .iter()
            .filter(|it| it.is_invoice())
            .flat_map(|it| it.uncredited().map(|line| (it.draft.buyer.paddle, line)));
        let mut standing: Vec<_> =
            standing.map(|(buyer, line)| (line.lot.to_string(), buyer, line.charges.total().0 as i64)).collect();
        standing.sort();
        assert_eq!(
            standing,
            model
                .sold(sale)
                .map(|(lot, buyer, hammer)| (lot.to_string(), buyer, buyers_total(lot, hammer)))
                .collect::<Vec<_>>()
        );
        issued.extend(documents.iter().map(|it| {
            let total = Amount::from(it.draft.grand_total());
            (it.numbered.clone().unwrap().number, if it.draft.kind == DocumentKind::Invoice { total } else { -total })
        }));
    }
    posted.sort();
    issued.sort();
    assert_eq!(posted, issued);
}

pub fn exports(office: &Office, model: &Model) {
    let (mut by_entry, mut by_account) = (BTreeMap::<_, i64>::new(), BTreeMap::<_, i64>::new());
    for row in rows(&journal::csv(office.journal())) {
        *by_entry.entry(row["entry"].clone()).or_default() += pence(&row, "amount");
        *by_account.entry(row["account"].clone()).or_default() += pence(&row, "amount");
    }
    assert!(by_entry.values().all(|&sum| sum == 0), "{by_entry:?}");
    let in_journal = |account: String| by_account.get(&account).copied().unwrap_or(0);
    assert_eq!(in_journal("equity:transfers".into()), 0);
    for client in [A, B, C] {
        let id = format!("bidder-{client}");
        let is_merged = office.client(client).id.as_str() != format!("bidder-{client}");
        assert_eq!(in_journal(format!("clients:{id}")), if is_merged { 0 } else { model.balance(office, client) });
    }

    let sold = || (0..SALES).flat_map(|sale| model.sold(sale));
    let taxed = sold().map(|(.., hammer)| percent(25, hammer)).chain(model.charges.iter().map(|it| it.2));
    let taxed: Vec<_> = taxed.chain(model.settled.values().map(|outcome| sellers_charges(*outcome))).collect();
    let tax = reports::tax(office.journal()).csv(true);
    let takings = reports::takings(office.journal()).csv(true);
    assert_eq!(total(&tax, "tax"), taxed.iter().map(|&net| percent(20, net)).sum::<i64>());
    assert_eq!([total(&tax, "net"), total(&takings, "income")], [taxed.iter().sum::<i64>(); 2]);
    assert_eq!(total(&takings, "hammer"), sold().map(|(.., hammer)| hammer).sum::<i64>());
    let royalties = total(&reports::royalties(office.journal()).csv(true), "royalty");
    assert_eq!(royalties, sold().map(|(lot, _, hammer)| royalty(lot, hammer)).sum::<i64>());
    for (is_out, sign) in [(false, -1), (true, 1)] {
        let expected: i64 = model.money.iter().map(|it| (sign * it.2).max(0)).sum();
        assert_eq!(total(&reports::money(office.journal(), is_out).csv(true), "amount"), expected);
    }
    let standings: Vec<_> = office.clients.values().filter_map(Standing::of).collect();
    let owed = total(&standing::debtors(&standings, office.now, "UTC").csv(true), "owed");
    let of_clients: i64 =
        by_account.iter().filter(|(account, _)| account.starts_with("clients:")).map(|(_, sum)| sum).sum();
    assert_eq!(owed - total(&standing::refunds(&standings).csv(true), "due"), of_clients);

    for (sale, room) in office.rooms.iter().enumerate() {
        let paid = office.paid(sale);
        let billed = [A, B, C].map(|buyer| model.billed(office, sale, buyer));
        assert_eq!(total(&Export::Invoices(&paid).write(&room.sale), "total"), billed.iter().sum::<i64>());
        let bidders = Export::Bidders(&paid).write(&room.sale);
        assert_eq!(rows(&bidders).iter().map(|row| pence(row, "invoiced")).collect::<Vec<_>>(), billed);
        for (row, buyer) in rows(&bidders).iter().zip([A, B, C]) {
            let owes = pence(row, "owes");
            let balance = model.balance(office, buyer);
            assert!((balance.min(0)..=balance.max(0)).contains(&owes), "{owes} of {balance}");
        }
        for row in rows(&office.with_settlement(sale, |settlement| Export::Sellers(settlement).write(&room.sale))) {
            let lot: usize = row["lot"].parse().unwrap();
            assert_eq!(pence(&row, "due"), sellers_due(model.to_settle(sale, lot)));
            assert_eq!(
                !row["statement"].is_empty(),
                model.settled.get(&(sale, lot)) == Some(&model.to_settle(sale, lot))
            );
        }
    }
}

/// A new owner reads the same accounts from the logs.
pub fn replay(office: &Office) {
    for (id, log) in &office.logs {
        let mut replayed = Client::new(id.clone());
        log.iter().for_each(|record| replayed.apply(record));
        assert_eq!(replayed.account, office.clients[id].account);
    }
}
