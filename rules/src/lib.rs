//! How bids, closes, money and changes to clients are decided: a command and the time go in, facts come out.
//! No I/O, clock, async or lock.

pub mod account;
pub mod bank_matching;
pub mod charges;
pub mod client;
pub mod held_mail;
pub mod house;
pub mod increments;
pub mod lot;
pub mod message;
pub mod numbering;
pub mod papers;
pub mod process;
pub mod recovery;
pub mod refusals;
pub mod sale;
pub mod settlement;
pub mod stock;
pub mod warnings;
pub mod webhooks;

mod recent;
