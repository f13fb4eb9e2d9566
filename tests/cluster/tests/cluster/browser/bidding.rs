//! What the bidder's page sends is what the person saw.

use serde_json::json;

use super::{NO_WORKER, bid, bid_elsewhere, open_sale, phone_of, review, take_turn, vases};
use gavel_cluster_tests::{Cluster, Staff, assert_has};

#[tokio::test]
async fn a_bid_that_is_overtaken_during_its_review_is_sent_as_seen_and_leaves_the_button_free() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let terms = json!({"premium": [{"from": 0, "percent": "15"}], "tax": {"scheme": "standard", "percent": "20"}});
    let sale = open_sale(&cluster, terms, vases(1)).await;
    let [bidder, rival] = sale.bidders().await;
    let phone = phone_of(&bidder, &mut cluster, &sale).await;

    review(&phone, "£100").await;
    phone.await_text("#cost", "premium £15.00 Tax at 20% £23.00 Total if you win £138.00").await;
    bid_elsewhere(&sale, &rival, "1", 50_000).await;
    phone.await_text("#price", "£500").await;
    phone.click("#confirm").await;
    phone.await_text("#notice", "£100 on lot 1 was refused").await;
    assert_has(&sale.attempts("1").await[1], json!({"paddle": bidder.paddle, "amount": 10_000, "reason": "too_low"}));

    bid(&phone, "£510").await;
    phone.await_text("#standing", "You are leading").await;
    assert_has(&sale.lot("1").await, json!({"leader": bidder.paddle, "price": 51_000}));
}

#[tokio::test]
async fn a_maximum_answers_a_rival_and_is_remembered_after_a_reload() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let sale = open_sale(&cluster, json!({}), vases(1)).await;
    let [bidder, rival] = sale.bidders().await;
    let phone = phone_of(&bidder, &mut cluster, &sale).await;

    phone.fill("#maximum", "1,200").await;
    phone.click("#leave-maximum").await;
    phone.await_text("#confirm", "£1,200").await;
    phone.click("#confirm").await;
    phone.await_text("#standing", "You are leading").await;
    assert_has(&sale.bid(&rival, "1", json!({"id": "low", "amount": 30_000})).await, json!({"result": "outbid"}));
    phone.await_text("#price", "£310").await;

    phone.reload().await;
    phone.await_text("#standing", "You are leading, with a maximum of £1,200").await;
    bid_elsewhere(&sale, &rival, "1", 130_000).await;
    phone.await_text("#standing", "You are outbid").await;
}

#[tokio::test]
async fn a_winner_is_told_though_the_next_lot_is_called_at_once() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let sale = open_sale(&cluster, json!({"format": "clerked"}), vases(2)).await;
    let [bidder] = sale.bidders().await;
    sale.act(json!({"id": "start", "action": "start"})).await;
    let phone = phone_of(&bidder, &mut cluster, &sale).await;
    bid(&phone, "£100").await;
    phone.await_text("#standing", "You are leading").await;

    Staff::admin(&sale).on_lot("1", json!({"action": "hammer"})).await;
    phone.await_text("#standing", "You won").await;
    sale.act(json!({"id": "next", "action": "next"})).await;
    phone.await_text("#elsewhere", "You won lot 1").await;
}
