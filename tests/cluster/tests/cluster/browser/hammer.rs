//! The clerk's keys, and the changes that cross them.

use serde_json::json;

use super::{Browser, NO_WORKER, Screen, bid_elsewhere, clerks_link, open_sale, take_turn, vases};
use gavel_cluster_tests::{Cluster, Staff, assert_has};

#[tokio::test]
async fn the_hammer_does_not_fall_on_a_bid_that_the_clerk_has_not_seen() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let sale = open_sale(&cluster, json!({"format": "clerked"}), vases(1)).await;
    let [early, late] = sale.bidders().await;
    sale.act(json!({"id": "start", "action": "start"})).await;
    let clerk = Browser::start(&mut cluster, Screen::Desktop).await;
    clerk.visit(&clerks_link(&sale, "Rostrum").await).await;
    clerk.await_text("#price", "No bid").await;
    bid_elsewhere(&sale, &early, "1", 10_000).await;
    clerk.await_text("#leader", "Online bid leads · paddle 101").await;

    clerk.probe("holdActions", json!([])).await;
    clerk.press("h").await;
    clerk.await_probe("actionsSent", json!([]), |sent| sent == 1).await;
    bid_elsewhere(&sale, &late, "1", 11_000).await;
    clerk.probe("releaseActions", json!([])).await;
    clerk.await_text("#message.refusal", "The lot changed").await;
    assert_has(&sale.lot("1").await, json!({"state": "open", "leader": late.paddle}));

    clerk.await_text("#price", "£110").await;
    clerk.press("h").await;
    clerk.await_text("#leader", "Sold to paddle 102").await;
}

#[tokio::test]
async fn an_amount_typed_for_one_lot_is_not_bid_on_the_next() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let sale = open_sale(&cluster, json!({"format": "clerked"}), vases(2)).await;
    sale.act(json!({"id": "start", "action": "start"})).await;
    let clerk = Browser::start(&mut cluster, Screen::Desktop).await;
    clerk.visit(&clerks_link(&sale, "Rostrum").await).await;
    clerk.await_text("#price", "No bid").await;

    clerk.press("a1250").await;
    Staff::admin(&sale).on_lot("1", json!({"action": "pass"})).await;
    sale.act(json!({"id": "next", "action": "next"})).await;
    clerk.await_text("#lot-title", "Vase 2").await;
    clerk.press("b").await;
    clerk.await_text("#message", "typed for lot 1").await;
    assert!(sale.attempts("2").await.is_empty());
}
