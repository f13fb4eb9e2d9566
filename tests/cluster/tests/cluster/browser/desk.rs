//! One person is one client: at the registration desk, and on a client's page.

use fantoccini::key::Key;
use serde_json::{Value, json};

use super::{
    Browser, NO_WORKER, Screen,
    accessibility::{assert_axe_finds_nothing, assert_controls_are_named},
    bid_elsewhere, open_sale, take_turn,
    two_sales::{choose_from_menu, turn_to, visit_stage},
    vases,
};
use gavel_cluster_tests::{ADMIN_TOKEN, Cluster, Sale, Staff, assert_has};

async fn await_focus(office: &Browser, selector: &str) {
    office.await_probe("hasFocus", json!([selector]), |has_it| has_it == true).await;
}

/// Types the keys and Enter, once the focus is there.
async fn enter(office: &Browser, selector: &str, keys: &str) {
    await_focus(office, selector).await;
    office.press(&format!("{keys}{}", Key::Enter)).await;
}

async fn confirm(office: &Browser, label: &str) {
    office.click_words("dialog :is(.primary, .solid)", label).await;
}

async fn close(office: &Browser) {
    office.press_button("Close").await;
}

async fn visit_client(office: &Browser, id: &str, name: &str) {
    office.visit(&format!("/office/clients/{id}#token={ADMIN_TOKEN}")).await;
    office.await_text("h1", name).await;
}

async fn bidder_with(sale: &Sale, paddle: u32) -> Value {
    sale.api.list(&sale.path("/bidders")).await.into_iter().find(|bidder| bidder["paddle"] == paddle).unwrap()
}

#[tokio::test]
async fn the_desk_finds_known_clients_by_keyboard_and_makes_a_client_only_of_someone_new() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let admin = cluster.admin();
    let clients = json!([
        {"id": "k1", "name": "Bo Stone", "email": "bo@example.com", "phone": "01632 960001", "blocked": true},
        {"id": "k2", "name": "Ada Marsh", "email": "ada@example.com", "address": "1 Quay Street"},
        {"id": "k3", "name": "Zoe Marsh"},
    ]);
    admin.post("/v1/clients", &clients).await;
    let sale = open_sale(&cluster, json!({}), vases(1)).await;
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    visit_stage(&office, &sale, "bidders").await;

    office.click("#add-bidder").await;
    enter(&office, "#find-client", "01632 960001").await;
    office.await_text("#found-clients", "Bo Stone bo@example.com · 01632 960001 Blocked k1").await;
    assert_controls_are_named(&office).await;
    assert_axe_finds_nothing(&office).await;
    enter(&office, "#found-clients button", "").await;
    office.await_text("dialog", "Bo Stone is blocked").await;
    assert!(admin.list(&sale.path("/bidders")).await.is_empty());

    confirm(&office, "Register another").await;
    enter(&office, "#find-client", "marsh").await;
    await_focus(&office, "#found-clients tr:first-child button").await;
    office.press(&Key::Down).await;
    await_focus(&office, "#found-clients tr:last-child button").await;
    office.press(&format!("{}{}", Key::Up, Key::Enter)).await;
    enter(&office, "dialog [name=paddle]", "7").await;
    office.await_text("dialog", "Paddle 7 Ada Marsh is client k2").await;
    assert_axe_finds_nothing(&office).await;
    assert_has(&bidder_with(&sale, 7).await, json!({"client": "k2", "address": "1 Quay Street", "approved": true}));

    enter(&office, "dialog button.primary", "").await;
    enter(&office, "#find-client", "ada@example.com").await;
    enter(&office, "#found-clients button", "").await;
    office.await_text("dialog", "They already have this paddle").await;
    assert_eq!(admin.list("/v1/clients").await.len(), 3);

    enter(&office, "dialog button.primary", "").await;
    enter(&office, "#find-client", "Cy Adler").await;
    enter(&office, "dialog [name=email]", "cy@example.com").await;
    office.await_text("dialog", "Paddle 101 Cy Adler is client C-").await;
    let newcomer = bidder_with(&sale, 101).await;
    assert_has(&newcomer, json!({"name": "Cy Adler", "email": "cy@example.com", "approved": true}));
    assert_eq!(newcomer["client"].as_str().unwrap().len(), "C-".len() + 6);
    assert_eq!(admin.list("/v1/clients").await.len(), 4);

    enter(&office, "dialog button.primary", "").await;
    office.fill("#find-client", "bo@example.com").await;
    confirm(&office, "Someone new").await;
    enter(&office, "dialog [name=name]", "Robert Flint").await;
    office.await_text("dialog", "is not approved, because they share an email with client k1 (Bo Stone)").await;
    close(&office).await;
    office.await_text("#bidders", "They share an email with client k1 (Bo Stone), who is blocked").await;

    office.click_words("#bidders button", "Ada Marsh").await;
    office.fill("dialog [name=address]", "2 Quay Street").await;
    confirm(&office, "Save").await;
    office.await_toast("Paddle 7 is saved").await;
    office.click_words("#bidders button", "Ada Marsh").await;
    office.click_words("dialog a", "the client’s page").await;
    office.await_text("#details [name=address]", "2 Quay Street").await;
}

#[tokio::test]
async fn a_clients_page_gives_them_a_paddle_even_where_a_stranger_has_their_id() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let admin = cluster.admin();
    admin.post("/v1/clients", &json!([{"id": "1", "name": "Ada Marsh", "email": "ada@example.com"}])).await;
    let evening = open_sale(&cluster, json!({"title": "Evening"}), vases(1)).await;
    let spring = Sale::draft(&admin, "spring", json!({"title": "Spring"}), vases(1)).await;
    evening.register(json!([{"id": "1", "name": "Ben Okafor", "email": "ben@example.com"}])).await;
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    visit_client(&office, "1/history", "Ada Marsh").await;

    office.press_button("Give a paddle").await;
    office.choose("dialog [name=sale]", "spring").await;
    assert_axe_finds_nothing(&office).await;
    confirm(&office, "Give the paddle").await;
    office.await_text("#paddle-given", "101").await;
    office.await_text("#paddles", "Spring Draft 101").await;
    close(&office).await;
    assert_has(&bidder_with(&spring, 101).await, json!({"client": "1", "name": "Ada Marsh"}));

    office.press_button("Give a paddle").await;
    office.fill_in("Limit for one bid", "500").await;
    confirm(&office, "Give the paddle").await;
    office.await_text("#paddle-given", "102").await;
    assert_has(&bidder_with(&evening, 102).await, json!({"client": "1", "bid_limit": 50_000}));
    assert!(bidder_with(&evening, 101).await["bid_limit"].is_null());
    assert_eq!(admin.list("/v1/clients").await.len(), 2);
}

async fn choose_who_stays(office: &Browser, name: &str) {
    choose_from_menu(office, "More", "Join to another client").await;
    office.fill("#find-client", name).await;
    office.click_words("#found-clients button", name).await;
}

#[tokio::test]
async fn staff_are_warned_of_what_a_merge_a_block_a_new_seller_a_sale_and_an_erasure_would_do() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let admin = cluster.admin();
    let clients = json!([
        {"id": "ben", "name": "Ben Okafor", "seller_code": "12"},
        {"id": "bo", "name": "Bo Stone", "blocked": true},
    ]);
    admin.post("/v1/clients", &clients).await;
    let mut lots = vases(3);
    lots[2]["reserve"] = 50_000.into();
    let sale = open_sale(&cluster, json!({}), lots).await;
    let rows = json!([{"id": "ada", "name": "Ada Marsh"}, {"id": "ben"}, {"id": "twin", "name": "A. Marsh"}]);
    let bidders = sale.register(rows).await;
    bid_elsewhere(&sale, &bidders[0], "1", 10_000).await;
    bid_elsewhere(&sale, &bidders[1], "2", 11_000).await;
    Staff::admin(&sale).on_lot("3", json!({"action": "pass"})).await;
    let office = Browser::start(&mut cluster, Screen::Desktop).await;

    visit_client(&office, "ben", "Ben Okafor").await;
    choose_who_stays(&office, "Ada Marsh").await;
    office.await_text("dialog", "both have bids that stand").await;
    assert!(office.probe("usable", json!(["dialog button.primary"])).await.is_null());
    close(&office).await;

    visit_client(&office, "twin", "A. Marsh").await;
    choose_who_stays(&office, "Ada Marsh").await;
    office.await_text("dialog", "they keep paddle 101, and 103 takes no more bids").await;
    assert_eq!(admin.get("/v1/clients/twin").await["id"], "twin");
    confirm(&office, "Join them").await;
    office.await_text("h1", "Ada Marsh").await;
    office.await_no_dialog().await;
    turn_to(&office, "History").await;
    office.await_text("#paddles", "103 Retired").await;
    choose_from_menu(&office, "More", "Block").await;
    office.await_text("dialog", "Client ada (Ada Marsh) still leads lot 1").await;
    close(&office).await;

    visit_client(&office, "bo", "Bo Stone").await;
    choose_from_menu(&office, "More", "Erase").await;
    confirm(&office, "Erase").await;
    office.await_text("dialog .refusal", "Tick the box").await;
    office.click("dialog [name=even_if_blocked]").await;
    confirm(&office, "Erase").await;
    office.await_text("#erased", "Their details are erased").await;

    visit_stage(&office, &sale, "bidders").await;
    office.await_text("#bidders", "103 Retired").await;
    turn_to(&office, "Catalogue").await;
    office.press_button("Edit lot 2").await;
    office.pick("Seller", "okafor", "Ben Okafor").await;
    confirm(&office, "Save the lot").await;
    office.await_text("dialog .refusal", "a bid from its new seller, client ben (Ben Okafor)").await;
    assert!(sale.lot("2").await["seller"].is_null());
    confirm(&office, "Save the lot").await;
    office.await_text("#lots", "Vase 2 Ben Okafor 12").await;

    office.press_button("Vase 3").await;
    office.press_button("Sell after the sale").await;
    office.pick("Buyer", "102", "Paddle 102").await;
    office.fill_in("Hammer price", "200").await;
    confirm(&office, "Review").await;
    confirm(&office, "Sell after the sale").await;
    office.await_text("dialog [role=alert]", "is below the reserve").await;
}
