//! Catalogues as a saleroom keeps them: with estimates and no starts, remarks, totals and stray photographs.

use gavel_cluster_tests::{Sale, assert_has, complaint, plain_lots, printed};
use serde_json::{Value, json};

use super::{jpeg, numbers, real_files::imported, warnings};
use crate::imports::{assert_refused, cluster, empty_sale, send};

fn each(lots: &[Value], field: &str) -> Value {
    lots.iter().map(|lot| lot[field].clone()).collect()
}

#[tokio::test]
async fn new_lots_with_no_start_can_start_at_a_share_of_their_low_estimate() {
    let cluster = cluster().await;
    let sale = empty_sale(&cluster, "shares", "GBP").await;
    let file = "Lot,Title,Low,High,Reserve\n1,Urn,200,300,180 disc\n2,Lid,45,60,\nTotal,,245,360,";
    assert_refused(&send(&sale, "/lots", file).await, &["no column gives the start", "--start-percent"]);
    assert_refused(&send(&sale, "/lots?start_percent=0.5", file).await, &["as 50 for half"]);

    std::fs::write(cluster.site.path("lots.csv"), file).unwrap();
    let said = printed(&cluster, "gavel sale import shares lots.csv --start-percent 50 2>&1").await;
    assert!(said.contains("Row 4 is left out, since it is a total"), "{said}");
    assert!(said.contains("In row 2, the reserve has discretion"), "{said}");
    assert_has(&sale.lot("1").await, json!({"start": 10_000, "estimate_high": 30_000, "reserve": 18_000}));

    let more = "Lot,Title,Estimate,Start\n2,Lid,45-60,\n3,Cup,50-80,\n4,Mug,50-80,5";
    assert_refused(&send(&sale, "/lots", more).await, &["row 3: start", "--start-percent"]);
    imported(&sale, "/lots?start_percent=80", more).await;
    assert_eq!(each(&sale.lots().await, "start"), json!([10_000, 2_200, 4_000, 500]));
    let unvalued = send(&sale, "/lots?start_percent=80", "Lot,Title,Low\n5,Pan,10\n6,Pot,").await;
    assert_refused(&unvalued, &["row 3: start: a new lot needs one"]);
}

#[tokio::test]
async fn a_total_is_left_out_with_a_warning_and_a_lot_that_is_called_total_is_not() {
    let cluster = cluster().await;
    let sale = empty_sale(&cluster, "totals", "GBP").await;
    for total in ["TOTAL:,,10", ",Grand total,10", "Total (1 lot),,10", "Summe,1 Los,10", "Итого,,10"] {
        let reply = imported(&sale, "/lots?dry_run=true", format!("Lot,Title,Start\n1,Total,10\n{total}")).await;
        assert_eq!(reply["added"], json!(["1"]), "{total}");
        assert_eq!(warnings(&reply), "Row 3 is left out, since it is a total.");
    }
    assert_refused(&send(&sale, "/lots", "Lot,Title,Start\n,Total enamel sign,10").await, &["row 2: lot"]);
    imported(&sale, "/lots", "Title,Lot,Start\nTotal,1,10\nParasol,SUM-2,10").await;
    assert_eq!(numbers(&sale).await, "1 SUM-2");

    let people = "Surname,Forename,Limit\nSum,Wai,5\nTotal,,5";
    let reply = imported(&sale, "/bidders?dry_run=true", people).await;
    assert_eq!(reply["bidders"].as_array().unwrap().len(), 1);
    assert!(warnings(&reply).contains("Row 3 is left out"), "{reply}");
}

#[tokio::test]
async fn a_word_for_none_or_a_remark_on_a_reserve_is_read_unless_it_could_mean_something_else() {
    let cluster = cluster().await;
    let sale = empty_sale(&cluster, "remarks", "GBP").await;
    let file = |heading: &str, cell: &str| format!("Lot,Title,Start,{heading}\n7,Urn,10,\"{cell}\"");
    let nones =
        ["NR", "N/R", "No reserve", "none", "n/a", "–", "Sans réserve", "ohne Limit"].map(|it| (it, None, false));
    let firm = ["1200 firm", "£1,200 (Fixed)"].map(|it| (it, Some(120_000), false));
    let discretionary = ["1200 disc", "1200D", "£1,200 with discretion"].map(|it| (it, Some(120_000), true));
    let stated = imported(&sale, "/lots?dry_run=true", file("Reserve", "1200 GBP (disc. 10%)")).await;
    assert_eq!(
        [&stated["lots"][0]["reserve"], &stated["lots"][0]["discretion_percent"]],
        [&json!(120_000), &json!("10")]
    );
    for (cell, reserve, has_discretion) in [&nones[..], &firm, &discretionary].concat() {
        let reply = imported(&sale, "/lots?dry_run=true", file("Reserve", cell)).await;
        assert_eq!(reply["lots"][0]["reserve"], json!(reserve), "{cell}");
        assert_eq!(warnings(&reply).contains("discretion"), has_discretion, "{cell}");
    }
    for (heading, cell) in [("Estimate", "Refer department"), ("Seller", "n/a"), ("Category", "-")] {
        let reply = imported(&sale, "/lots?dry_run=true", file(heading, cell)).await;
        assert_eq!(reply["lots"], json!([{"lot": "7", "title": "Urn", "start": 1_000}]), "{heading}");
    }
    assert_eq!(imported(&sale, "/lots?dry_run=true", file("Seller", "NA")).await["lots"][0]["seller"], "NA");
    for cell in ["TBC", "#N/A", "?", "disc", "1200 net", "€1200 disc", "1200 firm 10%"] {
        assert_refused(&send(&sale, "/lots", file("Reserve", cell)).await, &["row 2: reserve"]);
    }
    assert_refused(&send(&sale, "/lots", file("Commission", "none")).await, &["row 2: commission_percent"]);
}

#[tokio::test]
async fn categories_that_differ_only_in_case_or_spacing_are_one_filter() {
    let cluster = cluster().await;
    let sale = Sale::draft(&cluster.admin(), "sorted", json!({}), plain_lots(3)).await;
    let file = "Lot,Category\n1,Fine art\n2,fine  ART\n3,Émaux";
    imported(&sale, "/lots", file).await;
    assert_eq!(imported(&sale, "/lots", file).await["unchanged"], 3);
    imported(&sale, "/lots", "Lot,Title,Start,Category\n4,Box,5,émaux").await;
    imported(&sale, "/lots", "Lot,Category\n1,Fine Art\n2,Fine Art").await;
    assert_eq!(each(&sale.lots().await, "category"), json!(["Fine Art", "Fine Art", "Émaux", "Émaux"]));

    sale.open().await;
    let edition = sale.api.get(&sale.path("/catalogue")).await;
    let contents = sale.api.get(&sale.path(&format!("/catalogue/{}", edition["contents"].as_str().unwrap()))).await;
    assert_eq!(contents["categories"], json!(["Fine Art", "Émaux"]));
    assert_eq!(each(&sale.api.list("/v1/lots?sale=sorted&category=%C3%89maux").await, "lot"), json!(["3", "4"]));
}

#[tokio::test]
async fn a_stray_file_is_named_and_the_other_photographs_go_in() {
    let cluster = cluster().await;
    let sale = Sale::draft(&cluster.admin(), "strays", json!({}), plain_lots(1)).await;
    let folder = cluster.site.path("pictures");
    std::fs::create_dir_all(folder.join("raw")).unwrap();
    for (name, bytes) in [("1.jpg", jpeg(0)), ("IMG_12.jpg", jpeg(200)), ("notes.txt", b"Wipe the lens".to_vec())] {
        std::fs::write(folder.join(name), bytes).unwrap();
    }
    let said = printed(&cluster, "gavel sale photographs strays pictures 2>&1").await;
    for phrase in ["notes.txt is named for no lot", "raw is named for no lot", "\"pictures/IMG_12.jpg\" --lot LOT"] {
        assert!(said.contains(phrase), "{said}");
    }
    let first = sale.lot("1").await["images"].take();
    assert_eq!(first.as_array().unwrap().len(), 1);

    assert!(
        complaint(&cluster, "gavel sale photographs strays pictures/IMG_12.jpg").await.contains("nothing was sent")
    );
    printed(&cluster, "gavel sale photographs strays pictures/IMG_12.jpg --lot 1").await;
    let both = sale.lot("1").await["images"].take();
    assert_eq!((both.as_array().unwrap().len(), &both[0]), (2, &first[0]));
}
