//! The handlers for a sale, and the messages between sales, lots and workers.

use gavel_proto::{
    Refusal, RefusalKind, SaleId, Timestamp,
    codec::{AsJson, to_json},
    job::{JobId, Queue},
    link::{Command, Reply},
    sale::SaleCommand,
};
use gavel_rules::{
    message::{Message, Report},
    sale::{Books, Effects, Sale, SaleFact, SaleRecord, Turn},
};
use gavel_store::{
    LogName,
    commit::SaleWrite,
    ledger::SaleLedger,
    members::Inbox,
    summary::{self, SaleSummary},
};

use super::{
    Census,
    batch::Batch,
    estate::{Asked, Desk, Estate, LINGER_MS, Upkeep},
    timers::Timers,
};

pub(super) struct HeldSale {
    ledger: SaleLedger,
    pub upkeep: Upkeep,
    saved_summary: Option<SaleSummary>,
}

impl Estate {
    pub fn sale(&self, id: &SaleId) -> Option<&Sale> {
        self.sales.get(id)?.ledger.sale.as_ref()
    }

    pub fn books(&self, id: &SaleId) -> Option<&Books> {
        self.sale(id).map(Sale::books)
    }

    /// Gives the request back if the sale must be loaded first.
    pub fn ask_sale(&mut self, asked: Asked, desk: &mut Desk) -> Option<Asked> {
        match asked.command {
            Command::Sale(id, command) if self.sales.contains_key(&id) => {
                let reply = self.command(&id, *command.0, desk);
                desk.reply(asked.link, asked.ticket, reply);
                None
            }
            _ => Some(asked),
        }
    }

    /// Each message is consumed by the commit that records its effect.
    pub fn read_inbox(&mut self, inbox: Option<&Inbox>, desk: &mut Desk) {
        let (was_drained, consumed) = (self.inbox_drained, self.inbox_consumed);
        self.inbox_drained |= inbox.is_none_or(|inbox| self.consume(inbox, desk));
        if (was_drained, consumed) != (self.inbox_drained, self.inbox_consumed) {
            self.retry_all(desk);
        }
    }

    /// True if it has come to the inbox's end.
    fn consume(&mut self, inbox: &Inbox, desk: &mut Desk) -> bool {
        let known = self.inbox_consumed.saturating_sub(inbox.consumed) as usize;
        let mut read = 0;
        for bytes in inbox.messages.iter().skip(known) {
            let logs_before = desk.batch.changed.len();
            match serde_json::from_slice(bytes) {
                // A new owner decides no bid until it has read its inbox, so it does not hold back.
                _ if self.inbox_drained && !desk.batch.messages.has_room() => break,
                Ok(Message::ToSale { ref sale, .. }) if !self.need(&LogName::Sale(sale.clone()), desk) => break,
                Ok(message) => self.deliver(message, desk),
                Err(error) => {
                    tracing::error!(%error, "an inbox held a damaged message");
                    desk.batch.commit.undelivered.push(String::from_utf8_lossy(bytes).into());
                }
            }
            self.deliver_local(desk);
            desk.batch.messages.count(desk.batch.changed.len() - logs_before);
            read += 1;
        }

        if read > 0 {
            self.inbox_consumed = inbox.consumed + (known + read) as u64;
            desk.batch.commit.consumed.push((self.partition, read));
        }
        !inbox.has_more && known + read >= inbox.messages.len()
    }

    pub fn deliver_local(&mut self, desk: &mut Desk) {
        let mut has_obeyed = false;
        while let Some(message) = self.local.pop_front() {
            match &message {
                Message::ToSale { sale, .. } if !self.sales.contains_key(sale) => {
                    desk.batch.commit.posts.push((desk.partitions.of_sale(sale), message));
                }
                _ => {
                    has_obeyed |= matches!(message, Message::ToLots { .. });
                    self.deliver(message, desk);
                }
            }
        }
        if has_obeyed {
            self.retry_all(desk);
        }
    }

    /// True if the sale can leave memory.
    pub fn wake_sale(&mut self, id: &SaleId, attested: Timestamp, desk: &mut Desk) -> bool {
        if self.sales.get(id).is_some_and(|held| held.leaves_at().is_some_and(|time| time <= attested)) {
            return true;
        }
        if self.sale(id).and_then(Sale::deadline).is_some_and(|due| due <= attested) {
            self.turn(id, desk, |turn| turn.tick());
        }
        self.sales.get_mut(id).into_iter().for_each(|held| held.set_timer(id, &mut self.timers));
        false
    }

    pub fn admit_sale(&mut self, id: SaleId, ledger: SaleLedger, upkeep: Upkeep, desk: &mut Desk) {
        if let Some(damage) = &ledger.damage {
            tracing::error!(sale = %id, %damage, "the sale takes no commands; restore a backup");
        }
        for queue in Queue::ALL {
            for &index in ledger.sale.iter().flat_map(|sale| sale.books().owed(queue)) {
                desk.offers.owe(JobId { sale: id.clone(), queue, index }, desk.now);
            }
        }
        let mut held = HeldSale { ledger, upkeep, saved_summary: None };
        held.set_timer(&id, &mut self.timers);
        self.sales.insert(id, Box::new(held));
    }

    fn command(&mut self, id: &SaleId, command: SaleCommand, desk: &mut Desk) -> Reply {
        let held = self.sales.get_mut(id).expect("the caller has loaded the sale");
        let answer = match (&held.ledger.sale, &held.ledger.damage, command) {
            (_, Some(damage), _) => Err(Refusal::new(
                RefusalKind::Damaged,
                "damaged",
                format!("the sale's log cannot be read, as {damage}"),
            )),
            (None, _, SaleCommand::SetTerms(terms)) if held.ledger.cursor.blocks == 0 => {
                let record = SaleRecord { at: desk.now, fact: SaleFact::Terms(terms.into()) };
                held.ledger.sale = Sale::from_first(id, &record);
                self.turn(id, desk, |turn| turn.effects.records.push(record));
                Ok(())
            }
            (Some(sale), ..) if !sale.is_ready() => return Reply::Again,
            (.., command) => self
                .turn(id, desk, |turn| turn.command(command))
                .unwrap_or_else(|| Err(Refusal::not_found("unknown_sale", format!("there is no sale {id}")))),
        };
        answer.map_or_else(|refusal| Reply::Refused(Box::new(refusal)), |()| Reply::Done)
    }

    fn deliver(&mut self, message: Message, desk: &mut Desk) {
        match message {
            Message::ToLots { sale, order, confirm } => {
                self.obey(&sale, order, desk);
                self.local.extend(confirm.then_some(Message::ToSale { sale, report: Report::Confirmed }));
            }
            Message::ToSale { ref sale, .. } if self.sale(sale).is_none() => {
                tracing::error!(%sale, "a message for a sale that cannot be read is kept aside");
                desk.batch.commit.undelivered.push(to_json(&message));
            }
            Message::ToSale { sale, report } => {
                if let Report::Done { job, .. } = &report {
                    desk.batch.commit.settled.push(job.clone());
                }
                self.turn(&sale, desk, |turn| turn.hear(report));
            }
        }
    }

    /// Runs one rule and files what it changed. `None` if the log is empty or damaged.
    fn turn<T>(&mut self, id: &SaleId, desk: &mut Desk, rule: impl FnOnce(&mut Turn) -> T) -> Option<T> {
        let held = self.sales.get_mut(id)?;
        let (sale, mut effects) = (held.ledger.sale.as_mut()?, Effects::default());
        let answer = rule(&mut Turn { sale, effects: &mut effects, partitions: desk.partitions, now: desk.now });
        for record in effects.records {
            held.upkeep.will_write(self.partition, || LogName::Sale(id.clone()), &mut desk.batch);
            held.upkeep.unsaved.push(&AsJson::from(record));
        }
        for (partition, message) in effects.messages {
            if partition == self.partition {
                self.local.push_back(message)
            } else {
                desk.batch.commit.posts.push((partition, message))
            }
        }
        effects.owed.into_iter().for_each(|job| desk.offers.owe(job, desk.now));
        held.upkeep.used_at = desk.now;
        held.set_timer(id, &mut self.timers);
        Some(answer)
    }
}

impl HeldSale {
    pub fn seal(&mut self, id: SaleId, batch: &mut Batch) {
        let block = self.ledger.cursor.seal(&mut self.upkeep.unsaved);
        let present =
            self.ledger.sale.as_ref().map(|it| SaleSummary { terms: it.terms().clone(), view: it.view().clone() });
        let changed = present.clone().filter(|_| present != self.saved_summary);
        self.saved_summary = present;
        batch.commit.sales.push(SaleWrite { id, block, summary: changed.map(|it| summary::encode(&AsJson::from(it))) });
    }

    pub fn count(&self, census: &mut Census) {
        census.damaged_logs += usize::from(self.ledger.damage.is_some());
        if let Some(books) = self.ledger.sale.as_ref().map(Sale::books) {
            let unstored = unstored(books);
            census.invoices_owed += unstored;
            census.invoices_set_aside += unstored - books.owed(Queue::Invoices).len();
            census.mail_owed += books.owed(Queue::Mail).len();
        }
    }

    /// A sale that is damaged, or has an invoice set aside, stays, so that it is counted until someone mends it.
    fn leaves_at(&self) -> Option<Timestamp> {
        let is_at_rest = self.ledger.sale.as_ref().is_none_or(|sale| sale.is_at_rest() && unstored(sale.books()) == 0);
        (is_at_rest && self.ledger.damage.is_none()).then(|| self.upkeep.used_at + LINGER_MS)
    }

    fn set_timer(&mut self, id: &SaleId, timers: &mut Timers) {
        let due = self.ledger.sale.as_ref().and_then(Sale::deadline).or_else(|| self.leaves_at());
        timers.set(&mut self.upkeep.timer, due, || LogName::Sale(id.clone()));
    }
}

fn unstored(books: &Books) -> usize {
    books.documents().iter().filter(|document| document.rendered.is_none()).count()
}
