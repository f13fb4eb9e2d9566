//! Every Redis key, Lua script and stored format.

pub mod accounts;
pub mod archive;
pub mod backup;
pub mod beside;
pub mod block;
pub mod bundle;
pub mod certificates;
pub mod clients;
pub mod clock;
pub mod codes;
pub mod commit;
pub mod credit;
pub mod enquiries;
pub mod files;
pub mod folded;
pub mod format;
pub mod group;
pub mod health;
pub mod history;
pub mod jobs;
pub mod loss;
pub mod mail;
pub mod managers_file;
pub mod members;
pub mod notices;
pub mod outbox;
pub mod papers;
pub mod restore;
pub mod rewrite;
pub mod stock;
pub mod summary;
pub mod warnings;
pub mod webhooks;

mod claims;
mod connection;
mod durability;
mod keys;
mod logs;
mod long_logs;
mod rewind;
mod scripts;
mod upgrade;

pub use connection::{Store, StoreError};
pub use format::FORMAT_VERSION;
pub use keys::LogName;
