//! A sale is the fold of its log.

use gavel_proto::sale::SaleState;
use serde_json::json;

use crate::fixtures::{A, B, Saleroom, pounds};

#[test]
fn a_replayed_sale_equals_the_one_that_wrote_the_log_at_every_stage() {
    let mut room = Saleroom::open(json!({"format": "live"}), Saleroom::plain_lots(3));
    let stages: [fn(&mut Saleroom); 8] = [
        |room| room.act(json!({"action": "start"})).unwrap(),
        |room| assert!(room.bid("1", A, pounds(100)).counts() && room.max("3", B, pounds(200)).counts()),
        |room| room.wait(14_000),
        |room| room.act(json!({"action": "pause"})).unwrap(),
        |room| room.import(json!([{"lot": "2A", "title": "Urn", "start": 100, "after": "2"}])).unwrap(),
        |room| room.render(room.jobs[0].clone(), "INV-1"),
        |room| room.act(json!({"action": "resume"})).unwrap(),
        |room| room.wait(100_000),
    ];
    for stage in stages {
        stage(&mut room);
        assert_eq!(room.replayed(), room.sale);
        room.lots.values().for_each(|block| assert_eq!(block.replayed(), block.lot));
    }
    assert_eq!((room.sale.view().state, room.drafts().len()), (SaleState::Ended, 2));
}
