//! What is printed for stock.

use axum::{
    body::Body,
    http::{HeaderMap, Uri},
    response::Response,
};
use gavel_office::stock::papers::{self, StockPaper};
use gavel_proto::stock::ConsignmentId;

use crate::{
    app::AppState,
    download::{PDF, download},
    error::ApiError,
    extract::{self, Path},
    site,
};

/// Print the receipt for a consignment (office)
#[utoipa::path(get, path = "/v1/consignments/{consignment}/receipt", responses((status = OK, content_type = "application/pdf")))]
pub async fn receipt(app: AppState, Path(id): Path<ConsignmentId>) -> Result<Response, ApiError> {
    Ok(download(PDF, papers::receipt(app.office(), id).await?))
}

/// Print items' labels, their return note, or the porters' list by location (office)
#[utoipa::path(post, path = "/v1/items/papers", request_body = StockPaper, responses((status = OK, content_type = "application/pdf")))]
pub async fn print(app: AppState, uri: Uri, headers: HeaderMap, body: Body) -> Result<Response, ApiError> {
    let origin = site::origin(&app, &uri, &headers);
    Ok(download(PDF, papers::print(app.office(), extract::json(body).await?, &origin).await?))
}
