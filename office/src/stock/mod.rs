//! Goods in the house's care, from the counter to their sale or return.

pub mod actions;
pub mod allocating;
pub mod describing;
pub mod holds;
pub mod importing;
pub mod intake;
pub mod own_items;
pub mod papers;
pub mod views;

mod history;

use std::collections::{BTreeMap, BTreeSet};

use gavel_proto::{
    FileHash,
    action::Actor,
    codec::to_json,
    link::Command,
    stock::{ConsignmentCommand, ConsignmentId, ITEMS_IN_AN_ACTION, ItemId},
};
use gavel_rules::stock::{Consignment, Intake, Item};
use serde::Serialize;

use crate::{Error, Office, Patience, Result};

/// The consignments of some items, as they were read.
pub struct Stock(BTreeMap<ConsignmentId, Consignment>);

impl Stock {
    pub fn item(&self, id: ItemId) -> &Item {
        self.0[&id.consignment].item(id).expect("each was found when it was read")
    }

    pub fn consignment(&self, id: ItemId) -> &Consignment {
        &self.0[&id.consignment]
    }

    pub fn intake(&self, id: ItemId) -> &Intake {
        self.consignment(id).intake.as_ref().expect("only one that has been opened has items")
    }
}

impl Office {
    /// One for each id. One that has not been opened has no items.
    pub async fn consignments(&self, ids: &[ConsignmentId]) -> Result<Vec<Consignment>> {
        Ok(self.consignment_logs(ids).await?.into_iter().map(|log| log.sound()).collect::<Result<_, _>>()?)
    }

    /// Refused if any of the items is not known.
    pub async fn stock(&self, items: &[ItemId]) -> Result<Stock> {
        let ids: BTreeSet<ConsignmentId> = items.iter().map(|item| item.consignment).collect();
        let ids: Vec<ConsignmentId> = ids.into_iter().collect();
        let all: BTreeMap<_, _> = ids.iter().copied().zip(self.consignments(&ids).await?).collect();
        items.iter().try_for_each(|item| all[&item.consignment].item(*item).map(drop))?;
        Ok(Stock(all))
    }

    /// With every result and hand-over that was answered before this call. Any sale may have an item, and its news takes
    /// two hops: from the lot to its sale, and from there to the consignment.
    pub async fn fresh_stock(&self, items: &[ItemId]) -> Result<Stock> {
        self.until_every_account_has_heard().await?;
        self.stock(items).await
    }

    pub async fn change_consignment(&self, id: ConsignmentId, command: ConsignmentCommand, by: &Actor) -> Result<()> {
        self.ask(self.partitions().of_consignment(id), Command::Consignment(id, command.into(), by.clone())).await?;
        Ok(())
    }

    pub(crate) async fn await_consignment_inboxes(&self, ids: &[ConsignmentId], patience: Patience) -> Result<()> {
        self.await_inboxes(&ids.iter().map(|id| self.partitions().of_consignment(*id)).collect(), patience).await
    }
}

/// The same for a request however often it is sent.
pub(crate) fn fingerprint(request: &impl Serialize) -> u64 {
    let hash = FileHash::of(to_json(request).as_bytes());
    u64::from_str_radix(&hash.as_str()[..16], 16).expect("a hash is hexadecimal")
}

fn check_chosen(items: &[ItemId]) -> Result<()> {
    if !(1..=ITEMS_IN_AN_ACTION).contains(&items.len()) {
        return Err(Error::invalid(format!("items: give 1 to {ITEMS_IN_AN_ACTION}")));
    }
    let mut seen = BTreeSet::new();
    match items.iter().find(|item| !seen.insert(*item)) {
        Some(item) => Err(Error::invalid(format!("items: {item} appears again; give each once"))),
        None => Ok(()),
    }
}
