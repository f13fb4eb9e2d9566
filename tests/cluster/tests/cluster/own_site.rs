//! What a house's own site relies on: the API's description, its origin, and the public's requests to register.

use reqwest::Method;
use serde_json::{Value, json};

use gavel_cluster_tests::{Cluster, Plan, Sale, assert_has, plain_lots};

const SETTINGS: &[(&str, &str)] =
    &[("GAVEL_ALLOWED_ORIGINS", "https://house.example"), ("GAVEL_REGISTRATIONS_PER_MINUTE", "1")];

async fn open_sale() -> (Cluster, Sale) {
    let cluster = Cluster::up(Plan { workers: 0, settings: SETTINGS, ..Plan::ONE_OF_EACH }).await;
    let sale = Sale::draft(&cluster.admin(), "public", json!({}), plain_lots(1)).await;
    sale.open().await;
    (cluster, sale)
}

#[tokio::test]
async fn the_description_names_every_field_of_a_reply_and_defines_every_schema_that_it_cites() {
    let (_cluster, sale) = open_sale().await;
    let api = sale.api.with_token(None).get("/openapi.json").await;
    let text = api.to_string();
    for cited in text.split("\"#/components/schemas/").skip(1).map(|rest| rest.split_once('"').unwrap().0) {
        assert!(api["components"]["schemas"][cited].is_object(), "{cited} is not defined");
    }
    assert!(api["paths"]["/v1/sales/{sale}/lots/{lot}/bids"]["post"]["requestBody"].is_object());
    for reply in [sale.lot("1").await, sale.api.get(&sale.path("")).await] {
        for field in reply.as_object().unwrap().keys() {
            assert!(text.contains(&format!("\"{field}\":{{")), "{field} is not described");
        }
    }
}

#[tokio::test]
async fn only_an_allowed_origin_may_read_replies() {
    let (_cluster, sale) = open_sale().await;
    for (origin, is_allowed) in [("https://house.example", true), ("https://other.example", false)] {
        let reply = sale.api.request(Method::GET, "/v1/sales").header("origin", origin).send().await.unwrap();
        assert_eq!(reply.headers().contains_key("access-control-allow-origin"), is_allowed, "{origin}");
    }
}

#[tokio::test]
async fn someone_who_asks_to_register_can_bid_only_once_approved() {
    let (_cluster, sale) = open_sale().await;
    let (public, path) = (sale.api.with_token(None), sale.path("/registrations"));
    let status = async |body: Value| public.try_send(Method::POST, &path, &body).await.unwrap().status;
    assert_eq!(status(json!({"name": "Ann", "email": "ann@example.com", "approved": true})).await, 400);
    let token = public.post(&path, &json!({"name": "Ann", "email": "ann@example.com"})).await["token"].clone();
    assert_eq!(status(json!({"name": "Bo", "email": "bo@example.com"})).await, 429);

    let applicant = sale.api.with_token(token.as_str());
    let bid = async |id: &str| applicant.post(&sale.path("/lots/1/bids"), &json!({"id": id, "amount": 100})).await;
    assert_has(&bid("early").await, json!({"reason": "not_approved"}));
    let id = sale.api.list(&sale.path("/bidders")).await[0]["id"].clone();
    sale.register(json!([{"id": id, "approved": true}])).await;
    assert_has(&bid("later").await, json!({"result": "accepted"}));
}
