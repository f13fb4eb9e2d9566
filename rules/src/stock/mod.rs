//! A consignment is the fold of its log: who brought which goods, and all that has become of each.

pub mod allocation;
pub mod papers;

mod handler;
mod item;
mod message;
mod numbers;
mod record;

use std::sync::Arc;

use gavel_proto::{
    ClientId, Code, Currency, Refusal, RequestId, Timestamp,
    action::Actor,
    stock::{ConsignmentId, ItemId, NewItem},
};

pub use self::{
    handler::{ConsignmentHandler, answer_to_a_hold},
    item::{Item, Offer},
    message::{Claim, ClaimKind, StockMessage},
    numbers::ConsignmentNumbers,
    record::{ConsignmentFact, ConsignmentRecord, ItemEvent, Stage},
};
use crate::recent::Recent;

const REMEMBERED_ACTIONS: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Consignment {
    pub id: ConsignmentId,
    /// `None` until its seller's log has opened it.
    pub intake: Option<Intake>,
    items: Vec<Item>,
    staged: Vec<NewItem>,
    actions: Recent<(Actor, RequestId), REMEMBERED_ACTIONS>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Intake {
    /// As they were then. They may have been merged into another client since.
    pub seller: ClientId,
    pub at: Timestamp,
    /// Of its amounts. If the house had none, it is that of the first sale to take one of its items.
    pub currency: Option<Currency>,
}

impl Consignment {
    pub fn new(id: ConsignmentId) -> Self {
        Self { id, intake: None, items: Vec::new(), staged: Vec::new(), actions: Recent::default() }
    }

    pub fn items(&self) -> &[Item] {
        &self.items
    }

    pub fn item(&self, id: ItemId) -> Result<&Item, Refusal> {
        let found = self.items.get(id.number as usize - 1).filter(|item| item.id == id);
        found.ok_or_else(|| Refusal::not_found(Code::UnknownItem, format!("there is no item {id}")))
    }

    pub fn require_intake(&self) -> Result<&Intake, Refusal> {
        let unknown = || Refusal::not_found(Code::UnknownConsignment, format!("there is no consignment {}", self.id));
        self.intake.as_ref().ok_or_else(unknown)
    }

    pub fn currency(&self) -> Option<&Currency> {
        self.intake.as_ref()?.currency.as_ref()
    }

    pub fn has_handled(&self, by: &Actor, request: &RequestId) -> bool {
        self.actions.iter().any(|(actor, id)| (actor, id) == (by, request))
    }

    pub fn apply(&mut self, ConsignmentRecord { at, by, fact }: &ConsignmentRecord) {
        match fact {
            ConsignmentFact::Staged { offset, items } => {
                let end = self.staged.len().min(offset + items.len());
                self.staged.splice(*offset..end, items.iter().cloned());
            }
            ConsignmentFact::Opened { seller, currency, items } => {
                self.intake = Some(Intake { seller: seller.clone(), at: *at, currency: currency.clone() });
                let staged = std::mem::take(&mut self.staged).into_iter().take(*items).zip(1..);
                let item = |(new, number)| Item::received(ItemId { consignment: self.id, number }, new, *at, by);
                self.items = staged.map(item).collect();
            }
            ConsignmentFact::Priced(currency) => {
                self.intake.iter_mut().for_each(|intake| intake.currency = Some(currency.clone()));
            }
            ConsignmentFact::Held { sale, items } => {
                self.each_of(items, |item| item.held_by = Some(sale.clone()));
            }
            ConsignmentFact::Released(sale) => {
                self.items.iter_mut().for_each(|item| _ = item.held_by.take_if(|holder| holder == sale));
            }
            ConsignmentFact::Described { item, goods } => {
                self.each_of(&[*item], |item| item.describe(Arc::clone(goods), *at, by));
            }
            ConsignmentFact::Happened { items, event } => self.each_of(items, |item| item.apply(event, *at, by)),
            ConsignmentFact::Handled(id) => _ = self.actions.push((by.clone(), id.clone())),
        }
    }

    fn each_of(&mut self, numbers: &[u32], mut change: impl FnMut(&mut Item)) {
        for &number in numbers {
            self.items.get_mut((number as usize).wrapping_sub(1)).into_iter().for_each(&mut change);
        }
    }
}
