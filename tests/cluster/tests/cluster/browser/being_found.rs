//! The public pages: drawn by the server, then alive.

use std::io::Cursor;

use fantoccini::key::Key;
use image::{ImageFormat, Rgb, RgbImage};
use reqwest::Method;
use serde_json::{Value, json};

use super::{
    Browser, NO_WORKER, Screen,
    accessibility::{assert_axe_finds_nothing, tab_to},
    bid, bid_elsewhere,
    lost_gateway::{kill, restart_gateway},
    open_sale, phone_of, review, take_turn, vases,
};
use gavel_cluster_tests::{Api, Cluster, Plan, Role, Sale, Staff, assert_has, eventually};

/// Friday 8 January 2100, 19:00 UTC.
const FAR_CLOSE: u64 = 4_103_118_000_000;
const DAY_MS: u64 = 86_400_000;
const ROWS: &str = "#catalogue [data-lot]";

fn taxed_terms() -> Value {
    json!({
        "first_closes_at": FAR_CLOSE, "time_zone": "Europe/London", "tax": {"scheme": "premium", "percent": "20"},
        "premium": [{"from": 0, "percent": "25"}, {"from": 100_000, "percent": "12.5"}],
    })
}

fn mixed_lots() -> Value {
    json!([
        {"lot": "1", "title": "A Sèvres vase", "start": 10_000, "estimate_low": 15_000, "category": "Ceramics",
         "artist": "Dodin", "dimensions": "24 cm high", "quantity": 2, "condition": "One is cracked"},
        {"lot": "2", "title": "A bracket clock", "start": 10_000, "estimate_low": 90_000, "category": "Clocks"},
        {"lot": "3", "title": "A Meissen vase", "start": 10_000, "estimate_low": 60_000, "category": "Ceramics"},
    ])
}

/// Its width tells it from the others.
pub async fn upload_picture(api: &Api, path: &str, width: u32) {
    let mut png = Cursor::new(Vec::new());
    RgbImage::from_pixel(width, 48, Rgb([120, 80, 40])).write_to(&mut png, ImageFormat::Png).unwrap();
    api.request(Method::POST, path).body(png.into_inner()).send().await.unwrap().error_for_status().unwrap();
}

pub async fn await_picture(browser: &Browser, selector: &str, width: u32) {
    browser.await_probe("pictureWidth", json!([selector]), |seen| seen == width).await;
}

async fn await_count(browser: &Browser, selector: &str, count: usize) {
    browser.await_probe("count", json!([selector]), |seen| seen == count).await;
}

pub async fn await_address(browser: &Browser, ending: &str) {
    eventually(ending, async || browser.address().await, |address| address.ends_with(ending)).await;
}

pub async fn await_rows(browser: &Browser, lots: &[&str]) {
    browser.await_probe("attributes", json!([ROWS, "data-lot"]), |seen| *seen == json!(lots)).await;
}

/// As `robots.txt` does to a crawler.
async fn block(browser: &Browser, patterns: &[&str]) {
    browser.devtools("Network.enable", json!({})).await;
    browser.devtools("Network.setBlockedURLs", json!({"urls": patterns})).await;
}

#[tokio::test]
async fn a_drawn_page_stays_until_bidding_comes_alive_and_says_the_same_of_a_lot() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    cluster.admin().put("/v1/house", &json!({"tax_name": "VAT"})).await;
    let sale = open_sale(&cluster, taxed_terms(), mixed_lots()).await;
    for width in [64, 65] {
        upload_picture(&sale.api, &sale.path("/lots/1/photographs"), width).await;
    }
    let phone = Browser::start(&mut cluster, Screen::Phone).await;
    let said = [
        "Closes Friday 8 January 2100, 19:00 GMT",
        "Buyer’s premium 25%, then 12.5% on the part above £1,000",
        "VAT of 20% is added to the premium.",
        "Artist Dodin Category Ceramics Dimensions 24 cm high Quantity 2 Condition One is cracked",
    ];

    block(&phone, &["*/v1/sales*"]).await;
    for path in ["/", "/sales/evening", "/sales/evening/lots/1"] {
        phone.visit(path).await;
        phone.await_text("main", "Evening Sale").await;
        assert_axe_finds_nothing(&phone).await;
        assert_eq!(phone.probe("scrollsSideways", json!([])).await, false, "{path}");
    }
    phone.await_text("#waiting", "cannot be reached").await;
    for words in said {
        phone.await_text("#drawn", words).await;
    }

    block(&phone, &[]).await;
    phone.await_text("#bid", "Register to bid").await;
    assert_eq!(phone.probe("count", json!(["#drawn"])).await, 0);
    for words in said {
        phone.await_text("#lot", words).await;
    }
    assert_axe_finds_nothing(&phone).await;
    phone.click("#bid").await;
    phone.await_text("#registration", "Email").await;
    assert_axe_finds_nothing(&phone).await;

    phone.visit("/sales/unheard-of").await;
    phone.await_text("#waiting", "This sale is not open").await;
    assert_axe_finds_nothing(&phone).await;
}

#[tokio::test]
async fn each_lot_has_an_address_that_can_be_gone_back_to() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let sale = open_sale(&cluster, json!({}), vases(60)).await;
    let [bidder, other] = sale.bidders().await;
    let desktop = Browser::start(&mut cluster, Screen::Desktop).await;

    desktop.visit(&format!("/sales/evening/lots/2#token={}", bidder.token)).await;
    desktop.await_text("#lot-title", "Vase 2").await;
    await_address(&desktop, "/sales/evening/lots/2").await;
    let loaded_at = desktop.probe("loadedAt", json!([])).await;
    desktop.click("[data-lot='3']").await;
    desktop.await_text("#lot-title", "Vase 3").await;
    await_address(&desktop, "/sales/evening/lots/3").await;
    assert_eq!(desktop.probe("title", json!([])).await, "Lot 3: Vase 3");
    desktop.back().await;
    desktop.await_text("#lot-title", "Vase 2").await;
    assert_eq!(desktop.probe("loadedAt", json!([])).await, loaded_at);

    desktop.reload().await;
    desktop.await_text("#lot-title", "Vase 2").await;
    desktop.await_text("#account", "Paddle 101").await;
    assert_axe_finds_nothing(&desktop).await;
    review(&desktop, "£100").await;
    assert_axe_finds_nothing(&desktop).await;
    desktop.click("#cancel").await;
    desktop.click("#account").await;
    desktop.await_text("#profile", "You may bid").await;
    assert_axe_finds_nothing(&desktop).await;

    desktop.visit(&format!("/sales/evening/lots/2#token={}", other.token)).await;
    desktop.await_text("#account", "Paddle 102").await;
    await_address(&desktop, "/sales/evening/lots/2").await;
    desktop.visit("/bid#sale=evening").await;
    desktop.await_text("#waiting", "ask the house for a new one").await;
    desktop.visit("/sales/evening?page=2").await;
    desktop.await_text("#catalogue", "Vase 49").await;
    desktop.visit("/sales/evening/lots/99").await;
    desktop.await_text("#missing", "This sale has no lot 99").await;
}

#[tokio::test]
async fn the_address_of_a_lot_on_the_rostrum_holds_until_the_sale_moves_on() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let sale = open_sale(&cluster, json!({"format": "clerked"}), vases(2)).await;
    sale.act(json!({"id": "start", "action": "start"})).await;
    let phone = Browser::start(&mut cluster, Screen::Phone).await;
    phone.visit("/sales/evening/lots/1").await;
    phone.await_text("#lot-number", "Lot 1 · Now selling").await;
    assert!(phone.address().await.ends_with("/lots/1"));

    Staff::admin(&sale).on_lot("1", json!({"action": "withdraw"})).await;
    sale.act(json!({"id": "next", "action": "next"})).await;
    phone.await_text("#lot-number", "Lot 2 · Now selling").await;
    await_address(&phone, "/sales/evening").await;
}

#[tokio::test]
async fn the_front_page_is_the_houses_own_and_searches_coming_lots_and_past_results() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let admin = cluster.admin();
    let house =
        json!({"name": "Marsh & Daughters", "accent_colour": "#1f3a5f", "page_colour": "#f4f6f8", "viewing": "Daily"});
    admin.put("/v1/house", &house).await;
    upload_picture(&admin, "/v1/house/logo", 64).await;
    open_sale(&cluster, taxed_terms(), mixed_lots()).await;
    let past = Sale::draft(&admin, "spring", json!({"title": "Spring Sale"}), vases(30)).await;
    past.open().await;
    let [bidder] = past.bidders().await;
    bid_elsewhere(&past, &bidder, "7", 70_000).await;
    Staff::admin(&past).on_lot("7", json!({"action": "hammer"})).await;
    let rehearsal = json!({"title": "Dry Run", "rehearsal": true, "format": "clerked", "first_closes_at": null});
    Sale::draft(&admin, "trial", rehearsal, vases(1)).await.open().await;
    let phone = Browser::start(&mut cluster, Screen::Phone).await;

    phone.visit("/").await;
    phone.await_text("h1", "Marsh & Daughters").await;
    phone.await_text("#coming", "Evening Sale Closes from Friday 8 January 2100").await;
    await_picture(&phone, ".logo", 64).await;
    assert_eq!(phone.probe("style", json!(["#find", "background-color"])).await, "rgb(31, 58, 95)");
    assert_eq!(phone.probe("count", json!(["a[href*=office], a[href*=trial]"])).await, 0);

    phone.fill("#words", "vase").await;
    phone.click("#find").await;
    phone.await_text("#found", "The first 24 lots").await;
    phone.click("#more").await;
    await_count(&phone, "#found-lots li", 32).await;
    phone.click("#filter summary").await;
    phone.fill("#least-price", "500").await;
    phone.click("#find").await;
    await_count(&phone, "#found-lots li", 2).await;
    phone.choose("#category", "Ceramics").await;
    await_count(&phone, "#found-lots li", 1).await;
    phone.await_text("#found-lots", "A Meissen vase").await;
    assert_axe_finds_nothing(&phone).await;
    assert_eq!(phone.probe("scrollsSideways", json!([])).await, false);

    phone.back().await;
    await_count(&phone, "#found-lots li", 2).await;
    phone.choose("#closed", "true").await;
    phone.reload().await;
    await_count(&phone, "#found-lots li", 1).await;
    phone.await_text("#found-lots", "Lot 7: Vase 7 Sold for £700").await;
    phone.click("#found-lots a").await;
    phone.await_text("#price", "£700").await;

    phone.visit("/account").await;
    phone.await_text("#ways-in", "Mail me a link").await;
    assert_eq!(phone.probe("style", json!(["body", "background-color"])).await, "rgb(244, 246, 248)");
    assert_axe_finds_nothing(&phone).await;
    phone.visit("/room#sale=trial").await;
    phone.await_text("#lot-title", "will begin shortly").await;
    assert_axe_finds_nothing(&phone).await;
}

#[tokio::test]
async fn a_client_who_signs_in_finds_their_account_and_the_conditions_of_sale_accessible() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    cluster.admin().put("/v1/house", &json!({"conditions": "Every lot is sold as seen."})).await;
    open_sale(&cluster, json!({}), vases(1)).await;
    let phone = Browser::start(&mut cluster, Screen::Phone).await;
    phone.visit("/account").await;
    phone.click_words("#ways-in button", "Register").await;
    phone.fill("[name=name]", "Ada Marsh").await;
    phone.fill("[name=email]", "ada@example.com").await;
    phone.click("#register").await;
    phone.fill("[name=code]", &cluster.take_letter("ada@example.com", "").await.short_code()).await;
    phone.click("#use-code").await;
    phone.await_text("#open-sales", "Evening Sale").await;
    assert_axe_finds_nothing(&phone).await;

    phone.click("#open-sales a").await;
    phone.click("[data-lot='1']").await;
    phone.click_words("#bid", "Get a paddle").await;
    phone.await_text("#conditions", "sold as seen").await;
    assert_axe_finds_nothing(&phone).await;
}

#[tokio::test]
async fn a_sale_is_filtered_by_category_and_price_together_with_its_search() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let sale = open_sale(&cluster, json!({}), mixed_lots()).await;
    let desktop = Browser::start(&mut cluster, Screen::Desktop).await;
    desktop.visit("/sales/evening").await;
    desktop.click("#filter-summary").await;
    desktop.choose("#category", "Ceramics").await;
    await_rows(&desktop, &["1", "3"]).await;
    desktop.fill("#least-price", "500").await;
    await_rows(&desktop, &["3"]).await;
    assert_axe_finds_nothing(&desktop).await;

    sale.api.post(&sale.path("/lots"), &json!([{"lot": "2", "category": "Ceramics"}])).await;
    await_rows(&desktop, &["2", "3"]).await;
    desktop.fill("#search", "vase").await;
    await_rows(&desktop, &["3"]).await;
    desktop.click("#clear-filter").await;
    await_rows(&desktop, &["1", "3"]).await;
}

#[tokio::test]
async fn photographs_enlarge_and_turn_by_keyboard_and_by_touch() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let sale = open_sale(&cluster, json!({}), vases(1)).await;
    for width in [64, 65, 66] {
        upload_picture(&sale.api, &sale.path("/lots/1/photographs"), width).await;
    }
    let phone = Browser::start(&mut cluster, Screen::Phone).await;
    phone.visit("/sales/evening/lots/1").await;
    await_picture(&phone, "#picture img", 64).await;
    tab_to(&phone, "#picture").await;
    phone.press(&Key::Enter).await;
    await_picture(&phone, "#viewer[open] img", 64).await;
    phone.press(&Key::Left).await;
    await_picture(&phone, "#viewer[open] img", 66).await;
    phone.swipe((100, 400), (300, 400)).await;
    await_picture(&phone, "#viewer[open] img", 65).await;
    phone.await_text("#viewer-place", "2 of 3").await;

    phone.click("#zoom").await;
    let width = phone.probe("style", json!(["#plate img", "width"])).await;
    assert!(width.as_str().unwrap().trim_end_matches("px").parse::<f64>().unwrap() > 2.0 * 390.0, "{width}");
    assert_axe_finds_nothing(&phone).await;
    phone.press(&Key::Escape).await;
    phone.await_probe("hasFocus", json!(["#picture"]), |has_focus| has_focus == true).await;
}

#[tokio::test]
async fn only_a_reserve_that_a_bid_was_seen_to_reach_is_called_met() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let mut lots = vases(3);
    (lots[1]["reserve"], lots[2]["reserve"]) = (30_000.into(), 30_000.into());
    let sale = open_sale(&cluster, json!({}), lots).await;
    let [bidder] = sale.bidders().await;
    let desktop = Browser::start(&mut cluster, Screen::Desktop).await;
    desktop.visit("/sales/evening/lots/1").await;
    desktop.await_text("#reserve", "No reserve").await;
    bid_elsewhere(&sale, &bidder, "1", 30_000).await;
    desktop.await_text("#price", "£300").await;
    assert_eq!(desktop.text("#reserve").await, "");

    desktop.click("[data-lot='2']").await;
    desktop.await_text("#reserve", "Reserve not met").await;
    bid_elsewhere(&sale, &bidder, "2", 30_000).await;
    desktop.await_text("#reserve", "Reserve met").await;

    bid_elsewhere(&sale, &bidder, "3", 20_000).await;
    desktop.click("[data-lot='3']").await;
    desktop.await_text("#price", "£200").await;
    desktop.await_text("#reserve", "Reserve not met").await;
    Staff::admin(&sale).on_lot("3", json!({"action": "amend", "reserve": 0})).await;
    desktop.await_probe("text", json!(["#reserve"]), |words| words == "").await;
}

#[tokio::test]
async fn changes_to_a_sale_appear_by_themselves_and_an_announcement_causes_no_rereading() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let sale = open_sale(&cluster, taxed_terms(), mixed_lots()).await;
    let amend = async |query: &str, lots: Value| sale.api.post(&sale.path(&format!("/lots{query}")), &lots).await;
    let desktop = Browser::start(&mut cluster, Screen::Desktop).await;
    desktop.visit("/sales/evening/lots/1").await;
    desktop.await_text("#facts", "One is cracked").await;
    let loaded_at = desktop.probe("loadedAt", json!([])).await;

    sale.act(json!({"id": "hello", "action": "announce", "text": "Good evening"})).await;
    desktop.await_text("#announcement", "Good evening").await;
    amend("", json!([{"lot": "1", "title": "A Samson vase", "condition": null}])).await;
    desktop.await_text("#lot-title", "A Samson vase").await;
    desktop.await_text("[data-lot='1']", "A Samson vase").await;
    assert!(!desktop.text("#facts").await.contains("cracked"));
    // The first came in the page.
    assert_eq!(desktop.probe("requestsEndingIn", json!(["/catalogue"])).await, 1);
    amend("", json!([{"lot": "1", "title": "A Sèvres vase", "condition": "One is cracked"}])).await;
    desktop.await_text("#facts", "One is cracked").await;

    amend("?by_number=true", json!([{"lot": "1A", "title": "A late jug", "start": 10_000}])).await;
    await_rows(&desktop, &["1", "1A", "2", "3"]).await;
    desktop.await_text("[data-lot='1A']", "A late jug Opening bid £100").await;
    sale.act(json!({"id": "move", "action": "move", "lot": "3", "after": "1A"})).await;
    await_rows(&desktop, &["1", "1A", "3", "2"]).await;
    sale.act(json!({"id": "later", "action": "postpone", "ms": DAY_MS})).await;
    desktop.await_text("#lot-date", "Saturday 9 January 2100").await;
    assert_eq!(desktop.probe("loadedAt", json!([])).await, loaded_at);

    sale.act(json!({"id": "back", "action": "return_to_draft"})).await;
    desktop.await_text("#waiting", "This sale is not open").await;
    sale.act(json!({"id": "remove", "action": "remove", "lots": ["2"]})).await;
    sale.open().await;
    await_rows(&desktop, &["1", "1A", "3"]).await;
}

#[tokio::test]
async fn the_room_shows_a_correction_to_the_lot_being_sold() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let sale = open_sale(&cluster, json!({"format": "clerked"}), vases(1)).await;
    sale.act(json!({"id": "start", "action": "start"})).await;
    let room = Browser::start(&mut cluster, Screen::Desktop).await;
    room.visit("/room#sale=evening").await;
    room.await_text("#lot-title", "Vase 1").await;
    sale.api.post(&sale.path("/lots"), &json!([{"lot": "1", "title": "A jug"}])).await;
    room.await_text("#lot-title", "A jug").await;
    assert_axe_finds_nothing(&room).await;
}

#[tokio::test]
async fn a_bid_can_be_cancelled_until_it_is_sent_and_never_after() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::of_separate_nodes(NO_WORKER).await;
    let gateway = cluster.nodes(Role::Gateway).await[0].pid;
    let sale = open_sale(&cluster, json!({}), vases(2)).await;
    let [bidder] = sale.bidders().await;
    let phone = phone_of(&bidder, &mut cluster, &sale).await;
    phone.await_text("[data-lot='2']", "£100").await;

    review(&phone, "£100").await;
    gateway.freeze();
    phone.click("#confirm").await;
    phone.await_text("#bid", "Sending £100").await;
    kill(gateway, &phone).await;
    assert_eq!(phone.text("#cancel-bid").await, "");

    phone.click("[data-lot='2']").await;
    phone.await_text("#lot-title", "Vase 2").await;
    phone.fill("#maximum", "500").await;
    phone.click("#leave-maximum").await;
    phone.click("#confirm").await;
    phone.await_text("#bid", "Waiting to send £500").await;
    assert_axe_finds_nothing(&phone).await;
    phone.click_words("#cancel-bid", "Cancel your maximum of £500 on lot 2").await;
    phone.await_text("#notice", "£500 on lot 2 was cancelled before it was sent").await;

    restart_gateway(&mut cluster);
    bid(&phone, "£100").await;
    phone.await_text("#standing", "You are leading").await;
    phone.await_text("[data-lot='1']", "Leading").await;
    let [attempt] = sale.attempts("2").await.try_into().unwrap();
    assert_has(&attempt, json!({"amount": 10_000}));
}

#[tokio::test]
async fn a_video_loads_only_when_asked_for_and_only_from_the_houses_service() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let [service, other] = [(); 2].map(|()| format!("https://{}", cluster.site.reserve_address()));
    cluster.admin().put("/v1/house", &json!({"video_service": service})).await;
    let mut terms = taxed_terms();
    terms["video_url"] = format!("{service}/embed/1").into();
    cluster.admin().put("/v1/house", &json!({"tax_name": "VAT"})).await;
    open_sale(&cluster, terms.clone(), vases(1)).await;
    let desktop = Browser::start(&mut cluster, Screen::Desktop).await;
    desktop.visit("/sales/evening/lots/1").await;
    desktop.await_text("#watch-video", "Watch the video").await;
    assert_eq!(desktop.probe("count", json!(["iframe"])).await, 0);
    desktop.click("#watch-video").await;
    let frame = "iframe[title='Video of Evening Sale'][sandbox]:not([sandbox*=navigation])";
    desktop.await_probe("attributes", json!([frame, "src"]), |seen| *seen == json!([terms["video_url"]])).await;
    assert_axe_finds_nothing(&desktop).await;
    desktop.click("#watch-video").await;
    await_count(&desktop, "iframe", 0).await;

    cluster.admin().put("/v1/house", &json!({"video_service": other})).await;
    desktop.reload().await;
    // The tax's name comes in the same answer as the service.
    desktop.await_text("#charges", "VAT").await;
    assert_eq!(desktop.text("#watch-video").await, "");
}
