//! Putting items into sales. One object is never on offer twice.

use futures_util::future::join_all;
use reqwest::Method;

use super::*;

async fn lots(sale: &Sale, names: &str) -> Value {
    fields(&sale.lots().await.into(), names)
}

#[tokio::test]
async fn items_become_lots_that_are_sorted_and_then_numbered() {
    let (_cluster, api) = house().await;
    let [chest, urn, jug] = consign(&api, "sue", ["Chest", "Urn", "Jug"]).await;
    api.put(&format!("/v1/items/{urn}"), &json!({"estimate_low": 230_00, "estimate_high": 300_00})).await;
    api.put(&format!("/v1/items/{jug}"), &json!({"start": 25_00})).await;
    let sale = draft(&api, "spring").await;
    let action = with(allocate(&sale), json!({"id": "once"}));
    for _ in 0..2 {
        on(&api, &[&chest, &urn, &jug], action.clone()).await;
    }
    // 60% of £230 is £138, and the rung below that is £130.
    assert_eq!(lots(&sale, "lot,start").await, json!([["P1", 60_00], ["P2", 130_00], ["P3", 25_00]]));

    Staff::admin(&sale).on_sale(json!({"action": "move", "lot": "P3"})).await;
    Staff::admin(&sale).on_sale(json!({"action": "number_lots", "from": 10})).await;
    assert_eq!(lots(&sale, "lot,title").await, json!([["10", "Jug"], ["11", "Chest"], ["12", "Urn"]]));
    assert_has(&item(&api, &jug).await, json!({"state": "in_sale", "sale": "spring", "lot": "10"}));

    api.put(&format!("/v1/items/{jug}"), &json!({"title": "Delft jug"})).await;
    sale.open().await;
    let public = sale.through(api.with_token(None)).lot("10").await;
    assert_eq!(public["title"], "Delft jug");
    assert!(["sue", "C1-", "Bay"].iter().all(|secret| !public.to_string().contains(secret)), "{public}");
    assert_conflict(&Staff::admin(&sale).try_on_sale(json!({"action": "number_lots"})).await, "sale_open");
}

#[tokio::test]
async fn an_allocation_is_all_or_none_and_only_one_sellers_items_share_a_lot() {
    let (_cluster, api) = house().await;
    let ([cup, saucer], [urn]) = (consign(&api, "sue", ["Cup", "Saucer"]).await, consign(&api, "tom", ["Urn"]).await);
    let (spring, summer) = (draft(&api, "spring").await, draft(&api, "summer").await);
    let as_one = with(allocate(&spring), json!({"as_one_lot": true}));
    assert_eq!(try_on(&api, &[&cup, &urn], as_one.clone()).await.status, 400);
    on(&api, &[&cup, &saucer], as_one).await;
    assert_eq!(lots(&spring, "items,estimate_low").await, json!([[[cup, saucer], 200_00]]));

    assert_conflict(&try_on(&api, &[&urn, &cup], allocate(&summer)).await, "not_in_stock");
    assert_eq!((state(&api, &urn).await, summer.lots().await.len()), (json!("in_stock"), 0));

    let released = on(&api, &[&cup], json!({"action": "release"})).await;
    assert_says(&released["warnings"].to_string(), &["C1-2 shared lot P1"]);
    assert_eq!(found(&api, "state=in_stock").await.len(), 3);
    let euros = Sale::draft(&api, "paris", json!({"currency": "EUR"}), json!([])).await;
    assert_conflict(&try_on(&api, &[&urn], allocate(&euros)).await, "wrong_currency");
}

#[tokio::test]
async fn of_sales_that_want_the_same_items_at_once_at_most_one_has_each() {
    let (_cluster, api) = house().await;
    let sales = join_all(["a", "b", "c", "d"].map(|id| Sale::draft(&api, id, json!({}), json!([])))).await;
    let mut granted = 0;
    for _ in 0..5 {
        let [urn] = consign(&api, "sue", ["Urn"]).await;
        let replies = join_all(sales.iter().map(async |sale| try_on(&api, &[&urn], allocate(sale)).await)).await;
        let (done, refused): (Vec<_>, Vec<_>) = replies.iter().partition(|reply| reply.status == 200);
        assert_eq!(done.len(), 1);
        refused.into_iter().for_each(|reply| assert_conflict(reply, "not_in_stock"));
        granted += 1;
    }
    assert_eq!(join_all(sales.iter().map(Sale::lots)).await.concat().len(), granted);
}

#[tokio::test]
async fn an_unsold_item_is_offered_again_for_less_and_its_first_lot_cannot_then_be_sold() {
    let (_cluster, api) = house().await;
    let [urn, jug] = consign(&api, "sue", ["Urn", "Jug"]).await;
    let spring = sale_of(&api, "spring", &[&urn, &jug]).await;
    on_lot(&spring, "1", "pass").await;
    assert_eq!(state(&api, &urn).await, "in_sale");
    on_lot(&spring, "2", "withdraw").await;
    spring.await_end().await;
    assert_eq!([state(&api, &urn).await, state(&api, &jug).await], ["in_stock"; 2]);
    assert_eq!(found(&api, "unsold=true").await, [urn.as_str()]);

    let summer = draft(&api, "summer").await;
    on(&api, &[&urn], with(allocate(&summer), json!({"estimate_percent": "80"}))).await;
    assert_eq!(lots(&summer, "estimate_low,estimate_high").await, json!([[80_00, 120_00]]));
    assert_conflict(&Staff::admin(&spring).try_on_lot("1", after_sale()).await, "offered_elsewhere");
    let autumn = draft(&api, "autumn").await;
    let again = api.try_send(Method::POST, &autumn.path("/reoffers"), &json!({"from": "spring"})).await.unwrap();
    assert_conflict(&again, "offered_elsewhere");

    on(&api, &[&urn], json!({"action": "release"})).await;
    Staff::admin(&spring).on_lot("1", after_sale()).await;
    assert_has(&item(&api, &urn).await, json!({"state": "sold", "sale": "spring", "lot": "1"}));
    assert_conflict(&try_on(&api, &[&urn], allocate(&summer)).await, "not_in_stock");
    let history = item(&api, &urn).await["history"].take();
    let sales: Vec<&str> = history.as_array().unwrap().iter().filter_map(|event| event["sale"].as_str()).collect();
    assert!(sales.starts_with(&["spring"]) && sales.contains(&"summer") && sales.ends_with(&["spring"]), "{history}");
}

#[tokio::test]
async fn a_lot_that_is_offered_again_takes_its_item_along() {
    let (_cluster, api) = house().await;
    let [urn] = consign(&api, "sue", ["Urn"]).await;
    let spring = sale_of(&api, "spring", &[&urn]).await;
    on_lot(&spring, "1", "pass").await;
    let summer = draft(&api, "summer").await;
    api.post(&summer.path("/reoffers"), &json!({"from": "spring"})).await;
    assert_has(&item(&api, &urn).await, json!({"state": "in_sale", "sale": "summer"}));
    assert_conflict(&try_on(&api, &[&urn], json!({"action": "return"})).await, "not_in_stock");
}

#[tokio::test]
async fn what_has_left_the_building_is_in_stock_only_once_staff_take_it_back() {
    let (_cluster, api) = house().await;
    let [urn, jug] = consign(&api, "sue", ["Urn", "Jug"]).await;
    let sale = sale_of(&api, "spring", &[&urn, &jug]).await;
    sell(&sale, "1").await;
    on_lot(&sale, "2", "pass").await;
    let invoice = sale.await_invoices(1).await.remove(0);

    on(&api, &[&jug], json!({"action": "return"})).await;
    assert_conflict(&Staff::admin(&sale).try_on_lot("2", after_sale()).await, "not_in_stock");
    assert_conflict(
        &api.try_get(&sale.path("/lots/2/correction?paddle=101&amount=100")).await.unwrap(),
        "not_in_stock",
    );

    on_client(&api, "ann", json!({"action": "pay", "invoice": invoice["number"], "method": "card"})).await;
    on_client(&api, "ann", json!({"action": "collect", "sale": "spring"})).await;
    assert_eq!(state(&api, &urn).await, "collected");
    assert_conflict(&try_on(&api, &[&urn], json!({"action": "take_back"})).await, "wrong_state");
    on_lot(&sale, "1", "cancel_sale").await;
    assert_says(&item(&api, &urn).await["history"].to_string(), &["Its sale as lot 1 of spring was cancelled"]);
    assert_eq!(state(&api, &urn).await, "collected");
    on(&api, &[&urn, &jug], json!({"action": "take_back"})).await;
    assert_eq!(found(&api, "state=in_stock").await, [urn, jug]);
}
