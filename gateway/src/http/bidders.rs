//! Registering bidders, and how one of them stands.

use std::sync::Arc;

use axum::{
    Json,
    body::Body,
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
};
use crate::{auth::Caller, gateway::Reach, limits};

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
    let bytes = extract::bytes(body, limits::BIDDERS_BODY_BYTES).await?;
    let bidders = gateway.aside(move || read_bidders(&bytes)).await?;
    let ids: Vec<BidderId> = bidders.iter().map(|bidder| bidder.id.clone()).collect();
    gateway
        .command(&sale, SaleCommand::Register { bidders, by_site: caller == Caller::Site }, Reach::EveryGateway)
        .await?;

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
