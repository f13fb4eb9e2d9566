//! Format 2. To change a stored type, declare it again here, with each type that contains it: a declaration takes the
//! place of the import.

use gavel_proto::{LotNumber, Timestamp};
use gavel_rules::sale as rules;

use super::convert::Shared;
pub use super::v1::*;

stored_structs! {
    SaleRecord = rules::SaleRecord { at: Timestamp, fact: SaleFact }
}

stored_enums! {
    SaleFact = rules::SaleFact {
        Terms(terms: Shared<Terms>),
        Staged { import: u64, offset: usize, entries: Vec<Shared<Entry>> },
        Adopted { import: u64, order: Option<Vec<LotNumber>> },
        Moved { lot: LotNumber, after: Option<LotNumber> },
        Registered(bidders: Vec<Shared<Bidder>>),
        Acted { instruction: SaleInstruction, refusal: Option<Refusal> },
        Ordered { partitions: usize, then: SaleState },
        Confirmed,
        Became(state: SaleState),
        Called(lot: Option<LotNumber>),
        Announced(text: Option<String>),
        Resulted { lot: LotNumber, result: LotResult },
        Books(fact: BookFact),
        Sealed,
        Deferred(lots: Vec<LotNumber>),
        Listed(count: usize),
    }
}
