//! Faults that users of other auction software have reported.

use gavel_proto::{
    bid::{
        Outcome::{Accepted, Outbid, Rejected},
        Reason,
    },
    lot::{LotState, Standing},
    sale::SaleState,
};
use gavel_rules::lot::LotEvent;
use serde_json::{Value, json};

use crate::fixtures::{A, B, Block, COUNTDOWN_MS, OPENING, Saleroom, pounds, step};

fn timed_sale(lots: Value) -> Saleroom {
    Saleroom::open(json!({"format": "timed", "first_closes_at": OPENING + 60_000}), lots)
}

fn below_its_reserve() -> Saleroom {
    let mut room = timed_sale(json!([{"lot": "1", "title": "Vase", "start": pounds(100), "reserve": pounds(500)}]));
    assert_eq!(room.max("1", A, pounds(200)), Accepted);
    room
}

#[test]
fn a_leader_is_never_made_to_bid_against_themselves() {
    let mut block = Block::called(None);
    block.max(A, pounds(150));
    assert_eq!([block.max(A, pounds(300)), block.bid(A, pounds(110))], [Accepted, Rejected(Reason::AlreadyLeading)]);
    block.act(json!({"action": "absentee_bid", "paddle": A, "amount": pounds(400)})).unwrap();
    assert_eq!(block.refusal(json!({"action": "floor_bid", "paddle": A, "amount": pounds(110)})), "already_leading");
    assert_eq!(block.lead(), Some((A, pounds(100))));

    // Nor by a void of the only bid that stood between two of their own.
    block.bid(B, pounds(500));
    block.bid(A, pounds(510));
    block.act(json!({"action": "void_bid", "attempt": 6})).unwrap();
    assert_eq!((block.lead(), block.top()), (Some((A, pounds(100))), Some(pounds(400))));
}

#[test]
fn an_equal_later_bid_never_takes_the_lead() {
    let later_bids: [fn(&mut Block); 4] = [
        |block| assert_eq!(block.bid(B, pounds(200)), Outbid),
        |block| assert_eq!(block.max(B, pounds(200)), Outbid),
        |block| block.act(json!({"action": "floor_bid", "amount": pounds(200)})).unwrap(),
        |block| block.act(json!({"action": "absentee_bid", "paddle": B, "amount": pounds(200)})).unwrap(),
    ];
    for later_bid in later_bids {
        let mut block = Block::called(None);
        block.max(A, pounds(200));
        later_bid(&mut block);
        assert_eq!(block.lead(), Some((A, pounds(200))));
        assert_eq!(block.bid(B, pounds(200)), Rejected(Reason::TooLow));
    }
}

#[test]
fn a_later_lower_maximum_never_cuts_an_earlier_one() {
    let mut block = Block::called(None);
    block.max(A, pounds(300));
    assert_eq!(block.max(A, pounds(150)), Rejected(Reason::BelowOwnMaximum));
    let form = json!({"action": "absentee_bid", "paddle": A, "amount": pounds(150)});
    assert_eq!(block.refusal(form), "below_own_maximum");
    assert_eq!((block.max(B, pounds(250)), block.lead()), (Outbid, Some((A, pounds(260)))));
    assert_eq!(block.top(), Some(pounds(300)));
}

#[test]
fn a_lot_below_its_reserve_does_not_vanish() {
    let mut room = below_its_reserve();
    room.wait(60_000);
    assert_eq!((room.states(), room.lot("1").price), (vec![LotState::Passed], Some(pounds(100))));
    room.act_on("1", json!({"action": "sell", "paddle": A, "amount": pounds(400)})).unwrap();
    assert_eq!((room.states(), room.drafts().len()), (vec![LotState::Sold], 1));
}

#[test]
fn a_leader_below_the_reserve_is_shown_that_it_is_unmet_and_told_that_they_have_not_won() {
    let mut room = below_its_reserve();
    assert_eq!((room.lot("1").leader, room.lot("1").reserve_met), (Some(A), false));
    let told = room.on_lot("1", |block| {
        block.wait(60_000);
        block.told.clone()
    });
    assert_eq!((told, room.lot("1").standing(A), room.lot("1").reserve_met), (vec![A], Standing::Lost, false));
}

#[test]
fn an_extended_lot_does_not_show_as_closed() {
    let mut room = timed_sale(Saleroom::plain_lots(1));
    room.wait(59_999);
    room.bid("1", A, pounds(100));
    let extended = room.now + COUNTDOWN_MS;
    // The timer for the first closing time fires all the same.
    room.on_lot("1", |block| block.wait(1));
    room.wait(COUNTDOWN_MS - 1);
    assert_eq!((room.lot("1").state, room.lot("1").closes_at), (LotState::Open, Some(extended)));
    assert_eq!((room.sale.view().state, room.bid("1", B, pounds(110))), (SaleState::Running, Accepted));
}

#[test]
fn every_kind_of_close_is_announced_to_watchers_and_to_each_bidder() {
    let closes: [fn(&mut Block); 4] = [
        |block| block.wait(3_600_000),
        |block| block.act(json!({"action": "hammer"})).unwrap(),
        |block| block.act(json!({"action": "pass"})).unwrap(),
        |block| block.act(json!({"action": "withdraw"})).unwrap(),
    ];
    for close in closes {
        let mut block = Block::new(step(10), pounds(100));
        block.bid(A, pounds(100));
        block.bid(B, pounds(110));
        let seq = block.view().seq;
        close(&mut block);
        let saved = block.replayed().position().view();
        assert_eq!((saved.state.is_closed(), saved.seq, block.told), (true, seq + 1, vec![A, B]));
    }
}

#[test]
fn an_edited_closing_time_is_never_ignored() {
    for after_ms in [20_000, 90_000] {
        let mut room = timed_sale(Saleroom::plain_lots(1));
        let closes_at = OPENING + after_ms;
        // An import cannot move a close, and says so.
        assert_eq!(room.import(json!([{"lot": "1", "closes_at": closes_at}])).unwrap_err().code, "sale_open");
        room.act_on("1", json!({"action": "amend", "closes_at": closes_at})).unwrap();
        room.on_lot("1", |block| block.lot = block.replayed());
        room.wait(after_ms - 1);
        assert_eq!(room.states(), [LotState::Open]);
        room.wait(1);
        assert_eq!(room.states(), [LotState::Passed]);
    }

    let mut paused = Block::new(step(10), pounds(100));
    paused.apply_event(LotEvent::Paused);
    paused.act(json!({"action": "amend", "closes_at": OPENING + 50_000})).unwrap();
    paused.apply_event(LotEvent::Resumed);
    assert_eq!(paused.view().closes_at, Some(OPENING + 50_000));
}
