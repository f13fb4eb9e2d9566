//! A house with 100,000 items: how long each view of them takes, and what they cost a bid.

use std::time::{Duration, Instant};

use rand::{Rng, seq::IndexedRandom};
use reqwest::Method;
use serde_json::{Value, json};

use gavel_cluster_tests::{Api, Bidder, Cluster, Plan, Reply, Sale, plain_lots};

use crate::{traffic::Line, usage::median};

const ITEMS: usize = 100_000;
const SELLERS: usize = 2_000;
const BIDS: usize = 500;
const ROUNDS: usize = 7;
const THINGS: [&str; 8] = ["vase", "chest", "painting", "clock", "ring", "table", "print", "rug"];
const VIEWS: [&str; 18] = [
    "items",
    "items?sort=title",
    "items?sort=location",
    "items?sort=estimate",
    "items?state=in_stock&sort=oldest",
    "items?unsold=true",
    "items?q=vase",
    "items?q=paintin&sort=title",
    "items?q=ba",
    "items?q=nothing",
    "items?q=C900-7",
    "items?seller=s7",
    "items?location=Bay%207",
    "items/C900-7",
    "stock",
    "today",
    "search?q=vase",
    "search?q=101",
];

/// A house, and a bidder who keeps outbidding themselves.
struct Bidding {
    cluster: Cluster,
    sale: Sale,
    bidder: Bidder,
    amount: u64,
}

impl Bidding {
    async fn start() -> Self {
        let cluster = Cluster::up(Plan { workers: 0, ..Plan::ONE_OF_EACH }).await;
        let sale = Sale::draft(&cluster.admin(), "busy", json!({"self_outbid": true}), plain_lots(1)).await;
        let [bidder] = sale.bidders().await;
        sale.open().await;
        Self { cluster, sale, bidder, amount: 100 }
    }

    async fn bid(&mut self, acks_ms: &mut Vec<f64>) {
        let mut line = Line::open(&self.sale, &self.bidder).await;
        for _ in 0..BIDS {
            self.amount += 1;
            acks_ms.push(line.round(1..=1, self.amount).await.as_secs_f64() * 1e3);
        }
    }
}

pub async fn stock() {
    let (mut empty, mut full) = (Bidding::start().await, Bidding::start().await);
    let api = full.cluster.admin();
    fill(&api).await;
    for view in VIEWS {
        let mut times = Vec::new();
        for _ in 0..ROUNDS {
            times.push(time_ms(&api, view).await);
        }
        let slowest = times.iter().copied().fold(0.0, f64::max);
        println!("GET /v1/{view}: {:.1} ms, at worst {slowest:.1}", median(times));
    }

    // By turns, so that the machine's moods fall on all three alike.
    let mut acks: [Vec<f64>; 3] = Default::default();
    for _ in 0..ROUNDS {
        empty.bid(&mut acks[0]).await;
        full.bid(&mut acks[1]).await;
        let searching = tokio::spawn(keep_searching(api.clone()));
        full.bid(&mut acks[2]).await;
        searching.abort();
    }
    for (house, mut acks) in ["no stock", "100,000 items", "100,000 items, searched"].into_iter().zip(acks) {
        acks.sort_by(f64::total_cmp);
        println!("ack with {house}: p50 {:.2} ms, p99 {:.2} ms", acks[acks.len() / 2], acks[acks.len() * 99 / 100]);
    }
}

async fn fill(api: &Api) {
    let seller = |n| json!({"id": format!("s{n}"), "name": format!("{} {}", word(), word())});
    api.post("/v1/clients", &(0..SELLERS).map(seller).collect::<Value>()).await;
    let row = |n: usize| {
        let thing = THINGS.choose(&mut rand::rng()).unwrap();
        let description = Vec::from_iter((0..20).map(|_| word())).join(" ");
        format!("s{},A {} {thing},{description},{},Bay {}\n", n % SELLERS, word(), 10 + n % 900, n % 80)
    };
    let file = "seller,title,description,estimate,location\n".to_owned() + &(0..ITEMS).map(row).collect::<String>();
    let request = api.request(Method::POST, "/v1/items?currency=GBP").timeout(Duration::from_secs(600)).body(file);
    let began = Instant::now();
    Reply::to(request).await.unwrap().expect_success("the import");
    println!("importing {ITEMS} items of {SELLERS} sellers: {:.1?}", began.elapsed());
    while api.try_get("/v1/items?limit=1").await.unwrap().status != 200 {}
    println!("all can be found after {:.1?}", began.elapsed());
}

fn word() -> String {
    let mut random = rand::rng();
    let mut syllable = || [b"bcdfglmnprst"[random.random_range(0..12)], b"aeiou"[random.random_range(0..5)]];
    (0..3).flat_map(|_| syllable()).map(char::from).collect()
}

async fn time_ms(api: &Api, view: &str) -> f64 {
    let began = Instant::now();
    api.try_get(&format!("/v1/{view}")).await.unwrap().expect_success(view);
    began.elapsed().as_secs_f64() * 1e3
}

/// Ten views a second, which is more than an office of people asks for.
async fn keep_searching(api: Api) {
    loop {
        let view = VIEWS.choose(&mut rand::rng()).unwrap();
        tokio::join!(time_ms(&api, view), tokio::time::sleep(Duration::from_millis(100)));
    }
}
