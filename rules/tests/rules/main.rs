//! The rules of bidding, closing and money, checked with no process, socket or real clock.

mod accounts;
mod actions;
mod bids;
mod charges;
mod clocks;
mod fixtures;
mod increments;
mod invoices;
mod mended_results;
mod properties;
mod replay;
mod reported_faults;
mod running;
mod sales;
mod seal;
mod standings;
