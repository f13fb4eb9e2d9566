use axum::response::Response;
use gavel_proto::SaleId;
use gavel_sheets::exports::Export;
use gavel_store::summary::Found;

use super::invoices::download;
use crate::{app::AppState, error::ApiError, extract::Path};

macro_rules! routes {
    ($($name:ident $path:literal $export:ident)*) => {$(
        /// Export as CSV (admin)
        #[utoipa::path(get, path = $path, responses((status = OK, content_type = "text/csv")))]
        pub async fn $name(app: AppState, Path(id): Path<SaleId>) -> Result<Response, ApiError> {
            csv(app, id, Export::$export).await
        }
    )*};
}

routes! {
    results "/v1/sales/{sale}/results.csv" Results
    invoices "/v1/sales/{sale}/invoices.csv" Invoices
    bidders "/v1/sales/{sale}/bidders.csv" Bidders
    sellers "/v1/sales/{sale}/sellers.csv" Sellers
}

async fn csv(app: AppState, id: SaleId, export: Export) -> Result<Response, ApiError> {
    let sale = app.current(&id).await?;
    let lots = if export == Export::Results { sale.catalogue().order() } else { &[] };
    let summaries: Vec<_> = app.store.lot_summaries(&id, lots).await?.into_iter().map(Found::summary).collect();
    Ok(download("text/csv; charset=utf-8", &format!("{id}-{}.csv", export.name()), export.write(&sale, &summaries)))
}
