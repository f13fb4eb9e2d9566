//! Bad input gets an error that names its cause, changes nothing and disturbs nobody else.

use reqwest::Method;
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message;

use gavel_cluster_tests::{Bidder, Cluster, Plan, Reply, Sale, Socket, assert_has, plain_lots};

async fn open_sale() -> (Cluster, Sale, Bidder) {
    let cluster = Cluster::up(Plan { workers: 0, ..Plan::ONE_OF_EACH }).await;
    let sale = Sale::draft(&cluster.admin(), "strict", json!({}), plain_lots(1)).await;
    let [bidder] = sale.bidders().await;
    sale.open().await;
    (cluster, sale, bidder)
}

async fn everything(sale: &Sale) -> Value {
    json!([sale.api.list("/v1/sales").await, sale.lots().await, sale.attempts("1").await])
}

#[tokio::test]
async fn a_bad_request_gets_an_error_that_names_the_field_and_changes_nothing() {
    let (_cluster, sale, bidder) = open_sale().await;
    let (admin, bidders, public) = (&sale.api, &sale.api_of(&bidder), &sale.api.with_token(None));
    let forger = &sale.api.with_token(Some("not-a-token"));
    let before = everything(&sale).await;

    let terms = |field: &str, value: Value| {
        let mut terms = json!({"title": "Day Sale", "currency": "GBP", "format": "live"});
        terms[field] = value;
        terms.to_string()
    };
    let (other, own, lots) = ("PUT /v1/sales/other", "PUT /v1/sales/strict", "POST /v1/sales/strict/lots");
    let (register, bid) = ("POST /v1/sales/strict/bidders", "POST /v1/sales/strict/lots/1/bids");
    let (act, good_bid) = ("POST /v1/sales/strict/actions", r#"{"id":"k","amount":100}"#);
    const INVALID: &[u16] = &[400, 422];
    const NOT_ALLOWED: &[u16] = &[401, 403];
    let table = [
        (admin, other, "{\"title\":", INVALID, ""),
        (admin, other, r#"{"title":"Day Sale","format":"live"}"#, INVALID, "currency"),
        (admin, other, &terms("currency", json!("POUNDS")), INVALID, "currency"),
        (admin, other, &terms("countdown_ms", json!(499)), INVALID, "countdown_ms"),
        (admin, other, &terms("tax", json!({"scheme": "standard"})), INVALID, "percent"),
        (admin, other, "[1]", INVALID, "object"),
        (admin, "POST /v1/sales/strict/open", r#"{"at":1}"#, INVALID, "no body"),
        (admin, other, &terms("colour", json!("red")), INVALID, "colour"),
        (admin, other, &terms("commission_percent", json!(12.5)), INVALID, "commission_percent"),
        (admin, "PUT /v1/sales/Not_An_Id", &terms("rehearsal", json!(true)), &[400, 404, 422], "sale"),
        (admin, own, &terms("rehearsal", json!(false)), &[409], "format"),
        (admin, lots, r#"[{"lot":"2","title":"Urn","start":1},{"lot":"3","start":1}]"#, INVALID, "title"),
        (admin, lots, r#"[{"lot":"2/3","title":"Urn","start":1}]"#, INVALID, "lot"),
        (admin, lots, r#"[{"lot":"1","start":1}]"#, &[400, 409, 422], "start"),
        (admin, register, r#"[{"id":"x","name":"X","email":"nowhere"}]"#, INVALID, "email"),
        (admin, act, r#"{"id":"k","action":"dance"}"#, INVALID, "dance"),
        (admin, act, r#"{"id":"k","action":"start"}"#, &[409], "running"),
        (admin, "GET /v1/sales/nowhere", "", &[404], "sale"),
        (admin, "GET /v1/sales/strict/lots/9", "", &[404], "lot"),
        (admin, "GET /v1/invoices/INV-9/pdf", "", &[404], ""),
        (admin, "GET /v1/nowhere", "", &[404], ""),
        (admin, "DELETE /v1/cluster", "", &[404, 405], ""),
        (bidders, bid, r#"{"id":"k","amount":0}"#, INVALID, "amount"),
        (bidders, bid, r#"{"id":"k","amount":-100}"#, INVALID, "amount"),
        (bidders, bid, r#"{"id":"k","amount":100.5}"#, INVALID, "amount"),
        (bidders, bid, r#"{"id":"k","amount":10000000000001}"#, INVALID, "amount"),
        (bidders, bid, r#"{"amount":100}"#, INVALID, "id"),
        (bidders, bid, r#"{"id":"k","amount":100,"paddle":7}"#, INVALID, "paddle"),
        (admin, bid, good_bid, NOT_ALLOWED, ""),
        (public, bid, good_bid, NOT_ALLOWED, ""),
        (forger, bid, good_bid, NOT_ALLOWED, ""),
        (bidders, other, &terms("rehearsal", json!(true)), NOT_ALLOWED, ""),
        (bidders, act, r#"{"id":"k","action":"pause"}"#, NOT_ALLOWED, ""),
        (bidders, "GET /v1/sales/strict/lots/1/bids", "", NOT_ALLOWED, ""),
        (public, "GET /v1/cluster", "", NOT_ALLOWED, ""),
    ];

    let mut wrong = Vec::new();
    for (caller, route, body, statuses, named) in table {
        let (method, path) = route.split_once(' ').unwrap();
        let request =
            caller.request(method.parse::<Method>().unwrap(), path).header("content-type", "application/json");
        let reply = Reply::to(request.body(body.to_owned())).await.unwrap();
        let error = &reply.json()["error"];
        let names_it = error["message"].as_str().is_some_and(|message| message.contains(named));
        if !(statuses.contains(&reply.status) && error["code"].is_string() && names_it) {
            wrong.push(format!("{route} {body} gave {}: {}", reply.status, reply.text()));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert_eq!(everything(&sale).await, before);
    assert_has(&sale.bid(&bidder, "1", json!({"id": "k", "amount": 100})).await, json!({"result": "accepted"}));
}

#[tokio::test]
async fn a_bad_message_gets_an_error_changes_nothing_and_disturbs_nobody() {
    let (_cluster, sale, bidder) = open_sale().await;
    let mut bystander = sale.join(Some(&bidder)).await;
    let before = everything(&sale).await;

    let bid = |rest: &str| Message::text(format!(r#"{{"type":"bid","lot":"1",{rest}}}"#));
    let table = [
        (Message::text("going once"), ""),
        (Message::text("[]"), ""),
        (Message::text(r#"{"type":"dance"}"#), "dance"),
        (Message::text(r#"{"type":"watch"}"#), "lots"),
        (Message::binary(vec![0xff, 0]), ""),
        (bid(r#""id":"k""#), "amount"),
        (bid(r#""id":"k","amount":0"#), "amount"),
        (bid(r#""id":"k","amount":"100""#), "amount"),
        (bid(r#""id":"k","amount":1e30"#), "amount"),
        (bid(r#""id":"k","amount":100,"paddle":7"#), "paddle"),
        (bid(&format!(r#""id":"{}","amount":100"#, "k".repeat(65))), "id"),
    ];
    for (frame, named) in table {
        let mut socket = sale.join(Some(&bidder)).await;
        socket.send_frame(frame.clone()).await;
        let error = socket.expect(json!({"type": "error"})).await;
        assert!(error["code"].is_string() && error["message"].as_str().unwrap().contains(named), "{frame}: {error}");
    }

    let mut spectator = sale.join(None).await;
    spectator.offer("k", "1", 100).await;
    spectator.expect(json!({"type": "error"})).await;

    let mut forger = Socket::connect(sale.api.address, &sale.id).await;
    forger.send(json!({"type": "hello", "token": "not-a-token"})).await;
    let close = forger.expect(json!({"type": "close"})).await;
    assert!((4_400..4_500).contains(&close["code"].as_u64().unwrap()), "{close}");

    assert_has(&bystander.bid("astray", "9", 100).await, json!({"result": "rejected", "reason": "unknown_lot"}));
    assert_eq!(everything(&sale).await, before);
    assert_has(&bystander.bid("k", "1", 100).await, json!({"result": "accepted"}));
    assert_eq!(bystander.seen(json!({"type": "error"})), [Value::Null; 0]);
}
