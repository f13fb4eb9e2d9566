//! The handlers for a sale, and the messages between sales, lots and workers.

use gavel_proto::{
    Code, LotKey, Refusal, RefusalKind, SaleId, Timestamp,
    action::Actor,
    job::{JobId, Queue},
    link::{Command, Reply},
    sale::SaleCommand,
};
use gavel_rules::{
    client::ClientHandler,
    message::{Message, Order, Report},
    sale::{Books, Effects, Sale, SaleFact, SaleHandler, SaleRecord},
};
use gavel_store::{
    LogName,
    beside::Write,
    block::Damage,
    commit::SaleWrite,
    folded::FoldedSale,
    format::Queued,
    members::Inbox,
    summary::{self, SaleSummary},
};

use super::{
    Stats,
    batch::Batch,
    context::Context,
    partition::{LINGER_MS, LogState, OwnedPartition, Pending, RELOAD_MS},
    timers::Timers,
};

/// A sale that ends tells thousands of accounts, which would otherwise be loaded one to each poll.
const CLIENTS_LOADED_AHEAD: usize = 32;

pub(super) struct LoadedSale {
    folded: FoldedSale,
    pub log_state: LogState,
    saved_summary: Option<SaleSummary>,
    had_failed_mail: bool,
}

impl OwnedPartition {
    pub fn sale(&self, id: &SaleId) -> Option<&Sale> {
        self.sales.get(id)?.folded.sale.as_ref()
    }

    pub fn books(&self, id: &SaleId) -> Option<&Books> {
        self.sale(id).map(Sale::books)
    }

    /// Gives the request back if the sale must be loaded first.
    pub fn ask_sale(&mut self, pending: Pending, context: &mut Context) -> Option<Pending> {
        match pending.command {
            Command::Sale(id, command, by) if self.sales.contains_key(&id) => {
                let reply = self.command(&id, *command.0, by, context);
                context.reply(pending.link, pending.ticket, reply);
                None
            }
            _ => Some(pending),
        }
    }

    /// Each message is consumed by the commit that records its effect.
    pub fn read_inbox(&mut self, inbox: Option<&Inbox>, context: &mut Context) {
        let was_drained = self.inbox_drained;
        let consumed = self.inbox_consumed;
        self.inbox_drained |= inbox.is_none_or(|inbox| self.consume(inbox, context));
        if (was_drained, consumed) != (self.inbox_drained, self.inbox_consumed) {
            self.retry_all(context);
        }
    }

    /// True if it has come to the inbox's end.
    fn consume(&mut self, inbox: &Inbox, context: &mut Context) -> bool {
        let known = self.inbox_consumed.saturating_sub(inbox.consumed) as usize;
        let mut read = 0;
        for bytes in inbox.messages.iter().skip(known) {
            let logs_before = context.batch.changed.len();
            match Message::from_stored(bytes) {
                // A new owner decides no bid until it has read its inbox, so it does not hold back.
                _ if self.inbox_drained && !context.batch.messages.has_room() => break,
                Ok(Message::ToSale { ref sale, .. }) if !self.need(&LogName::Sale(sale.clone()), context) => break,
                Ok(ref message) if !self.has_log_for(message, context) => {
                    let next = inbox.messages.iter().skip(known + read + 1).take(CLIENTS_LOADED_AHEAD);
                    for message in next.filter_map(|bytes| Message::from_stored(bytes).ok()) {
                        self.has_log_for(&message, context);
                    }
                    break;
                }
                Ok(message) => self.deliver(message, context),
                Err(error) => {
                    tracing::error!(%error, "an inbox held a damaged message");
                    context.batch.commit.undelivered.push(String::from_utf8_lossy(bytes).into());
                }
            }
            self.deliver_local(context);
            context.batch.messages.count(context.batch.changed.len() - logs_before);
            read += 1;
        }

        if read > 0 {
            self.inbox_consumed = inbox.consumed + (known + read) as u64;
            context.batch.commit.consumed.push((self.partition, read));
        }
        !inbox.has_more && known + read >= inbox.messages.len()
    }

    /// If not, it is on its way.
    fn has_log_for(&mut self, message: &Message, context: &mut Context) -> bool {
        log_to_load_for(message).is_none_or(|log| self.need(&log, context))
    }

    pub fn deliver_local(&mut self, context: &mut Context) {
        let mut has_applied_order = false;
        while let Some(message) = self.local.pop_front() {
            match &message {
                Message::ToSale { sale, .. } if !self.sales.contains_key(sale) => {
                    context.batch.commit.messages.push((context.partitions.of_sale(sale), message));
                }
                _ => {
                    has_applied_order |= matches!(message, Message::ToLots { .. });
                    self.deliver(message, context);
                }
            }
        }
        if has_applied_order {
            self.retry_all(context);
        }
    }

    /// True if the sale can leave memory.
    pub fn wake_sale(&mut self, id: &SaleId, attested: Timestamp, context: &mut Context) -> bool {
        if self.sales.get(id).is_some_and(|loaded| loaded.reload_at().is_some()) {
            self.load(&LogName::Sale(id.clone()), context);
            return false;
        }
        if self.sales.get(id).is_some_and(|loaded| loaded.leaves_at().is_some_and(|time| time <= attested)) {
            return true;
        }
        if self.sale(id).and_then(Sale::deadline).is_some_and(|due| due <= attested) {
            self.change_sale(id, None, context, |handler| handler.tick());
        }
        if let Some(loaded) = self.sales.get_mut(id) {
            loaded.set_timer(id, &mut self.timers);
        }
        false
    }

    pub fn admit_sale(&mut self, id: SaleId, mut folded: FoldedSale, log_state: LogState, context: &mut Context) {
        if let Some(sale) = &mut folded.sale {
            sale.forget_times_after(context.now);
            context.batch.commit.redeliveries.push((self.partition, LogName::Sale(id.clone())));
        }
        let damage_before = self.sales.get(&id).and_then(|replaced| replaced.folded.damage.as_ref());
        if let Some(damage) = folded.damage.as_ref().filter(|&damage| Some(damage) != damage_before) {
            tracing::error!(sale = %id, %damage, "the sale takes no commands; restore a backup");
        }
        for queue in Queue::ALL {
            for &index in folded.sale.iter().flat_map(|sale| sale.books().owed(queue)) {
                context.jobs.owe(JobId { sale: id.clone(), queue, index }, context.now);
            }
        }
        let had_failed_mail = has_failed_mail(&folded);
        let mut loaded = LoadedSale { folded, log_state, saved_summary: None, had_failed_mail };
        loaded.set_timer(&id, &mut self.timers);
        self.sales.insert(id, Box::new(loaded));
    }

    fn command(&mut self, id: &SaleId, command: SaleCommand, by: Actor, context: &mut Context) -> Reply {
        let loaded = self.sales.get_mut(id).expect("the caller has loaded the sale");
        let answer = match (&loaded.folded.sale, &loaded.folded.damage, command) {
            (_, Some(damage), _) => Err(Refusal::new(
                RefusalKind::Damaged,
                Code::Damaged,
                format!("the sale's log cannot be read, as {damage}"),
            )),
            (None, _, SaleCommand::SetTerms(terms)) if loaded.folded.cursor.blocks == 0 => {
                let record = SaleRecord { at: context.now, by: None, fact: SaleFact::Terms(terms.into()) };
                loaded.folded.sale = Sale::from_first(id, &record);
                self.change_sale(id, Some(by), context, |handler| handler.effects.records.push(record));
                Ok(())
            }
            (Some(sale), ..) if !sale.is_ready() => return Reply::Again,
            (.., command) => self
                .change_sale(id, Some(by), context, |handler| handler.command(command))
                .unwrap_or_else(|| Err(Refusal::not_found(Code::UnknownSale, format!("there is no sale {id}")))),
        };
        answer.map_or_else(|refusal| Reply::Refused(Box::new(refusal)), |()| Reply::Done)
    }

    fn deliver(&mut self, message: Message, context: &mut Context) {
        match message {
            Message::ToLots { sale, order, confirm } => {
                let refusal = self.apply_order(&sale, order, context).err();
                if confirm {
                    let reports = refusal.map(Report::Refused).into_iter().chain([Report::Confirmed]);
                    self.local.extend(reports.map(|report| Message::ToSale { sale: sale.clone(), report }));
                }
            }
            Message::ToSale { ref sale, .. } if self.sale(sale).is_none() => {
                tracing::error!(%sale, "a message for a sale that cannot be read is kept aside");
                context.batch.commit.undelivered.push(message.to_stored());
            }
            Message::ToSale { sale, report } => {
                if let Report::Done { job, .. } = &report {
                    context.batch.commit.settled.push(job.clone());
                }
                let by = if let Report::FromClient { by, .. } = &report { Some(by.clone()) } else { None };
                self.change_sale(&sale, by, context, |handler| handler.handle_report(report));
            }
            Message::ToConsignment { consignment, news, by } => self.tell_consignment(consignment, news, by, context),
            Message::ToClient { ref client, ref by, .. }
            | Message::ToAccount { ref client, ref by, .. }
            | Message::FromProcess { ref client, ref by, .. } => {
                let handle = |handler: &mut ClientHandler| match message.clone() {
                    Message::ToClient { news, .. } => handler.handle_merge_message(news),
                    Message::ToAccount { news, .. } => handler.handle_account_message(news),
                    Message::FromProcess { order, .. } => handler.carry_out(order),
                    Message::ToLots { .. } | Message::ToSale { .. } | Message::ToConsignment { .. } => {}
                };
                if self.change_client(client, by.clone(), context, handle).is_err() && message.outlasts_damage() {
                    tracing::error!(%client, "a message for a client who cannot be read is kept aside");
                    context.batch.commit.undelivered.push(message.to_stored());
                }
            }
        }
    }

    /// Runs one rule, and adds what it changed to the batch. `None` if the log is empty or damaged.
    fn change_sale<T>(
        &mut self,
        id: &SaleId,
        by: Option<Actor>,
        context: &mut Context,
        rule: impl FnOnce(&mut SaleHandler) -> T,
    ) -> Option<T> {
        let loaded = self.sales.get_mut(id)?;
        let sale = loaded.folded.sale.as_mut()?;
        let mut effects = Effects::default();
        let answer =
            rule(&mut SaleHandler { sale, effects: &mut effects, partitions: context.partitions, now: context.now });
        for record in effects.records {
            loaded.log_state.mark_dirty(self.partition, || LogName::Sale(id.clone()), &mut context.batch);
            loaded.log_state.unsaved.push(&SaleRecord { by: by.clone(), ..record });
        }
        for (bidder, details) in effects.details {
            context.batch.commit.beside.push(Write::details(&LogName::Sale(id.clone()), bidder.as_str(), &details));
        }
        for (partition, message) in effects.messages {
            if partition == self.partition && log_to_load_for(&message).is_none() {
                self.local.push_back(message)
            } else {
                context.batch.commit.messages.push((partition, message))
            }
        }
        context.batch.commit.beside.extend(effects.notices.iter().flat_map(Write::notice));
        context.batch.commit.events.append(&mut effects.events);
        for job in effects.owed {
            context.jobs.owe(job, context.now);
        }
        loaded.log_state.used_at = context.now;
        loaded.set_timer(id, &mut self.timers);
        Some(answer)
    }
}

impl LoadedSale {
    pub fn seal(&mut self, id: SaleId, batch: &mut Batch) {
        let block = self.folded.cursor.seal(&mut self.log_state.unsaved);
        let present =
            self.folded.sale.as_ref().map(|it| SaleSummary { terms: it.terms().clone(), view: it.view().clone() });
        let changed = if present == self.saved_summary { None } else { present.clone() };
        self.saved_summary = present;
        if self.had_failed_mail != has_failed_mail(&self.folded) {
            self.had_failed_mail ^= true;
            batch.commit.beside.push(Write::failed_mail(&id, self.had_failed_mail));
        }
        batch.commit.sales.push(SaleWrite {
            id,
            block,
            length: self.folded.cursor.blocks,
            summary: changed.map(|it| summary::encode(&it)),
        });
    }

    pub fn count(&self, stats: &mut Stats) {
        stats.damaged_logs += usize::from(self.folded.damage.is_some());
        if let Some(books) = self.folded.sale.as_ref().map(Sale::books) {
            let unstored = unstored(books);
            stats.invoices_owed += unstored;
            stats.invoices_set_aside += unstored - books.owed(Queue::Invoices).len();
            stats.mail_owed += books.owed(Queue::Mail).len() + books.owed(Queue::Notices).len();
        }
    }

    /// A sale that is damaged, or has an invoice set aside, stays, so that it is counted until someone mends it.
    fn leaves_at(&self) -> Option<Timestamp> {
        let is_at_rest = self.folded.sale.as_ref().is_none_or(|sale| sale.is_at_rest() && unstored(sale.books()) == 0);
        (is_at_rest && self.folded.damage.is_none()).then(|| self.log_state.used_at + LINGER_MS)
    }

    fn reload_at(&self) -> Option<Timestamp> {
        self.folded.damage.as_ref().is_some_and(Damage::can_be_undone).then(|| self.log_state.used_at + RELOAD_MS)
    }

    fn set_timer(&mut self, id: &SaleId, timers: &mut Timers) {
        let due = self.folded.sale.as_ref().and_then(Sale::deadline).or_else(|| self.leaves_at().or(self.reload_at()));
        timers.set(&mut self.log_state.timer, due, || LogName::Sale(id.clone()));
    }
}

/// Such a message goes by the inbox even within a partition, since only there can it wait for the log.
fn log_to_load_for(message: &Message) -> Option<LogName> {
    match message {
        Message::ToConsignment { consignment, .. } => Some(LogName::Consignment(*consignment)),
        Message::ToLots { sale, order: Order::Act { lot, .. }, .. } => Some(LogName::Lot(LotKey::new(sale, lot))),
        _ => message.client().cloned().map(LogName::Client),
    }
}

fn unstored(books: &Books) -> usize {
    books.documents().iter().filter(|document| document.rendered.is_none()).count()
}

fn has_failed_mail(folded: &FoldedSale) -> bool {
    folded.sale.as_ref().is_some_and(|sale| !sale.books().failed_letters().is_empty())
}
