//! The audit trail: a sale's and a lot's records, as they were saved.

use axum::{
    Json,
    response::{IntoResponse, Response},
};
use gavel_proto::{LotKey, SaleId};
use gavel_rules::{lot::LotRecord, sale::SaleRecord};
use gavel_store::{LogName, format::Versioned};
use serde::Serialize;

use super::lots;
use crate::{
    app::{App, AppState},
    error::ApiError,
    extract::{Path, Query},
    paging::{Page, Paging},
    tokens::Caller,
};

/// List a sale's saved records (admin)
#[utoipa::path(
    get,
    path = "/v1/sales/{sale}/audit",
    params(Paging),
    responses((status = OK, content_type = "application/json"))
)]
pub async fn of_sale(
    app: AppState,
    Path(id): Path<SaleId>,
    Query(paging): Query<Paging>,
) -> Result<Response, ApiError> {
    app.followed(&id, |_| ()).await?;
    records::<SaleRecord>(&app, LogName::Sale(id), &paging).await
}

/// List a lot's saved records (admin, clerk)
#[utoipa::path(
    get,
    path = "/v1/sales/{sale}/lots/{lot}/audit",
    params(Paging),
    responses((status = OK, content_type = "application/json"))
)]
pub async fn of_lot(
    app: AppState,
    caller: Caller,
    Path(key): Path<LotKey>,
    Query(paging): Query<Paging>,
) -> Result<Response, ApiError> {
    app.followed(&key.sale, |sale| lots::entry(sale, &key.lot, &caller)).await??;
    records::<LotRecord>(&app, LogName::Lot(key), &paging).await
}

async fn records<R: Serialize + Versioned>(app: &App, log: LogName, paging: &Paging) -> Result<Response, ApiError> {
    let blocks = app.logs().page(&log, paging.cursor::<u32>()?.unwrap_or(0) as usize).await?;
    let (items, next) = blocks.read::<R>()?;
    Ok(Json(Page { items, next: next.map(|block| block.to_string()) }).into_response())
}
