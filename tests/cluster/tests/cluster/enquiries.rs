//! Requests for condition reports and valuations.

use base64::{Engine, prelude::BASE64_STANDARD};
use futures_util::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    money::{assert_says, on_client, with},
    stock::RESTORE,
};
use gavel_cluster_tests::{Api, Cluster, Plan, Reply, Sale, assert_conflict, assert_has, plain_lots, printed};

fn valuation(id: &str) -> Value {
    let picture = BASE64_STANDARD.encode(include_bytes!("../../released/lot.png"));
    json!({"id": id, "kind": "valuation", "name": "Ada", "email": "ada@example.com", "message": "A <b>clock</b>", "photographs": [picture]})
}

async fn ask(api: &Api, enquiry: &Value) -> Reply {
    api.with_token(None).try_send(Method::POST, "/v1/enquiries", enquiry).await.unwrap()
}

async fn photograph_status(api: &Api, enquiry: &Value) -> u16 {
    let path = format!("/v1/enquiries/{}/photographs/1", enquiry["enquiry"].as_str().unwrap());
    api.try_get(&path).await.unwrap().status
}

#[tokio::test]
async fn anyone_asks_about_a_lot_that_is_on_view_and_staff_answer_by_mail() {
    let cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    let api = &cluster.admin();
    let sale = Sale::draft(api, "spring", json!({}), plain_lots(1)).await;
    let report = json!({"id": "r", "kind": "condition_report", "name": "Ada", "email": "ada@example.com", "sale": "spring", "lot": "1"});
    assert_eq!(ask(api, &report).await.status, 404);
    sale.open().await;
    let asked = ask(api, &report).await.json();
    assert_eq!(ask(api, &report).await.json(), asked);
    let open = api.list("/v1/enquiries?state=open").await;
    assert_eq!((open.len(), api.get("/v1/today").await["enquiries"].take()), (1, json!(1)));
    assert_has(&open[0], json!({"lot_title": "Vase 1", "name": "Ada"}));
    assert_eq!(cluster.letters().len(), 0, "a stranger's form mails nobody");

    let path = format!("/v1/enquiries/{}", asked["enquiry"].as_str().unwrap());
    api.act(&path, json!({"action": "answer", "text": "One chip <to> the rim."})).await;
    let letter = cluster.take_letter("ada@example.com", "Your enquiry about lot 1").await;
    assert_says(&letter.text(), &["One chip <to> the rim."]);
    assert!(!letter.html().contains("<to>"));
    assert_eq!(api.list("/v1/enquiries?state=open").await.len(), 0);
}

#[tokio::test]
async fn an_enquiry_must_keep_within_its_limits() {
    let cluster = Cluster::up(Plan { workers: 0, ..Plan::ONE_OF_EACH }).await;
    let api = &cluster.admin();
    let five = Value::from(vec![valuation("")["photographs"][0].clone(); 5]);
    for (change, cause) in
        [(json!({"photographs": five}), "at most 4"), (json!({"photographs": ["AAAA"]}), "photograph")]
    {
        let reply = ask(api, &with(valuation("bad"), change)).await;
        assert!(reply.status / 100 == 4 && reply.text().contains(cause), "{}", reply.text());
    }
    assert_eq!(api.list("/v1/enquiries").await.len(), 0);
    let send = async |id: usize, email: String| {
        ask(api, &with(valuation(&id.to_string()), json!({"email": email, "photographs": []}))).await
    };
    for id in 0..30 {
        assert_eq!(send(id, "ada@example.com".into()).await.status, 200);
    }
    assert_conflict(&send(30, "ada@example.com".into()).await, "too_many_enquiries");
    let flood = join_all((0..100).map(|id| send(id, format!("{id}@example.com")))).await;
    assert!(flood.iter().any(|reply| reply.status == 429));
}

#[tokio::test]
async fn an_enquirys_photograph_is_for_staff_is_in_a_backup_and_goes_with_an_erasure() {
    let mut cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    let api = &cluster.admin();
    api.post("/v1/clients", &json!([{"id": "ada", "name": "Ada", "email": "ADA@example.com"}])).await;
    let asked = ask(api, &valuation("v")).await.json();
    assert_eq!(photograph_status(&api.with_token(None), &asked).await, 401);
    let before = api.list("/v1/enquiries").await;
    printed(&cluster, "gavel backup house.zip --data data; gavel backup --verify house.zip").await;
    cluster.cut_power().await;
    printed(&cluster, RESTORE).await;
    cluster.run_up().await;
    assert_eq!((api.list("/v1/enquiries").await, photograph_status(api, &asked).await), (before, 200));

    on_client(api, "ada", json!({"action": "erase"})).await;
    assert_eq!(api.list("/v1/enquiries").await.len(), 0);
    assert_eq!(printed(&cluster, "find data -path '*enquiries*' -type f").await, "");
}
