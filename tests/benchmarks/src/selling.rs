//! Closes and invoices, beside a catalogue sale at full load, with the whole cluster on one core.

use std::time::{Duration, Instant};

use serde_json::json;
use tokio::time::sleep;

use gavel_cluster_tests::{Cluster, Metrics, Role, Sale, now_ms, plain_lots};

use crate::{
    traffic::Line,
    usage::{CATALOGUE, ROUNDS, cpu, median, one_core, resident_mib, under_load},
};

const RENDERED: &str = "gavel_documents_rendered_total";
const LOTS: usize = 2_000;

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
    let (cluster, url) = one_core().await;
    let (worker, load) = (cluster.nodes(Role::Worker).await[0].pid, [&CATALOGUE[..], &[&url]].concat());
    let (mut times, mut ratios) = (Vec::new(), Vec::new());
    for round in 1..=ROUNDS {
        let (sale, before) = (ready_to_sell(&cluster, &format!("alone-{round}"), LOTS, 0).await, cpu(worker));
        let rate = LOTS as f64 / sell(&cluster, &sale).await.as_secs_f64();
        let (each, mib) = ((cpu(worker) - before) / LOTS as u32, resident_mib(worker));
        println!("invoices: {rate:.0} a second; the worker spent {each:.1?} on each, and holds {mib:.0} MiB");
        times.push(each.as_secs_f64() * 1e3);

        let (quiet, ()) = under_load(&cluster, &load, 12, async {}).await;
        let sale = ready_to_sell(&cluster, &format!("crowded-{round}"), LOTS, 0).await;
        let resuming = sale.act(json!({"id": "resume", "action": "resume"}));
        let (crowded, _) = under_load(&cluster, &load, 12, resuming).await;
        sale.await_invoices(LOTS).await;
        let [quiet, crowded] = [quiet, crowded].map(|report| report["ack_ms"]["p99"].as_f64().unwrap());
        println!("ack p99: {quiet} ms when quiet; {crowded} ms while {LOTS} lots sold at once and were being invoiced");
        ratios.push(crowded / quiet);
    }
    println!("medians: {:.1} ms for an invoice; ack p99 {:.2} times its quiet value", median(times), median(ratios));
}

pub async fn closes() {
    let (cluster, url) = one_core().await;
    let (load, mut shares) = ([&CATALOGUE[..], &[&url]].concat(), Vec::new());
    let told = async || {
        let metrics = cluster.metrics(Role::Shard).await.remove(0);
        ["0.01", "0.02", "+Inf"]
            .map(|it| metrics.value(&format!(r#"gavel_close_lateness_seconds_bucket{{le="{it}"}}"#)))
    };
    for round in 1..=ROUNDS {
        let (sale, before) = (ready_to_sell(&cluster, &format!("closing-{round}"), 500, 20).await, told().await);
        under_load(&cluster, &load, 14, sale.act(json!({"id": "resume", "action": "resume"}))).await;
        let after = told().await;
        let [ten, twenty, all] = [0, 1, 2].map(|bound| after[bound] - before[bound]);
        println!("of {all} closes, {ten} were told within 10 ms and {twenty} within 20 ms");
        shares.push(100.0 * ten / all);
    }
    println!("median: {:.1}% within 10 ms", median(shares));
}
