//! The routes for stock.

mod consignments;
mod items;
mod papers;

use std::sync::Arc;

use utoipa_axum::{router::OpenApiRouter, routes};

use crate::app::App;

pub fn routes() -> OpenApiRouter<Arc<App>> {
    OpenApiRouter::new()
        .routes(routes!(consignments::add))
        .routes(routes!(consignments::show))
        .routes(routes!(consignments::act))
        .routes(routes!(items::search, consignments::import))
        .routes(routes!(items::show, items::amend))
        .routes(routes!(items::act))
        .routes(routes!(items::add_photograph))
        .routes(routes!(items::summary))
        .routes(routes!(items::own))
        .routes(routes!(papers::receipt))
        .routes(routes!(papers::print))
}
