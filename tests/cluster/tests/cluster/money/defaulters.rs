//! A buyer who does not pay.

use serde_json::json;

use super::*;
use crate::{
    people::member,
    stock::{consign, house, sale_of, sell, state},
};
use gavel_cluster_tests::assert_conflict;

#[tokio::test]
async fn one_step_cancels_what_is_unpaid_blocks_the_buyer_tells_the_seller_and_frees_the_goods() {
    let (cluster, api) = house().await;
    let [urn, jug, cup] = consign(&api, "sue", ["Urn", "Jug", "Cup"]).await;
    let sale = sale_of(&api, "spring", &[&urn, &jug, &cup]).await;
    for lot in ["1", "2", "3"] {
        sell(&sale, lot).await;
    }
    documents(&sale, 3).await;
    on_client(&api, "ann", in_full(&number_of(&sale, "2").await, "card")).await;

    let default = json!({"id": "default", "action": "default", "paddle": 101});
    assert_eq!(member(&api, "olga", "office").await.try_act(&sale.path(""), default.clone()).await.status, 403);
    assert_eq!(sale.act(default.clone()).await["cancelled"], json!(["1", "3"]));
    sale.act(default).await;
    documents(&sale, 5).await;
    assert_eq!(balance(&api, "ann").await, 0);
    assert_eq!(api.get("/v1/clients/ann").await["blocked"], true);
    assert_eq!(
        [state(&api, &urn).await, state(&api, &jug).await, state(&api, &cup).await],
        ["in_stock", "sold", "in_stock"]
    );
    cluster.take_letter("sue@example.com", "lot 1 has fallen through").await;
    cluster.take_letter("sue@example.com", "lot 3 has fallen through").await;
    assert_conflict(&api.try_act(&sale.path(""), json!({"action": "default", "paddle": 101})).await, "nothing_owed");
}
