//! A seller's statement, printed by a worker while the request waits.

use std::time::Duration;

use axum::{http::StatusCode, response::Response};
use gavel_proto::{Refusal, SaleId, Timestamp, statement::Statement};
use gavel_store::statements::Request;
use tokio::time::{sleep, timeout};

use super::{ApiError, App, extract::Path, invoices::stored_pdf};
use crate::auth::Caller;

const PATIENCE: Duration = Duration::from_secs(30);
const BETWEEN_LOOKS: Duration = Duration::from_millis(25);
/// Every time zone's day begins on a quarter hour. Rounding to one lets repeated requests share a file.
const QUARTER_HOUR_MS: u64 = 900_000;

/// Print a seller's statement (admin)
#[utoipa::path(
    get,
    path = "/v1/sales/{sale}/sellers/{seller}/statement",
    responses((status = OK, content_type = "application/pdf"))
)]
pub async fn show(
    gateway: App,
    caller: Caller,
    Path((id, seller)): Path<(SaleId, String)>,
) -> Result<Response, ApiError> {
    caller.require_admin()?;
    let as_at = Timestamp(gateway.now().0 / QUARTER_HOUR_MS * QUARTER_HOUR_MS);
    let statement = gateway.sale(&id, |sale| {
        let (terms, own) =
            (sale.terms(), sale.catalogue().iter().filter(|entry| entry.seller.as_ref() == Some(&seller)));
        Statement {
            seller: seller.clone(),
            sale_title: terms.title.clone(),
            rehearsal: terms.rehearsal,
            currency: terms.currency.clone(),
            time_zone: terms.time_zone.clone(),
            house: terms.house.clone(),
            as_at,
            lots: own.map(|entry| sale.consignment(entry)).collect(),
        }
    });
    let request = Request { id: rand::random(), statement: statement.await? };
    if request.statement.lots.is_empty() {
        return Err(
            Refusal::not_found("unknown_seller", format!("no lot of this sale has the seller {seller:?}")).into()
        );
    }
    if !gateway.store.request_statement(&request).await? {
        return Err(ApiError::unavailable("too many statements wait for a worker"));
    }
    let printing = async {
        loop {
            sleep(BETWEEN_LOOKS).await;
            if let Ok(Some(printed)) = gateway.store.statement(request.id).await {
                return printed;
            }
        }
    };
    let printed = timeout(PATIENCE, printing)
        .await
        .map_err(|_| ApiError::unavailable("no worker printed the statement; check that one runs"))?;
    let file = printed.map_err(|error| ApiError::new(StatusCode::INTERNAL_SERVER_ERROR, "not_printed", error))?;
    stored_pdf(&gateway, &format!("{id}-{seller}"), file).await
}
