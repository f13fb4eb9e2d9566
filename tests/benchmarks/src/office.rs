//! The office's largest tasks: how long each takes, and what it costs the bids of another sale.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::json;

use gavel_cluster_tests::{Cluster, Plan, Reply, Sale, eventually, now_ms, plain_lots};

use crate::traffic::Line;

const LOTS: usize = 100_000;
const BIDDERS_IN_A_REQUEST: usize = 20_000;
const BUYERS: usize = 2_000;
const SOLD_LOTS: usize = 50_000;

/// Bids without a pause, while something else is done.
struct Bystander<'a> {
    cluster: &'a Cluster,
    other: Sale,
    line: Line,
    amount: u64,
}

impl Bystander<'_> {
    async fn during<T: Send + 'static>(&mut self, what: &str, task: impl AsyncFnOnce(Sale) -> T + Send + 'static) -> T {
        let (logged, began, mut waits) = (self.cluster.processes[0].output().len(), Instant::now(), Vec::new());
        // On a thread of its own, so that its work is not taken for a slow ack.
        let (runtime, sale) = (tokio::runtime::Handle::current(), self.other.clone());
        let task = tokio::task::spawn_blocking(move || runtime.block_on(task(sale)));
        while !task.is_finished() {
            self.amount += 1;
            waits.push(self.line.round(1..=1, self.amount).await);
        }
        let (took, longest) = (began.elapsed(), waits.into_iter().max().unwrap_or_default());
        println!("{what}: {took:.2?}; another sale's longest ack took {longest:.1?}");
        for line in self.cluster.processes[0].output()[logged..].lines() {
            line.split_once("held the loop").inspect(|(_, handler)| println!("   {handler}"));
        }
        task.await.unwrap()
    }
}

pub async fn office() {
    let cluster = Cluster::up(Plan { workers: 0, ..Plan::ONE_OF_EACH }).await;
    let busy = Sale::draft(&cluster.admin(), "busy", json!({"self_outbid": true}), plain_lots(1)).await;
    let [bidder] = busy.bidders().await;
    busy.open().await;
    let sale = Sale::draft(&cluster.admin(), "large", json!({"invoicing": "per_buyer"}), json!([])).await;
    let line = Line::open(&busy, &bidder).await;
    let mut bystander = Bystander { cluster: &cluster, other: sale.clone(), line, amount: 100 };

    bystander.during("nothing", async |_| tokio::time::sleep(Duration::from_secs(2)).await).await;
    bystander
        .during("importing 100,000 lots", async |sale| {
            let rows = (1..=LOTS).map(|n| format!("{n},Vase {n},{},£1\n", "A fine example. ".repeat(12)));
            let file = "lot,title,description,start\n".to_owned() + &rows.collect::<String>();
            let request = sale.api.request(Method::POST, &sale.path("/lots")).header("content-type", "text/csv");
            Reply::to(request.body(file)).await.unwrap().expect_success("the import");
        })
        .await;
    let buyers = bystander
        .during("registering 200,000 bidders", async |sale| {
            let (bidder, mut all) = (|n| json!({"id": format!("b{n}"), "name": format!("Bidder {n}")}), Vec::new());
            for first in (0..200_000).step_by(BIDDERS_IN_A_REQUEST) {
                all.extend(sale.register((first..first + BIDDERS_IN_A_REQUEST).map(bidder).collect()).await);
            }
            all
        })
        .await;
    let closes_at = now_ms() + 45_000;
    sale.set_terms(json!({"invoicing": "per_buyer", "countdown_ms": 500, "first_closes_at": closes_at})).await;
    bystander.during("opening", async |sale| sale.open().await).await;
    bystander
        .during("moving the last lot to the front", async |sale| {
            sale.act(json!({"id": "move", "action": "move", "lot": LOTS.to_string()})).await
        })
        .await;
    bystander
        .during("listing the bidders and the lots", async |sale| {
            (sale.api.list(&sale.path("/bidders")).await.len(), sale.lots().await.len())
        })
        .await;
    bystander.during("making the catalogue's edition", async |sale| sale.api.get(&sale.path("/catalogue")).await).await;
    for (hundred, buyers) in buyers[..BUYERS].chunks(100).enumerate() {
        let win = async |(place, buyer)| {
            let lots = (hundred * 100 + place + 1..=SOLD_LOTS).step_by(BUYERS);
            Line::open(&sale, buyer).await.round(lots, 100).await
        };
        join_all(buyers.iter().enumerate().map(win)).await;
    }
    bystander
        .during("pausing and resuming", async |sale| {
            sale.act(json!({"id": "pause", "action": "pause"})).await;
            sale.act(json!({"id": "resume", "action": "resume"})).await
        })
        .await;
    gavel_cluster_tests::sleep_until(closes_at).await;
    bystander
        .during("closing every lot, and billing 2,000 buyers for 50,000", async |sale| {
            sale.await_end().await;
            let last = async || sale.api.get(&sale.path(&format!("/documents?after={}", BUYERS - 2))).await;
            eventually("the last invoice", last, |page| page["items"][0].is_object()).await
        })
        .await;
    bystander
        .during("exporting", async |sale| {
            for export in ["/results.csv", "/bidders.csv", "/sellers.csv", "/invoices.csv"] {
                sale.api.try_get(&sale.path(export)).await.unwrap().expect_success(export);
            }
        })
        .await;
}
