//! Settling with sellers, and paying them.

use serde_json::json;

use crate::wide::row::{Row, act, get, post};

#[rustfmt::skip]
pub fn rows() -> Vec<Row> {
    vec![
        get("/v1/sales/ended/settlement").grows(),
        get("/v1/sales/ended/sellers.csv").grows(),
        get("/v1/sales/ended/sellers/V0/receipt").once(),
        act("/v1/sales/ended", json!({"action": "write_to_sellers"})).grows().once(),
        act("/v1/clients/seller-V0", json!({"action": "expense", "id": "van{round}", "sale": "ended", "amount": 100, "description": "Carriage"})),
        act("/v1/clients/seller-V0", json!({"action": "cancel_expense", "expense": "van{round}"})),
        act("/v1/sales/ended", json!({"action": "settle"})).keeps("statement", "/statements/0").grows().once(),
        get("/v1/invoices/{statement}/pdf").once(),
        get("/v1/invoices.pdf?numbers={statement},{dealers_invoice},{unpaid_invoice}"),
        act("/v1/sales/ended", json!({"action": "pay_out", "id": "run"})).grows().once(),
        get("/v1/sales/ended/payouts.csv?id=run").grows(),
        post("/v1/clients", json!([{"id": "c1{round}", "seller_code": "W{round}"}])).of("a seller code"),
    ]
}
