//! The counter and the payout run when something is out of the ordinary: large sums, defaulters, expenses, a seller
//! who is held back, and someone who may only read.

use fantoccini::key::Key;
use serde_json::json;

use super::{
    Browser, Screen,
    clients::choose_from_more,
    money::{assert_saved, assert_sound, begin_payment, confirm, go},
    take_turn,
};
use crate::money::{balance, hold, lot_of, on_sale, pay, set_bank};
use gavel_cluster_tests::{ADMIN_TOKEN, Cluster, Plan, assert_has, eventually, printed};

#[tokio::test]
async fn staff_are_warned_of_large_sums_at_payment_and_hand_over_until_they_record_an_identity_check() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    let api = &cluster.admin();
    let thresholds = json!([{"currency": "GBP", "amount": 1_000_000, "cash": 500_000}]);
    api.put("/v1/house", &json!({"identity_thresholds": thresholds})).await;
    hold(api, "spring", json!({}), &[lot_of("V1", "ann", 1_000_000)]).await;
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    office.visit(&format!("/office/sales/spring/collection#token={ADMIN_TOKEN}")).await;
    office.press_in_row("ann", "Hand over").await;
    office.await_text("dialog", "their identity has not been checked").await;
    office.press_button("Cancel").await;

    go(&office, "#collection a", "ann", "ann").await;
    begin_payment(&office, "3,000", "Cash").await;
    office.await_text("dialog", "their identity has not been checked").await;
    assert!(!office.text("dialog").await.contains("threshold for cash"));
    office.fill_in("Amount", "5,000").await;
    office.await_text("dialog", "threshold for cash, which is £5,000.00").await;
    assert_sound(&office).await;
    office.press_button("Cancel").await;

    choose_from_more(&office, "Record an identity check").await;
    office.select("Proof", "Passport").await;
    office.fill_in("Expires", "2099-05-01").await;
    confirm(&office, "Record the check").await;
    office.await_text(".page-title", "Identity checked").await;
    assert_has(&api.get("/v1/clients/ann").await["identity"], json!({"document": "passport", "valid": true}));
    office.await_no_text("main", "has not been checked").await;

    // Each part is under the threshold for cash, and the two together are over it.
    for left in ["£10,000.00", "£7,000.00"] {
        begin_payment(&office, "3,000", "Cash").await;
        confirm(&office, "Enter the payment").await;
        office.await_text("#balance", left).await;
    }
    office.await_text("dialog", "in cash within 30 days").await;
    office.press_button("Close").await;

    office.press_button("Their details").await;
    office.await_text("#identity", "Proof Passport").await;
    office.await_text("#identity", "Expires 1 May 2099").await;
    office.press_button("Remove").await;
    confirm(&office, "Remove it").await;
    office.await_text("#identity", "Nobody has recorded a check").await;
}

#[tokio::test]
async fn a_payment_that_was_put_aside_without_an_answer_is_not_entered_again_and_staff_are_told_so() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    let api = &cluster.admin();
    hold(api, "spring", json!({}), &[lot_of("V1", "ann", 65_000)]).await;
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    office.visit(&format!("/office/money/counter?client=ann#token={ADMIN_TOKEN}")).await;
    begin_payment(&office, "400", "Cash").await;
    office.probe("spoilAnswers", json!([500])).await;
    confirm(&office, "Enter the payment").await;
    office.await_text("dialog", "It is not known whether this was done").await;
    office.press(&Key::Escape).await;
    office.reload().await;

    office.await_text("#balance", "ann owes the house £445.00").await;
    office.press_button("Take a payment").await;
    assert_eq!(office.value_of("Amount").await, "400.00");
    confirm(&office, "Enter the payment").await;
    office.await_text("dialog", "Nothing more was entered").await;
    assert_eq!(balance(api, "ann").await, 44_500);
}

#[tokio::test]
async fn a_defaulter_loses_their_unpaid_lots_and_is_blocked_in_one_step() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    let api = &cluster.admin();
    api.post("/v1/clients", &json!([{"id": "sam", "name": "Sam", "email": "sam@example.com", "seller_code": "V1"}]))
        .await;
    let lots = [lot_of("V1", "ann", 65_000), lot_of("V1", "ann", 10_000), lot_of("V1", "bob", 20_000)];
    let sale = hold(api, "spring", json!({}), &lots).await;
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    office.visit(&format!("/office/sales/spring/invoices#token={ADMIN_TOKEN}")).await;
    office.press_in_row("ann", "More").await;
    office.press_button("Treat as a defaulter").await;
    office.await_text("dialog", "The spring sale: 2 lots 1. Vase 1 2. Vase 2").await;
    assert_sound(&office).await;
    confirm(&office, "Make the lots unsold").await;
    office.await_text("body", "ann has lost 2 lots, and is blocked").await;

    office.await_text("#outstanding", "£260.00").await;
    assert_has(&api.get("/v1/clients/ann").await, json!({"blocked": true}));
    eventually("the credit note", async || balance(api, "ann").await, |owed| *owed == 0).await;
    let states: Vec<_> = sale.lots().await.into_iter().map(|lot| lot["state"].clone()).collect();
    assert_eq!(states, ["passed", "passed", "sold"]);
    cluster.take_letter("sam@example.com", "lot 1 has fallen through").await;
}

#[tokio::test]
async fn an_expense_comes_off_a_statement_and_a_seller_who_is_held_back_is_paid_by_a_later_run() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    let api = &cluster.admin();
    let sellers = json!([
        {"id": "sam", "name": "Sam Hale", "seller_code": "V1"},
        {"id": "tia", "name": "Tia Moss", "seller_code": "V2"},
        {"id": "uma", "name": "Uma Reed", "seller_code": "V3"},
    ]);
    api.post("/v1/clients", &sellers).await;
    let lots = [lot_of("V1", "ann", 65_000), lot_of("V2", "ann", 65_000), lot_of("V3", "", 0)];
    hold(api, "spring", json!({}), &lots).await;
    pay(api, "ann", 169_000).await;
    set_bank(api, "sam", "12345678").await;
    set_bank(api, "tia", "87654321").await;
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    office.visit(&format!("/office/sales/spring/sellers#token={ADMIN_TOKEN}")).await;
    for (what, amount) in [("Carriage", "40"), ("A slip", "9")] {
        office.press_button("More for Sam Hale").await;
        office.press_button("Add an expense").await;
        office.fill_in("What for", what).await;
        office.fill_in("Amount before tax", amount).await;
        office.fill("dialog [name=tax_percent]", "20").await;
        confirm(&office, "Add the expense").await;
        office.await_text("#expenses", what).await;
    }
    office.press_in_row("A slip", "Take it off").await;
    confirm(&office, "Take it off").await;
    office.await_text("#sellers", "£471.20 credited to them").await;
    office.await_text("#sellers", "£6.00 charged to them").await;
    assert_sound(&office).await;

    office.click("#settle").await;
    confirm(&office, "Settle").await;
    office.await_text("#balance", "£990.40 to pay out").await;
    office.await_text("#expenses", "On a statement").await;
    office.click("#pay-out").await;
    office.await_text("dialog", "£990.40 as paid to 2 sellers").await;
    office.tick("Tia Moss").await;
    office.await_text("dialog", "£471.20 as paid to 1 seller").await;
    assert_sound(&office).await;
    confirm(&office, "Record payouts").await;
    office.await_text("#balance", "£519.20 to pay out").await;
    office.press_button("For the bank").await;
    let file = String::from_utf8(office.await_download("csv").await.1).unwrap();
    assert!(file.contains("12345678,471.20") && !file.contains("87654321"), "{file}");

    office.click("#pay-out").await;
    confirm(&office, "Record payouts").await;
    office.await_text("#balance", "£0.00 to pay out").await;
    assert_eq!([balance(api, "sam").await, balance(api, "tia").await, balance(api, "uma").await], [0, 0, 600]);
}

#[tokio::test]
async fn ticked_invoices_are_printed_and_mailed_and_only_ticked_debtors_are_reminded() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    let api = &cluster.admin();
    let lots = [lot_of("V1", "ann", 65_000), lot_of("V1", "bob", 10_000), lot_of("V1", "cyd", 20_000)];
    hold(api, "spring", json!({}), &lots).await;
    for buyer in ["ann", "bob", "cyd"] {
        cluster.take_letter(&format!("{buyer}@example.com"), "Invoice").await;
    }
    pay(api, "cyd", 26_000).await;
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    office.visit(&format!("/office/sales/spring/invoices#token={ADMIN_TOKEN}")).await;
    office.select("Status", "Unpaid").await;
    office.await_no_text("#invoices", "cyd").await;
    office.tick("Select these invoices").await;
    office.press_button("Print").await;
    assert_saved(&office, "pdf", &["845.00", "130.00"]).await;
    office.press_button("Mail again").await;
    confirm(&office, "Mail them").await;
    office.await_toast("Resent 2 documents").await;
    for buyer in ["ann", "bob"] {
        cluster.take_letter(&format!("{buyer}@example.com"), "Invoice").await;
    }

    office.press_in_row("bob", "INV-").await;
    office.await_text(".sums", "Hammer price £100.00 Premium £25.00").await;
    assert_sound(&office).await;

    office.press_button("Money").await;
    office.press_button("Debts").await;
    office.tick_row("bob").await;
    office.press_button("Remind these").await;
    confirm(&office, "Send the reminders").await;
    office.await_text("#debtors", "bob Reminded").await;
    assert!(api.get("/v1/clients/ann/counter").await["reminded_at"].is_null());
}

#[tokio::test]
async fn a_bookkeeper_reads_every_account_and_has_no_button_that_changes_one() {
    const CHANGES: [&str; 16] = [
        "Take a payment",
        "Pay this",
        "Hand over",
        "Reverse",
        "Refund",
        "Mark paid",
        "Settle",
        "Record",
        "Write to",
        "Send",
        "Add",
        "Import",
        "Save",
        "Give a paddle",
        "For the bank",
        "Bank",
    ];
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    let api = &cluster.admin();
    let sale = hold(api, "spring", json!({}), &[lot_of("V1", "ann", 65_000), lot_of("V1", "bob", 10_000)]).await;
    pay(api, "ann", 84_500).await;
    pay(api, "bob", 3_000).await;
    on_sale(&sale, "settle").await;
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    let said = printed(&cluster, "gavel staff add bea --role bookkeeper --name Bea").await;
    office.visit(said.rsplit(' ').next().unwrap()).await;
    office.click("#use-link").await;
    office.await_text("#who", "Bea").await;

    for (page, words) in [
        ("clients", "bob@example.com"),
        ("clients/bob", "Owes the house £100.00"),
        ("clients/seller-V1/selling", "No bank details"),
        ("clients/seller-V1/account", "£519.20 credited to them"),
        ("money/counter?sale=spring&paddle=102", "bob owes the house £100.00"),
        ("money/debts", "£100.00"),
        ("money/refunds", "£519.20"),
        ("money/uncollected", "Vase 2"),
        ("money/accounts/payments", "£845.00"),
        ("sales/spring/collection", "Paddle 102"),
        ("sales/spring/sellers", "Paddle 102 £100.00"),
        ("sales/spring/invoices", "£100.00 left to pay"),
    ] {
        office.visit(&format!("/office/{page}")).await;
        office.await_text("main", words).await;
        let buttons = office.text("main .button, .sidebar a").await;
        assert!(CHANGES.iter().all(|change| !buttons.contains(change)), "{page} offers {buttons}");
    }
    office.press_in_row("bob", "More").await;
    office.await_text("[role=menu]", "Download the PDF").await;
    assert_eq!(office.text("[role=menu]").await, "Download the PDF");
}
