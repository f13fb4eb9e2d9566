//! A sale opens on the terms that the office sees.

use serde_json::json;

use super::{
    Browser, NO_WORKER, Screen, open_sale, take_turn,
    two_sales::{assert_sound, turn_to, visit_stage},
    vases,
};
use gavel_cluster_tests::{Cluster, Sale, assert_has};

async fn save(office: &Browser) {
    office.press_button("Save the terms").await;
    office.await_toast("The terms are saved").await;
    office.await_no_text("main", "Not saved yet").await;
}

#[tokio::test]
async fn a_sale_does_not_open_while_its_premium_is_typed_but_not_saved() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let sale = Sale::draft(&cluster.admin(), "evening", json!({"format": "clerked"}), vases(1)).await;
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    visit_stage(&office, &sale, "terms").await;

    office.fill_in("Buyer’s premium", "25").await;
    turn_to(&office, "Catalogue").await;
    office.click("#open-sale").await;
    office.await_text("dialog", "your changes to them are not saved").await;
    office.await_text("#opening-facts", "Buyer’s premium None").await;
    assert!(office.probe("control", json!(["Open the sale"])).await.is_null());

    office.press_button("Save or discard them").await;
    save(&office).await;
    office.click("#open-sale").await;
    office.await_text("#opening-facts", "Buyer’s premium 25%").await;
    office.press_button("Open the sale").await;
    office.await_text("#sale-state", "open").await;
    office.await_text("[name=premium]:disabled", "25").await;
}

#[tokio::test]
async fn a_date_the_houses_own_increments_and_tiers_of_commission_are_stored_as_typed() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let sale = Sale::draft(&cluster.admin(), "evening", json!({"format": "clerked"}), vases(1)).await;
    let stored = async || sale.api.get(&sale.path("")).await;
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    visit_stage(&office, &sale, "terms").await;

    office.select("Time zone", "Europe/Paris").await;
    office.fill_in("Starts at", "2099-01-14T20:30").await;
    office.select("Increments", "The house’s own ladder").await;
    office.fill_in("Rungs", "100, 250 1,000").await;
    office.fill_in("Sellers’ commission", "20").await;
    office.press_button("Add a tier to Sellers’ commission").await;
    office.fill_in("Sellers’ commission, tier 2", "10").await;
    office.fill_in("Start of tier 2", "1,000").await;
    office.tick("applies to all of it").await;
    office.fill_in("Minimum commission", "5").await;
    office.fill_in("Fee for an unsold lot", "2.50").await;
    office.fill_in("Starting price of stock", "50").await;
    assert_sound(&office).await;
    save(&office).await;
    let tiers = json!([{"from": 0, "percent": "20"}, {"from": 100_000, "percent": "10"}]);
    let expected = json!({
        "starts_at": 4_072_102_200_000_u64,
        "increments": {"rungs": [10_000, 25_000, 100_000]},
        "commission": {"tiers": tiers, "whole": true, "minimum": 500},
        "seller_charges": {"unsold_fee": 250},
        "start_percent": "50",
    });
    assert_has(&stored().await, expected);

    office.reload().await;
    office.select("Increments", "The house’s own steps").await;
    office.fill_in("Step", "5").await;
    office.press_button("Add a band").await;
    office.fill_in("Step, band 2", "20").await;
    office.fill_in("Start of band 2", "200").await;
    office.press_button("Remove tier 2").await;
    office.fill_in("Minimum commission", "").await;
    save(&office).await;
    let terms = stored().await;
    assert_eq!(terms["increments"], json!([{"from": 0, "step": 500}, {"from": 20_000, "step": 2000}]));
    assert_eq!((&terms["commission_percent"], &terms["commission"]), (&json!("20"), &json!(null)));
}

#[tokio::test]
async fn a_new_time_zone_leaves_an_open_sales_start_where_it_was() {
    const START: u64 = 4_072_102_230_000;
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let sale = open_sale(&cluster, json!({"format": "clerked", "starts_at": START}), vases(1)).await;
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    visit_stage(&office, &sale, "terms").await;

    office.select("Time zone", "Europe/Paris").await;
    save(&office).await;
    assert_eq!(office.value_of("Starts at").await, "2099-01-14T20:30");
    assert_has(&sale.api.get(&sale.path("")).await, json!({"starts_at": START, "time_zone": "Europe/Paris"}));
}
