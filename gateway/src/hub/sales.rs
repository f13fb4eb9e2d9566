//! The sales that this gateway follows, and who is in each.

use foldhash::HashMap;
use gavel_proto::{
    BidderKey, LotKey, LotNumber, Refusal, SaleId, Timestamp,
    link::{Command, LotChange},
    roster::Partition,
};
use gavel_rules::sale::{BookFact, Sale, SaleFact};
use gavel_store::{LogName, folded::FoldedSale};

use super::{
    Hub,
    fan_out::{Stale, State},
    socket::{Notice, SocketId},
};

/// A sale leaves memory after this long without a socket or a request. It outlasts any request's timeout.
const UNUSED_MS: u64 = 60_000;

pub type FollowedSales = HashMap<SaleId, FollowedSale>;

pub struct FollowedSale {
    pub folded: FoldedSale,
    /// False until the follower has read its log to the end once.
    pub is_caught_up: bool,
    pub used_at: Timestamp,
    pub bidders: HashMap<BidderKey, Vec<SocketId>>,
    /// Lots that have had a bid since the sale last changed, which saves a hash for each further one.
    routes: HashMap<LotNumber, Partition>,
}

/// Attaches the bidder's paddle, approval and limit as they are now.
pub fn stamp(sales: &FollowedSales, command: &mut Command) {
    let register = |sale: &SaleId| sales.get(sale)?.folded.sale.as_ref().map(Sale::register);
    match command {
        Command::Bid(key, bid) => {
            bid.entrant = register(&key.sale).and_then(|it| it.get(bid.bidder)).map(|it| it.entrant())
        }
        Command::Lot(key, instruction) => {
            let holder = instruction.action.paddle().and_then(|paddle| register(&key.sale)?.holder(paddle));
            instruction.0.entrant = holder.map(|bidder| bidder.entrant());
        }
        Command::Sale(..) => {}
    }
}

impl Hub {
    /// The state of a followed sale, which this counts as a use.
    pub fn folded(&mut self, id: &SaleId) -> Option<&FoldedSale> {
        let followed = self.sales.get_mut(id).filter(|followed| followed.is_caught_up)?;
        followed.used_at = self.clock.now();
        Some(&followed.folded)
    }

    /// Lots know nothing of their sale's seal, so gateways keep bids and actions from them.
    pub fn require_unsealed(&self, id: &SaleId) -> Result<(), Refusal> {
        self.sale(id).map_or(Ok(()), Sale::require_unsealed)
    }

    pub fn is_following(&self, id: &SaleId) -> bool {
        self.sales.contains_key(id)
    }

    pub fn start_following(&mut self, id: SaleId, folded: FoldedSale) {
        let (bidders, routes) = Default::default();
        let followed = FollowedSale { folded, is_caught_up: false, used_at: self.clock.now(), bidders, routes };
        self.sales.entry(id).or_insert(followed);
    }

    /// The followed sales whose log must be read, each with the block to begin at.
    pub fn behind(&self, changed: &[SaleId]) -> Vec<(SaleId, usize)> {
        let behind = self.sales.iter().filter(|(id, followed)| !followed.is_caught_up || changed.contains(id));
        behind.map(|(id, followed)| (id.clone(), followed.folded.cursor.blocks)).collect()
    }

    /// Applies the block at that place in a sale's log, and tells the sale's sockets what it means for them.
    pub fn apply_block(&mut self, id: &SaleId, place: usize, block: &[u8]) {
        let Some(followed) = self.sales.get_mut(id).filter(|followed| followed.folded.cursor.blocks == place) else {
            return;
        };
        let records = followed.folded.apply_block(id, block);
        followed.routes = HashMap::default();
        let Some(sale) = &followed.folded.sale else { return };
        self.fan_out.show(&LogName::Sale(id.clone()), State::Sale(sale.view().clone()), self.turn_began);
        let issued = records.iter().filter_map(|record| match &record.fact {
            SaleFact::Books(BookFact::Issued { document, numbered, .. }) => {
                Some((sale.books().documents()[*document].draft.buyer.id.key(), numbered.number.clone()))
            }
            _ => None,
        });
        for (buyer, number) in issued.collect::<Vec<_>>() {
            self.note(id, buyer, || Notice::Invoice(number.clone()));
        }
    }

    pub fn caught_up(&mut self, id: &SaleId, blocks: usize) {
        if let Some(followed) = self.sales.get_mut(id).filter(|followed| followed.folded.cursor.blocks == blocks) {
            followed.is_caught_up = true;
        }
    }

    pub(super) fn lot_changed(&mut self, LotChange { key, view, concerns }: LotChange) {
        for paddle in concerns {
            if let Some(bidder) = self.sale(&key.sale).and_then(|sale| sale.register().holder(paddle)) {
                let note = || Notice::Standing { lot: key.lot.clone(), seq: view.seq, status: view.standing(paddle) };
                self.note(&key.sale, bidder.id.key(), note);
            }
        }
        self.fan_out.show(&LogName::Lot(key), State::Lot(view), self.turn_began);
    }

    /// `None` unless the lot is in a sale that has been opened.
    pub(super) fn partition_for_bids(&mut self, LotKey { sale: id, lot }: &LotKey) -> Option<Partition> {
        let followed = self.sales.get_mut(id)?;
        followed.routes.get(lot).copied().or_else(|| {
            let sale =
                followed.folded.sale.as_ref().filter(|it| !it.is_draft() && it.catalogue().get(lot).is_some())?;
            Some(*followed.routes.entry(lot.clone()).or_insert(self.partitions.of_lot(id, sale.terms().format, lot)))
        })
    }

    pub(super) fn sale(&self, id: &SaleId) -> Option<&Sale> {
        self.sales.get(id)?.folded.sale.as_ref()
    }

    pub(super) fn forget_unused_sales(&mut self) {
        self.sales.retain(|_, followed| self.now.ms_since(followed.used_at) < UNUSED_MS);
    }

    /// Leaves a message for each of a bidder's sockets. A standing replaces an unsent one for the same lot.
    fn note(&mut self, sale: &SaleId, bidder: BidderKey, note: impl Fn() -> Notice) {
        for &id in self.sales.get(sale).and_then(|followed| followed.bidders.get(&bidder)).into_iter().flatten() {
            let (notices, note) = (&mut self.sockets[id.place as usize].notices, note());
            if notices.is_empty() {
                self.fan_out.queue(Stale::Notices(id), self.turn_began);
            }
            if let Notice::Standing { lot, .. } = &note {
                notices.retain(|unsent| !matches!(unsent, Notice::Standing { lot: other, .. } if other == lot));
            }
            notices.push(note);
        }
    }
}
