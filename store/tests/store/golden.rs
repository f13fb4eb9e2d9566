//! Data of format version 1 reads as it did when it was written.

use std::fmt::Debug;

use gavel_proto::{
    BidderId, Money, Paddle, RefusalKind,
    action::{Actor, LotAction, SaleAction},
    bid::{Channel, Outcome, Reason},
    codec::{self, AsJson},
    document::DocumentKind,
    job::{Completion, Job, JobId, Queue, Topic, Work},
    lot::{LotState, LotSummary},
    roster::Partitions,
    sale::SaleState,
    terms::{Format, Invoicing, Published, TaxScheme},
};
use gavel_rules::{
    lot::{Clock, Effect, LotEvent, LotRecord},
    message::{Message, Order, Report},
    sale::{BookFact, SaleFact, SaleRecord},
};
use gavel_store::{
    block::{Cursor, OpenBlock},
    folded::{FoldedLot, FoldedSale},
    summary::{self, SaleSummary},
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::frozen;

fn read_log<R: DeserializeOwned>(name: &str) -> Vec<R> {
    let mut cursor = Cursor::default();
    frozen::bytes(name).iter().flat_map(|block| cursor.read(block).unwrap()).collect()
}

/// Fields may have been added since, but each that was written must come back under its name.
#[track_caller]
fn assert_keeps<T: Serialize>(name: &str, read: &[T]) {
    fn keeps(old: &Value, new: &Value) -> bool {
        match (old, new) {
            (Value::Object(old), _) => old.iter().all(|(field, old)| new.get(field).is_some_and(|new| keeps(old, new))),
            (Value::Array(old), Value::Array(new)) => {
                old.len() == new.len() && old.iter().zip(new).all(|(old, new)| keeps(old, new))
            }
            _ => old == new,
        }
    }
    let written: Vec<Value> = frozen::values(name);
    assert_eq!(read.len(), written.len());
    for (old, new) in written.iter().zip(read.iter().map(|value| json!(value))) {
        assert!(keeps(old, &new), "{old} is now read as {new}");
    }
}

/// Serde names them all when it meets one that it does not know.
fn variants<T: DeserializeOwned + Debug>(unknown: Value) -> Vec<String> {
    let error = serde_json::from_value::<T>(unknown).unwrap_err().to_string();
    let names: Vec<String> = error.split('`').skip(3).step_by(2).map(Into::into).collect();
    assert!(names.len() > 1, "{error}");
    names
}

#[test]
fn stored_bytes_are_read_as_they_were_written() {
    assert_keeps("lot", &read_log::<LotRecord>("lot"));
    assert_keeps("sale", &read_log::<AsJson<SaleRecord>>("sale"));
    assert_keeps("messages", &frozen::values::<Message>("messages"));
    assert_keeps("jobs", &frozen::values::<Job>("jobs"));
    let lots: Vec<Option<LotSummary>> = frozen::bytes("lot_summaries").iter().map(|it| summary::decode(it)).collect();
    assert_keeps("lot_summaries", &lots);
    let sales: Vec<Option<AsJson<SaleSummary>>> =
        frozen::bytes("sale_summaries").iter().map(|it| summary::decode(it)).collect();
    assert_keeps("sale_summaries", &sales);
}

/// The JSON inside the other records may gain fields.
#[test]
fn what_is_stored_by_position_is_still_written_byte_for_byte() {
    let blocks = frozen::bytes("lot");
    for (place, record) in frozen::values::<LotRecord>("lot").iter().enumerate().skip(1) {
        if !matches!(record.event, LotEvent::Acted(_) | LotEvent::Abandoned(_)) {
            let mut open = OpenBlock::default();
            open.push(record);
            assert_eq!(Cursor::past(place, &blocks[place - 1]).seal(&mut open), blocks[place], "{record:?}");
        }
    }
    let summaries: Vec<_> = frozen::values::<LotSummary>("lot_summaries").iter().map(summary::encode).collect();
    assert_eq!(summaries, frozen::bytes("lot_summaries"));
}

#[test]
fn a_stored_lot_folds_to_the_same_result() {
    let (mut folded, blocks) = (FoldedLot::default(), frozen::bytes("lot"));
    blocks[..21].iter().for_each(|block| folded.apply_block(block));
    let lot = folded.lot.as_ref().unwrap();
    assert_eq!(lot.summary(), frozen::values::<LotSummary>("lot_summaries")[0]);
    assert_eq!(lot.position().result().sold, Some((Paddle(101), Money(210))));
    let mut participants: Vec<Paddle> = lot.participants().collect();
    participants.sort();
    assert_eq!(participants, [101, 102, 103].map(Paddle));

    folded.apply_block(&blocks[21]);
    let view = folded.lot.unwrap().summary().view;
    assert_eq!((view.seq, view.state, view.price), (16_777_226, LotState::Withdrawn, None));
}

#[test]
fn a_stored_sale_folds_to_the_same_books() {
    let (mut folded, id) = (FoldedSale::default(), "evening".parse().unwrap());
    frozen::bytes("sale").iter().for_each(|block| drop(folded.apply_block(&id, block)));
    let sale = folded.sale.unwrap();
    let documents = sale.books().documents().iter().enumerate();
    let folded = json!({
        "view": sale.view(),
        "format": sale.terms().format,
        "order": sale.catalogue().order(),
        "bidders": sale.register().after(Paddle::ROOM).map(|it| json!([it.paddle, it.approved])).collect::<Value>(),
        "sold": sale.sold(&"1".parse().unwrap()),
        "documents": documents.map(|(n, it)| json!([sale.books().number_of(n), it.status(), it.draft.totals().total()])).collect::<Value>(),
        "finished": [sale.is_at_rest(), sale.is_sealed()],
    });
    let expected = json!({
        "view": {"seq": 5, "state": "ended", "current": null, "announcement": "Tea at six"},
        "format": "live",
        "order": ["2A", "1"],
        "bidders": [[101, true], [102, false]],
        "sold": [101, 800],
        "documents": [["INV-7", "credited", 1080], ["CN-1", "issued", 1080]],
        "finished": [true, true],
    });
    assert_eq!(folded, expected);
}

#[test]
fn every_stored_variant_has_a_frozen_sample() {
    macro_rules! check {
        ($unknown:expr, $file:literal: $($stored:ty)*) => {$(
            for name in variants::<$stored>($unknown) {
                let is_there = frozen::text($file).contains(&format!("\"{name}\""));
                assert!(is_there, "add a line with {}::{name} to {}", stringify!($stored), $file);
            }
        )*};
    }
    check!(json!("?"), "lot.jsonl": LotEvent Effect Clock Actor);
    check!(json!({"action": "?"}), "lot.jsonl": LotAction);
    check!(json!("?"), "sale.jsonl": SaleFact BookFact RefusalKind DocumentKind Invoicing TaxScheme);
    check!(json!({"action": "?"}), "sale.jsonl": SaleAction);
    check!(json!("?"), "messages.jsonl": Message Order Report Completion Queue);
    check!(json!("?"), "jobs.jsonl": Work Topic);
}

#[test]
fn variants_keep_their_names_and_places() {
    #[track_caller]
    fn pin<T: DeserializeOwned + Serialize + Debug>(names: &str) {
        for (place, name) in names.split_whitespace().enumerate() {
            let read: T = codec::decode_next(&mut &[place as u8, 0][..]).unwrap();
            assert!(json!(read) == name || json!(read).get(name).is_some(), "{read:?} has the place of {name}");
        }
    }
    pin::<Outcome>("accepted outbid rejected retry");
    pin::<Reason>(
        "too_low already_leading below_own_maximum not_open paused closed over_limit not_approved id_reused \
         unknown_lot rate_limited busy damaged",
    );
    pin::<LotState>("upcoming open sold passed withdrawn awaiting_paddle");
    pin::<Channel>("online room phone absentee");
    pin::<SaleState>("draft open running paused ended");
    pin::<Format>("timed live clerked");
    pin::<Published>("saleroom marketplace");
}

#[test]
fn names_keep_their_partitions_and_keys() {
    let (partitions, sale) = (Partitions::DEFAULT, "evening".parse().unwrap());
    let of_lot = |format, lot: &str| partitions.of_lot(&sale, format, &lot.parse().unwrap()).0;
    assert_eq!(partitions.of_sale(&sale).0, 56);
    assert_eq!([of_lot(Format::Timed, "1"), of_lot(Format::Timed, "27a"), of_lot(Format::Live, "1")], [15, 60, 56]);
    assert_eq!(hex::encode("c17".parse::<BidderId>().unwrap().key().0), "8f1dde701d24e1ab");
    assert_eq!(JobId { sale, queue: Queue::Invoices, index: 3 }.to_string(), "evening/invoices/3");
}
