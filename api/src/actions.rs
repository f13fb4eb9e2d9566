//! The actions that only the API knows, and the names by which it tells other actions apart.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// `/v1/clients/{client}/actions` takes these beside a client's.
pub const ACCOUNT_ACTIONS: &[&str] = &[
    "pay",
    "refund",
    "reverse",
    "collect",
    "uncollect",
    "remind",
    "confirm_balance",
    "clear_balance",
    "expense",
    "cancel_expense",
];
/// `/v1/sales/{sale}/actions` takes these beside a sale's.
pub const SETTLEMENT_ACTIONS: &[&str] =
    &["settle", "pay_out", "write_to_sellers", "confirm_balances", "clear_balances"];
/// A `SaleAction` can be one of these only so that logs of formats 1 and 2 can be read. A request for one is refused.
pub const DELETED_ACTIONS: &[&str] = &["record_payment", "cancel_payment"];

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
pub enum MailAction {
    /// Answers once the mail server has.
    Test { to: String },
    /// Sends again every letter that has failed, to its reader's present address.
    Retry {},
    /// For a manager: sends the letters with these ids that have waited three days, or with no list all that have.
    SendOld { letters: Option<Vec<String>> },
    /// For a manager: as `send_old`, but they are never sent.
    DiscardOld { letters: Option<Vec<String>> },
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
pub enum LinkAction {
    Revoke {},
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
pub enum ConsignmentAction {
    MailReceipt {},
}
