//! Putting items into a sale.

use std::collections::BTreeMap;

use gavel_proto::{ClientId, Percent, SaleId, action::Actor, stock::ItemId, terms::check_share};
use gavel_rules::{
    client::{Lookup, erased, identity::variants},
    sale::{Sale, no_stock_in_a_rehearsal},
    stock::allocation::{self, Parcel},
};

use crate::{
    LiveOffice, Office, Result,
    catalogue::importing::{self, ImportOptions},
    imports::Source,
    sellers::codes,
};

pub struct Allocation<'a> {
    pub sale: &'a SaleId,
    pub items: &'a [ItemId],
    pub as_one_lot: bool,
    pub estimate_percent: Option<Percent>,
}

/// All or none. Gives its warnings.
pub async fn allocate(
    office: &LiveOffice,
    allocation: &Allocation<'_>,
    ticket: u64,
    by: &Actor,
) -> Result<Vec<String>> {
    let id = allocation.sale;
    office.until_confirmed(id, crate::Reach::ThisGateway).await?;
    if let Some(outcome) = office.fresh_sale(id).await?.outcome_of_hold(ticket) {
        outcome?;
        return Ok(Vec::new());
    }
    let parcels = parcels(office, allocation, by).await?;
    let lots = move |sale: &Sale| allocation::lots(&parcels, sale);
    let options = ImportOptions { ticket: Some(ticket), ..ImportOptions::of(by) };
    Ok(importing::change(office, id, lots, &Source::default(), options).await?.warnings)
}

/// The consignments decide. Looking first spares the sale a wait, and the seller a code that they do not need.
pub async fn parcels(office: &Office, allocation: &Allocation<'_>, by: &Actor) -> Result<Vec<Parcel>> {
    let Allocation { sale: id, items, as_one_lot, estimate_percent } = *allocation;
    estimate_percent.into_iter().try_for_each(|percent| check_share("estimate_percent", percent))?;
    let terms = office.fresh_sale(id).await?.terms().clone();
    if terms.rehearsal {
        return Err(no_stock_in_a_rehearsal().into());
    }
    let stock = office.fresh_stock(items).await?;
    for &item in items {
        stock.consignment(item).check_currency(id, &terms.currency)?;
        stock.item(item).require_in_stock()?;
    }

    let mut seller_codes = BTreeMap::<&ClientId, String>::new();
    let mut parcels = Vec::new();
    for &item in items {
        let seller = &stock.intake(item).seller;
        if !seller_codes.contains_key(seller) {
            seller_codes.insert(seller, seller_code(office, seller, by).await?);
        }
        let goods = (*stock.item(item).goods).clone();
        parcels.push(Parcel { items: vec![item], seller_code: seller_codes[seller].clone(), goods });
    }
    if as_one_lot {
        parcels = vec![Parcel::joined(parcels)?];
    }
    if let Some(percent) = estimate_percent {
        parcels.iter_mut().for_each(|parcel| parcel.lower(percent, &terms));
    }
    Ok(parcels)
}

/// A seller who has none gets their own id, or the first like it that is free.
async fn seller_code(office: &Office, seller: &ClientId, by: &Actor) -> Result<String> {
    let seller = office.survivor(seller).await?;
    if seller.is_erased {
        return Err(erased(&seller.id).into());
    }
    if let Some(code) = seller.seller_codes().next() {
        return Ok(code.clone());
    }
    for code in variants(seller.id.as_str()).map(|id| id.to_string()) {
        if office.look_up(&Lookup::SellerCode(code.clone())).await?.iter().all(|holder| *holder == seller.id) {
            codes::give(office, &[(seller.id, Some(code.clone()))], by).await?;
            return Ok(code);
        }
    }
    unreachable!("there are more codes than clients")
}
