//! Goods in the house's care. Amounts are in pence, written as `110_50` for £110.50.
#![expect(clippy::inconsistent_digit_grouping)]

mod consignor;
mod intake;
mod keeping;
mod offering;
mod papers;

use serde_json::{Value, json};

use crate::money::{assert_says, fields, on_client, paper, with};
use gavel_cluster_tests::{Api, Cluster, Plan, Reply, Sale, Staff, assert_conflict, assert_has};

/// For a house that has issued no document.
pub const RESTORE: &str =
    "rm -rf data; gavel restore house.zip --data data --next-invoice 1 --next-credit-note 1 --next-statement 1";

/// With the sellers Sue and Tom.
pub async fn house() -> (Cluster, Api) {
    let cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    let api = cluster.admin();
    let sellers = json!([
        {"id": "sue", "name": "Sue Seller", "email": "sue@example.com", "address": "3 Mill Lane"},
        {"id": "tom", "name": "Tom Trade"},
    ]);
    api.post("/v1/clients", &sellers).await;
    (cluster, api)
}

/// Gives the items' numbers. Each is estimated at £100 to £150.
pub async fn consign<const N: usize>(api: &Api, seller: &str, titles: [&str; N]) -> [String; N] {
    let items =
        titles.map(|it| json!({"title": it, "estimate_low": 100_00, "estimate_high": 150_00, "location": "Bay 1"}));
    let request =
        json!({"id": rand::random::<u64>().to_string(), "seller": seller, "currency": "GBP", "items": items[..]});
    let reply = api.post("/v1/consignments", &request).await;
    std::array::from_fn(|index| reply["items"][index]["item"].as_str().unwrap().into())
}

/// Ann has paddle 101 in it.
pub async fn draft(api: &Api, id: &str) -> Sale {
    let terms = json!({"title": format!("The {id} sale"), "increments": "saleroom", "commission_percent": "10"});
    let sale = Sale::draft(api, id, terms, json!([])).await;
    sale.register(json!([{"id": "ann", "name": "Ann Buyer", "email": "ann@example.com"}])).await;
    sale
}

async fn try_on(api: &Api, items: &[&str], action: Value) -> Reply {
    let action = with(json!({"id": rand::random::<u64>().to_string(), "items": items}), action);
    api.try_send(reqwest::Method::POST, "/v1/items/actions", &action).await.unwrap()
}

async fn on(api: &Api, items: &[&str], action: Value) -> Value {
    try_on(api, items, action).await.expect_success("an action on items").json()
}

fn allocate(sale: &Sale) -> Value {
    json!({"action": "allocate", "sale": sale.id})
}

/// An open sale of these items, as lots 1, 2 and so on.
pub async fn sale_of(api: &Api, id: &str, items: &[&str]) -> Sale {
    let sale = draft(api, id).await;
    on(api, items, allocate(&sale)).await;
    Staff::admin(&sale).on_sale(json!({"action": "number_lots"})).await;
    sale.open().await;
    sale
}

async fn on_lot(sale: &Sale, lot: &str, action: &str) {
    Staff::admin(sale).on_lot(lot, json!({"action": action})).await;
}

fn after_sale() -> Value {
    json!({"action": "sell", "paddle": 101, "amount": 120_00})
}

/// To Ann, for £120.
pub async fn sell(sale: &Sale, lot: &str) {
    let staff = Staff::admin(sale);
    staff.on_lot(lot, json!({"action": "floor_bid", "paddle": 101, "amount": 120_00})).await;
    staff.on_lot(lot, json!({"action": "hammer"})).await;
}

async fn item(api: &Api, number: &str) -> Value {
    api.get(&format!("/v1/items/{number}")).await
}

pub async fn state(api: &Api, number: &str) -> Value {
    item(api, number).await["state"].take()
}

async fn found(api: &Api, query: &str) -> Vec<String> {
    let items = api.list(&format!("/v1/items?{query}")).await;
    let mut numbers: Vec<String> = items.iter().map(|item| item["item"].as_str().unwrap().into()).collect();
    numbers.sort();
    numbers
}
