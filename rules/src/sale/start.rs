//! Moving the start of a sale that is open, and telling its bidders.

use gavel_proto::{Code, Paddle, Refusal, job::Topic, sale::SaleState, terms::Terms};

use super::SaleHandler;
use crate::message::{Message, Order};

/// In one report. A batch takes only so many reports, so bids pass between the letters.
pub const BIDDERS_TOLD_AT_ONCE: usize = 16;

impl SaleHandler<'_> {
    /// A slip in a date would otherwise start the sale at once, and sell its lots to whoever had left a bid.
    pub(super) fn check_new_start(&self, terms: &Terms) -> Result<(), Refusal> {
        let own_start =
            |terms: &Terms| if terms.conduct(SaleState::Open).starts_by_itself { terms.starts_at } else { None };
        let start = own_start(terms);
        if start != own_start(&self.sale.terms) && start.is_some_and(|start| start <= self.now) {
            let message =
                "starts_at: that time has passed, so the sale would start at once; give a later one, or start it";
            return Err(Refusal::conflict(Code::StartsInThePast, message));
        }
        Ok(())
    }

    /// Only the lots know who has bid. They lie in the sale's own partition, since a timed sale has no start to move.
    pub(super) fn find_bidders_to_tell(&mut self) {
        let order = Order::FindBidders { booked: self.sale.telephones.keys().map(|&(_, paddle)| paddle).collect() };
        let message = Message::ToLots { sale: self.sale.id.clone(), order, confirm: false };
        self.effects.messages.push((self.partitions.of_sale(&self.sale.id), message));
    }

    pub(super) fn tell_of_new_start(&mut self, paddles: &[Paddle]) {
        let terms = self.sale.terms.clone();
        for &paddle in paddles {
            self.write(
                paddle,
                Topic::StartChanged { starts_at: terms.starts_at, time_zone: terms.time_zone.clone() },
                None,
            );
        }
    }
}
