//! Two sales in a row, by the office's and the clerk's pages alone. The API is only ever read.

mod building;
mod on_the_day;
mod saleroom_sheets;
mod timed;
mod workbook;

use serde_json::{Value, json};

use super::{Browser, Screen, accessibility::assert_axe_finds_nothing, take_turn};
use gavel_cluster_tests::{ADMIN_TOKEN, Cluster, Plan, Sale, assert_has};

const PLAYER: &str = "https://player.example.com/video/7";

/// Whatever is on show is fit for a screen reader and for its screen, and speaks of no flag.
pub async fn assert_sound(office: &Browser) {
    assert_axe_finds_nothing(office).await;
    assert_eq!(office.probe("count", json!([".planted"])).await, 0);
    assert_eq!(office.probe("scrollsSideways", json!([])).await, false);
    let text = office.text("body").await;
    // A link's token may have two hyphens by chance.
    let names_a_flag = text.split_whitespace().any(|word| word.contains("--") && !word.starts_with("http"));
    assert!(!names_a_flag && !text.contains("by HTTP"), "{text}");
}

/// Presses a dialog's main button, once the dialog has been checked.
pub async fn confirm(office: &Browser, label: &str) {
    office.await_text("dialog :is(.primary, .solid)", label).await;
    assert_sound(office).await;
    office.click_words("dialog :is(.primary, .solid)", label).await;
}

/// Signs in at one of a sale's pages, such as `catalogue` or `lots/2`.
pub async fn visit_stage(office: &Browser, sale: &Sale, stage: &str) {
    office.visit(&format!("/office/sales/{}/{stage}#token={ADMIN_TOKEN}", sale.id)).await;
}

pub async fn turn_to(office: &Browser, tab: &str) {
    office.click_words(".tabs a", tab).await;
    office.await_text(".tabs [aria-current]", tab).await;
}

pub async fn choose_from_menu(office: &Browser, menu: &str, item: &str) {
    office.press_button(menu).await;
    office.click_words("[role=menuitem]", item).await;
}

/// Opens the import of the stage that is on show, and gives it a file.
pub async fn drop_sheet(office: &Browser, name: &str, contents: &[u8]) {
    office.press_button("Import a spreadsheet").await;
    office.choose_file("#import-file", name, contents).await;
}

async fn set_the_house_up(office: &Browser) {
    office.visit(&format!("/office/new-sale#token={ADMIN_TOKEN}")).await;
    office.await_text("#usual-terms", "no premium").await;
    office.click("#usual-terms a").await;
    office.fill_in("Buyer’s premium", "25").await;
    office.fill_in("Sellers’ commission", "15").await;
    office.fill_in("Countdown", "3600").await;
    assert_sound(office).await;
    save(office, "Save the usual terms").await;

    turn_to(office, "The house").await;
    office.fill_in("Name", "Marsh & Hale").await;
    office.fill_in("Video service", "https://player.example.com").await;
    save(office, "Save").await;

    turn_to(office, "Appearance").await;
    office.fill_in("Links and buttons", "#ffee00").await;
    office.press_button("Save").await;
    office.await_text(".refusal", "Accent colour: links could not be read in it").await;
    office.fill_in("Links and buttons", "#14365c").await;
    save(office, "Save").await;
}

async fn save(office: &Browser, button: &str) {
    office.press_button(button).await;
    office.await_toast("Saved").await;
    office.await_no_text("main", "Not saved yet").await;
}

async fn create_sale(office: &Browser, title: &str) {
    office.click("a[href='/office/sales']").await;
    office.press_button("New sale").await;
    office.await_text("#usual-terms", "Premium: 25%. Tax: None. Sellers pay: 15% commission.").await;
    office.fill_in("Title", title).await;
    assert_sound(office).await;
    office.press_button("Create the sale").await;
    office.await_text("#sale-state", "draft").await;
    office.await_text("#next-steps", "Build the catalogue").await;
    assert_sound(office).await;
    turn_to(office, "Catalogue").await;
}

async fn open(office: &Browser, facts: &str) {
    office.click("#open-sale").await;
    office.await_text("#opening-facts", facts).await;
    office.await_text("#opening-doubts", "Buyers will pay no tax").await;
    confirm(office, "Open the sale").await;
    office.await_text("#sale-state", "open").await;
}

/// Opened at the usual premium by mistake, and taken back to have its own.
async fn open_on_second_thoughts(office: &Browser) {
    turn_to(office, "Terms").await;
    office.fill_in("The player’s address", PLAYER).await;
    save(office, "Save the terms").await;
    open(office, "4 lots, in GBP Buyer’s premium 25%").await;
    turn_to(office, "The day").await;
    office.press_button("Return to draft").await;
    confirm(office, "Return to draft").await;
    office.await_toast("a draft again").await;

    office.reload().await;
    turn_to(office, "Terms").await;
    office.fill_in("Buyer’s premium", "20").await;
    save(office, "Save the terms").await;
    open(office, "Buyer’s premium 20%").await;
}

/// Its title and, unless it is passed, the clerk's keys for its bid, the price that they make and its buyer.
type Called<'a> = (&'a str, Option<(&'a str, &'a str, u32)>);

async fn clerk(office: &Browser, sale: &Sale, lots: &[Called<'_>]) {
    turn_to(office, "The day").await;
    office.fill("#clerk-name", "Rostrum").await;
    office.click("#add-clerk").await;
    office.await_text("#clerk-link", "token=").await;
    office.visit(&office.text("#clerk-link").await).await;
    office.await_text("#next", "Start the sale").await;
    for &(title, bid) in lots {
        office.press("n").await;
        office.await_text("#order", &format!("{title} Open")).await;
        office.await_text("#lot-title", title).await;
        if let Some((keys, price, paddle)) = bid {
            office.press(keys).await;
            office.await_text("#price", price).await;
            office.press(&format!("{paddle}h")).await;
            office.await_text("#leader", &format!("Sold to paddle {paddle}")).await;
        } else {
            office.press("p").await;
            office.await_text("#order", &format!("{title} Passed")).await;
        }
    }
    office.press("n").await;
    office.await_text("#sale-state", "ended").await;
    office.visit(&format!("/office/sales/{}", sale.id)).await;
}

async fn reoffer(office: &Browser) {
    choose_from_menu(office, "More", "Offer unsold lots again").await;
    office.await_text("#unsold", "3 unsold lots").await;
    office.tick("Six chairs").await;
    confirm(office, "Add the lots").await;
    office.await_toast("2 lots added").await;
    office.await_no_dialog().await;

    choose_from_menu(office, "More", "Offer unsold lots again").await;
    office.await_text("#unsold", "1 unsold lot").await;
    office.press_button("Cancel").await;
}

pub fn numbers(lots: &[Value]) -> Vec<&str> {
    lots.iter().map(|lot| lot["lot"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn two_sales_run_in_a_row_from_an_untidy_spreadsheet_to_reoffered_lots() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    let [winter, spring] = ["winter-sale", "spring-sale"].map(|id| Sale { id: id.into(), api: cluster.admin() });
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    set_the_house_up(&office).await;
    assert_eq!(cluster.admin().get("/v1/house").await["accent_colour"], "#14365c");

    create_sale(&office, "Winter Sale").await;
    building::import_an_untidy_sheet(&office, &winter).await;
    building::drop_in_photographs(&office, &cluster, &winter).await;
    building::mend_the_catalogue(&office, &winter).await;
    building::add_a_late_lot_on_a_phone(&office, &winter).await;
    building::import_the_export(&office).await;
    on_the_day::import_bidders(&office).await;
    open_on_second_thoughts(&office).await;
    assert_eq!(cluster.admin().get(&winter.path("")).await["video_url"], PLAYER);

    on_the_day::enter_absentee_bids_and_void_one(&office, &winter).await;
    on_the_day::book_telephones(&office).await;
    on_the_day::print_the_book_and_the_catalogue(&office).await;
    let sold = Some(("a1000b", "£1,000", 212));
    clerk(
        &office,
        &winter,
        &[("A longcase clock", sold), ("Six chairs", None), ("A Sèvres vase", None), ("cover", None)],
    )
    .await;
    office.await_text("#outstanding", "£1,200").await;
    turn_to(&office, "Results").await;
    office.await_text("#results", "A longcase clock Ben <b class=planted>Elm Paddle 212 £300 – £500 £1,000").await;
    office.await_text("#charts", "Above the estimate 1 lot Unsold 3 lots").await;
    assert_sound(&office).await;

    create_sale(&office, "Spring Sale").await;
    building::import_the_next_sheet_as_remembered(&office).await;
    reoffer(&office).await;
    let lots = spring.lots().await;
    assert_eq!(numbers(&lots), ["1", "2", "3"]);
    for (again, before) in lots[1..].iter().zip([winter.lot("2").await, winter.lot("2A").await]) {
        assert!(!before["images"].as_array().unwrap().is_empty());
        assert_has(again, json!({"title": before["title"], "seller": before["seller"], "images": before["images"]}));
    }
    on_the_day::import_bidders(&office).await;
    open(&office, "3 lots, in GBP Buyer’s premium 25%").await;
    let sold = Some(("a400b", "£400", 7));
    clerk(&office, &spring, &[("A café table", None), ("A Sèvres vase", sold), ("cover", None)]).await;
    office.await_text("#outstanding", "£500").await;
    assert_sound(&office).await;
}
