//! What a bid costs in time and memory, and whether that grows with the house.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::json;
use tokio::time::{interval, sleep};

use gavel_cluster_tests::{Cluster, Plan, Role, Sale, plain_lots};

use crate::{
    traffic::Line,
    usage::{CATALOGUE, bid_path, cpu, redis_bytes, resident_mib, under_load},
};

const BIDDERS: usize = 10;

struct Room(Vec<Line>);

impl Room {
    async fn open(cluster: &Cluster, id: &str, lots: usize) -> Self {
        let sale = Sale::draft(&cluster.admin(), id, json!({"self_outbid": true}), plain_lots(lots)).await;
        let bidders = sale.bidders::<BIDDERS>().await;
        sale.open().await;
        Self(join_all(bidders.iter().map(|bidder| Line::open(&sale, bidder))).await)
    }

    /// Each bid has a commit of its own, so that whatever a commit does for the whole house shows.
    async fn measure(&mut self, cluster: &Cluster, what: &str, first_amount: u64) {
        const BIDS: u32 = 2_000;
        let processes = bid_path(cluster).await;
        let before = processes.map(cpu);
        for amount in (first_amount..).take(BIDS as usize) {
            self.0[0].round(1..=1, amount).await;
        }
        let [gateway, shard, redis] = [0, 1, 2].map(|it| (cpu(processes[it]) - before[it]) / BIDS);
        println!(
            "{what}: a bid in a commit of its own costs the gateway {gateway:.0?}, the shard {shard:.0?} and Redis {redis:.0?}"
        );
    }
}

pub async fn growth() {
    let cluster = Cluster::up(Plan { workers: 0, ..Plan::ONE_OF_EACH }).await;
    let mut room = Room::open(&cluster, "first", 100).await;
    room.measure(&cluster, "a new lot, of 100, in the only sale", 1_000_000).await;
    join_all(room.0.iter_mut().map(|line| line.fill(1, 2_000_000, 1_000_000 / BIDDERS as u64))).await;
    room.measure(&cluster, "the same lot after a million attempts, a tenth of them accepted", 4_000_000).await;
    for sale in 0..100 {
        Room::open(&cluster, &format!("other-{sale}"), 100).await.0[0].round(1..=100, 100).await;
    }
    Room::open(&cluster, "last", 100).await.measure(&cluster, "a new lot after 100 more open sales", 1_000_000).await;
    Room::open(&cluster, "large", 100_000).await.measure(&cluster, "a new lot, of 100,000", 1_000_000).await;
}

/// Each process's share of a core, and Redis's growth, under steady loads.
pub async fn costs() {
    const SECONDS: u64 = 10;
    let loads: [&[&str]; 3] =
        [&CATALOGUE, &["--bidders=6000", "--lots=1"], &["--bidders=600", "--lots=600", "--rate=20000"]];
    for flags in loads {
        let cluster = Cluster::up(Plan { workers: 0, ..Plan::ONE_OF_EACH }).await;
        let processes = bid_path(&cluster).await;
        let counts = async || {
            let bids =
                cluster.metrics(Role::Shard).await.remove(0).0.into_iter().filter(|it| it.0.starts_with("gavel_bids"));
            let commits = cluster.total(Role::Shard, "gavel_commit_seconds_count").await;
            let screens = cluster.total(Role::Gateway, "gavel_fanout_seconds_count").await;
            [bids.map(|it| it.1).sum(), commits, screens, redis_bytes(&cluster) as f64]
        };
        let measuring = async {
            // Every bidder has bid once by then.
            sleep(Duration::from_secs(4)).await;
            let (counted, used) = (counts().await, processes.map(cpu));
            sleep(Duration::from_secs(SECONDS)).await;
            let (now, each_second) = (counts().await, |total: f64| total / SECONDS as f64);
            let [bids, commits, screens, bytes] = [0, 1, 2, 3].map(|it| each_second(now[it] - counted[it]));
            let [gateway, shard, redis] =
                [0, 1, 2].map(|it| each_second((cpu(processes[it]) - used[it]).as_secs_f64()) * 100.0);
            println!("{}: {bids:.0} bids, {commits:.0} commits and {screens:.0} screens a second", flags.join(" "));
            println!(
                "  of a core: gateway {gateway:.1}%, shard {shard:.1}%, Redis {redis:.1}%; {:.0} bytes a bid in Redis",
                bytes / bids
            );
        };
        under_load(&cluster, flags, SECONDS + 5, measuring).await;
    }
}

pub async fn soak() {
    const MINUTES: u64 = 30;
    let cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    let pids = join_all(Role::ALL.map(async |role| cluster.nodes(role).await[0].pid)).await;
    let watching = async {
        let mut minutes = interval(Duration::from_secs(60));
        minutes.tick().await;
        for minute in 1..=MINUTES {
            // A whole sale, so that lots, bidders and invoices also come and go.
            under_load(&cluster, &["--bidders=200", "--lots=20", "--rate=100"], 2, async {}).await;
            minutes.tick().await;
            let [gateway, shard, worker] = [0, 1, 2].map(|it| resident_mib(pids[it]));
            println!("minute {minute}: gateway {gateway:.1} MiB, shard {shard:.1}, worker {worker:.1}");
        }
    };
    // Few enough lots that what each remembers reaches its bound in the first minutes.
    let flags = ["--bidders=1000", "--lots=100", "--rate=400", "--stay-seconds=20"];
    println!("{}", under_load(&cluster, &flags, MINUTES * 60 + 10, watching).await.0);
}
