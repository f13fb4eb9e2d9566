//! A sale as a whole.

pub mod archiving;
pub mod audit;
pub mod defaulters;
pub mod exports;
pub mod opening;

use gavel_proto::{Refusal, SaleId};
use gavel_rules::refusals::PublicRefusal;

pub fn unknown_sale(id: &SaleId) -> Refusal {
    PublicRefusal::UnknownSale(id).into()
}
