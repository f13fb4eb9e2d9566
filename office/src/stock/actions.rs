//! What staff do to the items that they have ticked.

use std::collections::{BTreeMap, BTreeSet};

use gavel_proto::{
    Code, LotNumber, Percent, Refusal, RequestId, SaleId,
    action::{Actor, SaleAction, SaleInstruction},
    sale::SaleCommand,
    stock::{ConsignmentCommand, ConsignmentId, Handling, ItemId, ItemState, checked_location},
};
use gavel_rules::client::erased;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    allocating::{self, Allocation},
    check_chosen, fingerprint,
    views::{self, ItemReply},
};
use crate::{LiveOffice, Office, Result, batches::for_each, capped};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
pub enum ItemAction {
    /// Makes each a lot of that sale, all or none.
    Allocate {
        items: Vec<ItemId>,
        sale: SaleId,
        #[serde(default)]
        as_one_lot: bool,
        /// Lowers their estimates and reserves to this share.
        estimate_percent: Option<Percent>,
    },
    /// Takes their lots out of a draft.
    Release {
        items: Vec<ItemId>,
    },
    Move {
        items: Vec<ItemId>,
        location: Option<String>,
    },
    /// To their seller.
    Return {
        items: Vec<ItemId>,
    },
    /// One that was returned, or was collected before its sale was cancelled, comes in again.
    TakeBack {
        items: Vec<ItemId>,
    },
}

#[derive(Serialize, ToSchema)]
pub struct ItemsChanged {
    items: Vec<ItemReply>,
    warnings: Vec<String>,
}

pub async fn act(office: &LiveOffice, id: &RequestId, action: ItemAction, by: &Actor) -> Result<ItemsChanged> {
    let (ItemAction::Allocate { items, .. }
    | ItemAction::Release { items }
    | ItemAction::Move { items, .. }
    | ItemAction::Return { items }
    | ItemAction::TakeBack { items }) = &action;
    check_chosen(items)?;
    // With what it asks, so that an id which is used again for something else is not taken for a repeat.
    let ticket = fingerprint(&(by, id, &action));
    let request: RequestId = format!("{ticket:016x}").parse()?;
    let mut warnings = Vec::new();
    match action {
        ItemAction::Allocate { ref sale, as_one_lot, estimate_percent, .. } => {
            let allocation = Allocation { sale, items, as_one_lot, estimate_percent };
            warnings = allocating::allocate(office, &allocation, ticket, by).await?;
        }
        ItemAction::Release { .. } => warnings = release(office, &request, items, by).await?,
        ItemAction::Move { ref location, .. } => {
            handle(office, &request, items, Handling::Move(checked_location(location.clone())?), by).await?;
        }
        ItemAction::Return { .. } => handle(office, &request, items, Handling::Return, by).await?,
        ItemAction::TakeBack { .. } => handle(office, &request, items, Handling::TakeBack, by).await?,
    }
    Ok(ItemsChanged { items: views::of_items(office, items).await?, warnings })
}

/// Each consignment decides for its own items. All are looked at first, so that a refusal seldom leaves some done.
pub async fn handle(office: &Office, id: &RequestId, items: &[ItemId], handling: Handling, by: &Actor) -> Result<()> {
    let stock = office.fresh_stock(items).await?;
    let mut chosen = BTreeMap::<ConsignmentId, Vec<ItemId>>::new();
    for &item in items.iter().filter(|item| !stock.consignment(**item).has_handled(by, id)) {
        stock.item(item).check_handling(&handling)?;
        chosen.entry(item.consignment).or_default().push(item);
    }
    let chosen: Vec<_> = chosen.into_iter().collect();
    for (_, items) in chosen.iter().filter(|_| handling == Handling::TakeBack) {
        let seller = office.survivor(&stock.intake(items[0]).seller).await?;
        if seller.is_erased {
            return Err(erased(&seller.id).into());
        }
    }
    let ask = |(consignment, items): &(ConsignmentId, Vec<ItemId>)| {
        let command = ConsignmentCommand::Handle { id: id.clone(), items: items.clone(), handling: handling.clone() };
        office.change_consignment(*consignment, command, by)
    };
    for_each(&chosen, ask).await.map(drop)
}

/// One that is in stock already stays there. Gives its warnings.
pub async fn release(office: &Office, id: &RequestId, items: &[ItemId], by: &Actor) -> Result<Vec<String>> {
    let stock = office.fresh_stock(items).await?;
    let mut lots = BTreeMap::<&SaleId, BTreeSet<LotNumber>>::new();
    for item in items.iter().map(|item| stock.item(*item)) {
        match item.present_offer().filter(|_| item.state() == ItemState::InSale) {
            Some(offer) => _ = lots.entry(&offer.lot.sale).or_default().insert(offer.lot.lot.clone()),
            None => item.require_in_stock()?,
        }
    }
    let mut warnings = Vec::new();
    for (id, lots) in &lots {
        let sale = office.fresh_sale(id).await?;
        if !sale.is_draft() {
            let message =
                format!("sale {id} is no longer a draft; withdraw the lots, and their items come back to stock");
            return Err(Refusal::conflict(Code::SaleOpen, message).into());
        }
        for entry in lots.iter().filter_map(|lot| sale.catalogue().get(lot)) {
            let others = entry.items.iter().filter(|item| !items.contains(item));
            warnings.extend(
                others.map(|item| format!("Item {item} shared lot {}, so it is back in stock too.", entry.lot)),
            );
        }
    }
    for (sale, lots) in lots {
        let action = SaleAction::Remove { lots: lots.into_iter().collect() };
        office
            .send_to_sale(sale, SaleCommand::Act(SaleInstruction { actor: by.clone(), id: id.clone(), action }), by)
            .await?;
    }
    Ok(capped(warnings.into_iter()))
}
