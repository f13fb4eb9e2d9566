//! Stock through a merge, an erasure, a power cut, a backup and a restore.

use super::*;
use crate::money::try_on_client;
use gavel_cluster_tests::printed;

#[tokio::test]
async fn a_merged_sellers_goods_go_to_the_survivor_who_cannot_be_erased_while_the_house_has_them() {
    let (_cluster, api) = house().await;
    let ([urn], [jug]) = (consign(&api, "sue", ["Urn"]).await, consign(&api, "tom", ["Jug"]).await);
    on_client(&api, "tom", json!({"action": "merge", "into": "sue"})).await;
    assert_eq!(found(&api, "seller=sue").await, [urn.clone(), jug.clone()]);
    assert_has(&item(&api, &jug).await, json!({"seller": "sue", "seller_name": "Sue Seller"}));

    on(&api, &[&urn], json!({"action": "return"})).await;
    assert_conflict(&try_on_client(&api, "sue", json!({"action": "erase"})).await, "item_in_stock");
    on(&api, &[&jug], json!({"action": "return"})).await;
    on_client(&api, "sue", json!({"action": "erase"})).await;
    assert_eq!(found(&api, "q=seller").await, [""; 0]);
    assert_eq!(item(&api, &urn).await["seller_name"], "Erased");
    assert_eq!(try_on(&api, &[&urn], json!({"action": "take_back"})).await.status, 409);
}

#[tokio::test]
async fn stock_is_whole_after_a_power_cut_and_after_a_restore_which_uses_no_number_twice() {
    let (mut cluster, api) = house().await;
    let [urn, jug, _] = consign(&api, "sue", ["Urn", "Jug", "Cup"]).await;
    let picture = api.request(reqwest::Method::POST, &format!("/v1/items/{jug}/photographs"));
    let picture = Reply::to(picture.body(&include_bytes!("../../../released/lot.png")[..])).await.unwrap().json();
    sale_of(&api, "spring", &[&urn]).await;
    let look = async || (item(&api, &urn).await, item(&api, &jug).await, api.get("/v1/items").await);
    let before = look().await;
    printed(&cluster, "gavel backup house.zip --data data; gavel backup --verify house.zip").await;
    cluster.cut_power().await;
    cluster.run_up().await;
    assert_eq!(look().await, before);
    assert_eq!(consign(&api, "tom", ["Lost"]).await, ["C2-1"]);

    cluster.cut_power().await;
    printed(&cluster, RESTORE).await;
    cluster.run_up().await;
    assert_eq!(look().await, before);
    assert_eq!(api.try_get(picture["url"].as_str().unwrap()).await.unwrap().status, 200);
    assert_conflict(&try_on(&api, &[&urn], json!({"action": "return"})).await, "not_in_stock");
    // A label that says C2-1 may be on something in the building.
    assert_eq!(consign(&api, "tom", ["New"]).await, ["C1002-1"]);
}
