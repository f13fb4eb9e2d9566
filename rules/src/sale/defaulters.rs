//! A buyer who does not pay. One commit sends every cancellation and the block, so that none can be left undone.

use foldhash::HashMap;
use gavel_proto::{
    Code, LotNumber, Paddle, Refusal,
    account::Paid,
    action::{LotAction, LotInstruction, SaleAction, SaleInstruction},
    notice::{Notice, Recipient, Topic},
    process::ClientOrder,
};

use super::{Sale, SaleFact, SaleHandler};
use crate::message::Message;

impl Sale {
    /// The buyer's lots that are not paid for in full, in running order. `paid` is by the documents' places in the books.
    pub fn unpaid_lots(&self, buyer: Paddle, paid: &HashMap<usize, Paid>) -> Vec<LotNumber> {
        let is_theirs = |lot: &&LotNumber| self.sold(lot).is_some_and(|(paddle, _)| paddle == buyer);
        self.catalogue.order().iter().filter(is_theirs).filter(|lot| !self.is_paid_for(lot, paid)).cloned().collect()
    }

    pub fn is_paid_for(&self, lot: &LotNumber, paid: &HashMap<usize, Paid>) -> bool {
        let is_paid =
            |index| paid.get(&index).is_some_and(|paid| self.books.documents()[index].outstanding(paid).is_zero());
        self.books.invoice_of(lot).is_some_and(is_paid)
    }

    /// It was sold, and its sale was cancelled.
    pub fn has_fallen_through(&self, lot: &LotNumber) -> bool {
        self.fallen_through.contains(lot)
    }
}

impl SaleHandler<'_> {
    pub(super) fn default(&mut self, instruction: SaleInstruction, lots: Vec<LotNumber>) -> Result<(), Refusal> {
        if let Some(answer) = self.sale.earlier_answer(&instruction) {
            return answer;
        }
        let SaleInstruction { actor, id, action: SaleAction::Default { paddle } } = &instruction else {
            return self.act(instruction);
        };
        let unknown = || Refusal::conflict(Code::UnknownPaddle, format!("nobody in this sale has paddle {paddle}"));
        let client = self.sale.register.holder(*paddle).ok_or_else(unknown)?.client().cloned();
        let still_theirs = lots.into_iter().filter_map(|lot| {
            let result = self.sale.results.get(&lot).filter(|it| it.sold.is_some_and(|(buyer, _)| buyer == *paddle))?;
            Some((lot, result.seq))
        });
        let still_theirs: Vec<(LotNumber, u64)> = still_theirs.collect();
        if still_theirs.is_empty() {
            let message = format!("paddle {paddle} has no lot that is both unpaid and uncollected");
            return Err(Refusal::conflict(Code::NothingOwed, message));
        }
        for (lot, seq) in still_theirs {
            let cancellation = LotInstruction::new(actor.clone(), id.part(&lot), Some(seq), LotAction::CancelSale {});
            self.order_action(lot, cancellation, false);
        }
        if let Some(client) = client.filter(|_| !self.sale.terms.rehearsal) {
            let partition = self.partitions.of_client(&client);
            let block = Message::FromProcess { client, order: ClientOrder::Block, by: actor.clone() };
            self.effects.messages.push((partition, block));
        }
        self.record(SaleFact::Acted { instruction, refusal: None });
        Ok(())
    }

    pub(super) fn tell_seller_of_cancellation(&mut self, lot: &LotNumber) {
        let Some(entry) = self.sale.catalogue.get(lot).filter(|_| !self.sale.terms.rehearsal) else { return };
        if let Some(code) = &entry.seller {
            let topic =
                Topic::SaleCancelled { sale: self.sale.id.clone(), lot: lot.clone(), title: entry.title.clone() };
            self.effects.notices.push(Notice::new(Recipient::Seller(code.clone()), topic, self.now));
        }
    }
}
