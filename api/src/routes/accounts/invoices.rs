//! Invoices and credit notes.

use axum::{Json, response::Response};
use gavel_office::{
    accounts::{
        binding,
        invoices::{self, InvoiceReply, Reader},
    },
    paging::{Page, Paging},
};
use gavel_proto::SaleId;
use serde::Deserialize;
use utoipa::IntoParams;

use crate::{
    app::{App, AppState},
    download::{PDF, download},
    error::ApiError,
    extract::{Path, Query},
    permissions::Operation,
    tokens::Caller,
};

/// List invoices and credit notes (office; a bidder gets their own)
#[utoipa::path(
    get,
    path = "/v1/sales/{sale}/invoices",
    params(Paging),
    responses((status = OK, body = Page<InvoiceReply>))
)]
pub async fn list(
    app: AppState,
    caller: Caller,
    Path(id): Path<SaleId>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<InvoiceReply>>, ApiError> {
    let reader = reader(&app, &caller, &id).await?;
    Ok(Json(invoices::list(app.office(), &id, &paging, &reader).await?))
}

/// Fetch an invoice, a credit note or a seller's statement (office, whoever it is for)
#[utoipa::path(get, path = "/v1/invoices/{number}/pdf", responses((status = OK, content_type = "application/pdf")))]
pub async fn pdf(app: AppState, caller: Caller, Path(number): Path<String>) -> Result<Response, ApiError> {
    let id = invoices::sale_of(app.office(), &number).await?;
    let reader = reader(&app, &caller, &id).await?;
    Ok(download(PDF, invoices::pdf(app.office(), &id, &number, &reader).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct Numbers {
    /// Up to 200, with commas between.
    numbers: String,
}

/// Fetch many invoices, credit notes or statements as one PDF (office)
#[utoipa::path(get, path = "/v1/invoices.pdf", params(Numbers), responses((status = OK, content_type = "application/pdf")))]
pub async fn bound(app: AppState, Query(Numbers { numbers }): Query<Numbers>) -> Result<Response, ApiError> {
    let numbers: Vec<&str> = numbers.split(',').map(str::trim).filter(|number| !number.is_empty()).collect();
    Ok(download(PDF, binding::bind(app.office(), &numbers).await?))
}

async fn reader(app: &App, caller: &Caller, of: &SaleId) -> Result<Reader, ApiError> {
    Ok(match caller {
        _ if caller.may(Operation::SeeEveryInvoice, of) => Reader::Staff,
        Caller::Client { .. } => Reader::Client(app.own_client(caller).await?.into()),
        Caller::Bidder { sale, id, .. } => Reader::Bidder { sale: sale.clone(), id: id.clone() },
        _ => Reader::Nobody,
    })
}
