//! What the API allows one request. The manual states each limit.

pub use gavel_server::limits::SMALL_BODY_BYTES;

pub const BIDDERS_BODY_BYTES: usize = 16 << 20;
pub const BIDDERS_IN_A_REQUEST: usize = 20_000;
pub const CATALOGUE_BODY_BYTES: usize = 64 << 20;
pub const ABSENTEE_BIDS_IN_A_REQUEST: usize = 2_000;
pub const PHOTOGRAPH_BYTES: usize = 40 << 20;
/// Of the photographs that were lately asked for, in each gateway's memory.
pub const HOT_PHOTOGRAPH_BYTES: u64 = 64 << 20;

pub const CLIENTS_BODY_BYTES: usize = 64 << 20;
pub const CLIENTS_IN_A_REQUEST: usize = 200_000;
pub const SETTINGS_BODY_BYTES: usize = 1 << 20;
pub const BANK_BODY_BYTES: usize = 16 << 20;
pub const BANK_LINES_IN_A_REQUEST: usize = 20_000;
/// A JSON body is counted before it is read: the items of any one list, and its values at every depth.
pub const JSON_LIST_ITEMS: usize = 200_000;
pub const JSON_VALUES: usize = 5_000_000;

pub const CONSIGNMENT_BODY_BYTES: usize = 16 << 20;
pub const ITEMS_IN_AN_IMPORT: usize = 100_000;
pub const ENQUIRY_BODY_BYTES: usize = 8 << 20;
/// For each gateway.
pub const ENQUIRIES_IN_A_MINUTE: u32 = 60;
pub const ENQUIRIES_FROM_AN_ADDRESS_IN_A_MINUTE: u32 = 5;
