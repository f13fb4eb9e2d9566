//! What cannot be undone, and so comes last.

use serde_json::{Value, json};

use crate::wide::row::{Row, act, post};

#[rustfmt::skip]
pub fn rows() -> Vec<Row> {
    vec![
        act("/v1/clients/c6{round}", json!({"action": "check_identity", "document": "passport"})),
        act("/v1/clients/c6{round}", json!({"action": "clear_identity"})),
        act("/v1/sales/ended", json!({"action": "default", "paddle": "#paddle"})).once(),
        post("/v1/sales/past-1/archive", json!({"confirm": "past-1"})).once(),
        act("/v1/clients/c7{round}", json!({"action": "merge", "into": "c8{round}"})),
        act("/v1/clients/seller-V{round}", json!({"action": "merge", "into": "c10{round}"})),
        act("/v1/clients/c9{round}", json!({"action": "erase"})),
        post("/v1/me/sign-out", Value::Null).by("dealers_session").once(),
        act("/v1/clients/dealer", json!({"action": "merge", "into": "c100"})).grows().once(),
    ]
}
