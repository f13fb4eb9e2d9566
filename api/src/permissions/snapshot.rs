//! Compares every permission with `api/permissions.txt`, so that a change to one shows in review.

use std::{env, fmt::Write, fs};

use enum_map::Enum;
use gavel_office::stock::actions::ItemAction;
use gavel_proto::{
    account::{AccountAction, SettlementAction},
    action::{LotAction, SaleAction},
    client::ClientAction,
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{Operation, Restricted, routes::ROUTES, who::Who};
use crate::actions::{ACCOUNT_ACTIONS, DELETED_ACTIONS, SETTLEMENT_ACTIONS};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/permissions.txt");
const REWRITE: &str = "GAVEL_REWRITE_SNAPSHOTS";

#[test]
fn permissions_are_those_of_the_snapshot() {
    let committed = fs::read_to_string(FILE).unwrap();
    let heading = &committed[..committed.find("\n[").expect("the snapshot has sections")];
    let present = format!("{heading}{}", sections());
    if env::var_os(REWRITE).is_some() {
        return fs::write(FILE, present).unwrap();
    }
    let only_in = |text: &str, other: &str| {
        text.lines().filter(|line| !other.lines().any(|it| it == *line)).collect::<Vec<_>>().join("\n")
    };
    assert!(
        present == committed,
        "permissions differ from {FILE}. If that is meant, run this test with {REWRITE}=1.\nWas:\n{}\nNow:\n{}",
        only_in(&committed, &present),
        only_in(&present, &committed)
    );
}

#[test]
fn a_route_with_two_types_of_action_knows_every_name_of_the_second() {
    let names = [action_names::<AccountAction>(), action_names::<SettlementAction>()];
    assert_eq!(names, [ACCOUNT_ACTIONS, SETTLEMENT_ACTIONS]);
}

fn sections() -> String {
    let mut text = String::from("\n[routes]\n");
    for (method, pattern, allowed) in ROUTES {
        writeln!(text, "{:<52}  {}", format!("{method} {pattern}"), names(allowed)).unwrap();
    }
    text += "\n[POST /v1/sales/{sale}/lots/{lot}/actions]\n";
    text += &action_rows::<LotAction>();
    text += "\n[POST /v1/sales/{sale}/actions]\n";
    text += &action_rows::<SaleAction>();
    text += &action_rows::<SettlementAction>();
    text += "\n[POST /v1/clients/{client}/actions]\n";
    text += &action_rows::<ClientAction>();
    text += &action_rows::<AccountAction>();
    text += "\n[POST /v1/items/actions]\n";
    text += &action_rows::<ItemAction>();
    text += "\n[operations]\n";
    for operation in (0..Operation::LENGTH).map(Operation::from_usize) {
        writeln!(text, "{:<28}  {}", format!("{operation:?}"), names(operation.allowed())).unwrap();
    }
    text
}

fn action_rows<T: Restricted + DeserializeOwned>() -> String {
    let mut rows = String::new();
    for name in action_names::<T>().into_iter().filter(|name| !DELETED_ACTIONS.contains(&name.as_str())) {
        let (action, mut body) = example::<T>(&name);
        body.sort_all_objects();
        writeln!(rows, "{name:<20}  {:<24}  {body}", names(action.allowed())).unwrap();
    }
    rows
}

fn names(allowed: &[Who]) -> String {
    allowed.iter().map(|who| who.name()).collect::<Vec<_>>().join(", ")
}

/// Serde names every action when it meets one that it does not know.
fn action_names<T: DeserializeOwned>() -> Vec<String> {
    let error = T::deserialize(json!({"action": "?"})).err().expect("there is no such action").to_string();
    let names: Vec<String> = error.split('`').skip(3).step_by(2).map(Into::into).collect();
    assert!(names.len() > 1, "{error}");
    names
}

/// Gives each field that the action needs the first of a few values that its type takes.
fn example<T: DeserializeOwned>(name: &str) -> (T, Value) {
    let values =
        [json!(1), json!("1"), json!("GBP"), json!("1:1"), json!("passport"), json!([]), json!(true), json!({})];
    let missing = |error: &serde_json::Error| {
        error.to_string().strip_prefix("missing field `")?.strip_suffix('`').map(str::to_owned)
    };
    let mut body = json!({ "action": name });
    loop {
        let field = match T::deserialize(&body) {
            Ok(action) => return (action, body),
            Err(error) => missing(&error).unwrap_or_else(|| panic!("{body}: {error}")),
        };
        assert!(body.get(&field).is_none(), "{name}: no value fits a nested {field}");
        let fits = values.iter().any(|value| {
            body[&field] = value.clone();
            T::deserialize(&body).err().is_none_or(|error| missing(&error).is_some())
        });
        assert!(fits, "{name}: no value fits {field}; add one");
    }
}
