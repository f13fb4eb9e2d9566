//! Goods in the house's care, the office's home and search, and enquiries.

use serde_json::{Value, json};

use crate::wide::{
    files,
    row::{Row, act, command, follow, get, list, post, put, upload},
};

#[rustfmt::skip]
pub fn rows() -> Vec<Row> {
    let goods = vec![json!({"title": "Urn", "estimate_low": 10_000, "location": "Bay 1"}); 20];
    let items: Value = (1..=20).map(|n| format!("{{consignment}}-{n}")).collect();
    let on_items = |mut action: Value| {
        action["items"] = items.clone();
        act("/v1/items", action)
    };
    let print = |paper: &str| post("/v1/items/papers", json!({"paper": paper, "items": items})).of(paper);
    vec![
        upload("/v1/items?currency=GBP", "text/csv", files::stock).of("all the house's").grows().once(),
        get("/v1/items?limit=1").of("the first search after that").grows().once(),
        post("/v1/consignments", json!({"id": "{fresh}", "seller": "dealer", "items": goods})).keeps("consignment", "/consignment"),
        get("/v1/consignments/{consignment}"),
        get("/v1/consignments/{consignment}/receipt"),
        act("/v1/consignments/{consignment}", json!({"action": "mail_receipt"})),
        get("/v1/items"),
        get("/v1/items?q=vase&sort=title"),
        get("/v1/items?seller=dealer"),
        list("/v1/items"),
        get("/v1/stock"),
        get("/v1/items/{consignment}-1"),
        put("/v1/items/{consignment}-1", json!({"title": "Delft urn"})),
        upload("/v1/items/{consignment}-1/photographs", "image/png", files::picture),
        print("labels"),
        print("picking_list"),
        print("return_note"),
        on_items(json!({"action": "move", "location": "Bay 2"})),
        on_items(json!({"action": "return"})).then(on_items(json!({"action": "take_back"}))),
        put("/v1/sales/stocked", json!({"title": "From stock", "currency": "GBP", "format": "live"})).once(),
        on_items(json!({"action": "allocate", "sale": "stocked"})),
        act("/v1/sales/stocked", json!({"action": "number_lots", "from": "#round"})),
        on_items(json!({"action": "release"})),
        get("/v1/me/items").by("dealers_session"),
        command("stock list urn"),
        get("/v1/today"),
        get("/v1/search?q={word}"),
        get("/v1/search?q=101").of("a number"),
        upload("/v1/enquiries", "application/json", files::valuation).public().keeps("enquiry", "/enquiry").once(),
        get("/v1/enquiries"),
        follow("/v1/enquiries/{enquiry}/photographs/{number}", "/v1/enquiries/{enquiry}/photographs/1"),
        act("/v1/enquiries/{enquiry}", json!({"action": "answer", "text": "It is worth {round}."})),
    ]
}
