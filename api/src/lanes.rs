//! Which lane each route runs in, so that browsing holds up neither a bid nor the office.

use axum::{
    extract::{MatchedPath, Request},
    http::Method,
    middleware::Next,
    response::Response,
};
use gavel_server::{
    Connection, Rejection,
    lanes::{
        Admission, Audience,
        Lane::{self, *},
    },
};

use crate::{
    app::{App, AppState},
    asset::Shared,
    error::ApiError,
    extract,
    limits::{self, SMALL_BODY_BYTES},
    tokens::Caller,
};

/// With the largest body. A route that has no row is [`Bulk`], with a small one.
#[rustfmt::skip]
const ROUTES: &[(&str, &str, Lane, usize)] = &[
    ("POST", "/v1/sales/{sale}/lots/{lot}/bids", Urgent, SMALL_BODY_BYTES),
    ("POST", "/v1/sales/{sale}/lots/{lot}/actions", Urgent, SMALL_BODY_BYTES),
    ("POST", "/v1/sales/{sale}/actions", Urgent, SMALL_BODY_BYTES),

    ("GET", "/", Quick, SMALL_BODY_BYTES),
    ("GET", "/sales/{sale}", Quick, SMALL_BODY_BYTES),
    ("GET", "/sales/{sale}/lots/{lot}", Quick, SMALL_BODY_BYTES),
    ("GET", "/house.css", Quick, SMALL_BODY_BYTES),
    ("GET", "/robots.txt", Quick, SMALL_BODY_BYTES),
    ("GET", "/healthz", Quick, SMALL_BODY_BYTES),
    ("GET", "/readyz", Quick, SMALL_BODY_BYTES),
    ("GET", "/v1/cluster", Quick, SMALL_BODY_BYTES),
    ("GET", "/v1/photographs/{picture}/{thumbnail}", Quick, SMALL_BODY_BYTES),
    ("GET", "/v1/photographs/{picture}/{thumbnail}/{size}", Quick, SMALL_BODY_BYTES),
    ("GET", "/v1/sales/{sale}", Quick, SMALL_BODY_BYTES),
    ("GET", "/v1/sales/{sale}/catalogue", Quick, SMALL_BODY_BYTES),
    ("GET", "/v1/sales/{sale}/catalogue/{part}", Quick, SMALL_BODY_BYTES),
    ("GET", "/v1/sales/{sale}/lots/{lot}", Quick, SMALL_BODY_BYTES),
    ("GET", "/v1/sales/{sale}/me", Quick, SMALL_BODY_BYTES),
    ("GET", "/v1/sales/{sale}/ws", Quick, SMALL_BODY_BYTES),
    ("POST", "/v1/sales/{sale}/registrations", Quick, SMALL_BODY_BYTES),
    ("GET", "/v1/house", Quick, SMALL_BODY_BYTES),
    ("POST", "/v1/sign-in", Quick, SMALL_BODY_BYTES),
    ("POST", "/v1/sessions", Quick, SMALL_BODY_BYTES),
    ("GET", "/v1/me/watched", Quick, SMALL_BODY_BYTES),
    ("POST", "/v1/me/watched", Quick, SMALL_BODY_BYTES),
    ("GET", "/v1/sales/{sale}/paddle", Quick, SMALL_BODY_BYTES),
    ("POST", "/v1/sales/{sale}/paddle", Quick, SMALL_BODY_BYTES),
    ("POST", "/v1/sales/{sale}/conditions", Quick, SMALL_BODY_BYTES),

    ("PUT", "/v1/house", Bulk, limits::SETTINGS_BODY_BYTES),
    ("POST", "/v1/clients", BySize, limits::CLIENTS_BODY_BYTES),
    ("POST", "/v1/invitations", Bulk, limits::BIDDERS_BODY_BYTES),
    ("POST", "/v1/reminders", Bulk, limits::BIDDERS_BODY_BYTES),
    ("POST", "/v1/bank/payments", Bulk, limits::BANK_BODY_BYTES),
    ("POST", "/v1/bank/matches", Heavy, limits::BANK_BODY_BYTES),
    ("GET", "/v1/journal.csv", Heavy, SMALL_BODY_BYTES),
    ("GET", "/v1/journal.ledger", Heavy, SMALL_BODY_BYTES),
    ("GET", "/v1/reports/{report}", Heavy, SMALL_BODY_BYTES),
    ("POST", "/v1/house/logo", Computing, limits::PHOTOGRAPH_BYTES),

    ("POST", "/v1/consignments", BySize, limits::CONSIGNMENT_BODY_BYTES),
    ("POST", "/v1/items", Heavy, limits::CATALOGUE_BODY_BYTES),
    ("PUT", "/v1/items/{item}", Bulk, limits::SETTINGS_BODY_BYTES),
    ("POST", "/v1/items/{item}/photographs", Computing, limits::PHOTOGRAPH_BYTES),
    ("POST", "/v1/enquiries", Bulk, limits::ENQUIRY_BODY_BYTES),

    ("POST", "/v1/sales/{sale}/bidders", BySize, limits::BIDDERS_BODY_BYTES),

    ("POST", "/v1/sales/{sale}/absentee-bids", Heavy, limits::BIDDERS_BODY_BYTES),
    ("POST", "/v1/sales/{sale}/lots", Heavy, limits::CATALOGUE_BODY_BYTES),
    ("POST", "/v1/sales/{sale}/lots/{lot}/photographs", Computing, limits::PHOTOGRAPH_BYTES),
    ("POST", "/v1/previews", Heavy, limits::CATALOGUE_BODY_BYTES),
    ("POST", "/v1/sales/{sale}/reoffers", Heavy, limits::BIDDERS_BODY_BYTES),
    ("GET", "/v1/sales/{sale}/catalogue.csv", Heavy, SMALL_BODY_BYTES),
    ("POST", "/v1/sales/{sale}/links", Heavy, SMALL_BODY_BYTES),
    ("GET", "/v1/sales/{sale}/bidders.csv", Heavy, SMALL_BODY_BYTES),
    ("GET", "/v1/sales/{sale}/invoices.csv", Heavy, SMALL_BODY_BYTES),
    ("GET", "/v1/sales/{sale}/results.csv", Heavy, SMALL_BODY_BYTES),
    ("GET", "/v1/sales/{sale}/sellers.csv", Heavy, SMALL_BODY_BYTES),
];

pub async fn admit(app: AppState, request: Request, next: Next) -> Result<Response, ApiError> {
    let outcome = run(&app, request, next).await;
    if matches!(outcome, Err(Rejection::Busy)) {
        app.metrics.refused_as_busy.inc();
    }
    Ok(outcome?)
}

async fn run(app: &App, request: Request, next: Next) -> Result<Response, Rejection> {
    let connection = Connection::of(&request);
    let matched = request.extensions().get::<MatchedPath>().cloned();
    let route = matched.as_ref().map_or("a page", MatchedPath::as_str);
    let method = if request.method() == Method::HEAD { Method::GET } else { request.method().clone() };
    let row = ROUTES.iter().find(|row| (row.0, row.1) == (method.as_str(), route));
    let unlisted = if matched.is_some() { Bulk } else { Quick };
    let (lane, most_body_bytes) = row.map_or((unlisted, SMALL_BODY_BYTES), |row| (row.2, row.3));
    let audience = audience(app, &request);

    let reply = app.lanes.run(Admission { route, lane, audience, most_body_bytes }, request, next).await?;
    // Whoever changed something must be told so, however short memory is.
    if method != Method::GET || reply.extensions().get::<Shared>().is_some() {
        return Ok(reply);
    }
    app.lanes.charge(audience, reply, &connection)
}

/// Anyone can get a bidder's or a client's token, so those count as the public.
fn audience(app: &App, request: &Request) -> Audience {
    let caller = request.extensions().get().cloned().or_else(|| extract::caller(request.headers(), app).ok());
    match caller {
        Some(Caller::Admin | Caller::Site | Caller::Clerk { .. } | Caller::Staff { .. }) => Audience::Staff,
        Some(Caller::Public | Caller::Bidder { .. } | Caller::Client { .. } | Caller::Room { .. }) | None => {
            Audience::Public
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_names_a_route() {
        let description = serde_json::json!(crate::routes::described().into_openapi());
        for (method, route, ..) in ROUTES.iter().filter(|row| row.1.starts_with("/v1")) {
            assert!(description["paths"][route][method.to_lowercase()].is_object(), "{method} {route}");
        }
    }
}
