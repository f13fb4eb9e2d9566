//! The people, lots and bank lines that the benchmark sends. They are drawn at random, so nothing can be tuned to them.

use base64::{Engine, prelude::BASE64_STANDARD};
use rand::{Rng, seq::IndexedRandom};
use serde_json::{Value, json};

use super::house::House;

const ONSETS: [&str; 18] =
    ["b", "br", "c", "ch", "d", "f", "g", "h", "j", "k", "l", "m", "n", "p", "r", "s", "st", "w"];
const RHYMES: [&str; 16] = ["a", "an", "ar", "e", "el", "er", "é", "i", "in", "is", "o", "ol", "on", "ö", "u", "ur"];
const CATEGORIES: [&str; 6] = ["Ceramics", "Clocks", "Furniture", "Jewellery", "Pictures", "Silver"];

impl House {
    pub fn word(&mut self) -> String {
        let random = &mut self.random;
        let syllables = random.random_range(2..=3);
        (0..syllables).flat_map(|_| [*ONSETS.choose(random).unwrap(), *RHYMES.choose(random).unwrap()]).collect()
    }

    pub fn words(&mut self, count: usize) -> String {
        (0..count).map(|_| self.word()).collect::<Vec<_>>().join(" ")
    }

    /// Lots 1 to `count`. Each of `sellers` has as many as the next.
    pub fn lots(&mut self, count: usize, sellers: usize) -> Value {
        let lot = |n: usize| {
            json!({
                "lot": n.to_string(), "title": format!("Vase {}", self.words(3)), "description": self.words(30),
                "start": 100, "category": CATEGORIES.choose(&mut self.random), "seller": format!("V{}", n % sellers),
            })
        };
        (1..=count).map(lot).collect()
    }

    /// Today, as a bank would write it.
    fn today(&self) -> String {
        self.fill("{today}", 1).unwrap()
    }
}

fn csv(heading: &str, rows: impl Iterator<Item = String>) -> Vec<u8> {
    [heading.to_owned()].into_iter().chain(rows).flat_map(|row| (row + "\n").into_bytes()).collect()
}

fn people(house: &mut House, prefix: &str, count: usize) -> Vec<u8> {
    let person = |n| {
        let phone = house.random.random_range(100_000_000..1_000_000_000);
        let (name, street) = (house.words(2), house.words(2));
        format!("{prefix}{n},{name},{prefix}{n}@example.com,07{phone},{} {street} Road", n % 200)
    };
    csv("id,name,email,phone,address", (0..count).map(person))
}

pub fn all_clients(house: &mut House, _: usize) -> Vec<u8> {
    people(house, "c", house.size.clients)
}

/// As many in any house.
pub fn new_people(house: &mut House, _: usize) -> Vec<u8> {
    let prefix = format!("n{}-", house.random.random::<u32>());
    people(house, &prefix, 200)
}

/// As many as a sale has.
pub fn new_bidders(house: &mut House, round: usize) -> Vec<u8> {
    people(house, &format!("new{round}-"), house.size.bidders)
}

pub fn catalogue(house: &mut House, _: usize) -> Vec<u8> {
    let lots = house.size.lots;
    let lot = |n| format!("{n},{},{},£1,V{}", house.words(3), house.words(30), n % house.size.sellers);
    csv("lot,title,description,start,seller", (1..=lots).map(lot))
}

/// Twenty times as many items as a sale has lots.
pub fn stock(house: &mut House, _: usize) -> Vec<u8> {
    let (items, sellers) = (20 * house.size.lots, house.size.sellers);
    let item = |n: usize| {
        format!("V{},Vase {},{},£{},Bay {}", n % sellers, house.words(3), house.words(30), 10 + n % 900, n % 80)
    };
    csv("seller,title,description,estimate,location", (0..items).map(item))
}

pub fn valuation(house: &mut House, round: usize) -> Vec<u8> {
    let photographs = [BASE64_STANDARD.encode(picture(house, round))];
    let enquiry = json!({"id": "v", "kind": "valuation", "name": "Ada", "email": "ada@example.com", "message": "A clock", "photographs": photographs});
    enquiry.to_string().into_bytes()
}

/// One for every fifth lot of a sale, from its hundredth on.
pub fn absentee_bids(house: &mut House, round: usize) -> Vec<u8> {
    let bid = |n: usize| format!("{},bidder-{},{}", 101 + n * 4, n % house.size.buyers, 10 * round + n % 7);
    csv("lot,id,amount", (0..house.size.lots / 5).map(bid))
}

/// A line for each of a sale's buyers, some with an invoice's number, and one for the dealer.
pub fn bank_statement(house: &mut House, _: usize) -> Vec<u8> {
    statement(house, house.size.buyers)
}

pub fn short_bank_statement(house: &mut House, _: usize) -> Vec<u8> {
    statement(house, 1)
}

fn statement(house: &mut House, strangers: usize) -> Vec<u8> {
    let today = house.today();
    let dealers = format!("{today},DEALER {},5.00", house.fill("{dealers_invoice}", 1).unwrap());
    let line = |_| format!("{today},{},{}.00", house.words(3), house.random.random_range(1..500));
    csv("Date,Description,Amount", (0..strangers).map(line).chain([dealers]))
}

/// They pay off the dealer's invoices, and the rest are payments on account.
pub fn dealers_payments(house: &mut House, _: usize) -> Vec<u8> {
    bank_lines(house, house.size.entries)
}

pub fn one_dealers_payment(house: &mut House, _: usize) -> Vec<u8> {
    bank_lines(house, 1)
}

fn bank_lines(house: &mut House, count: usize) -> Vec<u8> {
    let today = house.today();
    let line = |_| {
        let key = format!("{:032x}", house.random.random::<u128>());
        let amount = house.random.random_range(100..2_000);
        json!({"line": key, "date": today, "currency": "GBP", "amount": amount, "client": "dealer"})
    };
    json!({"lines": (0..count).map(line).collect::<Value>()}).to_string().into_bytes()
}

/// It is tiny, so that its time is the house's and not the picture's.
pub fn picture(_: &mut House, _: usize) -> Vec<u8> {
    include_bytes!("../../../cluster/released/lot.png").into()
}
