//! Importing lots.

use axum::{Json, body::Body, http::HeaderMap};
use gavel_office::catalogue::importing::{self, ImportOptions, Imported};
use gavel_proto::{Percent, SaleId, catalogue::EntryPatch};
use serde::Deserialize;

use crate::{
    app::AppState,
    error::ApiError,
    extract::{self, Path, Query},
    permissions::Operation,
    tokens::Caller,
    upload::{self, Options},
};

#[derive(Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct LotOptions {
    #[serde(default)]
    dry_run: bool,
    /// Puts a late lot, such as 5A, behind the lot with the next lower number, and not last.
    #[serde(default)]
    by_number: bool,
    /// Starts each new lot that has no start at this share of its low estimate, rounded down to a whole unit.
    #[param(value_type = Option<String>)]
    start_percent: Option<Percent>,
    encoding: Option<String>,
    map: Option<String>,
    sheet: Option<String>,
}

/// Add or amend lots, all or nothing (office)
#[utoipa::path(
    post,
    path = "/v1/sales/{sale}/lots",
    params(LotOptions),
    request_body(content((Vec<EntryPatch> = "application/json"), ("text/csv"))),
    responses((status = OK, body = Imported))
)]
pub async fn import(
    app: AppState,
    caller: Caller,
    Path(id): Path<SaleId>,
    Query(LotOptions { dry_run, by_number, start_percent, encoding, map, sheet }): Query<LotOptions>,
    headers: HeaderMap,
    body: Body,
) -> Result<Json<Imported>, ApiError> {
    let bytes = extract::bytes(body).await;
    let options = Options { dry_run, encoding, map, sheet };
    let (patches, source) = upload::read(&app, &id, (&headers, bytes), options, gavel_sheets::catalogue::lots).await?;
    let may_change_charges_after_bids = caller.may(Operation::ChangeChargesAfterBids, &id);
    let options =
        ImportOptions { by: &caller.actor(), dry_run, by_number, may_change_charges_after_bids, ticket: None };
    Ok(Json(importing::import(app.office(), &id, patches, source, start_percent, options).await?))
}
