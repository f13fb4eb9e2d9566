//! Every action in every state of a lot.

use gavel_rules::lot::LotEvent;
use serde_json::{Value, json};

use crate::fixtures::{A, B, Block, COUNTDOWN_MS, instruction, pounds, read};

/// `paused` is an open lot in a paused sale; `overdue`, one whose deadline has come before its timer has fired.
const STATES: [&str; 8] = ["upcoming", "open", "paused", "overdue", "sold", "passed", "withdrawn", "awaiting_paddle"];

/// The current lot of a clerked sale. A leads at 100, unless the lot awaits a paddle from the room.
fn lot_that_is(state: &str) -> Block {
    let mut block = Block::upcoming(None);
    block.max(A, pounds(100));
    if state != "upcoming" {
        block.apply_event(LotEvent::Called);
    }
    match state {
        "paused" => {
            block.rostrum.paused = true;
            block.apply_event(LotEvent::Paused);
        }
        "overdue" => {
            block.act(json!({"action": "fair_warning"})).unwrap();
            block.now = block.now + COUNTDOWN_MS;
        }
        "sold" => block.act(json!({"action": "hammer"})).unwrap(),
        "passed" => block.act(json!({"action": "pass"})).unwrap(),
        "withdrawn" => block.act(json!({"action": "withdraw"})).unwrap(),
        "awaiting_paddle" => {
            block.act(json!({"action": "floor_bid", "amount": pounds(110)})).unwrap();
            block.act(json!({"action": "fair_warning"})).unwrap();
            block.wait(COUNTDOWN_MS);
        }
        _ => {}
    }
    assert_eq!(block.view().state.name(), if matches!(state, "paused" | "overdue") { "open" } else { state });
    block
}

/// A cell is the state that the action leaves, or `!` and the code with which it is refused.
#[rustfmt::skip]
fn table() -> [(Value, &'static str); 12] {
    let amount = pounds(200);
    [
        //   upcoming     open         paused       overdue  sold         passed       withdrawn    awaiting_paddle
        (json!({"action": "floor_bid", "amount": amount}),
            "!not_open    open         !paused      !closed  !closed      !closed      !closed      !closed"),
        (json!({"action": "absentee_bid", "paddle": B, "amount": amount}),
            "upcoming     open         !paused      !closed  !closed      !closed      !closed      !closed"),
        (json!({"action": "set_ask", "amount": amount}),
            "upcoming     open         open         !closed  !closed      !closed      !closed      !closed"),
        (json!({"action": "fair_warning"}),
            "!not_open    open         !paused      !closed  !closed      !closed      !closed      !closed"),
        (json!({"action": "hammer", "paddle": A}),
            "!not_open    sold         !paused      !closed  !closed      !closed      !closed      sold"),
        (json!({"action": "pass"}),
            "passed       passed       passed       !closed  !wrong_state !wrong_state !wrong_state passed"),
        (json!({"action": "withdraw"}),
            "withdrawn    withdrawn    withdrawn    !closed  !wrong_state withdrawn    !wrong_state withdrawn"),
        (json!({"action": "void_bid"}),
            "upcoming     open         open         !closed  !closed      !closed      !closed      !closed"),
        (json!({"action": "amend", "reserve": 0}),
            "upcoming     open         open         !closed  !closed      !closed      !closed      !closed"),
        (json!({"action": "reopen"}),
            "!not_closed  !not_closed  !not_closed  !closed  open         open         open         open"),
        (json!({"action": "sell", "paddle": B, "amount": amount}),
            "!not_closed  !not_closed  !not_closed  !closed  sold         sold         sold         sold"),
        (json!({"action": "cancel_sale"}),
            "!wrong_state !wrong_state !wrong_state !closed  passed       !wrong_state !wrong_state !wrong_state"),
    ]
}

#[test]
fn each_action_in_each_state_changes_the_lot_or_is_refused_with_its_reason() {
    for (action, row) in table() {
        let cells = STATES.map(|state| {
            let mut block = lot_that_is(state);
            let before = *block.lot.position();
            let answer = block.act(action.clone());
            assert_eq!(*block.lot.position() != before, answer.is_ok(), "{action} on a lot that is {state}");
            assert_eq!(block.replayed(), block.lot);
            answer.map_or_else(|refusal| format!("!{}", refusal.code), |()| block.view().state.name().into())
        });
        assert_eq!(cells.to_vec(), row.split_whitespace().collect::<Vec<_>>(), "{action}");
    }
}

#[test]
fn each_action_in_each_state_is_refused_if_the_lot_has_changed_since_it_was_seen() {
    for (action, _) in table() {
        for state in STATES {
            let mut block = lot_that_is(state);
            let before = *block.lot.position();
            let mut stale = instruction("k", read(action.clone()));
            stale.if_seq = Some(before.seq - 1);
            assert_eq!(block.instruct(stale).unwrap_err().code, "lot_changed", "{action} on a lot that is {state}");
            assert_eq!(*block.lot.position(), before);
        }
    }
}
