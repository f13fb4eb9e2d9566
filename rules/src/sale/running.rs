//! Running a sale: calling lots, pausing, and ending.

use gavel_proto::{
    Code, Invalid, LotNumber, Refusal, Timestamp,
    action::{Actor, SaleAction, SaleInstruction},
    bid::Reason,
    sale::SaleState,
    terms::{Format, Terms},
};

use super::{Sale, SaleHandler, record::SaleFact};
use crate::message::{LotResult, Message, Order};

impl Sale {
    /// If that actor has used that id before.
    pub fn earlier_answer(
        &self,
        SaleInstruction { actor, id, action }: &SaleInstruction,
    ) -> Option<Result<(), Refusal>> {
        let (first, refusal) = self.actions.iter().find(|(it, _)| (&it.id, &it.actor) == (id, actor))?;
        Some(if first.action == *action { refusal.clone().map_or(Ok(()), Err) } else { Err(Reason::IdReused.into()) })
    }
}

impl SaleHandler<'_> {
    pub(super) fn act(&mut self, instruction: SaleInstruction) -> Result<(), Refusal> {
        if let Some(answer) = self.sale.earlier_answer(&instruction) {
            return answer;
        }
        let answer = self.perform(&instruction.action, &instruction.actor);
        self.record(SaleFact::Acted { instruction, refusal: answer.clone().err() });
        answer
    }

    pub(super) fn start(&mut self) {
        self.record(SaleFact::Became(SaleState::Running));
        self.call(self.sale.next_lot().cloned());
    }

    /// Puts a lot on the rostrum, or leaves it empty.
    pub(super) fn call(&mut self, lot: Option<LotNumber>) {
        let previous = self.sale.view.current.clone();
        self.record(SaleFact::Called(lot.clone()));
        if let Some(lot) = lot {
            let message = Message::ToLots { sale: self.sale.id.clone(), order: Order::Call(lot), confirm: false };
            self.effects.messages.push((self.partitions.of_sale(&self.sale.id), message));
        }
        if let Some(lot) = previous.as_ref()
            && self.sale.terms.format == Format::Clerked
        {
            self.reconcile(lot);
        }
    }

    pub(super) fn take_result(&mut self, lot: LotNumber, result: LotResult) {
        let is_discarded = self.sale.catalogue.get(&lot).is_none();
        if !is_discarded && self.sale.results.get(&lot).is_none_or(|known| known.seq < result.seq) {
            let former = self.sale.sold(&lot);
            let is_first = !self.sale.results.contains_key(&lot);
            self.record(SaleFact::Resulted { lot: lot.clone(), result });
            self.reconcile(&lot);
            self.tell_stock_of_result(&lot, is_first);
            if let Some((paddle, _)) = former {
                self.drop_discount_of_former_buyer(paddle);
                if self.sale.has_fallen_through(&lot) {
                    self.tell_seller_of_cancellation(&lot);
                }
            }
        }
    }

    /// Ends the sale once every lot has closed and none awaits a paddle; a clerked sale also waits for `next`.
    pub(super) fn end_if_over(&mut self) {
        let sale = &*self.sale;
        let clerk_is_done = sale.view.state != SaleState::Open && sale.view.current.is_none();
        if sale.is_ready()
            && !matches!(sale.view.state, SaleState::Draft | SaleState::Ended)
            && sale.settled_lots == sale.catalogue.order().len()
            && (sale.terms.format != Format::Clerked || clerk_is_done)
        {
            self.record(SaleFact::Became(SaleState::Ended));
            self.discard_removed_lots();
            self.bill_some_buyers();
            self.write_to_sellers();
            self.tell_stock_of_the_end();
        }
    }

    pub(super) fn order_all_lots(&mut self, order: &Order, then: SaleState) {
        let partitions = match self.sale.terms.format {
            Format::Timed => self.partitions.all().collect(),
            Format::Live | Format::Clerked => vec![self.partitions.of_sale(&self.sale.id)],
        };
        self.order_and_await(partitions.into_iter().map(|partition| (partition, order.clone())).collect(), then);
    }

    fn perform(&mut self, action: &SaleAction, by: &Actor) -> Result<(), Refusal> {
        match action {
            SaleAction::Start {} => {
                self.require(SaleState::Open, "start")?;
                self.start();
            }
            SaleAction::Next { if_current, lot } => self.next(if_current.as_ref(), lot.as_ref())?,
            SaleAction::Pause {} => {
                self.require(SaleState::Running, "pause")?;
                self.order_all_lots(&Order::Pause, SaleState::Paused);
            }
            SaleAction::Resume {} => {
                self.require(SaleState::Paused, "resume")?;
                self.order_all_lots(&Order::Resume, SaleState::Running);
            }
            SaleAction::Announce { text } => {
                self.record(SaleFact::Announced(text.clone().filter(|text| !text.trim().is_empty())));
            }
            SaleAction::Move { lot, after } => {
                [lot].into_iter().chain(after).try_for_each(|lot| self.require_lot(lot))?;
                if Some(lot) == after.as_ref() {
                    return Err(Refusal::conflict(Code::InvalidOrder, "after: a lot cannot follow itself"));
                }
                self.record(SaleFact::Moved { lot: lot.clone(), after: after.clone() });
            }
            SaleAction::Invoice { paddle } => {
                if !self.bill_now(*paddle) {
                    let message = format!(
                        "paddle {paddle} has won nothing that is ready and not yet invoiced, and has no charge to bill; \
                         a discount cannot be more than has been billed"
                    );
                    return Err(Refusal::conflict(Code::NothingToInvoice, message));
                }
            }
            SaleAction::Reissue { number } => self.reissue(number)?,
            SaleAction::RecordPayment { .. } | SaleAction::CancelPayment { .. } => action.check()?,
            SaleAction::Charge { paddle, description, amount, tax_percent } => {
                self.charge(*paddle, description, *amount, tax_percent.unwrap_or_default())?;
            }
            SaleAction::CancelCharges { paddle } => self.cancel_charges(*paddle)?,
            SaleAction::Remove { lots } => self.remove(lots, by)?,
            SaleAction::ReturnToDraft {} => self.begin_recall()?,
            SaleAction::Postpone { ms } => self.postpone(*ms)?,
            SaleAction::BookTelephone { lot, paddle, cover } => self.book_telephone(lot, *paddle, true, *cover)?,
            SaleAction::CancelTelephone { lot, paddle } => self.book_telephone(lot, *paddle, false, None)?,
            SaleAction::NumberLots { from } => self.number_lots(from.unwrap_or(1), by)?,
            SaleAction::Default { .. } => return Err(Invalid("default: it comes with the buyer's lots".into()).into()),
            SaleAction::RetryInvoice { number } => self.retry_invoice(number)?,
            SaleAction::ResendMail { number } => self.resend_mail(number)?,
        }
        Ok(())
    }

    fn next(&mut self, if_current: Option<&LotNumber>, chosen: Option<&LotNumber>) -> Result<(), Refusal> {
        let sale = &*self.sale;
        let current = self.sale.view.current.as_ref();
        if sale.terms.format == Format::Timed {
            return Err(Refusal::conflict(Code::WrongFormat, "a timed sale has all its lots open at once"));
        }
        self.require(SaleState::Running, "move to another lot")?;
        if if_current.is_some() && if_current != current {
            return Err(Refusal::conflict(Code::SaleChanged, "the sale has moved on since you saw it; look again"));
        }
        if let Some(lot) = current.filter(|lot| !sale.has_closed(lot)) {
            return Err(Refusal::conflict(
                Code::LotOpen,
                format!("lot {lot} is still open; sell, pass or withdraw it"),
            ));
        }
        chosen.into_iter().try_for_each(|lot| self.require_lot(lot))?;
        let next = chosen.or(sale.next_lot());
        match next {
            Some(lot) if sale.has_closed(lot) => Err(Refusal::conflict(Code::Closed, format!("lot {lot} has closed"))),
            None if sale.settled_lots < sale.catalogue.order().len() => {
                Err(Refusal::conflict(Code::AwaitingPaddle, "a lot still awaits its buyer's paddle; settle it first"))
            }
            _ => {
                self.call(next.cloned());
                Ok(())
            }
        }
    }

    fn postpone(&mut self, ms: u64) -> Result<(), Refusal> {
        let state = self.sale.view.state;
        if self.sale.terms.format != Format::Timed {
            return Err(Refusal::conflict(Code::WrongFormat, "only a timed sale has closes to move; pause this one"));
        }
        if state != SaleState::Paused {
            self.require(SaleState::Running, "have its closes moved")?;
        }
        let first_closes_at = self.sale.terms.first_closes_at.map(|first| (first + ms).min(Timestamp::LATEST));
        self.record(SaleFact::Terms(Terms { first_closes_at, ..Terms::clone(&self.sale.terms) }.into()));
        self.record(SaleFact::Postponed { ms });
        self.order_all_lots(&Order::Postpone { ms }, state);
        Ok(())
    }

    fn require(&self, state: SaleState, verb: &str) -> Result<(), Refusal> {
        let is = match self.sale.view.state {
            present if present == state => return Ok(()),
            SaleState::Draft => "is not open yet",
            SaleState::Open => "has not started",
            SaleState::Running => "is running",
            SaleState::Paused => "is paused",
            SaleState::Ended => "has ended",
        };
        Err(Refusal::conflict(Code::WrongState, format!("the sale {is}, so it cannot {verb}")))
    }

    pub(super) fn require_lot(&self, lot: &LotNumber) -> Result<(), Refusal> {
        let missing = || Refusal::conflict(Code::UnknownLot, format!("the sale has no lot {lot}"));
        self.sale.catalogue.get(lot).map(drop).ok_or_else(missing)
    }
}
