//! From a stranger to a bidder.

use serde_json::json;

use super::{Browser, NO_WORKER, Screen, accessibility::assert_controls_are_named, bid, open_sale, take_turn, vases};
use gavel_cluster_tests::{ADMIN_TOKEN, Cluster, assert_has};

#[tokio::test]
async fn someone_asks_to_register_is_approved_by_the_office_and_signs_in_elsewhere_by_a_link() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let sale = open_sale(&cluster, json!({}), vases(1)).await;
    let phone = Browser::start(&mut cluster, Screen::Phone).await;
    phone.visit(&format!("/sales/{}", sale.id)).await;
    phone.click("[data-lot='1']").await;
    phone.await_text("#bid", "Register to bid").await;
    phone.click("#bid").await;
    phone.fill("#registration [name=name]", "Ada Marsh").await;
    phone.fill("#registration [name=email]", "ada@example.com").await;
    assert_controls_are_named(&phone).await;
    phone.click("#register").await;
    phone.await_text("#bid", "Awaiting approval").await;
    assert!(phone.probe("usable", json!(["#bid"])).await.is_null());

    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    office.visit(&format!("/office/sales/{}/bidders#token={ADMIN_TOKEN}", sale.id)).await;
    office.await_text("#bidders", "Ada Marsh ada@example.com").await;
    assert!(!office.address().await.contains(ADMIN_TOKEN));
    office.press_in_row("Ada Marsh", "Approve").await;
    phone.await_text("#bid", "Bid £100").await;

    office.press_button("More for Ada Marsh").await;
    office.press_button("Sign-in link").await;
    office.await_text("#bidder-link", "token=").await;
    let sign_in_link = office.text("#bidder-link").await;
    let (sent_to_server, fragment) = sign_in_link.split_once('#').unwrap();
    assert!(sent_to_server.ends_with(&format!("/sales/{}", sale.id)) && fragment.contains("token="), "{sign_in_link}");
    let laptop = Browser::start(&mut cluster, Screen::Desktop).await;
    laptop.visit(&sign_in_link).await;
    laptop.await_text("#account", "Paddle 101").await;
    assert!(!laptop.address().await.contains("token"));
    laptop.reload().await;
    bid(&laptop, "£100").await;

    laptop.await_text("#standing", "You are leading").await;
    phone.await_text("#standing", "You are leading").await;
    assert_has(&sale.lot("1").await, json!({"leader": 101, "price": 10_000}));
}
