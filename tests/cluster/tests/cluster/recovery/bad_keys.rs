//! Another program has written to Gavel's keys, or the ACL denies a command.

use gavel_cluster_tests::{
    Cluster, Metrics, Plan, Role, Sale, Staff, assert_has, complaint, eventually, plain_lots, printed,
};
use redis::Cmd;
use serde_json::json;

use super::{NO_WORKER, bidding::Bidding, redis};

/// Leaves a string under the key, and what was there under another.
async fn overwrite(cluster: &Cluster, key: &str) {
    let script = "redis.pcall('RENAME', ARGV[1], 'aside:' .. ARGV[1]) redis.call('SET', ARGV[1], 'foreign')";
    redis(cluster, redis::cmd("EVAL").arg(script).arg(0).arg(key)).await
}

async fn put_back(cluster: &Cluster, key: &str) {
    let script = "redis.call('DEL', ARGV[1]) redis.pcall('RENAME', 'aside:' .. ARGV[1], ARGV[1])";
    redis(cluster, redis::cmd("EVAL").arg(script).arg(0).arg(key)).await
}

#[tokio::test]
async fn a_log_of_the_wrong_type_stops_only_its_lot_and_every_bid_that_was_accepted_is_saved() {
    let cluster = Cluster::of_separate_nodes(Plan { shards: 2, ..NO_WORKER }).await;
    let mut bidding = Bidding::begin(&cluster).await;
    overwrite(&cluster, "gavel:log:evening/5").await;
    bidding.offer().await;
    for lot in (1..=12).map(|lot| lot.to_string()) {
        for amount in 103..106 {
            let expected = if lot == "5" {
                json!({"result": "retry", "reason": "damaged"})
            } else {
                json!({"result": "accepted"})
            };
            assert_has(&bidding.socket.ack(&format!("{lot}-{amount}")).await, expected);
        }
        if lot != "5" {
            assert_eq!(bidding.sale.attempts(&lot).await.len(), 6, "lot {lot}");
        }
    }
    cluster.await_total(Role::Shard, "gavel_logs_damaged", 1.0).await;
    let staff = Staff::admin(&bidding.sale);
    assert!(staff.try_on_lot("5", json!({"action": "withdraw"})).await.text().contains("put the key back"));

    staff.on_sale(json!({"action": "pause"})).await;
    put_back(&cluster, "gavel:log:evening/5").await;
    cluster.await_total(Role::Shard, "gavel_logs_damaged", 0.0).await;
    assert_has(&bidding.socket.bid("paused", "5", 103).await, json!({"reason": "paused"}));
    staff.on_sale(json!({"action": "resume"})).await;
    assert_has(&bidding.socket.bid("resumed", "5", 103).await, json!({"result": "accepted"}));
    assert_eq!(bidding.sale.attempts("5").await.len(), 5);
}

#[tokio::test]
async fn a_log_that_has_lost_its_end_or_is_gone_is_never_taken_for_a_lower_price() {
    let cluster = Cluster::of_separate_nodes(NO_WORKER).await;
    let Bidding { sale, mut socket, .. } = Bidding::begin(&cluster).await;
    redis::<()>(&cluster, &Cmd::ltrim("gavel:log:evening/1", 0, 0)).await;
    redis::<()>(&cluster, &Cmd::del("gavel:log:evening/2")).await;
    for lot in ["1", "2"] {
        assert_has(&socket.bid(lot, lot, 500).await, json!({"result": "retry", "reason": "damaged"}));
    }
    assert_has(&socket.bid("3", "3", 500).await, json!({"result": "accepted"}));
    for lot in ["1", "2"] {
        assert_has(
            &Staff::admin(&sale).on_lot(lot, json!({"action": "withdraw"})).await,
            json!({"state": "withdrawn"}),
        );
    }
    cluster.await_total(Role::Shard, "gavel_logs_damaged", 0.0).await;
}

#[tokio::test]
async fn a_lot_whose_key_is_taken_before_the_sale_opens_is_listed_once_the_key_is_free() {
    let cluster = Cluster::of_separate_nodes(NO_WORKER).await;
    let sale = Sale::draft(&cluster.admin(), "evening", json!({}), plain_lots(2)).await;
    let [bidder] = sale.bidders().await;
    overwrite(&cluster, "gavel:log:evening/1").await;
    sale.open().await;
    let bid = async |lot| sale.bid(&bidder, lot, json!({"id": "k", "amount": 100})).await;
    assert_has(&bid("1").await, json!({"result": "retry", "reason": "damaged"}));
    assert_has(&bid("2").await, json!({"result": "accepted"}));
    put_back(&cluster, "gavel:log:evening/1").await;
    eventually("the lot to be listed", async || bid("1").await, |ack| ack["result"] == "accepted").await;
}

#[tokio::test]
async fn a_sale_whose_log_is_of_the_wrong_type_holds_up_no_other_and_hears_its_results_once_it_is_put_back() {
    let cluster = Cluster::of_separate_nodes(Plan::ONE_OF_EACH).await;
    let sale = Sale::draft(&cluster.admin(), "morning", json!({}), plain_lots(1)).await;
    let [buyer] = sale.bidders().await;
    sale.open().await;
    sale.bid(&buyer, "1", json!({"id": "k", "amount": 100})).await;
    overwrite(&cluster, "gavel:log:morning").await;
    Staff::admin(&sale).on_lot("1", json!({"action": "hammer"})).await;
    cluster.await_total(Role::Shard, "gavel_logs_damaged", 1.0).await;
    Bidding::begin(&cluster).await.assert_whole().await;

    put_back(&cluster, "gavel:log:morning").await;
    sale.await_invoices(1).await;
}

#[tokio::test]
async fn an_index_or_a_job_list_of_the_wrong_type_stops_no_bid_and_catches_up_once_it_is_put_back() {
    const KEYS: [&str; 3] = ["gavel:summaries:evening", "gavel:paddle:evening/102", "gavel:queue:invoices"];
    let cluster = Cluster::of_separate_nodes(Plan::ONE_OF_EACH).await;
    let Bidding { sale, .. } = Bidding::begin(&cluster).await;
    let buyer = sale.register(json!([{"id": "buyer", "name": "Buyer"}])).await.remove(0);
    for key in KEYS {
        overwrite(&cluster, key).await;
    }
    assert_has(&sale.bid(&buyer, "1", json!({"id": "k", "amount": 500})).await, json!({"result": "accepted"}));
    Staff::admin(&sale).on_lot("1", json!({"action": "hammer"})).await;
    cluster.await_total(Role::Shard, "gavel_bad_keys", 3.0).await;
    assert_has(&sale.lot("1").await, json!({"state": "damaged"}));

    for key in KEYS {
        put_back(&cluster, key).await;
    }
    cluster.await_total(Role::Shard, "gavel_bad_keys", 0.0).await;
    assert_has(&sale.lot("1").await, json!({"state": "sold", "price": 500}));
    assert_has(&sale.api_of(&buyer).get(&sale.path("/me")).await["lots"][0], json!({"lot": "1", "status": "won"}));
    sale.await_invoices(1).await;
}

#[tokio::test]
async fn bids_wait_while_the_acl_denies_a_command_of_their_commit_or_a_shared_key_is_of_the_wrong_type() {
    let cluster = Cluster::of_separate_nodes(NO_WORKER).await;
    let mut bidding = Bidding::begin(&cluster).await;
    let metrics_url = &cluster.nodes(Role::Shard).await[0].metrics_url;
    let await_ready = async |expected: f64| {
        let ready = async || Metrics::scrape(metrics_url).await.value("gavel_ready");
        eventually("the shard's readiness to change", ready, |&ready| ready == expected).await
    };
    let set_rule =
        async |rule: String| redis::<()>(&cluster, redis::cmd("ACL").arg(&["SETUSER", "default", &rule])).await;
    for command in ["rpush", "hset", "ltrim", "type", ""] {
        if command.is_empty() {
            overwrite(&cluster, "gavel:lives").await
        } else {
            set_rule(format!("-{command}")).await
        }
        bidding.offer().await;
        await_ready(0.0).await;
        bidding.assert_untold();
        if command.is_empty() {
            put_back(&cluster, "gavel:lives").await
        } else {
            set_rule(format!("+{command}")).await
        }
        bidding.await_accepted().await;
        await_ready(1.0).await;
    }
    bidding.assert_whole().await;
}

#[tokio::test]
async fn keys_that_are_spoilt_while_the_cluster_is_stopped_are_noticed_and_stop_no_other_lot() {
    let mut cluster = Cluster::of_separate_nodes(NO_WORKER).await;
    let Bidding { sale, .. } = Bidding::begin(&cluster).await;
    let [buyer, stranger] = sale
        .register(json!([{"id": "buyer", "name": "Buyer"}, {"id": "stranger", "name": "Stranger", "approved": false}]))
        .await
        .try_into()
        .unwrap();
    sale.bid(&buyer, "1", json!({"id": "k", "amount": 3_000})).await;
    cluster.cut_power().await;
    cluster.start_redis().await;
    redis::<()>(&cluster, &Cmd::ltrim("gavel:log:evening/1", 0, -2)).await;
    redis::<()>(&cluster, &Cmd::hset("gavel:refusals:evening", "unapproved", "many")).await;
    overwrite(&cluster, "gavel:sale-summaries").await;
    cluster.addresses.clear();
    for role in [Role::Shard, Role::Gateway] {
        cluster.start(role);
    }
    cluster.settle().await;

    let sale = sale.through(cluster.admin());
    let bid = json!({"id": "again", "amount": 2_000});
    assert_has(&sale.bid(&buyer, "1", bid.clone()).await, json!({"result": "retry", "reason": "damaged"}));
    assert_has(&sale.bid(&stranger, "2", bid.clone()).await, json!({"result": "retry", "reason": "not_approved"}));
    assert_has(&sale.bid(&buyer, "2", bid).await, json!({"result": "accepted"}));
    cluster.await_total(Role::Shard, "gavel_logs_damaged", 1.0).await;
    cluster.await_total(Role::Shard, "gavel_bad_keys", 1.0).await;
    assert_has(&Staff::admin(&sale).on_lot("1", json!({"action": "withdraw"})).await, json!({"state": "withdrawn"}));
}

#[tokio::test]
async fn a_backup_that_lacks_a_log_fails_and_leaves_the_last_good_one() {
    let cluster = Cluster::of_separate_nodes(NO_WORKER).await;
    Bidding::begin(&cluster).await;
    let line = format!("gavel backup house.zip --redis {} --files data/files", cluster.redis_url());
    printed(&cluster, &line).await;
    let good = std::fs::read(cluster.site.path("house.zip")).unwrap();
    overwrite(&cluster, "gavel:log:evening/1").await;
    redis::<()>(&cluster, &Cmd::del("gavel:log:evening/2")).await;
    assert!(complaint(&cluster, &line).await.contains("gavel:log:evening/1, gavel:log:evening/2."));
    assert_eq!(std::fs::read(cluster.site.path("house.zip")).unwrap(), good);
    assert!(cluster.site.path("house.zip.incomplete").exists());
}
