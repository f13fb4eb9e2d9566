//! How long bidders wait while shards and gateways come and go.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use nix::sys::signal::Signal;
use serde_json::json;

use gavel_cluster_tests::{Cluster, Plan, Role, Sale, plain_lots};

use crate::traffic::Line;

const LOTS: usize = 10_000;
const ATTEMPTS: u64 = 1_000_000;
/// Enough to reach every partition. The first has the long history.
const PROBED_LOTS: usize = 400;
const WATCHED_FOR: Duration = Duration::from_secs(5);
const CROWD: usize = 6_000;

/// Each fault strikes the shard that owns every lot, so the long history is always among those that move.
pub async fn failover() {
    let mut cluster = Cluster::of_separate_nodes(Plan { workers: 0, ..Plan::ONE_OF_EACH }).await;
    let sale = Sale::draft(&cluster.admin(), "long", json!({"self_outbid": true}), plain_lots(LOTS)).await;
    let bidders = sale.bidders::<10>().await;
    sale.open().await;
    join_all(bidders.iter().map(async |it| Line::open(&sale, it).await.fill(1, 100, ATTEMPTS / 10).await)).await;

    let (mut line, mut amount) = (Line::open(&sale, &bidders[0]).await, ATTEMPTS);
    let mut report = async |event: &str| {
        let (began, mut longest) = (Instant::now(), Duration::ZERO);
        while began.elapsed() < WATCHED_FOR {
            amount += 1;
            longest = longest.max(line.round(1..=PROBED_LOTS, amount).await);
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        println!("{event}: the longest wait for an ack was {} ms", longest.as_millis());
    };
    report("no fault").await;
    let mut owner = cluster.nodes(Role::Shard).await[0].pid;
    for signal in [Signal::SIGKILL, Signal::SIGSTOP] {
        owner.signal(signal);
        owner = cluster.start(Role::Shard);
        report(signal.as_str()).await;
    }
    cluster.start(Role::Shard);
    report("a shard joins").await;
    owner.signal(Signal::SIGTERM);
    report("SIGTERM").await;
}

pub async fn reconnect() {
    let cluster = Cluster::of_separate_nodes(Plan { gateways: 2, workers: 0, ..Plan::ONE_OF_EACH }).await;
    let sale = Sale::draft(&cluster.admin(), "crowded", json!({}), plain_lots(1)).await;
    let crowd = sale.register((0..CROWD).map(|n| json!({"id": n.to_string(), "name": "Bidder"})).collect()).await;
    sale.open().await;

    // This gateway has not served the sale, so it must first load it.
    let (sale, began) = (sale.through(cluster.gateway(1)), Instant::now());
    let lines = join_all(crowd.iter().map(async |bidder| {
        let mut line = Line::open(&sale, bidder).await;
        line.ask(json!({"type": "watch", "lots": ["1"]}).to_string(), "lot").await;
        line
    }));
    println!(
        "{} bidders who connected at once all had the price in {} ms",
        lines.await.len(),
        began.elapsed().as_millis()
    );
}
