//! The pages in a real browser, served by a real cluster.

mod absentee;
mod accessibility;
mod account;
mod asking;
mod being_found;
mod bidding;
mod book;
mod by_words;
mod calculations;
mod catalogue;
mod clerked_sale;
mod clients;
mod clocks;
mod counter;
mod desk;
mod driver;
mod engine;
mod every_view;
mod front_page;
mod grid;
mod hammer;
mod lost_gateway;
mod markup;
mod money;
mod office;
mod old_phones;
mod pictures;
mod registration;
mod restore;
mod scale;
mod stock;
mod terms;
mod two_sales;
mod unsaved;
mod warnings;
mod webhooks;
mod webkit;

use serde_json::{Value, json};
use tokio::sync::{Mutex, MutexGuard};

use self::driver::{Browser, Screen};
use gavel_cluster_tests::{Bidder, Cluster, Plan, Sale};

const NO_WORKER: Plan = Plan { workers: 0, ..Plan::ONE_OF_EACH };

/// Two tests' browsers at once would starve their shards on a small machine.
async fn take_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::const_new(());
    TURN.lock().await
}

/// Lots 1 to `count`, each starting at £100.
fn vases(count: usize) -> Value {
    (1..=count).map(|n| json!({"lot": n.to_string(), "title": format!("Vase {n}"), "start": 10_000})).collect()
}

/// An open sale that rises by £10, and is timed unless `terms` says otherwise.
async fn open_sale(cluster: &Cluster, mut terms: Value, lots: Value) -> Sale {
    terms["increments"] = json!([{"from": 0, "step": 1000}]);
    let sale = Sale::draft(&cluster.admin(), "evening", terms, lots).await;
    sale.open().await;
    sale
}

fn link(page: &str, sale: &Sale, token: &str) -> String {
    match page {
        "bid" => format!("/sales/{}#token={token}", sale.id),
        _ => format!("/{page}#sale={}&token={token}", sale.id),
    }
}

async fn clerks_link(sale: &Sale, name: &str) -> String {
    let clerk = sale.api.post(&sale.path("/clerks"), &json!({"name": name})).await;
    link("clerk", sale, clerk["token"].as_str().unwrap())
}

async fn phone_of(bidder: &Bidder, cluster: &mut Cluster, sale: &Sale) -> Browser {
    let phone = Browser::start(cluster, Screen::Phone).await;
    phone.visit(&link("bid", sale, &bidder.token)).await;
    phone
}

/// Presses the large button once it names this amount, and confirms.
async fn bid(browser: &Browser, amount: &str) {
    review(browser, amount).await;
    browser.click("#confirm").await;
}

async fn review(browser: &Browser, amount: &str) {
    browser.await_text("#bid", &format!("Bid {amount}")).await;
    browser.click("#bid").await;
    browser.await_text("#confirm", amount).await;
}

/// A plain bid over HTTP, which must be accepted.
async fn bid_elsewhere(sale: &Sale, bidder: &Bidder, lot: &str, amount: u64) {
    let ack = sale.bid(bidder, lot, json!({"id": amount.to_string(), "amount": amount})).await;
    assert_eq!(ack["result"], "accepted", "{ack}");
}
