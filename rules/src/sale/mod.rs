//! A sale is the fold of its log: terms, catalogue, bidders, running order, results and the documents owed.

mod accounts;
mod bidders;
mod billing;
mod books;
mod catalogue;
mod defaulters;
mod entrants;
mod format_1;
mod handler;
mod mail;
mod objects;
mod recall;
mod record;
mod register;
mod renumbering;
mod review;
mod running;
mod seal;
mod sellers;
mod setup;
mod start;
mod stock;
mod telephones;
mod watchers;

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    sync::Arc,
};

use foldhash::{HashMap, HashSet};
use gavel_proto::{
    BidderKey, LotNumber, Money, Paddle, Refusal, SaleId, Timestamp,
    action::SaleInstruction,
    catalogue::Entry,
    client::Details,
    job::{Queue, Recipient},
    lot::LotState,
    sale::{SaleState, SaleView},
    terms::{Conduct, Format, Terms},
};

use self::watchers::Watchers;
pub use self::{
    books::{Books, Document, Mail, Trouble},
    catalogue::{Catalogue, Fault, MOST_CALLED_LOTS, MOST_TIMED_LOTS, Plan},
    handler::{Effects, SaleHandler},
    mail::{LOTS_IN_A_LETTER, RETRIES_IN_A_SLICE},
    objects::{Objects, Reoffered, frees_its_object, offered_elsewhere},
    recall::has_bids,
    record::{BookFact, RecallStep, SaleFact, SaleRecord},
    register::{MOST_BIDDERS, Register},
    review::Review,
    seal::archived,
    start::BIDDERS_TOLD_AT_ONCE,
    stock::{HoldStep, no_stock_in_a_rehearsal},
};
use crate::{
    lot::{REMEMBERED_ACTIONS, Rostrum},
    message::LotResult,
    recent::Recent,
};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sale {
    id: SaleId,
    terms: Arc<Terms>,
    view: SaleView,
    /// Shared, so that an import or an export can work on it away from the loop.
    catalogue: Arc<Catalogue>,
    register: Register,
    books: Books,
    watchers: Watchers,
    results: HashMap<LotNumber, LotResult>,
    /// Lots that have closed and await no paddle.
    settled_lots: usize,
    /// Every lot before this place in the running order has closed.
    closed_before: usize,
    /// Lots that are sold and stand on no invoice, by buyer.
    unbilled: BTreeMap<Paddle, BTreeSet<LotNumber>>,
    /// Rises with each change that could spoil an import planned before it.
    revision: u64,
    staged: Option<(u64, Vec<Arc<Entry>>)>,
    adopted: Recent<u64, REMEMBERED_ACTIONS>,
    actions: Recent<(SaleInstruction, Option<Refusal>), REMEMBERED_ACTIONS>,
    /// Lots whose partitions have yet to be told of them.
    deferred: VecDeque<LotNumber>,
    /// Partitions that have yet to confirm an order, and the state that follows.
    unconfirmed: (usize, SaleState),
    /// When the current lot closed, the sale last resumed or, once it has ended, it last drafted a document.
    idle_since: Timestamp,
    is_sealed: bool,
    /// The last step, while a return to draft is undecided.
    recall: Option<RecallStep>,
    /// The lots that it had at any return to draft. Each has a log, even if it has been removed since.
    once_listed: Arc<BTreeSet<LotNumber>>,
    /// Each with its cover bid.
    telephones: BTreeMap<(LotNumber, Paddle), Option<Money>>,
    hold: Option<Box<stock::Hold>>,
    /// By their tickets.
    ended_holds: Recent<(u64, Option<Refusal>), REMEMBERED_ACTIONS>,
    fallen_through: HashSet<LotNumber>,
    format_1: Option<format_1::AtUpgrade>,
}

impl Sale {
    /// The sale that a log's first record describes, if it sets terms.
    pub fn from_first(id: &SaleId, record: &SaleRecord) -> Option<Self> {
        let SaleFact::Terms(terms) = &record.fact else { return None };
        Some(Self {
            id: id.clone(),
            terms: terms.clone(),
            view: SaleView::default(),
            catalogue: Arc::default(),
            register: Register::default(),
            books: Books::default(),
            watchers: Watchers::default(),
            results: HashMap::default(),
            settled_lots: 0,
            closed_before: 0,
            unbilled: BTreeMap::new(),
            revision: 0,
            staged: None,
            adopted: Recent::default(),
            actions: Recent::default(),
            deferred: VecDeque::new(),
            unconfirmed: (0, SaleState::Draft),
            idle_since: record.at,
            is_sealed: false,
            recall: None,
            once_listed: Arc::default(),
            telephones: BTreeMap::new(),
            hold: None,
            ended_holds: Recent::default(),
            fallen_through: HashSet::default(),
            format_1: None,
        })
    }

    pub fn apply(&mut self, SaleRecord { at, fact, .. }: &SaleRecord) {
        match fact {
            SaleFact::Terms(terms) => {
                self.terms = terms.clone();
                self.revision += 1;
            }
            SaleFact::Staged { import, entries, .. } => {
                let mut staged = self.take_staged(*import);
                staged.extend_from_slice(entries);
                self.staged = Some((*import, staged));
            }
            SaleFact::Adopted { import, order } => {
                let staged = self.take_staged(*import);
                Arc::make_mut(&mut self.catalogue).adopt(staged, order.as_ref());
                // To grow later, with thousands of results to move, would hold the loop while lots are closing.
                self.results.reserve(self.catalogue.order().len().saturating_sub(self.results.len()));
                self.find_next_lot(if order.is_some() { 0 } else { self.closed_before });
                self.adopted.push(*import);
                self.revision += 1;
            }
            SaleFact::Moved { lot, after } => {
                Arc::make_mut(&mut self.catalogue).place(lot, after.as_ref());
                self.find_next_lot(0);
                self.revision += 1;
            }
            SaleFact::Registered(bidders) => bidders.iter().for_each(|bidder| self.register.insert(bidder.clone())),
            SaleFact::Acted { instruction, refusal } => drop(self.actions.push((instruction.clone(), refusal.clone()))),
            SaleFact::Ordered { partitions, then } => self.unconfirmed = (self.unconfirmed.0 + partitions, *then),
            SaleFact::Confirmed => {
                self.unconfirmed.0 = self.unconfirmed.0.saturating_sub(1);
                if self.is_ready() {
                    self.enter(self.unconfirmed.1, *at);
                }
            }
            SaleFact::Deferred(lots) => self.deferred = lots.clone().into(),
            SaleFact::Listed(count) => drop(self.deferred.drain(..self.deferred.len().min(*count))),
            SaleFact::Became(state) => self.enter(*state, *at),
            SaleFact::Called(lot) => {
                self.show(|view| view.current.clone_from(lot));
                if let Some(place) = lot.as_ref().and_then(|lot| self.catalogue.place_of(lot)) {
                    self.watchers.called(&self.catalogue.order()[place..], *at);
                }
            }
            SaleFact::Announced(text) => self.show(|view| view.announcement.clone_from(text)),
            SaleFact::Resulted { lot, result } => {
                self.is_sealed = false;
                self.keep_format_1_result(lot);
                let is_settled = |it: LotResult| it.state.is_closed() && it.state != LotState::AwaitingPaddle;
                if self.view.current.as_ref() == Some(lot) && !self.has_closed(lot) {
                    self.idle_since = *at;
                }
                if let Some((paddle, _)) = self.sold(lot) {
                    self.forget_unbilled(paddle, lot);
                    self.fallen_through.extend((result.state == LotState::Passed).then(|| lot.clone()));
                } else if result.state != LotState::Passed {
                    self.fallen_through.remove(lot);
                }
                self.settled_lots += usize::from(is_settled(*result));
                self.settled_lots -= usize::from(self.results.insert(lot.clone(), *result).is_some_and(is_settled));
                self.note_billing(lot);
                let reopened = if result.state.is_closed() { None } else { self.catalogue.place_of(lot) };
                self.find_next_lot(reopened.map_or(self.closed_before, |place| place.min(self.closed_before)));
            }
            SaleFact::Books(fact) => {
                self.books.apply(fact, *at);
                if let BookFact::Sent { letter } = *fact
                    && let Some(Recipient::Bidder { paddle, .. }) = self.books.letters()[letter].letter.to
                {
                    self.books.note_address(letter, self.register.holder(paddle).map_or(0, |it| it.email_changes));
                }
                if let BookFact::Drafted { draft, .. } = fact {
                    draft.lines.iter().for_each(|line| self.note_billing(&line.lot));
                    if self.view.state == SaleState::Ended {
                        self.idle_since = *at;
                    }
                }
            }
            SaleFact::Removed(lots) => {
                Arc::make_mut(&mut self.catalogue).remove(lots);
                self.telephones.retain(|(lot, _), _| self.catalogue.get(lot).is_some());
                self.find_next_lot(0);
                self.revision += 1;
            }
            SaleFact::Postponed { ms } => {
                Arc::make_mut(&mut self.catalogue).postpone(*ms);
                self.watchers.postpone(*ms);
                self.revision += 1;
            }
            SaleFact::Recall(step) => self.note_recall(*step),
            SaleFact::Amended { lot, start, reserve, closes_at } => {
                Arc::make_mut(&mut self.catalogue).amend(lot, *start, *reserve, *closes_at);
                self.revision += 1;
            }
            SaleFact::LinksGiven(_) => {}
            SaleFact::Telephone { lot, paddle, is_booked, cover } => {
                let booking = (lot.clone(), *paddle);
                _ = if *is_booked { self.telephones.insert(booking, *cover) } else { self.telephones.remove(&booking) };
            }
            SaleFact::Hold(step) => self.note_hold(step),
            SaleFact::Numbered { from } => self.renumber(*from),
            SaleFact::Sealed => self.is_sealed = true,
            SaleFact::Blocked { bidder, is_blocked } => self.register.set_blocked(bidder.key(), *is_blocked),
            SaleFact::TaxExempt { bidder, is_exempt } => self.register.set_tax_exempt(bidder.key(), *is_exempt),
            SaleFact::SellerCodes { bidder, codes } => self.register.set_seller_codes(bidder.key(), codes),
            SaleFact::Retired { bidder, is_retired } => self.register.set_retired(bidder.key(), *is_retired),
            SaleFact::Watched { client, lot, remind_at } => self.watchers.add(client, lot, *remind_at),
            SaleFact::WatchersReminded { lot, count } => self.watchers.reminded(lot, *count, *at),
        }
    }

    /// Gives a bidder the details that lie beside the log.
    pub fn fill_in(&mut self, bidder: BidderKey, details: Details) {
        self.register.fill_in(bidder, details);
    }

    /// After the cluster's clock has been set back, a live sale would otherwise wait as long again to call its next lot.
    pub fn forget_times_after(&mut self, now: Timestamp) {
        self.idle_since = self.idle_since.min(now);
    }

    pub fn id(&self) -> &SaleId {
        &self.id
    }

    pub fn terms(&self) -> &Arc<Terms> {
        &self.terms
    }

    pub fn conduct(&self) -> Conduct {
        self.terms.conduct(self.view.state)
    }

    pub fn view(&self) -> &SaleView {
        &self.view
    }

    pub fn catalogue(&self) -> &Arc<Catalogue> {
        &self.catalogue
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn register(&self) -> &Register {
        &self.register
    }

    pub fn books(&self) -> &Books {
        &self.books
    }

    /// When it is to start or first close, and else when it did end.
    pub fn date(&self) -> Option<Timestamp> {
        self.terms.date().or((self.view.state == SaleState::Ended).then_some(self.idle_since))
    }

    pub fn is_draft(&self) -> bool {
        self.view.state == SaleState::Draft
    }

    /// Every partition has confirmed the sale's orders.
    pub fn is_ready(&self) -> bool {
        self.unconfirmed.0 == 0
    }

    /// It is running, or will be once its partitions have confirmed.
    pub fn is_bound_to_run(&self) -> bool {
        self.destined_state() == SaleState::Running
    }

    /// Whether an old copy of it may lack bids and results: it was running, or was to start by itself before `now`.
    pub fn may_have_run_by(&self, now: Timestamp) -> bool {
        let was_due = self.view.state == SaleState::Open && self.next_step_at().is_some_and(|start| start <= now);
        self.is_bound_to_run() || was_due
    }

    /// Nothing will happen unless somebody asks, so the sale can leave memory.
    pub fn is_at_rest(&self) -> bool {
        matches!(self.destined_state(), SaleState::Draft | SaleState::Ended)
            && self.is_ready()
            && !self.has_lots_to_bill()
            && Queue::ALL.iter().all(|&queue| self.books.owed(queue).is_empty())
    }

    /// The buyer and the hammer price.
    pub fn sold(&self, lot: &LotNumber) -> Option<(Paddle, Money)> {
        self.results.get(lot)?.sold
    }

    /// It closed without a buyer, and was not withdrawn.
    pub fn is_unsold(&self, lot: &LotNumber) -> bool {
        self.closed_as(lot) == Some(LotState::Passed)
    }

    pub fn closed_as(&self, lot: &LotNumber) -> Option<LotState> {
        self.results.get(lot).map(|result| result.state).filter(|state| state.is_closed())
    }

    /// When the catalogue and the terms say that a timed lot closes. Bids, pauses and amendments may have moved it.
    pub fn planned_close(&self, lot: &LotNumber) -> Option<Timestamp> {
        catalogue::closing_time(self.catalogue.get(lot)?, self.catalogue.place_of(lot)?, &self.terms)
    }

    pub fn rostrum(&self, lot: &LotNumber) -> Rostrum {
        Rostrum { is_current: self.view.current.as_ref() == Some(lot), paused: self.view.state == SaleState::Paused }
    }

    /// When the sale next moves on by itself.
    pub fn deadline(&self) -> Option<Timestamp> {
        let reminder = if self.is_ready() { self.watchers.next_due() } else { None };
        self.next_step_at().into_iter().chain(reminder).min()
    }

    /// Whether the buyer has a lot or a charge that is on no invoice yet.
    pub fn has_unbilled(&self, buyer: Paddle) -> bool {
        self.unbilled.contains_key(&buyer) || self.books.extras().contains_key(&buyer)
    }

    pub fn unbilled_lots(&self, buyer: Paddle) -> impl Iterator<Item = &LotNumber> {
        self.unbilled.get(&buyer).into_iter().flatten()
    }

    fn next_step_at(&self) -> Option<Timestamp> {
        match (self.view.state, self.terms.format) {
            _ if !self.is_ready() => None,
            (SaleState::Open, _) if self.conduct().starts_by_itself => self.terms.starts_at,
            (SaleState::Running, Format::Live) => {
                let between = self.view.current.as_ref().is_none_or(|lot| self.has_closed(lot));
                (between && self.next_lot().is_some()).then(|| self.idle_since + self.terms.between_lots_ms)
            }
            (SaleState::Ended, _) => self.has_lots_to_bill().then(|| self.idle_since + billing::BETWEEN_SLICES_MS),
            _ => None,
        }
    }

    /// The first in the running order that has not closed.
    pub fn next_lot(&self) -> Option<&LotNumber> {
        self.catalogue.order().get(self.closed_before)
    }

    fn destined_state(&self) -> SaleState {
        if self.is_ready() { self.view.state } else { self.unconfirmed.1 }
    }

    pub fn has_closed(&self, lot: &LotNumber) -> bool {
        self.results.get(lot).is_some_and(|result| result.state.is_closed())
    }

    fn find_next_lot(&mut self, from: usize) {
        self.closed_before =
            from + self.catalogue.order()[from..].iter().take_while(|lot| self.has_closed(lot)).count();
    }

    fn has_lots_to_bill(&self) -> bool {
        !self.is_sealed && !self.unbilled.is_empty()
    }

    fn note_billing(&mut self, lot: &LotNumber) {
        let Some((paddle, _)) = self.sold(lot) else { return };
        let can_be_billed = self.register.holder(paddle).is_some() && self.catalogue.get(lot).is_some();
        if can_be_billed && self.books.invoice_of(lot).is_none() {
            self.unbilled.entry(paddle).or_default().insert(lot.clone());
        } else {
            self.forget_unbilled(paddle, lot);
        }
    }

    fn forget_unbilled(&mut self, paddle: Paddle, lot: &LotNumber) {
        if self.unbilled.get_mut(&paddle).is_some_and(|lots| lots.remove(lot) && lots.is_empty()) {
            self.unbilled.remove(&paddle);
        }
    }

    fn staged(&self, import: u64) -> &[Arc<Entry>] {
        self.staged.as_ref().filter(|(id, _)| *id == import).map_or(&[], |(_, entries)| entries)
    }

    /// One import is staged at a time: another's entries are dropped, and its gateway starts again.
    fn take_staged(&mut self, import: u64) -> Vec<Arc<Entry>> {
        self.staged.take().filter(|(id, _)| *id == import).map(|(_, entries)| entries).unwrap_or_default()
    }

    fn enter(&mut self, state: SaleState, at: Timestamp) {
        if state == SaleState::Ended {
            self.watchers = Watchers::default();
        }
        if state != self.view.state && [state, self.view.state].contains(&SaleState::Draft) {
            let catalogue = &self.catalogue;
            let terms = &self.terms;
            let closes_at =
                |lot: &LotNumber| catalogue::closing_time(catalogue.get(lot)?, catalogue.place_of(lot)?, terms);
            self.watchers.reschedule(|lot| if state == SaleState::Draft { None } else { closes_at(lot) });
        }
        if state != self.view.state {
            self.idle_since = at;
            self.revision += 1;
        }
        self.show(|view| {
            view.state = state;
            view.current.take_if(|_| matches!(state, SaleState::Ended | SaleState::Draft));
        });
    }

    fn show(&mut self, edit: impl FnOnce(&mut SaleView)) {
        let before = self.view.clone();
        edit(&mut self.view);
        self.view.seq += u64::from(self.view != before);
    }
}
