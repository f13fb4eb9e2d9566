//! What only a timed sale has: its closes.

use serde_json::json;

use super::{Browser, Screen, assert_sound, confirm, drop_sheet, numbers, turn_to, visit_stage};
use crate::browser::{NO_WORKER, take_turn, vases};
use gavel_cluster_tests::{Cluster, Sale};

/// 14 January 2099, 19:30 UTC.
const FIRST_CLOSE: u64 = 4_072_102_200_000;
const MINUTE_MS: u64 = 60_000;

async fn minutes_after_the_first_close(sale: &Sale) -> Vec<u64> {
    sale.lots().await.iter().map(|lot| (lot["closes_at"].as_u64().unwrap() - FIRST_CLOSE) / MINUTE_MS).collect()
}

#[tokio::test]
async fn the_office_sees_the_closes_before_opening_adds_late_lots_between_them_and_moves_them_all_once() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let terms = json!({"first_closes_at": FIRST_CLOSE, "stagger_ms": 2 * MINUTE_MS, "time_zone": "Europe/Paris"});
    let sale = Sale::draft(&cluster.admin(), "evening", terms, vases(3)).await;
    cluster.admin().post("/v1/clients", &json!([{"id": "ada", "name": "Ada Marsh"}])).await;
    let office = Browser::start(&mut cluster, Screen::Phone).await;
    visit_stage(&office, &sale, "catalogue").await;
    office.click("#open-sale").await;
    office.await_text("#opening-facts", "14 Jan 2099, 20:30 CET Last close Lot 3").await;
    office.await_text("#opening-doubts", "The last lot closes in over a year").await;
    confirm(&office, "Open the sale").await;
    office.await_no_dialog().await;

    drop_sheet(&office, "late.csv", b"Lot,Title,Start\n1A,A late vase,100\n").await;
    office.await_text("#import-preview", "The running order changes").await;
    office.click("[name=by_number]").await;
    office.await_text("#import-faults", "tick “Put late lots in their place”").await;
    assert_sound(&office).await;
    office.click("[name=by_number]").await;
    office.click("#import").await;
    office.await_text("#lots", "A late vase").await;

    office.click("#add-lot").await;
    for (label, text) in [("Lot number", "2A"), ("Title", "A later vase"), ("Start", "100")] {
        office.fill_in(label, text).await;
    }
    office.pick("Seller", "marsh", "Ada Marsh").await;
    office.tick("Then add another").await;
    confirm(&office, "Add the lot").await;
    office.await_toast("Lot 2A is added").await;
    let carried = json!(["dialog :is([name=lot], [name=title], [name=seller])"]);
    office.await_probe("text", carried, |text| text == "4 Ada Marsh").await;
    office.press_button("Cancel").await;
    assert_eq!(sale.lot("2A").await["seller"], "ada");
    assert_eq!(cluster.admin().list("/v1/clients").await.len(), 1);
    assert_eq!(numbers(&sale.lots().await), ["1", "1A", "2", "2A", "3"]);

    office.click("[aria-label='Edit lot 2']").await;
    office.fill("dialog [name=title]", "A mended vase").await;
    office.fill("dialog [name=reserve]", "150").await;
    confirm(&office, "Save the lot").await;
    office.await_text("#lots", "2 A mended vase None £150").await;
    assert_eq!(minutes_after_the_first_close(&sale).await, [0, 1, 2, 3, 4]);

    turn_to(&office, "The day").await;
    office.press_button("Move all closes later").await;
    office.fill("dialog [name=hours]", "1").await;
    office.fill("dialog [name=minutes]", "30").await;
    office.await_text("#later-closes", "14 Jan 2099, 22:04 CET").await;
    office.probe("spoilAnswers", json!([0])).await;
    confirm(&office, "Move the closes").await;
    office.await_text("#message", "Every close is moved").await;
    assert_eq!(minutes_after_the_first_close(&sale).await, [90, 91, 92, 93, 94]);
}
