//! What concerns the whole house.

pub mod authors;
pub mod changes;
pub mod mail;
pub mod recovery;

mod descriptions;
pub mod search;
pub mod today;
