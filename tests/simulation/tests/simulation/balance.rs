//! Scaling moves no partition that could have stayed.

use gavel_proto::roster::{Epoch, Partitions, Role};
use gavel_shard::machine::plan;
use gavel_store::commit::Commit;

use crate::redis::Redis;

#[test]
fn going_from_one_shard_to_eight_and_back_moves_only_the_partitions_that_must_move() {
    // Each of these orders of leaving takes out the oldest, the newest or a middle shard first.
    for stride in [1, 3, 5, 7] {
        let mut redis = Redis::new(Partitions::DEFAULT);
        let mut shards = vec![redis.join(Role::Shard)];
        assert_eq!(follow_plan(&mut redis).len(), 64);

        for count in 2..=8 {
            let newcomer = redis.join(Role::Shard);
            shards.push(newcomer);
            let moves = follow_plan(&mut redis);
            assert_eq!(moves.len(), 64 / count, "with {count} shards");
            assert!(moves.iter().all(|&(_, to)| to == newcomer));
        }
        for turn in 1..8 {
            let leaver = shards[(turn * stride + 7 * usize::from(stride == 1)) % 8];
            let owned = redis.roster.owned_by(leaver);
            redis.commit(leaver, &Commit { number: 1, leaving: true, ..Commit::default() }, 0);
            let moves = follow_plan(&mut redis);
            assert_eq!(moves.len(), owned);
            assert!(moves.iter().all(|&(from, _)| from == Some(leaver)));
            redis.expel(leaver);
        }
    }
}

/// Makes the planned moves one at a time, since shards plan again after each. Returns each as (from, to).
fn follow_plan(redis: &mut Redis) -> Vec<(Option<Epoch>, Epoch)> {
    let (roster, mut moves) = (redis.change_roster(), Vec::new());
    while let Some((index, to)) =
        plan(roster).into_iter().enumerate().find(|&(i, to)| roster.assignments[i].owner != to)
    {
        moves.push((std::mem::replace(&mut roster.assignments[index].owner, to), to.unwrap()));
        assert!(moves.len() <= 64, "the plan never settles");
    }
    let shares = || roster.nodes.iter().filter(|(_, node)| !node.leaving).map(|(&shard, _)| roster.owned_by(shard));
    assert!(shares().max().unwrap() - shares().min().unwrap() <= 1, "the shares are uneven");
    moves
}
