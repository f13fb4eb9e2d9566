//! How long imports take, and what they cost the bids of another sale.

use std::time::{Duration, Instant};

use reqwest::Method;
use serde_json::json;

use gavel_cluster_tests::{Cluster, Plan, Reply, Sale, plain_lots};

use crate::traffic::Line;

pub async fn import() {
    let cluster = Cluster::up(Plan { workers: 0, ..Plan::ONE_OF_EACH }).await;
    let busy = Sale::draft(&cluster.admin(), "busy", json!({"self_outbid": true}), plain_lots(1)).await;
    let [bidder] = busy.bidders().await;
    busy.open().await;
    let (mut line, mut amount) = (Line::open(&busy, &bidder).await, 100);

    for lots in [0, 5_000, 50_000] {
        let sale = Sale::draft(&cluster.admin(), &format!("lots-{lots}"), json!({}), json!([])).await;
        let rows = (1..=lots).map(|n| format!("{n},Vase {n},{},\"£1,200\",1500.50\n", "A fine example. ".repeat(12)));
        let file = "lot,title,description,start,reserve\n".to_owned() + &rows.collect::<String>();
        let request = sale.api.request(Method::POST, &sale.path("/lots")).header("content-type", "text/csv").body(file);
        let (began, mut waits) = (Instant::now(), Vec::new());
        let importing = tokio::spawn(async move {
            Reply::to(request).await.unwrap().expect_success("the import");
            began.elapsed()
        });
        while !importing.is_finished() || (lots == 0 && began.elapsed() < Duration::from_secs(2)) {
            amount += 1;
            waits.push(line.round(1..=1, amount).await);
        }
        waits.sort();
        let (took, [median, longest]) =
            (importing.await.unwrap(), [waits.len() / 2, waits.len() - 1].map(|it| waits[it]));
        println!(
            "{lots} lots: imported in {took:.2?}; another sale's acks took {median:.1?} (median) and at most {longest:.1?}"
        );
    }
}
