//! Photographs on their way in and out.

mod serving;
mod uploads;

pub use self::{
    serving::{HotFiles, reply},
    uploads::{Uploads, process, process_logo, store},
};
