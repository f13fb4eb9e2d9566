use axum::response::Response;
use gavel_proto::SaleId;
use gavel_store::{LogName, ledger::Ledger, summary::Found};

use super::{ApiError, App, extract::Path, invoices::download};
use crate::{auth::Caller, exports::Export};

macro_rules! routes {
    ($($name:ident $path:literal $export:ident)*) => {$(
        /// Export as CSV (admin)
        #[utoipa::path(get, path = $path, responses((status = OK, content_type = "text/csv")))]
        pub async fn $name(gateway: App, caller: Caller, Path(id): Path<SaleId>) -> Result<Response, ApiError> {
            csv(gateway, caller, id, Export::$export).await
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
async fn csv(gateway: App, caller: Caller, id: SaleId, export: Export) -> Result<Response, ApiError> {
    caller.require_admin()?;
    gateway.followed(&id, |_| ()).await?;
    let _turn = gateway.heavy_turn().await?;
    let mut ledger = Ledger::empty(LogName::Sale(id.clone()));
    gateway.logs().catch_up(&mut ledger).await?;
    let sale = if let Ledger::Sale(_, ledger) = ledger { ledger.sale } else { None };
    let sale = sale.ok_or_else(|| ApiError::unavailable("the sale could not be read"))?;
    let lots = if export == Export::Results { sale.catalogue().order() } else { &[] };
    let summaries: Vec<_> = gateway.store.lot_summaries(&id, lots).await?.into_iter().map(Found::summary).collect();
    let contents = gateway.aside(move || export.write(&sale, &summaries)).await;
    Ok(download("text/csv; charset=utf-8", &format!("{id}-{}.csv", export.name()), contents))
}
