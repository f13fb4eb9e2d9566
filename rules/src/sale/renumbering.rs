//! Numbering a draft's lots in their running order.

use std::sync::Arc;

use gavel_proto::{Code, LotNumber, Refusal, action::Actor};

use super::{Sale, SaleFact, SaleHandler};

impl SaleHandler<'_> {
    pub(super) fn number_lots(&mut self, from: u32, by: &Actor) -> Result<(), Refusal> {
        if !self.sale.is_draft() {
            return Err(Refusal::conflict(Code::SaleOpen, "only a draft's lots can be numbered"));
        }
        // A result, and a client's list of watched lots, name a lot by its number.
        if !self.sale.results.is_empty() || !self.sale.watchers.is_empty() {
            let message = "while the sale was open a lot closed, or clients watched one, so the numbers must stay";
            return Err(Refusal::conflict(Code::WasOpen, message));
        }
        self.tell_stock_of_numbers(&self.sale.numbers_from(from), by);
        self.record(SaleFact::Numbered { from });
        Ok(())
    }
}

impl Sale {
    pub(super) fn renumber(&mut self, from: u32) {
        let numbers = self.numbers_from(from);
        let moved = |((lot, paddle), cover)| Some(((numbers[self.catalogue.place_of(&lot)?].clone(), paddle), cover));
        self.telephones = std::mem::take(&mut self.telephones).into_iter().filter_map(moved).collect();
        Arc::make_mut(&mut self.catalogue).renumber(numbers);
        self.revision += 1;
    }

    fn numbers_from(&self, from: u32) -> Vec<LotNumber> {
        let numbers = (u64::from(from)..).take(self.catalogue.order().len());
        numbers.map(|number| number.to_string().parse().expect("ten digits are a lot number")).collect()
    }
}
