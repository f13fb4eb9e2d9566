//! Bytes that no sound peer sends, and the check that reading them costs little.

use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    test_runner::RngSeed,
};

/// Serde reserves up to 1 MiB on a list's word for its length. All the rest must be in proportion to the input.
const MOST_BYTES: u64 = (1 << 20) + (128 << 10);
/// Lengths in bincode, from 65,535 to the largest, and numbers and nesting that strain a JSON reader.
const TRAPS: [&[u8]; 7] = [
    &[251, 255, 255],
    &[252, 255, 255, 255, 3],
    &[253, 0, 0, 0, 0, 0, 32, 0, 0],
    &[253, 255, 255, 255, 255, 255, 255, 255, 255],
    b"99999999999999999999",
    b"e999",
    &[b'['; 300],
];

pub fn config() -> ProptestConfig {
    ProptestConfig { cases: 4_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

/// Random bytes seldom get past a first field, so most of these are a sound sample with a few edits.
pub fn around(samples: Vec<Vec<u8>>) -> impl Strategy<Value = Vec<u8>> {
    let inserted = prop_oneof![3 => vec(any::<u8>(), 0..3), 1 => select(&TRAPS[..]).prop_map(<[u8]>::to_vec)];
    let edits = vec((any::<Index>(), 0..3_usize, inserted), 1..4);
    let edited = (select(samples), edits, any::<Index>(), 0..8).prop_map(|(mut bytes, edits, end, cut)| {
        for (place, removed, inserted) in edits {
            let place = place.index(bytes.len() + 1);
            bytes.splice(place..bytes.len().min(place + removed), inserted);
        }
        if cut == 0 {
            bytes.truncate(end.index(bytes.len() + 1));
        }
        bytes
    });
    prop_oneof![1 => vec(any::<u8>(), 0..200), 5 => edited]
}

pub fn assert_cheap(read: impl FnOnce()) {
    let most = allocation_counter::measure(read).bytes_max;
    assert!(most <= MOST_BYTES, "it held {most} bytes at once");
}
