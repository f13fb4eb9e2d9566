//! Bidders, their written bids and telephones, and the papers for the rostrum.

use serde_json::json;

use super::{Browser, assert_sound, confirm, drop_sheet, turn_to};
use gavel_cluster_tests::{Sale, assert_has};

/// What would be on the paper.
async fn printed(office: &Browser) -> String {
    assert_sound(office).await;
    office.devtools("Emulation.setEmulatedMedia", json!({"media": "print"})).await;
    let text = office.text("body").await;
    office.devtools("Emulation.setEmulatedMedia", json!({"media": ""})).await;
    assert!(["Sign out", "Back to", "Cancel"].iter().all(|control| !text.contains(control)), "{text}");
    text
}

async fn go_back(office: &Browser) {
    office.press_button("Back to the sale").await;
    office.await_text(".tabs [aria-current]", "The day").await;
}

pub async fn import_bidders(office: &Browser) {
    let sheet = b"Bidder Number,First Name,Surname,Email,Tel\n\
        7,Ann,Oak,ann@example.com,01632 960007\n212,Ben,<b class=planted>Elm,ben@example.com,\n";
    turn_to(office, "Bidders").await;
    drop_sheet(office, "bidders.csv", sheet).await;
    office.await_text(".first-rows", "Bidder Number Paddle").await;
    office.click("#import").await;
    office.await_text("#bidders", "Ann Oak").await;
}

pub async fn enter_absentee_bids_and_void_one(office: &Browser, sale: &Sale) {
    turn_to(office, "Absentee").await;
    drop_sheet(office, "left.csv", b"Lot,Paddle,Up to\n1.0,7,400\n1,212,9000\n").await;
    office.await_text("#import-faults", "No column gives the amount").await;
    office.choose("[name=column-amount]", "2").await;
    office.click("#import").await;
    office.await_text("dialog", "Ann Oak Paddle 7 £400 Entered").await;
    office.press_button("Close").await;

    turn_to(office, "The day").await;
    office.press_button("Return to draft").await;
    confirm(office, "Return to draft").await;
    office.await_text("dialog .refusal", "A lot has a bid").await;
    office.press_button("Cancel").await;

    turn_to(office, "Catalogue").await;
    office.press_button("A longcase clock").await;
    office.await_text("#lot-standing", "2 bidders. The highest maximum is £9,000").await;
    assert_sound(office).await;
    office.press_button("Void the maximum of £9,000 by Ben").await;
    confirm(office, "Void the bid").await;
    office.await_text("#lot-bids", "£9,000 Maximum Voided").await;
    office.await_text("#lot-standing", "1 bidder. The highest maximum is £400").await;
    assert_has(&sale.lot("1").await, json!({"entered": [{"paddle": 7, "amount": 40_000}]}));
    office.press_button("Winter Sale").await;
}

pub async fn book_telephones(office: &Browser) {
    turn_to(office, "Absentee").await;
    for (paddle, lots, booked) in [("7", "3 to 2", "2 lots"), ("212", "2", "1 lot")] {
        office.press_button("Book a telephone").await;
        office.pick("Bidder", paddle, &format!("Paddle {paddle}")).await;
        office.fill_in("Lots", lots).await;
        confirm(office, "Book").await;
        office.await_toast(&format!("paddle {paddle}, is booked for {booked}")).await;
        office.await_no_dialog().await;
    }
    office.press_button("Cancel Ann Oak for lot 3").await;
    office.await_toast("Cancelled 1 booking").await;
    assert_sound(office).await;
    office.press_button("Print the bookings").await;
    office.await_text("#paper", "Ann Oak").await;
    let sheet = printed(office).await;
    assert!(sheet.contains("2 A Sèvres vase £200 7 Ann Oak 01632 960007 212 Ben"), "{sheet}");
    assert!(sheet.contains("No number") && !sheet.contains("Six chairs"), "{sheet}");
    go_back(office).await;
}

pub async fn print_the_book_and_the_catalogue(office: &Browser) {
    office.press_button("Auctioneer’s book").await;
    office.await_text("#paper", "Confidential").await;
    let book = printed(office).await;
    assert!(book.contains("seller V1 £300 £275 £400 Paddle 7, Ann Oak") && !book.contains("£9,000"), "{book}");
    assert!(book.contains("£200 None 7 Ann Oak 212 Ben"), "{book}");
    go_back(office).await;

    office.press_button("Printed catalogue").await;
    office.await_probe("pictureWidth", json!(["#paper article img"]), |width| width == 61).await;
    let catalogue = printed(office).await;
    for words in ["Buyer’s premium: 20%", "It lacks a <b class=planted>finial", "Estimate £300 – £500", "6 in the lot"]
    {
        assert!(catalogue.contains(words), "{words} in {catalogue}");
    }
    assert!(!catalogue.contains("£275") && !catalogue.contains("V1"), "{catalogue}");
    go_back(office).await;
}
