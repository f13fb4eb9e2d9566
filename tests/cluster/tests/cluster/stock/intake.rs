//! Taking goods in, and finding them.

use std::fs;

use reqwest::Method;

use super::*;
use gavel_cluster_tests::{complaint, printed};

#[tokio::test]
async fn a_consignment_is_taken_in_once_however_often_it_is_sent() {
    let (_cluster, api) = house().await;
    let request =
        json!({"id": "one", "seller": "sue", "items": [{"title": "Oak chest", "location": "Bay 2"}, {"title": "Urn"}]});
    let (first, second) = tokio::join!(api.post("/v1/consignments", &request), api.post("/v1/consignments", &request));
    assert_eq!(first, second);
    assert_eq!(api.post("/v1/consignments", &request).await, first);
    assert_eq!(
        fields(&first["items"], "item,state,location"),
        json!([["C1-1", "in_stock", "Bay 2"], ["C1-2", "in_stock", null]])
    );
    assert_eq!(found(&api, "").await, ["C1-1", "C1-2"]);

    let send =
        async |change| api.try_send(Method::POST, "/v1/consignments", &with(request.clone(), change)).await.unwrap();
    assert_eq!(send(json!({"seller": "tom"})).await.json()["error"]["code"], "id_reused");
    assert_eq!(send(json!({"id": "two", "seller": "seu"})).await.status, 404);
    let untitled = send(json!({"id": "three", "items": [{"title": "Jug"}, {"location": "Bay 3"}]})).await;
    assert!(untitled.status == 400 && untitled.text().contains("title"), "{}", untitled.text());
    assert_eq!(found(&api, "").await.len(), 2);
}

#[tokio::test]
async fn an_item_is_found_by_number_words_seller_or_location() {
    let (_cluster, api) = house().await;
    let [painting, lamp] = consign(&api, "sue", ["Oil painting of a café", "Tiffany lamp"]).await;
    let [ties] = consign(&api, "tom", ["Silk ties"]).await;
    on(&api, &[&lamp], json!({"action": "move", "location": "Strongroom"})).await;
    for (query, expected) in [
        ("q=c1-2", vec![&lamp]),
        ("q=C1", vec![&painting, &lamp]),
        ("q=paintin", vec![&painting]),
        ("q=cafe", vec![&painting]),
        ("q=ties", vec![&ties]),
        ("q=trade", vec![&ties]),
        ("q=strongroom", vec![&lamp]),
        ("q=%22%20OR%20*", vec![]),
        ("seller=sue&location=Bay%201", vec![&painting]),
        ("state=sold", vec![]),
    ] {
        assert_eq!(Vec::from_iter(found(&api, query).await.iter()), expected, "{query}");
    }

    api.put(&format!("/v1/items/{ties}"), &json!({"title": "Silk scarves", "reserve": 80_00})).await;
    assert_eq!(found(&api, "q=scarves").await, [ties.as_str()]);
    assert_eq!(found(&api, "q=ties").await, [""; 0]);
    assert_has(&item(&api, &ties).await, json!({"estimate_low": 100_00, "reserve": 80_00, "seller_name": "Tom Trade"}));
    let places = api.get("/v1/stock").await["locations"].take();
    assert_eq!(fields(&places, "name,items"), json!([["Bay 1", 2], ["Strongroom", 1]]));
}

#[tokio::test]
async fn a_spreadsheet_is_a_consignment_for_each_seller_and_a_typo_makes_no_client() {
    let (cluster, api) = house().await;
    let sheet = "Seller,Description,Estimate,Reserve,Location\nsue,Oak chest,£200-300,150,Bay 2\ntom,Urn,40 to 60,,Bay 10\nsue,Jug,,,\n";
    fs::write(cluster.site.path("typo.csv"), sheet.replace("tom", "tmo")).unwrap();
    fs::write(cluster.site.path("stock.csv"), sheet).unwrap();
    assert_says(&complaint(&cluster, "gavel stock import typo.csv --currency GBP").await, &["row 3", "tmo"]);
    printed(&cluster, "gavel stock import stock.csv --currency GBP --dry-run").await;
    assert_eq!(found(&api, "").await, [""; 0]);

    printed(&cluster, "gavel stock import stock.csv --currency GBP; gavel stock import stock.csv --currency GBP").await;
    let items = api.get("/v1/items?sort=oldest").await["items"].take();
    let expected = json!([
        ["C1-1", "sue", "Oak chest", 200_00, 300_00, 150_00, "Bay 2"],
        ["C1-2", "sue", "Jug", null, null, null, null],
        ["C2-1", "tom", "Urn", 40_00, 60_00, null, "Bay 10"],
    ]);
    assert_eq!(fields(&items, "item,seller,title,estimate_low,estimate_high,reserve,location"), expected);
    assert_eq!(api.list("/v1/clients").await.len(), 2);

    let longer = api.request(Method::POST, "/v1/items?currency=GBP&dry_run=true").body(format!("{sheet}sue,Cup,,,\n"));
    let warnings = Reply::to(longer).await.unwrap().json()["warnings"].to_string();
    assert_says(&warnings, &["the same titles as 2 of these rows, such as C1-1", "Tom Trade) came in before, as C2"]);
}

#[tokio::test]
async fn the_command_line_takes_goods_from_the_counter_to_a_sale_and_back() {
    let (cluster, api) = house().await;
    draft(&api, "spring").await;
    let script = "gavel stock add sue 'Oak chest' Urn --location 'Bay 2'; gavel stock allocate spring C1-1 C1-2
        gavel stock release C1-2; gavel sale number spring --from 40; gavel stock move Van C1-2; gavel stock return C1-2";
    printed(&cluster, script).await;
    assert_says(&printed(&cluster, "gavel stock list chest").await, &["C1-1", "Bay 2", "40", "Sue Seller"]);
    assert_says(&printed(&cluster, "gavel stock show C1-2").await, &["returned", "Van", "spring"]);
    assert_says(&complaint(&cluster, "gavel stock allocate spring C1-2").await, &["has been returned to its seller"]);
}
