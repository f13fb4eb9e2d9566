use nix::sys::signal::Signal;
use serde_json::json;
use tokio::net::TcpStream;

use super::{NO_WORKER, bidding::Bidding, kill, process};
use gavel_cluster_tests::{Cluster, Role, eventually};

/// A socket's messages are read in order, so the complaint shows that the bids before it are in the gateway's hands.
async fn await_read(bidding: &mut Bidding) {
    bidding.socket.send(json!({"type": "nonsense"})).await;
    bidding.socket.expect(json!({"type": "error"})).await;
}

#[tokio::test]
async fn a_killed_gateways_bidder_resends_through_another_and_gets_the_first_answers() {
    let mut cluster = Cluster::of_separate_nodes(NO_WORKER).await;
    let gateway = cluster.nodes(Role::Gateway).await[0].pid;
    cluster.start(Role::Gateway);
    cluster.gateway(1).await_status("/readyz", 200).await;
    let mut bidding = Bidding::begin(&cluster).await;
    let answered = bidding.round().await;

    // These reach the shard, but their answers never reach the bidder.
    cluster.redis_pid().freeze();
    bidding.offer().await;
    await_read(&mut bidding).await;
    kill(gateway).await;
    cluster.redis_pid().thaw();
    bidding.assert_untold();

    bidding.reconnect(bidding.sale.through(cluster.gateway(1))).await;
    bidding.resend(2).await;
    for ack in answered {
        assert_eq!(bidding.socket.ack(ack["id"].as_str().unwrap()).await, ack);
    }
    bidding.await_accepted().await;
    bidding.assert_whole().await;
}

#[tokio::test]
async fn a_draining_gateway_answers_the_bids_that_it_has_read_and_then_says_reconnect() {
    let mut cluster = Cluster::of_separate_nodes(NO_WORKER).await;
    let (gateway, shard) = (cluster.nodes(Role::Gateway).await[0].pid, cluster.nodes(Role::Shard).await[0].pid);
    let mut bidding = Bidding::begin(&cluster).await;

    shard.freeze();
    bidding.offer().await;
    await_read(&mut bidding).await;
    gateway.signal(Signal::SIGTERM);
    let is_refused = async || TcpStream::connect(cluster.addresses[0]).await.is_err();
    eventually("the gateway to stop listening", is_refused, |&is_refused| is_refused).await;
    bidding.assert_untold();
    shard.thaw();

    bidding.await_accepted().await;
    bidding.socket.expect(json!({"type": "close", "code": 1012})).await;
    assert!(process(&mut cluster, gateway).exit().await.success());
}
