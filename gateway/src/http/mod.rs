//! The HTTP routes.

mod absentee;
mod archive;
mod audit;
mod bidders;
mod bids;
mod catalogue;
mod cluster;
mod documents;
mod error;
mod exports;
mod extract;
mod invoices;
mod lots;
mod page;
mod pages;
mod photographs;
mod sales;
mod slices;
mod statements;
mod upgrade;
mod upload;

use std::sync::Arc;

use anyhow::Context;
use axum::{
    Router,
    http::{HeaderValue, Method, StatusCode, header},
    routing::{get, post},
};
use gavel_runtime::node::Readiness;
use tower_http::{cors::CorsLayer, set_header::SetResponseHeaderLayer};

pub use self::error::ApiError;
use crate::{Policy, exports::Export, gateway::Gateway};

type App = axum::extract::State<Arc<Gateway>>;

pub fn routes(gateway: Arc<Gateway>, policy: &Policy, readiness: &Readiness) -> anyhow::Result<Router> {
    let api = Router::new()
        .route("/v1/cluster", get(cluster::show))
        .route("/v1/sales", get(sales::list))
        .route("/v1/sales/{sale}", get(sales::show).put(sales::set_terms))
        .route("/v1/sales/{sale}/open", post(sales::open))
        .route("/v1/sales/{sale}/actions", post(sales::act))
        .route("/v1/sales/{sale}/archive", post(archive::archive))
        .route("/v1/sales/{sale}/clerks", post(sales::add_clerk))
        .route("/v1/sales/{sale}/ws", get(upgrade::upgrade))
        .route("/v1/sales/{sale}/bidders", get(bidders::list).post(bidders::register))
        .route("/v1/sales/{sale}/me", get(bidders::me))
        .route("/v1/sales/{sale}/lots", get(lots::list).post(catalogue::import))
        .route("/v1/sales/{sale}/lots/{lot}", get(lots::show))
        .route("/v1/sales/{sale}/lots/{lot}/actions", post(lots::act))
        .route("/v1/sales/{sale}/lots/{lot}/bids", get(bids::list).post(bids::place))
        .route("/v1/sales/{sale}/audit", get(audit::of_sale))
        .route("/v1/sales/{sale}/lots/{lot}/audit", get(audit::of_lot))
        .route("/v1/sales/{sale}/absentee-bids", post(absentee::import))
        .route("/v1/sales/{sale}/lots/{lot}/photographs", post(photographs::add))
        .route("/v1/photographs/{picture}/{thumbnail}", get(photographs::show))
        .route("/v1/sales/{sale}/sellers/{seller}/statement", get(statements::show))
        .route("/v1/sales/{sale}/invoices", get(invoices::list))
        .route("/v1/sales/{sale}/documents", get(documents::list))
        .route("/v1/invoices/{number}/pdf", get(invoices::pdf));
    let api = Export::ALL.into_iter().fold(api, |api, export| {
        let csv = move |gateway, caller, sale| exports::csv(gateway, caller, sale, export);
        api.route(&format!("/v1/sales/{{sale}}/{}.csv", export.name()), get(csv))
    });
    let wrong_method = async || ApiError::new(StatusCode::METHOD_NOT_ALLOWED, "wrong_method", "see the Allow header");
    let always = |name, value| SetResponseHeaderLayer::if_not_present(name, HeaderValue::from_static(value));
    Ok(api
        .merge(readiness.routes())
        .method_not_allowed_fallback(wrong_method)
        .fallback(pages::serve)
        .layer(always(header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
        .layer(always(header::CACHE_CONTROL, "no-store"))
        .layer(cors(&policy.allowed_origins)?)
        .with_state(gateway))
}

fn cors(origins: &[String]) -> anyhow::Result<CorsLayer> {
    let origins = origins.iter().map(|origin| origin.trim().trim_end_matches('/')).filter(|origin| !origin.is_empty());
    let parse = |origin: &str| {
        let value = origin.parse().ok().filter(|_| origin.contains("://"));
        value.with_context(|| format!("--allowed-origins: write {origin:?} as https://www.example.com"))
    };
    Ok(CorsLayer::new()
        .allow_origin(origins.map(parse).collect::<anyhow::Result<Vec<HeaderValue>>>()?)
        .allow_methods([Method::GET, Method::POST, Method::PUT])
        .allow_headers([header::AUTHORIZATION, header::CONTENT_TYPE]))
}
