//! What a lot's owner is told of the bidder, with each bid and action.

use gavel_proto::{
    BidderKey, LotNumber,
    action::{LotAction, LotInstruction},
    bidder::{Bidder, Entrant},
};

use super::Sale;

impl Sale {
    /// `None` unless the bidder is registered.
    #[inline]
    pub fn entrant(&self, lot: &LotNumber, bidder: BidderKey) -> Option<Entrant> {
        let entrant = self.register.get(bidder)?.entrant();
        Some(Entrant { is_seller: self.is_sold_by(lot, bidder), ..entrant })
    }

    pub fn attach_to(&self, lot: &LotNumber, instruction: &mut LotInstruction) {
        instruction.entrant = self.entrant_of_action(lot, &instruction.action);
        if matches!(instruction.action, LotAction::Hammer { .. }) {
            instruction.discretion = self.catalogue.get(lot).and_then(|entry| entry.discretion_percent);
        }
    }

    /// Only the lot's owner knows who leads. So a hammer that names nobody carries the seller, for it to compare.
    pub fn entrant_of_action(&self, lot: &LotNumber, action: &LotAction) -> Option<Entrant> {
        let bidder = match action.paddle() {
            Some(paddle) => self.register.holder(paddle)?,
            None if matches!(action, LotAction::Hammer { .. }) => self.seller_as_bidder(lot)?,
            None => return None,
        };
        self.entrant(lot, bidder.id.key())
    }

    fn seller_as_bidder(&self, lot: &LotNumber) -> Option<&Bidder> {
        let code = self.catalogue.get(lot)?.seller.as_ref()?;
        self.register.sellers_of(code).min_by_key(|bidder| (bidder.retired, bidder.paddle))
    }

    /// Few bidders sell, so most bids never look at the catalogue.
    #[inline]
    fn is_sold_by(&self, lot: &LotNumber, bidder: BidderKey) -> bool {
        let codes = self.register.seller_codes(bidder);
        !codes.is_empty()
            && self.catalogue.get(lot).and_then(|entry| entry.seller.as_ref()).is_some_and(|code| codes.contains(code))
    }
}
