//! What is printed and mailed for stock.

use reqwest::Method;

use super::*;
use gavel_cluster_tests::pdf_text;

async fn print(api: &Api, request: Value) -> Reply {
    api.try_send(Method::POST, "/v1/items/papers", &request).await.unwrap()
}

#[tokio::test]
async fn a_receipt_has_the_goods_as_they_came_in_and_the_conditions_for_sellers() {
    let (cluster, api) = house().await;
    let settings = json!({"name": "Mill Rooms", "seller_conditions": "Goods are left at #your *risk*.", "seller_payment_days": 28});
    api.put("/v1/house", &settings).await;
    let [chest] = consign(&api, "sue", ["Oak chest"]).await;
    api.put(&format!("/v1/items/{chest}"), &json!({"title": "Pine chest"})).await;
    let phrases = ["Receipt for goods C1", "Sue Seller", "C1-1 Oak chest", "#your *risk*", "paid 28 days after"];
    assert_says(&paper(&api, "/v1/consignments/C1/receipt").await, &phrases);

    api.act("/v1/consignments/C1", json!({"action": "mail_receipt"})).await;
    let letter = cluster.take_letter("sue@example.com", "Receipt C1").await;
    assert_says(&pdf_text(letter.parsed().attachment(0).unwrap().contents()), &phrases);
    consign(&api, "tom", ["Urn"]).await;
    assert_conflict(&api.try_act("/v1/consignments/C2", json!({"action": "mail_receipt"})).await, "no_email");
}

#[tokio::test]
async fn labels_name_no_seller_and_porters_get_the_bays_in_order() {
    let (_cluster, api) = house().await;
    let ([chest, urn], [jug]) = (consign(&api, "sue", ["Chest", "Urn"]).await, consign(&api, "tom", ["Jug"]).await);
    on(&api, &[&chest], json!({"action": "move", "location": "Bay 10"})).await;
    on(&api, &[&urn], json!({"action": "move", "location": "Bay 2"})).await;
    sale_of(&api, "spring", &[&chest, &urn]).await;

    let labels = pdf_text(&print(&api, json!({"paper": "labels", "sale": "spring"})).await.body);
    assert_says(&labels, &["C1-1", "Chest", "Lot 2"]);
    assert!(!labels.contains("Sue"), "{labels}");
    let list = pdf_text(&print(&api, json!({"paper": "picking_list", "items": [chest, urn]})).await.body);
    assert!(list.find("Bay 2").unwrap() < list.find("Bay 10").unwrap(), "{list}");

    let note = print(&api, json!({"paper": "return_note", "items": [jug]})).await;
    assert_says(&pdf_text(&note.body), &["Tom Trade", "C2-1 Jug", "I have received these goods back"]);
    assert_conflict(&print(&api, json!({"paper": "return_note", "items": [urn]})).await, "not_in_stock");
}
