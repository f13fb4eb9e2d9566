//! The rows, in the order in which they run. A row may use what an earlier row of its own area has done.

mod accounts;
mod bidding;
mod clients;
mod commands;
mod endings;
mod growing;
mod house;
mod pages;
mod sales;
mod sellers;
mod stock;

use super::row::Row;

/// Every other area needs its rows to have run.
pub const GROWING: &str = "growing";

pub fn all() -> Vec<(&'static str, Vec<Row>)> {
    vec![
        (GROWING, growing::rows()),
        ("pages", pages::rows()),
        ("clients", clients::rows()),
        ("accounts", accounts::rows()),
        ("sellers", sellers::rows()),
        ("bidding", bidding::rows()),
        ("sales", sales::rows()),
        ("stock", stock::rows()),
        ("house", house::rows()),
        ("commands", commands::rows()),
        ("endings", endings::rows()),
    ]
}
