//! Typed work is not lost by a slip.

use fantoccini::key::Key;
use serde_json::json;

use super::{Browser, NO_WORKER, Screen, take_turn, vases};
use gavel_cluster_tests::{ADMIN_TOKEN, Cluster, Sale, assert_has};

#[tokio::test]
async fn a_typed_lot_outlasts_escape_and_a_reload_and_only_cancel_discards_it() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let sale = Sale::draft(&cluster.admin(), "evening", json!({"format": "clerked"}), vases(1)).await;
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    office.visit(&format!("/office/sales/evening/catalogue#token={ADMIN_TOKEN}")).await;
    office.click("#add-lot").await;
    office.fill_in("Title", "A slip").await;
    office.press_button("Cancel").await;
    office.click("#add-lot").await;
    assert_eq!(office.value_of("Title").await, "");

    office.fill_in("Title", "A tall clock").await;
    office.fill("dialog [name=start]", "100").await;
    office.press(&Key::Escape).await;
    office.await_toast("Kept as a draft").await;
    office.reload().await;
    office.click("#add-lot").await;
    office.await_text("dialog", "what you typed earlier").await;
    office.press_button("Add the lot").await;
    office.await_text("#lots", "A tall clock").await;
    assert_has(&sale.lot("2").await, json!({"title": "A tall clock", "start": 10_000}));
}

#[tokio::test]
async fn one_save_keeps_every_setting_that_was_typed_even_before_leaving_and_a_refusal() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let api = cluster.admin();
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    office.visit(&format!("/office/settings#token={ADMIN_TOKEN}")).await;
    office.fill_in("Name", "Marsh & Hale").await;
    office.fill_in("Conditions of sale", "Lots are sold as seen.").await;
    office.press_button("Add a threshold").await;
    office.fill_in("Cash", "8,000").await;

    office.press_button("Today").await;
    office.click_words("#unsaved a", "Settings").await;
    office.fill_in("Video service", "ftp://player.example.com").await;
    office.press_button("Save").await;
    office.await_text(".refusal", "Video service").await;
    assert_eq!(api.get("/v1/house").await["name"], "");

    api.put("/v1/house", &json!({"viewing": "A colleague's hours"})).await;
    office.fill_in("Video service", "").await;
    office.press_button("Save").await;
    office.await_toast("Saved.").await;
    let house = api.get("/v1/house").await;
    assert_has(&house, json!({"name": "Marsh & Hale", "conditions": "Lots are sold as seen."}));
    assert_has(&house["identity_thresholds"][0], json!({"currency": "GBP", "cash": 800_000}));
    assert_eq!(house["viewing"], "A colleague's hours");

    office.press_button("Today").await;
    office.await_text("#tasks", "Nothing is waiting").await;
    assert_eq!(office.text("#unsaved").await, "");
}

#[tokio::test]
async fn a_dialog_that_keeps_no_draft_stays_open_however_often_escape_is_pressed() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    office.visit(&format!("/office/mail#token={ADMIN_TOKEN}")).await;
    office.press_button("Send a test letter").await;
    office.press(&Key::Escape).await;
    office.await_no_dialog().await;

    office.press_button("Send a test letter").await;
    office.fill_in("To", "ann@example.com").await;
    for _ in 0..3 {
        office.press(&Key::Escape).await;
    }
    office.await_text("dialog", "This is not saved").await;
    assert_eq!(office.value_of("To").await, "ann@example.com");
}

#[tokio::test]
async fn signing_out_asks_before_it_takes_drafts_off_the_computer() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    office.visit(&format!("/office/settings#token={ADMIN_TOKEN}")).await;
    office.fill_in("Name", "A slip").await;
    office.press_button("Sign out").await;
    office.press_button("Discard and sign out").await;

    office.fill_in("Or the admin token", ADMIN_TOKEN).await;
    office.press_button("Use the token").await;
    office.press_button("Settings").await;
    assert_eq!(office.value_of("Name").await, "");
}
