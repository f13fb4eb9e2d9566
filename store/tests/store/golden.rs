//! Data of each format version reads as it did when it was written.

use std::fmt::Debug;

use gavel_proto::{
    Amount, BidderId, ClientId, Money, Paddle, RefusalKind, Timestamp,
    account::Paid,
    action::{Actor, LotAction, SaleAction},
    bid::{Channel, Outcome, Reason},
    bidder::Status,
    client::{ClientAction, Details, Origin},
    codec,
    document::DocumentKind,
    enquiry::{Enquiry, EnquiryKind},
    house::{StaffAction, StaffRole},
    job::{Completion, Job, JobId, Queue, Recipient, Topic, Work},
    journal::{EntryDetails, EntryKind, JournalEntry, LedgerAccount, TaxBasis},
    lot::{LotState, LotSummary},
    notice,
    process::{AccountOrder, ClientOrder, Hold, Process},
    roster::{NodeInfo, Partitions},
    sale::SaleState,
    terms::{Book, Format, Invoicing, Published, TaxScheme},
};
use gavel_rules::{
    account::{AccountChange, AccountMessage, Item},
    client::{ClientFact, ClientRecord, Field},
    house::{HouseFact, HouseRecord},
    lot::{Clock, Effect, LotEvent, LotRecord},
    message::{ClientMessage, MergeMessage, Message, Order, Report},
    sale::{BookFact, SaleFact, SaleRecord},
    stock::{ClaimKind, ConsignmentFact, ConsignmentRecord, ItemEvent, Stage, StockMessage},
};
use gavel_store::{
    FORMAT_VERSION,
    block::{Cursor, OpenBlock},
    certificates::{CertificateNote, OrderFailure},
    codes::Grant,
    folded::{FoldedLot, FoldedSale},
    format::{Queued, Versioned},
    loss::{Missing, PositionFile},
    managers_file::Manager,
    notices::{QueuedNotice, notice_of_job},
    summary::{self, SaleSummary},
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::frozen;

fn read_log<R: Versioned>(name: &str) -> Vec<R> {
    let mut cursor = Cursor::default();
    frozen::bytes(name).iter().flat_map(|block| cursor.read(block).unwrap()).collect()
}

fn read_queued<T: Queued>(name: &str) -> Vec<T> {
    frozen::text(&format!("{name}.jsonl")).lines().map(|line| T::from_stored(line.as_bytes()).unwrap()).collect()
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

fn assert_format_3_stores_as<R: Versioned>(file: &str) {
    for line in frozen::of_version_3(file).lines() {
        let mut stored = Vec::new();
        let mut written = Vec::new();
        codec::encode_into(&line, &mut stored);
        R::decode_next(3, &mut &stored[..]).unwrap_or_else(|| panic!("{line}")).encode_into(&mut written);
        assert_eq!(String::from_utf8_lossy(&written), String::from_utf8_lossy(&stored));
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
    assert_keeps("sale", &read_log::<SaleRecord>("sale"));
    assert_keeps("messages", &read_queued::<Message>("messages"));
    assert_keeps("jobs", &read_queued::<Job>("jobs"));
    let lots: Vec<Option<LotSummary>> = frozen::bytes("lot_summaries").iter().map(|it| summary::decode(it)).collect();
    assert_keeps("lot_summaries", &lots);
    let sale = |stored: &Vec<u8>| {
        summary::decode(stored).map(|SaleSummary { terms, view }| json!({"terms": terms, "view": view}))
    };
    let sales: Vec<Option<Value>> = frozen::bytes("sale_summaries").iter().map(sale).collect();
    assert_keeps("sale_summaries", &sales);
}

/// But for the records that held personal details, only the version byte and the checksum that covers it may differ.
#[test]
fn records_are_still_written_byte_for_byte() {
    fn assert_same<R: Versioned + Debug>(name: &str, checksum_bytes: usize, is_personal: fn(&R) -> bool) {
        for stored in frozen::bytes(name) {
            let mut rest = &stored[1..stored.len() - checksum_bytes];
            while !rest.is_empty() {
                let before = rest;
                let mut written = Vec::new();
                let record = R::decode_next(1, &mut rest).unwrap();
                record.encode_into(&mut written);
                let text = String::from_utf8_lossy(&written);
                assert_eq!(written != before[..before.len() - rest.len()], is_personal(&record), "{name}: {text}");
            }
        }
    }
    assert_same::<LotRecord>("lot", 12, |_| false);
    assert_same::<SaleRecord>("sale", 12, |record| matches!(record.fact, SaleFact::Registered(_)));
    assert_same::<LotSummary>("lot_summaries", 4, |_| false);
    assert_same::<SaleSummary>("sale_summaries", 4, |_| false);
}

#[test]
fn the_records_that_later_formats_add_are_stored_as_their_samples_and_are_no_part_of_format_1() {
    fn assert_stored_as<R: Versioned + Debug + PartialEq>(file: &str) {
        for line in frozen::of_version_2(file).lines() {
            let mut stored = Vec::new();
            let mut written = Vec::new();
            let mut expected = Vec::new();
            codec::encode_into(&line, &mut stored);
            // Only format 2's `record_payment` read this mark.
            codec::encode_into(&line.replace(r#","is_in_full":true"#, ""), &mut expected);
            R::decode_next(2, &mut &stored[..]).unwrap_or_else(|| panic!("{line}")).encode_into(&mut written);
            assert_eq!(String::from_utf8_lossy(&written), String::from_utf8_lossy(&expected));
            assert_ne!(R::decode_next(1, &mut &stored[..]), R::decode_next(2, &mut &stored[..]));
        }
        assert_format_3_stores_as::<R>(file);
    }
    fn assert_queued_as<T: Queued>(file: &str) {
        for line in (frozen::of_version_2(file) + &frozen::of_version_3(file)).lines() {
            assert_eq!(T::from_stored(line.as_bytes()).unwrap().to_stored(), line);
        }
    }
    assert_stored_as::<SaleRecord>("sale.jsonl");
    assert_stored_as::<ClientRecord>("client.jsonl");
    assert_stored_as::<HouseRecord>("house.jsonl");
    assert_format_3_stores_as::<ConsignmentRecord>("consignment.jsonl");
    assert_queued_as::<Message>("messages.jsonl");
    assert_queued_as::<Job>("jobs.jsonl");
    assert_queued_as::<Details>("details.jsonl");
    assert_queued_as::<Paid>("paid.jsonl");
    assert_queued_as::<Grant>("grants.jsonl");
    assert_queued_as::<(ClientId, notice::Newcomer)>("newcomers.jsonl");
}

#[test]
fn what_processes_tell_one_another_is_stored_as_its_samples() {
    fn assert_stored_as<T: Queued>(file: &str) {
        let samples = frozen::of_any_version(file);
        assert!(!samples.is_empty(), "{file}");
        for line in samples.lines() {
            assert_eq!(T::from_stored(line.as_bytes()).unwrap().to_stored(), line);
        }
    }
    assert_stored_as::<NodeInfo>("nodes.jsonl");
    assert_stored_as::<Missing>("missing.jsonl");
    assert_stored_as::<PositionFile>("position.jsonl");
    assert_stored_as::<OrderFailure>("order_failures.jsonl");
    assert_stored_as::<CertificateNote>("certificate_notes.jsonl");
    assert_stored_as::<Vec<Manager>>("managers.jsonl");
    assert_stored_as::<Enquiry>("enquiries.jsonl");
}

fn read_entry(kind: &str, fields: Value) -> JournalEntry {
    let mut entry = json!({
        "id": "ada:1", "at": 1_000, "date": "1970-01-01", "kind": kind, "currency": "GBP", "amount": 100,
        "postings": [["money", -100]],
    });
    entry.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    let record = json!({"at": 1_000, "by": "sale", "fact": {"account": [{"posted": entry}]}});
    let mut stored = Vec::new();
    codec::encode_into(&record.to_string(), &mut stored);
    let ClientFact::Account(changes) = ClientRecord::decode_next(2, &mut &stored[..]).unwrap().fact else { panic!() };
    let [AccountChange::Posted(entry)] = &changes[..] else { panic!("{changes:?}") };
    JournalEntry::clone(entry)
}

#[test]
fn a_stored_refund_that_names_a_sale_is_a_payout() {
    let refund = read_entry("refund", json!({"method": "cash"}));
    assert_eq!(refund.details, EntryDetails::Refund { method: "cash".into() });
    let payout = read_entry("refund", json!({"method": "cash", "sale": "evening", "document": "STMT-1"}));
    let sale = "evening".parse().unwrap();
    assert_eq!(payout.details, EntryDetails::Payout { method: "cash".into(), sale, statement: Some("STMT-1".into()) });
    assert_eq!([refund.kind().name(), payout.kind().name()], ["refund"; 2]);
}

#[test]
fn a_stored_entry_that_does_not_balance_is_read_as_it_is() {
    let entry = read_entry("refund", json!({"method": "cash", "amount": 70}));
    assert_eq!((entry.amount, entry.postings), (Amount(70), vec![(LedgerAccount::Money, Amount(-100))]));
}

#[test]
fn notices_are_stored_as_their_samples() {
    let samples = frozen::of_version_3("notices.jsonl");
    assert!(!samples.is_empty());
    for line in samples.lines() {
        assert_eq!(QueuedNotice::from_stored(line.as_bytes()).unwrap().to_stored(), line);
    }
}

/// `message_ids.txt` has the id that each format gives to each letter in its `jobs.jsonl`.
#[test]
fn a_letter_that_an_earlier_format_owed_keeps_its_message_id() {
    for version in [1, 2] {
        let message_id = |line: &str| match Job::from_stored(line.as_bytes()).unwrap() {
            Job { id, work: Work::Send(letter) } => Some(notice_of_job(id, letter, Timestamp(1)).message_id),
            Job { work: Work::Render { .. }, .. } => None,
        };
        let ids: Vec<String> = frozen::of_version(version, "jobs.jsonl").lines().filter_map(message_id).collect();
        assert_eq!(ids, frozen::of_version(version, "message_ids.txt").lines().collect::<Vec<_>>());
    }
}

#[test]
fn an_entered_maximum_and_a_summarys_book_are_stored_as_their_samples() {
    let record = frozen::of_version_3("entered.jsonl");
    let summary = frozen::of_version_3("entered_summary.jsonl");
    let record: LotRecord = serde_json::from_str(&record).unwrap();
    let summary: LotSummary = serde_json::from_str(&summary).unwrap();
    fn assert_stored_as<T: Versioned + Debug + PartialEq>(value: T, file: &str) {
        let mut written = Vec::new();
        value.encode_into(&mut written);
        assert_eq!(hex::encode(&written), frozen::of_version_3(file).trim());
        assert_eq!(T::decode_next(3, &mut &written[..]), Some(value));
    }
    assert_stored_as(record, "entered.hex");
    assert_stored_as(summary, "entered_summary.hex");
}

#[test]
fn a_lot_that_an_earlier_format_listed_keeps_an_open_book_and_a_fair_warning_that_closes() {
    let block = frozen::bytes("lot").remove(0);
    let mut rest = &block[1..];
    let Some(LotEvent::Listed(listing)) = LotRecord::decode_next(2, &mut rest).map(|record| record.event) else {
        panic!("the log begins with its listing")
    };
    assert_eq!((listing.rules.book, listing.rules.waits_for_hammer), (Book::Open, false));
}

#[test]
fn a_log_of_format_1_goes_on_in_the_current_format() {
    let mut blocks = frozen::bytes("lot")[..3].to_vec();
    let mut open = OpenBlock::default();
    open.push(&read_log::<LotRecord>("lot")[3]);
    blocks.push(Cursor::past(3, &blocks[2]).seal(&mut open));
    assert_eq!((blocks[2][0], blocks[3][0]), (1, FORMAT_VERSION));
    let fold = |blocks: &[Vec<u8>]| {
        let mut folded = FoldedLot::default();
        blocks.iter().for_each(|block| folded.apply_block(block));
        folded.lot.unwrap()
    };
    assert_eq!(fold(&blocks), fold(&frozen::bytes("lot")[..4]));
}

#[test]
fn stored_json_may_have_fields_that_the_api_would_refuse() {
    let mut record: Value = frozen::values("sale").remove(0);
    record["fact"]["terms"]["lighting"] = json!("gas");
    record["fact"]["terms"]["house"]["logo"] = json!("logo.png");
    let mut stored = Vec::new();
    codec::encode_into(&record.to_string(), &mut stored);
    assert_eq!(SaleRecord::decode_next(FORMAT_VERSION, &mut &stored[..]).unwrap(), read_log("sale").remove(0));
}

#[test]
fn a_stored_lot_folds_to_the_same_result() {
    let mut folded = FoldedLot::default();
    let blocks = frozen::bytes("lot");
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
    let mut folded = FoldedSale::default();
    let id = "evening".parse().unwrap();
    frozen::bytes("sale").iter().for_each(|block| drop(folded.apply_block(&id, block)));
    let sale = folded.sale.unwrap();
    let documents = sale.books().documents().iter().enumerate();
    let folded = json!({
        "view": sale.view(),
        "format": sale.terms().format,
        "order": sale.catalogue().order(),
        "bidders": sale.register().after(Paddle::ROOM).map(|it| json!([it.paddle, it.approved])).collect::<Value>(),
        "sold": sale.sold(&"1".parse().unwrap()),
        "documents": documents.map(|(n, it)| json!([sale.books().number_of(n), it.status(&Paid::default()), it.draft.lot_charges().total()])).collect::<Value>(),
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
                let is_there = frozen::of_any_version($file).contains(&format!("\"{name}\""));
                assert!(is_there, "add a line with {}::{name} to {}", stringify!($stored), $file);
            }
        )*};
    }
    check!(json!("?"), "lot.jsonl": LotEvent Effect Clock);
    check!(json!("?"), "client.jsonl": ClientFact Origin Field Actor AccountChange Item EntryKind LedgerAccount TaxBasis);
    check!(json!({"action": "?"}), "client.jsonl": ClientAction);
    check!(json!("?"), "house.jsonl": HouseFact StaffRole gavel_rules::webhooks::ReceiverChange);
    check!(json!("?"), "house.jsonl": gavel_rules::process::ProcessFact Process);
    check!(json!("?"), "messages.jsonl": ClientOrder Hold AccountOrder);
    check!(json!({"action": "?"}), "house.jsonl": StaffAction);
    check!(json!({"action": "?"}), "lot.jsonl": LotAction);
    check!(json!("?"), "sale.jsonl": SaleFact gavel_rules::sale::RecallStep BookFact RefusalKind DocumentKind Invoicing TaxScheme Status);
    check!(json!({"action": "?"}), "sale.jsonl": SaleAction);
    check!(json!("?"), "messages.jsonl": Message Order Report Completion Queue ClientMessage MergeMessage AccountMessage);
    check!(json!("?"), "sale.jsonl": gavel_rules::sale::HoldStep gavel_proto::sale::HoldPurpose);
    check!(json!("?"), "messages.jsonl": StockMessage ClaimKind);
    check!(json!("?"), "consignment.jsonl": ConsignmentFact ItemEvent Stage);
    check!(json!("?"), "client.jsonl": gavel_proto::identity::IdentityDocument);
    check!(json!("?"), "enquiries.jsonl": EnquiryKind);
    check!(json!("?"), "jobs.jsonl": Work Topic Recipient);
    check!(json!("?"), "notices.jsonl": notice::Topic notice::Recipient gavel_proto::warning::WarningKind);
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
    pin::<Outcome>("accepted outbid rejected retry entered");
    pin::<Reason>(
        "too_low already_leading below_own_maximum not_open paused closed over_limit not_approved id_reused \
         unknown_lot rate_limited busy damaged over_credit own_lot",
    );
    pin::<LotState>("upcoming open sold passed withdrawn awaiting_paddle");
    pin::<Channel>("online room phone absentee");
    pin::<SaleState>("draft open running paused ended");
    pin::<Format>("timed live clerked");
    pin::<Published>("saleroom marketplace");
}

#[test]
fn names_keep_their_partitions_and_keys() {
    let partitions = Partitions::DEFAULT;
    let sale = "evening".parse().unwrap();
    let of_lot = |format, lot: &str| partitions.of_lot(&sale, format, &lot.parse().unwrap()).0;
    assert_eq!(partitions.of_sale(&sale).0, 56);
    assert_eq!([of_lot(Format::Timed, "1"), of_lot(Format::Timed, "27a"), of_lot(Format::Live, "1")], [15, 60, 56]);
    assert_eq!(hex::encode("c17".parse::<BidderId>().unwrap().key().0), "8f1dde701d24e1ab");
    assert_eq!(JobId { sale, queue: Queue::Invoices, index: 3 }.to_string(), "evening/invoices/3");
}
