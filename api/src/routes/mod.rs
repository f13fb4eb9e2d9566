//! The HTTP routes, in a folder for each area. No route imports another: what two share is in `gavel-office`, or beside
//! this folder.

mod access;
mod accounts;
mod bidders;
mod clients;
mod enquiries;
mod house;
mod lots;
mod sales;
mod sellers;
mod stock;

use gavel_proto::Code;
use std::sync::Arc;

use anyhow::Context;
use axum::{
    Router,
    body::Bytes,
    handler::Handler,
    http::{HeaderValue, Method, StatusCode, header},
    middleware,
    routing::get,
};
use gavel_runtime::{http, node::Readiness};
use tower_http::{cors::CorsLayer, set_header::SetResponseHeaderLayer};
use utoipa::OpenApi;
use utoipa_axum::router::OpenApiRouter;

use crate::{Policy, app::App, error::ApiError, lanes, openapi, permissions, server, site};

/// The routes that `/openapi.json` describes.
pub fn described() -> OpenApiRouter<Arc<App>> {
    OpenApiRouter::with_openapi(openapi::Frame::openapi())
        .merge(access::routes())
        .merge(accounts::routes())
        .merge(bidders::routes())
        .merge(clients::routes())
        .merge(enquiries::routes())
        .merge(house::routes())
        .merge(lots::routes())
        .merge(sales::routes())
        .merge(sellers::routes())
        .merge(stock::routes())
}

pub fn all(app: Arc<App>, policy: &Policy, readiness: &Readiness) -> anyhow::Result<Router> {
    let (api, description) = described().split_for_parts();
    let description = Bytes::from(openapi::document(&description));
    let describe = async move || ([(header::CONTENT_TYPE, "application/json")], description);
    let wrong_method =
        async || ApiError::new(StatusCode::METHOD_NOT_ALLOWED, Code::WrongMethod, "see the Allow header");
    let always = |name, value| SetResponseHeaderLayer::if_not_present(name, HeaderValue::from_static(value));
    Ok(api
        .route("/openapi.json", get(describe))
        .merge(readiness.routes())
        .merge(site::routes())
        .route_layer(middleware::from_fn_with_state(app.clone(), lanes::admit))
        .route_layer(middleware::from_fn_with_state(app.clone(), permissions::guard))
        .method_not_allowed_fallback(wrong_method)
        .fallback(site::files::serve.layer(middleware::from_fn_with_state(app.clone(), lanes::admit)))
        .layer(middleware::from_fn_with_state(app.clone(), server::limit_by_address))
        .layer(middleware::from_fn(http::close_after_a_refused_body))
        .layer(always(header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
        .layer(always(header::CACHE_CONTROL, "no-store"))
        .layer(cors(&policy.allowed_origins)?)
        .with_state(app))
}

fn cors(origins: &[String]) -> anyhow::Result<CorsLayer> {
    let origins = origins.iter().map(|origin| origin.trim().trim_end_matches('/')).filter(|origin| !origin.is_empty());
    let parse = |origin: &str| {
        let value = if origin.contains("://") { origin.parse().ok() } else { None };
        value.with_context(|| format!("--allowed-origins: write {origin:?} as https://www.example.com"))
    };
    Ok(CorsLayer::new()
        .allow_origin(origins.map(parse).collect::<anyhow::Result<Vec<HeaderValue>>>()?)
        .allow_methods([Method::GET, Method::POST, Method::PUT])
        .allow_headers([header::AUTHORIZATION, header::CONTENT_TYPE]))
}
