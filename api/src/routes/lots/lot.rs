//! Lots as they are listed, and the actions on them.

use axum::{Json, body::Body};
use gavel_office::{
    lots::{
        actions,
        listing::{self, LotReply},
    },
    paging::{Page, Paging},
};
use gavel_proto::{
    LotKey, SaleId,
    action::{LotAction, LotInstruction},
};

use crate::{
    app::AppState,
    error::ApiError,
    extract::{self, Path, Query},
    openapi::LotActionRequest,
    tokens::Caller,
};

/// List the lots in running order
#[utoipa::path(get, path = "/v1/sales/{sale}/lots", params(Paging), responses((status = OK, body = Page<LotReply>)))]
pub async fn list(
    app: AppState,
    caller: Caller,
    Path(id): Path<SaleId>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<LotReply>>, ApiError> {
    Ok(Json(listing::list(app.office(), &id, &paging, caller.viewer(&id)).await?))
}

/// Show a lot
#[utoipa::path(get, path = "/v1/sales/{sale}/lots/{lot}", responses((status = OK, body = LotReply)))]
pub async fn show(app: AppState, caller: Caller, Path(key): Path<LotKey>) -> Result<Json<LotReply>, ApiError> {
    let viewer = caller.viewer(&key.sale);
    Ok(Json(listing::show(app.office(), key, viewer).await?))
}

/// Act on a lot (office, clerk)
#[utoipa::path(
    post,
    path = "/v1/sales/{sale}/lots/{lot}/actions",
    request_body = LotActionRequest,
    responses((status = OK, body = LotReply))
)]
pub async fn act(
    app: AppState,
    caller: Caller,
    Path(key): Path<LotKey>,
    body: Body,
) -> Result<Json<LotReply>, ApiError> {
    let extract::ActionRequest { id, if_seq, action } = extract::action::<LotAction>(body).await?;
    caller.require(&action, &key.sale)?;
    let viewer = caller.viewer(&key.sale);
    let instruction = LotInstruction::new(caller.actor(), id, if_seq, action);
    Ok(Json(actions::act(app.0, key, instruction, viewer).await?))
}
