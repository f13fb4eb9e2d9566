//! What iOS 15 lacks, and what its settings can block.

use serde_json::json;

use super::{Browser, NO_WORKER, Screen, bid, link, open_sale, take_turn, vases};
use gavel_cluster_tests::{ADMIN_TOKEN, Cluster};

const WITHOUT_NEWER_FEATURES: &str = "delete URLSearchParams.prototype.size;
    for (const name of ['toSorted', 'toReversed', 'toSpliced', 'with']) delete Array.prototype[name];";
const WITH_STORAGE_BLOCKED: &str = "for (const shelf of ['localStorage', 'sessionStorage'])
    Object.defineProperty(window, shelf, { get() { throw new DOMException('The operation is insecure.', 'SecurityError'); } });";

#[tokio::test]
async fn a_reload_keeps_the_sale_and_blocked_storage_is_named_and_stops_no_bid() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let sale = open_sale(&cluster, json!({}), vases(1)).await;
    let [bidder] = sale.bidders().await;
    let phone = Browser::start(&mut cluster, Screen::Phone).await;
    phone.preload(WITHOUT_NEWER_FEATURES).await;
    phone.visit(&link("bid", &sale, &bidder.token)).await;
    phone.await_text("#account", "Paddle 101").await;
    phone.reload().await;
    phone.await_text("#account", "Paddle 101").await;

    phone.preload(WITH_STORAGE_BLOCKED).await;
    phone.visit(&format!("/office/sales#token={ADMIN_TOKEN}")).await;
    phone.await_text("#sales", "Evening Sale").await;
    phone.visit(&link("bid", &sale, &bidder.token)).await;
    phone.await_text("#storage", "blocks cookies and storage").await;
    bid(&phone, "£100").await;
    phone.await_text("#standing", "You are leading").await;
}
