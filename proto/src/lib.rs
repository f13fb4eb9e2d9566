//! The words that Gavel's processes share: ids, money, public JSON and link messages.

pub mod access;
pub mod account;
pub mod action;
pub mod bank;
pub mod bid;
pub mod bidder;
pub mod catalogue;
pub mod client;
pub mod clock;
pub mod codec;
pub mod commission;
pub mod document;
pub mod enquiry;
pub mod house;
pub mod identity;
pub mod job;
pub mod journal;
pub mod link;
pub mod lot;
pub mod notice;
pub mod paper;
pub mod process;
pub mod recovery;
pub mod replication;
pub mod roster;
pub mod sale;
pub mod socket;
pub mod statement;
pub mod stock;
pub mod terms;
pub mod warning;
pub mod webhook;

mod code;
mod ids;
mod money;
mod refusal;
mod time;

pub use code::Code;
pub use ids::{
    BidderId, BidderKey, ClientId, FileHash, Invalid, LotKey, LotNumber, Paddle, ReceiverId, RequestId, SaleId, StaffId,
};
pub use money::{Amount, Currency, Money, Percent};
pub use refusal::{Refusal, RefusalKind};
pub use time::Timestamp;
