//! Sealing a sale for its archive.

use gavel_proto::{lot::LotState, sale::SaleCommand};
use gavel_rules::message::{LotResult, Report};
use serde_json::json;

use crate::fixtures::{OPENING, Saleroom};

fn sealed() -> Saleroom {
    let terms = json!({"format": "timed", "first_closes_at": OPENING + 60_000});
    let mut room = Saleroom::open(terms, Saleroom::plain_lots(1));
    assert_eq!(room.command(SaleCommand::Seal).unwrap_err().code, "not_ended");
    room.wait(60_000);
    room.command(SaleCommand::Seal).unwrap();
    room
}

#[test]
fn a_sealed_sale_refuses_commands_and_its_log_stops_growing() {
    let mut room = sealed();
    let records = room.log.len();
    room.command(SaleCommand::Seal).unwrap();
    room.handle_report(Report::Restored);
    assert_eq!(room.act(json!({"action": "announce", "text": "Hello"})).unwrap_err().code, "archived");
    assert_eq!(room.log.len(), records);
    assert!(room.replayed().is_sealed());
}

#[test]
fn a_result_that_was_on_its_way_lifts_the_seal() {
    let mut room = sealed();
    let result = LotResult { seq: 99, state: LotState::Withdrawn, sold: None };
    room.handle_report(Report::Result { lot: "1".parse().unwrap(), result });
    assert!(!room.sale.is_sealed());
    room.command(SaleCommand::Seal).unwrap();
}
