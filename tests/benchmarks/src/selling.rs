//! Closes and invoices, beside a catalogue sale at full load, with the whole cluster on one core.

use std::time::{Duration, Instant};

use serde_json::json;
use tokio::time::sleep;

use gavel_cluster_tests::{Cluster, Metrics, Plan, Role, Sale, now_ms, plain_lots};

use crate::{
    traffic::Line,
    usage::{CATALOGUE, cpu, resident_mib, share_out_cores, under_load},
};

const RENDERED: &str = "gavel_documents_rendered_total";
const LOTS: usize = 2_000;

async fn one_core() -> Cluster {
    let cluster = Cluster::up(Plan { settings: &[("GAVEL_PIN", "false")], ..Plan::ONE_OF_EACH }).await;
    share_out_cores(&cluster).await;
    cluster
}

/// A timed sale with a bid on every lot, paused so that `resume` sets its clocks going.
async fn ready_to_sell(cluster: &Cluster, id: &str, lots: usize, stagger_ms: u64) -> Sale {
    let sale = Sale::draft(&cluster.admin(), id, json!({}), plain_lots(lots)).await;
    let [buyer] = sale.register(json!([{"id": "b", "name": "A buyer"}])).await.try_into().unwrap();
    sale.set_terms(json!({"countdown_ms": 500, "first_closes_at": now_ms() + 1_500, "stagger_ms": stagger_ms})).await;
    sale.open().await;
    Line::open(&sale, &buyer).await.round(1..=lots, 100).await;
    sale.act(json!({"id": "pause", "action": "pause"})).await;
    sale
}

/// Resumes the sale, and returns the time from its first invoice to its last.
async fn sell(cluster: &Cluster, sale: &Sale) -> Duration {
    let (worker, mut first_at) = (cluster.nodes(Role::Worker).await.remove(0), None);
    let rendered = async || Metrics::scrape(&worker.metrics_url).await.value(RENDERED) as usize;
    let before = rendered().await;
    sale.act(json!({"id": "resume", "action": "resume"})).await;
    loop {
        match rendered().await - before {
            0 => {}
            LOTS.. => return first_at.map_or(Duration::ZERO, |at: Instant| at.elapsed()),
            _ => _ = first_at.get_or_insert_with(Instant::now),
        }
        sleep(Duration::from_millis(50)).await;
    }
}

pub async fn invoices() {
    let cluster = one_core().await;
    let worker = cluster.nodes(Role::Worker).await[0].pid;
    for round in 1..=3 {
        let (sale, before) = (ready_to_sell(&cluster, &format!("alone-{round}"), LOTS, 0).await, cpu(worker));
        let rate = LOTS as f64 / sell(&cluster, &sale).await.as_secs_f64();
        let (each, mib) = ((cpu(worker) - before) / LOTS as u32, resident_mib(worker));
        println!("invoices: {rate:.0} a second; the worker spent {each:.1?} on each, and holds {mib:.0} MiB");
    }
    let (quiet, ()) = under_load(&cluster, &CATALOGUE, 12, async {}).await;
    let sale = ready_to_sell(&cluster, "crowded", LOTS, 0).await;
    let resuming = sale.act(json!({"id": "resume", "action": "resume"}));
    let (crowded, _) = under_load(&cluster, &CATALOGUE, 12, resuming).await;
    sale.await_invoices(LOTS).await;
    let [quiet, crowded] = [&quiet["ack_ms"]["p99"], &crowded["ack_ms"]["p99"]];
    println!("ack p99: {quiet} ms when quiet; {crowded} ms while {LOTS} lots sold at once and were being invoiced");
}

pub async fn closes() {
    let cluster = one_core().await;
    let sale = ready_to_sell(&cluster, "closing", 500, 20).await;
    under_load(&cluster, &CATALOGUE, 14, sale.act(json!({"id": "resume", "action": "resume"}))).await;
    let metrics = cluster.metrics(Role::Shard).await.remove(0);
    let within = |bound| metrics.value(&format!(r#"gavel_close_lateness_seconds_bucket{{le="{bound}"}}"#));
    let [five, ten, twenty, all] = ["0.005", "0.01", "0.02", "+Inf"].map(within);
    println!("of {all} closes, {five} were told within 5 ms, {ten} within 10 ms and {twenty} within 20 ms");
}
