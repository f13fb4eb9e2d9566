//! A client's own account.

use serde_json::{Value, json};

use super::{
    Browser, Screen,
    accessibility::{assert_axe_finds_nothing, assert_controls_are_named},
    being_found::await_address,
    bid_elsewhere, open_sale, take_turn, vases,
};
use gavel_cluster_tests::{Cluster, Plan, Sale, Staff, assert_has, pdf_text};

const ADA: &str = "ada@example.com";
const NAME: &str = "Ada <i class=planted>Marsh";

fn ada() -> Value {
    json!([{"id": "ada", "name": NAME, "email": ADA}])
}

async fn sign_in(browser: &Browser, cluster: &Cluster, path: &str) {
    browser.visit(path).await;
    browser.fill("[name=email]", ADA).await;
    browser.click("#mail-link").await;
    browser.fill("[name=code]", &cluster.take_letter(ADA, "Sign in").await.short_code()).await;
    browser.click("#use-code").await;
    browser.await_text("h1", NAME).await;
}

async fn assert_sound(browser: &Browser) {
    assert_controls_are_named(browser).await;
    assert_axe_finds_nothing(browser).await;
    assert_eq!(browser.probe("count", json!([".planted"])).await, 0);
    assert_eq!(browser.probe("scrollsSideways", json!([])).await, false);
    assert!(!browser.text("main").await.contains('−'), "an amount has a minus sign");
}

async fn go_to(browser: &Browser, tab: &str, path: &str) {
    browser.click_words("nav a", tab).await;
    await_address(browser, path).await;
}

#[tokio::test]
async fn a_buyer_finds_their_bids_invoice_and_payments_each_at_its_own_address() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    let past = Sale::draft(&cluster.admin(), "spring", json!({"title": "Spring Sale"}), vases(1)).await;
    past.open().await;
    bid_elsewhere(&past, &past.register(ada()).await[0], "1", 10_000).await;
    Staff::admin(&past).on_lot("1", json!({"action": "hammer"})).await;
    let number = past.await_invoices(1).await[0]["number"].as_str().unwrap().to_owned();
    let payment = json!({"action": "pay", "currency": "GBP", "amount": 4000, "method": "cash"});
    cluster.admin().act("/v1/clients/ada", payment).await;
    let sale = open_sale(&cluster, json!({}), vases(2)).await;
    sale.bid(&sale.register(ada()).await[0], "1", json!({"id": "most", "amount": 50_000, "max": true})).await;

    let phone = Browser::start(&mut cluster, Screen::Phone).await;
    sign_in(&phone, &cluster, &format!("/account?invoice={number}")).await;
    phone.click_words("button.primary", &format!("Download {number}")).await;
    assert!(pdf_text(&phone.await_download("pdf").await.1).contains("Vase 1"));
    phone.await_text("#balance", "You owe £60.00.").await;
    phone.await_text("#to-pay", "£60.00 to pay").await;
    phone.await_text("#in-play", "Maximum £500").await;
    phone.await_text("#open-sales", "Paddle 101").await;
    assert_sound(&phone).await;

    phone.visit("/sales/evening/lots/2").await;
    phone.await_text("#account", "Paddle 101").await;
    phone.click("#watch").await;
    phone.await_text("#watch", "Stop watching").await;
    phone.visit("/account/bids").await;
    phone.await_text("#own-bids", "Evening Sale Leading").await;
    phone.await_text("#own-bids", "Spring Sale Won").await;
    phone.await_text("#watched", "Lot 2: Vase 2").await;
    phone.await_text("#paddles", "Paddle 101 Approved").await;
    assert_sound(&phone).await;

    go_to(&phone, "Invoices", "/account/invoices").await;
    phone.await_text("#own-invoices", "Spring Sale Lot 1 £100.00").await;
    assert_sound(&phone).await;
    go_to(&phone, "Payments", "/account/payments").await;
    phone.await_text("#own-account", "You paid £40.00").await;
    phone.await_text("#own-account", "£100.00 charged to you").await;
    assert_sound(&phone).await;
    phone.back().await;
    phone.await_text("#own-invoices", &number).await;

    phone.click("#sign-out").await;
    phone.await_text("#ways-in", "Mail me a link").await;
    phone.visit("/account/invoices").await;
    phone.await_text("#ways-in", "Mail me a link").await;
}

#[tokio::test]
async fn typed_details_outlast_a_reload_and_a_new_email_waits_for_its_link() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    cluster.admin().post("/v1/clients", &ada()).await;
    let desktop = Browser::start(&mut cluster, Screen::Desktop).await;
    sign_in(&desktop, &cluster, "/account/details").await;
    desktop.fill("[name=address]", "2 Mill Lane").await;
    desktop.click("[name=notices]").await;
    desktop.reload().await;
    desktop.await_text("#details", "changes that are not saved").await;
    desktop.fill("[name=email]", "marsh@example.com").await;
    assert_sound(&desktop).await;
    desktop.click("#save-details").await;
    desktop.await_text("#message", "once you open the link that we have sent to marsh@example.com").await;
    let saved = cluster.admin().get("/v1/clients/ada").await;
    assert_has(&saved, json!({"name": NAME, "address": "2 Mill Lane", "notices": false, "email": ADA}));

    desktop.click("#export").await;
    assert!(String::from_utf8(desktop.await_download("json").await.1).unwrap().contains("2 Mill Lane"));
}

#[tokio::test]
async fn every_page_of_a_long_history_is_shown_and_searched() {
    const BIDS: usize = 1_250;
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    let sale = open_sale(&cluster, json!({}), vases(BIDS)).await;
    let mut socket = sale.join(sale.register(ada()).await.first()).await;
    for lot in 1..=BIDS {
        socket.offer("first", &lot.to_string(), 50_000).await;
    }
    socket.expect_many(BIDS, json!({"type": "ack", "result": "accepted"})).await;

    let desktop = Browser::start(&mut cluster, Screen::Desktop).await;
    sign_in(&desktop, &cluster, "/account/bids").await;
    desktop.click_words("#own-bids button", "Next").await;
    desktop.await_text("#own-bids .pager", "21–40 of 1,250 bids").await;
    assert_sound(&desktop).await;
    desktop.fill("#own-bids [type=search]", "Vase 1250").await;
    desktop.await_text("#own-bids tbody", "Lot 1250: Vase 1250").await;
}

#[tokio::test]
async fn a_consignor_follows_an_item_from_stock_to_payment_and_a_statement_reads_the_same_everywhere() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    let admin = cluster.admin();
    admin.post("/v1/clients", &ada()).await;
    admin.put("/v1/house", &json!({"seller_payment_days": 21})).await;
    let goods = json!([
        {"title": "A bracket clock", "start": 10_000, "estimate_low": 40_000, "estimate_high": 60_000, "reserve": 35_000},
        {"title": "A box of keys"},
    ]);
    let receipt =
        admin.post("/v1/consignments", &json!({"id": "in", "seller": "ada", "currency": "GBP", "items": goods})).await;
    let sale = Sale::draft(&admin, "evening", json!({"commission_percent": "10"}), vases(0)).await;
    admin
        .act("/v1/items", json!({"action": "allocate", "sale": "evening", "items": [receipt["items"][0]["item"]]}))
        .await;
    sale.act(json!({"id": "number", "action": "number_lots"})).await;
    sale.open().await;

    let desktop = Browser::start(&mut cluster, Screen::Desktop).await;
    sign_in(&desktop, &cluster, "/account/selling").await;
    desktop.await_text("#own-items", "£400 – £600 Reserve £350 Evening Sale Lot 1").await;
    desktop.await_text("#own-items", "No estimate yet No reserve Waiting for a sale").await;
    assert_sound(&desktop).await;

    let [buyer] = sale.bidders().await;
    bid_elsewhere(&sale, &buyer, "1", 50_000).await;
    Staff::admin(&sale).on_lot("1", json!({"action": "hammer"})).await;
    sale.await_invoices(1).await;
    desktop.reload().await;
    desktop.await_text("#own-items", "Sold for £500 You are paid once the buyer has paid").await;

    admin
        .act("/v1/clients/bidder-0", json!({"action": "pay", "currency": "GBP", "amount": 50_000, "method": "cash"}))
        .await;
    sale.act(json!({"id": "settle", "action": "settle"})).await;
    desktop.reload().await;
    desktop.await_text("#own-items", "The house is due to pay you Expected by").await;
    desktop.await_text("#own-statements", "£450.00 in your favour").await;
    assert_sound(&desktop).await;
    go_to(&desktop, "Payments", "/account/payments").await;
    desktop.await_text("#balance", "The house owes you £450.00.").await;
    desktop.await_text("#own-account", "£450.00 in your favour").await;
    assert_sound(&desktop).await;

    let bank = json!({"bank": {"holder": "A Marsh", "account": "12345678", "code": "20-00-00"}});
    admin.put("/v1/clients/ada/bank", &bank).await;
    sale.act(json!({"id": "pay", "action": "pay_out"})).await;
    desktop.reload().await;
    desktop.await_text("#own-account", "£450.00 paid to you").await;
    desktop.await_text("main", "Nothing is owed. The house pays you into the account that ends 5678.").await;
    go_to(&desktop, "Selling", "/account/selling").await;
    desktop.await_text("#own-items", "The house has paid you On").await;
}

#[tokio::test]
async fn a_seller_whose_proceeds_paid_their_own_invoice_is_not_told_that_money_was_sent() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    let admin = cluster.admin();
    admin.post("/v1/clients", &json!([{"id": "ada", "name": NAME, "email": ADA, "seller_code": "ADA"}])).await;
    let mut lots = vases(2);
    lots[0]["seller"] = "ADA".into();
    let sale = open_sale(&cluster, json!({}), lots).await;
    let [buyer] = sale.bidders().await;
    bid_elsewhere(&sale, &buyer, "1", 10_000).await;
    bid_elsewhere(&sale, &sale.register(ada()).await[0], "2", 30_000).await;
    for lot in ["1", "2"] {
        Staff::admin(&sale).on_lot(lot, json!({"action": "hammer"})).await;
    }
    sale.await_invoices(2).await;
    let payment = json!({"action": "pay", "currency": "GBP", "amount": 10_000, "method": "cash"});
    admin.act("/v1/clients/bidder-0", payment).await;
    sale.act(json!({"id": "settle", "action": "settle"})).await;

    let phone = Browser::start(&mut cluster, Screen::Phone).await;
    sign_in(&phone, &cluster, "/account").await;
    phone.await_text("#balance", "You owe £200.00.").await;
    go_to(&phone, "Selling", "/account/selling").await;
    phone.await_text("#own-items", "set against what you owed").await;
    assert_sound(&phone).await;
}
