//! A damaged block or summary can neither panic its reader, nor make it allocate much, nor pass for a sound one.

use gavel_proto::lot::LotSummary;
use gavel_rules::{lot::LotRecord, sale::SaleRecord};
use gavel_store::{
    FORMAT_VERSION,
    block::{Cursor, Damage},
    folded::FoldedLot,
    summary::{self, SaleSummary},
};
use proptest::prelude::*;

use crate::{frozen, noise};

const HASH_BYTES: usize = 12;

fn bodies(name: &str, checksum_bytes: usize) -> Vec<Vec<u8>> {
    frozen::bytes(name).iter().map(|bytes| bytes[..bytes.len() - checksum_bytes].to_vec()).collect()
}

/// As the first block of a log, so that the decoder behind the hash is reached.
fn with_hash(body: &[u8]) -> Vec<u8> {
    [body, &blake3::hash(&[&[0; HASH_BYTES], body].concat()).as_bytes()[..HASH_BYTES]].concat()
}

#[test]
fn the_hash_that_these_tests_add_is_valid() {
    assert_eq!(with_hash(&bodies("lot", HASH_BYTES)[0]), frozen::bytes("lot")[0]);
}

#[test]
fn a_sound_block_of_a_later_format_is_called_newer_and_not_damaged() {
    let block = with_hash(&[FORMAT_VERSION + 1, 7, 7, 7]);
    assert_eq!(Cursor::default().read::<LotRecord>(&block), Err(Damage::Newer(FORMAT_VERSION + 1)));
}

proptest! {
    #![proptest_config(noise::config())]

    #[test]
    fn a_changed_block_is_damage_and_never_a_price(block in noise::around(frozen::bytes("lot")[2..3].to_vec())) {
        static SOUND: std::sync::LazyLock<Vec<Vec<u8>>> = std::sync::LazyLock::new(|| frozen::bytes("lot"));
        let mut folded = FoldedLot::default();
        SOUND[..2].iter().for_each(|block| folded.apply_block(block));
        noise::assert_cheap(|| folded.apply_block(&block));
        prop_assert_eq!(folded.lot.is_some(), block == SOUND[2]);
        prop_assert_eq!(matches!(folded.damage, Some(Damage::Block { block: 3, .. })), block != SOUND[2]);
    }

    #[test]
    fn any_lot_block_with_a_valid_hash_is_read_cheaply(body in noise::around(bodies("lot", HASH_BYTES))) {
        noise::assert_cheap(|| drop(Cursor::default().read::<LotRecord>(&with_hash(&body))));
    }

    #[test]
    fn any_sale_block_with_a_valid_hash_is_read_cheaply(body in noise::around(bodies("sale", HASH_BYTES))) {
        noise::assert_cheap(|| drop(Cursor::default().read::<SaleRecord>(&with_hash(&body))));
    }

    #[test]
    fn any_summary_with_a_valid_checksum_is_read_cheaply(
        body in noise::around([bodies("lot_summaries", 4), bodies("sale_summaries", 4)].concat())
    ) {
        let bytes = [&body[..], &crc32fast::hash(&body).to_le_bytes()].concat();
        noise::assert_cheap(|| {
            summary::decode::<LotSummary>(&bytes);
            summary::decode::<SaleSummary>(&bytes);
        });
    }
}
