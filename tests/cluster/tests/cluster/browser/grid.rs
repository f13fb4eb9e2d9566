//! A sale as a grid, and the way from one lot to the next.

use serde_json::json;

use super::{
    Browser, NO_WORKER, Screen,
    accessibility::assert_axe_finds_nothing,
    being_found::{await_address, await_rows},
    bid_elsewhere, open_sale, take_turn, vases,
};
use gavel_cluster_tests::{Cluster, Staff, eventually};

async fn evaluate(browser: &Browser, expression: &str) -> serde_json::Value {
    let reply = browser.devtools("Runtime.evaluate", json!({"expression": expression, "returnByValue": true})).await;
    reply["result"]["value"].clone()
}

async fn await_card_in_view(browser: &Browser, lot: &str) {
    let is_in_view = format!(
        "(({{top, bottom}}) => bottom > 0 && top < innerHeight)
            (document.querySelector(`[data-lot='{lot}']`)?.getBoundingClientRect() ?? {{}})"
    );
    eventually(&format!("lot {lot} in view"), async || evaluate(browser, &is_in_view).await, |it| *it == true).await;
}

#[tokio::test]
async fn a_grid_is_sorted_and_filtered_and_a_phone_steps_through_it_in_that_order() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let lots = json!([
        {"lot": "1", "title": "Vase", "start": 1000, "estimate_low": 15_000, "category": "Ceramics"},
        {"lot": "2", "title": "Clock", "start": 1000, "estimate_low": 90_000, "category": "Clocks"},
        {"lot": "3", "title": "Jug", "start": 1000, "estimate_low": 60_000, "category": "Ceramics"},
        {"lot": "4", "title": "Bowl", "start": 1000, "category": "Ceramics"},
        {"lot": "5", "title": "Axe", "start": 1000, "estimate_low": 99_000},
    ]);
    let sale = open_sale(&cluster, json!({}), lots).await;
    let [bidder] = sale.bidders().await;
    Staff::admin(&sale).on_lot("5", json!({"action": "withdraw"})).await;
    let phone = Browser::start(&mut cluster, Screen::Phone).await;
    phone.visit("/sales/evening").await;
    phone.await_text("#sale-name", "Evening Sale").await;
    bid_elsewhere(&sale, &bidder, "2", 5000).await;
    phone.await_text("[data-lot='2']", "Clock Estimate £900 Current bid £50").await;
    assert_axe_finds_nothing(&phone).await;
    assert_eq!(phone.probe("scrollsSideways", json!([])).await, false);

    for (order, lots) in [
        ("lowest", ["1", "3", "2", "4", "5"]),
        ("title", ["4", "2", "3", "1", "5"]),
        ("highest", ["2", "3", "1", "4", "5"]),
    ] {
        phone.choose("#sort", order).await;
        await_rows(&phone, &lots).await;
    }
    phone.click("#filter-summary").await;
    phone.choose("#category", "Ceramics").await;
    await_address(&phone, "?view=grid&category=Ceramics&sort=highest").await;
    phone.reload().await;
    await_rows(&phone, &["3", "1", "4"]).await;

    phone.click("[data-lot='3']").await;
    phone.await_text("#lot-place", "1 of 3").await;
    assert_eq!(phone.text("#previous-lot").await, "");
    for title in ["Vase", "Bowl"] {
        phone.click("#next-lot").await;
        phone.await_text("#lot-title", title).await;
    }
    assert_eq!(phone.text("#next-lot").await, "");
    phone.click("#previous-lot").await;
    await_address(&phone, "/sales/evening/lots/1").await;
    assert_axe_finds_nothing(&phone).await;

    phone.click("#browse").await;
    await_address(&phone, "?view=grid&category=Ceramics&sort=highest").await;
    phone.click("#filter-summary").await;
    phone.choose("#closed", "true").await;
    phone.await_text("#none-found", "No lot matches").await;
}

#[tokio::test]
async fn a_grid_of_5000_lots_holds_and_reads_only_what_is_in_view_and_back_returns_to_its_place() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let mut lots = vases(5000);
    lots[4320]["estimate_low"] = 500_000.into();
    let sale = open_sale(&cluster, json!({}), lots).await;
    let [bidder] = sale.bidders().await;
    let desktop = Browser::start(&mut cluster, Screen::Desktop).await;
    desktop.visit("/sales/evening").await;
    desktop.await_text("#found", "5,000 lots").await;

    desktop.probe("scroll", json!(["html", 1.0])).await;
    await_card_in_view(&desktop, "5000").await;
    bid_elsewhere(&sale, &bidder, "5000", 77_000).await;
    desktop.await_text("[data-lot='5000']", "£770").await;
    desktop.click("[data-lot='5000']").await;
    desktop.await_text("#price", "£770").await;
    desktop.back().await;
    await_card_in_view(&desktop, "5000").await;

    desktop.choose("#sort", "highest").await;
    desktop.await_text("#rows li:first-child", "Vase 4321").await;
    let most_rows = desktop.probe("mostRows", json!([])).await.as_u64().unwrap();
    assert!((5..=40).contains(&most_rows), "the page held {most_rows} cards at once");
    let count_parts =
        "performance.getEntriesByType('resource').filter(({name}) => name.includes('/catalogue/')).length";
    let parts = evaluate(&desktop, count_parts).await.as_u64().unwrap();
    assert!((3..=6).contains(&parts), "it read {parts} of the catalogue's 51 parts");

    desktop.visit("/sales/evening?page=2").await;
    await_card_in_view(&desktop, "49").await;
}

#[tokio::test]
async fn whoever_waits_at_the_grid_joins_the_bidding_and_whoever_is_browsing_is_invited() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let sale = open_sale(&cluster, json!({"format": "clerked"}), vases(2)).await;
    let waiting = Browser::start(&mut cluster, Screen::Phone).await;
    let browsing = Browser::start(&mut cluster, Screen::Desktop).await;
    for browser in [&waiting, &browsing] {
        browser.visit("/sales/evening").await;
        browser.await_text("#sale-state", "In the saleroom and online").await;
    }
    browsing.fill("#search", "vase").await;

    sale.act(json!({"id": "start", "action": "start"})).await;
    waiting.await_text("#lot-number", "Lot 1 · Now selling").await;
    browsing.await_text("#join", "Lot 1 is being sold now").await;
    assert_axe_finds_nothing(&browsing).await;
    browsing.click("#join").await;
    browsing.await_text("#lot-number", "Lot 1 · Now selling").await;
    browsing.back().await;
    browsing.await_text("#sale-name", "Evening Sale").await;
}
