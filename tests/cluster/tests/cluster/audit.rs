//! The audit trail, through `gavel audit`.

use std::{fs, process::Output};

use serde_json::{Value, json};

use gavel_cluster_tests::{Cluster, Plan, Sale};

/// A clerked sale of one lot, which paddle 101 wins at £310 on a maximum of £777, against a reserve of £234.56.
async fn disputed_sale() -> Cluster {
    let cluster = Cluster::up(Plan { workers: 0, ..Plan::ONE_OF_EACH }).await;
    let terms = json!({"format": "clerked", "increments": [{"from": 0, "step": 1_000}], "time_zone": "Asia/Tokyo"});
    let lots = json!([{"lot": "7", "title": "A \u{1b}[2J bureau", "start": 10_000, "reserve": 23_456}]);
    let sale = Sale::draft(&cluster.admin(), "disputed", terms, lots).await;
    let [winner, underbidder] = sale.bidders().await;
    sale.open().await;
    sale.act(json!({"id": "start", "action": "start"})).await;
    let act = async |action: Value| sale.api.post(&sale.path("/lots/7/actions"), &action).await;
    sale.bid(&winner, "7", json!({"id": "a", "amount": 77_700, "max": true})).await;
    sale.bid(&underbidder, "7", json!({"id": "b", "amount": 30_000, "max": true})).await;
    act(json!({"id": "floor", "action": "floor_bid", "amount": 90_000})).await;
    act(json!({"id": "void", "action": "void_bid"})).await;
    act(json!({"id": "hammer", "action": "hammer"})).await;
    sale.bid(&underbidder, "7", json!({"id": "c", "amount": 40_000})).await;
    cluster
}

fn audit(cluster: &Cluster, arguments: &[&str]) -> (bool, String) {
    let mut command = cluster.site.gavel("audit");
    command.args(arguments).env("GAVEL_URL", format!("http://{}", cluster.addresses[0]));
    let Output { status, stdout, stderr } = command.output().unwrap();
    (status.success(), String::from_utf8([stdout, stderr].concat()).unwrap())
}

/// As a forger would: every hash is made anew, so only the rules can tell.
fn chained_anew(lines: &[String]) -> (Vec<String>, String) {
    let mut hash = blake3::Hash::from_bytes([0; 32]);
    let relink = |(n, line): (u64, &String)| {
        let entry = serde_json::from_str::<Value>(line).unwrap()["entry"].to_string();
        hash = blake3::hash(&[hash.as_bytes(), entry.as_bytes()].concat());
        format!(r#"{{"n":{n},"entry":{entry},"hash":"{hash}"}}"#)
    };
    ((1..).zip(lines).map(relink).collect(), hash.to_string())
}

#[tokio::test]
async fn the_story_tells_an_underbidder_what_happened_and_keeps_the_winners_maximum_secret() {
    let cluster = disputed_sale().await;
    let (_, story) = audit(&cluster, &["show", "disputed", "7", "--paddle", "102"]);
    for sentence in [
        "Bid 1: paddle 101 left a maximum online. It was accepted.",
        "Bid 2: paddle 102 (you) left a maximum of £300.00 online. It counted, but an earlier maximum was as high",
        "Bid 3: the room bid £900.00 from the floor, entered by admin.",
        "Staff (admin) voided bid 3. The bid is with paddle 101 at £310.00.",
        "brought the hammer down. Sold to paddle 101 at £310.00.",
        "Bid 4: paddle 102 (you) bid £400.00 online. It did not count: the lot has closed.",
    ] {
        assert!(story.contains(sentence), "{sentence}\nis not in\n{story}");
    }
    assert!(!story.contains("£777") && !story.contains('\u{1b}'), "{story}");
    assert!(!audit(&cluster, &["show", "disputed", "7"]).1.contains("£300.00"));
}

#[tokio::test]
async fn verify_needs_no_cluster_and_names_the_first_record_that_was_changed_dropped_moved_or_cut_off() {
    let mut cluster = disputed_sale().await;
    let exported: Value = serde_json::from_str(&audit(&cluster, &["export", "disputed", "--json"]).1).unwrap();
    let head = exported["head"].as_str().unwrap();
    cluster.cut_power().await;
    let text = fs::read_to_string(cluster.site.path("disputed.trail.jsonl")).unwrap();
    let lines: Vec<String> = text.lines().map(Into::into).collect();
    let verify = |lines: &[String], head: &str| {
        fs::write(cluster.site.path("copy"), lines.join("\r\n")).unwrap();
        audit(&cluster, &["verify", "copy", "--head", head])
    };
    let assert_named = |lines: &[String], head: &str, words: String| {
        let (is_sound, said) = verify(lines, head);
        assert!(!is_sound && said.contains(&words), "{words}\nis not in\n{said}");
    };
    let (is_sound, said) = verify(&lines, head);
    assert!(is_sound && said.contains("Lots: 1. Bids: 4."), "{said}");

    let place = lines.iter().position(|line| line.contains("30000")).unwrap();
    let (n, last) = (place + 1, lines.len() - 1);
    let edited = |edit: &dyn Fn(&mut Vec<String>)| {
        let mut copy = lines.clone();
        edit(&mut copy);
        copy
    };
    let changed = edited(&|lines| lines[place] = lines[place].replace("30000", "80000"));
    assert_named(&changed, head, format!("record {n} has been changed"));
    assert_named(&edited(&|lines| drop(lines.remove(place))), head, format!("record {n} is missing"));
    assert_named(
        &edited(&|lines| lines.swap(place, place + 1)),
        head,
        format!("record {n} is missing or out of order"),
    );
    assert_named(&lines[..last], head, format!("ends at record {last} without reaching the head"));
    assert_named(&edited(&|lines| lines[last].truncate(40)), head, format!("record {} is cut off", last + 1));

    let (forged, forged_head) = chained_anew(&changed);
    assert_named(&forged, &forged_head, format!("record {n} differs: on lot 7, the rules give"));
    let result = lines.iter().position(|line| line.contains("resulted")).unwrap();
    let (forged, forged_head) = chained_anew(&edited(&|lines| lines[result] = lines[result].replace("31000", "1000")));
    assert_named(&forged, &forged_head, format!("record {} differs: it gives lot 7 a result", result + 1));
}
