//! What the API allows one request. `docs/limits.md` states each.

use std::time::Duration;

pub const BODY_TIMEOUT: Duration = Duration::from_secs(60);
pub const SMALL_BODY_BYTES: usize = 64 << 10;
pub const BIDDERS_BODY_BYTES: usize = 16 << 20;
pub const BIDDERS_IN_A_REQUEST: usize = 20_000;
pub const CATALOGUE_BODY_BYTES: usize = 64 << 20;
pub const ABSENTEE_BIDS_IN_A_REQUEST: usize = 2_000;
pub const PHOTOGRAPH_BYTES: usize = 40 << 20;
/// Imports and exports beyond this many wait for their turn.
pub const HEAVY_REQUESTS: usize = 2;
/// A large request goes to its sale's owner in slices of about this size, so that bids pass between them.
pub const SLICE_BYTES: usize = 64 << 10;
pub const PAGE_ITEMS: usize = 200;
pub const MOST_PAGE_ITEMS: usize = 1_000;
