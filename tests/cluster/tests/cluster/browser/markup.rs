//! Users' text stays text, and the pages' policy would stop it if it did not.

use serde_json::json;

use super::{Browser, NO_WORKER, Screen, bid, clerks_link, link, open_sale, review, take_turn, vases};
use gavel_cluster_tests::{ADMIN_TOKEN, Cluster, eventually};

/// Each element has the class `planted`, so one that a page built would be found.
fn markup(place: &str) -> String {
    format!("\"><b class=planted>{place}</b> &amp; <img class=planted src=x onerror=alert(1)>")
}

async fn assert_shown_as_text(browser: &Browser, places: &[(&str, &str)]) {
    for (selector, place) in places {
        browser.await_text(selector, &markup(place)).await;
    }
    assert_eq!(browser.probe("count", json!([".planted"])).await, 0);
}

#[tokio::test]
async fn markup_in_a_title_a_name_and_an_announcement_is_shown_as_text_on_every_page() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let terms = json!({"format": "clerked", "title": markup("sale"), "house": {"name": markup("house")}});
    let lots = json!([{"lot": "1", "title": markup("lot"), "description": markup("description"), "condition": markup("condition"), "start": 10_000}]);
    let sale = open_sale(&cluster, terms, lots).await;
    let bidder = sale.register(json!([{"id": "marked", "name": markup("name")}])).await.remove(0);
    sale.act(json!({"id": "start", "action": "start"})).await;
    let browser = Browser::start(&mut cluster, Screen::Desktop).await;
    let on_every_screen = [("#sale-title", "sale"), ("#lot-title", "lot"), ("#announcement", "announcement")];

    browser.visit(&clerks_link(&sale, &markup("clerk")).await).await;
    browser.fill("#announce-text", &markup("announcement")).await;
    browser.click("#announce").await;
    assert_shown_as_text(&browser, &on_every_screen).await;
    assert_shown_as_text(&browser, &[("#order", "lot")]).await;

    browser.visit(&format!("/room#sale={}", sale.id)).await;
    assert_shown_as_text(&browser, &on_every_screen).await;
    assert_shown_as_text(&browser, &[("#house", "house")]).await;

    browser.visit(&link("bid", &sale, &bidder.token)).await;
    assert_shown_as_text(&browser, &on_every_screen).await;
    review(&browser, "£100").await;
    assert_shown_as_text(&browser, &[("#catalogue", "lot"), ("#description", "description"), ("#review", "lot")]).await;
    assert_shown_as_text(&browser, &[("#facts", "condition")]).await;
    browser.click("#cancel").await;
    bid(&browser, "£100").await;
    browser.await_text("#standing", "You are leading").await;

    browser.visit(&link("office", &sale, ADMIN_TOKEN)).await;
    assert_shown_as_text(&browser, &[("h1", "sale")]).await;
    browser.press_button("Catalogue").await;
    assert_shown_as_text(&browser, &[("#lots", "lot")]).await;
    browser.press_button("Bidders").await;
    assert_shown_as_text(&browser, &[("#bidders", "name")]).await;
    browser.press_button("The day").await;
    browser.fill("#clerk-name", &markup("clerk")).await;
    browser.click("#add-clerk").await;
    assert_shown_as_text(&browser, &[("#links", "clerk")]).await;
    browser.press_button("Today").await;
    assert_shown_as_text(&browser, &[("#next-sales", "sale")]).await;

    browser.visit("/?q=lot").await;
    assert_shown_as_text(&browser, &[("#coming", "sale"), ("#found-lots", "sale"), ("#found-lots", "lot")]).await;
}

/// It also shows that the faults for which every other test listens are heard.
#[tokio::test]
async fn no_page_runs_an_inline_script_takes_an_inline_style_or_reaches_another_origin() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let sale = open_sale(&cluster, json!({}), vases(1)).await;
    let other_origin = format!("http://{}/", cluster.site.reserve_address());
    let browser = Browser::start(&mut cluster, Screen::Desktop).await;

    for page in ["", "sales/evening", "clerk", "room", "office", "account"] {
        browser.visit(&format!("/{page}#sale={}", sale.id)).await;
        browser.assert_faultless().await;
        let refused = browser.probe("breachPolicy", json!([other_origin])).await;
        assert_eq!(refused, json!(["connect-src", "img-src", "script-src-elem", "style-src-attr"]), "/{page}");
        let faults = browser.faults().await;
        assert!(faults.iter().any(|fault| fault.contains("Content Security Policy")), "{faults:?}");
    }

    browser.probe("throwLater", json!(["a planted error"])).await;
    let is_heard = |faults: &Vec<String>| faults.iter().any(|fault| fault.contains("a planted error"));
    eventually("the uncaught error", async || browser.faults().await, is_heard).await;
}
