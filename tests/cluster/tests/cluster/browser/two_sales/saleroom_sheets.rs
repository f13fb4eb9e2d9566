//! What the office offers when a catalogue has no starts, or a photograph has no lot.

use serde_json::{Value, json};

use super::{
    Browser, Screen, assert_sound,
    building::{drop_photographs, jpeg, widths},
    drop_sheet, turn_to, visit_stage,
};
use crate::browser::{NO_WORKER, take_turn, vases};
use gavel_cluster_tests::{Cluster, Sale};

/// The server's own code is tested by the same file.
const VECTORS: &str = include_str!("../../../../../vectors/lot-numbers.json");

async fn office_of_a_draft(cluster: &mut Cluster) -> (Browser, Sale) {
    let sale = Sale::draft(&cluster.admin(), "evening", json!({}), vases(1)).await;
    let office = Browser::start(cluster, Screen::Desktop).await;
    visit_stage(&office, &sale, "catalogue").await;
    office.await_text("#lots", "Vase 1").await;
    (office, sale)
}

#[tokio::test]
async fn the_office_offers_a_share_of_the_estimate_for_a_start_and_a_lot_for_a_stray_photograph() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let (office, sale) = office_of_a_draft(&mut cluster).await;
    drop_sheet(&office, "lots.csv", b"Lot,Title,Low,High\n2,A clock,200,300\nTotal,,200,300").await;
    office.await_text("#import-faults", "or start at a share of the low estimate").await;
    assert_sound(&office).await;
    office.choose("[name=start_percent]", "60").await;
    office.await_text("#import-preview", "£120").await;
    office.await_text("#import-faults", "Row 3 is left out").await;
    office.click("#import").await;
    office.await_text("#lots", "A clock").await;
    assert_eq!(sale.lot("2").await["start"], 12_000);
    drop_sheet(&office, "more.csv", b"Lot,Title,Low,High\n3,A rug,20,30").await;
    office.await_text("#import-faults", "No column gives the start").await;
    office.press_button("Cancel").await;

    turn_to(&office, "Photographs").await;
    let [named, stray, unwanted] = [60, 61, 62].map(jpeg);
    drop_photographs(&office, &cluster, &[("2.jpg", &named), ("IMG_7.jpg", &stray), ("IMG_8.jpg", &unwanted)]).await;
    office.await_text("#photograph-report", "1 photograph added. Choose the lot for the 2 photographs below").await;
    assert_sound(&office).await;
    office.click("[aria-label='Leave out IMG_8.jpg']").await;
    office.fill_in("Lot for IMG_7.jpg", "2").await;
    office.click("[aria-label='Add IMG_7.jpg']").await;
    office.await_text("#message", "IMG_7.jpg is added to lot 2").await;
    assert_eq!(widths(&sale, "2").await, [60, 61]);
    assert_eq!(office.probe("count", json!(["#stray-photographs li"])).await, 0);
}

#[tokio::test]
async fn the_page_reads_lot_numbers_as_the_server_does() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let (office, _) = office_of_a_draft(&mut cluster).await;
    let expression = format!("{} answerVectors({VECTORS})", include_str!("lot-numbers.js"));
    let call = json!({"expression": expression, "awaitPromise": true, "returnByValue": true});
    let reply = office.devtools("Runtime.evaluate", call).await;
    assert_eq!(reply["result"]["value"], serde_json::from_str::<Value>(VECTORS).unwrap(), "{reply}");
}
