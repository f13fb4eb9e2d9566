//! Premium and tax on one lot.

use gavel_proto::{Money, document::Charges, terms::Tier};
use serde_json::{Value, json};

use crate::fixtures::{pounds, read};

fn charges(hammer: Money, tiers: Value, scheme: &str) -> Charges {
    gavel_rules::charges::charges(hammer, &read::<Vec<Tier>>(tiers), read(json!({"scheme": scheme, "percent": "20"})))
}

fn flat(percent: &str) -> Value {
    json!([{"from": 0, "percent": percent}])
}

#[test]
fn totals_match_the_published_examples() {
    let tiered = json!([
        {"from": 0, "percent": "25"},
        {"from": pounds(250_000), "percent": "20"},
        {"from": pounds(4_000_000), "percent": "12.5"},
    ]);
    let table = [
        (400_000_000, tiered, "none", pounds(50_312_500), Money(0), pounds(450_312_500)),
        (100, flat("24"), "premium", pounds(24), Money(480), Money(12_880)),
        (100, flat("15"), "margin", pounds(18), Money(0), pounds(118)),
        (100, flat("15"), "standard", pounds(15), pounds(23), pounds(138)),
    ];
    for (hammer, tiers, scheme, premium, tax, total) in table {
        let charges = charges(pounds(hammer), tiers, scheme);
        assert_eq!((charges.premium, charges.tax, charges.total()), (premium, tax, total), "{scheme}");
    }
}

#[test]
fn a_tier_applies_only_to_the_part_of_the_hammer_price_within_it() {
    let tiers = json!([{"from": 0, "percent": "25"}, {"from": 1_000, "percent": "10"}]);
    for (hammer, premium) in [(400, 100), (1_000, 250), (1_100, 260)] {
        assert_eq!(charges(Money(hammer), tiers.clone(), "none").premium, Money(premium));
    }
}

#[test]
fn the_premium_is_rounded_half_up_once_over_all_its_tiers() {
    assert_eq!(charges(Money(14), flat("10"), "none").premium, Money(1));
    assert_eq!(charges(Money(25), flat("10"), "none").premium, Money(3));
    let two_halves = json!([{"from": 0, "percent": "10"}, {"from": 5, "percent": "10"}]);
    assert_eq!(charges(Money(10), two_halves, "none").premium, Money(1));
}

#[test]
fn tax_is_taken_on_the_rounded_premium() {
    // A tenth of the unrounded 4.6 would round to 0.
    let tiers = read::<Vec<Tier>>(flat("10"));
    let charges = gavel_rules::charges::charges(Money(46), &tiers, read(json!({"scheme": "premium", "percent": "10"})));
    assert_eq!((charges.premium, charges.tax), (Money(5), Money(1)));
}

#[test]
fn the_largest_bid_is_charged_exactly() {
    let charges = charges(Money::LARGEST_BID, flat("99.9999"), "standard");
    assert_eq!((charges.premium, charges.tax), (Money(9_999_990_000_000), Money(3_999_998_000_000)));
}
