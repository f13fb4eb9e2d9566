//! Processes talk only to their own cluster, and reach Redis with a password and over TLS.

use std::process::Command;

use serde_json::json;
use tokio::{io::AsyncWriteExt, net::TcpStream};

use gavel_cluster_tests::{Api, Cluster, Plan, Process, Role, Sale, Site, eventually, plain_lots};

async fn await_output(process: &Process, text: &str) {
    eventually(text, async || process.output(), |output| output.contains(text)).await;
}

#[tokio::test]
async fn a_link_with_another_secret_or_protocol_version_is_refused_by_name() {
    let mut cluster = Cluster::of_separate_nodes(Plan { workers: 0, ..Plan::ONE_OF_EACH }).await;
    cluster.plan.settings = &[("GAVEL_CLUSTER_SECRET", "the-secret-of-another-cluster")];
    cluster.start(Role::Gateway);
    await_output(cluster.processes.last().unwrap(), "a different GAVEL_CLUSTER_SECRET").await;
    assert_eq!(cluster.gateway(1).try_get("/readyz").await.unwrap().status, 503);

    let link = cluster.site.reserve_address();
    let mut shard = cluster.site.gavel("shard");
    shard.arg("--redis").arg(format!("unix://{}", cluster.site.path("data/redis/redis.sock").display()));
    let shard = cluster.site.start("shard", shard.arg("--link-port").arg(link.port().to_string()));
    await_output(&shard, "joined").await;
    let mut stream = TcpStream::connect(link).await.unwrap();
    stream.write_all(&[&b"GAVEL"[..], &999_u32.to_be_bytes(), &[0; 32]].concat()).await.unwrap();
    await_output(&shard, "protocol version 999").await;
}

#[tokio::test]
async fn a_cluster_runs_on_a_redis_that_needs_tls_and_a_password() {
    let mut site = Site::new().await;
    let (certificate, key) = site.certificate();
    let (redis_address, address) = (site.reserve_address(), site.reserve_address());
    let mut redis = Command::new("redis-server");
    redis.args("--port 0 --bind 127.0.0.1 --appendonly yes --appendfsync always --tls-auth-clients no".split(' '));
    redis.args(["--requirepass", "hush-hush", "--tls-port", &redis_address.port().to_string()]);
    redis.arg("--tls-cert-file").arg(&certificate).arg("--tls-key-file").arg(&key).arg("--dir").arg(site.path(""));
    let redis = site.start("redis", &mut redis);
    await_output(&redis, "Ready to accept").await;
    let mut up = |password: &str| {
        let mut up = site.up(address, "data");
        up.env("GAVEL_REDIS", format!("rediss://:{password}@{redis_address}")).env("SSL_CERT_FILE", &certificate);
        site.start("up", up.args(["--shards=1", "--gateways=1", "--workers=0"]))
    };

    let mut refused = up("a-wrong-guess");
    assert!(!refused.exit().await.success());
    assert!(refused.output().contains("refused the login") && !refused.output().contains("a-wrong-guess"));

    let (running, admin) = (up("hush-hush"), Api::admin(address));
    admin.await_status("/readyz", 200).await;
    let sale = Sale::draft(&admin, "private", json!({}), plain_lots(1)).await;
    let [bidder] = sale.bidders().await;
    sale.open().await;
    assert_eq!(sale.bid(&bidder, "1", json!({"id": "k", "amount": 100})).await["result"], "accepted");
    assert!(!running.output().contains("hush-hush"));
}
