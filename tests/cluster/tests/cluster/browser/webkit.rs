//! The main paths in Safari's engine.

use serde_json::json;

use super::{Browser, NO_WORKER, Screen, bid, bid_elsewhere, engine::Engine, link, open_sale, take_turn, vases};
use gavel_cluster_tests::{Cluster, assert_has, eventually};

async fn start_webkit(cluster: &mut Cluster, screen: Screen) -> Browser {
    let browser = Browser::start_in(Engine::WebKit, cluster, screen).await;
    assert_eq!(browser.probe("engine", json!([])).await, "Apple Computer, Inc.");
    browser
}

#[tokio::test]
async fn a_bidder_bids_is_outbid_and_leaves_a_maximum() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let sale = open_sale(&cluster, json!({}), vases(1)).await;
    let [bidder, rival] = sale.bidders().await;
    let phone = start_webkit(&mut cluster, Screen::Phone).await;
    phone.visit(&link("bid", &sale, &bidder.token)).await;

    bid(&phone, "£100").await;
    phone.await_text("#standing", "You are leading").await;
    bid_elsewhere(&sale, &rival, "1", 25_000).await;
    phone.await_text("#standing", "You are outbid").await;
    phone.fill("#maximum", "1,200").await;
    phone.click("#leave-maximum").await;
    phone.await_text("#confirm", "£1,200").await;
    phone.click("#confirm").await;
    phone.await_text("#price", "£260").await;
    phone.reload().await;
    phone.await_text("#standing", "You are leading, with a maximum of £1,200").await;
    assert_has(&sale.lot("1").await, json!({"leader": bidder.paddle, "price": 26_000}));

    // So an error would have failed the waits above.
    phone.probe("throwLater", json!(["a planted error"])).await;
    eventually("the uncaught error", async || phone.faults().await, |faults| !faults.is_empty()).await;
}
