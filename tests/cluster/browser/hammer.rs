//! The clerk's hammer and a bid that crosses it.

use serde_json::json;

use super::{Browser, NO_WORKER, Screen, bid_elsewhere, clerks_link, open_sale, take_turn, vases};
use crate::harness::{Cluster, assert_has};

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
    clerk.await_probe("count", json!(["#message.refusal"]), |refusals| refusals == 1).await;
    assert_has(&sale.lot("1").await, json!({"state": "open", "leader": late.paddle}));

    clerk.await_text("#price", "£110").await;
    clerk.press("h").await;
    clerk.await_text("#leader", "Sold to paddle 102").await;
}
