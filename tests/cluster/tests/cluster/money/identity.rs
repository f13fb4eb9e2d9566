//! Proof of who a buyer is.

use serde_json::json;

use super::*;
use gavel_cluster_tests::{Cluster, Plan, assert_has};

#[tokio::test]
async fn staff_are_warned_above_the_houses_thresholds_until_they_have_seen_proof() {
    let cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    let api = &cluster.admin();
    api.put("/v1/house", &json!({"identity_thresholds": [{"currency": "GBP", "amount": 1_000_00, "cash": 500_00}]}))
        .await;
    assert!(!api.with_token(None).get("/v1/house").await.to_string().contains("threshold"));
    hold(api, "spring", json!({}), &[lot("ann", 1_000_00), lot("bob", 100_00)]).await;
    let warnings =
        async |client| api.get(&format!("/v1/clients/{client}/counter")).await["identity_warnings"].to_string();
    assert_eq!(warnings("bob").await, "[]");
    assert_says(&warnings("ann").await, &["£1,300.00", "has not been checked"]);

    let in_cash = with(payment(300_00), json!({"method": "Cash"}));
    assert!(!on_client(api, "ann", in_cash.clone()).await["warnings"].to_string().contains("in cash"));
    assert_says(&on_client(api, "ann", in_cash).await["warnings"].to_string(), &["£600.00 in cash"]);
    pay(api, "ann", 700_00).await;
    let collected = on_client(api, "ann", json!({"action": "collect", "sale": "spring"})).await;
    assert_says(&collected["warnings"].to_string(), &["has not been checked"]);

    on_client(api, "ann", json!({"action": "check_identity", "document": "passport"})).await;
    assert_has(&api.get("/v1/clients/ann").await["identity"], json!({"document": "passport", "valid": true}));
    let left = warnings("ann").await;
    assert!(left.contains("in cash") && !left.contains("checked"), "{left}");
    on_client(api, "ann", json!({"action": "clear_identity"})).await;
    assert_says(&warnings("ann").await, &["has not been checked"]);
}
