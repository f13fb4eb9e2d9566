//! Format 3. It only adds to format 2 (variants at the end of an enum, and JSON fields that have defaults), so these types
//! read both. To change a type of format 1, declare it again here: a declaration takes the place of the import.

mod account;
mod books;
mod client;
mod enquiry;
mod house;
mod journal;
mod lot;
mod message;
mod notice;
mod paper;
mod process;
mod sale;
mod stock;
mod summary;
mod warning;

pub use self::{
    account::{AccountChange, AccountMessage, Paid},
    books::{BookFact, Draft, Letter, Queue, message_id},
    client::{ClientRecord, Details, Field, Merged},
    enquiry::Enquiry,
    house::HouseRecord,
    lot::{Actor, BidRules, Book, LotRecord},
    message::{Job, Message},
    notice::QueuedNotice,
    paper::PaperRequest,
    sale::{SaleRecord, SaleSummary},
    stock::ConsignmentRecord,
    warning::{BackupProblem, CertificateNote, DiskReading, Mailed, Manager, Warning, WarningKind},
};
pub use super::v1::*;
