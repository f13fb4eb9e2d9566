//! Bidders and staff. They act on what is saved, and send each request again, under its id, until it is answered.

use std::sync::Arc;

use gavel_proto::{
    BidderId, LotKey, Money, Paddle, RequestId, SaleId, Timestamp,
    action::{Actor, LotAction, LotInstruction, SaleAction, SaleInstruction},
    bid::{Bid, REMEMBERED_BIDS},
    bidder::{BidderPatch, Credit, Entrant},
    job::Queue,
    link::{Command, Reply},
    lot::{LotState, LotView},
    roster::Partition,
    sale::{SaleCommand, SaleState},
    terms::Format,
};
use gavel_rules::sale::Sale;
use rand::{
    Rng,
    seq::{IndexedRandom, IteratorRandom},
};
use serde_json::{from_value, json};

use crate::{
    credit::{CREDIT_LIMIT, LIMITED},
    errands::{Errand, SELLER_CODES},
    model::STEP,
    stock::StockErrand,
    world::{Input, PARTITIONS, START_MS, Scheduled, World},
};

const SALES: usize = 2;
const LOTS: usize = 4;
/// The last has a limit, and is not approved in one bid of a few.
pub const PADDLES: [u32; 4] = [101, 102, 103, 104];

#[derive(Default)]
pub struct Clients {
    pub have_finished: bool,
    requests: Vec<ClientRequest>,
    /// Each sale, with the commands that will open it, last first.
    sales: Vec<(SaleId, Vec<SaleCommand>)>,
}

struct ClientRequest {
    partition: Partition,
    command: Command,
    is_awaited: bool,
    answers: usize,
}

impl Clients {
    pub fn request(&self, index: usize) -> (Partition, Command) {
        (self.requests[index].partition, self.requests[index].command.clone())
    }

    pub fn new_id(&self) -> RequestId {
        format!("request-{}", self.requests.len()).parse().unwrap()
    }

    fn unanswered(&self) -> Option<&Command> {
        self.requests.iter().find(|request| request.is_awaited).map(|request| &request.command)
    }
}

impl World {
    pub fn plan_sales(&mut self) {
        for index in 0..SALES {
            let variant = self.rng.random_range(0..10);
            let id: SaleId = format!("sale-{index}-{variant}").parse().unwrap();
            let increments = [json!([{"from": 0, "step": STEP}]), json!({"rungs": [STEP, 2 * STEP]})];
            let rng = &mut self.rng;
            let terms = json!({
                "title": "Evening Sale", "currency": "GBP",
                "format": ([Format::Timed, Format::Live, Format::Clerked].choose(rng)),
                "increments": increments.choose(rng), "invoicing": (["per_lot", "per_lot", "per_buyer"].choose(rng)),
                "countdown_ms": rng.random_range(500..1_500), "between_lots_ms": rng.random_range(0..400),
                "first_closes_at": START_MS + rng.random_range(1_500..5_000_u64),
                "stagger_ms": rng.random_range(0..2_000), "self_outbid": rng.random_ratio(1, 4),
                "book": if variant < 6 { "confidential" } else { "open" }, "fair_warning_closes": variant % 2 == 0,
            });
            let entry = |lot: usize| {
                let reserve = [None, None, Some(125), Some(200)].choose(rng);
                let entry = json!({"lot": lot.to_string(), "title": "Vase", "start": 100, "reserve": reserve, "seller": SELLER_CODES[lot % 3]});
                Arc::new(from_value(entry).unwrap())
            };
            let bidder = |paddle| {
                let patch = json!({"id": bidder_id(paddle), "name": "Ada", "paddle": paddle, "email": "a@example.com"});
                from_value::<BidderPatch>(patch).unwrap()
            };
            let commands = vec![
                SaleCommand::Adopt { import: 1, revision: 0, entries: LOTS, order: None },
                SaleCommand::Stage { import: 1, offset: 0, entries: (1..=LOTS).map(entry).collect() },
                SaleCommand::Register { bidders: PADDLES.map(bidder).into(), by_site: false, clients: Vec::new() },
                SaleCommand::SetTerms(from_value(terms).unwrap()),
            ];
            self.clients.sales.push((id, commands));
        }
        self.after(0..50, Scheduled::ClientsAct);
    }

    pub fn clients_act(&mut self) {
        let has_faults = self.now < self.faults.ends_at;
        for index in 0..SALES {
            let id = self.clients.sales[index].0.clone();
            let is_for_sale = |command: &Command| matches!(command, Command::Sale(sale, ..) if *sale == id);
            let is_waiting = self.clients.requests.iter().any(|it| it.is_awaited && is_for_sale(&it.command));
            if self.audit.sale(&id).is_none_or(|sale| sale.is_draft() && sale.is_ready()) {
                // A draft stays one for a while, so that stock can go into it.
                let lingers = self.has_stock && has_faults && self.clients.sales[index].1.is_empty();
                if !is_waiting && (!lingers || self.one_in(10 + 40 * index as u32)) {
                    self.prepare(index);
                }
            } else if has_faults {
                self.play(&id, is_waiting);
            } else if self.clients.unanswered().is_none() {
                self.move_on(&id);
            }
        }
        let (sales, is_busy) =
            (Vec::from_iter(self.clients.sales.iter().map(|(id, _)| id.clone())), |it: &ClientRequest| {
                it.is_awaited && matches!(it.command, Command::Client(..))
            });
        if has_faults && self.clients.requests.iter().filter(|it| is_busy(it)).count() < 2 && self.one_in(3) {
            self.change_a_client(&sales);
        }
        if has_faults && sales.iter().all(|sale| self.audit.sale(sale).is_some()) && self.one_in(3) {
            self.run_an_errand(&sales);
        }
        if has_faults && self.has_stock {
            let has_its_lots = |id: &&SaleId| self.audit.sale(id).is_some_and(|it| !it.catalogue().order().is_empty());
            self.work_on_stock(&Vec::from_iter(sales.iter().filter(has_its_lots).cloned()));
        }
        self.clients.have_finished = !has_faults && self.unsettled().is_none() && !self.close_the_office(&sales);
        self.after(1..120, Scheduled::ClientsAct);
    }

    /// What has yet to happen before the run can end.
    pub fn unsettled(&self) -> Option<String> {
        let is_over = |sale: &Sale| {
            let is_stored = sale.books().documents().iter().all(|document| document.rendered.is_some());
            sale.view().state == SaleState::Ended
                && is_stored
                && Queue::ALL.iter().all(|&queue| sale.books().owed(queue).is_empty())
        };
        let unanswered = self.clients.unanswered().map(|command| format!("{command:?} has no answer"));
        let mut running = self.clients.sales.iter().filter(|(id, _)| !self.audit.sale(id).is_some_and(is_over));
        unanswered
            .or_else(|| running.next().map(|(id, _)| format!("{id} has not ended, or owes a document or a letter")))
            .or_else(|| self.errands.unanswered().next().map(|errand| format!("{errand:?} has no answer")))
            .or_else(|| self.audit.people.house().processes.running.as_ref().map(|it| format!("{it:?} has not ended")))
            .or_else(|| self.redis.holds.values().next().map(|holds| format!("{holds:?} are not released")))
            .or_else(|| self.redis.inboxes.keys().next().map(|partition| format!("{partition:?} has messages")))
    }

    pub fn send_request(&mut self, index: usize) {
        if self.clients.requests[index].is_awaited {
            if let Some(&gateway) = self.gateways.keys().choose(&mut self.rng) {
                self.after(1..5, Scheduled::AtProcess(gateway, Input::ClientRequest(index)));
            }
            self.after(300..2_500, Scheduled::Send(index));
        }
    }

    pub fn request_answered(&mut self, index: usize, reply: &Reply) {
        let request = &mut self.clients.requests[index];
        (request.is_awaited, request.answers) = (false, request.answers + 1);
        if request.answers > 1 {
            self.tally.count("repeats answered", 1);
        }
        // An outage has outlasted the first close, so staff set a later one.
        if let (Command::Sale(id, command, _), Reply::Refused(_)) = (&request.command, reply)
            && **command == SaleCommand::Open
        {
            let mut terms = self.audit.sale(id).expect("the sale has terms").terms().as_ref().clone();
            terms.first_closes_at = terms.first_closes_at.map(|time| time + 4_000);
            let (_, commands) = self.clients.sales.iter_mut().find(|(sale, _)| sale == id).unwrap();
            commands.push(SaleCommand::SetTerms(Box::new(terms)));
        }
    }

    fn prepare(&mut self, index: usize) {
        let id = self.clients.sales[index].0.clone();
        let was_open = self.audit.lots.keys().any(|key| key.sale == id);
        let spare =
            self.audit.sale(&id).filter(|_| was_open).and_then(|sale| sale.catalogue().order().get(LOTS - 1).cloned());
        if let Some(lot) = spare.filter(|_| self.one_in(3)) {
            return self.act_on_sale(&id, SaleAction::Remove { lots: vec![lot] });
        }
        let (id, commands) = &mut self.clients.sales[index];
        let (id, mut command) = (id.clone(), commands.pop().unwrap_or(SaleCommand::Open));
        if let (SaleCommand::Adopt { revision, .. }, Some(sale)) = (&mut command, self.audit.sale(&id)) {
            *revision = sale.revision();
        }
        self.begin(PARTITIONS.of_sale(&id), Command::Sale(id, command.into(), Actor::Admin));
    }

    fn play(&mut self, id: &SaleId, is_waiting: bool) {
        let sale = self.audit.sale(id).expect("the sale is open");
        let awaits_its_start = sale.view().state == SaleState::Open;
        let current = sale.view().current.clone().filter(|_| self.rng.random_ratio(3, 4));
        let key = LotKey::new(
            id,
            &current.unwrap_or_else(|| sale.catalogue().order().choose(&mut self.rng).unwrap().clone()),
        );
        let Some((view, attempts)) = self.audit.lots.get(&key).map(|it| (it.model.view(), it.model.attempts)) else {
            return;
        };
        // Second thoughts come early, as the first bids do.
        let is_fresh = self.audit.lots.iter().all(|(key, lot)| key.sale != *id || lot.model.attempts == 0);
        if is_fresh && !is_waiting && self.one_in(8) {
            self.act_on_sale(id, SaleAction::ReturnToDraft {});
        }
        // Interest in a lot fades, so that it can close.
        let is_wanted = attempts < 4 || self.one_in(8);
        match self.rng.random_range(0..100) {
            0..50 if is_wanted => {
                let paddle = *PADDLES.choose(&mut self.rng).unwrap();
                self.bid(key, &view, paddle);
            }
            88 if !is_waiting && (attempts == 0 || self.one_in(4)) => {
                self.act_on_sale(id, SaleAction::ReturnToDraft {})
            }
            89 if !is_waiting && self.one_in(3) => self.act_on_sale(id, SaleAction::Postpone { ms: 700 }),
            90 if !is_waiting => self
                .act_on_sale(id, SaleAction::BookTelephone { lot: key.lot, paddle: Paddle(PADDLES[0]), cover: None }),
            91..100 if !is_waiting && awaits_its_start => self.move_the_start(id),
            85..88 if is_wanted => self.bid_on_every_lot_at_once(id),
            50..62 => self.act_at_random(key, &view, attempts),
            62..67 => self.repeat(),
            67 if !is_waiting => self.act_on_sale(id, SaleAction::Pause {}),
            68 if !is_waiting => self.act_on_sale(id, SaleAction::Next { if_current: None, lot: None }),
            69 if !is_waiting => self.act_on_sale(id, SaleAction::Invoice { paddle: Paddle(PADDLES[0]) }),
            70..85 if !is_waiting => self.move_on(id),
            _ => {}
        }
    }

    /// Does what staff must for the sale to end.
    fn move_on(&mut self, id: &SaleId) {
        let sale = self.audit.sale(id).expect("the sale is open");
        let view = |key: &LotKey| self.audit.lots[key].model.view();
        let awaiting =
            self.audit.lots.keys().find(|key| key.sale == *id && view(key).state == LotState::AwaitingPaddle);
        let current = sale.view().current.as_ref().map(|lot| LotKey::new(id, lot));
        let mut documents = sale.books().documents().iter();
        let set_aside = documents.find(|it| it.trouble.as_ref().is_some_and(|trouble| trouble.retry_at.is_none()));
        let hammer = |paddle| LotAction::Hammer { paddle, below_reserve: true };

        if let Some(numbered) = set_aside.and_then(|document| document.numbered.clone()) {
            return self.act_on_sale(id, SaleAction::RetryInvoice { number: numbered.number });
        }
        match (sale.view().state, awaiting.cloned(), current.filter(|key| view(key).state == LotState::Open)) {
            (SaleState::Open, ..) => self.act_on_sale(id, SaleAction::Start {}),
            (SaleState::Paused, ..) => self.act_on_sale(id, SaleAction::Resume {}),
            (_, Some(key), _) => self.act_on_lot(key, hammer(Some(Paddle(PADDLES[1]))), None),
            _ if sale.terms().format != Format::Clerked => {}
            (_, _, Some(key)) => {
                let LotView { leader, seq, .. } = view(&key);
                let action = match leader {
                    _ if self.one_in(2) => LotAction::FairWarning {},
                    None => LotAction::Pass {},
                    Some(leader) => hammer((leader == Paddle::ROOM).then_some(Paddle(PADDLES[2]))),
                };
                self.act_on_lot(key, action, Some(seq));
            }
            (SaleState::Running, ..) => {
                self.act_on_sale(id, SaleAction::Next { if_current: sale.view().current.clone(), lot: None });
            }
            _ => {}
        }
    }

    /// To a time after the run's end, so that staff must still start the sale.
    fn move_the_start(&mut self, id: &SaleId) {
        let mut terms = self.audit.sale(id).expect("the sale is open").terms().as_ref().clone();
        terms.starts_at = Some(Timestamp(2 * START_MS + self.clients.requests.len() as u64));
        let command = SaleCommand::SetTerms(Box::new(terms));
        self.begin(PARTITIONS.of_sale(id), Command::Sale(id.clone(), command.into(), Actor::Admin));
    }

    /// So that shards contend for one paddle's credit.
    fn bid_on_every_lot_at_once(&mut self, id: &SaleId) {
        let lots = self.audit.lots.iter().filter(|(key, _)| key.sale == *id);
        for (key, view) in Vec::from_iter(lots.map(|(key, lot)| (key.clone(), lot.model.view()))) {
            self.bid(key, &view, LIMITED.0);
        }
    }

    fn bid(&mut self, key: LotKey, view: &LotView, paddle: u32) {
        let bidder = bidder_id(paddle).key();
        let is_theirs =
            |it: &&ClientRequest| matches!(&it.command, Command::Bid(lot, bid) if (lot, bid.bidder) == (&key, bidder));
        // Past this many, a repeat is no longer promised its first answer.
        if self.clients.requests.iter().filter(is_theirs).count() < REMEMBERED_BIDS {
            let (id, entrant) = (self.clients.new_id(), Some(self.entrant(Paddle(paddle))));
            let bid = Bid { id, bidder, entrant, amount: self.amount_near(view), max: self.one_in(2) };
            self.begin(self.audit.lots[&key].partition, Command::Bid(key, bid));
        }
    }

    fn act_at_random(&mut self, key: LotKey, view: &LotView, attempts: u64) {
        let (paddle, amount) = (Paddle(*PADDLES.choose(&mut self.rng).unwrap()), self.amount_near(view));
        let named = self.one_in(2).then_some(paddle);
        let action = match (view.state.is_closed() && !self.one_in(4), self.rng.random_range(0..20)) {
            (true, roll) if roll < 6 => LotAction::Sell { paddle, amount },
            (true, roll) if roll < 10 => LotAction::CancelSale {},
            (true, _) => LotAction::Reopen {},
            (_, 0..7) => LotAction::FloorBid { amount, paddle: named, channel: None },
            (_, 7..9) => LotAction::AbsenteeBid { paddle, amount },
            (_, 9..13) => LotAction::VoidBid { attempt: named.map(|_| self.rng.random_range(0..=attempts)) },
            (_, 13) => LotAction::SetAsk { amount },
            (_, 14) => LotAction::Amend { start: None, reserve: Some(amount), closes_at: None },
            (_, 15) => LotAction::FairWarning {},
            (_, 16..18) => LotAction::Hammer { paddle: named, below_reserve: self.one_in(2) },
            (_, 18) => LotAction::Pass {},
            _ => LotAction::Withdraw {},
        };
        let if_seq = self.one_in(3).then_some(view.seq);
        self.act_on_lot(key, action, if_seq);
    }

    /// Sends again a bid or an action that has had its answer; now and then a bid, with another amount.
    fn repeat(&mut self) {
        let has_id = |command: &Command| {
            !matches!(command, Command::Sale(_, it, _) if !matches!(**it, SaleCommand::Act(_)))
                && !matches!(command, Command::Client(..))
        };
        let answered = self.clients.requests.iter().enumerate().filter(|(_, it)| !it.is_awaited && has_id(&it.command));
        let Some((index, _)) = answered.choose(&mut self.rng) else { return };
        match self.clients.request(index) {
            (partition, Command::Bid(key, bid)) if self.one_in(4) => {
                self.begin(partition, Command::Bid(key, Bid { amount: bid.amount + Money(1), ..bid }));
            }
            _ => {
                self.clients.requests[index].is_awaited = true;
                self.send_request(index);
            }
        }
    }

    pub fn act_on_lot(&mut self, key: LotKey, action: LotAction, if_seq: Option<u64>) {
        let entry = self.audit.sale(&key.sale).and_then(|sale| sale.catalogue().get(&key.lot));
        if action.can_revive_a_lot() && entry.is_some_and(|entry| !entry.items.is_empty()) {
            return self.begin_errand(Errand::Stock(StockErrand::Revive(key, action)));
        }
        let entrant = action.paddle().map(|paddle| self.entrant(paddle));
        let instruction =
            LotInstruction { entrant, ..LotInstruction::new(Actor::Admin, self.clients.new_id(), if_seq, action) };
        self.begin(self.audit.lots[&key].partition, Command::Lot(key, instruction.into()));
    }

    fn act_on_sale(&mut self, id: &SaleId, action: SaleAction) {
        let instruction = SaleInstruction { actor: Actor::Admin, id: self.clients.new_id(), action };
        self.begin(
            PARTITIONS.of_sale(id),
            Command::Sale(id.clone(), SaleCommand::Act(instruction).into(), Actor::Admin),
        );
    }

    pub fn begin(&mut self, partition: Partition, command: Command) {
        self.clients.requests.push(ClientRequest { partition, command, is_awaited: true, answers: 0 });
        self.send_request(self.clients.requests.len() - 1);
    }

    fn entrant(&mut self, paddle: Paddle) -> Entrant {
        let is_doubtful = Some(&paddle.0) == PADDLES.last();
        let credit = (paddle == LIMITED).then_some(Credit { limit: CREDIT_LIMIT, used_elsewhere: None });
        Entrant {
            paddle,
            approved: !(is_doubtful && self.one_in(4)),
            bid_limit: is_doubtful.then_some(Money(150)),
            credit,
            is_seller: false,
        }
    }

    /// On a grid of half steps, so that ties and amounts between rungs are common.
    fn amount_near(&mut self, view: &LotView) -> Money {
        Money((view.ask.0 + self.rng.random_range(0..12_u64) * STEP / 2).saturating_sub(STEP).max(1))
    }
}

pub fn bidder_id(paddle: u32) -> BidderId {
    format!("bidder-{paddle}").parse().unwrap()
}
