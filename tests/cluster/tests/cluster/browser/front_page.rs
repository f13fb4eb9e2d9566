//! The front page's pictures and logo.

use std::io::Cursor;

use image::{ImageFormat, Rgba, RgbaImage};
use reqwest::Method;
use serde_json::json;

use super::{
    Browser, NO_WORKER, Screen,
    accessibility::assert_axe_finds_nothing,
    being_found::{await_picture, upload_picture},
    bid_elsewhere, open_sale, take_turn, vases,
};
use gavel_cluster_tests::{Cluster, Plan, Sale, Staff, eventually};

#[tokio::test]
async fn sales_are_pictured_by_their_dearest_lots_even_without_scripts() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let mut lots = vases(4);
    for (place, estimate) in [20_000, 80_050, 900_000, 990_000].into_iter().enumerate() {
        lots[place]["estimate_low"] = estimate.into();
    }
    let long_title = "Antiques, Collectables, Jewellery, Militaria and General Household Effects from Three Estates";
    let sale = open_sale(&cluster, json!({"title": long_title}), lots).await;
    for lot in 1..=3 {
        upload_picture(&sale.api, &sale.path(&format!("/lots/{lot}/photographs")), 60 + lot).await;
    }
    Staff::admin(&sale).on_lot("3", json!({"action": "withdraw"})).await;
    let past = Sale::draft(&cluster.admin(), "spring", json!({"title": "Spring Sale"}), vases(1)).await;
    upload_picture(&past.api, &past.path("/lots/1/photographs"), 70).await;
    past.open().await;
    Staff::admin(&past).on_lot("1", json!({"action": "pass"})).await;
    past.await_end().await;
    let drawn = async || sale.api.try_get("/").await.unwrap().text();
    eventually("the past sale's picture", drawn, |html| {
        html.split("id=\"past\"").skip(1).any(|it| it.contains("<img"))
    })
    .await;

    for screen in [Screen::Desktop, Screen::Phone] {
        let browser = Browser::start(&mut cluster, screen).await;
        browser.visit("/").await;
        browser.await_text("#ask-valuation", "Ask for a valuation").await;
        assert_axe_finds_nothing(&browser).await;
        assert_eq!(browser.probe("scrollsSideways", json!([])).await, false);

        browser.devtools("Network.enable", json!({})).await;
        browser.devtools("Network.setBlockedURLs", json!({"urls": ["*.js"]})).await;
        browser.reload().await;
        await_picture(&browser, "#coming img", 62).await;
        browser.probe("scroll", json!(["html", 1.0])).await;
        await_picture(&browser, "#past img", 70).await;
        assert_eq!(browser.text("#featured :is(h3, .quiet)").await, "Vase 2 Estimate £800.50 Vase 1 Estimate £200");
        browser.click_words("#coming a", "View 4 lots").await;
        browser.click_words("#drawn a", "Vase 1").await;
        browser.click("#drawn [rel=next]").await;
        browser.await_text("#drawn h1", "Vase 2").await;
    }
}

#[tokio::test]
async fn a_transparent_logo_stays_so_on_the_page_and_on_an_invoice() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    let admin = cluster.admin();
    let mut png = Cursor::new(Vec::new());
    let half_clear = RgbaImage::from_fn(64, 32, |x, _| Rgba(if x < 32 { [0; 4] } else { [20, 40, 90, 255] }));
    half_clear.write_to(&mut png, ImageFormat::Png).unwrap();
    admin
        .request(Method::POST, "/v1/house/logo")
        .body(png.into_inner())
        .send()
        .await
        .unwrap()
        .error_for_status()
        .unwrap();
    let file = async |path: &str| admin.try_get(path).await.unwrap().expect_success(path).body;

    let phone = Browser::start(&mut cluster, Screen::Phone).await;
    for page in ["/", "/account"] {
        phone.visit(page).await;
        let source = phone.await_probe("pictureSource", json!([".logo"]), |it| it.is_string()).await;
        let path = &source.as_str().unwrap()[format!("http://{}", admin.address).len()..];
        let shown = image::load_from_memory(&file(path).await).unwrap().into_rgba8();
        assert_eq!((shown[(4, 4)][3], shown[(60, 4)].0), (0, [20, 40, 90, 255]), "{page}");
    }
    let plain = file(admin.get("/v1/house").await["logo_url"].as_str().unwrap()).await;
    assert_eq!(image::guess_format(&plain).unwrap(), ImageFormat::Jpeg);

    let sale = open_sale(&cluster, json!({}), vases(1)).await;
    let [bidder] = sale.bidders().await;
    bid_elsewhere(&sale, &bidder, "1", 10_000).await;
    Staff::admin(&sale).on_lot("1", json!({"action": "hammer"})).await;
    let invoices = sale.await_invoices(1).await;
    let pdf = file(&format!("/v1/invoices/{}/pdf", invoices[0]["number"].as_str().unwrap())).await;
    // A PDF keeps a picture's transparency in a soft mask.
    assert!(pdf.windows(6).any(|bytes| bytes == b"/SMask"));
}
