//! Bids that staff enter, and the ask.

use gavel_proto::{
    Paddle,
    action::LotInstruction,
    bid::{Channel, Outcome, Reason},
    bidder::Entrant,
};
use gavel_rules::lot::LotEvent;
use serde_json::{Value, json};

use crate::fixtures::{A, B, Block, C, approved, instruction, pounds, read};

fn from_the_room(amount: u64) -> Value {
    json!({"action": "floor_bid", "amount": pounds(amount)})
}

fn set_ask(amount: u64) -> Value {
    json!({"action": "set_ask", "amount": pounds(amount)})
}

#[test]
fn a_floor_bid_may_split_the_step_but_must_beat_the_price() {
    let mut block = Block::called(None);
    block.bid(A, pounds(100));
    assert_eq!(block.refusal(from_the_room(100)), "too_low");
    block.act(from_the_room(103)).unwrap();
    assert_eq!((block.lead(), block.view().ask), (Some((Paddle::ROOM, pounds(103))), pounds(113)));
}

#[test]
fn a_floor_bid_is_never_rounded_and_an_absentee_bid_is() {
    let mut block = Block::new(read(json!("saleroom")), pounds(3_000));
    block.act(from_the_room(3_400)).unwrap();
    assert_eq!((block.view().price, block.view().ask), (Some(pounds(3_400)), pounds(3_500)));
    block.act(json!({"action": "absentee_bid", "paddle": A, "amount": pounds(4_100)})).unwrap();
    assert_eq!((block.lead(), block.top()), (Some((A, pounds(3_500))), Some(pounds(4_000))));
}

#[test]
fn the_room_may_outbid_itself_and_a_paddle_may_not() {
    let mut block = Block::called(None);
    block.act(from_the_room(100)).unwrap();
    block.act(from_the_room(110)).unwrap();
    assert_eq!((block.lead(), block.view().bids), (Some((Paddle::ROOM, pounds(110))), 2));
    let by_phone = |amount| json!({"action": "floor_bid", "paddle": A, "channel": "phone", "amount": pounds(amount)});
    block.act(by_phone(120)).unwrap();
    assert_eq!(block.refusal(by_phone(130)), "already_leading");
}

#[test]
fn an_earlier_maximum_answers_the_room_and_wins_a_tie() {
    let mut block = Block::upcoming(None);
    block.act(json!({"action": "absentee_bid", "paddle": A, "amount": pounds(150)})).unwrap();
    block.apply_event(LotEvent::Called);
    for (amount, leader, price) in [(110, A, 120), (150, A, 150), (151, Paddle::ROOM, 151)] {
        block.act(from_the_room(amount)).unwrap();
        assert_eq!(block.lead(), Some((leader, pounds(price))));
    }
}

#[test]
fn a_bid_that_staff_enter_needs_an_approved_paddle_and_keeps_to_its_limit() {
    let table = [
        (None, "not_approved"),
        (Some(Entrant { approved: false, ..approved(A) }), "not_approved"),
        (Some(Entrant { bid_limit: Some(pounds(99)), ..approved(A) }), "over_limit"),
    ];
    for action in ["floor_bid", "absentee_bid"] {
        for (entrant, code) in table {
            let bid = instruction("k", read(json!({"action": action, "paddle": A, "amount": pounds(100)})));
            assert_eq!(Block::called(None).instruct(LotInstruction { entrant, ..bid }).unwrap_err().code, code);
        }
    }
}

#[test]
fn the_room_cannot_leave_an_absentee_bid() {
    let bid = json!({"action": "absentee_bid", "paddle": 0, "amount": pounds(500)});
    assert_eq!(Block::called(None).refusal(bid), "not_approved");
}

#[test]
fn each_bid_is_recorded_with_its_channel_and_verdict() {
    let mut block = Block::called(None);
    block.act(json!({"action": "absentee_bid", "paddle": A, "amount": pounds(150)})).unwrap();
    block.bid(B, pounds(110));
    block.refusal(from_the_room(120));
    block.act(json!({"action": "floor_bid", "paddle": C, "channel": "phone", "amount": pounds(160)})).unwrap();
    let attempts = block.log.iter().filter_map(|record| record.event.attempt());
    let expected = [
        (Channel::Absentee, Outcome::Accepted),
        (Channel::Online, Outcome::Outbid),
        (Channel::Room, Outcome::Rejected(Reason::TooLow)),
        (Channel::Phone, Outcome::Accepted),
    ];
    assert_eq!(attempts.map(|it| (it.channel, it.outcome)).collect::<Vec<_>>(), expected);
}

#[test]
fn a_set_ask_holds_until_the_price_next_changes() {
    let mut block = Block::called(None);
    block.max(A, pounds(100));
    assert_eq!(block.refusal(set_ask(100)), "too_low");
    block.act(set_ask(150)).unwrap();
    assert_eq!(
        [block.bid(B, pounds(140)), block.max(A, pounds(120))],
        [Outcome::Rejected(Reason::TooLow), Outcome::Accepted]
    );
    assert_eq!(block.view().ask, pounds(150));
    block.max(B, pounds(300));
    assert_eq!((block.lead(), block.view().ask), (Some((B, pounds(150))), pounds(160)));
}

#[test]
fn an_ask_may_be_set_below_the_start_to_get_a_lot_going() {
    let mut block = Block::called(None);
    block.act(set_ask(60)).unwrap();
    block.max(A, pounds(80));
    assert_eq!(block.lead(), Some((A, pounds(60))));
}
