//! One item: where it is, which lots have offered it, and who may have it next.

use std::sync::Arc;

use gavel_proto::{
    Code, LotKey, Refusal, SaleId, Timestamp,
    action::Actor,
    stock::{Goods, Handling, ItemId, ItemState, NewItem},
};

use super::{ClaimKind, ItemEvent, Stage};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Item {
    pub id: ItemId,
    /// As its receipt has it.
    pub as_received: Arc<Goods>,
    pub goods: Arc<Goods>,
    /// How often it has been described again.
    pub revision: u64,
    pub location: Option<String>,
    /// The earliest first. Each sale reports only on its own.
    pub offers: Vec<Offer>,
    pub history: Vec<(Timestamp, Actor, ItemEvent)>,
    pub(super) held_by: Option<SaleId>,
    departure: Option<Departure>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Offer {
    pub lot: LotKey,
    pub stage: Stage,
}

/// How it left the building.
#[derive(Debug, Clone, PartialEq, Eq)]
enum Departure {
    Collected(LotKey),
    Returned,
}

impl Item {
    pub(super) fn received(id: ItemId, NewItem { goods, location }: NewItem, at: Timestamp, by: &Actor) -> Self {
        Self {
            id,
            as_received: goods.clone(),
            goods,
            revision: 0,
            history: vec![(at, by.clone(), ItemEvent::Received(location.clone()))],
            location,
            offers: Vec::new(),
            held_by: None,
            departure: None,
        }
    }

    pub fn state(&self) -> ItemState {
        match (&self.departure, self.present_offer().map(|offer| offer.stage)) {
            (Some(Departure::Returned), _) => ItemState::Returned,
            (Some(Departure::Collected(_)), _) => ItemState::Collected,
            (None, Some(Stage::Sold(_))) => ItemState::Sold,
            (None, Some(_)) => ItemState::InSale,
            (None, None) => ItemState::InStock,
        }
    }

    /// The lot that has it now, or under which it was collected.
    pub fn present_offer(&self) -> Option<&Offer> {
        let find = |fits: &dyn Fn(&Offer) -> bool| self.offers.iter().rfind(|offer| fits(offer));
        match &self.departure {
            Some(Departure::Returned) => None,
            Some(Departure::Collected(lot)) => find(&|offer| offer.lot == *lot),
            None => find(&|offer| offer.stage.is_live()).or_else(|| find(&|offer| offer.stage == Stage::Passed)),
        }
    }

    pub fn is_held(&self) -> bool {
        self.held_by.is_some()
    }

    pub fn times_unsold(&self) -> usize {
        self.offers.iter().filter(|offer| offer.stage == Stage::Unsold).count()
    }

    pub(super) fn stage_in(&self, lot: &LotKey) -> Option<Stage> {
        self.offers.iter().find(|offer| offer.lot == *lot).map(|offer| offer.stage)
    }

    pub(super) fn was_collected_as(&self, lot: &LotKey) -> bool {
        matches!(&self.departure, Some(Departure::Collected(collected)) if collected == lot)
    }

    /// Whether that lot may have it.
    pub fn check_claim(&self, lot: &LotKey, kind: ClaimKind) -> Result<(), Refusal> {
        if kind == ClaimKind::FromStock {
            return self.require_in_stock();
        }
        let elsewhere = |place: String| {
            let message = format!("item {} is {place}; remove, withdraw or cancel that lot first", self.id);
            Err(Refusal::conflict(Code::OfferedElsewhere, message))
        };
        if let Some(Offer { lot: other, .. }) = self.offers.iter().find(|it| it.stage.is_live() && it.lot != *lot) {
            return elsewhere(format!("lot {} of sale {}, which is on offer or sold", other.lot, other.sale));
        }
        if let Some(sale) = &self.held_by {
            return elsewhere(format!("being put into sale {sale}"));
        }
        if self.departure.is_some() && !self.was_collected_as(lot) { self.require_in_stock() } else { Ok(()) }
    }

    pub fn check_handling(&self, handling: &Handling) -> Result<(), Refusal> {
        let refuse = |why: &str| Err(Refusal::conflict(Code::WrongState, format!("item {} {why}", self.id)));
        let is_sold = self.offers.iter().any(|offer| offer.stage.is_live()) || self.is_held();
        match (handling, &self.departure) {
            (Handling::Return, _) => self.require_in_stock(),
            (Handling::Move(_), None) => Ok(()),
            (Handling::Move(_), Some(_)) => self.require_in_stock(),
            (Handling::TakeBack, None) => refuse("has not left the house"),
            (Handling::TakeBack, Some(_)) if is_sold => refuse("is its buyer's; cancel its sale first"),
            (Handling::TakeBack, Some(_)) => Ok(()),
        }
    }

    pub fn require_in_stock(&self) -> Result<(), Refusal> {
        let lot = || self.present_offer().map(|it| format!(" lot {} of sale {}", it.lot.lot, it.lot.sale));
        let why = match (self.state(), &self.held_by) {
            (ItemState::InStock, None) => return Ok(()),
            (ItemState::InStock, Some(sale)) => format!("is being put into sale {sale}"),
            (ItemState::InSale, _) => format!("is{}", lot().unwrap_or_default()),
            (ItemState::Sold, _) => format!("was sold as{}", lot().unwrap_or_default()),
            (ItemState::Collected, _) => "has been collected by its buyer".into(),
            (ItemState::Returned, _) => "has been returned to its seller".into(),
        };
        Err(Refusal::conflict(Code::NotInStock, format!("item {} {why}, so it is not in stock", self.id)))
    }

    pub(super) fn describe(&mut self, goods: Arc<Goods>, at: Timestamp, by: &Actor) {
        let changed = self.goods.changes(&goods).map(Into::into).collect();
        self.goods = goods;
        self.revision += 1;
        self.apply(&ItemEvent::Amended(changed), at, by);
    }

    pub(super) fn apply(&mut self, event: &ItemEvent, at: Timestamp, by: &Actor) {
        match event {
            ItemEvent::Received(_) | ItemEvent::Amended(_) => {}
            ItemEvent::Moved(location) => self.location.clone_from(location),
            ItemEvent::Reached { lot, stage: Stage::Removed } => self.offers.retain(|offer| offer.lot != *lot),
            ItemEvent::Reached { lot, stage } => match self.offers.iter_mut().find(|offer| offer.lot == *lot) {
                Some(offer) => offer.stage = *stage,
                None => self.offers.push(Offer { lot: lot.clone(), stage: *stage }),
            },
            ItemEvent::Renumbered { lot, number } => {
                let offers = self.offers.iter_mut().filter(|offer| offer.lot == *lot);
                offers.for_each(|offer| offer.lot.lot = number.clone());
            }
            ItemEvent::Collected(lot) => self.departure = Some(Departure::Collected(lot.clone())),
            ItemEvent::Returned => self.departure = Some(Departure::Returned),
            ItemEvent::Uncollected | ItemEvent::TakenBack => self.departure = None,
        }
        self.history.push((at, by.clone(), event.clone()));
    }
}
