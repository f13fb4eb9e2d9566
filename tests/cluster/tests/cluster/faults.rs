//! The five faults of an auction on one event loop. Each test fails if the cure is taken out.

use std::{collections::BTreeSet, time::Duration};

use futures_util::future::join_all;
use serde_json::{Value, json};

use gavel_cluster_tests::{Cluster, Plan, Role, Sale, assert_has, eventually, now_ms, plain_lots, sleep_until};

#[tokio::test]
async fn a_bid_of_505_never_overwrites_510_in_either_order_through_two_gateways() {
    let cluster = Cluster::of_separate_nodes(Plan { gateways: 2, shards: 2, workers: 0, settings: &[] }).await;
    let sale = Sale::draft(&cluster.admin(), "race", json!({}), plain_lots(8)).await;
    let [opener, higher, lower] = sale.bidders().await;
    sale.open().await;
    let far_side = sale.through(cluster.gateway(1));
    let mut rivals = [(sale.join(Some(&higher)).await, 510), (far_side.join(Some(&lower)).await, 505)];

    for number in 1..=8 {
        let (lot, first) = (&number.to_string(), number % 2);
        assert_has(
            &sale.bid(&opener, lot, json!({"id": "opening", "amount": 500})).await,
            json!({"result": "accepted"}),
        );
        // With Redis frozen, the second bid arrives while the first is still being saved.
        cluster.redis_pid().freeze();
        for index in [first, 1 - first] {
            let (socket, amount) = &mut rivals[index];
            socket.send(json!({"type": "watch", "lots": [lot]})).await;
            socket.offer(lot, lot, *amount).await;
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        let told_early = rivals.iter().flat_map(|(socket, _)| socket.seen(json!({"type": "ack", "id": lot}))).count();
        cluster.redis_pid().thaw();
        assert_eq!(told_early, 0, "a bid was answered before it was saved");

        assert_has(&rivals[0].0.ack(lot).await, json!({"result": "accepted", "amount": 510}));
        let came_first = sale.attempts(lot).await[1]["amount"] == 505;
        let verdict = if came_first { json!({"result": "accepted"}) } else { json!({"reason": "too_low"}) };
        assert_has(&rivals[1].0.ack(lot).await, verdict);
        assert_has(&far_side.lot(lot).await, json!({"price": 510, "leader": higher.paddle}));
        for (socket, _) in &rivals {
            socket.expect(json!({"type": "lot", "lot": lot, "price": 510, "leader": higher.paddle})).await;
            let shown = socket.seen(json!({"type": "lot", "lot": lot}));
            assert!(shown.is_sorted_by_key(|state| state["price"].as_u64()), "the price fell: {shown:?}");
        }
    }

    let firsts = join_all((1..=8).map(async |lot| sale.attempts(&lot.to_string()).await[1]["amount"].as_u64())).await;
    assert_eq!(BTreeSet::from_iter(firsts), [Some(505), Some(510)].into(), "both orders must have been tried");
}

#[tokio::test]
async fn a_bid_after_the_deadline_is_refused_while_the_timer_is_late() {
    const ROUNDS: usize = 3;
    let cluster = Cluster::of_separate_nodes(Plan { workers: 0, ..Plan::ONE_OF_EACH }).await;
    let shard = cluster.nodes(Role::Shard).await[0].pid;
    let mut judged = 0;

    for round in 0..ROUNDS + 15 {
        let sale = Sale::draft(&cluster.admin(), &format!("late-{round}"), json!({}), plain_lots(2)).await;
        let [bidder] = sale.bidders().await;
        let deadline = now_ms() + 2_500;
        sale.set_terms(json!({"first_closes_at": deadline, "countdown_ms": 500})).await;
        sale.open().await;
        let mut socket = sale.join(Some(&bidder)).await;

        // The shard wakes to a timer that is overdue and a bid that is too late.
        sleep_until(deadline - 80).await;
        shard.freeze();
        let froze_in_time = now_ms() < deadline;
        sleep_until(deadline + 30).await;
        socket.offer("late", "1", 100).await;
        sleep_until(deadline + 100).await;
        shard.thaw();
        let ack = socket.ack("late").await;
        sale.await_end().await;

        // Nobody bids on lot 2, so its close moves only if a busy machine stretched the freeze into an outage.
        if froze_in_time && sale.lot("2").await["closes_at"] == deadline {
            assert_has(&ack, json!({"result": "rejected", "reason": "closed"}));
            assert_has(&sale.lot("1").await, json!({"state": "passed", "price": null, "closes_at": deadline}));
            judged += 1;
        }
        if judged == ROUNDS {
            return;
        }
    }
    panic!("only {judged} freezes were short enough not to count as an outage");
}

#[tokio::test]
async fn bids_are_answered_while_every_worker_is_frozen() {
    let cluster = Cluster::up(Plan { workers: 2, ..Plan::ONE_OF_EACH }).await;
    let workers = cluster.nodes(Role::Worker).await;
    workers.iter().for_each(|worker| worker.pid.freeze());

    let selling =
        Sale::draft(&cluster.admin(), "selling", json!({"format": "live", "countdown_ms": 500}), plain_lots(1)).await;
    let [buyer] = selling.bidders().await;
    selling.open().await;
    selling.bid(&buyer, "1", json!({"id": "absentee", "amount": 100, "max": true})).await;
    selling.act(json!({"id": "start", "action": "start"})).await;
    cluster.await_total(Role::Shard, "gavel_invoices_owed", 1.0).await;

    let bidding = Sale::draft(&cluster.admin(), "bidding", json!({"self_outbid": true}), plain_lots(1)).await;
    let [bidder] = bidding.bidders().await;
    bidding.open().await;
    let mut socket = bidding.join(Some(&bidder)).await;
    for amount in 100..200 {
        assert_has(&socket.bid(&amount.to_string(), "1", amount).await, json!({"result": "accepted"}));
    }
    assert_eq!(selling.invoices().await, [Value::Null; 0], "only a worker may render an invoice");
    assert_eq!(cluster.total(Role::Shard, "gavel_invoices_owed").await, 1.0);

    workers.iter().for_each(|worker| worker.pid.thaw());
    assert_has(&selling.await_invoices(1).await[0], json!({"paddle": buyer.paddle, "hammer": 100}));
}

#[tokio::test]
async fn two_hundred_lots_selling_at_once_never_overfill_a_list_of_eight_and_all_are_invoiced() {
    const LOTS: usize = 200;
    const BOUND: usize = 8;
    let plan = Plan { gateways: 1, shards: 2, workers: 0, settings: &[("GAVEL_QUEUE_BOUND", "8")] };
    let mut cluster = Cluster::of_separate_nodes(plan).await;
    let sale = Sale::draft(&cluster.admin(), "rush", json!({}), plain_lots(LOTS)).await;
    let [buyer] = sale.bidders().await;
    let mut socket = sale.join(Some(&buyer)).await;
    sale.set_terms(json!({"first_closes_at": now_ms() + 10_000, "countdown_ms": 500})).await;
    sale.open().await;
    for lot in (1..=LOTS).map(|lot| lot.to_string()) {
        socket.offer(&lot, &lot, 100).await;
    }
    socket.expect_many(LOTS, json!({"type": "ack", "result": "accepted"})).await;

    // With no worker, a list without a bound would now hold all 200.
    cluster.await_total(Role::Shard, "gavel_invoices_owed", LOTS as f64).await;
    let length = async |cluster: &Cluster| cluster.invoice_list_length().await.unwrap();
    assert_eq!(eventually("a full list", async || length(&cluster).await, |&length| length >= BOUND).await, BOUND);

    cluster.start(Role::Worker);
    let watching = async {
        loop {
            match length(&cluster).await {
                ..=BOUND => tokio::time::sleep(Duration::from_millis(10)).await,
                over => return over,
            }
        }
    };
    let invoices = tokio::select! {
        invoices = sale.await_invoices(LOTS) => invoices,
        over = watching => panic!("the list held {over} jobs"),
    };

    let sorted = |number_in: fn(&Value) -> &str| {
        BTreeSet::from_iter(invoices.iter().map(|invoice| number_in(invoice).parse::<usize>().unwrap()))
    };
    let lots = sorted(|invoice| invoice["lots"][0].as_str().unwrap());
    let serials =
        sorted(|invoice| invoice["number"].as_str().unwrap().trim_start_matches(|c: char| !c.is_ascii_digit()));
    assert_eq!((lots, serials), ((1..=LOTS).collect(), (1..=LOTS).collect()));
    cluster.await_total(Role::Shard, "gavel_invoices_owed", 0.0).await;
}

#[tokio::test]
async fn a_timed_sales_lots_are_spread_over_every_shard_and_each_has_one_owner() {
    const LOTS: usize = 90;
    let cluster = Cluster::up(Plan { shards: 3, workers: 0, ..Plan::ONE_OF_EACH }).await;
    let sale = Sale::draft(&cluster.admin(), "spread", json!({}), plain_lots(LOTS)).await;
    let [bidder] = sale.bidders().await;
    sale.open().await;
    let mut socket = sale.join(Some(&bidder)).await;
    for lot in (1..=LOTS).map(|lot| lot.to_string()) {
        assert_has(&socket.bid(&lot, &lot, 100).await, json!({"result": "accepted"}));
    }

    let accepted = r#"gavel_bids_total{result="accepted"}"#;
    cluster.await_total(Role::Shard, "gavel_lots_open", LOTS as f64).await;
    cluster.await_total(Role::Shard, accepted, LOTS as f64).await;
    for shard in cluster.metrics(Role::Shard).await {
        assert!(shard.value("gavel_lots_open") >= 10.0, "a shard has only {} lots", shard.value("gavel_lots_open"));
        assert_eq!(shard.value(accepted), shard.value("gavel_lots_open"));
    }
    assert_eq!(BTreeSet::from_iter(cluster.nodes(Role::Shard).await.iter().map(|shard| shard.pid)).len(), 3);
}
