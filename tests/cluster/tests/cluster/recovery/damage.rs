use redis::Cmd;
use reqwest::Method;
use serde_json::json;

use super::{NO_WORKER, bidding::Bidding, redis, stop};
use gavel_cluster_tests::{Cluster, Role, assert_has};

fn with_a_flipped_bit(mut bytes: Vec<u8>) -> Vec<u8> {
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    bytes
}

#[tokio::test]
async fn a_damaged_block_is_reported_stops_only_its_lot_is_never_a_price_and_can_be_withdrawn() {
    const LOG: &str = "gavel:log:evening/1";
    let mut cluster = Cluster::of_separate_nodes(NO_WORKER).await;
    let Bidding { sale, bidder, mut socket, .. } = Bidding::begin(&cluster).await;
    let (before, shard) = (sale.lot("1").await, cluster.nodes(Role::Shard).await[0].pid);
    socket.expect(json!({"type": "lot", "lot": "1", "seq": before["seq"]})).await;

    // The newest block: a reader that stopped short of it would find a lower price and call it sound.
    let block = with_a_flipped_bit(redis(&cluster, &Cmd::lindex(LOG, -1)).await);
    redis::<()>(&cluster, &Cmd::lset(LOG, -1, block)).await;
    let successor = cluster.start(Role::Shard);
    cluster.plan.shards = 2;
    cluster.settle().await;
    stop(&mut cluster, shard).await;

    assert_has(&socket.bid("stopped", "1", 500).await, json!({"result": "retry", "reason": "damaged"}));
    for lot in (2..=12).map(|lot| lot.to_string()) {
        assert_has(&socket.bid(&lot, &lot, 500).await, json!({"result": "accepted"}));
    }
    cluster.await_total(Role::Shard, "gavel_logs_damaged", 1.0).await;
    let log = super::process(&mut cluster, successor).output();
    assert!(log.lines().any(|line| line.contains("evening/1") && line.contains("is damaged")), "{log}");
    assert_eq!(sale.lot("1").await["price"], before["price"]);
    assert_eq!(socket.seen(json!({"type": "lot", "lot": "1"})).last().unwrap()["price"], before["price"]);
    let sound = sale.api.get(&sale.path("/lots/1/bids")).await;
    let rest = sale.path(&format!("/lots/1/bids?after={}", sound["next"].as_str().expect("the history goes on")));
    assert_has(&sale.api.try_get(&rest).await.unwrap().json()["error"], json!({"code": "damaged"}));

    let actions = sale.path("/lots/1/actions");
    let hammer = sale.api.try_send(Method::POST, &actions, &json!({"id": "h", "action": "hammer"})).await.unwrap();
    assert_has(&hammer.json()["error"], json!({"code": "damaged"}));
    sale.api.post(&actions, &json!({"id": "w", "action": "withdraw"})).await;
    let withdrawn = socket.expect(json!({"type": "lot", "lot": "1", "state": "withdrawn"})).await;
    assert!(withdrawn["seq"].as_u64() > before["seq"].as_u64());
    assert_has(&sale.bid(&bidder, "1", json!({"id": "late", "amount": 500})).await, json!({"reason": "closed"}));
    cluster.await_total(Role::Shard, "gavel_logs_damaged", 0.0).await;
}

#[tokio::test]
async fn a_damaged_summary_shows_no_price_until_the_next_bid_writes_it_again() {
    const SUMMARIES: &str = "gavel:summaries:evening";
    let cluster = Cluster::of_separate_nodes(NO_WORKER).await;
    let mut bidding = Bidding::begin(&cluster).await;
    let summary = with_a_flipped_bit(redis(&cluster, &Cmd::hget(SUMMARIES, "1")).await);
    redis::<()>(&cluster, &Cmd::hset(SUMMARIES, "1", summary)).await;

    let lots = bidding.sale.lots().await;
    assert_eq!((&lots[0]["state"], lots[0]["price"].as_u64()), (&json!("damaged"), None));
    assert_has(&lots[1], json!({"state": "open", "price": 102}));
    bidding.assert_whole().await;
    assert_has(&bidding.sale.lot("1").await, json!({"state": "open", "price": 105}));
}
