//! Asking the house for a condition report or a valuation.

use std::io::Cursor;

use fantoccini::key::Key;
use image::{ImageFormat, Rgb, RgbImage};
use serde_json::json;

use super::{
    Browser, NO_WORKER, Screen, accessibility::assert_axe_finds_nothing, engine::Engine, open_sale, take_turn, vases,
};
use gavel_cluster_tests::{Cluster, assert_has};

const FILES: &str = "#enquiry [type=file]";
/// The first enquiry reaches the house, but the page does not hear so.
const LOSING_AN_ANSWER: &str = "{
    const send = fetch;
    let isLost = true;
    globalThis.fetch = async (address, options) => {
        const answer = await send(address, options);
        if (!isLost || !String(address).endsWith('/enquiries')) return answer;
        isLost = false;
        throw new TypeError('The answer was lost.');
    };
}";

fn png(width: u32, height: u32) -> Vec<u8> {
    let mut png = Cursor::new(Vec::new());
    RgbImage::from_pixel(width, height, Rgb([120, 80, 40])).write_to(&mut png, ImageFormat::Png).unwrap();
    png.into_inner()
}

async fn say_who_asks(browser: &Browser) {
    browser.fill("#enquiry [name=name]", "Ada Marsh").await;
    browser.fill("#enquiry [name=email]", "ada@example.com").await;
}

#[tokio::test]
async fn a_stranger_asks_for_a_valuation_with_up_to_four_photographs_that_the_page_shrinks() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let phone = Browser::start(&mut cluster, Screen::Phone).await;
    phone.visit("/").await;
    phone.click("#ask-valuation").await;
    phone.fill("#enquiry [name=message]", "My aunt’s clock").await;
    phone.choose_file(FILES, "notes.png", b"These are no pixels").await;
    phone.await_text("#enquiry", "notes.png could not be read as a photograph").await;
    for (number, width) in [(1, 3_200), (2, 40), (3, 50), (4, 60)] {
        phone.choose_file(FILES, &format!("{number}.png"), &png(width, 40)).await;
        phone.await_probe("count", json!(["#enquiry img"]), |count| count == number).await;
    }
    phone.choose_file(FILES, "5.png", &png(70, 40)).await;
    phone.await_text("#enquiry", "up to 4 photographs, so 5.png was left out").await;
    assert_axe_finds_nothing(&phone).await;
    phone.click("[aria-label='Remove 2.png']").await;

    phone.press(&Key::Escape).await;
    phone.click("#ask-valuation").await;
    say_who_asks(&phone).await;
    phone.click("#send-enquiry").await;
    phone.await_text("#enquiry", "will answer at ada@example.com").await;
    assert_axe_finds_nothing(&phone).await;

    let admin = cluster.admin();
    let enquiry = &admin.get("/v1/enquiries").await["items"][0];
    assert_has(
        enquiry,
        json!({"kind": "valuation", "name": "Ada Marsh", "message": "My aunt’s clock", "photographs": 3}),
    );
    let id = enquiry["enquiry"].to_string().replace('"', "");
    for (number, widths) in [(1, 800..=1_600), (2, 50..=50)] {
        let path = format!("/v1/enquiries/{id}/photographs/{number}");
        let file = admin.try_get(&path).await.unwrap().expect_success(&path).body;
        assert!(widths.contains(&image::load_from_memory(&file).unwrap().width()));
    }
}

#[tokio::test]
async fn a_condition_report_is_asked_for_once_though_its_answer_is_lost() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    open_sale(&cluster, json!({}), vases(2)).await;
    let desktop = Browser::start(&mut cluster, Screen::Desktop).await;
    desktop.preload(LOSING_AN_ANSWER).await;
    desktop.visit("/sales/evening/lots/2").await;
    desktop.click("#ask-condition").await;
    desktop.await_text("#enquiry", "Lot 2: Vase 2").await;
    say_who_asks(&desktop).await;
    desktop.click("#send-enquiry").await;
    desktop.await_text("#enquiry [role=alert]", "cannot be reached").await;
    assert_axe_finds_nothing(&desktop).await;
    desktop.click("#send-enquiry").await;
    desktop.await_text("#enquiry", "We have your request").await;

    let enquiries = cluster.admin().get("/v1/enquiries").await;
    assert_eq!(enquiries["items"].as_array().unwrap().len(), 1, "{enquiries}");
    assert_has(&enquiries["items"][0], json!({"kind": "condition_report", "sale": "evening", "lot": "2"}));
}

#[tokio::test]
async fn in_safaris_engine_a_visitor_goes_from_the_grid_to_a_lot_and_asks_about_it_with_a_photograph() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    open_sale(&cluster, json!({}), vases(200)).await;
    let phone = Browser::start_in(Engine::WebKit, &mut cluster, Screen::Phone).await;
    phone.visit("/sales/evening").await;
    phone.await_text("#found", "200 lots").await;
    phone.probe("scroll", json!(["html", 1.0])).await;
    phone.click("[data-lot='199']").await;
    phone.await_text("#lot-place", "199 of 200").await;
    phone.click("#next-lot").await;
    phone.await_text("#lot-title", "Vase 200").await;

    phone.click("#ask-condition").await;
    phone.choose_file(FILES, "mark.png", &png(2_000, 40)).await;
    phone.await_probe("count", json!(["#enquiry img"]), |count| count == 1).await;
    say_who_asks(&phone).await;
    phone.click("#send-enquiry").await;
    phone.await_text("#enquiry", "We have your request").await;
    assert_has(&cluster.admin().get("/v1/enquiries").await["items"][0], json!({"lot": "200", "photographs": 1}));
}
