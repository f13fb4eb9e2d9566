//! The house's money through the pages alone. Every name holds markup, which must stay text.

use serde_json::{Value, json};

use super::{
    Browser, Screen,
    accessibility::{assert_axe_finds_nothing, assert_controls_are_named},
    clerks_link, open_sale, phone_of, review, take_turn, vases,
};
use gavel_cluster_tests::{ADMIN_TOKEN, Cluster, Plan, Sale, Staff, pdf_text};

const ADA: &str = "Ada <b class=planted>Marsh";
const BEN: &str = "Ben <b class=planted>Okafor";
const SELLER: &str = "Sam <b class=planted>Hale";
const TITLE: &str = "Evening <b class=planted>Sale";

/// With 25% premium, and 20% tax on that.
fn terms() -> Value {
    json!({
        "title": TITLE, "format": "clerked", "countdown_ms": 3_600_000, "increments": [{"from": 0, "step": 1000}],
        "premium": [{"from": 0, "percent": "25"}], "tax": {"scheme": "premium", "percent": "20"},
    })
}

pub async fn confirm(office: &Browser, label: &str) {
    office.click_words("dialog [type=submit]", label).await;
}

pub async fn go(office: &Browser, links: &str, words: &str, heading: &str) {
    office.click_words(links, words).await;
    office.await_text("h1", heading).await;
}

pub async fn assert_sound(browser: &Browser) {
    assert_controls_are_named(browser).await;
    assert_axe_finds_nothing(browser).await;
    assert_eq!(browser.probe("count", json!([".planted"])).await, 0);
    assert_eq!(browser.probe("scrollsSideways", json!([])).await, false);
}

pub async fn assert_saved(office: &Browser, extension: &str, expected: &[&str]) {
    let (_, contents) = office.await_download(extension).await;
    let text = if extension == "pdf" { pdf_text(&contents) } else { String::from_utf8(contents).unwrap() };
    assert!(expected.iter().all(|words| text.contains(words)), "{expected:?} in {text}");
}

pub async fn begin_payment(office: &Browser, amount: &str, method: &str) {
    office.press_button("Take a payment").await;
    // Typing replaces the sum that is suggested.
    office.await_probe("hasFocus", json!(["dialog [name=amount]"]), |has| *has == true).await;
    office.press(amount).await;
    office.select("Method", method).await;
}

async fn set_terms_and_open(office: &Browser) {
    office.visit(&format!("/office/sales/evening/terms#token={ADMIN_TOKEN}")).await;
    office.select("Artist’s resale royalty", "UK").await;
    office.fill_in("Sellers’ commission", "15").await;
    office.fill_in("Fee for each lot", "5").await;
    office.fill_in("Insurance", "1").await;
    office.fill_in("Tax on what sellers pay", "20").await;
    office.press_button("Save the terms").await;
    office.await_toast("The terms are saved").await;
    office.press_button("Catalogue").await;
    office.press_button("Edit lot 2").await;
    office.await_text("dialog", "Condition report").await;
    office.pick("Seller", "Sam", "Sam").await;
    office.tick("Its buyer pays the artist’s resale royalty").await;
    confirm(office, "Save the lot").await;
    office.await_text("#lots tbody tr:last-child", SELLER).await;
    office.await_text("#lots tbody tr:last-child", "royalty").await;
    office.click("#open-sale").await;
    office.click_words("dialog button", "Open the sale").await;
    office.await_text("#sale-state", "open").await;
}

async fn sell_both_lots(clerk: &Browser, sale: &Sale) {
    clerk.visit(&clerks_link(sale, "Rostrum").await).await;
    clerk.await_text("#next", "Start the sale").await;
    for (title, keys, price, paddle) in [("clock", "a650b", "£650", 101), ("harbour", "a1100b", "£1,100", 102)] {
        clerk.press("n").await;
        clerk.await_text("#order", &format!("{title} Open")).await;
        clerk.await_text("#lot-title", title).await;
        clerk.press(keys).await;
        clerk.await_text("#price", price).await;
        clerk.press(&format!("{paddle}h")).await;
        clerk.await_text("#leader", &format!("Sold to paddle {paddle}")).await;
    }
    clerk.press("n").await;
    clerk.await_text("#sale-state", "ended").await;
}

async fn serve_ada_at_the_counter(office: &Browser) {
    go(office, "#invoices a", "Ada", ADA).await;
    office.await_text("#balance", "Marsh owes the house £845.00").await;
    begin_payment(office, "400", "Cash").await;
    office.await_text("dialog", "That leaves £445.00 to pay").await;
    assert_sound(office).await;
    confirm(office, "Enter the payment").await;
    office.await_text("#balance", "Marsh owes the house £445.00").await;
    office.click("#receipt").await;
    assert_saved(office, "pdf", &["Receipt", "400.00", "445.00"]).await;

    office.click("#charge").await;
    office.fill("dialog [name=description]", "Shipping").await;
    office.fill("dialog [name=amount]", "30").await;
    office.fill("dialog [name=tax_percent]", "20").await;
    confirm(office, "Add it").await;
    office.await_text("#balance", "Marsh owes the house £481.00").await;

    office.click(".hand-over").await;
    office.await_text("#unpaid-warning", "£445.00 of INV-").await;
    confirm(office, "Mark as collected").await;
    office.await_text("dialog", "Tick the lots that are leaving").await;
    office.click_words("dialog button", "Cancel").await;

    begin_payment(office, "481", "Card").await;
    confirm(office, "Enter the payment").await;
    office.await_text("#balance", "Nothing is owed").await;
    office.await_text("#entries", "£400.00 received from them Owes the house £445.00").await;
    office.click(".hand-over").await;
    confirm(office, "Mark as collected").await;
    office.click("#release-note").await;
    assert_saved(office, "pdf", &["Release note", "A clock", "Paid"]).await;
    assert_sound(office).await;
}

async fn correct_bens_price(office: &Browser) {
    office.visit("/office/sales/evening/invoices").await;
    office.await_text("#outstanding", "£1,474.00").await;
    office.visit("/office/sales/evening/lots/2").await;
    office.press_button("Correct the result").await;
    office.await_text("#present-result", "paddle 102").await;
    office.await_text("#present-result", "for £1,100").await;
    office.fill("dialog [name=amount]", "1,000").await;
    confirm(office, "Review").await;
    office.await_text("#balances", "paddle 102 Owes the house £1,474.00 Owes the house £1,340.00").await;
    assert_sound(office).await;
    confirm(office, "Correct the result").await;
    office.await_toast("Lot 2 is changed").await;
    office.visit("/office/sales/evening/invoices").await;
    office.await_text("#outstanding", "£1,340.00").await;
}

pub async fn settle(office: &Browser, sum: &str) {
    office.await_text("#balance", &format!("{sum} to settle")).await;
    office.click("#settle").await;
    confirm(office, "Settle").await;
    office.await_text("#message", "1 statement made").await;
}

async fn import_statement(office: &Browser, invoice: &str) {
    let statement = format!(
        "Date,Description,Sum\n03/04/2026,B OKAFOR {invoice},1340.00\n04/04/2026,RENT,-900.00\n\
         05/04/2026,<b class=planted>DEPOSIT,50.00\n"
    );
    go(office, "nav a", "Bank", "The bank").await;
    office.choose_file("#bank-file", "april.csv", statement.as_bytes()).await;
    office.await_text("#bank-faults", "choose one for Amount").await;
    office.choose("[name=column-amount]", "2").await;
    office.press_button("Day first").await;
    office.await_text("#enter-lines", "Enter 1 payment, £1,340.00").await;
    office.click_words("#bank-lines button", "Choose a client").await;
    office.fill("#find-client", "marsh").await;
    office.click_words("dialog td button", "Ada").await;
    office.await_text("#enter-lines", "Enter 2 payments, £1,390.00").await;
    assert_sound(office).await;
    office.click("#enter-lines").await;
    office.await_text("#message", "2 payments entered").await;

    office.choose_file("#bank-file", "again.csv", statement.as_bytes()).await;
    office.await_text("main", "again.csv").await;
    office.await_text("#bank-verdict", "Entered: 2.").await;
    assert!(office.probe("usable", json!(["#enter-lines"])).await.is_null());

    // The bank writes that day again in other words, and with a marker that Gavel does not know.
    let reworded = "Date,Text,Amount (gross),Jel\n2026-04-05,MARSH GIRO,50.00,J\n2026-04-06,GAS,9.00,T\n";
    office.choose_file("#bank-file", "reworded.csv", reworded.as_bytes()).await;
    office.await_text("#bank-faults", "may change what its amounts mean").await;
    office.choose("[name=column-amount]", "2").await;
    office.await_text("#bank-faults", "Words for money received").await;
    office.fill("[name=received]", "J").await;
    office.click("h1").await;
    office.await_text("#bank-verdict", "Left out, as not money received: 1.").await;
    office.click_words("#bank-lines button", "Already entered").await;
    assert_sound(office).await;
    office.click_words("dialog button", "5 Apr 2026").await;
    office.await_text("#bank-verdict", "Entered: 1.").await;
}

async fn pay_the_seller(office: &Browser, cluster: &Cluster) {
    go(office, "#sellers a", "Sam", SELLER).await;
    office.press_button("Account").await;
    office.await_text("#account", &format!("The house owes {SELLER} £1,321.20")).await;
    office.await_text("#statements", "£519.20 credited to them").await;
    office.await_text("#entries", "£519.20 credited to them").await;
    assert!(!office.text("main").await.contains('−'));
    office.press_button("Selling").await;
    office.click("#set-bank").await;
    office.await_text("dialog", "Every change is mailed to sam@example.com").await;
    office.fill("dialog [name=holder]", "S Hale").await;
    office.fill("dialog [name=account]", "31926819").await;
    office.fill("dialog [name=code]", "60-16-13").await;
    confirm(office, "Save the bank details").await;
    office.await_text("#bank", "S Hale, 60-16-13, 31926819").await;
    assert_sound(office).await;
    cluster.take_letter("sam@example.com", "bank").await;

    office.visit("/office/sales/evening/sellers").await;
    office.click("#pay-out").await;
    office.await_text("dialog", "£1,321.20 as paid to 1 seller").await;
    confirm(office, "Record payouts").await;
    office.await_text("#balance", "£0.00 to settle. £0.00 to pay out").await;
    office.click_words("#payouts button", "For the bank").await;
    assert_saved(office, "csv", &["S Hale,60-16-13,31926819,1321.20,GBP"]).await;
    office.click("#sellers .pdf").await;
    assert_saved(office, "pdf", &["A clock", "519.20"]).await;
}

async fn read_the_reports(office: &Browser) {
    office.press_button("Money").await;
    go(office, "nav a", "Accounts", "Accounts").await;
    office.await_text(".stats", "Hammer £1,650.00").await;
    office.fill_in("From", "2026-01-01").await;
    office.fill_in("To", "2999-12-31").await;
    office.await_text(".stats", "Hammer £1,650.00 Income £716.50").await;
    assert_eq!(office.probe("count", json!(["main svg[role=img] rect"])).await, 2);
    assert_sound(office).await;
    for (tab, place, words) in [
        ("Payments", ".stats", "Bank transfer £1,390.00 Card £481.00 Cash £400.00"),
        ("Payments", "#payments", &format!("{BEN} 3 Apr 2026 Bank transfer")),
        ("Payouts", ".stats", "£1,321.20"),
        ("Royalties", "#royalties", "£40.00"),
        ("Tax", ".stats", "£143.30"),
    ] {
        office.press_button(tab).await;
        office.await_text(place, words).await;
        assert_sound(office).await;
    }
    office.press_button("Download CSV").await;
    assert_saved(office, "csv", &["premium,20,buyers,GBP,412.50,82.50"]).await;
    office.press_button("Journal").await;
    office.press_button("Journal for hledger").await;
    assert_saved(office, "ledger", &["clients:ada", "clients:sam"]).await;
}

#[tokio::test]
async fn a_sale_runs_from_the_hammer_to_a_paid_seller() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    let seller = json!([{"id": "sam", "name": SELLER, "email": "sam@example.com", "seller_code": "12"}]);
    cluster.admin().post("/v1/clients", &seller).await;
    let lots = json!([
        {"lot": "1", "title": "A clock", "start": 10_000, "seller": "12"},
        {"lot": "2", "title": "A harbour", "start": 10_000},
    ]);
    let sale = Sale::draft(&cluster.admin(), "evening", terms(), lots).await;
    sale.register(json!([
        {"id": "ada", "name": ADA, "paddle": 101, "email": "ada@example.com"},
        {"id": "ben", "name": BEN, "paddle": 102, "email": "ben@example.com"},
    ]))
    .await;
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    set_terms_and_open(&office).await;
    sell_both_lots(&office, &sale).await;
    office.visit("/office/sales/evening/invoices").await;
    serve_ada_at_the_counter(&office).await;
    correct_bens_price(&office).await;

    office.press_button("Sellers").await;
    office.await_text("#waiting-lots", &format!("A harbour {SELLER} {BEN} Paddle 102 £1,340.00")).await;
    assert_sound(&office).await;
    settle(&office, "£519.20").await;
    office.press_button("Money").await;
    go(&office, "nav a", "Uncollected", "Uncollected").await;
    office.await_text("#uncollected", "A harbour").await;
    assert_sound(&office).await;
    go(&office, "nav a", "Debts", "Debts").await;
    office.await_text("#debtors", &format!("{BEN} £1,340.00")).await;
    office.click("#remind-all").await;
    office.fill("dialog [name=days]", "0").await;
    confirm(&office, "Send the reminders").await;
    office.await_text("#message", "1 reminder will be mailed").await;
    assert_sound(&office).await;

    let unpaid = sale.invoices().await.into_iter().find(|invoice| invoice["outstanding"] == 134_000).unwrap();
    import_statement(&office, unpaid["number"].as_str().unwrap()).await;
    office.visit("/office/sales/evening/sellers").await;
    settle(&office, "£802.00").await;
    pay_the_seller(&office, &cluster).await;
    read_the_reports(&office).await;

    office.visit("/account").await;
    office.fill("[name=email]", "ada@example.com").await;
    office.click("#mail-link").await;
    office.fill("[name=code]", &cluster.take_letter("ada@example.com", "Sign in").await.short_code()).await;
    office.click("#use-code").await;
    office.await_text("#balance", "The house owes you £50.00").await;
    office.visit("/account/payments").await;
    office.await_text("#own-account", "£481.00").await;
    assert_sound(&office).await;

    office.visit(&format!("/office#view=counter&buyer=ben&token={ADMIN_TOKEN}")).await;
    office.click_words("#entries button", "Reverse").await;
    confirm(&office, "Reverse it").await;
    office.await_text("dialog [role=alert]", SELLER).await;
}

/// Ada owes £130 in it.
async fn rehearsal_with_an_invoice(cluster: &Cluster) -> Sale {
    let mut terms = terms();
    terms["rehearsal"] = true.into();
    let sale = open_sale(cluster, terms, vases(1)).await;
    let bidder = sale.register(json!([{"id": "ada", "name": ADA, "paddle": 101}])).await.remove(0);
    Staff::admin(&sale).on_sale(json!({"action": "start"})).await;
    super::bid_elsewhere(&sale, &bidder, "1", 10_000).await;
    Staff::admin(&sale).on_lot("1", json!({"action": "hammer"})).await;
    // A lot is not billed while the clerk may still reopen it.
    Staff::admin(&sale).on_sale(json!({"action": "next"})).await;
    sale
}

#[tokio::test]
async fn marking_an_invoice_paid_counts_once_after_a_lost_answer_and_is_reversed_at_the_counter() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    let sale = rehearsal_with_an_invoice(&cluster).await;
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    office.visit(&format!("/office/sales/evening/invoices#token={ADMIN_TOKEN}")).await;
    office.click("#invoices .pay").await;
    office.choose("dialog [name=method]", "cash").await;
    office.probe("spoilAnswers", json!([500])).await;
    confirm(&office, "Record the payment").await;
    office.await_text("dialog", "It is not known whether this was done").await;
    confirm(&office, "Record the payment").await;
    office.await_text("#message", "is paid, with £130.00").await;
    assert_eq!(sale.invoices().await[0]["outstanding"], 0);

    office.press_button("Collection").await;
    office.await_text("#collection", "Paddle 101 Lot 1 Paid Lot 1").await;
    office.press_button("Invoices").await;
    office.press_button("More for TEST-1").await;
    go(&office, "#invoices a", "Reverse at the counter", ADA).await;
    office.await_text("#balance", "Nothing is owed").await;
    office.click_words("#entries button", "Reverse").await;
    confirm(&office, "Reverse it").await;
    office.await_text("#balance", "Marsh owes the house £130.00").await;
}

#[tokio::test]
async fn a_rehearsals_payment_counts_once_through_a_double_click_and_lost_answers_on_a_phone() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    rehearsal_with_an_invoice(&cluster).await;
    let phone = Browser::start(&mut cluster, Screen::Phone).await;
    phone.visit(&format!("/office/money/counter#token={ADMIN_TOKEN}")).await;
    phone.fill("#by-paddle [name=paddle]", "101").await;
    go(&phone, "#find-paddle", "", ADA).await;
    phone.await_text("#balance", "Marsh owes the house £130.00").await;

    begin_payment(&phone, "10", "Cash").await;
    phone.probe("spoilAnswers", json!([0, 503])).await;
    phone.probe("doubleClick", json!(["dialog button.primary"])).await;
    phone.await_text("#done", "Received £10.00").await;
    assert_eq!(phone.probe("actionsSent", json!([])).await, 3);
    phone.await_text("#balance", "Marsh owes the house £120.00").await;

    begin_payment(&phone, "200", "Card").await;
    phone.await_text("dialog", "£80.00 too much").await;
    phone.probe("spoilAnswers", json!([500])).await;
    confirm(&phone, "Enter the payment").await;
    phone.await_text("dialog", "It is not known whether this was done").await;
    phone.fill("dialog [name=amount]", "120").await;
    confirm(&phone, "Enter the payment").await;
    phone.await_text("dialog", "already sent with other details").await;
    phone.fill("dialog [name=amount]", "200").await;
    confirm(&phone, "Enter the payment").await;
    phone.await_text("#done", "Received £200.00").await;
    phone.await_text("#balance", &format!("The house owes {ADA} £80.00")).await;

    phone.click("#refund").await;
    phone.choose("dialog [name=method]", "card").await;
    confirm(&phone, "Enter the refund").await;
    phone.await_text("#balance", "Nothing is owed").await;
    phone.await_text("#entries tbody tr:first-child", "Paid out").await;
    phone.click_words("#entries button", "Reverse").await;
    confirm(&phone, "Reverse it").await;
    phone.await_text("#balance", &format!("The house owes {ADA} £80.00")).await;
    assert_sound(&phone).await;
    assert_eq!(cluster.admin().get("/v1/clients/ada/account").await["entries"], json!([]));
}

#[tokio::test]
async fn a_bidder_sees_the_royalty_before_bidding() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(super::NO_WORKER).await;
    let mut terms = terms();
    (terms["format"], terms["royalty"]) = ("timed".into(), "uk".into());
    let lots = json!([{"lot": "1", "title": "A harbour", "start": 21_000_000, "royalty": true}]);
    let sale = open_sale(&cluster, terms, lots).await;
    let [bidder] = sale.bidders().await;
    let phone = phone_of(&bidder, &mut cluster, &sale).await;
    phone.visit("/sales/evening/lots/1").await;
    phone.await_text("#estimate", "resale royalty applies").await;
    review(&phone, "£210,000").await;
    phone.await_text("#cost", "royalty £6,600.00 Total if you win £279,600.00").await;
}
