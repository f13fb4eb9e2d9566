//! Actions sent twice, late, or by two clerks at once.

use gavel_proto::{
    Paddle,
    action::{Actor, LotInstruction},
    lot::LotState,
};
use gavel_rules::lot::{Lot, Rostrum};
use serde_json::{Value, json};

use crate::fixtures::{A, B, Block, OPENING, instruction, pounds, read};

fn from_clerk(name: &str, id: &str, if_seq: Option<u64>, action: Value) -> LotInstruction {
    LotInstruction { actor: Actor::Clerk(name.into()), if_seq, ..instruction(id, read(action)) }
}

fn from_the_room(amount: u64) -> Value {
    json!({"action": "floor_bid", "amount": pounds(amount)})
}

#[test]
fn a_hammer_never_falls_on_a_bid_that_the_clerk_has_not_seen() {
    let mut block = Block::called(None);
    block.bid(A, pounds(100));
    let hammer = |id, seq| from_clerk("left", id, Some(seq), json!({"action": "hammer"}));
    let seen = block.view().seq;
    block.bid(B, pounds(110));
    assert_eq!(block.instruct(hammer("1", seen)).unwrap_err().code, "lot_changed");
    block.instruct(hammer("2", seen + 1)).unwrap();
    assert_eq!(block.lot.position().result().sold, Some((B, pounds(110))));
}

#[test]
fn a_repeated_void_takes_back_one_bid_even_after_a_failover() {
    let mut block = Block::called(None);
    block.bid(A, pounds(100));
    block.bid(B, pounds(110));
    let void = from_clerk("left", "k", Some(block.view().seq), json!({"action": "void_bid"}));
    block.instruct(void.clone()).unwrap();
    block.lot = block.replayed();
    let records = block.log.len();
    block.instruct(void).unwrap();
    assert_eq!((block.lead(), block.log.len()), (Some((A, pounds(100))), records));
}

#[test]
fn a_refused_action_is_refused_again_although_it_would_now_succeed() {
    let mut block = Block::called(None);
    let hammer = from_clerk("left", "k", None, json!({"action": "hammer"}));
    assert_eq!(block.instruct(hammer.clone()).unwrap_err().code, "no_bid");
    block.bid(A, pounds(100));
    assert_eq!(block.instruct(hammer).unwrap_err().code, "no_bid");
    assert_eq!(block.view().state, LotState::Open);
}

#[test]
fn an_id_with_another_body_is_refused_but_another_clerk_may_use_it() {
    let mut block = Block::called(None);
    block.instruct(from_clerk("left", "k", None, from_the_room(100))).unwrap();
    for (if_seq, amount) in [(None, 110), (Some(block.view().seq), 100)] {
        let reused = from_clerk("left", "k", if_seq, from_the_room(amount));
        assert_eq!(block.instruct(reused).unwrap_err().code, "id_reused");
    }
    assert_eq!(block.lead(), Some((Paddle::ROOM, pounds(100))));
    block.instruct(from_clerk("right", "k", None, from_the_room(110))).unwrap();
    assert_eq!(block.lead(), Some((Paddle::ROOM, pounds(110))));
}

#[test]
fn of_two_clerks_who_saw_the_same_lot_only_the_first_acts() {
    let mut block = Block::called(None);
    block.bid(A, pounds(100));
    block.bid(B, pounds(110));
    let seen = Some(block.view().seq);
    let void = |name| from_clerk(name, "k", seen, json!({"action": "void_bid"}));
    block.instruct(void("left")).unwrap();
    assert_eq!(block.instruct(void("right")).unwrap_err().code, "lot_changed");
    assert_eq!(block.lead(), Some((A, pounds(100))));
}

#[test]
fn a_lot_whose_log_is_damaged_can_be_withdrawn_and_that_is_safe_to_repeat() {
    let withdraw = from_clerk("left", "k", None, json!({"action": "withdraw"}));
    let mut lot = Lot::from_first(&Lot::abandon(withdraw.clone(), 40, OPENING)).unwrap();
    assert_eq!((lot.position().state, lot.position().seq), (LotState::Withdrawn, 40));
    let (answer, change) = lot.act(withdraw, Rostrum::default(), OPENING);
    assert_eq!((answer, change.is_none()), (Ok(()), true));
}
