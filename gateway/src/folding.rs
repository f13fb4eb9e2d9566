//! Makes a sale's next snapshot, away from the loop. Two copies take turns, so a change costs twice its records and
//! not a copy of the sale, unless a slow request still reads the older one.

use std::sync::Arc;

use gavel_proto::{BidderKey, SaleId};
use gavel_rules::sale::{BookFact, SaleFact, SaleRecord};
use gavel_store::folded::FoldedSale;

/// The snapshot before the current one.
pub struct Spare {
    folded: Arc<FoldedSale>,
    /// What brings it up to this many blocks.
    missed: (Vec<SaleRecord>, usize),
}

pub struct Advance {
    pub folded: Arc<FoldedSale>,
    pub spare: Option<Spare>,
    /// The buyer and number of each document that was issued on the way.
    pub issued: Vec<(BidderKey, String)>,
}

pub fn advance(id: &SaleId, current: Arc<FoldedSale>, spare: Option<Spare>, blocks: Vec<Vec<u8>>) -> Advance {
    let mut next = spare.and_then(|spare| spare.catch_up(&current)).unwrap_or_else(|| FoldedSale::clone(&current));
    let records: Vec<SaleRecord> = blocks.iter().flat_map(|block| next.apply_block(id, block)).collect();
    let issued = records.iter().filter_map(|record| match &record.fact {
        SaleFact::Books(BookFact::Issued { document, numbered, .. }) => {
            Some((next.sale.as_ref()?.books().documents()[*document].draft.buyer.id.key(), numbered.number.clone()))
        }
        _ => None,
    });
    let issued = issued.collect();
    let spare = next.sale.is_some().then_some(Spare { folded: current, missed: (records, next.cursor.blocks) });
    Advance { folded: Arc::new(next), spare, issued }
}

impl Spare {
    fn catch_up(self, current: &FoldedSale) -> Option<FoldedSale> {
        let Self { folded, missed: (records, blocks) } = self;
        let mut sale = Arc::into_inner(folded).filter(|_| blocks == current.cursor.blocks)?.sale?;
        records.iter().for_each(|record| sale.apply(record));
        Some(FoldedSale { cursor: current.cursor, sale: Some(sale), damage: None })
    }
}
