use gavel_proto::codec::to_json;
use serde::Serialize;

use crate::limits::SLICE_BYTES;

/// Cuts a large request into commands that each hold a shard's loop only briefly. Each is measured when it is asked for.
pub fn slices<T: Serialize>(mut items: &[T]) -> impl Iterator<Item = &[T]> {
    std::iter::from_fn(move || {
        let mut bytes = 0;
        let last = items.iter().position(|item| {
            bytes += to_json(item).len();
            bytes >= SLICE_BYTES
        });
        items.split_off(..last.map_or(items.len(), |last| last + 1)).filter(|slice| !slice.is_empty())
    })
}
