//! The managers' banner, and the choice on old letters.

use gavel_store::Store;

use super::{Browser, Screen, accessibility::assert_axe_finds_nothing, take_turn};
use crate::{
    people::held_mail::{NO_MAIL, make_old},
    recovery::workers::sell,
};
use gavel_cluster_tests::{ADMIN_TOKEN, Cluster, Plan};

#[tokio::test]
async fn a_manager_sees_why_mail_waits_discards_an_old_letter_and_sees_a_loss_while_gavel_is_halted() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::of_separate_nodes(Plan { workers: 1, ..NO_MAIL }).await;
    let sale = sell(&cluster, 1).await;
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    office.visit(&format!("/office/sales/{}/invoices#token={ADMIN_TOKEN}", sale.id)).await;
    office.await_text("#invoices", "Waiting ada@example.com: no mail server is set").await;
    office.await_text("#house-warnings", "1 letter cannot go, since no mail server is set").await;

    make_old(&cluster, "sold/INV-1").await;
    office.click_words("#house-warnings a", "See the mail").await;
    office.await_text("#waiting", "It has waited three days").await;
    assert_axe_finds_nothing(&office).await;
    office.press_button("Discard them").await;
    office.click_words("dialog button", "Discard").await;
    office.await_text("#message", "1 letter discarded").await;
    office.assert_faultless().await;

    Store::connect(&cluster.redis_url()).await.unwrap().report_possible_loss().await.unwrap();
    office.reload().await;
    office.await_text("#house-warnings", "every sale has stopped").await;
}
