//! What a seller sees of their goods.

use super::*;
use crate::{
    money::{hold, lot_of, on_sale, set_bank},
    people::client,
};

#[tokio::test]
async fn a_consignor_follows_each_item_until_it_is_paid_for() {
    let (cluster, api) = house().await;
    api.put("/v1/house", &json!({"seller_payment_days": 28})).await;
    let [urn, jug, _] = consign(&api, "sue", ["Urn", "Jug", "Cup"]).await;
    consign(&api, "tom", ["Another seller's"]).await;
    let sue = client(&cluster, "Sue Seller", "sue@example.com").await;
    let own = async || sue.get("/v1/me/items").await["items"].take();
    let sale = sale_of(&api, "spring", &[&urn, &jug]).await;
    let expected =
        json!([["Urn", "in_sale", "1", 100_00], ["Jug", "in_sale", "2", 100_00], ["Cup", "in_stock", null, 100_00]]);
    assert_eq!(fields(&own().await, "title,state,lot,estimate_low"), expected);

    sell(&sale, "1").await;
    on_lot(&sale, "2", "pass").await;
    let invoice = sale.await_invoices(1).await.remove(0);
    let items = own().await;
    assert_eq!(fields(&items, "state,hammer"), json!([["sold", 120_00], ["unsold", null], ["in_stock", null]]));
    assert_has(&items[0]["payment"], json!({"stage": "awaiting_buyer", "net": 108_00}));
    let days =
        (items[0]["payment"]["expected_at"].as_u64().unwrap() - items[0]["sale_date"].as_u64().unwrap()) / 86_400_000;
    assert_eq!(days, 28);
    assert!(!items.to_string().contains("Ann"), "{items}");

    on_client(&api, "ann", json!({"action": "pay", "invoice": invoice["number"], "method": "card"})).await;
    assert_eq!(own().await[0]["payment"]["stage"], "due");
    set_bank(&api, "sue", "12345678").await;
    on_sale(&sale, "settle").await;
    assert_has(&own().await[0]["payment"], json!({"stage": "due", "statement": "STMT-1"}));
    on_sale(&sale, "pay_out").await;
    let payment = own().await[0]["payment"].take();
    assert!(payment["stage"] == "paid" && payment["paid_at"].is_u64(), "{payment}");
}

#[tokio::test]
async fn a_consignor_also_sees_lots_that_came_from_a_spreadsheet() {
    let (cluster, api) = house().await;
    api.post("/v1/clients", &json!([{"id": "sue", "seller_code": "V1"}])).await;
    hold(&api, "spring", json!({}), &[lot_of("V1", "ann", 650_00), lot_of("V2", "ann", 10_00)]).await;
    let own = client(&cluster, "Sue Seller", "sue@example.com").await.get("/v1/me/items").await;
    assert_eq!(fields(&own["items"], "title,state,hammer"), json!([["Vase 1", "sold", 650_00]]));
}
