//! A long catalogue and a flood of prices. Times depend on the machine, so these bound the work that a page does.

use fantoccini::key::Key;
use futures_util::future::join_all;
use serde_json::{Value, json};

use super::{
    Browser, NO_WORKER, Screen, bid, bid_elsewhere, link, open_sale, phone_of, take_turn,
    two_sales::{assert_sound, choose_from_menu, visit_stage},
    vases,
};
use gavel_cluster_tests::{ADMIN_TOKEN, Cluster, Sale, assert_has};

const ROWS: &str = "#catalogue [data-lot]";

async fn await_row(browser: &Browser, lot: &str) {
    let row = format!("#catalogue [data-lot='{lot}']");
    browser.await_probe("isInScrolledView", json!([row, "#catalogue"]), |is_in_view| is_in_view == true).await;
}

#[tokio::test]
async fn a_catalogue_of_5000_lots_scrolls_and_searches_with_only_a_screenful_of_rows() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let mut lots = vases(5000);
    lots[4320]["title"] = "A Sèvres écuelle".into();
    let sale = open_sale(&cluster, json!({}), lots).await;
    let [bidder, rival] = sale.bidders().await;
    let phone = phone_of(&bidder, &mut cluster, &sale).await;
    phone.await_text("#found", "5,000 lots").await;

    bid_elsewhere(&sale, &rival, "5000", 77_000).await;
    for (share, lot) in [(0.0, "1"), (0.5, "2500"), (1.0, "5000")] {
        phone.probe("scroll", json!(["#catalogue", share])).await;
        await_row(&phone, lot).await;
    }
    phone.await_text("#catalogue [data-lot='5000']", "£770").await;

    phone.fill("#search", "vase").await;
    phone.await_text("#found", "4,999 lots").await;
    phone.fill("#search", "sevres").await;
    await_row(&phone, "4321").await;
    phone.await_probe("count", json!([ROWS]), |rows| rows == 1).await;
    phone.click(ROWS).await;
    phone.await_text("#lot-title", "A Sèvres écuelle").await;
    bid(&phone, "£100").await;
    phone.await_text("#standing", "You are leading").await;
    assert_has(&sale.lot("4321").await, json!({"leader": bidder.paddle}));

    let most_rows = phone.probe("mostRows", json!([])).await.as_u64().unwrap();
    assert!((5..=40).contains(&most_rows), "the page held {most_rows} rows at once");
}

#[tokio::test]
async fn the_office_reaches_any_of_5000_lots_in_one_step_and_keeps_its_place() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let mut lots = vases(5000);
    lots[4320]["title"] = "A Sèvres écuelle".into();
    let sale = Sale::draft(&cluster.admin(), "evening", json!({}), lots).await;
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    visit_stage(&office, &sale, "catalogue").await;
    office.await_text("#lots .pager", "1–25 of 5,000 lots").await;
    office.choose("#lots .pager select:not([name=page-rows])", "200").await;
    office.await_text("#lots tbody tr:last-child", "Vase 5000").await;

    office.fill_in("Go to lot", &format!("2345{}", Key::Enter)).await;
    office.await_text("#lots .sought", "Vase 2345").await;
    office.choose("#lots [name=page-rows]", "100").await;
    office.click_words("#lots .sought button", "Edit").await;
    office.fill("dialog [name=title]", "A mended vase").await;
    office.press_button("Save the lot").await;
    office.await_text("#lots", "A mended vase").await;
    office.await_no_dialog().await;
    office.reload().await;
    office.await_text("#lots .pager", "2,301–2,400 of 5,000 lots").await;
    assert_eq!(office.probe("count", json!(["#lots tbody tr"])).await, 100);

    choose_from_menu(&office, "More", "Remove lots").await;
    office.fill_in("Lots", "1, 3 to 4001").await;
    office.press_button("Review").await;
    office.await_text("dialog h2", "Remove 4,000 lots").await;
    office.press_button("Remove").await;
    office.await_text("#lots .pager", "901–1,000 of 1,000 lots").await;
    office.choose("#lots [name=page-rows]", "25").await;
    assert_sound(&office).await;
    office.fill_in("Search lots", "sevres").await;
    office.await_probe("count", json!(["#lots tbody tr"]), |rows| rows == 1).await;
    office.await_text("#lots tbody", "4321").await;
}

#[tokio::test]
async fn the_office_approves_all_the_applicants_among_6000_bidders_at_once_with_a_screenful_on_show() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let sale = open_sale(&cluster, json!({}), vases(1)).await;
    let bidder =
        |n: u32| json!({"id": format!("b{n}"), "name": format!("Buyer {n}"), "approved": !n.is_multiple_of(100)});
    sale.api.post(&sale.path("/bidders?tokens=false"), &(1..=6000).map(bidder).collect::<Value>()).await;
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    visit_stage(&office, &sale, "bidders").await;
    office.await_text("#bidders .pager", "1–25 of 6,000 bidders").await;
    office.await_text("#bidders tbody tr:first-child", "Buyer 100").await;
    assert_eq!(office.probe("count", json!(["#bidders tbody tr"])).await, 25);

    office.tick("Select these bidders").await;
    office.press_button("Select all 6,000").await;
    office.click_words(".bulk-bar button", "Approve").await;
    office.await_text("dialog h2", "Approve 60 bidders").await;
    office.press_button("Approve").await;
    office.await_toast("60 bidders").await;
    let bidders = sale.api.list(&sale.path("/bidders")).await;
    assert_eq!(bidders.iter().filter(|bidder| bidder["approved"] == true).count(), 6000);
}

#[tokio::test]
async fn a_clients_page_shows_the_bids_of_every_page_of_their_history() {
    const BIDS: usize = 1_250;
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let sale = open_sale(&cluster, json!({}), vases(BIDS)).await;
    let [bidder] = sale.bidders().await;
    let mut socket = sale.join(Some(&bidder)).await;
    for lot in 1..=BIDS {
        socket.offer("first", &lot.to_string(), 50_000).await;
    }
    socket.expect_many(BIDS, json!({"type": "ack", "result": "accepted"})).await;

    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    office.visit(&format!("/office/clients/bidder-0/history#token={ADMIN_TOKEN}")).await;
    office.await_text("#own-bids .pager", "1–10 of 1,250").await;
    office.fill("#own-bids [type=search]", "Vase 1250").await;
    office.await_text("#own-bids tbody", "1250. Vase 1250").await;
}

/// A gateway skips states for a slow reader, and a busy machine cannot bid this fast. So the real messages are held at
/// the page's socket until there are enough, and then let through at the full rate.
#[tokio::test]
async fn at_2000_price_changes_a_second_the_page_draws_once_a_frame_and_ends_on_the_truth() {
    const LOTS: [&str; 4] = ["1", "2", "3", "4"];
    const CHANGES: usize = 2000;
    const LAST_PRICE: u64 = 90_000_000;
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let sale = open_sale(&cluster, json!({"self_outbid": true}), vases(LOTS.len())).await;
    let [bidder, rival] = sale.bidders().await;
    let desktop = Browser::start(&mut cluster, Screen::Desktop).await;
    desktop.visit(&link("bid", &sale, &bidder.token)).await;
    desktop.await_text("#bid", "Bid £100").await;
    for lot in LOTS {
        bid_elsewhere(&sale, &rival, lot, 50_000).await;
        desktop.await_text(&format!("#catalogue [data-lot='{lot}']"), "£500").await;
    }

    desktop.probe("hold", json!(["lot"])).await;
    let mut amount = 50_000;
    while desktop.probe("heldPrices", json!([])).await.as_array().unwrap().len() < CHANGES {
        for _ in 0..100 {
            amount += 1000;
            join_all(LOTS.map(|lot| bid_elsewhere(&sale, &rival, lot, amount))).await;
        }
    }
    join_all(LOTS.map(|lot| bid_elsewhere(&sale, &rival, lot, LAST_PRICE))).await;
    // One that came after the hold would overtake the rest, and the page would rightly ignore them.
    let has_the_last =
        |held: &Value| held.as_array().unwrap().iter().filter(|it| **it == LAST_PRICE).count() >= LOTS.len();
    desktop.await_probe("heldPrices", json!([]), has_the_last).await;
    let seen = desktop.probe("flood", json!([CHANGES])).await;

    let [frames, writes, price_writes] = ["frames", "writes", "priceWrites"].map(|count| seen[count].as_u64().unwrap());
    assert!((1..=frames).contains(&price_writes), "{seen}");
    assert!(writes <= 16 * frames, "{seen}");
    for lot in LOTS {
        desktop.await_text(&format!("#catalogue [data-lot='{lot}']"), "£900,000").await;
    }
    assert_eq!(desktop.text("#price").await, "£900,000");
    bid(&desktop, "£900,010").await;
    desktop.await_text("#standing", "You are leading").await;
    assert_has(&sale.lot("1").await, json!({"leader": bidder.paddle, "price": 90_001_000}));
}
