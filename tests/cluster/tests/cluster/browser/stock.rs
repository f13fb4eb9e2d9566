//! Goods in the house's care, from the counter to a paid seller.

use std::io::Cursor;

use fantoccini::key::Key;
use image::{ImageFormat, Rgb, RgbImage};
use serde_json::{Value, json};

use super::{
    Browser, NO_WORKER, Screen, bid_elsewhere,
    clients::choose_from_more,
    money::{assert_saved, assert_sound, confirm, go, settle},
    take_turn,
};
use crate::money::{balance, documents};
use gavel_cluster_tests::{ADMIN_TOKEN, Api, Cluster, Plan, Sale, Staff, assert_has};

const SELLER: &str = "Sam <b class=planted>Hale";
const CLOCK: &str = "A bracket <b class=planted>clock";
const VASE: &str = "A famille rose vase";
const STOOL: &str = "An elm stool";

fn photograph() -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    RgbImage::from_pixel(96, 64, Rgb([120, 80, 40])).write_to(&mut bytes, ImageFormat::Jpeg).unwrap();
    bytes.into_inner()
}

async fn set_the_house_up(api: &Api) {
    let usual_terms = json!({
        "currency": "GBP", "format": "timed", "countdown_ms": 3_600_000, "increments": [{"from": 0, "step": 1000}],
        "premium": [{"from": 0, "percent": "25"}], "tax": {"scheme": "premium", "percent": "20"},
        "commission_percent": "15",
    });
    let conditions = "Goods are insured at their low estimate.";
    api.put("/v1/house", &json!({"name": "Marsh Rooms", "usual_terms": usual_terms, "seller_conditions": conditions}))
        .await;
}

async fn take_goods_in(phone: &Browser, cluster: &Cluster) {
    phone.visit(&format!("/office/stock/new#token={ADMIN_TOKEN}")).await;
    phone.pick("Seller", SELLER, "Add “Sam").await;
    phone.fill_in("Email", "sam@example.com").await;
    confirm(phone, "Add the client").await;
    phone.await_no_dialog().await;
    phone.fill_in("Location", "Bay 2").await;
    for (number, title, estimates) in [(1, CLOCK, ["500", "700"]), (2, VASE, ["200", "300"]), (3, STOOL, ["50", "80"])]
    {
        phone.fill(&format!("#item-{number} [name=title]"), title).await;
        phone.fill(&format!("#item-{number} [name=estimate_low]"), estimates[0]).await;
        phone.fill(&format!("#item-{number} [name=estimate_high]"), estimates[1]).await;
        // It must not take in a list that is half typed.
        phone.press(&Key::Enter).await;
        phone.press_button("Add another item").await;
    }
    phone.reload().await;
    phone.await_text("#item-3 [name=title]", STOOL).await;
    phone.choose_file("#item-2 .camera input", "IMG_1.jpg", &photograph()).await;
    phone.await_probe("count", json!(["#item-2 .gallery img"]), |count| *count == 1).await;
    assert_sound(phone).await;
    phone.press_button("Take in 3 items").await;

    phone.await_text("h1", "Consignment C1").await;
    assert_sound(phone).await;
    phone.press_button("Print the receipt").await;
    assert_saved(phone, "pdf", &["C1-1", "C1-3", VASE, "insured at their low estimate"]).await;
    phone.press_button("Print labels").await;
    assert_saved(phone, "pdf", &["C1-2", STOOL]).await;
    phone.press_button("Mail the receipt").await;
    cluster.take_letter("sam@example.com", "C1").await;

    phone.visit("/office").await;
    phone.await_text("main", "3 items").await;
    assert_eq!(phone.probe("count", json!(["#unsaved"])).await, 0);
    phone.back().await;
}

/// The sale closes only by its clerk's word.
async fn draft(api: &Api, id: &str) -> Sale {
    let mut terms = api.get("/v1/house").await["usual_terms"].clone();
    terms["title"] = format!("The {id} sale").into();
    terms["invoicing"] = "per_buyer".into();
    Sale::draft(api, id, terms, json!([])).await
}

/// The form suggests the sale, once it has read which there are.
async fn begin_putting_into(office: &Browser, sale: &str) {
    office.press_button("Put into a sale").await;
    office.await_text("dialog [name=sale]", sale).await;
}

async fn number_the_lots_and_open(office: &Browser) {
    office.press_button("See its catalogue").await;
    office.press_button("number the lots").await;
    confirm(office, "Number the lots").await;
    office.await_no_text("main", "provisional numbers").await;
    office.click("#open-sale").await;
    office.click_words("dialog button", "Open the sale").await;
    office.await_text("#sale-state", "running").await;
}

/// Ada buys lot 1, and the others pass.
async fn hold(sale: &Sale, hammer: u64) {
    let ada = sale.register(json!([{"id": "ada", "name": "Ada Marsh", "email": "ada@example.com"}])).await.remove(0);
    bid_elsewhere(sale, &ada, "1", hammer).await;
    for lot in sale.lots().await {
        let action = if lot["lot"] == "1" { "hammer" } else { "pass" };
        Staff::admin(sale).on_lot(lot["lot"].as_str().unwrap(), json!({"action": action})).await;
    }
    sale.await_end().await;
    documents(sale, 1).await;
}

async fn take_payment_hand_over_and_pay_the_seller(office: &Browser, sale: &Sale, proceeds: &str) {
    office.visit(&format!("/office/sales/{}/invoices", sale.id)).await;
    office.press_button("Mark paid").await;
    office.select("Method", "Card").await;
    confirm(office, "Record the payment").await;
    office.await_text("#outstanding", "£0.00").await;
    office.press_button("Collection").await;
    office.press_in_row("Ada Marsh", "Hand over").await;
    confirm(office, "Mark as collected").await;
    office.await_text("#collection", "All collected").await;
    office.await_text("#still-here", "0 lots").await;
    assert_sound(office).await;

    office.press_button("Sellers").await;
    settle(office, &format!("£{proceeds}")).await;
    office.click("#pay-out").await;
    confirm(office, "Record payouts").await;
    office.press_button("For the bank").await;
    assert_saved(office, "csv", &[&format!("31926819,{proceeds},GBP")]).await;
}

async fn states(api: &Api) -> Vec<Value> {
    api.list("/v1/items").await.into_iter().map(|item| item["state"].clone()).collect()
}

#[tokio::test]
async fn goods_go_from_the_counter_with_no_sale_yet_through_two_sales_to_a_paid_seller_and_a_returned_item() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    let api = &cluster.admin();
    set_the_house_up(api).await;
    let office = Browser::start(&mut cluster, Screen::Phone).await;
    take_goods_in(&office, &cluster).await;
    assert!(api.list("/v1/sales").await.is_empty());
    assert_eq!(states(api).await, ["in_stock"; 3]);

    office.resize(Screen::Desktop).await;
    go(&office, "main a", "Sam", SELLER).await;
    office.await_text("#items", STOOL).await;
    office.press_button("Selling").await;
    office.press_button("Add bank details").await;
    office.fill_in("Name on the account", "S Hale").await;
    office.fill_in("Account number", "31926819").await;
    office.fill_in("Sort code", "60-16-13").await;
    confirm(&office, "Save the bank details").await;
    office.await_text("#bank", "31926819").await;

    let spring = draft(api, "spring").await;
    office.visit("/office/sales/spring/catalogue").await;
    office.press_button("Add from stock").await;
    office.await_text("#items", STOOL).await;
    office.tick("Select these items").await;
    begin_putting_into(&office, "spring").await;
    assert_sound(&office).await;
    confirm(&office, "Put into the sale").await;
    number_the_lots_and_open(&office).await;
    assert_has(&spring.lot("1").await, json!({"title": CLOCK, "start": 30_000}));
    assert_eq!(spring.lot("2").await["images"].as_array().unwrap().len(), 1);
    hold(&spring, 60_000).await;
    take_payment_hand_over_and_pay_the_seller(&office, &spring, "510.00").await;

    let autumn = draft(api, "autumn").await;
    office.press_button("Stock").await;
    office.select("State", "In stock, unsold").await;
    office.await_no_text("#items", CLOCK).await;
    office.tick_row(VASE).await;
    office.tick_row(STOOL).await;
    begin_putting_into(&office, "autumn").await;
    office.fill_in("Lower the estimates", "20").await;
    confirm(&office, "Put into the sale").await;
    number_the_lots_and_open(&office).await;
    assert_has(&autumn.lot("1").await, json!({"title": VASE, "estimate_low": 16_000, "estimate_high": 24_000}));
    hold(&autumn, 20_000).await;
    take_payment_hand_over_and_pay_the_seller(&office, &autumn, "170.00").await;

    // Where its label's code leads.
    office.visit("/office/stock/C1-3").await;
    office.await_text(".page-title", "In stock, unsold twice").await;
    choose_from_more(&office, "Return to seller").await;
    confirm(&office, "Mark as returned").await;
    office.press_button("Return note").await;
    assert_saved(&office, "pdf", &["C1-3", STOOL]).await;
    office.await_text("#history li:first-child", "Returned to its seller").await;
    for line in ["Received, and put at Bay 2", "lot 3 of The spring sale", "lot 2 of The autumn sale"] {
        office.await_text("#history", line).await;
    }
    assert_sound(&office).await;

    assert_eq!(states(api).await, ["collected", "collected", "returned"]);
    let seller = api.get("/v1/items/C1-1").await["seller"].clone();
    assert_eq!(balance(api, seller.as_str().unwrap()).await, 0);
}

#[tokio::test]
async fn imported_stock_is_found_edited_moved_listed_for_the_porters_and_taken_out_of_a_sale() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    let api = &cluster.admin();
    set_the_house_up(api).await;
    let sellers = json!([{"id": "sam", "name": "Sam Hale"}, {"id": "tia", "name": "Tia Moss"}]);
    api.post("/v1/clients", &sellers).await;
    let plates: String = (1..=30).map(|n| format!("Plate {n},sam,Bay 2,40\n")).collect();
    let sheet = format!("Title,Seller,Location,Low estimate\n{plates}{STOOL},tia,Loft,50\n");
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    office.visit(&format!("/office/stock#token={ADMIN_TOKEN}")).await;
    office.press_button("Import").await;
    let strangers = "Seller,Title\n".to_owned() + &"V9,Urn\n".repeat(5);
    office.choose_file("#import-file", "typo.csv", strangers.as_bytes()).await;
    office.await_text("#import-faults", "Row 2 and 4 more").await;
    office.choose_file("#import-file", "goods.csv", sheet.as_bytes()).await;
    office.await_text("#import-preview", "31 items, in 2 consignments").await;
    assert_sound(&office).await;
    office.click("#import").await;
    office.await_text("#items", "1–25 of 31 items").await;
    office.press_button("Next").await;
    office.await_text("#items", "26–31 of 31 items").await;
    assert_sound(&office).await;

    let stool = api.list("/v1/items?seller=tia").await[0]["item"].as_str().unwrap().to_owned();
    for typed in [stool.as_str(), "elm", "moss", "loft"] {
        office.fill_in("Search items", "plate").await;
        office.await_text("#items", "of 30 items").await;
        office.fill_in("Search items", typed).await;
        office.await_text("#items tbody", STOOL).await;
        assert_eq!(office.probe("count", json!(["#items tbody tr"])).await, 1, "{typed}");
    }
    go(&office, "#items a", STOOL, STOOL).await;
    office.press_button("Edit").await;
    office.fill_in("Reserve", "45").await;
    office.fill_in("Condition report", "One leg is loose.").await;
    assert_sound(&office).await;
    confirm(&office, "Save the item").await;
    office.await_text("#goods", "Reserve £45").await;
    office.press_button("Move").await;
    office.fill_in("New location", "Bay 10").await;
    confirm(&office, "Move").await;
    office.await_text("#whereabouts", "Location Bay 10").await;

    draft(api, "spring").await;
    begin_putting_into(&office, "spring").await;
    confirm(&office, "Put into the sale").await;
    office.await_text("#whereabouts", "Lot P1 of The spring sale").await;
    office.press_button("Porters’ lists").await;
    office.await_text("#locations tbody", "Bay 2 30 Print Bay 10 1").await;
    assert_sound(&office).await;
    office.press_button("Print Bay 2").await;
    assert_saved(&office, "pdf", &["Bay 2", "Plate 1", "Plate 30"]).await;
    office.select("Sale", "The spring sale").await;
    office.press_button("Print its list").await;
    assert_saved(&office, "pdf", &["Bay 10", STOOL]).await;

    go(&office, "#locations a", "Bay 10", "Stock").await;
    office.tick_row(STOOL).await;
    choose_from_more(&office, "Take out of the sale").await;
    confirm(&office, "Take out").await;
    office.await_text("#items tbody", "In stock").await;
    assert!(api.list("/v1/sales/spring/lots").await.is_empty());
}

#[tokio::test]
async fn a_refused_item_is_named_and_goods_whose_answer_was_lost_are_taken_in_once() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let api = &cluster.admin();
    api.post("/v1/clients", &json!([{"id": "sam", "name": "Sam Hale"}])).await;
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    office.preload(include_str!("lose-first-consignment.js")).await;
    office.visit(&format!("/office/clients/sam/items#token={ADMIN_TOKEN}")).await;
    office.press_button("Take their goods in").await;
    office.await_text("[name=seller]", "Sam Hale").await;
    office.fill_in("Title", STOOL).await;
    office.fill_in("Low estimate", "80").await;
    office.fill_in("High estimate", "50").await;
    office.press_button("Take in 1 item").await;
    office.await_text(".refusal", "Item 1: ").await;
    office.fill_in("High estimate", "120").await;
    office.press_button("Take in 1 item").await;
    office.await_text(".refusal", "It is not known whether the goods were taken in").await;
    office.press_button("Take in 1 item").await;
    office.await_text("h1", "Consignment C1").await;
    assert_eq!(states(api).await, ["in_stock"]);
}
