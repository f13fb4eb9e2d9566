//! A sale's dealings with stock. Whatever could put an item on offer first *holds* it at its consignment. The sale takes
//! no other command until every consignment has answered, and then goes ahead only if all agreed.

use std::{collections::BTreeMap, sync::Arc};

use gavel_proto::{
    Code, LotNumber, Refusal,
    action::{Actor, LotInstruction},
    catalogue::Entry,
    lot::LotState,
    sale::{HoldPurpose, SaleState},
    stock::{ConsignmentId, Goods, ItemId},
};
use serde::{Deserialize, Serialize};

use super::{Sale, SaleFact, SaleHandler};
use crate::{
    message::{Message, Order},
    stock::{Claim, ClaimKind, Stage, StockMessage},
};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HoldStep {
    /// Each of these consignments has been asked, and will confirm.
    Begun {
        ticket: u64,
        by: Actor,
        purpose: HoldPurpose,
        consignments: Vec<ConsignmentId>,
    },
    Refused(Refusal),
    /// The action has gone to its lot, which will confirm.
    Acting,
    Ended,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Hold {
    ticket: u64,
    by: Actor,
    purpose: HoldPurpose,
    consignments: Vec<ConsignmentId>,
    refusal: Option<Refusal>,
    is_acting: bool,
}

impl Sale {
    /// `None` until the hold that has this ticket has ended.
    pub fn outcome_of_hold(&self, ticket: u64) -> Option<Result<(), Refusal>> {
        let (_, refusal) = self.ended_holds.iter().find(|(known, _)| *known == ticket)?;
        Some(refusal.clone().map_or(Ok(()), Err))
    }

    pub fn has_stock(&self) -> bool {
        self.catalogue.in_any_order().any(|entry| !entry.items.is_empty())
    }

    pub fn stage_of(&self, lot: &LotNumber) -> Stage {
        match (self.closed_as(lot), self.sold(lot)) {
            (_, Some((_, hammer))) => Stage::Sold(hammer),
            (Some(LotState::Passed), _) if self.view.state == SaleState::Ended => Stage::Unsold,
            (Some(LotState::Passed), _) => Stage::Passed,
            (Some(LotState::Withdrawn), _) => Stage::Withdrawn,
            _ => Stage::Offered,
        }
    }

    /// The staged lots that would bring items into the sale.
    pub(super) fn staged_stock(&self, import: u64) -> impl Iterator<Item = &Arc<Entry>> {
        self.staged(import).iter().filter(|entry| !entry.items.is_empty() && self.catalogue.get(&entry.lot).is_none())
    }

    pub(super) fn note_hold(&mut self, step: &HoldStep) {
        let awaited = match step.clone() {
            HoldStep::Begun { ticket, by, purpose, consignments } => {
                let awaited = consignments.len();
                self.hold = Some(Hold { ticket, by, purpose, consignments, refusal: None, is_acting: false }.into());
                awaited
            }
            HoldStep::Refused(refusal) => {
                self.hold.iter_mut().for_each(|hold| _ = hold.refusal.get_or_insert_with(|| refusal.clone()));
                0
            }
            HoldStep::Acting => {
                self.hold.iter_mut().for_each(|hold| hold.is_acting = true);
                1
            }
            HoldStep::Ended => {
                self.hold.take().into_iter().for_each(|hold| _ = self.ended_holds.push((hold.ticket, hold.refusal)));
                0
            }
        };
        self.unconfirmed = (self.unconfirmed.0 + awaited, self.destined_state());
    }
}

impl SaleHandler<'_> {
    pub(super) fn begin_hold(&mut self, ticket: u64, by: Actor, purpose: HoldPurpose) -> Result<(), Refusal> {
        if let Some(outcome) = self.sale.outcome_of_hold(ticket) {
            return outcome;
        }
        let (entries, is_action): (Vec<&Arc<Entry>>, bool) = match &purpose {
            HoldPurpose::Import { .. } if self.sale.terms.rehearsal => return Err(no_stock_in_a_rehearsal()),
            HoldPurpose::Import { import, revision, entries, .. } => {
                self.check_staged(*import, *revision, *entries)?;
                (self.sale.staged_stock(*import).collect(), false)
            }
            HoldPurpose::Action { .. } if self.sale.is_draft() => {
                return Err(Refusal::conflict(Code::NotOpen, "the sale is a draft; open it first"));
            }
            HoldPurpose::Action { lot, .. } => {
                self.require_lot(lot)?;
                (self.sale.catalogue.get(lot).into_iter().collect(), true)
            }
        };
        let claims = by_consignment(entries, |entry, item| {
            let kind = if is_action || entry.unsold_as.is_some() { ClaimKind::Again } else { ClaimKind::FromStock };
            Claim { item, lot: entry.lot.clone(), kind }
        });
        let consignments = claims.keys().copied().collect();
        self.record(SaleFact::Hold(HoldStep::Begun { ticket, by: by.clone(), purpose, consignments }));
        if claims.is_empty() {
            self.carry_hold_on();
        }
        for (consignment, claims) in claims {
            let hold =
                StockMessage::Hold { sale: self.sale.id.clone(), currency: self.sale.terms.currency.clone(), claims };
            self.tell_consignment(consignment, hold, &by);
        }
        Ok(())
    }

    pub(super) fn note_refusal(&mut self, refusal: Refusal) {
        if self.sale.hold.is_some() {
            self.record(SaleFact::Hold(HoldStep::Refused(refusal)));
        }
    }

    /// Call it when all that was awaited has answered.
    pub(super) fn carry_hold_on(&mut self) {
        let Some(hold) = self.sale.hold.clone() else { return };
        let is_agreed = hold.refusal.is_none();
        let lots = match hold.purpose {
            HoldPurpose::Import { import, order, .. } if is_agreed => {
                let new: Vec<Arc<Entry>> = self.sale.staged_stock(import).cloned().collect();
                self.adopt_staged(import, order)
                    .map_err(|refusal| self.note_refusal(refusal))
                    .map_or(Vec::new(), |()| new)
            }
            HoldPurpose::Import { .. } => Vec::new(),
            HoldPurpose::Action { lot, instruction } if is_agreed && !hold.is_acting => {
                self.record(SaleFact::Hold(HoldStep::Acting));
                return self.order_action(lot, instruction, true);
            }
            HoldPurpose::Action { lot, .. } => self.sale.catalogue.get(&lot).cloned().into_iter().collect(),
        };
        self.record(SaleFact::Hold(HoldStep::Ended));
        // Before the release, so that an item which the sale now has is never free.
        self.tell_stages(&lots, Sale::stage_of, &hold.by);
        for consignment in hold.consignments {
            self.tell_consignment(consignment, StockMessage::Release(self.sale.id.clone()), &hold.by);
        }
    }

    pub(super) fn order_action(&mut self, lot: LotNumber, mut instruction: LotInstruction, confirm: bool) {
        self.sale.attach_to(&lot, &mut instruction);
        let partition = self.partitions.of_lot(&self.sale.id, self.sale.terms.format, &lot);
        let order = Order::Act { lot, instruction: instruction.into() };
        self.effects.messages.push((partition, Message::ToLots { sale: self.sale.id.clone(), order, confirm }));
    }

    pub(super) fn tell_stock_of_result(&mut self, lot: &LotNumber, is_first: bool) {
        let Some(entry) = self.sale.catalogue.get(lot).filter(|entry| !entry.items.is_empty()).cloned() else { return };
        if is_first {
            self.hand_back_cataloguing(&entry);
        }
        self.tell_stages(&[entry], Sale::stage_of, &Actor::Sale);
    }

    pub(super) fn tell_stock_of_the_end(&mut self) {
        let stocked = self.sale.catalogue.in_any_order().filter(|entry| !entry.items.is_empty());
        let mut unsold: Vec<Arc<Entry>> = stocked.filter(|entry| self.sale.is_unsold(&entry.lot)).cloned().collect();
        unsold.sort_by(|one, other| one.lot.cmp(&other.lot));
        self.tell_stages(&unsold, Sale::stage_of, &Actor::Sale);
    }

    /// Call it before the lots are removed.
    pub(super) fn tell_stock_of_removal(&mut self, lots: &[LotNumber], by: &Actor) {
        let entries: Vec<Arc<Entry>> = lots.iter().filter_map(|lot| self.sale.catalogue.get(lot)).cloned().collect();
        entries.iter().for_each(|entry| self.hand_back_cataloguing(entry));
        self.tell_stages(&entries, |_, _| Stage::Removed, by);
    }

    /// Call it before the lots get these numbers, which are in running order.
    pub(super) fn tell_stock_of_numbers(&mut self, numbers: &[LotNumber], by: &Actor) {
        let catalogue = self.sale.catalogue.clone();
        let new_number = |entry: &Entry| &numbers[catalogue.place_of(&entry.lot).expect("it is in the catalogue")];
        let changing = catalogue.iter().filter(|entry| !entry.items.is_empty() && entry.lot != *new_number(entry));
        let told = by_consignment(changing, |entry, item| (item, (entry.lot.clone(), new_number(entry).clone())));
        for (consignment, lots) in told {
            self.tell_consignment(consignment, StockMessage::Renumbered { sale: self.sale.id.clone(), lots }, by);
        }
    }

    fn hand_back_cataloguing(&mut self, entry: &Entry) {
        if let [item] = entry.items[..] {
            let catalogued = StockMessage::Catalogued { item, goods: Goods::of(entry).into() };
            self.tell_consignment(item.consignment, catalogued, &Actor::Sale);
        }
    }

    fn tell_stages(&mut self, entries: &[Arc<Entry>], stage_of: fn(&Sale, &LotNumber) -> Stage, by: &Actor) {
        let told = by_consignment(entries, |entry, item| (item, (entry.lot.clone(), stage_of(self.sale, &entry.lot))));
        for (consignment, lots) in told {
            let currency = self.sale.terms.currency.clone();
            self.tell_consignment(
                consignment,
                StockMessage::Reached { sale: self.sale.id.clone(), currency, lots },
                by,
            );
        }
    }

    fn tell_consignment(&mut self, consignment: ConsignmentId, news: StockMessage, by: &Actor) {
        let message = Message::ToConsignment { consignment, news, by: by.clone() };
        self.effects.messages.push((self.partitions.of_consignment(consignment), message));
    }
}

pub fn no_stock_in_a_rehearsal() -> Refusal {
    Refusal::conflict(Code::Rehearsal, "a rehearsal sells nothing, so it takes no stock")
}

fn by_consignment<'a, T>(
    entries: impl IntoIterator<Item = &'a Arc<Entry>>,
    told: impl Fn(&Entry, ItemId) -> T,
) -> BTreeMap<ConsignmentId, Vec<T>> {
    let mut all = BTreeMap::<_, Vec<T>>::new();
    for entry in entries {
        entry.items.iter().for_each(|&item| all.entry(item.consignment).or_default().push(told(entry, item)));
    }
    all
}
