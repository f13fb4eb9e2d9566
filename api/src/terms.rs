//! Reads a sale's terms from a request, with the house's usual ones.

use axum::body::Body;
use gavel_proto::{
    house::{Settings, UsualTerms},
    socket::read_json,
    terms::{self, Terms},
};
use serde_json::json;

use crate::{app::App, error::ApiError, extract};

/// These belong to one sale.
const NEVER_USUAL: [&str; 6] = ["title", "video_url", "starts_at", "first_closes_at", "rehearsal", "house"];

/// Reads a sale's terms. Where they are silent on something that the house has set, a new sale takes the house's, and
/// any other keeps its own.
pub async fn read(app: &App, present: Option<&Terms>, body: Body) -> Result<Terms, ApiError> {
    let bytes = extract::bytes(body).await;
    let mut usual = usual_terms(&app.house().await?.settings);
    let Ok(mut given) = read_json::<UsualTerms>(&bytes) else { return extract::json(bytes.into()).await };
    usual.retain(|name, _| !given.contains_key(name));
    // A usual scale would otherwise count in place of the sale's own percentage.
    if given.contains_key("commission_percent") {
        usual.remove("commission");
    }
    let names_a_zone = given.contains_key("time_zone") || (present.is_none() && usual.contains_key("time_zone"));
    let keeps_stated_utc = usual.contains_key("time_zone") && present.is_some_and(|terms| terms.utc_is_stated);
    let mut terms: Terms = if usual.is_empty() {
        extract::json(bytes.into()).await?
    } else {
        let present = present.map(|terms| json!(terms));
        for (name, usual) in usual {
            let value = present.as_ref().map_or(usual, |terms| terms[&name].clone());
            given.insert(name, value);
        }
        read_json(json!(given).to_string().as_bytes())?
    };
    terms.utc_is_stated = terms.time_zone == "UTC" && (names_a_zone || keeps_stated_utc);
    Ok(terms)
}

pub fn check_usual(usual: &UsualTerms) -> Result<(), ApiError> {
    if let Some(name) = NEVER_USUAL.iter().find(|name| usual.contains_key(**name)) {
        return Err(ApiError::invalid(format!("usual_terms: {name} belongs to one sale")));
    }
    let mut terms = json!({ "title": "A sale", "currency": "GBP", "format": "timed" });
    usual.iter().for_each(|(name, value)| terms[name] = value.clone());
    read_json(terms.to_string().as_bytes())
        .and_then(|terms: Terms| terms.check())
        .map_err(|fault| ApiError::invalid(format!("usual_terms: {fault}")))
}

fn usual_terms(settings: &Settings) -> UsualTerms {
    let Settings { name, address, tax_id, payment_terms, mut usual_terms, .. } = settings.clone();
    let letterhead = terms::House { name, address, tax_id, payment_terms };
    if letterhead != terms::House::default() {
        usual_terms.insert("house".into(), json!(letterhead));
    }
    usual_terms
}
