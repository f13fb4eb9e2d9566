//! What staff may do to a lot.

mod bidding;
mod closing;
mod every_state;
mod mending;
mod repeats;
