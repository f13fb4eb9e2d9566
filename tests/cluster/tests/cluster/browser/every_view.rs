//! Follows every link of the office, so that a new view is checked without being listed.

use std::collections::{BTreeSet, VecDeque};

use serde_json::json;

use super::{Browser, Screen, accessibility::axe_violations, take_turn, vases};
use crate::money::{hold, lot_of, on_sale, pay};
use gavel_cluster_tests::{ADMIN_TOKEN, Cluster, Plan, Sale};

/// One of each kind of address, which shows that the links lead everywhere.
const EXPECTED: [&str; 12] = [
    "/office/new-sale",
    "/office/sales/spring/sellers",
    "/office/sales/spring/lots/1",
    "/office/sales/summer/print/book",
    "/office/stock/new",
    "/office/stock/C1-1",
    "/office/consignments/C1",
    "/office/clients/ann/account",
    "/office/money/counter?client=ann",
    "/office/money/accounts",
    "/office/enquiries/answered",
    "/office/settings/webhooks",
];

async fn fill_the_house(cluster: &Cluster) {
    let api = cluster.admin();
    let sold = hold(&api, "spring", json!({}), &[lot_of("V1", "ann", 65_000)]).await;
    pay(&api, "ann", 10_000).await;
    on_sale(&sold, "settle").await;
    Sale::draft(&api, "summer", json!({"format": "clerked"}), vases(1)).await;
    let goods = json!([{"title": "A bracket clock", "estimate_low": 20_000, "location": "Bay 1"}]);
    api.post("/v1/consignments", &json!({"id": "clock", "seller": "ann", "currency": "GBP", "items": goods})).await;
    let enquiry =
        json!({"id": "ask", "kind": "valuation", "name": "Wren", "email": "w@example.com", "message": "A jug"});
    api.post("/v1/enquiries", &enquiry).await;
}

/// What is wrong with the view at both sizes of screen. It ends at a desktop's.
async fn faults_of_view(office: &Browser) -> Vec<String> {
    office.await_probe("isDrawn", json!([]), |is_drawn| *is_drawn == true).await;
    let mut faults = Vec::new();
    let trouble = office.text(".dead-end, .failure, #connection").await;
    if !trouble.is_empty() {
        faults.push(trouble);
    }
    for screen in [Screen::Phone, Screen::Desktop] {
        office.resize(screen).await;
        faults.extend(axe_violations(office).await);
        if office.probe("scrollsSideways", json!([])).await == true {
            faults.push("it scrolls sideways".into());
        }
    }
    faults
}

/// Visits each view that can be reached from where the browser is, and gives their addresses.
async fn check_every_view(office: &Browser) -> BTreeSet<String> {
    let mut found = BTreeSet::from(["/office".to_owned()]);
    let mut waiting: VecDeque<String> = found.iter().cloned().collect();
    let mut faults = Vec::new();
    while let Some(address) = waiting.pop_front() {
        office.probe("goTo", json!([address])).await;
        faults.extend(faults_of_view(office).await.iter().map(|fault| format!("{address}: {fault}")));
        let links = office.probe("attributes", json!(["a[href^='/office']", "href"])).await;
        for link in serde_json::from_value::<Vec<String>>(links).unwrap() {
            if found.insert(link.clone()) {
                waiting.push_back(link);
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
    found
}

#[tokio::test]
async fn every_view_of_a_manager_loads_passes_axe_and_fits_a_phone() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    fill_the_house(&cluster).await;
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    office.visit("/office").await;
    office.await_text("h1", "Sign in").await;
    assert_eq!(faults_of_view(&office).await, Vec::<String>::new());
    office.fill_in("Or the admin token", ADMIN_TOKEN).await;
    office.press_button("Use the token").await;
    office.await_text("h1", "Today").await;

    let found = check_every_view(&office).await;
    assert!(EXPECTED.iter().all(|address| found.contains(*address)), "{found:#?}");
}

#[tokio::test]
async fn no_link_leads_a_bookkeeper_to_a_refusal() {
    let _turn = take_turn().await;
    let mut cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    fill_the_house(&cluster).await;
    let api = cluster.admin();
    api.post("/v1/staff", &json!([{"id": "bea", "name": "Bea Counter", "role": "bookkeeper"}])).await;
    let link = api.post("/v1/staff/bea/actions", &json!({"id": "link", "action": "link"})).await;
    let office = Browser::start(&mut cluster, Screen::Desktop).await;
    office.visit(link["url"].as_str().unwrap()).await;
    office.click("#use-link").await;
    office.await_text("h1", "Today").await;

    let found = check_every_view(&office).await;
    assert!(found.contains("/office/money/accounts"), "{found:#?}");
}
