//! Taking goods in.

use axum::{Json, body::Body};
use gavel_office::stock::{
    importing::{self, StockImport, StockImported},
    intake::{self, NewConsignment},
    papers,
    views::{self, ConsignmentReply},
};
use gavel_proto::{ClientId, Currency, stock::ConsignmentId};
use serde::Deserialize;

use crate::{
    actions::ConsignmentAction,
    app::AppState,
    error::ApiError,
    extract::{self, Path, Query},
    limits,
    openapi::ConsignmentActionRequest,
    tokens::Caller,
    upload::{self, Options},
};

#[derive(Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct StockOptions {
    /// For rows that name none.
    #[param(value_type = Option<String>)]
    seller: Option<ClientId>,
    /// By default the house's usual one.
    #[param(value_type = Option<String>)]
    currency: Option<Currency>,
    #[serde(default)]
    dry_run: bool,
    encoding: Option<String>,
    map: Option<String>,
    sheet: Option<String>,
}

/// Take in a seller's goods; the same id again adds nothing (office)
#[utoipa::path(post, path = "/v1/consignments", request_body = NewConsignment, responses((status = OK, body = ConsignmentReply)))]
pub async fn add(app: AppState, caller: Caller, body: Body) -> Result<Json<ConsignmentReply>, ApiError> {
    let consignment = intake::consign(app.office(), extract::json(body).await?, &caller.actor()).await?;
    Ok(Json(views::of_consignment(app.office(), &consignment).await?))
}

/// Show a consignment with its items (office)
#[utoipa::path(get, path = "/v1/consignments/{consignment}", responses((status = OK, body = ConsignmentReply)))]
pub async fn show(app: AppState, Path(id): Path<ConsignmentId>) -> Result<Json<ConsignmentReply>, ApiError> {
    Ok(Json(views::show_consignment(app.office(), id).await?))
}

/// Mail a consignment's receipt to its seller (office)
#[utoipa::path(
    post,
    path = "/v1/consignments/{consignment}/actions",
    request_body = ConsignmentActionRequest,
    responses((status = OK, body = ConsignmentReply))
)]
pub async fn act(app: AppState, Path(id): Path<ConsignmentId>, body: Body) -> Result<Json<ConsignmentReply>, ApiError> {
    let ConsignmentAction::MailReceipt {} = extract::action(body).await?.action;
    papers::mail_receipt(app.office(), id).await?;
    show(app, Path(id)).await
}

/// Import stock from a spreadsheet, as a consignment for each seller (office)
#[utoipa::path(
    post,
    path = "/v1/items",
    params(StockOptions),
    request_body(content(("text/csv"))),
    responses((status = OK, body = StockImported))
)]
pub async fn import(
    app: AppState,
    caller: Caller,
    Query(StockOptions { seller, currency, dry_run, encoding, map, sheet }): Query<StockOptions>,
    body: Body,
) -> Result<Json<StockImported>, ApiError> {
    let currency = match currency {
        Some(currency) => currency.check().map(|()| currency)?,
        None => importing::usual_currency(app.office()).await?,
    };
    let bytes = extract::bytes(body).await;
    let of_amounts = currency.clone();
    let read = move |hints: &_| gavel_sheets::stock::items(&bytes, hints, &of_amounts);
    let (rows, source) = upload::from_sheet(Options { dry_run, encoding, map, sheet }, read).await?;
    if rows.len() > limits::ITEMS_IN_AN_IMPORT {
        return Err(ApiError::too_large(format!("send at most {} items at a time", limits::ITEMS_IN_AN_IMPORT)));
    }
    let import = StockImport { rows, source, seller, currency, dry_run };
    Ok(Json(importing::import(app.office(), import, &caller.actor()).await?))
}
