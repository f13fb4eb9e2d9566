//! The bid that follows a price.

use gavel_proto::Money;
use gavel_rules::increments::Scale;
use serde_json::{Value, json};

use crate::fixtures::{pounds, read};

fn next(increments: &Value, decimals: u32, price: u64) -> u64 {
    Scale { increments: &read(increments.clone()), decimals }.next(Money(price)).0
}

#[test]
fn bands_add_the_step_of_the_band_that_holds_the_price() {
    let bands = json!([{"from": 0, "step": 10}, {"from": 100, "step": 25}]);
    for (price, expected) in [(1, 11), (99, 109), (100, 125), (1_001, 1_026)] {
        assert_eq!(next(&bands, 2, price), expected);
    }
}

#[test]
fn marketplace_steps_change_exactly_at_the_published_prices() {
    let bands = [
        (0, 5),
        (100, 25),
        (500, 50),
        (2_500, 100),
        (10_000, 250),
        (25_000, 500),
        (50_000, 1_000),
        (100_000, 2_500),
        (250_000, 5_000),
        (500_000, 10_000),
    ];
    let step_at = |price| next(&json!("marketplace"), 2, price) - price;
    for pair in bands.windows(2) {
        let ((_, step_below), (from, step)) = (pair[0], pair[1]);
        assert_eq!((step_at(from - 1), step_at(from)), (step_below, step), "at {from}");
    }
}

#[test]
fn a_marketplace_step_is_never_under_one_minor_unit() {
    for (yen, expected) in [(1, 2), (5, 6), (25, 26), (250, 255)] {
        assert_eq!(next(&json!("marketplace"), 0, yen), expected);
    }
}

#[test]
fn a_ladder_gives_the_least_rung_above_and_then_repeats_its_last_gap() {
    let ladder = json!({"rungs": [100, 150, 250]});
    for (price, expected) in [(1, 100), (100, 150), (149, 150), (150, 250), (250, 350), (351, 450)] {
        assert_eq!(next(&ladder, 2, price), expected);
    }
}

#[test]
fn the_saleroom_ladder_is_the_published_one_and_repeats_tenfold() {
    let decade: Vec<u64> = (110..=200)
        .step_by(10)
        .chain((220..=300).step_by(20))
        .chain([320, 350, 380, 400, 420, 450, 480, 500])
        .chain((550..=1_000).step_by(50))
        .collect();
    let tenfold = (0..9).flat_map(|power| decade.iter().map(move |rung| rung * 10_u64.pow(power)));
    let rungs: Vec<u64> = (0..=100).step_by(5).chain(tenfold).collect();
    for (decimals, major) in [(0, 1), (2, 100)] {
        for pair in rungs.windows(2) {
            for price in [pair[0] * major, pair[1] * major - 1] {
                assert_eq!(next(&json!("saleroom"), decimals, price), pair[1] * major, "after {price}");
            }
        }
    }
}

#[test]
fn only_a_ladder_rounds_and_never_below_the_ask() {
    let table = [
        (json!("saleroom"), 3_400, 3_200, 3_200),
        (json!("saleroom"), 3_799, 3_200, 3_500),
        (json!("saleroom"), 3_400, 3_300, 3_300),
        (json!("saleroom"), 3_100, 3_200, 3_100),
        (json!({"rungs": [10_000, 15_000]}), 260, 100, 250),
        (json!({"rungs": [10_000, 15_000]}), 90, 70, 70),
        (json!("marketplace"), 3_401, 3_200, 3_401),
        (json!([{"from": 0, "step": 10_000}]), 3_401, 3_200, 3_401),
    ];
    for (increments, amount, ask, counted) in table {
        let rounded = Scale { increments: &read(increments.clone()), decimals: 2 }.round(pounds(amount), pounds(ask));
        assert_eq!(rounded, pounds(counted), "{amount} against an ask of {ask} under {increments}");
    }
}
