//! A lot's countdown and its close.

use gavel_proto::lot::LotState;
use gavel_rules::lot::LotEvent;

use crate::fixtures::{A, B, Block, COUNTDOWN_MS, pounds, step};

fn block_with_ms_left(ms: u64) -> Block {
    let mut block = Block::new(step(10), pounds(100));
    block.now = Block::before_close(ms);
    block
}

#[test]
fn a_bid_leaves_at_least_one_countdown_and_never_shortens_the_clock() {
    for (left_ms, gained_ms) in [(60_000, 0), (COUNTDOWN_MS, 0), (4_000, 6_000), (1, 9_999)] {
        let mut block = block_with_ms_left(left_ms);
        block.bid(A, pounds(100));
        assert_eq!(block.view().closes_at, Some(Block::CLOSES_AT + gained_ms));
    }
}

#[test]
fn an_outbid_bid_resets_the_countdown_and_a_rejected_one_does_not() {
    let mut block = block_with_ms_left(60_000);
    block.max(A, pounds(500));
    block.now = Block::before_close(1);
    let before = block.view();
    block.bid(B, pounds(50));
    assert_eq!(block.view(), before);
    block.bid(B, pounds(200));
    assert_eq!(block.view().closes_at, Some(block.now + COUNTDOWN_MS));
}

#[test]
fn a_timer_set_before_an_extension_closes_nothing() {
    let mut block = block_with_ms_left(1);
    block.bid(A, pounds(100));
    block.now = Block::CLOSES_AT;
    block.apply_event(LotEvent::TimeUp);
    assert_eq!(block.view().state, LotState::Open);
}

#[test]
fn at_its_deadline_a_lot_sells_only_with_a_leader_and_its_reserve_met() {
    let table = [
        (None, None, LotState::Passed),
        (None, Some(100), LotState::Sold),
        (Some(150), Some(149), LotState::Passed),
        (Some(150), Some(150), LotState::Sold),
    ];
    for (reserve, maximum, state) in table {
        let mut block = Block::with(step(10), pounds(100), |listing| listing.opening.reserve = reserve.map(pounds));
        if let Some(maximum) = maximum {
            block.max(A, pounds(maximum));
        }
        block.now = Block::CLOSES_AT;
        block.apply_event(LotEvent::TimeUp);
        assert_eq!(block.view().state, state, "reserve {reserve:?}, maximum {maximum:?}");
    }
}

#[test]
fn a_resumed_lot_has_its_remaining_time_and_at_least_one_countdown() {
    for (left_ms, given_ms) in [(60_000, 60_000), (1, COUNTDOWN_MS)] {
        let mut block = block_with_ms_left(left_ms);
        block.apply_event(LotEvent::Paused);
        assert_eq!((block.view().closes_at, block.view().remaining_ms), (None, Some(left_ms)));
        block.now = Block::CLOSES_AT + 500_000;
        block.apply_event(LotEvent::TimeUp);
        block.apply_event(LotEvent::Resumed);
        assert_eq!((block.view().closes_at, block.view().remaining_ms), (Some(block.now + given_ms), None));
    }
}

#[test]
fn an_outage_extends_only_a_lot_due_within_one_countdown() {
    for (left_ms, outage_ms, gained_ms) in [(COUNTDOWN_MS, 5_000, 0), (9_000, 5_000, 5_000), (2_000, 5_000, 8_000)] {
        let mut block = block_with_ms_left(left_ms);
        block.apply_event(LotEvent::Outage { ms: outage_ms });
        assert_eq!(block.view().closes_at, Some(Block::CLOSES_AT + gained_ms));
    }
}

#[test]
fn a_saved_close_outlasts_an_outage() {
    let mut block = block_with_ms_left(0);
    block.apply_event(LotEvent::TimeUp);
    let closed = block.view();
    block.apply_event(LotEvent::Outage { ms: 5_000 });
    assert_eq!((closed.state, block.view()), (LotState::Passed, closed));
}
