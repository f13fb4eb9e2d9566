//! What a sale that began in format 1 must remember of it.

use foldhash::HashMap;
use gavel_proto::{
    BidderId, ClientId, LotNumber, Money,
    catalogue::Entry,
    sale::SaleState,
    statement::{SellerRates, StatementLine},
};

use super::Sale;
use crate::message::LotResult;

/// How a sale stood when its house left format 1.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct AtUpgrade {
    had_ended: bool,
    documents: usize,
    /// Only those that have changed since.
    results: HashMap<LotNumber, LotResult>,
}

impl Sale {
    /// Gives a bidder of format 1 their client, who is named beside the log.
    pub fn link(&mut self, bidder: &BidderId, client: &ClientId) {
        self.register.link(bidder.key(), client);
    }

    /// Call it after each block that format 1 wrote.
    pub fn note_format_1_block(&mut self) {
        self.format_1 = Some(AtUpgrade {
            had_ended: self.view.state == SaleState::Ended,
            documents: self.books.documents().len(),
            results: HashMap::default(),
        });
    }

    /// Format 1 had no payouts, refunds or part payments, so the sale counts as settled, and its balances are held.
    pub fn ended_in_format_1(&self) -> bool {
        self.format_1.as_ref().is_some_and(|old| old.had_ended)
    }

    /// As the house is taken to have paid it, if the sale ended in format 1, which knew only commission.
    pub fn settled_in_format_1(&self, entry: &Entry) -> Option<StatementLine> {
        let old = self.format_1.as_ref().filter(|old| old.had_ended)?;
        let result = old.results.get(&entry.lot).or(self.results.get(&entry.lot));
        let line = self.statement_line_at(entry, &SellerRates::default(), result);
        Some(StatementLine { fee: Money::ZERO, insurance: Money::ZERO, tax: Money::ZERO, ..line })
    }

    /// Format 1 did not record who collected lots, so those of a sale that had ended count as collected.
    pub(super) fn was_collected_in_format_1(&self, document: usize) -> bool {
        self.format_1.as_ref().is_some_and(|old| old.had_ended && document < old.documents)
    }

    /// Call it before the lot's result changes.
    pub(super) fn keep_format_1_result(&mut self, lot: &LotNumber) {
        if let Some(old) = &mut self.format_1
            && old.had_ended
            && let Some(&result) = self.results.get(lot)
        {
            old.results.entry(lot.clone()).or_insert(result);
        }
    }
}
