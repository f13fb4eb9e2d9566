//! Sales from their terms to the buyer's mail.

use serde_json::{Value, json};

use gavel_cluster_tests::{Cluster, Plan, Sale, assert_has, eventually, now_ms};

fn ada_and_ben() -> Value {
    json!([
        {"id": "ada", "name": "Ada Marsh", "email": "ada@example.com", "address": "1 High Street"},
        {"id": "ben", "name": "Ben Okoro", "email": "ben@example.com"},
    ])
}

fn invoice_of<'a>(invoices: &'a [Value], lot: &str) -> &'a Value {
    invoices.iter().find(|invoice| invoice["lots"] == json!([lot])).unwrap()
}

#[track_caller]
fn assert_prints(text: &str, phrases: &[&str]) {
    phrases.iter().for_each(|phrase| assert!(text.contains(phrase), "{phrase:?} is not in: {text}"));
}

#[tokio::test]
async fn a_live_sale_runs_its_lots_in_turn_and_each_buyer_gets_an_invoice_a_message_and_mail() {
    let cluster = Cluster::up(Plan { gateways: 2, shards: 2, ..Plan::ONE_OF_EACH }).await;
    let terms = json!({
        "format": "live", "countdown_ms": 4_000, "between_lots_ms": 100, "increments": "saleroom",
        "premium": [{"from": 0, "percent": "24"}], "tax": {"scheme": "premium", "percent": "20"},
        "house": {"name": "Harbour Rooms", "address": "9 Quay Lane", "tax_id": "GB123", "payment_terms": "Seven days"},
    });
    let lots = json!([
        {"lot": "18", "title": "Longcase clock", "start": 9_000},
        {"lot": "3", "title": "Oak chair", "start": 5_000, "reserve": 90_000},
        {"lot": "27a", "title": "Vase #1 *rare*", "start": 20_000},
    ]);
    let sale = Sale::draft(&cluster.admin(), "evening", terms, lots).await;
    let [ada, ben] = sale.register(ada_and_ben()).await.try_into().unwrap();
    sale.open().await;
    let (mut adas, bens, spectators) =
        (sale.join(Some(&ada)).await, sale.join(Some(&ben)).await, sale.join(None).await);

    assert_has(&adas.bid("early", "18", 9_000).await, json!({"result": "rejected", "reason": "not_open"}));
    for (lot, amount) in [("18", 9_500), ("3", 77_700), ("27A", 30_000)] {
        let ack = sale.bid(&ben, lot, json!({"id": "absentee", "amount": amount, "max": true})).await;
        assert_has(&ack, json!({"result": "accepted"}));
    }
    sale.act(json!({"id": "start", "action": "start"})).await;
    adas.expect(json!({"type": "lot", "lot": "18", "state": "open", "price": 9_000, "leader": ben.paddle})).await;
    assert_has(&adas.bid("winning", "18", 10_900).await, json!({"result": "accepted", "amount": 10_000}));
    bens.expect(json!({"type": "standing", "lot": "18", "status": "outbid"})).await;

    spectators.expect(json!({"type": "sale", "state": "ended"})).await;
    let closes = [("18", "sold", 10_000), ("3", "passed", 5_000), ("27A", "sold", 20_000)];
    for (lot, state, price) in closes {
        spectators.expect(json!({"type": "lot", "lot": lot, "state": state, "price": price})).await;
    }
    let sales = spectators.seen(json!({"type": "sale"}));
    let mut called: Vec<&str> = sales.iter().filter_map(|message| message["current"].as_str()).collect();
    called.dedup();
    assert_eq!(called, ["18", "3", "27A"]);
    for (socket, lot, status) in
        [(&adas, "18", "won"), (&bens, "18", "lost"), (&bens, "3", "lost"), (&bens, "27A", "won")]
    {
        socket.expect(json!({"type": "standing", "lot": lot, "status": status})).await;
    }

    let invoices = sale.await_invoices(2).await;
    let (clock, vase) = (invoice_of(&invoices, "18"), invoice_of(&invoices, "27A"));
    assert_has(clock, json!({"kind": "invoice", "status": "issued", "paddle": ada.paddle, "currency": "GBP"}));
    assert_has(clock, json!({"hammer": 10_000, "premium": 2_400, "tax": 480, "total": 12_880}));
    assert_has(vase, json!({"paddle": ben.paddle, "hammer": 20_000, "premium": 4_800, "tax": 960, "total": 25_760}));
    let text = sale.invoice_text(clock).await;
    assert_prints(&text, &[clock["number"].as_str().unwrap(), "Harbour Rooms", "9 Quay Lane", "GB123", "Seven days"]);
    assert_prints(&text, &["Ada Marsh", "1 High Street", &ada.paddle.to_string(), "Longcase clock"]);
    assert_prints(&text, &["100.00", "24.00", "4.80", "128.80"]);
    assert_prints(&sale.invoice_text(vase).await, &["Ben Okoro", "Vase #1 *rare*", "257.60"]);

    let mail = eventually("two mails", async || cluster.mail(), |mail| mail.len() == 2).await;
    for (socket, invoice, email) in [(&adas, clock, "ada@example.com"), (&bens, vase, "ben@example.com")] {
        assert_has(&socket.expect(json!({"type": "invoice"})).await, json!({"number": invoice["number"]}));
        let message = mail.iter().find(|message| message.contains(email)).unwrap();
        assert_prints(message, &[invoice["number"].as_str().unwrap(), "Message-ID: ", "application/pdf"]);
    }
    assert_eq!(spectators.seen(json!({"type": "invoice"})), [Value::Null; 0]);
}

#[tokio::test]
async fn a_timed_sale_extends_a_contested_lot_keeps_its_secrets_and_invoices_under_the_margin_scheme() {
    let cluster = Cluster::up(Plan { shards: 2, ..Plan::ONE_OF_EACH }).await;
    let lots = json!([
        {"lot": "1", "title": "Longcase clock", "start": 7_000, "reserve": 7_654, "seller": "A private seller"},
        {"lot": "2", "title": "Oak chair", "start": 5_000},
    ]);
    let sale = Sale::draft(&cluster.admin(), "online", json!({}), lots).await;
    let [ada, ben] = sale.register(ada_and_ben()).await.try_into().unwrap();
    let first_closes_at = now_ms() + 6_000;
    let terms = json!({
        "first_closes_at": first_closes_at, "stagger_ms": 500, "countdown_ms": 8_000,
        "increments": [{"from": 0, "step": 1_000}],
        "premium": [{"from": 0, "percent": "15"}], "tax": {"scheme": "margin", "percent": "20"},
    });
    sale.set_terms(terms).await;
    sale.open().await;
    let mut spectators = sale.join(None).await;
    spectators.send(json!({"type": "watch", "lots": ["1", "2"]})).await;
    spectators.expect(json!({"type": "lot", "lot": "1", "price": null, "ask": 7_000, "reserve_met": false})).await;

    assert_has(
        &sale.bid(&ada, "1", json!({"id": "k", "amount": 43_219, "max": true})).await,
        json!({"result": "accepted"}),
    );
    assert_has(&sale.bid(&ben, "1", json!({"id": "k", "amount": 9_000})).await, json!({"result": "outbid"}));
    let (adas_view, bens_view) =
        (sale.api_of(&ada).get(&sale.path("/me")).await, sale.api_of(&ben).get(&sale.path("/me")).await);
    assert_has(&adas_view["lots"][0], json!({"lot": "1", "status": "leading", "top": 43_219}));
    assert_has(&bens_view["lots"][0], json!({"lot": "1", "status": "outbid"}));
    assert_has(&sale.lot("1").await, json!({"reserve": 7_654, "top": 43_219, "seller": "A private seller"}));
    let public = sale.api.with_token(None);
    let (listed, alone) = (public.list(&sale.path("/lots")).await, public.get(&sale.path("/lots/1")).await);

    let sold = spectators.expect(json!({"type": "lot", "lot": "1", "state": "sold", "price": 10_000})).await;
    let passed = spectators.expect(json!({"type": "lot", "lot": "2", "state": "passed"})).await;
    assert!(sold["closes_at"].as_u64() >= Some(first_closes_at + 2_000), "{sold}");
    assert!(passed["closes_at"].as_u64() >= Some(first_closes_at + 500), "{passed}");
    for shown in listed.iter().chain([&alone, &bens_view["lots"][0]]).chain(&spectators.seen(json!({}))) {
        assert!(["reserve", "top", "seller"].iter().all(|secret| shown[secret].is_null()), "{shown}");
    }

    sale.await_end().await;
    let invoices = sale.await_invoices(1).await;
    assert_has(
        &invoices[0],
        json!({"paddle": ada.paddle, "hammer": 10_000, "premium": 1_800, "tax": 0, "total": 11_800}),
    );
    assert_prints(&sale.invoice_text(&invoices[0]).await.to_lowercase(), &["18.00", "118.00", "margin scheme"]);

    let pdf = format!("/v1/invoices/{}/pdf", invoices[0]["number"].as_str().unwrap());
    for (bidder, own, statuses) in [(&ada, &invoices[..], &[200][..]), (&ben, &[], &[403, 404])] {
        assert_eq!(sale.api_of(bidder).list(&sale.path("/invoices")).await, own);
        assert!(statuses.contains(&sale.api_of(bidder).try_get(&pdf).await.unwrap().status));
    }
}
