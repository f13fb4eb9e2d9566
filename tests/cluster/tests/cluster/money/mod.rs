//! Accounts, sellers and the accountant's books. Amounts are in pence, written as `110_50` for £110.50.
#![expect(clippy::inconsistent_digit_grouping)]

mod bank;
mod counter;
mod defaulters;
mod examples;
mod identity;
mod journal;
mod keeping;
mod payments;
mod processes;
mod rehearsal;
mod reports;
mod roles;
mod sellers;
mod sellers_charges;

use std::collections::BTreeMap;

use serde_json::{Value, json};

use gavel_cluster_tests::{Api, Reply, Sale, Staff, pdf_text};

pub type Row = BTreeMap<String, String>;

/// A lot's catalogue fields, its buyer and its hammer price. One with no buyer is passed.
pub type Lot<'a> = (Value, &'a str, u64);

fn lot(buyer: &str, hammer: u64) -> Lot<'_> {
    (json!({}), buyer, hammer)
}

pub fn lot_of<'a>(seller: &str, buyer: &'a str, hammer: u64) -> Lot<'a> {
    (json!({"seller": seller}), buyer, hammer)
}

/// Holds a sale of lots 1, 2 and so on, and waits for each buyer's invoice. Buyers have paddles from 101, in the order
/// of their first lots. Unless `terms` says otherwise, the premium is 25% with 20% tax on it, and sellers pay 15%
/// commission, a fee of £5, 1% insurance and 20% tax.
pub async fn hold(api: &Api, id: &str, terms: Value, lots: &[Lot<'_>]) -> Sale {
    let usual = json!({
        "title": format!("The {id} sale"), "invoicing": "per_buyer", "premium": [{"from": 0, "percent": "25"}],
        "tax": {"scheme": "premium", "percent": "20"}, "commission_percent": "15",
        "seller_charges": {"tax_percent": "20", "lot_fee": 5_00, "insurance_percent": "1"},
    });
    let entries = lots.iter().zip(1..).map(|((fields, ..), n)| {
        with(json!({"lot": format!("{n}"), "title": format!("Vase {n}"), "start": 1}), fields.clone())
    });
    let (sale, mut buyers) = (Sale::draft(api, id, with(usual, terms), entries.collect()).await, BTreeMap::new());
    for &(_, buyer, _) in lots.iter().filter(|(_, buyer, _)| !buyer.is_empty()) {
        let email = buyer.chars().all(char::is_alphanumeric).then(|| format!("{buyer}@example.com"));
        buyers.insert(buyer, sale.register(json!([{"id": buyer, "name": buyer, "email": email}])).await.remove(0));
    }
    sale.open().await;
    for ((_, buyer, hammer), n) in lots.iter().zip(1..) {
        let (lot, bidder) = (format!("{n}"), buyers.get(buyer));
        if let Some(bidder) = bidder {
            assert_eq!(sale.bid(bidder, &lot, json!({"id": "bid", "amount": hammer})).await["result"], "accepted");
        }
        Staff::admin(&sale).on_lot(&lot, json!({"action": if bidder.is_some() { "hammer" } else { "pass" }})).await;
    }
    sale.await_end().await;
    documents(&sale, buyers.len()).await;
    sale
}

pub fn with(mut object: Value, fields: Value) -> Value {
    object.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    object
}

/// Waits until the sale has issued so many, and the accounts have them.
pub async fn documents(sale: &Sale, count: usize) -> Vec<Value> {
    sale.await_invoices(count).await;
    until_posted(&sale.api).await;
    sale.invoices().await
}

/// A report on the whole house waits for every account to hear what it has been sent.
pub async fn until_posted(api: &Api) {
    api.get("/v1/reports/payments").await;
}

/// The latest invoice that has the lot.
pub async fn invoice_of(sale: &Sale, lot: &str) -> Value {
    let has_lot = |it: &Value| it["kind"] == "invoice" && it["lots"].as_array().unwrap().contains(&lot.into());
    sale.invoices().await.into_iter().rfind(has_lot).unwrap()
}

pub async fn number_of(sale: &Sale, lot: &str) -> String {
    invoice_of(sale, lot).await["number"].as_str().unwrap().into()
}

pub async fn on_sale(sale: &Sale, action: &str) -> Value {
    Staff::admin(sale).on_sale(json!({"action": action})).await
}

async fn resell(sale: &Sale, lot: &str, paddle: u64, amount: u64) {
    Staff::admin(sale).on_lot(lot, json!({"action": "sell", "paddle": paddle, "amount": amount})).await;
}

/// Under a fresh id, unless it has one.
pub async fn try_on_client(api: &Api, client: &str, action: Value) -> Reply {
    let action = with(json!({"id": rand::random::<u64>().to_string()}), action);
    api.try_send(reqwest::Method::POST, &format!("/v1/clients/{client}/actions"), &action).await.unwrap()
}

pub async fn on_client(api: &Api, client: &str, action: Value) -> Value {
    try_on_client(api, client, action.clone()).await.expect_success(&action.to_string()).json()
}

fn payment(amount: u64) -> Value {
    json!({"action": "pay", "currency": "GBP", "amount": amount, "method": "card"})
}

pub fn in_full(invoice: &str, method: &str) -> Value {
    json!({"action": "pay", "invoice": invoice, "method": method})
}

fn refund(amount: u64) -> Value {
    json!({"action": "refund", "currency": "GBP", "amount": amount, "method": "cheque"})
}

/// Gives the entry's id.
pub async fn pay(api: &Api, client: &str, amount: u64) -> String {
    on_client(api, client, payment(amount)).await["entries"][0]["entry"].as_str().unwrap().into()
}

pub async fn set_bank(api: &Api, client: &str, account: &str) {
    let bank = json!({"bank": {"holder": format!("Holder {client}"), "account": account, "code": "20-00-00"}});
    api.put(&format!("/v1/clients/{client}/bank"), &bank).await;
}

pub async fn account(api: &Api, client: &str) -> Value {
    api.get(&format!("/v1/clients/{client}/account")).await
}

/// In pounds.
pub async fn balance(api: &Api, client: &str) -> i64 {
    let balances = account(api, client).await["balances"].take();
    balances
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["currency"] == "GBP")
        .map_or(0, |it| it["balance"].as_i64().unwrap())
}

/// These fields of each object in a list, named with commas between.
pub fn fields(list: &Value, names: &str) -> Value {
    let items = list.as_array().unwrap_or_else(|| panic!("{list} is not a list"));
    items.iter().map(|item| Value::from_iter(names.split(',').map(|name| item[name].clone()))).collect()
}

pub async fn report(api: &Api, name: &str, columns: &str) -> Value {
    fields(&api.list(&format!("/v1/reports/{name}")).await.into(), columns)
}

pub async fn download(api: &Api, path: &str) -> Vec<u8> {
    api.try_get(path).await.unwrap().expect_success(path).body
}

pub async fn paper(api: &Api, path: &str) -> String {
    pdf_text(&download(api, path).await)
}

/// These columns of each row of an export, with commas between.
pub async fn exported(api: &Api, path: &str, columns: &str) -> Vec<String> {
    let cells = |row: &Row| Vec::from_iter(columns.split(',').map(|name| row[name].as_str())).join(",");
    rows(&download(api, path).await).iter().map(cells).collect()
}

pub fn rows(csv: &[u8]) -> Vec<Row> {
    csv::Reader::from_reader(csv).deserialize().map(Result::unwrap).collect()
}

pub fn minor_units(amount: &str) -> i64 {
    amount.replace('.', "").parse().unwrap()
}

#[track_caller]
pub fn assert_says(text: &str, phrases: &[&str]) {
    let text = Vec::from_iter(text.split_whitespace()).join(" ");
    for phrase in phrases {
        assert!(text.contains(phrase), "{phrase:?} is not in: {text}");
    }
}
