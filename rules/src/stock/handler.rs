//! Decides what is asked of a consignment. It alone says which lot may have an item, so no two can.

use std::sync::Arc;

use gavel_proto::{
    Code, Currency, Invalid, LotKey, Refusal, RequestId, SaleId, Timestamp,
    action::Actor,
    roster::{Partition, Partitions},
    stock::{ConsignmentCommand, Goods, Handling, ITEMS_IN_A_CONSIGNMENT, ItemId, ItemState},
};

use super::{Claim, Consignment, ConsignmentFact, ConsignmentRecord, ItemEvent, Stage, StockMessage};
use crate::message::{Message, Report};

/// One handler's use of a consignment. Each decision is applied at once, and leaves its effects for the caller to save.
pub struct ConsignmentHandler<'a> {
    pub consignment: &'a mut Consignment,
    pub records: &'a mut Vec<ConsignmentRecord>,
    pub messages: &'a mut Vec<(Partition, Message)>,
    pub partitions: Partitions,
    pub now: Timestamp,
    pub by: Actor,
}

impl Consignment {
    /// Amounts in one currency would be other sums in another.
    pub fn check_currency(&self, sale: &SaleId, currency: &Currency) -> Result<(), Refusal> {
        let Some(own) = self.currency().filter(|own| *own != currency) else { return Ok(()) };
        let message =
            format!("consignment {} is valued in {}, and sale {sale} is in {}", self.id, own.code(), currency.code());
        Err(Refusal::conflict(Code::WrongCurrency, message))
    }
}

impl ConsignmentHandler<'_> {
    pub fn command(&mut self, command: ConsignmentCommand) -> Result<(), Refusal> {
        match command {
            ConsignmentCommand::Stage { .. } if self.consignment.intake.is_some() => Ok(()),
            ConsignmentCommand::Stage { offset, items } => {
                if offset > self.consignment.staged.len() || offset + items.len() > ITEMS_IN_A_CONSIGNMENT {
                    return Err(Invalid("the consignment's items came out of order; send it again".into()).into());
                }
                self.record(ConsignmentFact::Staged { offset, items });
                Ok(())
            }
            ConsignmentCommand::Describe { item, revision, goods } => {
                let present = self.consignment.item(item)?;
                if present.revision != revision && present.goods != goods {
                    return Err(Refusal::conflict(Code::ItemChanged, format!("item {item} has just been changed")));
                }
                self.describe(item, goods);
                Ok(())
            }
            ConsignmentCommand::Handle { id, items, handling } => self.handle(id, &items, handling),
        }
    }

    pub fn handle_message(&mut self, message: StockMessage) {
        match message {
            StockMessage::Open { .. } if self.consignment.intake.is_some() => {}
            StockMessage::Open { seller, currency, items } => {
                self.record(ConsignmentFact::Opened { seller, currency, items });
            }
            StockMessage::Hold { sale, currency, claims } => {
                let refusal = self.hold(&sale, &currency, &claims).err();
                self.messages.extend(answer_to_a_hold(self.partitions, &sale, refusal));
            }
            StockMessage::Release(sale) => {
                if self.consignment.items.iter().any(|item| item.held_by.as_ref() == Some(&sale)) {
                    self.record(ConsignmentFact::Released(sale));
                }
            }
            StockMessage::Reached { sale, currency, lots } => {
                if self.consignment.intake.as_ref().is_some_and(|intake| intake.currency.is_none()) {
                    self.record(ConsignmentFact::Priced(currency));
                }
                lots.into_iter().for_each(|(item, (lot, stage))| self.reach(item, LotKey::new(&sale, &lot), stage));
            }
            StockMessage::Renumbered { sale, lots } => {
                for (item, (lot, number)) in lots {
                    self.note(&[item], ItemEvent::Renumbered { lot: LotKey::new(&sale, &lot), number });
                }
            }
            StockMessage::Catalogued { item, goods } => {
                if let Ok(present) = self.consignment.item(item) {
                    self.describe(item, present.goods.as_catalogued(Arc::unwrap_or_clone(goods)).into());
                }
            }
            StockMessage::Collected { items, is_collected } => {
                items.into_iter().for_each(|(item, lot)| self.collect(item, lot, is_collected));
            }
        }
    }

    fn hold(&mut self, sale: &SaleId, currency: &Currency, claims: &[Claim]) -> Result<(), Refusal> {
        self.consignment.check_currency(sale, currency)?;
        for Claim { item, lot, kind } in claims {
            self.consignment.item(*item)?.check_claim(&LotKey::new(sale, lot), *kind)?;
        }
        let items = claims.iter().map(|claim| claim.item.number).collect();
        self.record(ConsignmentFact::Held { sale: sale.clone(), items });
        Ok(())
    }

    fn reach(&mut self, item: ItemId, lot: LotKey, stage: Stage) {
        if self.consignment.item(item).is_ok_and(|item| item.stage_in(&lot) != Some(stage)) {
            self.note(&[item], ItemEvent::Reached { lot, stage });
        }
    }

    /// The hand-over may be heard of after the sale's cancellation. The item is gone all the same, unless it has moved on.
    fn collect(&mut self, id: ItemId, lot: LotKey, is_collected: bool) {
        let Ok(item) = self.consignment.item(id) else { return };
        let has_moved_on = item.state() == ItemState::Returned
            || item.held_by.as_ref().is_some_and(|sale| *sale != lot.sale)
            || item.offers.iter().any(|offer| offer.stage.is_live() && offer.lot != lot);
        match (is_collected, item.was_collected_as(&lot)) {
            (true, false) if !has_moved_on => self.note(&[id], ItemEvent::Collected(lot)),
            (false, true) => self.note(&[id], ItemEvent::Uncollected),
            _ => {}
        }
    }

    fn handle(&mut self, id: RequestId, items: &[ItemId], handling: Handling) -> Result<(), Refusal> {
        if self.consignment.has_handled(&self.by, &id) {
            return Ok(());
        }
        items.iter().try_for_each(|item| self.consignment.item(*item)?.check_handling(&handling))?;
        let event = match handling {
            Handling::Move(location) => ItemEvent::Moved(location),
            Handling::Return => ItemEvent::Returned,
            Handling::TakeBack => ItemEvent::TakenBack,
        };
        self.note(items, event);
        self.record(ConsignmentFact::Handled(id));
        Ok(())
    }

    fn describe(&mut self, item: ItemId, goods: Arc<Goods>) {
        if self.consignment.item(item).is_ok_and(|present| present.goods != goods) {
            self.record(ConsignmentFact::Described { item: item.number, goods });
        }
    }

    fn note(&mut self, items: &[ItemId], event: ItemEvent) {
        self.record(ConsignmentFact::Happened { items: items.iter().map(|item| item.number).collect(), event });
    }

    fn record(&mut self, fact: ConsignmentFact) {
        let record = ConsignmentRecord { at: self.now, by: self.by.clone(), fact };
        self.consignment.apply(&record);
        self.records.push(record);
    }
}

/// The sale takes no command until it has this, so even a consignment that cannot be read must send it.
pub fn answer_to_a_hold(partitions: Partitions, sale: &SaleId, refusal: Option<Refusal>) -> Vec<(Partition, Message)> {
    let reports = refusal.map(Report::Refused).into_iter().chain([Report::Confirmed]);
    reports.map(|report| (partitions.of_sale(sale), Message::ToSale { sale: sale.clone(), report })).collect()
}
