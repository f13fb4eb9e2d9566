//! The office's home, and its one search.
#![expect(clippy::inconsistent_digit_grouping)]

use serde_json::{Value, json};

use crate::{
    money::{fields, hold, lot_of, on_sale, pay},
    people::member,
    stock::{consign, draft, house},
};
use gavel_cluster_tests::{Api, assert_has};

#[tokio::test]
async fn today_counts_the_work_that_waits() {
    let (_cluster, api) = house().await;
    let sale = hold(&api, "spring", json!({}), &[lot_of("V1", "ann", 100_00), lot_of("V1", "bob", 200_00)]).await;
    consign(&api, "sue", ["Urn", "Jug"]).await;
    draft(&api, "summer").await;
    pay(&api, "ann", 130_00).await;
    let today = api.get("/v1/today").await;
    assert_has(
        &today,
        json!({"unpaid": [{"currency": "GBP", "amount": 260_00, "count": 1}], "in_stock": 2, "sellers_due": []}),
    );
    assert_eq!(fields(&today["sales"], "sale,bidders"), json!([["summer", 1]]));
    assert_eq!(fields(&today["to_settle"], "sale,lots"), json!([["spring", 2]]));

    on_sale(&sale, "settle").await;
    let due = json!([{"currency": "GBP", "amount": 74_80, "count": 1}]);
    let today = api.get("/v1/today").await;
    assert_eq!([&today["sellers_due"], &today["to_settle"][0]["lots"]], [&due, &json!(1)]);
}

async fn hits(api: &Api, text: &str) -> Value {
    fields(&api.get(&format!("/v1/search?q={text}")).await["items"], "kind,title")
}

#[tokio::test]
async fn one_search_finds_each_kind_and_a_bookkeeper_finds_no_stock() {
    let (_cluster, api) = house().await;
    hold(&api, "spring", json!({}), &[lot_of("V1", "ann", 100_00)]).await;
    consign(&api, "sue", ["Oak chest"]).await;
    assert_eq!(hits(&api, "inv-1").await, json!([["invoice", "INV-1"]]));
    assert_eq!(hits(&api, "101").await, json!([["paddle", "Paddle 101: ann"]]));
    assert_eq!(hits(&api, "1").await[0], json!(["lot", "Lot 1: Vase 1"]));
    assert_eq!(hits(&api, "trade").await, json!([["client", "Tom Trade"]]));
    for (text, kind) in
        [("C1-1", "item"), ("chest", "item"), ("C1", "consignment"), ("vase", "lot"), ("spring", "sale")]
    {
        let found = hits(&api, text).await;
        assert!(found.as_array().unwrap().iter().any(|hit| hit[0] == kind), "{text}: {found}");
    }
    assert_eq!(hits(&member(&api, "bo", "bookkeeper").await, "chest").await, json!([]));
}
