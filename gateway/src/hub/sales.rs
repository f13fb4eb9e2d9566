//! The sales that this gateway follows, and who is in each.

use std::sync::{Arc, atomic::Ordering};

use arc_swap::ArcSwap;
use foldhash::HashMap;
use gavel_proto::{
    BidderKey, LotKey, LotNumber, Refusal, SaleId, Timestamp,
    link::{Command, LotChange},
    roster::Partition,
};
use gavel_rules::sale::Sale;
use gavel_store::{LogName, folded::FoldedSale};

use super::{
    Connection, Hub,
    fan_out::{Stale, State},
    ranks::HouseScreens,
    socket::{Notice, SocketId},
};
use crate::{
    folding::{Advance, Spare},
    published::PublishedSale,
};

/// A sale leaves memory after this long without a socket or a request. It outlasts any request's timeout.
const UNUSED_MS: u64 = 60_000;
/// Archived sales leave much sooner once there are this many, so that a crawler cannot load them all at once.
const ARCHIVED_SALES: usize = 16;
const CROWDED_UNUSED_MS: u64 = 2_000;

pub type FollowedSales = HashMap<SaleId, FollowedSale>;

pub struct FollowedSale {
    pub folded: Arc<FoldedSale>,
    spare: Option<Spare>,
    published: Arc<PublishedSale>,
    pub used_at: Timestamp,
    pub bidders: HashMap<BidderKey, Vec<SocketId>>,
    pub house_screens: HouseScreens,
    /// Lots that have had a bid in this revision of the sale, which saves a hash for each further one.
    routes: HashMap<LotNumber, Partition>,
}

impl FollowedSale {
    fn is_caught_up(&self) -> bool {
        self.published.is_caught_up.load(Ordering::Acquire)
    }

    fn is_sealed(&self) -> bool {
        self.folded.sale.as_ref().is_some_and(Sale::is_sealed)
    }
}

/// Attaches the bidder's paddle, approval and limit as they are now.
pub fn stamp(sales: &FollowedSales, command: &mut Command) {
    let sale = |id: &SaleId| sales.get(id)?.folded.sale.as_ref();
    match command {
        Command::Bid(key, bid) => bid.entrant = sale(&key.sale).and_then(|sale| sale.entrant(&key.lot, bid.bidder)),
        Command::Lot(key, instruction) => {
            instruction.0.entrant = None;
            sale(&key.sale).inspect(|sale| sale.attach_to(&key.lot, &mut instruction.0));
        }
        Command::Sale(..) | Command::Client(..) | Command::House(..) | Command::Consignment(..) => {}
    }
}

impl<C: Connection> Hub<C> {
    pub fn folded(&self, id: &SaleId) -> Option<&Arc<FoldedSale>> {
        self.sales.get(id).map(|followed| &followed.folded)
    }

    pub fn take_spare(&mut self, id: &SaleId) -> Option<Spare> {
        self.sales.get_mut(id)?.spare.take()
    }

    /// Whether a socket could join the sale now. This counts as a use of it.
    pub(super) fn can_serve(&mut self, id: &SaleId) -> bool {
        let Some(followed) = self.sales.get_mut(id) else { return false };
        followed.used_at = self.now;
        followed.is_caught_up() && followed.folded.sale.is_some()
    }

    /// Lots know nothing of their sale's seal, so gateways keep bids and actions from them.
    pub fn require_unsealed(&self, id: &SaleId) -> Result<(), Refusal> {
        self.sale(id).map_or(Ok(()), Sale::require_unsealed)
    }

    pub fn start_following(&mut self, id: SaleId, folded: Arc<FoldedSale>) {
        let published = Arc::new(PublishedSale {
            snapshot: ArcSwap::new(folded.clone()),
            is_caught_up: false.into(),
            was_read: false.into(),
        });
        let followed = FollowedSale {
            folded,
            spare: None,
            published,
            used_at: self.now,
            bidders: HashMap::default(),
            house_screens: HouseScreens::default(),
            routes: HashMap::default(),
        };
        self.sales.entry(id).or_insert(followed);
        self.publish_sales();
    }

    /// The followed sales whose log must be read.
    pub fn behind(&self, changed: &[SaleId]) -> Vec<SaleId> {
        let behind = self.sales.iter().filter(|(id, followed)| !followed.is_caught_up() || changed.contains(id));
        behind.map(|(id, _)| id.clone()).collect()
    }

    /// Takes up a later state of a sale, and tells the sale's sockets what it means for them.
    pub fn advance(&mut self, id: &SaleId, advance: Advance) {
        let is_behind = |followed: &&mut FollowedSale| followed.folded.cursor.blocks < advance.folded.cursor.blocks;
        let Some(followed) = self.sales.get_mut(id).filter(is_behind) else { return (self.discard)(Box::new(advance)) };
        let Advance { folded, spare, issued } = advance;
        if folded.sale.as_ref().map(Sale::revision) != followed.folded.sale.as_ref().map(Sale::revision) {
            followed.routes = HashMap::default();
        }
        followed.published.snapshot.store(folded.clone());
        let replaced = (std::mem::replace(&mut followed.folded, folded), std::mem::replace(&mut followed.spare, spare));
        if followed.spare.is_none() || replaced.1.is_some() {
            (self.discard)(Box::new(replaced));
        }
        let Some(sale) = &followed.folded.sale else { return };
        self.fan_out.show(
            &LogName::Sale(id.clone()),
            State::Sale(sale.view().clone(), sale.revision()),
            self.turn_began,
        );
        for (buyer, number) in issued {
            self.note(id, buyer, || Notice::Invoice(number.clone()));
        }
    }

    pub fn caught_up(&mut self, id: &SaleId, blocks: usize) {
        if let Some(followed) = self.sales.get(id).filter(|followed| followed.folded.cursor.blocks == blocks) {
            followed.published.is_caught_up.store(true, Ordering::Release);
        }
    }

    pub(super) fn lot_changed(&mut self, LotChange { key, view, concerns }: LotChange) {
        let name = LogName::Lot(key.clone());
        for (paddle, status) in concerns {
            let holder = self.sale(&key.sale).and_then(|sale| sale.register().holder(paddle));
            if let Some(bidder) = holder.map(|bidder| bidder.id.key()) {
                self.note(&key.sale, bidder, || Notice::Standing { lot: key.lot.clone(), seq: view.seq, status });
                self.hurry_standing(&key, &name, bidder);
            }
        }
        self.fan_out.show(&name, State::Lot(view), self.turn_began);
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
        let now = self.now;
        let is_crowded = self.sales.values().filter(|it| it.is_sealed()).count() > ARCHIVED_SALES;
        self.forget_sales(|followed| {
            if followed.published.was_read.swap(false, Ordering::Relaxed) {
                followed.used_at = now;
            }
            let longest_ms = if is_crowded && followed.is_sealed() { CROWDED_UNUSED_MS } else { UNUSED_MS };
            now.ms_since(followed.used_at) >= longest_ms
        });
    }

    pub(super) fn forget_sales(&mut self, mut is_chosen: impl FnMut(&mut FollowedSale) -> bool) {
        let forgotten: Vec<_> = self.sales.extract_if(|_, followed| is_chosen(followed)).collect();
        if !forgotten.is_empty() {
            self.publish_sales();
            (self.discard)(Box::new(forgotten));
        }
    }

    fn publish_sales(&self) {
        let sales = self.sales.iter().map(|(id, followed)| (id.clone(), followed.published.clone()));
        self.published.sales.store(Arc::new(sales.collect()));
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
