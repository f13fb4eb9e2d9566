//! What a sale tells its buyers' accounts of their documents.

use gavel_proto::{
    ClientId,
    account::{Bill, Bills, Format1Payment, Issue, rehearsal_account},
    action::Actor,
    document::{Buyer, Line},
};

use super::{Sale, SaleHandler};
use crate::{
    account::{AccountMessage, postings},
    message::Message,
};

impl Sale {
    /// `None` for a bidder of format 1 who has not become a client yet, whose documents are posted when they do.
    pub fn account_of(&self, buyer: &Buyer) -> Option<ClientId> {
        if self.terms.rehearsal {
            return Some(rehearsal_account(&self.id, buyer.id.as_str(), false));
        }
        self.register.holder(buyer.paddle)?.client().cloned()
    }

    /// For documents of one buyer. A credit note brings its invoice, which the account may not have heard of.
    pub fn bills(&self, documents: &[usize]) -> Bills {
        let with_invoice = |&index: &usize| self.books.documents()[index].credits.into_iter().chain([index]);
        let bills = documents.iter().flat_map(with_invoice).map(|index| self.bill(index)).collect();
        Bills { sale: self.id.clone(), currency: self.terms.currency.clone(), is_held: self.ended_in_format_1(), bills }
    }

    fn bill(&self, index: usize) -> Bill {
        let document = &self.books.documents()[index];
        let draft = &document.draft;
        let numbered = if document.rendered.is_some() { document.numbered.clone() } else { None };
        let to_collect: &[Line] = if self.was_collected_in_format_1(index) { &[] } else { &draft.lines };
        Bill {
            index,
            kind: draft.kind,
            drafted_at: document.drafted_at,
            total: draft.grand_total(),
            credits: document.credits,
            lots: to_collect.iter().map(|line| line.lot.clone()).collect(),
            items: to_collect
                .iter()
                .filter_map(|line| self.catalogue.get(&line.lot))
                .flat_map(|entry| entry.items.iter().map(|item| (entry.lot.clone(), *item)))
                .collect(),
            issue: numbered.map(|numbered| Issue {
                date: numbered.issued_at.date_in(&draft.time_zone),
                numbered,
                postings: postings::of_document(draft),
            }),
            format_1_payment: self.books.format_1_payment(index).cloned().map(|(amount, payment)| Format1Payment {
                amount,
                date: payment.paid_at.date_in(&draft.time_zone),
                payment,
            }),
        }
    }
}

impl SaleHandler<'_> {
    /// One handler's documents for one account go together, so that a credit note arrives with its replacement.
    pub(super) fn tell_account(&mut self, index: usize) {
        let Some(client) = self.sale.account_of(&self.sale.books.documents()[index].draft.buyer) else { return };
        let mut bills = self.sale.bills(&[index]);
        if let Some((_, Message::ToAccount { client: last, news: AccountMessage::Bills(earlier), .. })) =
            self.effects.messages.last_mut()
            && *last == client
        {
            return earlier.bills.append(&mut bills.bills);
        }
        let partition = self.partitions.of_client(&client);
        self.effects
            .messages
            .push((partition, Message::ToAccount { client, news: AccountMessage::Bills(bills), by: Actor::Sale }));
    }
}
