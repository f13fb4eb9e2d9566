//! Where a sale's commands, reports and ticks come in, and each is passed to the rule that decides it.

use gavel_proto::{
    BidderId, Refusal, Timestamp,
    client::Details,
    job::JobId,
    notice::Notice,
    roster::{Partition, Partitions},
    sale::{SaleCommand, SaleState},
};

use super::{RecallStep, Sale, SaleFact, SaleRecord};
use crate::message::{Message, Order, Report};

/// One handler's use of a sale. Each decision is applied at once, and leaves its effects for the caller to save.
pub struct SaleHandler<'a> {
    pub sale: &'a mut Sale,
    pub effects: &'a mut Effects,
    pub partitions: Partitions,
    pub now: Timestamp,
}

#[derive(Debug, Default)]
pub struct Effects {
    pub records: Vec<SaleRecord>,
    pub messages: Vec<(Partition, Message)>,
    pub owed: Vec<JobId>,
    pub events: Vec<gavel_proto::webhook::Event>,
    /// Saved beside the log, in this order.
    pub details: Vec<(BidderId, Details)>,
    pub notices: Vec<Notice>,
}

impl SaleHandler<'_> {
    /// The caller holds commands back until the sale [is ready](Sale::is_ready).
    pub fn command(&mut self, command: SaleCommand) -> Result<(), Refusal> {
        let answer = match command {
            SaleCommand::Seal => self.seal(),
            SaleCommand::Link(clients) => {
                clients.iter().for_each(|(bidder, client)| self.sale.link(bidder, client));
                Ok(())
            }
            _ if self.sale.is_sealed => self.sale.require_unsealed(),
            SaleCommand::SetTerms(terms) => self.set_terms(*terms),
            SaleCommand::Stage { import, offset, entries } => self.stage(import, offset, entries),
            SaleCommand::Adopt { import, revision, entries, order } => self.adopt(import, revision, entries, order),
            SaleCommand::Hold { ticket, by, purpose } => self.begin_hold(ticket, by, purpose),
            SaleCommand::Default { instruction, lots } => self.default(instruction, lots),
            SaleCommand::Register { bidders, by_site, clients } => self.register(bidders, by_site, clients),
            SaleCommand::Admit { bidder, conditions, client } => self.admit(bidder, conditions, client),
            SaleCommand::NoteLinks(paddles) => {
                self.record(SaleFact::LinksGiven(paddles));
                Ok(())
            }
            SaleCommand::RetryMail => {
                self.retry_mail();
                Ok(())
            }
            SaleCommand::Open => self.open(),
            SaleCommand::Act(instruction) => self.act(instruction),
        };
        self.end_if_over();
        answer
    }

    pub fn handle_report(&mut self, report: Report) {
        match report {
            Report::Done { .. } | Report::StillOutbid { .. } | Report::Bidders(_) if self.sale.is_sealed => {}
            Report::Confirmed => {
                // Before the last confirmation counts, so that the sale is never ready between two slices.
                if self.sale.unconfirmed.0 == 1 {
                    self.list_deferred(self.sale.destined_state());
                    self.decide_recall();
                    self.carry_hold_on();
                }
                self.record(SaleFact::Confirmed);
            }
            Report::Result { lot, result } => self.take_result(lot, result),
            Report::StillOutbid { lot, price, paddles } => self.remind(&lot, price, &paddles),
            Report::Done { job, completion } => self.complete(job, completion),
            // An open sale is sent this only if its start has passed.
            Report::Restored if self.sale.is_bound_to_run() || self.sale.view.state == SaleState::Open => {
                self.order_all_lots(&Order::Pause, SaleState::Paused);
            }
            Report::Restored => {}
            Report::HasBids if self.sale.recall == Some(RecallStep::Begun) => {
                self.record(SaleFact::Recall(RecallStep::FoundBids));
            }
            Report::HasBids => {}
            Report::Amended { lot, start, reserve, closes_at } => {
                self.record(SaleFact::Amended { lot, start, reserve, closes_at });
            }
            Report::FromClient { bidder, news, .. } => self.handle_client_message(bidder, news),
            Report::Watched { client, lot, closes_at } => self.watch(client, lot, closes_at),
            Report::Refused(refusal) => self.note_refusal(refusal),
            Report::Bidders(paddles) => self.tell_of_new_start(&paddles),
        }
        self.end_if_over();
    }

    /// Starts the sale, calls its next lot, bills more of its buyers or reminds watchers, if [that is due](Sale::deadline).
    pub fn tick(&mut self) {
        match self.sale.view.state {
            _ if self.sale.deadline().is_none_or(|due| due > self.now) => {}
            _ if self.sale.next_step_at().is_none_or(|due| due > self.now) => self.remind_some_watchers(),
            SaleState::Open => self.start(),
            SaleState::Ended => self.bill_some_buyers(),
            _ => self.call(self.sale.next_lot().cloned()),
        }
        self.end_if_over();
    }

    pub(super) fn order_and_await(&mut self, orders: Vec<(Partition, Order)>, then: SaleState) {
        if !orders.is_empty() {
            self.record(SaleFact::Ordered { partitions: orders.len(), then });
        }
        for (partition, order) in orders {
            self.effects
                .messages
                .push((partition, Message::ToLots { sale: self.sale.id.clone(), order, confirm: true }));
        }
    }

    pub(super) fn record(&mut self, fact: SaleFact) {
        let record = SaleRecord { at: self.now, by: None, fact };
        self.effects.events.extend(crate::webhooks::events::of_sale(self.sale, &record));
        self.sale.apply(&record);
        self.effects.records.push(record);
    }
}
