//! The stored formats. Stored types are the store's own, so that the types of the rules, the API and the link are free to
//! change. See docs/programmer/stored-format.md.

#[macro_use]
mod convert;
mod v1;
mod v2;
mod v3;

use gavel_proto::{
    ClientId, StaffId,
    account::Paid,
    client::Details,
    codec::{self, AsJson},
    enquiry::Enquiry,
    job::Job,
    notice::Newcomer,
    roster::NodeInfo,
    warning::WarningKind,
};
use gavel_rules::{
    client::ClientRecord, house::HouseRecord, lot::LotRecord, message::Message, sale::SaleRecord,
    stock::ConsignmentRecord, warnings::Mailed,
};

use self::convert::{FromLive, IntoLive};
pub(crate) use self::v2::{Format2Letters, notice_of_urgent_letter};
pub use self::v3::message_id;
use crate::{
    backup::BackupProblem,
    certificates::{CertificateNote, OrderFailure},
    codes::Grant,
    loss::{Missing, PositionFile},
    managers_file::Manager,
    notices::QueuedNotice,
    papers,
    summary::SaleSummary,
    warnings::DiskReading,
};

/// The version that is written. Every earlier one is read, and data of a later one is refused untouched.
pub const FORMAT_VERSION: u8 = 3;

/// A value that is stored in binary, behind a version byte.
pub trait Versioned: Sized {
    fn encode_into(&self, bytes: &mut Vec<u8>);

    /// Decodes one value from the front of `bytes`, and moves `bytes` past it.
    fn decode_next(version: u8, bytes: &mut &[u8]) -> Option<Self>;
}

/// A value that waits in a queue, or lies beside the logs. It has no version byte, so each version must read those before.
pub trait Queued: Sized {
    fn to_stored(&self) -> String;

    fn from_stored(json: &[u8]) -> serde_json::Result<Self>;
}

macro_rules! versioned {
    ($live:ty: writes $written:ty, reads $($($version:literal)|+ as $read:ty),*) => {
        impl Versioned for $live {
            fn encode_into(&self, bytes: &mut Vec<u8>) {
                codec::encode_into(&<$written>::from_live(self), bytes);
            }

            fn decode_next(version: u8, bytes: &mut &[u8]) -> Option<Self> {
                match version {
                    $($($version)|+ => codec::decode_next::<$read>(bytes).ok().map(IntoLive::into_live),)*
                    _ => None,
                }
            }
        }
    };
}

versioned!(LotRecord: writes v3::LotRecord, reads 1 as v1::LotRecord, 2 | 3 as v3::LotRecord);
versioned!(SaleRecord: writes Json<v3::SaleRecord>, reads 1 as Json<v1::SaleRecord>, 2 | 3 as Json<v3::SaleRecord>);
versioned!(SaleSummary: writes Json<v3::SaleSummary>, reads 1 as Json<v1::SaleSummary>, 2 | 3 as Json<v3::SaleSummary>);
versioned!(ClientRecord: writes Json<v3::ClientRecord>, reads 2 | 3 as Json<v3::ClientRecord>);
versioned!(HouseRecord: writes Json<v3::HouseRecord>, reads 2 | 3 as Json<v3::HouseRecord>);
versioned!(ConsignmentRecord: writes Json<v3::ConsignmentRecord>, reads 3 as Json<v3::ConsignmentRecord>);

macro_rules! queued {
    ($live:ty: $stored:ty) => {
        impl Queued for $live {
            fn to_stored(&self) -> String {
                codec::to_json(&<$stored>::from_live(self))
            }

            fn from_stored(json: &[u8]) -> serde_json::Result<Self> {
                serde_json::from_slice::<$stored>(json).map(IntoLive::into_live)
            }
        }
    };
}

queued!(Message: v3::Message);
queued!(Job: v3::Job);
queued!(Details: v3::Details);
queued!(Paid: v3::Paid);
queued!(Enquiry: v3::Enquiry);
queued!(QueuedNotice: v3::QueuedNotice);
queued!(Grant: v2::Grant);
queued!((ClientId, Newcomer): (ClientId, v2::Newcomer));
queued!(papers::Request: v3::PaperRequest);
queued!((WarningKind, StaffId): (v3::WarningKind, StaffId));
queued!(Mailed: v3::Mailed);
queued!(DiskReading: v3::DiskReading);
queued!(BackupProblem: v3::BackupProblem);
queued!(NodeInfo: v2::NodeInfo);
queued!(Missing: v2::Missing);
queued!(PositionFile: v2::PositionFile);
queued!(OrderFailure: v2::OrderFailure);
queued!(CertificateNote: v3::CertificateNote);
queued!(Vec<Manager>: Vec<v3::Manager>);

/// A value that is stored whole as JSON inside the binary encoding.
#[derive(serde::Serialize, serde::Deserialize)]
#[serde(transparent, bound(deserialize = "S: serde::de::DeserializeOwned"))]
struct Json<S>(AsJson<S>);

impl<S: IntoLive> IntoLive for Json<S> {
    type Live = S::Live;

    fn into_live(self) -> S::Live {
        S::into_live(*self.0.0)
    }
}

impl<S: FromLive> FromLive for Json<S> {
    fn from_live(live: &S::Live) -> Self {
        Self(S::from_live(live).into())
    }
}
