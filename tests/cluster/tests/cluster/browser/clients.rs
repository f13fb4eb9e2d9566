//! From a stranger to a known client, by mail, with the office's side of it.

use std::process::Command;

use serde_json::{Value, json};

use super::{
    Browser, Screen,
    accessibility::{assert_axe_finds_nothing, assert_controls_are_named},
    bid, take_turn, vases,
};
use crate::money::{hold, lot_of, pay};
use gavel_cluster_tests::{
    ADMIN_TOKEN, Api, Cluster, Letter, MailServer, Plan, Sale, Staff, assert_has, eventually, printed,
};

const ADA: &str = "ada@example.com";

async fn house_with_mailpit() -> (Cluster, Api) {
    let mut cluster = Cluster::stopped(Plan::ONE_OF_EACH).await;
    let (smtp, inbox) = (cluster.site.reserve_address(), cluster.site.reserve_address());
    let [server, sender] = MailServer::flags(smtp);
    cluster.run_up_with(&[&server, &sender, &format!("--public-url=http://{}", cluster.addresses[0])]).await;
    let mut mailpit = Command::new(std::env::var_os("MAILPIT").expect("set MAILPIT to the mailpit program"));
    mailpit.args([
        "--smtp",
        &smtp.to_string(),
        "--listen",
        &inbox.to_string(),
        "--disable-version-check",
        "--smtp-disable-rdns",
    ]);
    mailpit.arg("--database").arg(cluster.site.path("mail.db"));
    cluster.run("mailpit", mailpit);
    let inbox = Api::admin(inbox).with_token(None);
    inbox.await_status("/api/v1/messages", 200).await;
    eventually(
        "the mail server to be known",
        async || cluster.admin().get("/v1/house").await,
        |it| it["sends_mail"] == true,
    )
    .await;
    (cluster, inbox)
}

/// Waits for an unread letter with this subject, and reads it.
async fn read(inbox: &Api, subject: &str) -> Letter {
    let is_wanted = |it: &&Value| it["Read"] == false && it["Subject"].as_str().unwrap().contains(subject);
    let look =
        async || inbox.get("/api/v1/messages").await["messages"].as_array().unwrap().iter().find(is_wanted).cloned();
    let path = format!(
        "/api/v1/message/{}",
        eventually(subject, look, Option::is_some).await.unwrap()["ID"].as_str().unwrap()
    );
    inbox.get(&path).await;
    Letter(inbox.try_get(&format!("{path}/raw")).await.unwrap().text())
}

fn link_in(letter: &Letter) -> String {
    letter.text().lines().find(|line| line.starts_with("http://")).unwrap().into()
}

pub async fn choose_from_more(office: &Browser, words: &str) {
    office.press_button("More").await;
    office.click_words("[role=menuitem]", words).await;
}

async fn set_the_house_up(office: &Browser, cluster: &Cluster) {
    let said = printed(cluster, "gavel staff add mo --role manager --name 'Mo Reed'").await;
    office.visit(said.rsplit(' ').next().unwrap()).await;
    office.click("#use-link").await;
    office.await_text("#who", "Mo Reed").await;
    office.press_button("Settings").await;
    office.fill_in("Name", "Marsh & Hale").await;
    office.fill_in("Word for tax", "VAT").await;
    office.fill_in("Conditions of sale", "Lots are sold <as seen>.").await;
    office.tick("Approve at once").await;
    office.press_button("Save").await;
    office.await_toast("Saved").await;
    office.press_button("Usual terms").await;
    office.fill_in("Buyer’s premium", "25").await;
    office.select("Tax", "On the premium").await;
    office.fill_in("Tax rate", "20").await;
    assert_controls_are_named(office).await;
    assert_axe_finds_nothing(office).await;
    office.press_button("Save the usual terms").await;
    let is_set = |house: &Value| house["usual_terms"]["tax"]["percent"] == "20" && house["conditions_version"] == 1;
    eventually("the settings", async || cluster.admin().get("/v1/house").await, is_set).await;
}

#[tokio::test]
#[ignore = "needs mailpit: scripts/test runs it if MAILPIT, the PATH or micromamba gives it"]
async fn a_stranger_registers_through_mailpit_bids_in_two_sales_and_signs_in_on_another_device() {
    let _turn = take_turn().await;
    let (mut cluster, inbox) = house_with_mailpit().await;
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    set_the_house_up(&office, &cluster).await;
    let mut sales = Vec::new();
    for id in ["spring", "autumn"] {
        sales.push_mut(Sale::draft(&cluster.admin(), id, json!({"title": id}), vases(2)).await).open().await;
    }

    let phone = Browser::start(&mut cluster, Screen::Phone).await;
    phone.visit("/sales/spring/lots/1").await;
    phone.click_words("#bid", "Register to bid").await;
    phone.fill("#registration [name=name]", "Ada <i>Marsh").await;
    phone.fill("#registration [name=email]", ADA).await;
    phone.click("#register").await;
    phone.fill("[name=code]", &read(&inbox, "Sign in to Marsh & Hale").await.short_code()).await;
    assert_controls_are_named(&phone).await;
    assert_axe_finds_nothing(&phone).await;
    phone.click("#use-code").await;
    phone.await_text("#conditions", "Lots are sold <as seen>.").await;
    phone.click("#accept").await;
    phone.await_text("#bid", "Awaiting approval").await;

    office.visit("/office/sales/spring/bidders").await;
    office.await_text("#bidders", "Applicant").await;
    office.click("#bidders button.approve").await;
    assert!(link_in(&read(&inbox, "You are approved").await).ends_with("/sales/spring"));
    super::review(&phone, "£100").await;
    phone.await_text("#cost", "VAT at 20%").await;
    phone.click("#confirm").await;
    phone.await_text("#standing", "You are leading").await;
    Staff::admin(&sales[0]).on_lot("1", json!({"action": "hammer"})).await;

    phone.visit("/sales/autumn/lots/1").await;
    phone.click_words("#bid", "Get a paddle").await;
    bid(&phone, "£100").await;
    phone.await_text("#standing", "You are leading").await;
    phone.click_words("#watch", "Watch this lot").await;
    phone.await_text("#watch", "Stop watching").await;

    let laptop = Browser::start(&mut cluster, Screen::Desktop).await;
    laptop.visit(&link_in(&read(&inbox, "Invoice INV-1").await)).await;
    laptop.fill("[name=email]", ADA).await;
    laptop.click("#mail-link").await;
    laptop.visit(&link_in(&read(&inbox, "Sign in").await)).await;
    laptop.click("#use-link").await;
    laptop.await_text("h1", "Ada <i>Marsh").await;
    laptop.reload().await;
    for (page, place, words) in [
        ("bids", "#own-bids", "autumn"),
        ("bids", "#own-bids", "Leading"),
        ("bids", "#own-bids", "Won"),
        ("bids", "#watched", "Vase 1"),
        ("invoices", "#own-invoices", "£130.00"),
    ] {
        laptop.visit(&format!("/account/{page}")).await;
        laptop.await_text(place, words).await;
    }
    assert_controls_are_named(&laptop).await;
    assert_axe_finds_nothing(&laptop).await;
    laptop.visit("/account/details").await;
    laptop.click("#export").await;
    assert!(String::from_utf8(laptop.await_download("json").await.1).unwrap().contains(ADA));
    laptop.visit("/account").await;
    laptop.click_words("#open-sales a", "autumn").await;
    laptop.click("[data-lot='1']").await;
    laptop.await_text("#standing", "You are leading").await;

    office.press_button("Clients").await;
    office.fill_in("Search clients", "marsh").await;
    office.click_words("#clients a", "Ada <i>Marsh").await;
    office.press_button("History").await;
    office.await_text("#paddles", "Accepted conditions 1").await;
    office.await_text("#own-bids", "spring Won").await;
    assert_axe_finds_nothing(&office).await;
    office.press_button("Details").await;
    office.fill("[name=note]", "Collects in person").await;
    office.click("#save-client").await;
    office.await_text("#message", "Saved").await;
    choose_from_more(&office, "Block").await;
    office.await_text("dialog", "still leads lot 1 of autumn").await;
    office.click_words("dialog button", "Close").await;
    office.await_text(".page-title", "Blocked").await;
    office.press_button("Changes").await;
    office.await_text("#changes", "Blocked Mo Reed").await;
    assert_has(&sales[1].api.list(&sales[1].path("/bidders")).await[0], json!({"blocked": true}));
    choose_from_more(&office, "Sign out everywhere").await;
    office.await_text("#message", "signed out").await;
    phone.reload().await;
    phone.await_text("#account", "Register").await;
}

#[tokio::test]
async fn a_manager_imports_and_invites_clients_tests_the_mail_and_adds_a_clerk_who_is_later_shut_out() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    set_the_house_up(&office, &cluster).await;
    office.press_button("Sales").await;
    office.press_button("New sale").await;
    office.fill_in("Title", "Spring").await;
    office.fill_in("Name in links", "spring").await;
    office.click("#create").await;
    office.await_text("#sale-state", "draft").await;
    let sale = cluster.admin().get("/v1/sales/spring").await;
    assert_eq!((&sale["premium"][0]["percent"], &sale["house"]["name"]), (&json!("25"), &json!("Marsh & Hale")));

    office.press_button("Clients").await;
    office.await_text("#clients", "No clients yet").await;
    office.press_button("Import").await;
    office
        .choose_file("#import-file", "list.csv", format!("id,name,email\n1,Ada,{ADA}\n2,A. Marsh,{ADA}\n").as_bytes())
        .await;
    office.await_text("#import-faults", "the same email").await;
    assert_axe_finds_nothing(&office).await;
    office.click("#import").await;
    office.click_words("dialog button", "Invite").await;
    cluster.take_letter(ADA, "An invitation from Marsh & Hale").await;
    office.click_words("#clients a", "A. Marsh").await;
    office.await_text("#standing", "May be the same as Ada (1)").await;
    office.click_words("#standing button", "Join them").await;
    office.click_words("dialog button", "Join them").await;
    office.await_text("main", "Client 1, also 2").await;
    assert_axe_finds_nothing(&office).await;
    choose_from_more(&office, "Erase").await;
    office.click_words("dialog button", "Erase").await;
    office.await_text("h1", "Erased").await;
    office.await_text("#erased", "The last backup that holds them is deleted by").await;

    office.press_button("Mail").await;
    office.press_button("Send a test letter").await;
    office.fill_in("To", "mo@example.com").await;
    office.press_button("Send").await;
    office.await_text("dialog", "in the outbox").await;
    assert_axe_finds_nothing(&office).await;
    office.press_button("Cancel").await;

    office.press_button("Settings").await;
    office.press_button("Staff").await;
    office.press_button("Add someone").await;
    office.fill("dialog [name=name]", "Kit Lowe").await;
    office.fill("dialog [name=id]", "kit").await;
    office.fill("dialog [name=email]", "kit@example.com").await;
    office.choose("dialog [name=role]", "clerk").await;
    office.click_words("dialog button", "Save").await;
    office.await_text("#staff", "Kit Lowe").await;
    assert_axe_finds_nothing(&office).await;
    let desk = Browser::start(&mut cluster, Screen::Desktop).await;
    desk.visit("/office").await;
    desk.fill("[name=email]", "kit@example.com").await;
    desk.click("#mail-link").await;
    desk.fill("[name=code]", &cluster.take_letter("kit@example.com", "Sign in").await.short_code()).await;
    desk.click("#use-code").await;
    desk.click_words("#sales a", "Spring").await;
    desk.await_text("#sale-state", "draft").await;
    office.press_button("More for Kit Lowe").await;
    office.press_button("Remove").await;
    office.click_words("dialog button", "Remove").await;
    desk.await_text("#connection", "You are signed out").await;
}

#[tokio::test]
async fn a_new_clients_typed_details_outlast_a_reload_and_their_tiered_commission_is_what_a_sale_charges() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    let api = cluster.admin();
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    office.visit(&format!("/office/clients#token={ADMIN_TOKEN}")).await;
    office.press_button("Add a client").await;
    office.fill_in("Name", "Sam Hale").await;
    office.press_button("Add the client").await;
    office.await_text("h1", "Sam Hale").await;
    let id = api.list("/v1/clients").await[0]["id"].as_str().unwrap().to_owned();

    office.fill_in("Private note", "Prefers a cheque").await;
    api.post("/v1/clients", &json!([{"id": id, "phone": "01632 960002"}])).await;
    office.reload().await;
    office.await_text("#details", "what you typed earlier").await;
    office.press_button("Save").await;
    office.await_toast("Saved").await;
    let path = format!("/v1/clients/{id}");
    assert_has(&api.get(&path).await, json!({"note": "Prefers a cheque", "phone": "01632 960002"}));

    office.press_button("Selling").await;
    office.fill_in("Commission", "20").await;
    office.press_button("Add a tier").await;
    office.fill_in("Start of tier 2", "1,000").await;
    office.fill_in("Commission, tier 2", "10").await;
    office.fill_in("Minimum commission", "5").await;
    office.fill_in("Seller’s code", "HALE").await;
    assert_axe_finds_nothing(&office).await;
    office.press_button("Save").await;
    eventually("the seller's code", async || api.get(&path).await, |client| client["seller_code"] == "HALE").await;

    let no_other_charges = json!({"seller_charges": {}});
    hold(&api, "spring", no_other_charges, &[lot_of("HALE", "ann", 150_000), lot_of("HALE", "ann", 2_000)]).await;
    pay(&api, "ann", 197_600).await;
    office.visit("/office/sales/spring/sellers").await;
    // 1,500 less 250, and 20 less the minimum of 5.
    office.await_text("#sellers", "£1,265.00 credited to them").await;
}
