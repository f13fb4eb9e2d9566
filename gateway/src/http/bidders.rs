//! Registering bidders, and how one of them stands.

use std::sync::Arc;

use axum::{
    Json,
    body::{Body, HttpBody},
    response::{IntoResponse, Response},
};
use gavel_proto::{
    BidderId, Invalid, LotNumber, Money, Paddle, SaleId,
    bidder::{Bidder, BidderPatch},
    lot::Standing,
    sale::SaleCommand,
    socket::read_json,
};
use serde::Serialize;

use super::{
    ApiError, App,
    extract::{self, Path, Query},
    page::{Page, Paging},
    slices::slices,
};
use crate::{
    auth::Caller,
    gateway::{Gateway, Reach},
    limits,
};

#[derive(Serialize)]
struct Registered {
    id: BidderId,
    paddle: Option<Paddle>,
    token: String,
}

#[derive(Serialize)]
pub struct Me {
    paddle: Option<Paddle>,
    approved: bool,
    bid_limit: Option<Money>,
    lots: Vec<MyLot>,
}

#[derive(Serialize)]
struct MyLot {
    lot: LotNumber,
    seq: u64,
    status: Standing,
    #[serde(skip_serializing_if = "Option::is_none")]
    top: Option<Money>,
}

pub async fn register(
    gateway: App,
    caller: Caller,
    Path(sale): Path<SaleId>,
    body: Body,
) -> Result<Response, ApiError> {
    if !matches!(caller, Caller::Admin | Caller::Site) {
        return Err(caller.needs("the admin token or the site token"));
    }
    let is_small = body.size_hint().upper().is_some_and(|bytes| bytes <= limits::SLICE_BYTES as u64);
    let _turn = if is_small { None } else { Some(gateway.heavy_turn().await?) };
    let bytes = extract::bytes(body, limits::BIDDERS_BODY_BYTES).await?;
    let bidders = gateway.aside(move || read_bidders(&bytes)).await?;
    let ids: Vec<BidderId> = bidders.iter().map(|bidder| bidder.id.clone()).collect();
    let by_site = caller == Caller::Site;
    if is_small {
        gateway.command(&sale, SaleCommand::Register { bidders, by_site }, Reach::EveryGateway).await?;
    } else {
        register_in_slices(&gateway, &sale, bidders, by_site).await?;
    }

    let paddles =
        gateway.followed(&sale, |sale| ids.iter().map(|id| Some(sale.register().get(id.key())?.paddle)).collect());
    let (paddles, keys, now): (Vec<Option<Paddle>>, _, _) = (paddles.await?, gateway.keys.clone(), gateway.now());
    let reply = gateway.aside(move || {
        let registered = ids.into_iter().zip(paddles);
        let registered =
            registered.map(|(id, paddle)| Registered { token: keys.bidder_token(&sale, &id, now), id, paddle });
        Json(registered.collect::<Vec<_>>()).into_response()
    });
    Ok(reply.await)
}

pub async fn list(
    gateway: App,
    caller: Caller,
    Path(id): Path<SaleId>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Arc<Bidder>>>, ApiError> {
    caller.require_admin()?;
    let after = Paddle(paging.cursor()?.unwrap_or(0));
    Ok(Json(
        gateway
            .sale(&id, |sale| paging.take(sale.register().after(after).cloned(), |it| it.paddle.to_string()))
            .await?,
    ))
}

pub async fn me(gateway: App, caller: Caller, Path(id): Path<SaleId>) -> Result<Json<Me>, ApiError> {
    let key = caller.require_bidder(&id)?.key();
    let Some(bidder) = gateway.followed(&id, |sale| sale.register().get(key).cloned()).await? else {
        return Ok(Json(Me { paddle: None, approved: false, bid_limit: None, lots: Vec::new() }));
    };
    let mut lots = gateway.store.lots_of_paddle(&id, bidder.paddle).await?;
    lots.sort_by(|a, b| (a.as_str().len(), a).cmp(&(b.as_str().len(), b)));
    let found = gateway.store.lot_summaries(&id, &lots).await?;
    let lots = lots.into_iter().zip(found).filter_map(|(lot, found)| {
        let summary = found.summary()?;
        let top = summary.top.filter(|_| summary.view.leader == Some(bidder.paddle));
        Some(MyLot { lot, seq: summary.view.seq, status: summary.view.standing(bidder.paddle), top })
    });
    Ok(Json(Me {
        paddle: Some(bidder.paddle),
        approved: bidder.approved,
        bid_limit: bidder.bid_limit,
        lots: lots.collect(),
    }))
}

/// The whole list is checked first, so a fault in it changes nothing. If the sale changes meanwhile and a later slice
/// is refused, the earlier ones stand, and the mended list can be sent again.
async fn register_in_slices(
    gateway: &Gateway,
    sale: &SaleId,
    mut bidders: Vec<BidderPatch>,
    by_site: bool,
) -> Result<(), ApiError> {
    let register = gateway.sale(sale, |sale| sale.register().clone()).await?;
    let checked = gateway.aside(move || {
        // Those who ask for a paddle go first, or an earlier slice might give it away.
        bidders.sort_by_key(|bidder| bidder.paddle.is_none());
        register.plan(bidders.clone(), by_site).map(|_| bidders)
    });
    for slice in slices(&checked.await?) {
        gateway.send_command(sale, SaleCommand::Register { bidders: slice.to_vec(), by_site }).await?;
    }
    gateway.command(sale, SaleCommand::Register { bidders: Vec::new(), by_site }, Reach::EveryGateway).await
}

fn read_bidders(bytes: &[u8]) -> Result<Vec<BidderPatch>, ApiError> {
    let bidders: Vec<BidderPatch> = read_json(bytes)?;
    if bidders.len() > limits::BIDDERS_IN_A_REQUEST {
        return Err(ApiError::too_large(format!("send at most {} bidders at a time", limits::BIDDERS_IN_A_REQUEST)));
    }
    for (index, bidder) in bidders.iter().enumerate() {
        bidder.check().map_err(|fault| Invalid(format!("[{index}] (bidder {}): {fault}", bidder.id)))?;
    }
    Ok(bidders)
}
