//! The files in `version_1`, which hold what houses have on their disks. Add lines to them, and never change one.
//! A `.hex` file has the stored bytes of each line of the `.jsonl` file of that name.

use std::fs;

use serde::de::DeserializeOwned;

pub fn text(file: &str) -> String {
    fs::read_to_string(format!("{}/tests/store/version_1/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// What format 2 adds. A sale's records are stored as these lines.
pub const SALE_OF_VERSION_2: &str = include_str!("version_2/sale.jsonl");

pub fn bytes(name: &str) -> Vec<Vec<u8>> {
    text(&format!("{name}.hex")).lines().map(|line| hex::decode(line).unwrap()).collect()
}

pub fn values<T: DeserializeOwned>(name: &str) -> Vec<T> {
    let read = |line| serde_json::from_str(line).unwrap_or_else(|error| panic!("{error} in {line}"));
    text(&format!("{name}.jsonl")).lines().map(read).collect()
}
