//! The routes for accounts, invoices, the bank and reports.

mod account;
mod bank;
mod counter;
mod documents;
mod invoices;
mod reports;

use std::sync::Arc;

use utoipa_axum::{router::OpenApiRouter, routes};

use crate::app::App;

pub fn routes() -> OpenApiRouter<Arc<App>> {
    OpenApiRouter::new()
        .routes(routes!(account::show))
        .routes(routes!(account::own))
        .routes(routes!(account::set_bank))
        .routes(routes!(counter::show))
        .routes(routes!(counter::receipt))
        .routes(routes!(counter::release_note))
        .routes(routes!(bank::matches))
        .routes(routes!(bank::confirm))
        .routes(routes!(reports::journal_csv))
        .routes(routes!(reports::journal_ledger))
        .routes(routes!(reports::show))
        .routes(routes!(reports::remind))
        .routes(routes!(invoices::list))
        .routes(routes!(documents::list))
        .routes(routes!(invoices::pdf))
        .routes(routes!(invoices::bound))
}
