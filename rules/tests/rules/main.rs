//! The rules of bidding, closing and money, checked with no process, socket or real clock.

mod bids;
mod charges;
mod clocks;
mod fixtures;
mod increments;
mod invoices;
mod replay;
mod sales;
mod seal;
