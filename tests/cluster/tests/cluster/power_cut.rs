//! A bid that anyone was told of is on disk.

use std::cell::RefCell;

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};

use gavel_cluster_tests::{Cluster, Plan, Sale, assert_has, eventually, plain_lots};

const LOTS: usize = 8;
/// Fewer than the 32 that are remembered for each bidder, even with one more saved but not answered.
const REPEATED_ON_EACH_LOT: usize = 30;

#[tokio::test]
async fn after_kill_9_of_everything_each_acknowledged_bid_stands_and_its_id_gets_the_same_answer() {
    let mut cluster = Cluster::up(Plan { shards: 2, ..Plan::ONE_OF_EACH }).await;
    let sale = Sale::draft(&cluster.admin(), "cut", json!({}), plain_lots(LOTS)).await;
    let bidders = sale.bidders::<2>().await;
    sale.open().await;

    // Every third bid is too low, because a refusal must be remembered as well.
    let bid = |turn: usize| json!({"id": turn.to_string(), "amount": if turn % 3 == 2 { 1 } else { 100 + turn }});
    let bidder = |turn: usize| &bidders[turn % 3 % 2];
    let acks: [RefCell<Vec<Value>>; LOTS] = Default::default();
    let bidding = join_all(acks.iter().zip(1..).map(async |(acks, lot)| {
        let path = sale.path(&format!("/lots/{lot}/bids"));
        for turn in 0.. {
            let Ok(reply) = sale.api_of(bidder(turn)).try_send(Method::POST, &path, &bid(turn)).await else { break };
            acks.borrow_mut().push(reply.expect_success(&path).json());
        }
    }));
    let cutting = async {
        let fewest = async || acks.iter().map(|acks| acks.borrow().len()).min();
        eventually("bids on every lot", fewest, |&fewest| fewest >= Some(20)).await;
        cluster.cut_power().await;
    };
    tokio::join!(bidding, cutting);
    cluster.run_up().await;

    let sale = sale.through(cluster.admin());
    for (acks, lot) in acks.map(RefCell::into_inner).iter().zip((1..).map(|lot| lot.to_string())) {
        let (attempts, state) = (sale.attempts(&lot).await, sale.lot(&lot).await);
        assert!((acks.len()..=acks.len() + 1).contains(&attempts.len()), "{} acks but {attempts:?}", acks.len());
        for (attempt, ack) in attempts.iter().zip(acks) {
            assert_has(attempt, json!({"id": ack["id"], "amount": ack["amount"], "result": ack["result"]}));
        }
        let best = attempts.iter().rfind(|attempt| attempt["result"] == "accepted").unwrap();
        assert_has(&state, json!({"state": "open", "price": best["amount"], "leader": best["paddle"]}));
        assert!(state["seq"].as_u64() >= acks.last().unwrap()["seq"].as_u64());

        for (turn, ack) in acks.iter().enumerate().rev().take(REPEATED_ON_EACH_LOT) {
            assert_eq!(&sale.bid(bidder(turn), &lot, bid(turn)).await, ack);
        }
        assert_eq!((sale.attempts(&lot).await, sale.lot(&lot).await), (attempts, state));
    }
}
