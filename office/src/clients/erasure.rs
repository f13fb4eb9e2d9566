//! Erasing a client. A bid may be on its way, so their paddles are stopped, and then their business is looked at again.

use std::collections::BTreeSet;

use gavel_proto::{
    ClientId, RequestId, SaleId,
    action::Actor,
    process::{ClientOrder, Hold, Process, Step},
    roster::Partition,
    stock::ItemState,
};
use gavel_rules::client::{
    Client,
    erasure::{self, OpenBusiness},
};

use super::paddles::{bidders_in, lots_led_by};
use crate::{
    Office, Patience, Result,
    processes::{MOST_TURNS, busy, unless_refused},
    sellers::Sellers,
};

pub async fn erase(
    office: &Office,
    named: &ClientId,
    request: &RequestId,
    even_if_blocked: bool,
    by: &Actor,
) -> Result<()> {
    for _ in 0..MOST_TURNS {
        let turn = office.idle_house().await?.processes.turn;
        let client = office.client(named).await?;
        if client.is_erased {
            return office.until_sales_have_heard(&[client]).await;
        }
        check(office, &client, even_if_blocked).await?;
        let hold = vec![(client.id.clone(), ClientOrder::Hold(Hold::Erasure))];
        let process = Process::Erase { request: request.clone(), client: client.id, even_if_blocked };
        office.run(turn, process, hold, by).await?;
    }
    Err(busy())
}

pub(crate) async fn next_step(
    office: &Office,
    sends: usize,
    request: &RequestId,
    client: &ClientId,
    even_if_blocked: bool,
) -> Result<Step> {
    if sends > 0 {
        // Redis's files are rewritten once the process has ended, so every copy must be gone by then.
        unless_refused(until_copies_are_erased(office, client).await)?;
        return Ok(Step::End);
    }
    let may_erase = unless_refused(look_again(office, client, even_if_blocked).await)? == Some(true);
    let erase = may_erase.then(|| ClientOrder::Erase { request: request.clone(), even_if_blocked });
    Ok(Step::Send(erase.into_iter().chain([ClientOrder::Release]).map(|order| (client.clone(), order)).collect()))
}

async fn look_again(office: &Office, id: &ClientId, even_if_blocked: bool) -> Result<bool> {
    let client = office.client_log(id).await?;
    office.until_sales_have_heard(std::slice::from_ref(&client)).await?;
    check(office, &client, even_if_blocked).await?;
    // The erasure takes their address, by which alone their enquiries can be found.
    let aliases = office.client_logs(&client.aliases).await?;
    for emails in aliases.iter().map(|log| &log.state).chain([&client]).filter_map(|it| it.details.email.as_ref()) {
        office.forget_enquiries(emails).await?;
    }
    Ok(client.hold.is_some())
}

async fn until_copies_are_erased(office: &Office, id: &ClientId) -> Result<()> {
    let client = office.client_log(id).await?;
    let aliases: BTreeSet<Partition> = client.aliases.iter().map(|id| office.partitions().of_client(id)).collect();
    office.await_inboxes(&aliases, Patience::OfAWriter).await?;
    office.until_sales_have_heard(&[client]).await
}

/// It reads in the order in which a win travels, from the lot to its sale and then to the account, so none is missed.
async fn check(office: &Office, client: &Client, even_if_blocked: bool) -> Result<()> {
    let leads = lots_led_by(office, client).await?.into_iter().next();
    let sales: BTreeSet<&SaleId> = client.places.iter().map(|place| &place.sale).collect();
    let inboxes: BTreeSet<Partition> = sales.iter().map(|sale| office.partitions().of_sale(sale)).collect();
    office.await_inboxes(&inboxes, Patience::OfAWriter).await?;
    let mut business = OpenBusiness { leads, ..OpenBusiness::default() };
    for sale in sales {
        if business.awaits_an_invoice.is_none() && awaits_an_invoice(office, client, sale).await? {
            business.awaits_an_invoice = Some(sale.clone());
        }
    }
    let client = office.up_to_date(client.clone(), Patience::OfAWriter).await?;
    if client.seller_codes().next().is_some() || !client.account.statements().is_empty() {
        for sale in office.sale_ids().await? {
            if business.has_unsettled_lots.is_none() && has_unsettled_lots(office, &client, &sale).await? {
                business.has_unsettled_lots = Some(sale);
            }
        }
    }
    office.await_consignment_inboxes(&client.consignments, Patience::OfAWriter).await?;
    let consignments = office.consignments(&client.consignments).await?;
    let mut items = consignments.iter().flat_map(|consignment| consignment.items());
    business.has_in_stock =
        items.find(|it| matches!(it.state(), ItemState::InStock | ItemState::InSale)).map(|it| it.id);
    Ok(erasure::check(&client, &business, even_if_blocked)?)
}

async fn awaits_an_invoice(office: &Office, client: &Client, id: &SaleId) -> Result<bool> {
    if office.sale_summary(id).await?.is_none() {
        return Ok(false);
    }
    let bidders = bidders_in(office, client, id).await?;
    let sale = office.fresh_sale(id).await?;
    let mut paddles = bidders.iter().filter_map(|id| sale.register().get(id.key())).map(|bidder| bidder.paddle);
    let unstored = || sale.books().documents().iter().filter(|document| document.rendered.is_none());
    Ok(paddles.any(|paddle| sale.has_unbilled(paddle) || unstored().any(|it| it.draft.buyer.paddle == paddle)))
}

async fn has_unsettled_lots(office: &Office, client: &Client, id: &SaleId) -> Result<bool> {
    let sale = office.fresh_sale(id).await?;
    let has_lots =
        sale.catalogue().iter().any(|entry| client.seller_codes().any(|code| Some(code) == entry.seller.as_ref()));
    if sale.terms().rehearsal || !(has_lots || client.account.statements().iter().any(|it| it.sale == *id)) {
        return Ok(false);
    }
    let sellers = Sellers::read(office, id, Patience::OfAWriter).await?;
    let settlement = sellers.settlement();
    let mut own =
        sellers.sale.catalogue().iter().filter(|it| settlement.seller_of(it).is_some_and(|(id, _)| *id == client.id));
    Ok(own.any(|entry| !settlement.is_settled(entry)) || settlement.statements(office.now()).contains_key(&client.id))
}
