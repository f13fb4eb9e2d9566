//! The pages without a mouse or a screen.

use std::{fs, process::Command, sync::LazyLock};

use fantoccini::key::Key;
use serde_json::{Value, json};

use super::{Browser, NO_WORKER, Screen, bid_elsewhere, link, open_sale, take_turn, vases};
use gavel_cluster_tests::{Cluster, assert_has};

const CONTROLS: [&str; 8] = ["button", "checkbox", "combobox", "link", "radio", "searchbox", "spinbutton", "textbox"];
const MOST_TABS: usize = 30;

/// Reads the tree that Chromium gives to a screen reader.
pub async fn assert_controls_are_named(browser: &Browser) {
    let tree = browser.devtools("Accessibility.getFullAXTree", json!({})).await;
    let is_control = |node: &&Value| node["ignored"] == false && CONTROLS.iter().any(|it| node["role"]["value"] == *it);
    let controls: Vec<&Value> = tree["nodes"].as_array().unwrap().iter().filter(is_control).collect();
    assert!(!controls.is_empty());
    for control in controls {
        assert!(control["name"]["value"].as_str().is_some_and(|name| !name.trim().is_empty()), "no name: {control}");
    }
}

pub async fn assert_axe_finds_nothing(browser: &Browser) {
    assert_eq!(axe_violations(browser).await, Vec::<String>::new(), "at {}", browser.address().await);
}

/// Runs every rule of axe-core on the page as it stands.
pub async fn axe_violations(browser: &Browser) -> Vec<String> {
    static AXE: LazyLock<String> = LazyLock::new(|| {
        let found = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts/find-axe")).output().unwrap();
        assert!(found.status.success(), "{}", String::from_utf8_lossy(&found.stderr));
        fs::read_to_string(String::from_utf8(found.stdout).unwrap().trim()).unwrap()
    });
    if browser.probe("hasAxe", json!([])).await == false {
        browser.devtools("Runtime.evaluate", json!({"expression": *AXE})).await;
    }
    serde_json::from_value(browser.probe("axeViolations", json!([])).await).unwrap()
}

pub async fn tab_to(browser: &Browser, selector: &str) {
    for _ in 0..MOST_TABS {
        if browser.probe("hasFocus", json!([selector])).await == true {
            return;
        }
        browser.press(&Key::Tab).await;
    }
    panic!("the Tab key never reaches {selector}");
}

async fn await_spoken(browser: &Browser, words: &str) {
    let has_words = |spoken: &Value| spoken.as_array().unwrap().iter().any(|it| it.as_str().unwrap().contains(words));
    browser.await_probe("spoken", json!([]), has_words).await;
}

#[tokio::test]
async fn a_bidder_finds_a_lot_and_bids_by_keyboard_alone_and_hears_each_price() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let mut lots = vases(3);
    lots[2]["title"] = "A bracket clock".into();
    let sale = open_sale(&cluster, json!({}), lots).await;
    let [bidder, rival] = sale.bidders().await;
    let desktop = Browser::start(&mut cluster, Screen::Desktop).await;
    desktop.visit(&link("bid", &sale, &bidder.token)).await;
    desktop.await_text("#bid", "Bid £100").await;
    assert_controls_are_named(&desktop).await;

    tab_to(&desktop, "#search").await;
    desktop.press("clock").await;
    desktop.await_text("#found", "1 lot").await;
    tab_to(&desktop, "[data-lot='3']").await;
    desktop.press(&Key::Enter).await;
    desktop.await_text("#lot-title", "A bracket clock").await;

    tab_to(&desktop, "#bid").await;
    desktop.press(&Key::Enter).await;
    desktop.await_text("#confirm", "£100").await;
    assert_controls_are_named(&desktop).await;
    desktop.press(&Key::Enter).await;
    await_spoken(&desktop, "You are leading").await;

    bid_elsewhere(&sale, &rival, "3", 25_000).await;
    await_spoken(&desktop, "£250").await;
    await_spoken(&desktop, "You are outbid").await;

    // The focus has stayed on the large button, so the next bid needs no search for it.
    desktop.await_text("#bid", "Bid £260").await;
    desktop.press(&Key::Space).await;
    desktop.await_text("#confirm", "£260").await;
    desktop.press(&Key::Enter).await;
    await_spoken(&desktop, "£260").await;
    assert_has(&sale.lot("3").await, json!({"leader": bidder.paddle, "price": 26_000}));
}
