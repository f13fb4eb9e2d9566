//! Registering bidders, and how one of them stands.

use std::sync::Arc;

use axum::{
    Json,
    body::{Body, HttpBody},
    http::HeaderMap,
    response::{IntoResponse, Response},
};
use gavel_proto::{
    BidderId, Invalid, LotNumber, Money, Paddle, SaleId,
    bidder::{Bidder, BidderPatch},
    lot::Standing,
    sale::SaleCommand,
};
use gavel_rules::sale::Fault;
use serde::Serialize;

use crate::{
    app::{App, AppState, Reach},
    error::ApiError,
    extract::{self, Path, Query},
    limits,
    paging::{Page, Paging},
    permissions::Operation,
    server::threads::run_blocking,
    slices::slices,
    tokens::Caller,
    upload::{self, Options, Source},
};

#[derive(Serialize, utoipa::ToSchema)]
struct Registered {
    id: BidderId,
    paddle: Option<Paddle>,
    token: String,
}

#[derive(Serialize)]
struct Planned {
    id: BidderId,
    paddle: Paddle,
    change: &'static str,
}

#[derive(Serialize)]
struct Imported<T> {
    dry_run: bool,
    bidders: Vec<T>,
    #[serde(flatten)]
    source: Source,
}

#[derive(Serialize, utoipa::ToSchema)]
pub struct Me {
    paddle: Option<Paddle>,
    approved: bool,
    bid_limit: Option<Money>,
    lots: Vec<MyLot>,
}

#[derive(Serialize, utoipa::ToSchema)]
struct MyLot {
    lot: LotNumber,
    seq: u64,
    status: Standing,
    #[serde(skip_serializing_if = "Option::is_none")]
    top: Option<Money>,
}

/// Register or amend bidders (admin, site)
#[utoipa::path(
    post,
    path = "/v1/sales/{sale}/bidders",
    params(Options),
    request_body(content((Vec<BidderPatch> = "application/json"), ("text/csv"))),
    responses((status = OK, body = Vec<Registered>))
)]
pub async fn register(
    app: AppState,
    caller: Caller,
    Path(sale): Path<SaleId>,
    Query(options): Query<Options>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, ApiError> {
    let is_small = body.size_hint().upper().is_some_and(|bytes| bytes <= limits::SLICE_BYTES as u64);
    let bytes = extract::bytes(body).await;
    let (dry_run, by_site) = (options.dry_run, !caller.may(Operation::ChangeApproval, &sale));
    let (bidders, source) = upload::read(&app, &sale, (&headers, bytes), options, gavel_sheets::bidders).await?;
    if bidders.len() > limits::BIDDERS_IN_A_REQUEST {
        return Err(ApiError::too_large(format!("send at most {} bidders at a time", limits::BIDDERS_IN_A_REQUEST)));
    }
    let ids: Vec<BidderId> = bidders.iter().map(|bidder| bidder.id.clone()).collect();
    if is_small && !dry_run && !source.is_sheet() {
        source.require_sound(invalid(&bidders))?;
        app.command(&sale, SaleCommand::Register { bidders, by_site }, Reach::EveryGateway).await?;
    } else {
        let bidders = Arc::new(bidders);
        let changes = dry_run_of(&app, &sale, bidders.clone(), by_site, &source).await?;
        if dry_run {
            return Ok(Json(Imported { dry_run, bidders: changes, source }).into_response());
        }
        send_in_slices(&app, &sale, &bidders, by_site).await?;
    }

    let paddles =
        app.followed(&sale, |sale| ids.iter().map(|id| Some(sale.register().get(id.key())?.paddle)).collect());
    let (paddles, keys, now): (Vec<Option<Paddle>>, _, _) = (paddles.await?, app.keys.clone(), app.now());
    let reply = run_blocking(move || {
        let registered = ids.into_iter().zip(paddles);
        let registered =
            registered.map(|(id, paddle)| Registered { token: keys.bidder_token(&sale, &id, now), id, paddle });
        let bidders: Vec<Registered> = registered.collect();
        if source.is_sheet() {
            Json(Imported { dry_run, bidders, source }).into_response()
        } else {
            Json(bidders).into_response()
        }
    });
    Ok(reply.await)
}

/// List the bidders (admin)
#[utoipa::path(get, path = "/v1/sales/{sale}/bidders", params(Paging), responses((status = OK, body = Page<Bidder>)))]
pub async fn list(
    app: AppState,
    Path(id): Path<SaleId>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Arc<Bidder>>>, ApiError> {
    let after = Paddle(paging.cursor()?.unwrap_or(0));
    Ok(Json(
        app.sale(&id, |sale| paging.take(sale.register().after(after).cloned(), |it| it.paddle.to_string())).await?,
    ))
}

/// Show how the caller stands (bidder)
#[utoipa::path(get, path = "/v1/sales/{sale}/me", responses((status = OK, body = Me)))]
pub async fn me(app: AppState, caller: Caller, Path(id): Path<SaleId>) -> Result<Json<Me>, ApiError> {
    let key = caller.bidder().ok_or_else(ApiError::nameless)?.key();
    let Some(bidder) = app.followed(&id, |sale| sale.register().get(key).cloned()).await? else {
        return Ok(Json(Me { paddle: None, approved: false, bid_limit: None, lots: Vec::new() }));
    };
    let mut lots = app.store.lots_of_paddle(&id, bidder.paddle).await?;
    lots.sort_by(|a, b| (a.as_str().len(), a).cmp(&(b.as_str().len(), b)));
    let found = app.store.lot_summaries(&id, &lots).await?;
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

/// Names every fault, and gives those whom the list would add or amend.
async fn dry_run_of(
    app: &App,
    sale: &SaleId,
    bidders: Arc<Vec<BidderPatch>>,
    by_site: bool,
    source: &Source,
) -> Result<Vec<Planned>, ApiError> {
    let snapshot = app.current(sale).await?;
    let planned = run_blocking(move || {
        let register = snapshot.register();
        let mut faults = invalid(&bidders);
        let changed =
            register.plan(bidders.to_vec(), by_site).map_err(|found| faults.extend(found)).unwrap_or_default();
        let changes = |bidder: Arc<Bidder>| {
            let change = if register.get(bidder.id.key()).is_some() { "amended" } else { "added" };
            Planned { id: bidder.id.clone(), paddle: bidder.paddle, change }
        };
        (faults, changed.into_iter().map(changes).collect())
    });
    let (faults, changes) = planned.await;
    source.require_sound(faults).map(|()| changes)
}

/// If the sale has changed since the rehearsal and a slice is refused, the earlier ones stand, and the mended list can
/// be sent again.
async fn send_in_slices(app: &App, sale: &SaleId, bidders: &[BidderPatch], by_site: bool) -> Result<(), ApiError> {
    // Those who ask for a paddle go first, or an earlier slice might give it away.
    let (asking, others): (Vec<_>, Vec<_>) = bidders.iter().partition(|bidder| bidder.paddle.is_some());
    for slice in slices(&[asking, others].concat()) {
        let bidders = slice.iter().copied().cloned().collect();
        app.send_command(sale, SaleCommand::Register { bidders, by_site }).await?;
    }
    app.command(sale, SaleCommand::Register { bidders: Vec::new(), by_site }, Reach::EveryGateway).await
}

fn invalid(bidders: &[BidderPatch]) -> Vec<Fault> {
    let fault = |bidder: &BidderPatch| Some(Invalid(format!("bidder {}: {}", bidder.id, bidder.check().err()?)).into());
    bidders.iter().enumerate().filter_map(|(index, bidder)| Some((index, fault(bidder)?))).collect()
}
