//! Every Redis key, Lua script and stored format.

pub mod archive;
pub mod backup;
pub mod block;
pub mod bundle;
pub mod commit;
pub mod files;
pub mod folded;
pub mod health;
pub mod history;
pub mod jobs;
pub mod members;
pub mod restore;
pub mod statements;
pub mod summary;

mod connection;
mod durability;
mod keys;
mod logs;
mod scripts;

pub use connection::{FORMAT_VERSION, Store, StoreError};
pub use keys::LogName;
