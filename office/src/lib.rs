//! The house's operations and views, as typed functions. They know no HTTP, and reach logs and shards through
//! [`Cluster`], which the simulation implements too. Those that need more take a [`LiveOffice`]. What is decided is in
//! `gavel-rules`.

pub mod access;
pub mod accounts;
pub mod bidders;
pub mod catalogue;
pub mod clients;
pub mod enquiries;
pub mod house;
pub mod imports;
pub mod index;
pub mod lots;
pub mod paging;
pub mod processes;
pub mod sales;
pub mod sellers;
pub mod stock;
pub mod upgrades;

mod batches;
mod cluster;
mod error;
mod live;
mod named_file;
mod printing;
mod waits;

pub use self::{
    batches::{CLIENTS_AT_ONCE, SLICE_BYTES, WARNINGS, capped, slices},
    cluster::{Cluster, HouseSnapshot, Office, SaleSnapshot},
    error::{Error, Result},
    live::{LiveCluster, LiveOffice, Reach},
    named_file::NamedFile,
    waits::Patience,
};
