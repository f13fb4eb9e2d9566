//! The office's forms for absentee bids and telephone bookings.

use fantoccini::key::Key;
use serde_json::json;

use super::{
    Browser, NO_WORKER, Screen, clerks_link, take_turn,
    two_sales::{assert_sound, confirm, turn_to, visit_stage},
    vases,
};
use gavel_cluster_tests::{Cluster, MailServer, Plan, Sale, assert_has, eventually};

async fn clerked_sale(cluster: &Cluster, lots: serde_json::Value) -> Sale {
    let sale =
        Sale::draft(&cluster.admin(), "evening", json!({"format": "clerked", "increments": "saleroom"}), lots).await;
    sale.open().await;
    let ada = json!({"id": "ada", "name": "Ada Marsh", "email": "ada@example.com", "phone": "01632 960001"});
    cluster.admin().post("/v1/clients", &json!([ada])).await;
    sale
}

#[tokio::test]
async fn a_clients_written_bids_are_shown_as_they_will_count_outlive_a_reload_and_are_confirmed_by_mail() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::stopped(Plan::ONE_OF_EACH).await;
    let smtp = cluster.site.reserve_address();
    let mail = MailServer::start(smtp).await;
    let [server, sender] = MailServer::flags(smtp);
    cluster.run_up_with(&[&server, &sender, &format!("--public-url=http://{}", cluster.addresses[0])]).await;
    let sale = clerked_sale(&cluster, vases(3)).await;
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    visit_stage(&office, &sale, "absentee").await;

    office.press_button("Take absentee bids").await;
    office.pick("Bidder", "marsh", "Ada Marsh").await;
    let enter = Key::Enter;
    office.fill_in("Lot", &format!("1{enter}3,400{enter}9{enter}50{enter}")).await;
    office.await_text("dialog", "Vase 1 Between two steps, so it counts as £3,200").await;
    office.await_text("dialog", "The sale has no lot 9").await;
    assert!(sale.api.list(&sale.path("/bidders")).await.is_empty());

    office.reload().await;
    office.press_button("Take absentee bids").await;
    office.fill_in("Lot, line 2", "3").await;
    office.await_text("dialog", "Vase 3 Too low: it starts at £100").await;
    confirm(&office, "Enter the bids").await;
    office.await_text("dialog .refusal", "No bid was entered. Lot 3:").await;
    assert!(sale.attempts("1").await.is_empty());

    office.fill_in("Maximum, line 2", "150").await;
    confirm(&office, "Enter the bids").await;
    office.await_text("#entered-bids", "Ada Marsh Paddle 101 £3,200 Written as £3,400 Entered").await;
    assert_has(&sale.lot("1").await, json!({"entered": [{"paddle": 101, "amount": 320_000}]}));
    assert_has(&sale.lot("3").await, json!({"entered": [{"paddle": 101, "amount": 15_000}]}));
    assert_eq!(cluster.admin().list("/v1/clients").await.len(), 1);
    let look = async || {
        let heard = mail.heard();
        heard.letters.iter().find(|it| it.subject().contains("absentee bids")).map(|it| (it.to(), it.text()))
    };
    let (to, letter) = eventually("the confirmation", look, Option::is_some).await.unwrap();
    assert_eq!(to, "ada@example.com");
    assert!(["Vase 1", "3,200", "Vase 3", "150"].iter().all(|words| letter.contains(words)), "{letter}");
}

#[tokio::test]
async fn voiding_an_absentee_bid_leaves_none_of_that_bidders_earlier_maximums_and_it_can_be_taken_again() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let sale = clerked_sale(&cluster, vases(1)).await;
    sale.register(json!([{"id": "ada"}, {"id": "ben", "name": "Ben Okafor"}])).await;
    let bids = [(101, 20_000), (102, 15_000), (101, 30_000)];
    let bids = bids.map(|(paddle, amount)| json!({"lot": "1", "paddle": paddle, "amount": amount}));
    sale.api.post(&sale.path("/absentee-bids"), &json!(bids)).await;
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    visit_stage(&office, &sale, "absentee").await;

    office.await_text("#absentee-bids", "£150 Not the highest").await;
    office.tick_row("Ada Marsh").await;
    office.press_button("Void").await;
    confirm(&office, "Void").await;
    office.await_toast("Voided 1 bid").await;
    assert_eq!(sale.lot("1").await["entered"], json!([{"paddle": 102, "amount": 15_000}]));

    office.press_button("Take absentee bids").await;
    office.pick("Bidder", "101", "Ada Marsh").await;
    office.fill_in("Lot", "1").await;
    office.fill_in("Maximum", "300").await;
    office.press_button("Enter the bids").await;
    office.await_text("#entered-bids", "£300 Entered").await;
    assert_eq!(sale.lot("1").await["top"], 30_000);
}

#[tokio::test]
async fn a_cover_bid_and_a_lots_discretion_reach_the_auctioneers_book_and_the_clerk() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let mut lots = vases(2);
    lots[0]["reserve"] = 50_000.into();
    let sale = clerked_sale(&cluster, lots).await;
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    visit_stage(&office, &sale, "absentee").await;

    office.press_button("Book a telephone").await;
    office.pick("Bidder", "01632", "Ada Marsh").await;
    office.fill_in("Lots", "1, 2").await;
    office.fill_in("Cover bid", "400").await;
    office.click_words("dialog button", "Book").await;
    office.await_text("dialog .refusal", "A cover bid is for one lot").await;
    office.fill_in("Lots", "1").await;
    confirm(&office, "Book").await;
    office.await_text("#telephones", "01632 960001 £400").await;
    office.press_button("Cover bid of Ada Marsh for lot 1").await;
    office.fill_in("Cover bid", "420").await;
    confirm(&office, "Save").await;
    office.await_text("#telephones", "£420").await;
    assert!(sale.attempts("1").await.is_empty());

    turn_to(&office, "Catalogue").await;
    office.press_button("Edit lot 1").await;
    office.fill_in("Discretion", "10").await;
    confirm(&office, "Save the lot").await;
    office.await_text("#lots", "£500 10% discretion").await;
    turn_to(&office, "The day").await;
    office.press_button("Auctioneer’s book").await;
    office.await_text("#paper", "£500 Discretion: 10% to £450 101 Ada Marsh, cover £420").await;
    assert_sound(&office).await;

    office.visit(&clerks_link(&sale, "Rostrum").await).await;
    office.await_text("#reserve-note", "10% discretion").await;
}
