//! What everyone should owe, worked out afresh each time, in pence.

use std::collections::{BTreeMap, BTreeSet};

use gavel_proto::{Paddle, journal::EntryId};
use serde_json::{Value, json};

use crate::fixtures::{A, B, C, Office};

pub const SALES: usize = 2;
pub const LOTS: usize = 4;
pub const SELLERS: [Paddle; LOTS] = [C, C, B, A];
const LOT_WITH_ROYALTY: usize = 1;

/// The buyer and the hammer price, unless the lot was passed.
pub type Outcome = Option<(Paddle, i64)>;

/// An outcome, and the fee that its seller pays.
pub type Settled = (Outcome, i64);

#[derive(Default)]
pub struct Model {
    /// Of the lots that have closed.
    pub results: [Vec<Outcome>; SALES],
    /// Before tax.
    pub charges: Vec<(usize, Paddle, i64)>,
    /// Payments, which are negative, and refunds, unless they have been reversed.
    pub money: Vec<(EntryId, Paddle, i64)>,
    /// By sale and lot, as the seller's statements have it.
    pub settled: BTreeMap<(usize, usize), Settled>,
    /// By sale and lot: those whose sale has been cancelled.
    pub cancelled: BTreeSet<(usize, usize)>,
    merged: BTreeMap<Paddle, Paddle>,
}

pub fn terms(invoicing: &str) -> Value {
    let charges = json!({"lot_fee": 500, "insurance_percent": "1", "tax_percent": "20"});
    json!({"invoicing": invoicing, "royalty": "uk", "commission_percent": "15", "seller_charges": charges})
}

pub fn lots() -> Value {
    let lot = |n: usize| json!({"lot": n.to_string(), "title": "A vase", "start": 1, "seller": SELLERS[n].to_string(), "royalty": n == LOT_WITH_ROYALTY});
    (0..LOTS).map(lot).collect()
}

pub fn percent(rate: i64, of: i64) -> i64 {
    of.signum() * ((of.abs() * rate + 50) / 100)
}

pub fn royalty(lot: usize, hammer: i64) -> i64 {
    if lot == LOT_WITH_ROYALTY && hammer >= 100_000 { percent(4, hammer) } else { 0 }
}

pub fn buyers_total(lot: usize, hammer: i64) -> i64 {
    hammer + percent(25, hammer) + percent(20, percent(25, hammer)) + royalty(lot, hammer)
}

/// Before tax.
pub fn sellers_charges((outcome, fee): Settled) -> i64 {
    outcome.map_or(0, |(_, hammer)| percent(15, hammer) + percent(1, hammer)) + fee
}

pub fn sellers_due(settled: Settled) -> i64 {
    settled.0.map_or(0, |(_, hammer)| hammer) - sellers_charges(settled) - percent(20, sellers_charges(settled))
}

impl Model {
    pub fn close(&mut self, sale: usize, outcome: Outcome) {
        if self.results[sale].len() < LOTS {
            self.results[sale].push(outcome);
        }
    }

    /// A lot whose sale fell through bears no fee, unless it had been settled as unsold.
    pub fn to_settle(&self, sale: usize, lot: usize) -> Settled {
        let outcome = self.results[sale][lot];
        let fee = if outcome.is_none() && self.cancelled.contains(&(sale, lot)) { 0 } else { 500 };
        self.settled.get(&(sale, lot)).copied().filter(|settled| settled.0 == outcome).unwrap_or((outcome, fee))
    }

    pub fn are_one(&self, a: Paddle, b: Paddle) -> bool {
        self.head(a) == self.head(b)
    }

    pub fn merge(&mut self, client: Paddle, into: Paddle) {
        if !self.are_one(client, into) {
            self.merged.insert(self.head(client), self.head(into));
        }
    }

    /// Each with its buyer and its hammer price.
    pub fn sold(&self, sale: usize) -> impl Iterator<Item = (usize, Paddle, i64)> {
        self.results[sale]
            .iter()
            .enumerate()
            .filter_map(|(lot, outcome)| outcome.map(|(buyer, hammer)| (lot, buyer, hammer)))
    }

    /// The office says only what is still to be invoiced.
    pub fn billed(&self, office: &Office, sale: usize, buyer: Paddle) -> i64 {
        let books = office.rooms[sale].sale.books();
        let lots = self
            .sold(sale)
            .filter(|&(lot, by, _)| by == buyer && books.invoice_of(&lot.to_string().parse().unwrap()).is_some());
        let charged = self.charges.iter().filter(|it| (it.0, it.1) == (sale, buyer)).map(|it| it.2);
        let waiting = books.extras().get(&buyer).into_iter().flatten().map(|it| -it.amount.0);
        lots.map(|(lot, _, hammer)| buyers_total(lot, hammer))
            .chain(charged.chain(waiting).map(|it| it + percent(20, it)))
            .sum()
    }

    /// When a result changes, a buyer who has a discount may lose some of it. `money.rs` checks how much, and here the
    /// model takes that from the books, once it has seen that nobody gains.
    pub fn follow_discounts(&mut self, office: &Office, sale: usize) {
        let books = office.rooms[sale].sale.books();
        for buyer in [A, B, C] {
            let is_theirs = |it: &(usize, Paddle, i64)| (it.0, it.1) == (sale, buyer);
            if !self.charges.iter().any(|it| is_theirs(it) && it.2 < 0) {
                continue;
            }
            let mut present: Vec<i64> =
                books.extras().get(&buyer).into_iter().flatten().map(|it| it.amount.0).collect();
            for document in books.documents().iter().filter(|it| it.draft.buyer.paddle == buyer && it.credits.is_none())
            {
                let sign = if document.is_invoice() { 1 } else { -1 };
                present.extend(document.uncredited_extras().iter().map(|it| sign * it.amount.0));
            }
            let with_tax = |net: i64| net + percent(20, net);
            let before: i64 = self.charges.iter().filter(|it| is_theirs(it)).map(|it| with_tax(it.2)).sum();
            assert!(present.iter().copied().map(with_tax).sum::<i64>() >= before);
            self.charges.retain(|it| !is_theirs(it));
            self.charges.extend(present.into_iter().map(|amount| (sale, buyer, amount)));
        }
    }

    /// Those that are left at the end, since they are more than their buyer has been billed.
    pub fn cancel_waiting_discounts(&mut self, office: &mut Office, sale: usize) {
        for (buyer, waiting) in office.rooms[sale].sale.books().extras().clone() {
            assert!(self.billed(office, sale, buyer) + waiting.iter().map(|it| it.total().0).sum::<i64>() < 0);
            office.in_sale(sale, |room| room.act(json!({"action": "cancel_charges", "paddle": buyer}))).unwrap();
            self.charges.extend(waiting.iter().map(|it| (sale, buyer, -it.amount.0)));
        }
    }

    pub fn balance(&self, office: &Office, client: Paddle) -> i64 {
        let own = || [A, B, C].into_iter().filter(|&other| self.are_one(client, other));
        let billed = own().flat_map(|buyer| (0..SALES).map(move |sale| self.billed(office, sale, buyer)));
        let money = self.money.iter().filter(|it| self.are_one(it.1, client)).map(|it| it.2);
        let settled = self.settled.iter().filter(|((_, lot), _)| self.are_one(SELLERS[*lot], client));
        billed.chain(money).chain(settled.map(|(_, outcome)| -sellers_due(*outcome))).sum()
    }

    /// Gives what all the new statements should come to.
    pub fn settle(&mut self, office: &Office, sale: usize) -> i64 {
        let due = |model: &Self| model.settled.values().map(|outcome| sellers_due(*outcome)).sum::<i64>();
        let before = due(self);
        let outstanding = office.outstanding(sale);
        let books = office.rooms[sale].sale.books();
        for (lot, &outcome) in self.results[sale].iter().enumerate() {
            let is_paid =
                books.invoice_of(&lot.to_string().parse().unwrap()).is_some_and(|invoice| outstanding[invoice] == 0);
            let present = self.to_settle(sale, lot);
            match self.settled.get(&(sale, lot)) {
                _ if outcome.is_none() || is_paid => _ = self.settled.insert((sale, lot), present),
                Some(&(settled, _)) if settled.is_some() && settled != outcome => _ = self.settled.remove(&(sale, lot)),
                _ => {}
            }
        }
        due(self) - before
    }

    fn head(&self, client: Paddle) -> Paddle {
        self.merged.get(&client).map_or(client, |&other| self.head(other))
    }
}
