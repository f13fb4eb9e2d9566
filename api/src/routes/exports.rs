use axum::response::Response;
use gavel_proto::SaleId;
use gavel_sheets::exports::Export;
use gavel_store::{LogName, folded::FoldedLog, summary::Found};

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

/// Works on a copy of the sale that it folds for itself, in slices: cloning the followed one would hold the loop.
async fn csv(app: AppState, id: SaleId, export: Export) -> Result<Response, ApiError> {
    app.followed(&id, |_| ()).await?;
    let _permit = app.heavy_permit().await?;
    let mut folded = FoldedLog::empty(LogName::Sale(id.clone()));
    app.logs().catch_up(&mut folded).await?;
    let sale = if let FoldedLog::Sale(_, folded) = folded { folded.sale } else { None };
    let sale = sale.ok_or_else(|| ApiError::unavailable("the sale could not be read"))?;
    let lots = if export == Export::Results { sale.catalogue().order() } else { &[] };
    let summaries: Vec<_> = app.store.lot_summaries(&id, lots).await?.into_iter().map(Found::summary).collect();
    let contents = app.run_blocking(move || export.write(&sale, &summaries)).await;
    Ok(download("text/csv; charset=utf-8", &format!("{id}-{}.csv", export.name()), contents))
}
