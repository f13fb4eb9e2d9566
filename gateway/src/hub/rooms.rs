//! The sales that this gateway follows, and who is in each.

use foldhash::HashMap;
use gavel_proto::{
    BidderKey, LotKey, LotNumber, Refusal, SaleId, Timestamp,
    link::{Command, LotChange},
    roster::Partition,
};
use gavel_rules::sale::{BookFact, Sale, SaleFact};
use gavel_store::{LogName, ledger::SaleLedger};

use super::{
    Hub,
    screens::{Stale, State},
    socket::{Note, SocketId},
};

/// A sale leaves memory after this long without a socket or a request. It outlasts any request's patience.
const UNUSED_MS: u64 = 60_000;

pub type Rooms = HashMap<SaleId, Room>;

pub struct Room {
    pub ledger: SaleLedger,
    /// False until the follower has read its log to the end once.
    pub is_caught_up: bool,
    pub used_at: Timestamp,
    pub bidders: HashMap<BidderKey, Vec<SocketId>>,
    /// Lots that have had a bid since the sale last changed, which saves a hash for each further one.
    routes: HashMap<LotNumber, Partition>,
}

/// Attaches the bidder's paddle, approval and limit as they are now.
pub fn stamp(rooms: &Rooms, command: &mut Command) {
    let register = |sale: &SaleId| rooms.get(sale)?.ledger.sale.as_ref().map(Sale::register);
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
    /// The ledger of a followed sale, which this counts as a use.
    pub fn ledger(&mut self, id: &SaleId) -> Option<&SaleLedger> {
        let room = self.rooms.get_mut(id).filter(|room| room.is_caught_up)?;
        room.used_at = self.clock.now();
        Some(&room.ledger)
    }

    /// Lots know nothing of their sale's seal, so gateways keep bids and actions from them.
    pub fn require_unsealed(&self, id: &SaleId) -> Result<(), Refusal> {
        self.sale(id).map_or(Ok(()), Sale::require_unsealed)
    }

    pub fn is_following(&self, id: &SaleId) -> bool {
        self.rooms.contains_key(id)
    }

    pub fn start_following(&mut self, id: SaleId, ledger: SaleLedger) {
        let (bidders, routes) = Default::default();
        let room = Room { ledger, is_caught_up: false, used_at: self.clock.now(), bidders, routes };
        self.rooms.entry(id).or_insert(room);
    }

    /// The followed sales whose log must be read, each with the block to begin at.
    pub fn behind(&self, changed: &[SaleId]) -> Vec<(SaleId, usize)> {
        let behind = self.rooms.iter().filter(|(id, room)| !room.is_caught_up || changed.contains(id));
        behind.map(|(id, room)| (id.clone(), room.ledger.cursor.blocks)).collect()
    }

    /// Applies the block at that place in a sale's log, and tells the sale's sockets what it means for them.
    pub fn absorb(&mut self, id: &SaleId, place: usize, block: &[u8]) {
        let Some(room) = self.rooms.get_mut(id).filter(|room| room.ledger.cursor.blocks == place) else { return };
        let records = room.ledger.absorb(id, block);
        room.routes = HashMap::default();
        let Some(sale) = &room.ledger.sale else { return };
        self.screens.show(&LogName::Sale(id.clone()), State::Sale(sale.view().clone()), self.turn_began);
        let issued = records.iter().filter_map(|record| match &record.fact {
            SaleFact::Books(BookFact::Issued { document, numbered, .. }) => {
                Some((sale.books().documents()[*document].draft.buyer.id.key(), numbered.number.clone()))
            }
            _ => None,
        });
        for (buyer, number) in issued.collect::<Vec<_>>() {
            self.note(id, buyer, || Note::Invoice(number.clone()));
        }
    }

    pub fn caught_up(&mut self, id: &SaleId, blocks: usize) {
        if let Some(room) = self.rooms.get_mut(id).filter(|room| room.ledger.cursor.blocks == blocks) {
            room.is_caught_up = true;
        }
    }

    pub(super) fn lot_changed(&mut self, LotChange { key, view, concerns }: LotChange) {
        for paddle in concerns {
            if let Some(bidder) = self.sale(&key.sale).and_then(|sale| sale.register().holder(paddle)) {
                let note = || Note::Standing { lot: key.lot.clone(), seq: view.seq, status: view.standing(paddle) };
                self.note(&key.sale, bidder.id.key(), note);
            }
        }
        self.screens.show(&LogName::Lot(key), State::Lot(view), self.turn_began);
    }

    /// `None` unless the lot is in a sale that has been opened.
    pub(super) fn partition_for_bids(&mut self, LotKey { sale: id, lot }: &LotKey) -> Option<Partition> {
        let room = self.rooms.get_mut(id)?;
        room.routes.get(lot).copied().or_else(|| {
            let sale = room.ledger.sale.as_ref().filter(|it| !it.is_draft() && it.catalogue().get(lot).is_some())?;
            Some(*room.routes.entry(lot.clone()).or_insert(self.partitions.of_lot(id, sale.terms().format, lot)))
        })
    }

    pub(super) fn sale(&self, id: &SaleId) -> Option<&Sale> {
        self.rooms.get(id)?.ledger.sale.as_ref()
    }

    pub(super) fn forget_unused_sales(&mut self) {
        self.rooms.retain(|_, room| self.now.ms_since(room.used_at) < UNUSED_MS);
    }

    /// Leaves a message for each of a bidder's sockets. A standing replaces an unsent one for the same lot.
    fn note(&mut self, sale: &SaleId, bidder: BidderKey, note: impl Fn() -> Note) {
        for &id in self.rooms.get(sale).and_then(|room| room.bidders.get(&bidder)).into_iter().flatten() {
            let (notes, note) = (&mut self.sockets[id.place as usize].notes, note());
            if notes.is_empty() {
                self.screens.queue(Stale::Notes(id), self.turn_began);
            }
            if let Note::Standing { lot, .. } = &note {
                notes.retain(|unsent| !matches!(unsent, Note::Standing { lot: other, .. } if other == lot));
            }
            notes.push(note);
        }
    }
}
