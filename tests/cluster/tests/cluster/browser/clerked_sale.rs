//! A whole sale through the pages alone, with a browser for each of five people.

use std::io::Cursor;

use fantoccini::key::Key;
use image::{ImageFormat, Rgb, RgbImage};
use serde_json::json;

use super::{
    Browser, Screen,
    accessibility::{assert_axe_finds_nothing, assert_controls_are_named},
    bid, take_turn,
    two_sales::{choose_from_menu, drop_sheet, turn_to},
};
use gavel_cluster_tests::{ADMIN_TOKEN, Cluster, Plan, Sale};

async fn create_sale(office: &Browser) {
    office.visit(&format!("/office/settings/health#token={ADMIN_TOKEN}")).await;
    office.await_text("main", "Ready").await;
    office.click("a[href='/office/sales']").await;
    office.press_button("New sale").await;
    office.fill_in("Title", "Winter Sale").await;
    office.fill_in("Name in links", "winter").await;
    office.select("Format", "Clerked").await;
    office.fill_in("Buyer’s premium", "25").await;
    assert_controls_are_named(office).await;
    assert_axe_finds_nothing(office).await;
    office.click("#create").await;
    office.await_text("#sale-state", "draft").await;
}

async fn import_sheets(office: &Browser, sale: &Sale) {
    let faulty = b"Lot,Title,Start\n1,A clock,300\n2,A rug,plenty\n";
    turn_to(office, "Catalogue").await;
    drop_sheet(office, "faulty.csv", faulty).await;
    office.await_text("#import-faults", "plenty").await;
    assert!(office.probe("usable", json!(["#import"])).await.is_null());

    office.choose_file("#import-file", "catalogue.csv", include_bytes!("../../../../../examples/catalogue.csv")).await;
    office.await_text("#import-preview", "A brass telescope").await;
    assert!(sale.lots().await.is_empty());
    office.click("#import").await;
    office.await_text("#lots", "An oak longcase clock").await;

    let mut photograph = Cursor::new(Vec::new());
    RgbImage::from_pixel(64, 48, Rgb([120, 80, 40])).write_to(&mut photograph, ImageFormat::Png).unwrap();
    turn_to(office, "Photographs").await;
    office.choose_file("#photograph-files", "1.png", photograph.get_ref()).await;
    office.await_text("#photograph-report", "1 photograph added").await;

    turn_to(office, "Bidders").await;
    drop_sheet(office, "bidders.csv", include_bytes!("../../../../../examples/bidders.csv")).await;
    office.click("#import").await;
    office.await_text("#bidders", "Second Buyer").await;
}

async fn follow_link(cluster: &mut Cluster, screen: Screen, office: &Browser, selector: &str) -> Browser {
    office.await_text(selector, "winter").await;
    let browser = Browser::start(cluster, screen).await;
    browser.visit(&office.text(selector).await).await;
    browser
}

async fn phone_by_link(cluster: &mut Cluster, office: &Browser, name: &str) -> Browser {
    choose_from_menu(office, &format!("More for {name}"), "Sign-in link").await;
    let phone = follow_link(cluster, Screen::Phone, office, "#bidder-link").await;
    office.click_words("dialog button", "Close").await;
    phone
}

async fn await_everywhere(browsers: [&Browser; 4], selector: &str, words: &str) {
    for browser in browsers {
        browser.await_text(selector, words).await;
    }
}

/// The clerk presses N, and every screen turns to the lot.
async fn call(everyone: [&Browser; 4], title: &str) {
    let [clerk, ..] = everyone;
    clerk.press("n").await;
    await_everywhere(everyone, "#lot-title", title).await;
    clerk.await_text("#order", &format!("{title} Open")).await;
}

#[tokio::test]
async fn a_clerked_sale_runs_from_a_spreadsheet_to_a_downloaded_invoice() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    let sale = Sale { id: "winter".into(), api: cluster.admin() };
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    create_sale(&office).await;
    import_sheets(&office, &sale).await;
    office.click("#open-sale").await;
    office.click_words("dialog button", "Open the sale").await;
    office.await_text("#sale-state", "open").await;
    turn_to(&office, "The day").await;
    office.fill("#clerk-name", "Rostrum").await;
    office.click("#add-clerk").await;

    let clerk = follow_link(&mut cluster, Screen::Desktop, &office, "#clerk-link").await;
    let room = follow_link(&mut cluster, Screen::Desktop, &office, "#room-link").await;
    turn_to(&office, "Bidders").await;
    let first = phone_by_link(&mut cluster, &office, "First Buyer").await;
    let second = phone_by_link(&mut cluster, &office, "Second Buyer").await;
    let everyone = [&clerk, &room, &first, &second];

    clerk.await_text("#lot-title", "An oak longcase clock").await;
    clerk.await_text("#next", "Start the sale").await;
    call(everyone, "An oak longcase clock").await;
    room.await_probe("pictureWidth", json!(["#picture img"]), |width| width == 64).await;
    first.await_text("#bid", "Bid £300").await;
    clerk.await_text("#reserve", "£500").await;
    clerk.press("b").await;
    await_everywhere(everyone, "#price", "£300").await;
    bid(&second, "£320").await;
    clerk.await_text("#leader", "Online bid leads · paddle 102").await;
    second.await_text("#standing", "You are leading").await;
    second.await_text("#reserve", "Reserve not met").await;

    clerk.press("a4800b").await;
    await_everywhere(everyone, "#price", "£4,800").await;
    clerk.press("v").await;
    await_everywhere(everyone, "#price", "£320").await;
    clerk.press("a480b").await;
    bid(&first, "£500").await;
    second.await_text("#standing", "You are outbid").await;
    first.await_text("#reserve", "Reserve met").await;
    clerk.await_text("#leader", "Online bid leads · paddle 101").await;
    clerk.await_text("#bids", "Online 101 £500").await;
    assert_controls_are_named(&clerk).await;
    assert_axe_finds_nothing(&clerk).await;
    clerk.press("f").await;
    room.await_text("#countdown", "Fair warning").await;
    clerk.await_text("#phase", "Fair warning").await;
    clerk.press("h").await;
    first.await_text("#standing", "You won").await;
    second.await_text("#standing", "Sold to another bidder").await;
    room.await_text("#leader", "To paddle 101").await;

    clerk.press(&format!("mThe rug is from Tabriz{}", Key::Enter)).await;
    await_everywhere(everyone, "#announcement", "The rug is from Tabriz").await;
    call(everyone, "A Persian rug").await;
    second.await_text("#bid", "Bid £500").await;
    clerk.press("b").await;
    clerk.await_text("#leader", "The room leads").await;
    clerk.press("102h").await;
    second.await_text("#standing", "You won").await;
    clerk.await_text("#leader", "Sold to paddle 102").await;
    call(everyone, "A brass telescope").await;
    first.await_text("#bid", "Bid £40").await;
    clerk.press("p").await;
    room.await_text("#price", "Not sold").await;
    clerk.press("n").await;
    room.await_text("#countdown", "The sale has ended").await;

    first.await_text("#invoices", "£625.00 Lot 1").await;
    first.click("#invoices button").await;
    let (name, pdf) = first.await_download("pdf").await;
    let invoices = sale.await_invoices(2).await;
    let invoice = invoices.iter().find(|invoice| invoice["paddle"] == 101).unwrap();
    let number = invoice["number"].as_str().unwrap();
    assert_eq!(name, format!("{number}.pdf"));
    assert!(pdf == sale.api.try_get(&format!("/v1/invoices/{number}/pdf")).await.unwrap().body);
    let text = sale.invoice_text(invoice).await;
    assert!(["First Buyer", "An oak longcase clock", "625.00"].iter().all(|words| text.contains(words)), "{text}");

    turn_to(&office, "Overview").await;
    office.await_text("#outstanding", "£1,250").await;
    turn_to(&office, "Invoices").await;
    office.await_text("#invoices", "Sent first@example.com").await;
    assert_controls_are_named(&office).await;
    assert_axe_finds_nothing(&office).await;
    office.press_in_row("First Buyer", "Mark paid").await;
    office.select("Method", "Card").await;
    office.press_button("Record the payment").await;
    turn_to(&office, "Overview").await;
    office.await_text("#outstanding", "£625").await;
    turn_to(&office, "Results").await;
    choose_from_menu(&office, "Export", "Results, CSV").await;
    let results = String::from_utf8(office.await_download("csv").await.1).unwrap();
    assert!(results.contains("A Persian rug"), "{results}");
    for browser in everyone {
        browser.assert_faultless().await;
    }
}
