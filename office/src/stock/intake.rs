//! Taking goods in. The house's log gives the number, the consignment's log takes the items, and the seller's log opens
//! it. Nothing shows before that last step, and the same request again carries on from wherever it stopped.

use gavel_proto::{
    ClientId, Code, Currency, RequestId,
    action::Actor,
    bid::Reason,
    client::ClientCommand,
    house::HouseCommand,
    stock::{ConsignmentCommand, GoodsPatch, ITEMS_IN_A_CONSIGNMENT, NewItem, checked_location},
};
use gavel_rules::{client::erased, stock::Consignment};
use serde::Deserialize;

use super::fingerprint;
use crate::{Error, Office, Patience, Result, imports::Source, slices};

#[derive(Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewConsignment {
    pub id: RequestId,
    pub seller: ClientId,
    /// Of its amounts. By default that of the house's usual terms.
    pub currency: Option<Currency>,
    pub items: Vec<GoodsPatch>,
}

pub async fn consign(office: &Office, request: NewConsignment, by: &Actor) -> Result<Consignment> {
    let NewConsignment { id, seller, currency, items } = request;
    if !(1..=ITEMS_IN_A_CONSIGNMENT).contains(&items.len()) {
        return Err(Error::invalid(format!("items: give 1 to {ITEMS_IN_A_CONSIGNMENT}")));
    }
    currency.iter().try_for_each(Currency::check)?;
    let items = checked(items, &Source::default(), Vec::new())?;
    take_in(office, fingerprint(&id), &seller, currency, &items, by).await
}

/// Refuses with every fault, among them those that the caller has found.
pub(super) fn checked(
    patches: Vec<GoodsPatch>,
    source: &Source,
    mut faults: Vec<(usize, gavel_proto::Refusal)>,
) -> Result<Vec<NewItem>> {
    let mut items = Vec::new();
    for (index, patch) in patches.into_iter().enumerate() {
        let location = checked_location(patch.location.clone().over(None));
        match location.and_then(|location| Ok(NewItem { goods: patch.over(None)?.into(), location })) {
            Ok(item) => items.push(item),
            Err(fault) => faults.push((index, fault.into())),
        }
    }
    source.require_sound(faults).map(|()| items)
}

pub(super) async fn take_in(
    office: &Office,
    request: u64,
    seller: &ClientId,
    currency: Option<Currency>,
    items: &[NewItem],
    by: &Actor,
) -> Result<Consignment> {
    let seller = office.client(seller).await?;
    if seller.is_erased {
        return Err(erased(&seller.id).into());
    }
    office.ask_house(HouseCommand::NumberConsignment(request), by).await?;
    let house = office.house().await?;
    let id = house.consignments.of(request).ok_or(Error::OutcomeUnknown)?;
    let currency = currency.or_else(|| house.settings.usual("currency"));

    if !seller.consignments.contains(&id) {
        if office.consignments(&[id]).await?.remove(0).intake.is_some() {
            return Err(gavel_proto::Refusal::from(Reason::IdReused).into());
        }
        let mut offset = 0;
        for slice in slices(items) {
            office.change_consignment(id, ConsignmentCommand::Stage { offset, items: slice.to_vec() }, by).await?;
            offset += slice.len();
        }
        let consign = ClientCommand::Consign { consignment: id, currency, items: items.len() };
        match office.change_client(&seller.id, consign, by).await {
            Err(error) if error.is_refused_as(&[Code::ClientMerged]) => {
                return Err(Error::unavailable("the seller has just been merged into another client"));
            }
            outcome => outcome?,
        }
    }
    office.await_consignment_inboxes(&[id], Patience::OfAWriter).await?;
    Ok(office.consignments(&[id]).await?.remove(0))
}
