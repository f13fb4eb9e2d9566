//! The journal as balanced postings, for a spreadsheet or for hledger.

use std::{borrow::Cow, fmt::Write};

use gavel_proto::{
    Amount,
    journal::{EntryColumns, JournalEntry, LedgerAccount},
};

use crate::{exports::guard, table};

pub fn csv(entries: impl Iterator<Item = JournalEntry>) -> Vec<u8> {
    let mut writer = table::writer(true);
    let header = "entry,date,kind,account,amount,currency,client,sale,document,method,reference";
    writer.write_record(header.split(',')).expect("a vector takes any row");
    for entry in entries {
        let id = guard(&entry.id.to_string());
        let client = guard(entry.id.client.as_str());
        let EntryColumns { sale, document, method, reference, .. } = entry.columns();
        let sale = sale.map(|sale| guard(sale.as_str())).unwrap_or_default();
        let [document, method, reference] =
            [document, method, reference].map(|text| text.map(|text| guard(text)).unwrap_or_default());
        for (account, amount) in postings(&entry) {
            let kind = entry.kind().name();
            let amount = entry.currency.plain(amount);
            let currency = entry.currency.code();
            let row: [&str; _] =
                [&id, &entry.date, kind, &account, &amount, currency, &client, &sale, &document, &method, &reference];
            writer.write_record(row).expect("each row is as long as its header");
        }
    }
    writer.into_inner().expect("a vector takes any row")
}

pub fn ledger(entries: impl Iterator<Item = JournalEntry>) -> Vec<u8> {
    // Without it, 1.000 dinars could be read as a thousand.
    let mut text = String::from("decimal-mark .\n");
    for entry in entries {
        _ = write!(text, "\n{} {}", entry.date, entry.kind().name());
        let columns = entry.columns();
        if let Some(number) = columns.document {
            _ = write!(text, " {}", escaped(number));
        }
        _ = write!(text, "  ; entry:{}:{}", escaped(entry.id.client.as_str()), entry.id.number);
        if let Some(sale) = columns.sale {
            _ = write!(text, ", sale:{sale}");
        }
        if let Some(reference) = columns.reference {
            _ = write!(text, ", reference:{}", escaped(reference));
        }
        for (account, amount) in postings(&entry) {
            _ = write!(text, "\n    {account}  {} {}", entry.currency.plain(amount), entry.currency.code());
        }
        text.push('\n');
    }
    text.into_bytes()
}

/// The client's first. A debit is positive.
fn postings(entry: &JournalEntry) -> impl Iterator<Item = (Cow<'static, str>, Amount)> {
    let others = entry.postings.iter().filter(|(_, amount)| *amount != Amount::ZERO);
    let own = (format!("clients:{}", escaped(entry.id.client.as_str())).into(), entry.amount);
    [own].into_iter().chain(others.map(|(account, amount)| (account_name(entry, account), *amount)))
}

fn account_name(entry: &JournalEntry, account: &LedgerAccount) -> Cow<'static, str> {
    match account {
        LedgerAccount::Hammer => {
            format!("liabilities:sellers:{}", entry.columns().sale.map_or("", |sale| sale.as_str())).into()
        }
        LedgerAccount::Premium => "income:premium".into(),
        LedgerAccount::Charges => "income:charges".into(),
        LedgerAccount::Commission => "income:commission".into(),
        LedgerAccount::Fees => "income:lot-fees".into(),
        LedgerAccount::Insurance => "income:insurance".into(),
        LedgerAccount::Expenses => "income:sellers-expenses".into(),
        LedgerAccount::Royalty(_) => "liabilities:royalties".into(),
        LedgerAccount::Tax { basis, percent, .. } => format!("liabilities:tax:{}:{percent}", basis.name()).into(),
        LedgerAccount::Money => format!("assets:money:{}", escaped(&method(entry))).into(),
        LedgerAccount::Transfers => "equity:transfers".into(),
        LedgerAccount::BeforeUpgrade => "equity:before-upgrade".into(),
        LedgerAccount::Suspense => "equity:suspense".into(),
    }
}

/// Staff type it, so "Card" and "card" are one.
pub(crate) fn method(entry: &JournalEntry) -> String {
    entry.columns().method.map(|method| method.trim().to_lowercase()).unwrap_or_default()
}

/// As in a URL, wherever hledger would read a character as syntax or two names as one.
fn escaped(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut before = ' ';
    for (place, character) in text.char_indices() {
        let is_inner_space = character == ' ' && before != ' ' && place + 1 < text.len();
        if !is_inner_space && (character.is_whitespace() || character.is_control() || "%:;,|".contains(character)) {
            character.encode_utf8(&mut [0; 4]).bytes().for_each(|byte| _ = write!(plain, "%{byte:02X}"));
        } else {
            plain.push(character);
        }
        before = character;
    }
    plain
}
