//! Fair warning and the hammer.

use gavel_proto::{action::LotInstruction, lot::LotState};
use gavel_rules::lot::LotEvent;
use serde_json::json;

use crate::fixtures::{A, B, Block, COUNTDOWN_MS, instruction, pounds, read, step};

#[test]
fn a_clerked_lot_has_no_clock_until_fair_warning_and_a_bid_cancels_it() {
    let mut block = Block::called(None);
    let clock = |block: &Block| (block.view().state, block.view().closes_at, block.view().fair_warning);
    block.bid(A, pounds(100));
    block.wait(1_000_000);
    assert_eq!(clock(&block), (LotState::Open, None, false));

    block.act(json!({"action": "fair_warning"})).unwrap();
    assert_eq!(clock(&block), (LotState::Open, Some(block.now + COUNTDOWN_MS), true));
    block.wait(COUNTDOWN_MS - 1);
    block.bid(B, pounds(110));
    block.wait(1_000_000);
    assert_eq!(clock(&block), (LotState::Open, None, false));

    block.act(json!({"action": "fair_warning"})).unwrap();
    block.wait(COUNTDOWN_MS);
    assert_eq!(block.lot.position().result().sold, Some((B, pounds(110))));
}

#[test]
fn fair_warning_leaves_a_running_clock_alone() {
    let mut block = Block::new(step(10), pounds(100));
    block.act(json!({"action": "fair_warning"})).unwrap();
    assert_eq!((block.view().fair_warning, block.view().closes_at), (true, Some(Block::CLOSES_AT)));
}

#[test]
fn a_pause_holds_a_fair_warning_and_gives_it_a_whole_countdown_again() {
    let mut block = Block::called(None);
    block.act(json!({"action": "fair_warning"})).unwrap();
    block.wait(COUNTDOWN_MS - 1);
    block.apply_event(LotEvent::Paused);
    block.wait(1_000_000);
    block.apply_event(LotEvent::Resumed);
    assert_eq!((block.view().fair_warning, block.view().closes_at), (true, Some(block.now + COUNTDOWN_MS)));
}

#[test]
fn the_hammer_needs_a_leader_and_sells_to_nobody_else_at_the_price_not_the_maximum() {
    let mut block = Block::called(None);
    assert_eq!(block.refusal(json!({"action": "hammer", "below_reserve": true})), "no_bid");
    block.max(A, pounds(500));
    assert_eq!(block.refusal(json!({"action": "hammer", "paddle": B})), "not_the_leader");
    block.act(json!({"action": "hammer", "below_reserve": true})).unwrap();
    assert_eq!(block.lot.position().result().sold, Some((A, pounds(100))));
}

#[test]
fn a_lot_knocked_down_to_the_room_needs_an_approved_paddle() {
    let mut block = Block::called(None);
    block.act(json!({"action": "floor_bid", "amount": pounds(100)})).unwrap();
    assert_eq!(block.refusal(json!({"action": "hammer"})), "paddle_needed");
    assert_eq!(block.refusal(json!({"action": "hammer", "paddle": 0})), "paddle_needed");
    let hammer = json!({"action": "hammer", "paddle": B});
    let unknown = LotInstruction { entrant: None, ..instruction("k", read(hammer.clone())) };
    assert_eq!(block.instruct(unknown).unwrap_err().code, "not_approved");
    block.act(hammer).unwrap();
    assert_eq!(block.lot.position().result().sold, Some((B, pounds(100))));
}

#[test]
fn below_its_reserve_a_lot_sells_only_on_purpose_and_then_at_the_leaders_maximum() {
    let mut block = Block::called(Some(200));
    block.max(A, pounds(180));
    assert_eq!(block.refusal(json!({"action": "hammer"})), "reserve_not_met");
    block.act(json!({"action": "hammer", "below_reserve": true})).unwrap();
    assert_eq!(block.lot.position().result().sold, Some((A, pounds(180))));
}

#[test]
fn a_clock_that_runs_out_on_the_room_awaits_a_paddle_only_if_the_reserve_is_met() {
    for (reserve, state) in [(100, LotState::AwaitingPaddle), (101, LotState::Passed)] {
        let mut block = Block::called(Some(reserve));
        block.act(json!({"action": "floor_bid", "amount": pounds(100)})).unwrap();
        block.act(json!({"action": "fair_warning"})).unwrap();
        block.wait(COUNTDOWN_MS);
        assert_eq!((block.view().state, block.lot.position().result().sold), (state, None));
    }
}
