//! The checks. The audit reads each block as Redis saves it, and hears all that a gateway or a worker is told.
//! A failure's message begins with the name of its check.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use gavel_proto::{
    BidderKey, LotKey, LotNumber, Money, Paddle, Refusal, RequestId, SaleId, Timestamp,
    bid::{Outcome, Reason, Verdict},
    document::DocumentKind,
    house::HouseCommand,
    job::{JobId, Topic, Work},
    link::{Command, Reply},
    lot::{LotState, LotView},
    roster::{Epoch, Partition, Roster},
    sale::{SaleCommand, SaleState},
    terms::Format,
};
use gavel_rules::{
    lot::{LotEvent, LotRecord},
    sale::{BookFact, RecallStep, Sale, SaleFact},
};
use gavel_store::{
    LogName,
    block::Cursor,
    commit::{Commit, LotWrite, SaleWrite},
    folded::FoldedSale,
};

use crate::{
    credit::{CreditAudit, LIMITED},
    model::Model,
    people::People,
    redis::{Redis, prefix},
    stock::StockAudit,
    tally::Tally,
    world::PARTITIONS,
};

/// A time in which the simulation knows that bidders could not reach a shard, on that shard's clock.
#[derive(Debug)]
pub struct Outage {
    pub shard: Epoch,
    /// `None` for all that the shard owns.
    pub partition: Option<Partition>,
    pub from: Timestamp,
    pub until: Timestamp,
}

#[derive(Default)]
pub struct Audit {
    pub lots: BTreeMap<LotKey, AuditedLot>,
    pub people: People,
    pub stock: StockAudit,
    credit: CreditAudit,
    pub outages: Vec<Outage>,
    /// The moments, on a shard's clock, in which it acted while the time was in doubt throughout.
    pub doubts: BTreeSet<(Epoch, Timestamp)>,
    refusals: BTreeMap<(SaleId, BidderKey), u32>,
    bids_over_quota: usize,
    sales: BTreeMap<SaleId, FoldedSale>,
    /// By id, which no two clients share.
    answers: BTreeMap<RequestId, Answer>,
    /// Each lot's invoice lines that no credit note has taken back.
    billed: BTreeMap<LotKey, Vec<(Paddle, Money)>>,
    deadlines_met: usize,
    graces: usize,
    set_aside: usize,
    /// Done, and given up for a bid.
    recalls: [usize; 2],
    is_traced: bool,
}

pub struct AuditedLot {
    pub model: Model,
    pub partition: Partition,
    listed_at: Timestamp,
    cursor: Cursor,
    /// Every state that has been saved, by `seq`.
    views: BTreeMap<u64, LotView>,
}

#[derive(Debug, PartialEq)]
enum Answer {
    /// With the amount as sent.
    Bid(Money, Verdict),
    Action(Option<Refusal>),
}

impl Audit {
    pub fn new(is_traced: bool) -> Self {
        Self { is_traced, ..Self::default() }
    }

    pub fn trace(&self, line: fmt::Arguments) {
        if self.is_traced {
            println!("{line}");
        }
    }

    pub fn sale(&self, id: &SaleId) -> Option<&Sale> {
        self.sales.get(id)?.sale.as_ref()
    }

    pub fn sales(&self) -> impl Iterator<Item = &Sale> {
        self.sales.values().filter_map(|folded| folded.sale.as_ref())
    }

    /// `roster` is as the commit found it.
    pub fn saved(&mut self, shard: Epoch, commit: &Commit, roster: &Roster) {
        let check_owner = |partition: Partition| {
            let owner = roster.assignments[partition.index()].owner;
            assert_eq!(owner, Some(shard), "one writer: a shard wrote to {partition:?}, which is not its own");
        };
        assert!(commit.undelivered.is_empty(), "one order: messages were set aside: {:?}", commit.undelivered);
        commit.consumed.iter().for_each(|&(partition, _)| check_owner(partition));
        for write in &commit.lots {
            let sale = self.sale(&write.key.sale).expect("one order: a lot was saved before its sale");
            let partition = PARTITIONS.of_lot(sale.id(), sale.terms().format, &write.key.lot);
            check_owner(partition);
            self.read_lot_block(shard, partition, write);
        }
        let most = self.refusals.values().max();
        assert!(
            most <= Some(&commit.bounds.refusals_of_a_bidder),
            "quota: {most:?} bids of an unapproved bidder are stored"
        );
        for write in &commit.sales {
            check_owner(PARTITIONS.of_sale(&write.id));
            self.read_sale_block(write);
        }
        for write in &commit.others {
            match &write.log {
                LogName::Client(id) => check_owner(PARTITIONS.of_client(id)),
                &LogName::Consignment(id) => {
                    check_owner(PARTITIONS.of_consignment(id));
                    for record in self.stock.saved(id, &write.block) {
                        self.trace(format_args!("  saved for {id}: {record:?}"));
                    }
                }
                _ => check_owner(PARTITIONS.of_house()),
            }
        }
        self.check_no_object_is_on_offer_twice();
        if !commit.others.is_empty() || !commit.beside.is_empty() {
            let unended = self.sales().filter(|sale| sale.view().state != SaleState::Ended);
            let unended: Vec<SaleId> = unended.map(|sale| sale.id().clone()).collect();
            self.people.saved(commit, &unended, self.is_traced);
        }
        for (key, lot) in self.lots.iter().filter(|_| !commit.lots.is_empty() || !commit.sales.is_empty()) {
            let is_draft = self.sale(&key.sale).is_some_and(|sale| sale.is_draft() && sale.is_ready());
            assert!(!is_draft || !lot.model.is_listed || lot.model.view().state.is_closed(), "draft: {key} takes bids");
        }
        if !commit.lots.is_empty() || !commit.sales.is_empty() {
            self.sales()
                .filter(|sale| sale.terms().format != Format::Timed)
                .for_each(|it| self.check_running_order(it));
        }
    }

    pub fn answered(&mut self, command: &Command, reply: &Reply) {
        let refusal = if let Reply::Refused(refusal) = reply { Some(Refusal::clone(refusal)) } else { None };
        let (id, told) = match (command, reply) {
            (_, Reply::Bid(Verdict { outcome: Outcome::Retry(_), .. })) => return self.bids_over_quota += 1,
            (Command::Bid(_, bid), &Reply::Bid(verdict)) => (&bid.id, Answer::Bid(bid.amount, verdict)),
            (Command::Bid(..), _) => panic!("first answer: {command:?} got {reply:?}"),
            (Command::Lot(key, instruction), _) => {
                if let Reply::Lot(summary) = reply {
                    self.shown(key, &summary.view);
                }
                (&instruction.id, Answer::Action(refusal))
            }
            (Command::Client(id, command, _), _) => return self.people.answered(id, command, reply),
            (Command::Consignment(..), _) => return,
            (Command::House(command, _), _) => {
                let house = self.people.house();
                let is_saved = match **command {
                    HouseCommand::Process { turn, .. } => turn < house.processes.turn,
                    HouseCommand::NumberConsignment(request) => house.consignments.of(request).is_some(),
                    _ => false,
                };
                return assert!(is_saved || refusal.is_some(), "told is saved: {command:?} is in no log");
            }
            (Command::Sale(_, command, _), _) => match &**command {
                SaleCommand::Act(instruction) => (&instruction.id, Answer::Action(refusal)),
                _ => return,
            },
        };
        match (self.answers.get(id), &told) {
            (None, _) => panic!("told is saved: {command:?} got {reply:?}, and is in no log"),
            (Some(Answer::Bid(first, _)), Answer::Bid(amount, verdict)) if first != amount => {
                assert_eq!(verdict.outcome, Outcome::Rejected(Reason::IdReused), "first answer: {command:?}");
            }
            (Some(saved), _) => assert_eq!(*saved, told, "first answer: {command:?} was not told what is saved"),
        }
    }

    pub fn shown(&self, key: &LotKey, view: &LotView) {
        let saved = self.lots.get(key).and_then(|lot| lot.views.get(&view.seq));
        assert_eq!(saved, Some(view), "told is saved: {key} was shown in a state that is in no log");
    }

    pub fn handed_out(&self, job: &JobId, work: &Work) {
        let is_saved = self.sale(&job.sale).map(Sale::books).is_some_and(|books| match work {
            Work::Render { draft, .. } => books.documents().get(job.index).is_some_and(|it| it.draft == *draft),
            Work::Send(letter) => books.letters().get(job.index).is_some_and(|it| it.letter == *letter),
        });
        assert!(is_saved, "told is saved: a worker has {job}, which is in no log");
    }

    pub fn close_the_books(&self, redis: &Redis) {
        self.people.check_sales_agree(self, redis);
        self.check_stock_agrees();
        crate::journal::Journal::of(self).check();
        for (key, lot) in &self.lots {
            let view = lot.model.view();
            assert!(view.state.is_closed(), "running order: the sale has ended without {key}");
            let sold: Vec<_> =
                view.leader.zip(view.price).filter(|_| view.state == LotState::Sold).into_iter().collect();
            assert_eq!(self.billed.get(key).cloned().unwrap_or_default(), sold, "one invoice: {key}");
        }
        let documents: Vec<_> = self.sales().flat_map(|sale| sale.books().documents()).collect();
        assert_eq!(documents.len(), redis.numbers.len(), "no gap: not every number given is on one document");
        for kind in [DocumentKind::Invoice, DocumentKind::CreditNote] {
            let series = documents.iter().filter(|it| it.draft.kind == kind);
            let serial = |number: &str| number.strip_prefix(prefix(kind))?.parse::<usize>().ok();
            let mut serials: Vec<_> = series.map(|it| serial(&it.numbered.as_ref()?.number)).collect();
            serials.sort_unstable();
            assert!(serials.iter().copied().eq((1..=serials.len()).map(Some)), "no gap: {kind:?} {serials:?}");
        }
    }

    pub fn count(&self, tally: &mut Tally) {
        let documents = || self.sales().flat_map(|sale| sale.books().documents());
        let sales = |format| self.sales().filter(|sale| sale.terms().format == format).count();
        let counts = |answer: &&Answer| matches!(answer, Answer::Bid(_, verdict) if verdict.outcome.counts());
        self.people.count(tally);
        self.credit.count(tally);
        tally.count("timed sales", sales(Format::Timed));
        tally.count("live sales", sales(Format::Live));
        tally.count("clerked sales", sales(Format::Clerked));
        tally.count("bids and actions saved", self.answers.len());
        tally.count("online bids that counted", self.answers.values().filter(counts).count());
        let is_entered =
            |answer: &&Answer| matches!(answer, Answer::Bid(_, verdict) if verdict.outcome == Outcome::Entered);
        tally.count("maximums entered in a confidential book", self.answers.values().filter(is_entered).count());
        let topics = self.sales().flat_map(|sale| sale.books().letters()).map(|mail| &mail.letter.topic);
        tally.count("letters about a new start", topics.filter(|it| matches!(it, Topic::StartChanged { .. })).count());
        tally.count("returns to draft", self.recalls[0]);
        tally.count("returns to draft that met a bid", self.recalls[1]);
        tally.count("lots closed by the clock", self.deadlines_met);
        tally.count("extensions for an outage", self.graces);
        tally.count("bids over their quota", self.bids_over_quota);
        tally.count("moments with the time in doubt", self.doubts.len());
        tally.count("invoices", documents().filter(|it| it.credits.is_none()).count());
        tally.count("credit notes", documents().filter(|it| it.credits.is_some()).count());
        tally.count("jobs set aside and retried", self.set_aside);
    }

    fn read_lot_block(&mut self, shard: Epoch, partition: Partition, LotWrite { key, block, .. }: &LotWrite) {
        let mut cursor = self.lots.get(key).map(|lot| lot.cursor).unwrap_or_default();
        let records = cursor.read::<LotRecord>(block).unwrap_or_else(|damage| panic!("one order: {key}: {damage}"));
        for record in records {
            self.trace(format_args!("  shard {shard} saves {key}: {record:?}"));
            match (&record.event, self.lots.get_mut(key)) {
                (LotEvent::Listed(listing), None) => {
                    let model = Model::new(listing, record.at);
                    let lot = AuditedLot { model, partition, listed_at: record.at, cursor, views: BTreeMap::new() };
                    self.lots.insert(key.clone(), lot);
                }
                (LotEvent::Listed(_), Some(lot)) => {
                    assert!(!lot.model.is_listed, "one order: {key} is listed twice");
                    lot.listed_at = record.at;
                }
                _ => {}
            }
            if record.event == LotEvent::TimeUp {
                assert!(!self.doubts.contains(&(shard, record.at)), "time: {key} closed while the time was in doubt");
                self.check_grace(shard, key);
            }
            self.graces += usize::from(matches!(record.event, LotEvent::Outage { .. }));
            self.read_lot_record(key, &record);
            self.credit.saved(key, &record, self.lots[key].model.credit_used_by(LIMITED));
        }
        self.lots.get_mut(key).expect("a block holds a record").cursor = cursor;
    }

    fn read_lot_record(&mut self, key: &LotKey, record: &LotRecord) {
        let lot = self.lots.get_mut(key).expect("one order: a log begins with its listing");
        let (model, before) = (&mut lot.model, lot.views.last_key_value().map(|(_, view)| *view));
        let view = record.after.map(|after| after.view()).or(before).expect("a listing has a state");
        assert!(before.is_none_or(|it| it == view || it.seq < view.seq), "no seq goes back: {key}: {record:?}");
        let mut note = |id, answer| note_answer(&mut self.answers, id, answer);
        match &record.event {
            &LotEvent::Bid { ref bid, outcome, counted } => {
                if !bid.entrant.is_some_and(|entrant| entrant.approved) {
                    *self.refusals.entry((key.sale.clone(), bid.bidder)).or_default() += 1;
                }
                note(&bid.id, Answer::Bid(bid.amount, Verdict { outcome, amount: counted, seq: view.seq }));
                assert!(!model.is_due(record.at), "grace: {key} refused a bid before its deadline was judged");
                assert_eq!(model.bid(bid, record.at), (outcome, counted), "model: {key}: {record:?}");
            }
            LotEvent::Acted(acted) => {
                note(&acted.instruction.id, Answer::Action(acted.effect.refusal()));
                let is_done = model.act(&acted.instruction, acted.rostrum, record.at);
                assert_eq!(is_done, acted.effect.refusal().is_none(), "model: {key}: {record:?}");
            }
            event => model.apply_event(event, record.at),
        }
        assert_eq!(model.view(), view, "model: {key}: {record:?}");
        if let Some(after) = record.after {
            assert_eq!(model.bidding.top, after.contest.lead.map(|lead| lead.top.0), "model: {key}: {record:?}");
        }
        lot.views.insert(view.seq, view);
    }

    /// A lot that met an outage closes no sooner than one countdown after it.
    fn check_grace(&mut self, shard: Epoch, key: &LotKey) {
        let lot = &self.lots[key];
        let closes_at = lot.model.view().closes_at.expect("model: a lot with no clock ran out of time");
        assert!(closes_at > lot.listed_at, "grace: {key} reached its shard too late to be bid on");
        for outage in &self.outages {
            let is_here = outage.shard == shard && outage.partition.is_none_or(|it| it == lot.partition);
            let was_met = is_here && lot.listed_at < outage.until && outage.from < closes_at;
            let grace_ends = outage.until + lot.model.listing.rules.countdown_ms;
            assert!(!was_met || closes_at >= grace_ends, "grace: {key} closed at {closes_at:?} despite {outage:?}");
        }
        self.deadlines_met += 1;
    }

    fn read_sale_block(&mut self, SaleWrite { id, block, .. }: &SaleWrite) {
        let folded = self.sales.entry(id.clone()).or_default();
        let records = folded.apply_block(id, block);
        assert_eq!(folded.damage, None, "one order: {id}");
        for record in records {
            self.trace(format_args!("  saved for {id}: {record:?}"));
            match &record.fact {
                SaleFact::Acted { instruction, refusal } => {
                    note_answer(&mut self.answers, &instruction.id, Answer::Action(refusal.clone()));
                }
                SaleFact::Hold(step) => self.stock.note_hold(step),
                SaleFact::Recall(RecallStep::Unlisted) => self.recalls[0] += 1,
                SaleFact::Recall(RecallStep::GivenUp) => self.recalls[1] += 1,
                SaleFact::Books(BookFact::Failed { retry_at: None, .. }) => self.set_aside += 1,
                SaleFact::Books(BookFact::Drafted { draft, .. }) => {
                    for line in &draft.lines {
                        let billed = self.billed.entry(LotKey::new(id, &line.lot)).or_default();
                        let charge = (draft.buyer.paddle, line.charges.hammer);
                        match draft.kind {
                            DocumentKind::Invoice => billed.push(charge),
                            DocumentKind::CreditNote => {
                                assert_eq!(billed.pop(), Some(charge), "one invoice: {draft:?}")
                            }
                        }
                        assert!(billed.len() <= 1, "one invoice: {id}/{} is billed twice", line.lot);
                    }
                }
                _ => {}
            }
        }
    }

    /// After any commit, the lots before the one on the rostrum have closed, and no other is open.
    fn check_running_order(&self, sale: &Sale) {
        let (order, current) = (sale.catalogue().order(), sale.view().current.as_ref());
        let state = |lot: &LotNumber| self.lots.get(&LotKey::new(sale.id(), lot)).map(|it| it.model.view().state);
        let place = order.iter().position(|lot| Some(lot) == current);
        for (index, lot) in order.iter().enumerate() {
            let is_in_turn = match state(lot) {
                Some(LotState::Open) => Some(index) == place,
                Some(LotState::Upcoming) | None => Some(index) > place,
                Some(_) => true,
            };
            assert!(is_in_turn, "running order: {}/{lot} is {:?} with {current:?} called", sale.id(), state(lot));
        }
    }
}

fn note_answer(answers: &mut BTreeMap<RequestId, Answer>, id: &RequestId, answer: Answer) {
    assert!(answers.insert(id.clone(), answer).is_none(), "logged once: {id} is in the log twice");
}
