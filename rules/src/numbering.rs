//! Lot numbers and sellers' codes as people read them: 5A follows 5, and 001 is probably 1.

use std::{collections::BTreeSet, sync::Arc};

use foldhash::{HashMap, HashSet};
use gavel_proto::{LotNumber, catalogue::Entry};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Run {
    Digits(u64),
    Letters(String),
}

/// Sorts as a catalogue does.
pub fn rank(name: &str) -> Vec<Run> {
    let runs = name.as_bytes().chunk_by(|one, next| one.is_ascii_digit() == next.is_ascii_digit());
    runs.map(String::from_utf8_lossy)
        .map(|run| run.parse().map_or_else(|_| Run::Letters(run.into()), Run::Digits))
        .collect()
}

/// What names have in common that differ only by case or leading zeros.
pub fn plain(name: &str) -> String {
    let mut plain = String::new();
    let mut characters = name.chars().flat_map(char::to_lowercase).peekable();
    while let Some(character) = characters.next() {
        let is_leading = !plain.ends_with(|last: char| last.is_ascii_digit());
        if !(character == '0' && is_leading && characters.peek().is_some_and(char::is_ascii_digit)) {
            plain.push(character);
        }
    }
    plain
}

/// Those of the `new` lots that would run after a higher number. In a first import only a lot such as 5A counts, since
/// a house may run plain numbers in any order.
pub fn late(order: &[LotNumber], new: &HashSet<&LotNumber>, is_first_import: bool) -> Vec<LotNumber> {
    let mut highest = Vec::new();
    let mut late = Vec::new();
    for lot in order {
        let rank = rank(lot.as_str());
        if rank >= highest {
            highest = rank;
        } else if new.contains(lot) && (!is_first_import || matches!(rank[..], [Run::Digits(_), _, ..])) {
            late.push(lot.clone());
        }
    }
    late
}

/// The order with each late lot behind the one that has the next lower number.
pub fn by_number(order: &[LotNumber], late: &[LotNumber]) -> Vec<LotNumber> {
    let late: HashSet<&LotNumber> = late.iter().collect();
    let mut sorted: Vec<&LotNumber> = order.iter().collect();
    sorted.sort_by_cached_key(|lot| rank(lot.as_str()));
    let mut followers = HashMap::<_, Vec<&LotNumber>>::default();
    let mut leader = None;
    for lot in sorted {
        if late.contains(lot) { followers.entry(leader).or_default().push(lot) } else { leader = Some(lot) }
    }
    let leaders = [None].into_iter().chain(order.iter().filter(|lot| !late.contains(lot)).map(Some));
    leaders
        .flat_map(|leader| leader.into_iter().chain(followers.remove(&leader).unwrap_or_default()))
        .cloned()
        .collect()
}

/// The lowest whole number above every lot's.
pub fn next_number(order: &[LotNumber]) -> u64 {
    let numbers = order
        .iter()
        .filter_map(|lot| if let Run::Digits(number) = rank(lot.as_str())[0] { Some(number) } else { None });
    numbers.max().unwrap_or(0) + 1
}

pub fn next_numbers(order: &[LotNumber]) -> impl Iterator<Item = LotNumber> + use<> {
    (next_number(order)..).map_while(|number| number.to_string().parse().ok())
}

/// `P1`, `P2` and so on, above any that the sale has.
pub fn provisional_numbers(order: &[LotNumber]) -> impl Iterator<Item = LotNumber> + use<> {
    let first = order.iter().filter_map(provisional_place).max().unwrap_or(0) + 1;
    (first..).map_while(|place| format!("P{place}").parse().ok())
}

pub fn provisional_place(lot: &LotNumber) -> Option<u64> {
    lot.as_str().strip_prefix('P')?.parse().ok()
}

/// Names each pair of lots, or of sellers, that are likely to be one. Pairs that are all among `known` are left out.
pub fn look_alikes<'a>(changed: impl Iterator<Item = &'a Arc<Entry>>, known: &[&'a Arc<Entry>]) -> Vec<String> {
    let changed: Vec<_> = changed.collect();
    let lots = pairs(known, &changed, |entry| Some(entry.lot.as_str())).into_iter().map(|(one, other)| {
        format!(
            "Lots {one} and {other} differ only by leading zeros, and are two lots. If they are one, remove either."
        )
    });
    let sellers = pairs(known, &changed, |entry| entry.seller.as_deref()).into_iter().map(|(one, other)| {
        format!("Sellers {one} and {other} differ only by case, spaces or leading zeros, and are two sellers. If they are one, write both alike.")
    });
    lots.chain(sellers).collect()
}

fn pairs<'a>(
    known: &[&'a Arc<Entry>],
    changed: &[&'a Arc<Entry>],
    name: fn(&Entry) -> Option<&str>,
) -> Vec<(&'a str, &'a str)> {
    let key = |name: &str| plain(&name.replace(' ', ""));
    let mut first: HashMap<_, _> = known.iter().filter_map(|entry| name(entry)).map(|name| (key(name), name)).collect();
    let mut named = BTreeSet::new();
    let names = changed.iter().filter_map(|entry| name(entry));
    let pairs = names.map(|name| (*first.entry(key(name)).or_insert(name), name));
    pairs.filter(|&(one, other)| one != other && named.insert(other)).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    /// The office's page is tested by the same file.
    const VECTORS: &str = include_str!("../../tests/vectors/lot-numbers.json");

    #[test]
    fn the_next_number_is_the_lowest_whole_one_above_every_lots() {
        let vectors: Value = serde_json::from_str(VECTORS).unwrap();
        for case in vectors["next_numbers"].as_array().unwrap() {
            let lots: Vec<LotNumber> = serde_json::from_value(case["lots"].clone()).unwrap();
            assert_eq!(case["next"], next_number(&lots).to_string(), "{lots:?}");
        }
    }
}
