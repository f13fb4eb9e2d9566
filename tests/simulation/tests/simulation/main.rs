//! A whole cluster in one thread, on a clock that jumps, with faults drawn from a seed. See docs/programmer/simulation.md.

mod accounts;
mod audit;
mod balance;
mod clients;
mod credit;
mod errands;
mod faults;
mod gateways;
mod journal;
mod mirror;
mod model;
mod office;
mod office_link;
mod payouts;
mod people;
mod redis;
mod replicas;
mod shards;
mod stock;
mod tally;
mod tasks;
mod workers;
mod world;

use std::{env, panic, thread};

use crate::{
    mirror::Mirror,
    tally::{BIDS_ON_DUE_LOTS, Tally},
    world::World,
};

const QUICK_BATCH: u64 = 100;
const QUICK_BATCH_WITH_STOCK: u64 = 60;
const MIRRORED_BATCH: u64 = 12;

#[test]
fn the_promises_hold_through_every_fault_at_every_step() {
    if let Some(tally) = play_batch(World::new, QUICK_BATCH) {
        assert_eq!(tally.gaps(), Vec::<String>::new(), "the batch never tried these");
    }
}

#[test]
fn no_object_is_on_offer_twice() {
    if let Some(tally) = play_batch(World::with_stock, QUICK_BATCH_WITH_STOCK) {
        let of_stock: Vec<String> = tally.gaps().into_iter().filter(|gap| gap.contains("items")).collect();
        assert_eq!(of_stock, Vec::<String>::new(), "the batch never tried these");
    }
}

/// `None` if one seed was replayed.
fn play_batch(world: fn(u64, bool) -> World, usual_seeds: u64) -> Option<Tally> {
    if let Some(seed) = setting("SIMULATION_SEED") {
        println!("{}", world(seed, true).run().tally);
        return None;
    }
    let seeds = setting("SIMULATION_SEEDS").unwrap_or(usual_seeds);
    let from = setting("SIMULATION_FIRST_SEED").unwrap_or(0);
    let threads = thread::available_parallelism().unwrap().get();
    let play = |seed| panic::catch_unwind(|| world(seed, false).run().tally).map_err(|_| seed);
    let runs: Vec<Result<Tally, u64>> = thread::scope(|scope| {
        let share =
            |first| scope.spawn(move || (from + first..from + seeds).step_by(threads).map(play).collect::<Vec<_>>());
        let shares: Vec<_> = (0..threads as u64).map(share).collect();
        shares.into_iter().flat_map(|share| share.join().unwrap()).collect()
    });

    let failed: Vec<&u64> = runs.iter().filter_map(|run| run.as_ref().err()).collect();
    assert!(failed.is_empty(), "{} of {seeds} seeds failed; replay one with SIMULATION_SEED: {failed:?}", failed.len());
    let tally = runs.iter().flatten().fold(Tally::default(), Tally::plus);
    println!("{seeds} seeds\n\n{tally}");
    Some(tally)
}

/// Two bids wait for their credit while their overdue lots are postponed, and the time comes into doubt.
#[test]
fn a_bid_on_a_lot_that_is_due_does_not_pass_an_earlier_hold() {
    let world = World::new(53_487, false).run();
    assert!(
        world.tally.of(BIDS_ON_DUE_LOTS) >= 2 && !world.audit.doubts.is_empty(),
        "choose a seed in which it happens"
    );
}

/// Steps of Redis's clock keep the time in doubt, and that time is then added to the lots.
#[test]
fn a_sale_ends_after_a_minute_of_doubt_is_made_up() {
    let world = World::new(63, false).run();
    assert!(world.now > world.faults.ends_at + 60_000, "choose a seed in which it happens");
}

#[test]
fn the_real_scripts_in_a_real_redis_do_what_the_simulated_ones_do() {
    let mut mirror = Mirror::start();
    for seed in 0..setting("SIMULATION_MIRRORED_SEEDS").unwrap_or(MIRRORED_BATCH) {
        println!("seed {seed}");
        mirror.empty();
        let mut world = if seed % 3 == 2 { World::with_stock(seed, false) } else { World::new(seed, false) };
        world.mirror = Some(mirror);
        let world = world.run();
        mirror = world.mirror.unwrap();
        mirror.compare_state(&world.redis);
    }
    println!("{} calls were compared", mirror.calls);
}

#[test]
fn one_seed_replays_one_run() {
    let trace = |seed| {
        let world = World::new(seed, false).run();
        (world.now, world.tally, world.redis.logs)
    };
    assert!(trace(1) == trace(1));
    assert!(trace(1) != trace(2));
}

fn setting(name: &str) -> Option<u64> {
    env::var(name).ok().map(|text| text.parse().unwrap_or_else(|_| panic!("{name} must be a whole number")))
}
