//! Random stories of two sales and three clients, against a model that knows only results and sums of money.

mod checks;
mod model;

use gavel_proto::{Money, Paddle};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;

use self::model::{LOTS, Model, SALES};
use crate::fixtures::{A, B, C, Office};

#[derive(Debug, Clone)]
enum Deed {
    Close(usize, Option<(Paddle, i64)>),
    Sell(usize, usize, Paddle, i64),
    Cancel(usize, usize),
    Invoice(usize, Paddle),
    Reissue(usize),
    Charge(usize, Paddle, i64),
    Pay(Paddle, i64, Option<usize>),
    PayInFull(usize),
    Refund(Paddle, i64),
    Reverse(usize),
    Merge(Paddle, Paddle),
    Settle(usize),
    PayOut(usize, Paddle),
}

fn deeds() -> impl Strategy<Value = Vec<Deed>> {
    let client = || prop_oneof![Just(A), Just(B), Just(C)];
    let sum = || 1..200_000_i64;
    let sale = || 0..SALES;
    let lot = || 0..LOTS;
    let any = || 0..100_usize;
    let deed = prop_oneof![
        8 => (sale(), proptest::option::weighted(0.8, (client(), sum()))).prop_map(|(sale, result)| Deed::Close(sale, result)),
        4 => (sale(), lot(), client(), sum()).prop_map(|(sale, lot, buyer, price)| Deed::Sell(sale, lot, buyer, price)),
        2 => (sale(), lot()).prop_map(|(sale, lot)| Deed::Cancel(sale, lot)),
        3 => (sale(), client()).prop_map(|(sale, buyer)| Deed::Invoice(sale, buyer)),
        3 => any().prop_map(Deed::Reissue),
        3 => (sale(), client(), -30_000..30_000_i64).prop_map(|(sale, buyer, amount)| Deed::Charge(sale, buyer, amount)),
        6 => (client(), sum(), proptest::option::of(any())).prop_map(|(client, amount, invoice)| Deed::Pay(client, amount, invoice)),
        4 => any().prop_map(Deed::PayInFull),
        3 => (client(), 1..60_000_i64).prop_map(|(client, amount)| Deed::Refund(client, amount)),
        3 => any().prop_map(Deed::Reverse),
        1 => (client(), client()).prop_map(|(client, into)| Deed::Merge(client, into)),
        5 => sale().prop_map(Deed::Settle),
        3 => (sale(), client()).prop_map(|(sale, seller)| Deed::PayOut(sale, seller)),
    ];
    proptest::collection::vec(deed, 0..60)
}

/// An invoice that stands.
#[derive(Debug, Clone, PartialEq)]
struct Invoice {
    number: String,
    sale: usize,
    buyer: Paddle,
    outstanding: i64,
}

/// Oldest first.
fn invoices(office: &Office) -> Vec<Invoice> {
    let mut all = Vec::new();
    for (sale, room) in office.rooms.iter().enumerate() {
        let documents = room.sale.books().documents().iter().zip(office.outstanding(sale));
        all.extend(documents.filter(|(it, _)| !it.standing_total().is_zero()).map(|(it, outstanding)| {
            let number = it.numbered.clone().unwrap().number;
            (it.drafted_at, Invoice { number, sale, buyer: it.draft.buyer.paddle, outstanding: outstanding as i64 })
        }));
    }
    all.sort_by_key(|(at, _)| *at);
    all.into_iter().map(|(_, invoice)| invoice).collect()
}

fn pick<T: Clone>(items: &[T], any: usize) -> Option<T> {
    items.get(any % items.len().max(1)).cloned()
}

fn play(office: &mut Office, model: &mut Model, deed: Deed) {
    let last_entry = |office: &Office, client| office.client(client).account.entries().last().unwrap().0.id.clone();
    let standing = invoices(office);
    match deed {
        Deed::Close(sale, result) => {
            office.close(sale, result.map(|(buyer, price)| (buyer, Money(price as u64))));
            model.close(sale, result);
        }
        Deed::Sell(sale, lot, paddle, amount) => {
            let action = json!({"action": "sell", "paddle": paddle, "amount": amount});
            if office.in_sale(sale, |room| room.act_on(&lot.to_string(), action)).is_ok() {
                model.results[sale][lot] = Some((paddle, amount));
                model.follow_discounts(office, sale);
            }
        }
        Deed::Cancel(sale, lot) => {
            if office.in_sale(sale, |room| room.act_on(&lot.to_string(), json!({"action": "cancel_sale"}))).is_ok() {
                model.results[sale][lot] = None;
                model.cancelled.insert((sale, lot));
                model.follow_discounts(office, sale);
            }
        }
        Deed::Invoice(sale, paddle) => {
            _ = office.in_sale(sale, |room| room.act(json!({"action": "invoice", "paddle": paddle})))
        }
        Deed::Reissue(any) => {
            if let Some(Invoice { number, sale, .. }) = pick(&standing, any) {
                office.in_sale(sale, |room| room.act(json!({"action": "reissue", "number": number}))).unwrap();
            }
        }
        Deed::Charge(sale, paddle, amount) => {
            let action = json!({"action": "charge", "paddle": paddle, "description": "Shipping", "amount": amount, "tax_percent": "20"});
            office.in_sale(sale, |room| room.act(action)).unwrap();
            model.charges.push((sale, paddle, amount));
        }
        Deed::Pay(client, amount, any) => {
            let own: Vec<_> = standing.into_iter().filter(|it| model.are_one(it.buyer, client)).collect();
            let named = any.and_then(|any| pick(&own, any)).map(|it| it.number);
            let owes_only_invoices = own.iter().map(|it| it.outstanding).sum::<i64>() == office.balance(client).max(0);
            office.pay(client, amount as u64, named.as_deref());
            model.money.push((last_entry(office, client), client, -amount));
            if owes_only_invoices {
                checks::allocation(own, named.as_deref(), amount, &invoices(office));
            }
        }
        Deed::PayInFull(any) => {
            let unpaid: Vec<_> = standing.into_iter().filter(|it| it.outstanding > 0).collect();
            if let Some(Invoice { number, buyer, outstanding, .. }) = pick(&unpaid, any) {
                office.pay_in_full(buyer, &number).unwrap();
                model.money.push((last_entry(office, buyer), buyer, -outstanding));
            }
        }
        Deed::Refund(client, amount) => {
            let is_owed = amount <= -model.balance(office, client);
            let answer =
                office.act(client, json!({"action": "refund", "currency": "GBP", "amount": amount, "method": "cash"}));
            assert_eq!(answer.is_ok(), is_owed);
            model.money.extend(is_owed.then(|| (last_entry(office, client), client, amount)));
        }
        Deed::Reverse(any) => {
            if let Some((entry, client, _)) = pick(&model.money, any) {
                office.act(client, json!({"action": "reverse", "entry": entry})).unwrap();
                model.money.retain(|(other, ..)| *other != entry);
            }
        }
        Deed::Merge(client, into) => {
            office.merge(client, into);
            model.merge(client, into);
        }
        // As a gateway does, since one seller's proceeds may pay for another's lot. Each round settles a lot.
        Deed::Settle(sale) => {
            let rounds = office.rooms[sale].sale.catalogue().order().len() + 2;
            let has_ended = (0..rounds).any(|_| {
                let expected = model.settle(office, sale);
                let made = office.settle(sale);
                assert_eq!(made.iter().map(|it| it.due().0).sum::<i64>(), expected);
                made.is_empty()
            });
            assert!(has_ended, "settling never ends");
        }
        Deed::PayOut(sale, seller) => {
            let before = office.balance(seller);
            office.pay_out(seller, sale);
            let paid = office.balance(seller) - before;
            assert!(paid == 0 || (1..=-before).contains(&paid), "{paid} is paid out of {before}");
            model.money.extend((paid > 0).then(|| (last_entry(office, seller), seller, paid)));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(15), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_balance_document_and_export_agrees_with_a_naive_model(deeds in deeds(), repeats_messages: bool) {
let mut office = Office::new();
let mut model = Model::default();
        office.repeats_messages = repeats_messages;
        for invoicing in ["per_buyer", "per_lot"] {
            office.start(model::terms(invoicing), model::lots());
        }
        let closes = (0..SALES * LOTS).map(|n| Deed::Close(n % SALES, None));
        let bills = (0..SALES).flat_map(|sale| [A, B, C, A, B, C].map(|buyer| Deed::Invoice(sale, buyer)));
        for deed in deeds.into_iter().chain(closes).chain(bills) {
            play(&mut office, &mut model, deed);
            checks::accounts(&office, &model);
        }
        (0..SALES).for_each(|sale| model.cancel_waiting_discounts(&mut office, sale));
        checks::all_is_billed(&office, &model);
        checks::exports(&office, &model);
        checks::replay(&office);
    }
}
