//! The confidential book, on the bidder's, the clerk's and the office's pages.

use gavel_cluster_tests::{Cluster, Sale, assert_has, eventually};
use serde_json::{Value, json};

use super::{
    Browser, NO_WORKER, Screen, clerks_link, phone_of, take_turn,
    two_sales::{turn_to, visit_stage},
    vases,
};

/// The rules' tests put the same file to the server.
const ROUNDING: &str = include_str!("../../../../../rules/tests/rules/rounding.json");

async fn assert_pages_round_as_the_server_does(browser: &Browser) {
    let expression = format!(
        "import('/pages/shared/increments.js').then(({{ countedAs }}) =>
            {ROUNDING}.map((it) => countedAs(it.amount, it.ask, it.increments, it.decimals)))"
    );
    let call = json!({"expression": expression, "awaitPromise": true, "returnByValue": true});
    let cases: Vec<Value> = serde_json::from_str(ROUNDING).unwrap();
    let expected: Value = cases.iter().map(|case| case["counted"].clone()).collect();
    assert_eq!(browser.devtools("Runtime.evaluate", call).await["result"]["value"], expected);
}

#[tokio::test]
async fn a_maximum_is_shown_as_it_will_count_and_waits_for_a_clerk_who_can_start_before_the_catalogue_has_come() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let terms = json!({"format": "clerked", "increments": "saleroom", "royalty": "uk"});
    let sale = Sale::draft(&cluster.admin(), "evening", terms, vases(2)).await;
    let [bidder] = sale.bidders().await;
    sale.open().await;

    let phone = phone_of(&bidder, &mut cluster, &sale).await;
    phone.visit(&format!("/sales/{}/lots/1", sale.id)).await;
    assert_pages_round_as_the_server_does(&phone).await;
    phone.fill("#maximum", "3,400").await;
    phone.click("#leave-maximum").await;
    phone.await_text("#review-terms", "£3,400 is between two steps, so it counts as £3,200").await;
    phone.await_text("#confirm", "£3,200").await;
    phone.click("#confirm").await;
    phone.await_text("#standing", "Your maximum of £3,200 is entered").await;
    phone.reload().await;
    phone.await_text("#standing", "Your maximum of £3,200 is entered").await;
    phone.await_text("#bid", "Raise your maximum").await;

    let desk = Browser::start(&mut cluster, Screen::Desktop).await;
    visit_stage(&desk, &sale, "catalogue").await;
    desk.await_text("#lots", "Highest in the book").await;
    desk.click("[aria-label='Edit lot 1']").await;
    desk.tick("resale royalty").await;
    desk.click("dialog button.primary").await;
    desk.await_text("#message", "tell its bidders").await;
    turn_to(&desk, "Terms").await;
    desk.click("[name=starts_by_itself]").await;
    desk.press_button("Save the terms").await;
    let saved = async || sale.api.get(&sale.path("")).await;
    let terms = eventually("the terms to be saved", saved, |terms| terms["starts_by_itself"] == true).await;
    assert_has(&terms, json!({"book": "confidential", "fair_warning_closes": false}));

    desk.visit(&clerks_link(&sale, "Rostrum").await).await;
    desk.await_text("#leader", "1 bidder in the book").await;
    desk.await_text("#online-top", "£3,200").await;

    desk.devtools("Network.enable", json!({})).await;
    desk.devtools("Network.setBlockedURLs", json!({"urls": ["*limit=*"]})).await;
    desk.reload().await;
    desk.await_text("#next", "Start the sale").await;
    desk.press("n").await;
    desk.await_text("#leader", "Online bid leads · paddle 101").await;
    desk.devtools("Network.setBlockedURLs", json!({"urls": []})).await;
    desk.await_text("#order", "Vase 1 Open").await;

    phone.await_text("#standing", "You are leading, with a maximum of £3,200").await;
    desk.press("f").await;
    phone.await_text("#countdown-label", "Fair warning").await;
}
