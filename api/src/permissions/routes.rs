//! Who may call each route. One that has no row is refused to everyone.

use super::{
    Restricted,
    actions::ABSENTEE_BIDS,
    who::{
        ACCOUNTS, MANAGER, OFFICE, STAFF,
        Who::{self, *},
    },
};

#[rustfmt::skip]
pub(super) const ROUTES: &[(&str, &str, &[Who])] = &[
    ("GET", "/healthz", &[Anyone]),
    ("GET", "/readyz", &[Anyone]),
    ("GET", "/openapi.json", &[Anyone]),
    ("GET", "/", &[Anyone]),
    ("GET", "/sales/{sale}", &[Anyone]),
    ("GET", "/sales/{sale}/lots/{lot}", &[Anyone]),
    ("GET", "/house.css", &[Anyone]),
    ("GET", "/robots.txt", &[Anyone]),
    ("GET", "/sitemap.xml", &[Anyone]),
    ("POST", "/v1/bank/matches", OFFICE),
    ("POST", "/v1/bank/payments", OFFICE),
    ("GET", "/v1/changes", MANAGER),
    ("GET", "/v1/clients", ACCOUNTS),
    ("POST", "/v1/clients", OFFICE),
    ("GET", "/v1/clients/{client}", ACCOUNTS),
    ("POST", "/v1/clients/{client}/actions", OFFICE),
    ("GET", "/v1/clients/{client}/account", ACCOUNTS),
    ("PUT", "/v1/clients/{client}/bank", MANAGER),
    ("GET", "/v1/clients/{client}/counter", ACCOUNTS),
    ("GET", "/v1/clients/{client}/receipt", ACCOUNTS),
    ("GET", "/v1/clients/{client}/release-note", ACCOUNTS),
    ("GET", "/v1/cluster", OFFICE),
    ("POST", "/v1/cluster/clock", MANAGER),
    ("POST", "/v1/consignments", OFFICE),
    ("GET", "/v1/consignments/{consignment}", OFFICE),
    ("POST", "/v1/consignments/{consignment}/actions", OFFICE),
    ("GET", "/v1/consignments/{consignment}/receipt", OFFICE),
    ("GET", "/v1/enquiries", OFFICE),
    ("POST", "/v1/enquiries", &[Anyone]),
    ("POST", "/v1/enquiries/{enquiry}/actions", OFFICE),
    ("GET", "/v1/enquiries/{enquiry}/photographs/{number}", OFFICE),
    ("GET", "/v1/house", &[Anyone]),
    ("PUT", "/v1/house", MANAGER),
    ("GET", "/v1/house/conditions/{version}", &[Anyone]),
    ("POST", "/v1/house/logo", MANAGER),
    ("POST", "/v1/invitations", OFFICE),
    ("GET", "/v1/invoices.pdf", ACCOUNTS),
    ("GET", "/v1/invoices/{number}/pdf", &[Manager, Office, Bookkeeper, Bidder, Client]),
    ("GET", "/v1/items", OFFICE),
    ("POST", "/v1/items", OFFICE),
    ("POST", "/v1/items/actions", OFFICE),
    ("POST", "/v1/items/papers", OFFICE),
    ("GET", "/v1/items/{item}", OFFICE),
    ("PUT", "/v1/items/{item}", OFFICE),
    ("POST", "/v1/items/{item}/photographs", OFFICE),
    ("GET", "/v1/journal.csv", ACCOUNTS),
    ("GET", "/v1/journal.ledger", ACCOUNTS),
    ("GET", "/v1/lots", &[Anyone]),
    ("GET", "/v1/mail", OFFICE),
    ("POST", "/v1/mail/actions", OFFICE),
    ("GET", "/v1/me", &[Client]),
    ("PUT", "/v1/me", &[Client]),
    ("GET", "/v1/me/account", &[Client]),
    ("GET", "/v1/me/export", &[Client]),
    ("GET", "/v1/me/items", &[Client]),
    ("POST", "/v1/me/sign-out", &[Client]),
    ("GET", "/v1/me/watched", &[Client]),
    ("POST", "/v1/me/watched", &[Client]),
    ("GET", "/v1/photographs/{picture}/{thumbnail}", &[Anyone]),
    ("GET", "/v1/photographs/{picture}/{thumbnail}/{size}", &[Anyone]),
    ("POST", "/v1/previews", OFFICE),
    ("GET", "/v1/recovery", OFFICE),
    ("POST", "/v1/recovery/actions", MANAGER),
    ("POST", "/v1/reminders", OFFICE),
    ("GET", "/v1/reports/{report}", ACCOUNTS),
    ("GET", "/v1/sales", &[Anyone]),
    ("GET", "/v1/sales/{sale}", &[Anyone]),
    ("PUT", "/v1/sales/{sale}", OFFICE),
    ("POST", "/v1/sales/{sale}/absentee-bids", ABSENTEE_BIDS),
    ("POST", "/v1/sales/{sale}/actions", STAFF),
    ("POST", "/v1/sales/{sale}/archive", MANAGER),
    ("GET", "/v1/sales/{sale}/audit", OFFICE),
    ("GET", "/v1/sales/{sale}/bidders", ACCOUNTS),
    ("POST", "/v1/sales/{sale}/bidders", &[Manager, Office, Site]),
    ("GET", "/v1/sales/{sale}/bidders.csv", OFFICE),
    ("GET", "/v1/sales/{sale}/book", OFFICE),
    ("GET", "/v1/sales/{sale}/catalogue.csv", OFFICE),
    ("GET", "/v1/sales/{sale}/catalogue", &[Anyone]),
    ("GET", "/v1/sales/{sale}/catalogue/{part}", &[Anyone]),
    ("POST", "/v1/sales/{sale}/clerks", OFFICE),
    ("GET", "/v1/sales/{sale}/clerks", OFFICE),
    ("POST", "/v1/sales/{sale}/clerks/{link}/actions", OFFICE),
    ("POST", "/v1/sales/{sale}/conditions", &[Bidder]),
    ("GET", "/v1/sales/{sale}/documents", ACCOUNTS),
    ("GET", "/v1/sales/{sale}/invoices", &[Manager, Office, Bookkeeper, Bidder]),
    ("GET", "/v1/sales/{sale}/invoices.csv", ACCOUNTS),
    ("POST", "/v1/sales/{sale}/links", OFFICE),
    ("GET", "/v1/sales/{sale}/room-link", OFFICE),
    ("GET", "/v1/sales/{sale}/lots", &[Anyone]),
    ("POST", "/v1/sales/{sale}/lots", OFFICE),
    ("GET", "/v1/sales/{sale}/lots/{lot}", &[Anyone]),
    ("POST", "/v1/sales/{sale}/lots/{lot}/actions", STAFF),
    ("GET", "/v1/sales/{sale}/lots/{lot}/audit", STAFF),
    ("GET", "/v1/sales/{sale}/lots/{lot}/bids", STAFF),
    ("POST", "/v1/sales/{sale}/lots/{lot}/bids", &[Bidder]),
    ("GET", "/v1/sales/{sale}/lots/{lot}/correction", OFFICE),
    ("POST", "/v1/sales/{sale}/lots/{lot}/photographs", OFFICE),
    ("GET", "/v1/sales/{sale}/me", &[Bidder]),
    ("POST", "/v1/sales/{sale}/open", OFFICE),
    ("GET", "/v1/sales/{sale}/paddle", &[Client]),
    ("POST", "/v1/sales/{sale}/paddle", &[Client]),
    ("GET", "/v1/sales/{sale}/payouts.csv", MANAGER),
    ("POST", "/v1/sales/{sale}/registrations", &[Anyone]),
    ("POST", "/v1/sales/{sale}/reoffers", OFFICE),
    ("GET", "/v1/sales/{sale}/results.csv", ACCOUNTS),
    ("GET", "/v1/sales/{sale}/review", OFFICE),
    ("GET", "/v1/sales/{sale}/sellers.csv", ACCOUNTS),
    ("GET", "/v1/sales/{sale}/sellers/{seller}/receipt", ACCOUNTS),
    ("GET", "/v1/sales/{sale}/settlement", ACCOUNTS),
    ("GET", "/v1/sales/{sale}/ws", &[Anyone]),
    ("GET", "/v1/search", ACCOUNTS),
    ("POST", "/v1/sessions", &[Anyone]),
    ("POST", "/v1/sign-in", &[Anyone]),
    ("GET", "/v1/staff", MANAGER),
    ("POST", "/v1/staff", MANAGER),
    ("GET", "/v1/staff/me", &[Named]),
    ("POST", "/v1/staff/me/desk", &[Named]),
    ("POST", "/v1/staff/me/sign-out", &[Named]),
    ("POST", "/v1/staff/{staff}/actions", MANAGER),
    ("GET", "/v1/stock", OFFICE),
    ("GET", "/v1/today", ACCOUNTS),
    ("GET", "/v1/warnings", MANAGER),
    ("GET", "/v1/webhooks", MANAGER),
    ("GET", "/v1/webhooks/{webhook}", MANAGER),
    ("PUT", "/v1/webhooks/{webhook}", MANAGER),
    ("POST", "/v1/webhooks/{webhook}/actions", MANAGER),
];

/// A method and a route's pattern.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Route<'a>(pub &'a str, pub &'a str);

impl Restricted for Route<'_> {
    fn allowed(&self) -> &'static [Who] {
        ROUTES.iter().find(|(method, pattern, _)| Route(method, pattern) == *self).map_or(&[], |(.., who)| who)
    }
}

/// For `/openapi.json`.
pub fn who_may(method: &str, pattern: &str) -> Vec<String> {
    Route(method, pattern).allowed().iter().map(|who| who.name()).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use axum::http::StatusCode;

    use super::*;
    use crate::tokens::Caller;

    #[test]
    fn a_route_that_has_no_row_is_refused_to_everyone() {
        let clerk = Caller::Clerk { sale: "evening".parse().unwrap(), name: "Ann".into() };
        for caller in [Caller::Admin, Caller::Site, Caller::Public, clerk] {
            assert_eq!(caller.require_in(Route("GET", "/v1/new"), None).unwrap_err().status, StatusCode::FORBIDDEN);
        }
    }

    #[test]
    fn every_route_of_the_api_has_one_row_and_every_row_a_route() {
        let description = serde_json::json!(crate::routes::described().into_openapi());
        let mut described = BTreeSet::new();
        for (pattern, methods) in description["paths"].as_object().unwrap() {
            for method in methods.as_object().unwrap().keys() {
                described.insert(format!("{} {pattern}", method.to_uppercase()));
            }
        }
        for (method, pattern, _) in ROUTES.iter().filter(|row| row.1.starts_with("/v1/")) {
            assert!(
                described.remove(&format!("{method} {pattern}")),
                "{method} {pattern} is no route, or has two rows"
            );
        }
        assert!(described.is_empty(), "these have no row: {described:?}");
    }
}
