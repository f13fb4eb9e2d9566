//! Importing absentee bids from written forms.

use axum::{Json, body::Body, http::HeaderMap};
use gavel_office::bidders::absentee::{self, Entered};
use gavel_proto::{RequestId, SaleId};
use gavel_sheets::people::{AbsenteeBid, absentee_bids};
use serde::Deserialize;

use crate::{
    app::AppState,
    error::ApiError,
    extract::{self, Path, Query},
    limits,
    tokens::Caller,
    upload::{self, Options},
};

#[derive(Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct AbsenteeOptions {
    #[serde(default)]
    dry_run: bool,
    /// Mails each bidder those of their bids that counted.
    #[serde(default)]
    confirm: bool,
    /// With it, only the same `id` is a repeat, so a bid that was voided can be entered again.
    #[param(value_type = Option<String>)]
    id: Option<RequestId>,
    encoding: Option<String>,
    map: Option<String>,
    sheet: Option<String>,
}

/// Enter absentee bids (office, clerk)
#[utoipa::path(
    post,
    path = "/v1/sales/{sale}/absentee-bids",
    params(AbsenteeOptions),
    request_body(content((Vec<AbsenteeBid> = "application/json"), ("text/csv"))),
    responses((status = OK, body = Entered))
)]
pub async fn import(
    app: AppState,
    caller: Caller,
    Path(id): Path<SaleId>,
    Query(AbsenteeOptions { dry_run, confirm, id: request, encoding, map, sheet }): Query<AbsenteeOptions>,
    headers: HeaderMap,
    body: Body,
) -> Result<Json<Entered>, ApiError> {
    let options = Options { dry_run, encoding, map, sheet };
    let bytes = extract::bytes(body).await;
    let (forms, source) = upload::read(&app, &id, (&headers, bytes), options, absentee_bids).await?;
    if forms.len() > limits::ABSENTEE_BIDS_IN_A_REQUEST {
        return Err(ApiError::too_large(format!("send at most {} bids at a time", limits::ABSENTEE_BIDS_IN_A_REQUEST)));
    }
    let mut entered =
        absentee::import(app.office(), &id, forms, source, dry_run, request.as_ref(), &caller.actor()).await?;
    if confirm {
        absentee::confirm(app.office(), &id, &mut entered).await?;
    }
    Ok(Json(entered))
}
