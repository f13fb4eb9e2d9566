//! A manager sets a webhook up in the office's settings.

use gavel_cluster_tests::{ADMIN_TOKEN, Cluster, Plan};

use super::{
    Browser, Screen,
    accessibility::{assert_axe_finds_nothing, assert_controls_are_named},
    take_turn,
};
use crate::webhooks::receiver::{Answer, Receiver, TAKEN};

#[tokio::test]
async fn a_manager_adds_a_webhook_sees_why_its_test_fails_and_removes_it() {
    let _turn = take_turn().await;
    let (mut cluster, receiver) = (Cluster::up(Plan::ONE_OF_EACH).await, Receiver::start(Answer::Status(503)).await);
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    office.visit(&format!("/office/settings/webhooks#token={ADMIN_TOKEN}")).await;
    office.press_button("Add a webhook").await;
    office.fill_in("Short name", "books").await;
    office.fill_in("Address", &receiver.url).await;
    office.tick("A lot is sold").await;
    assert_controls_are_named(&office).await;
    assert_axe_finds_nothing(&office).await;
    office.press_button("Save").await;
    office.await_text("#secret", "whsec_").await;
    let saved = cluster.admin().get("/v1/webhooks/books").await;
    office.await_text("#secret", saved["secret"].as_str().unwrap()).await;
    assert_eq!((saved["events"][0].as_str(), saved["events"].as_array().unwrap().len()), (Some("lot.unsold"), 7));
    office.press_button("Close").await;

    office.click_words("#webhooks button", "Test").await;
    office.await_text("#webhooks", "It answered 503").await;
    receiver.answer(TAKEN);
    office.await_text("#webhooks", "Last delivered").await;
    office.click_words("#webhooks button", "Remove").await;
    office.click_words("dialog button", "Remove").await;
    office.await_text("#webhooks", "No webhooks yet").await;
    office.assert_faultless().await;
}
