//! A lot and a sale are each the fold of their log.

use gavel_proto::{Money, Paddle, bid::Bid, sale::SaleState};
use gavel_rules::lot::LotEvent;
use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};
use serde_json::json;

use crate::fixtures::{A, B, Block, C, Saleroom, offer, pounds, read, step};

#[derive(Debug, Clone)]
enum Move {
    Bid { id: u8, paddle: Paddle, over_price: u64, max: bool },
    Void,
    Wait { ms: u64 },
    Undergo(LotEvent),
}

fn moves() -> impl Strategy<Value = Vec<Move>> {
    let bid = (0..60_u8, select(vec![A, B, C]), 0..6_000_u64, any::<bool>());
    let events = vec![LotEvent::Paused, LotEvent::Resumed, LotEvent::Resumed, LotEvent::Outage { ms: 2_000 }];
    let one = prop_oneof![
        12 => bid.prop_map(|(id, paddle, over_price, max)| Move::Bid { id, paddle, over_price, max }),
        1 => Just(Move::Void),
        2 => (0..8_000_u64).prop_map(|ms| Move::Wait { ms }),
        1 => select(events).prop_map(Move::Undergo),
    ];
    vec(one, 0..80)
}

fn make(block: &mut Block, next: Move) {
    match next {
        Move::Bid { id, paddle, over_price, max } => {
            let amount = block.view().price.unwrap_or(pounds(90)) + Money(over_price);
            block.send(Bid { max, ..offer(&id.to_string(), paddle, amount) });
        }
        Move::Void => drop(block.act(json!({"action": "void_bid"}))),
        Move::Wait { ms } => {
            block.now = block.now + ms;
            block.undergo(LotEvent::TimeUp);
        }
        Move::Undergo(event) => block.undergo(event),
    }
}

fn blocks() -> impl Strategy<Value = (bool, Option<u64>)> {
    (any::<bool>(), proptest::option::of(100..400_u64))
}

fn block((on_ladder, reserve): (bool, Option<u64>)) -> Block {
    let increments = if on_ladder { read(json!("saleroom")) } else { step(10) };
    let mut block = Block::with(increments, pounds(100), |listing| listing.opening.reserve = reserve.map(pounds));
    block.now = Block::before_close(15_000);
    block
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_replayed_lot_equals_the_one_that_wrote_the_log(setting in blocks(), moves in moves()) {
        let mut block = block(setting);
        moves.into_iter().for_each(|next| make(&mut block, next));
        prop_assert_eq!(block.replayed(), block.lot);
    }

    #[test]
    fn seq_rises_with_each_visible_change_and_only_a_void_lowers_the_price(setting in blocks(), moves in moves()) {
        let mut block = block(setting);
        for next in moves {
            let (before, is_void) = (block.view(), matches!(next, Move::Void));
            make(&mut block, next);
            let after = block.view();
            let changed = gavel_proto::lot::LotView { seq: before.seq, ..after } != before;
            prop_assert_eq!(after.seq, before.seq + u64::from(changed));
            prop_assert!(is_void || after.price >= before.price);
            prop_assert!(after.price <= block.top() && after.price < Some(after.ask));
        }
    }
}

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
