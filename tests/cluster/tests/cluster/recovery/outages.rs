//! Nobody loses a lot to an outage, of whatever kind.

use serde_json::{Value, json};

use super::{NO_WORKER, kill, stop};
use gavel_cluster_tests::{Bidder, Cluster, Pid, Role, Sale, assert_has, eventually, now_ms, plain_lots, sleep_until};

const COUNTDOWN_MS: u64 = 600_000;
/// For a deadline that passes during the outage.
const IMMINENT_MS: u64 = 2_500;
/// For an outage too short to reach the deadline.
const WITHIN_A_COUNTDOWN_MS: u64 = COUNTDOWN_MS / 2;

/// Lot 1 is due within a countdown, lot 2 is not, and lot 3 has closed.
struct Scene {
    cluster: Cluster,
    sale: Sale,
    bidder: Bidder,
    shard: Pid,
    gateway: Pid,
    others: Vec<Value>,
    deadline: u64,
}

impl Scene {
    async fn new() -> Self {
        let cluster = Cluster::of_separate_nodes(NO_WORKER).await;
        let (shard, gateway) = (cluster.nodes(Role::Shard).await[0].pid, cluster.nodes(Role::Gateway).await[0].pid);
        let sale = Sale::draft(&cluster.admin(), "due", json!({"countdown_ms": COUNTDOWN_MS}), plain_lots(3)).await;
        let [bidder] = sale.bidders().await;
        sale.open().await;
        sale.api.post(&sale.path("/lots/3/actions"), &json!({"id": "pass", "action": "pass"})).await;
        let others = sale.lots().await.split_off(1);
        Self { cluster, sale, bidder, shard, gateway, others, deadline: 0 }
    }

    async fn close_in(&mut self, ms: u64) {
        self.deadline = now_ms() + ms;
        let amend = json!({"id": "amend", "action": "amend", "closes_at": self.deadline});
        self.sale.api.post(&self.sale.path("/lots/1/actions"), &amend).await;
    }

    async fn pass_the_deadline(&self) {
        sleep_until(self.deadline + 200).await;
    }

    /// The lot has a whole countdown from the end of the outage, which was no sooner than `since`.
    async fn assert_extended(&self, since: u64) {
        let mut socket = self.sale.join(Some(&self.bidder)).await;
        socket.send(json!({"type": "watch", "lots": ["1"]})).await;
        let has_changed =
            |lot: &Value| lot["state"] != "open" || lot["closes_at"].as_u64() >= Some(since + COUNTDOWN_MS);
        let lot = eventually("a later close", async || self.sale.lot("1").await, has_changed).await;
        assert_has(&lot, json!({"state": "open"}));
        let shown = async || socket.seen(json!({"type": "lot"})).pop();
        eventually("the watcher to see it", shown, |shown| shown.as_ref().is_some_and(has_changed)).await;
        assert_has(&socket.bid("saved", "1", 100).await, json!({"result": "accepted"}));
        assert_eq!(self.sale.lots().await[1..], self.others);
    }
}

#[tokio::test]
async fn a_planned_change_of_owner_extends_a_lot_however_short_it_is() {
    let mut scene = Scene::new().await;
    scene.close_in(WITHIN_A_COUNTDOWN_MS).await;
    let since = now_ms();
    scene.cluster.start(Role::Shard);
    scene.cluster.plan.shards = 2;
    scene.cluster.settle().await;
    stop(&mut scene.cluster, scene.shard).await;
    scene.assert_extended(since).await;
}

#[tokio::test]
async fn losing_one_gateway_of_two_extends_a_lot() {
    let mut scene = Scene::new().await;
    let second = scene.cluster.start(Role::Gateway);
    scene.cluster.gateway(1).await_status("/readyz", 200).await;
    scene.close_in(WITHIN_A_COUNTDOWN_MS).await;
    let since = now_ms();
    kill(second).await;
    scene.assert_extended(since).await;
}

#[tokio::test]
async fn a_lot_does_not_close_while_its_owner_is_dead() {
    let mut scene = Scene::new().await;
    scene.close_in(IMMINENT_MS).await;
    kill(scene.shard).await;
    scene.pass_the_deadline().await;
    scene.cluster.start(Role::Shard);
    scene.assert_extended(scene.deadline).await;
}

#[tokio::test]
async fn a_lot_does_not_close_while_its_owner_redis_or_the_only_gateway_is_frozen() {
    for victim in 0..3 {
        let mut scene = Scene::new().await;
        let pid = [scene.shard, scene.cluster.redis_pid(), scene.gateway][victim];
        scene.close_in(IMMINENT_MS).await;
        pid.freeze();
        scene.pass_the_deadline().await;
        pid.thaw();
        // A gateway that was expelled meanwhile sends its clients away before it is ready again.
        scene.cluster.settle().await;
        scene.assert_extended(scene.deadline).await;
    }
}

#[tokio::test]
async fn a_lot_does_not_close_while_redis_is_down() {
    let mut scene = Scene::new().await;
    scene.close_in(IMMINENT_MS).await;
    kill(scene.cluster.redis_pid()).await;
    scene.pass_the_deadline().await;
    scene.cluster.start_redis().await;
    scene.cluster.settle().await;
    scene.assert_extended(scene.deadline).await;
}

#[tokio::test]
async fn a_lot_does_not_close_while_no_gateway_is_connected() {
    let mut scene = Scene::new().await;
    scene.close_in(IMMINENT_MS).await;
    stop(&mut scene.cluster, scene.gateway).await;
    scene.pass_the_deadline().await;
    scene.cluster.start(Role::Gateway);
    scene.cluster.gateway(1).await_status("/readyz", 200).await;
    scene.sale = scene.sale.through(scene.cluster.gateway(1));
    scene.assert_extended(scene.deadline).await;
}
