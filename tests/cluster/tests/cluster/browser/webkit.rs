//! The main paths in Safari's engine.

use fantoccini::key::Key;
use serde_json::json;

use super::{Browser, NO_WORKER, Screen, bid, bid_elsewhere, engine::Engine, link, open_sale, take_turn, vases};
use crate::money::{balance, documents};
use gavel_cluster_tests::{ADMIN_TOKEN, Cluster, Plan, Sale, Staff, assert_has, eventually};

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

#[tokio::test]
async fn the_office_creates_a_sale_adds_a_lot_for_a_new_seller_opens_it_and_takes_the_payment() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    let office = start_webkit(&mut cluster, Screen::Desktop).await;
    office.visit(&format!("/office#token={ADMIN_TOKEN}")).await;
    office.press_button("New sale").await;
    office.fill_in("Title", "Evening").await;
    office.select("Format", "Clerked").await;
    office.fill_in("Buyer’s premium", "25").await;
    office.press_button("Create the sale").await;

    office.press_button("Catalogue").await;
    office.click("#add-lot").await;
    office.fill_in("Title", "A tall clock").await;
    office.fill_in("Start", "1,000").await;
    office.press(&Key::Escape).await;
    office.await_no_dialog().await;
    office.reload().await;
    office.click("#add-lot").await;
    office.pick("Seller", "Winifred Wren", "Add “Winifred Wren”").await;
    office.press_button("Add the client").await;
    office.await_toast("Winifred Wren is added").await;
    office.press_button("Add the lot").await;
    office.await_text("#lots", "A tall clock").await;
    office.await_text("#lots", "Winifred Wren").await;
    office.click("#open-sale").await;
    office.await_text("#opening-facts", "25%").await;
    office.press_button("Open the sale").await;
    office.await_text("#sale-state", "open").await;

    let sale = Sale { api: cluster.admin(), id: "evening".into() };
    let bidder = sale.register(json!([{"id": "ann", "name": "Ann Lee"}])).await.remove(0);
    sale.act(json!({"id": "start", "action": "start"})).await;
    bid_elsewhere(&sale, &bidder, "1", 100_000).await;
    Staff::admin(&sale).on_lot("1", json!({"action": "hammer"})).await;
    sale.act(json!({"id": "end", "action": "next"})).await;
    documents(&sale, 1).await;

    office.press_button("Today").await;
    office.await_text("main", "£1,250.00").await;
    office.press(&format!("/{}", bidder.paddle)).await;
    office.click_words("[role=option]", "Paddle").await;
    office.await_text("#balance", "Ann Lee owes the house £1,250.00").await;
    office.press_button("Take a payment").await;
    office.select("Method", "Card").await;
    office.press_button("Enter the payment").await;
    office.await_text("#balance", "Nothing is owed").await;
    assert_eq!(balance(&sale.api, "ann").await, 0);
    office.back().await;
    office.await_text("h1", "Today").await;
}
