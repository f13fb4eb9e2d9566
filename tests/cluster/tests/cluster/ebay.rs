//! Real auctions, replayed. Their data is not part of the project, so the test runs only when it is asked for.

use std::{
    collections::{BTreeMap, BTreeSet},
    env, fs,
    path::{Path, PathBuf},
};

use futures_util::future::join_all;
use serde_json::{Value, json};

use gavel_cluster_tests::{Cluster, Plan, Sale, assert_has, now_ms};

#[derive(Default)]
struct Auction {
    real_price: u64,
    start: u64,
    /// Each bidder and their maximum, in time order.
    bids: Vec<(String, u64)>,
}

fn rows<const COLUMNS: usize>(file: &Path) -> Vec<[String; COLUMNS]> {
    let cells = |line: &str| Vec::from_iter(line.split(',').map(String::from)).try_into().unwrap();
    let text = fs::read_to_string(file).unwrap_or_else(|error| panic!("cannot read {}: {error}", file.display()));
    text.lines().skip(1).map(cells).collect()
}

/// Those whose real price follows from their bids, by number.
fn auctions(folder: &Path) -> BTreeMap<String, Auction> {
    let mut auctions = BTreeMap::new();
    for [number, price, follows_rule] in rows(&folder.join("ebay-prices.csv")) {
        if follows_rule == "true" {
            auctions.insert(number, Auction { real_price: price.parse().unwrap(), ..Auction::default() });
        }
    }
    for [number, start, bidder, maximum] in rows(&folder.join("ebay-bids.csv")) {
        if let Some(auction) = auctions.get_mut(&number) {
            auction.start = start.parse().unwrap();
            auction.bids.push((bidder, maximum.parse().unwrap()));
        }
    }
    auctions
}

#[tokio::test]
#[ignore = "needs the eBay data: scripts/test runs it if EBAY_DATA or ../shared/data has it"]
async fn real_ebay_auctions_close_at_their_real_prices_and_are_invoiced() {
    let beside_checkout = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
    let folder = env::var_os("EBAY_DATA").map_or_else(beside_checkout, PathBuf::from);
    let auctions = auctions(&folder);
    assert_eq!(auctions.len(), 260);

    let cluster = Cluster::up(Plan { shards: 2, ..Plan::ONE_OF_EACH }).await;
    let lots =
        auctions.iter().map(|(lot, it)| json!({"lot": lot, "title": format!("Auction {lot}"), "start": it.start}));
    let sale = Sale::draft(&cluster.admin(), "ebay", json!({"currency": "USD"}), lots.collect()).await;
    let ids: BTreeSet<&String> = auctions.values().flat_map(|auction| &auction.bids).map(|(id, _)| id).collect();
    let registered =
        sale.register(ids.iter().map(|id| json!({"id": id, "name": format!("Bidder {id}")})).collect()).await;
    let bidders: BTreeMap<_, _> = ids.into_iter().zip(registered).collect();
    // Each bid extends its lot, so a slow machine takes longer but loses no bid.
    let (first_closes_at, countdown_ms) = (now_ms() + 15_000, 15_000);
    let terms = json!({
        "currency": "USD", "increments": "marketplace", "first_closes_at": first_closes_at, "countdown_ms": countdown_ms,
    });
    sale.set_terms(terms).await;
    sale.open().await;

    join_all(auctions.iter().map(async |(lot, auction)| {
        for (id, (bidder, amount)) in auction.bids.iter().enumerate() {
            let ack =
                sale.bid(&bidders[bidder], lot, json!({"id": id.to_string(), "amount": amount, "max": true})).await;
            assert!(ack["result"] != "retry" && ack["reason"] != "closed", "the bid was not weighed: {ack}");
        }
    }))
    .await;

    sale.await_end().await;
    let invoices = sale.await_invoices(auctions.len()).await;
    let invoices: BTreeMap<&str, &Value> = invoices.iter().map(|it| (it["lots"][0].as_str().unwrap(), it)).collect();
    let lots = sale.lots().await;
    assert_eq!(lots.len(), auctions.len());
    for (lot, (number, auction)) in lots.iter().zip(&auctions) {
        assert_has(lot, json!({"lot": number, "state": "sold", "price": auction.real_price}));
        assert_has(invoices[number.as_str()], json!({"hammer": auction.real_price, "paddle": lot["leader"]}));
    }
}
