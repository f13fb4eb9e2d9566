//! The routes for the whole house and its cluster.

mod changes;
mod cluster;
mod mail;
mod previews;
mod recovery;
mod settings;
mod today;
mod warnings;
mod webhooks;

use std::sync::Arc;

use utoipa_axum::{router::OpenApiRouter, routes};

use crate::app::App;

pub fn routes() -> OpenApiRouter<Arc<App>> {
    OpenApiRouter::new()
        .routes(routes!(today::show))
        .routes(routes!(today::find))
        .routes(routes!(cluster::show))
        .routes(routes!(cluster::reset_clock))
        .routes(routes!(previews::show))
        .routes(routes!(settings::show, settings::configure))
        .routes(routes!(settings::set_logo))
        .routes(routes!(settings::conditions))
        .routes(routes!(mail::show))
        .routes(routes!(mail::act))
        .routes(routes!(warnings::list))
        .routes(routes!(webhooks::list))
        .routes(routes!(webhooks::show, webhooks::put))
        .routes(routes!(webhooks::act))
        .routes(routes!(changes::list))
        .routes(routes!(recovery::show))
        .routes(routes!(recovery::act))
}
