//! Working on a sale's lots and bidders in the office, one at a time and many at once.

use serde_json::{Value, json};

use super::{
    Browser, NO_WORKER, Screen, open_sale, take_turn,
    two_sales::{assert_sound, choose_from_menu, confirm, numbers, turn_to, visit_stage},
    vases,
};
use gavel_cluster_tests::{Cluster, Plan, Sale, Staff, assert_has};

async fn titles(sale: &Sale) -> Vec<String> {
    sale.lots().await.iter().map(|lot| lot["title"].as_str().unwrap().to_owned()).collect()
}

#[tokio::test]
async fn a_mistyped_seller_makes_no_client_and_a_lot_keeps_its_own_artist_tax_and_commission() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let admin = cluster.admin();
    admin.post("/v1/clients", &json!([{"id": "ada", "name": "Ada Ashby", "seller_code": "ASHBY"}])).await;
    let mut lots = vases(1);
    lots[0]["category"] = "Pictures".into();
    let terms = json!({"royalty": "uk", "tax": {"scheme": "premium", "percent": "20"}});
    let sale = Sale::draft(&admin, "evening", terms, lots).await;
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    visit_stage(&office, &sale, "catalogue").await;

    office.click("#add-lot").await;
    for (label, text) in [("Title", "A harbour"), ("Start", "900"), ("Seller", "ASHBE"), ("Artist or maker", "J. Wren")]
    {
        office.fill_in(label, text).await;
    }
    office.press_button("Add the lot").await;
    office.await_text("dialog", "Choose one from the list").await;
    assert_eq!(sale.lots().await.len(), 1);

    office.pick("Seller", "ASHBY", "Ada Ashby").await;
    office.pick("Category", "pict", "Pictures").await;
    office.select("Tax", "Margin scheme").await;
    office.tick("resale royalty").await;
    office.fill_in("Commission", "12.5").await;
    office.fill_in("Minimum commission", "10").await;
    confirm(&office, "Add the lot").await;
    office.await_text("#lots", "A harbour J. Wren · Pictures · royalty Ada Ashby ASHBY").await;
    let expected = json!({
        "seller": "ASHBY",
        "artist": "J. Wren",
        "category": "Pictures",
        "tax_scheme": "margin",
        "royalty": true,
        "commission": {"tiers": [{"from": 0, "percent": "12.5"}], "minimum": 1000},
    });
    assert_has(&sale.lot("2").await, expected);
    assert_eq!(admin.list("/v1/clients").await.len(), 1);
}

#[tokio::test]
async fn a_draft_is_sorted_moved_about_and_numbered_last() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let goods = [("Vase", "Ceramics", 100), ("Oddment", "", 10), ("Atlas", "Books", 50), ("Bowl", "Ceramics", 300)];
    let lot = |(place, (title, category, pounds)): (usize, (&str, &str, u64))| {
        let category = (!category.is_empty()).then_some(category);
        json!({"lot": format!("P{place}"), "title": title, "category": category, "start": pounds * 100})
    };
    let sale = Sale::draft(&cluster.admin(), "evening", json!({}), (1..).zip(goods).map(lot).collect()).await;
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    visit_stage(&office, &sale, "catalogue").await;

    choose_from_menu(&office, "More", "Sort the running order").await;
    office.select("Then by", "Estimate, the highest first").await;
    confirm(&office, "Sort the lots").await;
    office.await_no_dialog().await;
    assert_eq!(titles(&sale).await, ["Atlas", "Bowl", "Vase", "Oddment"]);

    office.tick_row("Oddment").await;
    office.tick_row("Bowl").await;
    office.press_button("Move").await;
    office.press_button("First").await;
    office.await_no_dialog().await;
    assert_eq!(titles(&sale).await, ["Bowl", "Oddment", "Atlas", "Vase"]);

    office.press_button("number the lots").await;
    office.fill_in("First number", "201").await;
    office.await_text("dialog", "P4 → 201 Bowl").await;
    confirm(&office, "Number the lots").await;
    office.await_text("#lots tbody tr:first-child", "201 Bowl").await;
    assert_eq!(numbers(&sale.lots().await), ["201", "202", "203", "204"]);
    assert_eq!(titles(&sale).await, ["Bowl", "Oddment", "Atlas", "Vase"]);
}

#[tokio::test]
async fn ticked_lots_are_printed_given_a_category_and_withdrawn_and_the_sale_is_paused() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let sale = open_sale(&cluster, json!({}), vases(4)).await;
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    let tick = async || {
        for title in ["Vase 1", "Vase 2", "Vase 4"] {
            office.tick_row(title).await;
        }
    };
    let each = async |field: &str| sale.lots().await.iter().map(|lot| lot[field].clone()).collect::<Value>();
    visit_stage(&office, &sale, "catalogue").await;

    tick().await;
    office.press_button("Print").await;
    office.await_text("#paper", "Vase 4").await;
    assert_eq!(office.text("#paper article h3").await, "1 Vase 1 2 Vase 2 4 Vase 4");
    office.back().await;

    tick().await;
    office.press_button("Set seller or category").await;
    office.pick("Category", "Glass", "Add “Glass”").await;
    confirm(&office, "Save").await;
    office.await_no_dialog().await;
    assert_eq!(each("category").await, json!(["Glass", "Glass", null, "Glass"]));

    office.press_button("Withdraw").await;
    confirm(&office, "Withdraw").await;
    office.await_toast("Withdrew 3 lots").await;
    assert_eq!(each("state").await, json!(["withdrawn", "withdrawn", "open", "withdrawn"]));

    turn_to(&office, "The day").await;
    office.press_button("Pause").await;
    confirm(&office, "Pause").await;
    office.await_text("#sale-state", "paused").await;
    office.press_button("Resume").await;
    office.await_text("#sale-state", "running").await;
}

#[tokio::test]
async fn an_applicant_is_shown_with_what_they_owe_from_an_earlier_sale() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    let earlier = open_sale(&cluster, json!({"title": "Autumn"}), vases(1)).await;
    let ada = earlier.register(json!([{"id": "ada", "name": "Ada Marsh"}])).await.remove(0);
    Staff::admin(&earlier).on_lot("1", json!({"action": "pass"})).await;
    Staff::admin(&earlier).on_lot("1", json!({"action": "sell", "paddle": ada.paddle, "amount": 25_000})).await;
    earlier.await_invoices(1).await;
    let sale = Sale::draft(&cluster.admin(), "spring", json!({}), vases(1)).await;
    sale.register(json!([{"id": "ada", "approved": false}, {"id": "ben", "name": "Ben Okafor", "approved": false}]))
        .await;
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    visit_stage(&office, &sale, "bidders").await;

    office.await_text("#bidders", "Ada Marsh 1 other sale · 1 invoice · Owes the house £250.00").await;
    office.await_text("#bidders", "Ben Okafor Their first sale here").await;
    office.press_button("Ada Marsh").await;
    office.await_text("#bidder-history", "Other sales 1, the latest Autumn Invoiced £250.00").await;
    assert_sound(&office).await;
    office.press_button("Cancel").await;

    office.press_button("Reject Ada Marsh").await;
    office.await_text("#bidders", "101 Rejected").await;
    office.tick_row("Ben Okafor").await;
    office.press_button("Print").await;
    office.await_text("#paper tbody", "102 Ben Okafor Applicant").await;
    assert_eq!(office.probe("count", json!(["#paper tbody"])).await, 1);
}

#[tokio::test]
async fn a_sold_lot_is_made_unsold_and_sent_on_to_the_next_sale_from_the_results() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    let sale = open_sale(&cluster, json!({}), vases(2)).await;
    let ada = sale.register(json!([{"id": "ada", "name": "Ada Marsh"}])).await.remove(0);
    for lot in ["1", "2"] {
        Staff::admin(&sale).on_lot(lot, json!({"action": "pass"})).await;
        Staff::admin(&sale).on_lot(lot, json!({"action": "sell", "paddle": ada.paddle, "amount": 25_000})).await;
    }
    sale.await_invoices(2).await;
    let next = Sale::draft(&cluster.admin(), "spring", json!({}), vases(1)).await;
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    visit_stage(&office, &sale, "results").await;

    choose_from_menu(&office, "More for lot 2", "Make it unsold").await;
    office.await_text("#balances", "Owes the house £500.00 Owes the house £250.00").await;
    confirm(&office, "Make it unsold").await;
    office.await_text("#results", "Vase 2 Passed").await;
    office.await_no_dialog().await;

    office.tick("Select these lots").await;
    office.press_button("Offer the unsold again").await;
    confirm(&office, "Add to the sale").await;
    office.await_toast("1 lot added").await;
    assert_eq!(titles(&next).await, ["Vase 1", "Vase 2"]);
    assert_eq!(sale.lot("1").await["state"], "sold");
}
