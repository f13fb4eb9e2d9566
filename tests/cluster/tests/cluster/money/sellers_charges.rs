//! Scales of commission, fees for unsold lots, expenses, discretion, and holding a seller back from a run.

use serde_json::json;

use super::*;
use gavel_cluster_tests::{Cluster, Plan, assert_conflict, assert_has, printed};

fn scale(whole: bool) -> Value {
    json!({"tiers": [{"from": 0, "percent": "20"}, {"from": 1_000_00, "percent": "10"}], "whole": whole, "minimum": 5_00})
}

async fn pay_in_full(api: &Api, client: &str) {
    pay(api, client, balance(api, client).await as u64).await;
}

#[tokio::test]
async fn commission_is_by_the_lots_scale_or_else_the_sellers_or_else_the_sales() {
    let cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    let api = &cluster.admin();
    api.post("/v1/clients", &json!([{"id": "tom", "name": "Tom", "seller_code": "V2", "commission_percent": "6"}]))
        .await;
    let lots = [
        lot_of("V1", "ann", 1_500_00),
        (json!({"seller": "V2", "commission": scale(true)}), "ann", 1_500_00),
        lot_of("V1", "ann", 20_00),
        lot_of("V1", "ann", 3_00),
        lot_of("V1", "", 0),
        lot_of("V2", "ann", 1_500_00),
    ];
    let sale = hold(api, "spring", json!({"commission": scale(false), "seller_charges": {}}), &lots).await;
    let mut commissions = exported(api, &sale.path("/sellers.csv"), "lot,commission").await;
    commissions.sort();
    assert_eq!(commissions, ["1,250.00", "2,150.00", "3,5.00", "4,3.00", "5,0.00", "6,90.00"]);

    pay_in_full(api, "ann").await;
    on_sale(&sale, "settle").await;
    assert_eq!([balance(api, "seller-V1").await, balance(api, "tom").await], [-1_265_00, -2_760_00]);
}

#[tokio::test]
async fn an_unsold_lot_bears_its_own_fee_and_one_whose_sale_fell_through_bears_none() {
    let cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    let api = &cluster.admin();
    api.post("/v1/clients", &json!([{"id": "sue", "name": "Sue", "email": "sue@example.com", "seller_code": "V1"}]))
        .await;
    let terms = json!({"commission_percent": "0", "seller_charges": {"lot_fee": 5_00, "unsold_fee": 2_00}});
    let lots = [lot_of("V1", "ann", 100_00), lot_of("V1", "", 0), lot_of("V1", "bob", 50_00)];
    let sale = hold(api, "spring", terms, &lots).await;
    Staff::admin(&sale).on_lot("3", json!({"action": "cancel_sale"})).await;
    let letter = cluster.take_letter("sue@example.com", "lot 3 has fallen through").await.text();
    assert!(!letter.contains("bob"), "{letter}");
    pay_in_full(api, "ann").await;
    on_sale(&sale, "settle").await;
    assert_eq!(exported(api, &sale.path("/sellers.csv"), "lot,due").await, ["1,95.00", "2,-2.00", "3,0.00"]);
    assert_eq!(balance(api, "sue").await, -93_00);
}

#[tokio::test]
async fn an_expense_goes_on_the_next_statement_once_and_its_cancellation_on_the_one_after() {
    let cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    let api = &cluster.admin();
    let terms = json!({"commission_percent": "0", "seller_charges": {"tax_percent": "20"}});
    let sale = hold(api, "spring", terms, &[lot_of("V1", "ann", 500_00)]).await;
    let carriage =
        json!({"id": "van", "action": "expense", "sale": "spring", "amount": 40_00, "description": "Carriage"});
    assert_conflict(&try_on_client(api, "ann", carriage.clone()).await, "unknown_seller");
    for _ in 0..2 {
        on_client(api, "seller-V1", carriage.clone()).await;
    }
    printed(&cluster, "gavel seller expense spring seller-V1 10 Framing --tax-percent 0").await;
    pay_in_full(api, "ann").await;
    assert_eq!(on_sale(&sale, "settle").await["statements"], json!(["STMT-1"]));
    assert_says(&paper(api, "/v1/invoices/STMT-1/pdf").await, &["Carriage", "Framing", "Sum due to you £442.00"]);
    assert_eq!(on_sale(&sale, "settle").await["statements"], json!([]));

    let expenses = api.get(&sale.path("/settlement")).await["sellers"][0]["expenses"].take();
    on_client(api, "seller-V1", json!({"action": "cancel_expense", "expense": expenses[0]["expense"]})).await;
    assert_eq!(on_sale(&sale, "settle").await["statements"], json!(["STMT-2"]));
    assert_eq!(balance(api, "seller-V1").await, -490_00);
    let journal = exported(api, "/v1/journal.csv", "account,amount").await;
    let income = journal.iter().filter_map(|row| row.strip_prefix("income:sellers-expenses,"));
    assert_eq!(income.map(minor_units).sum::<i64>(), -10_00);
}

#[tokio::test]
async fn a_seller_who_is_held_back_is_paid_in_a_later_run_and_the_first_file_stays() {
    let cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    let api = &cluster.admin();
    let sale = hold(api, "spring", json!({}), &[lot_of("V1", "ann", 100_00), lot_of("V2", "ann", 200_00)]).await;
    pay_in_full(api, "ann").await;
    set_bank(api, "seller-V1", "11111111").await;
    set_bank(api, "seller-V2", "22222222").await;
    on_sale(&sale, "settle").await;
    sale.act(json!({"id": "first", "action": "pay_out", "hold": ["seller-V2"]})).await;
    let file =
        async |run| String::from_utf8(download(api, &sale.path(&format!("/payouts.csv?id={run}"))).await).unwrap();
    let first = file("first").await;
    assert!(first.contains("11111111") && !first.contains("22222222"), "{first}");
    sale.act(json!({"id": "second", "action": "pay_out"})).await;
    let second = file("second").await;
    assert!(second.contains("22222222") && !second.contains("11111111"), "{second}");
    assert_eq!(file("first").await, first);

    let bound = paper(api, "/v1/invoices.pdf?numbers=STMT-2,INV-1").await;
    assert!(bound.find("STMT-2").unwrap() < bound.find("INV-1").unwrap() && !bound.contains("STMT-1"), "{bound}");
}

#[tokio::test]
async fn discretion_lets_the_hammer_fall_so_far_below_the_reserve_and_is_never_public() {
    let cluster = Cluster::up(Plan { workers: 0, ..Plan::ONE_OF_EACH }).await;
    let lot = |lot| json!({"lot": lot, "title": "Urn", "start": 1, "reserve": 100_00, "discretion_percent": "10"});
    let sale = Sale::draft(&cluster.admin(), "spring", json!({}), json!([lot("1"), lot("2")])).await;
    let [bidder] = sale.bidders().await;
    sale.open().await;
    let clerk = Staff::clerk(&sale, "Clerk").await;
    assert_has(
        &sale.api.get(&sale.path("/book")).await["items"][0],
        json!({"discretion_percent": "10", "lowest": 90_00}),
    );
    sale.bid(&bidder, "1", json!({"id": "a", "amount": 90_00})).await;
    sale.bid(&bidder, "2", json!({"id": "b", "amount": 89_99})).await;
    assert_has(&clerk.on_lot("1", json!({"action": "hammer"})).await, json!({"state": "sold", "price": 90_00}));
    assert_eq!(clerk.try_on_lot("2", json!({"action": "hammer"})).await.status, 409);
    for path in ["/lots", "/lots/2", "/catalogue"] {
        let shown = sale.api_of(&bidder).try_get(&sale.path(path)).await.unwrap().text();
        assert!(!shown.contains("discretion"), "{shown}");
    }
    let exported = printed(&cluster, "gavel audit export spring").await;
    let head = exported.split_whitespace().next_back().unwrap();
    printed(&cluster, &format!("gavel audit verify spring.trail.jsonl --head {head}")).await;
}
