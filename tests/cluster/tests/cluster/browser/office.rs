//! The office's frame: addresses, tables, the search, today's work and enquiries.

use fantoccini::key::Key;
use serde_json::{Value, json};

use super::{Browser, NO_WORKER, Screen, accessibility::assert_axe_finds_nothing, open_sale, take_turn, vases};
use gavel_cluster_tests::{ADMIN_TOKEN, Cluster, eventually};

async fn await_address(browser: &Browser, ending: &str) {
    eventually(ending, async || browser.address().await, |it| it.ends_with(ending)).await;
}

#[tokio::test]
async fn a_tables_sort_page_and_search_are_in_the_address_so_back_and_a_reload_keep_them() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let member = |n| json!({"id": format!("porter-{n}"), "name": format!("Porter {n}"), "role": "office"});
    cluster.admin().post("/v1/staff", &(1..=30).map(member).collect::<Value>()).await;
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    let first_row = "#staff tbody tr:first-child";

    office.visit(&format!("/office#view=staff&token={ADMIN_TOKEN}")).await;
    await_address(&office, "/office/settings/staff").await;
    office.press_button("Name").await;
    office.press_button("Name").await;
    office.await_text(first_row, "Porter 30").await;
    office.press_button("Next").await;
    office.await_text("#staff", "26–30 of 30").await;
    office.reload().await;
    office.await_text(first_row, "Porter 5 ").await;

    office.press_button("Mail").await;
    office.await_text("h1", "Mail").await;
    assert_eq!(office.probe("title", json!([])).await, "Mail");
    assert_eq!(office.probe("hasFocus", json!(["h1"])).await, true);
    office.back().await;
    office.await_text(first_row, "Porter 5 ").await;
    office.back().await;
    office.await_text(first_row, "Porter 30").await;

    office.fill_in("Search members", "17 porter").await;
    await_address(&office, "?sort=-name&q=17+porter").await;
    office.await_text(first_row, "Porter 17").await;
    assert_eq!(office.probe("count", json!(["#staff tbody tr"])).await, 1);
}

#[tokio::test]
async fn the_search_finds_a_client_and_a_lot_by_keyboard_alone() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let mut lots = vases(2);
    lots[1]["title"] = "A bracket clock".into();
    open_sale(&cluster, json!({}), lots).await;
    cluster.admin().post("/v1/clients", &json!([{"id": "wren", "name": "Winifred Wren"}])).await;
    for words in ["winifred", "bracket"] {
        let search = async || cluster.admin().get(&format!("/v1/search?q={words}")).await;
        eventually("the index", search, |found| found["items"][0].is_object()).await;
    }
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    office.visit(&format!("/office#token={ADMIN_TOKEN}")).await;
    office.await_text("h1", "Today").await;

    // Enter comes before the answer, and waits for it.
    office.press(&format!("/winifred{}", Key::Enter)).await;
    office.await_text("h1", "Winifred Wren").await;

    office.press_with_control('k').await;
    office.press("bracket").await;
    office.await_text("[role=option]", "A bracket clock").await;
    assert_axe_finds_nothing(&office).await;
    office.press(&Key::Enter).await;
    await_address(&office, "/office/sales/evening/lots/2").await;
}

#[tokio::test]
async fn today_leads_to_an_enquiry_which_is_answered_and_then_deleted() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let sale = open_sale(&cluster, json!({"title": "Evening sale"}), vases(1)).await;
    let question = json!({
        "id": "chip", "kind": "condition_report", "sale": sale.id, "lot": "1",
        "name": "Winifred Wren", "email": "wren@example.com", "message": "Is the <b>rim</b> chipped?",
    });
    cluster.admin().with_token(None).post("/v1/enquiries", &question).await;
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    office.visit(&format!("/office#token={ADMIN_TOKEN}")).await;
    office.await_text("#next-sales", "Evening sale").await;

    office.press_button("Answer 1 enquiry").await;
    office.press_button("Winifred Wren").await;
    office.await_text("dialog", "Is the <b>rim</b> chipped?").await;
    office.fill_in("Your answer", "The rim is sound.").await;
    assert_axe_finds_nothing(&office).await;
    office.press_button("Mail the answer").await;
    office.await_text("main", "No enquiry is waiting").await;
    let answered = cluster.admin().get("/v1/enquiries?state=answered").await;
    assert_eq!(answered["items"][0]["answer"]["text"], "The rim is sound.");

    office.press_button("Answered").await;
    office.press_button("Winifred Wren").await;
    office.await_text("dialog", "The rim is sound.").await;
    office.press_button("Delete").await;
    office.await_text("dialog", "Delete this enquiry?").await;
    office.press_button("Delete").await;
    office.await_text("main", "None is answered").await;
}

#[tokio::test]
async fn a_bookkeeper_signs_in_by_a_link_is_offered_no_changes_and_is_shut_out_when_removed() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(NO_WORKER).await;
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    office.visit(&format!("/office/settings/staff#token={ADMIN_TOKEN}")).await;
    office.press_button("Add someone").await;
    office.fill_in("Name", "Bea Counter").await;
    office.fill_in("Short name", "bea").await;
    office.select("Role", "Bookkeeper").await;
    office.press_button("Save").await;
    office.press_in_row("Bea Counter", "Sign-in link").await;
    office.await_text("#staff-link", "#code=").await;

    let bookkeeper = Browser::start(&mut cluster, Screen::Desktop).await;
    bookkeeper.visit(&office.text("#staff-link").await).await;
    bookkeeper.click("#use-link").await;
    bookkeeper.await_text("main", "Buyers owe the house").await;
    let offered = bookkeeper.text("body").await;
    assert!(["Settings", "Enquiries", "New sale"].iter().all(|words| !offered.contains(words)), "{offered}");
    bookkeeper.visit("/office/settings").await;
    bookkeeper.await_text("h1", "Not for your role").await;
    bookkeeper.press_button("Today").await;

    office.press_button("Close").await;
    office.press_button("More for Bea Counter").await;
    office.press_button("Remove").await;
    office.await_text("dialog", "shut out at once").await;
    office.press_button("Remove").await;
    bookkeeper.await_text("h1", "Sign in").await;
}
