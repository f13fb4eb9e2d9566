//! What dashboards and load balancers rely on.

use nix::sys::signal::Signal;
use serde_json::json;

use crate::harness::{Cluster, Plan, Role, Sale, eventually, plain_lots};

#[tokio::test]
async fn every_published_metric_is_served_and_moves_with_a_sale() {
    let cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    let terms = json!({"format": "live", "countdown_ms": 500});
    let sale = Sale::draft(&cluster.admin(), "measured", terms, plain_lots(1)).await;
    let [bidder] = sale.bidders().await;
    sale.open().await;
    let mut socket = sale.join(Some(&bidder)).await;
    socket.bid("too-early", "1", 100).await;
    sale.bid(&bidder, "1", json!({"id": "absentee", "amount": 100, "max": true})).await;
    sale.act(json!({"id": "start", "action": "start"})).await;
    sale.await_invoices(1).await;

    let of_every_loop = ["gavel_loop_lag_seconds_count", "gavel_loop_busy_seconds_total"];
    let rising = Role::ALL.into_iter().flat_map(|role| of_every_loop.map(|series| (role, series))).chain([
        (Role::Shard, "gavel_commit_seconds_count"),
        (Role::Shard, "gavel_close_lateness_seconds_count"),
        (Role::Gateway, "gavel_bid_ack_seconds_count"),
        (Role::Gateway, "gavel_fanout_seconds_count"),
        (Role::Worker, "gavel_invoice_render_seconds_count"),
    ]);
    for (role, series) in rising {
        eventually(series, async || cluster.total(role, series).await, |&total| total > 0.0).await;
    }
    let exact = [
        (Role::Shard, r#"gavel_bids_total{result="accepted"}"#, 1.0),
        (Role::Shard, r#"gavel_bids_total{result="rejected"}"#, 1.0),
        (Role::Shard, "gavel_partitions_owned", 64.0),
        (Role::Shard, "gavel_lots_open", 0.0),
        (Role::Shard, "gavel_invoice_queue_depth", 0.0),
        (Role::Shard, "gavel_invoices_owed", 0.0),
        (Role::Gateway, "gavel_connections", 1.0),
    ];
    for (role, series, expected) in exact {
        cluster.await_total(role, series, expected).await;
    }
    drop(socket);
    cluster.await_total(Role::Gateway, "gavel_connections", 0.0).await;

    for role in Role::ALL {
        for series in cluster.metrics(role).await[0].0.keys() {
            assert!(["{lot=", ",lot=", "paddle=", "bidder="].iter().all(|label| !series.contains(label)), "{series}");
        }
    }
    assert_eq!(cluster.admin().try_get("/metrics").await.unwrap().status, 404, "metrics are not for the public port");
}

#[tokio::test]
async fn a_gateway_is_ready_only_while_a_bid_could_be_decided_and_saved() {
    let mut cluster = Cluster::of_separate_nodes(Plan { workers: 0, ..Plan::ONE_OF_EACH }).await;
    let public = cluster.admin().with_token(None);

    cluster.nodes(Role::Shard).await[0].pid.signal(Signal::SIGTERM);
    public.await_status("/readyz", 503).await;
    assert_eq!(public.try_get("/healthz").await.unwrap().status, 200);
    cluster.start(Role::Shard);
    public.await_status("/readyz", 200).await;

    cluster.redis_pid().kill();
    public.await_status("/readyz", 503).await;
    assert_eq!(public.try_get("/healthz").await.unwrap().status, 200);
    cluster.start_redis().await;
    public.await_status("/readyz", 200).await;
}
