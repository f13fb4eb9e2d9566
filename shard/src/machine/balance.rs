//! Who should own each partition. Every shard works this out alike from the roster.

use std::collections::BTreeMap;

use gavel_proto::roster::{Epoch, Role, Roster};

/// An even share for each shard that is not leaving, reached by the fewest moves.
pub fn plan(roster: &Roster) -> Vec<Option<Epoch>> {
    let mut shards: Vec<Epoch> =
        roster.with_role(Role::Shard).filter(|(_, it)| !it.leaving).map(|(epoch, _)| epoch).collect();
    if shards.is_empty() {
        return vec![None; roster.tenures.len()];
    }
    let (share, spare) = (roster.tenures.len() / shards.len(), roster.tenures.len() % shards.len());
    shards.sort_by_cached_key(|&shard| roster.owned_by(shard) <= share);
    let mut room: BTreeMap<Epoch, usize> =
        shards.iter().enumerate().map(|(rank, &shard)| (shard, share + usize::from(rank < spare))).collect();
    let mut place = |shard: &Epoch| room.get_mut(shard).filter(|left| **left > 0).map(|left| *left -= 1).is_some();

    // Owners keep what they can; then heirs, who have already loaded theirs; then whoever has room.
    let mut plan = vec![None; roster.tenures.len()];
    for (planned, tenure) in plan.iter_mut().zip(&roster.tenures).filter(|(_, tenure)| tenure.heir.is_none()) {
        *planned = tenure.owner.filter(&mut place);
    }
    for (planned, tenure) in plan.iter_mut().zip(&roster.tenures).filter(|(planned, _)| planned.is_none()) {
        *planned = tenure.heir.filter(&mut place).or_else(|| tenure.owner.filter(&mut place));
    }
    for planned in plan.iter_mut().filter(|planned| planned.is_none()) {
        *planned = shards.iter().copied().find(&mut place);
    }
    plan
}
