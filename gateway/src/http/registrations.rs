//! A member of the public asks to bid. They can do nothing until the office approves them.

use std::sync::atomic::{AtomicU64, Ordering};

use axum::{Json, body::Body, http::StatusCode};
use gavel_proto::{
    Refusal, SaleId, Timestamp,
    bidder::BidderPatch,
    catalogue::Edit,
    sale::{SaleCommand, SaleState},
};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    ApiError, App,
    extract::{self, Path},
};
use crate::gateway::{Reach, unknown_sale};

const MINUTE_MS: u64 = 60_000;

/// How many requests to register a gateway takes.
pub struct Allowance {
    per_minute: u32,
    /// When the allowance will be whole again.
    rested_at: AtomicU64,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Application {
    name: String,
    email: String,
    phone: Option<String>,
    address: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Applicant {
    token: String,
}

impl Allowance {
    pub fn new(per_minute: u32) -> Self {
        Self { per_minute, rested_at: AtomicU64::new(0) }
    }

    fn take(&self, Timestamp(now): Timestamp) -> Result<(), ApiError> {
        let closed = || ApiError::new(StatusCode::FORBIDDEN, "registration_closed", "ask the house to register you");
        let gap_ms = MINUTE_MS.checked_div(self.per_minute.into()).ok_or_else(closed)?;
        let spend = |rested_at: u64| Some(rested_at.max(now) + gap_ms).filter(|&after| after <= now + MINUTE_MS);
        self.rested_at.fetch_update(Ordering::Relaxed, Ordering::Relaxed, spend).map(drop).map_err(|_| {
            ApiError::new(StatusCode::TOO_MANY_REQUESTS, "rate_limited", "many are registering; try again in a minute")
        })
    }
}

/// Ask to be registered, without a token
#[utoipa::path(post, path = "/v1/sales/{sale}/registrations", request_body = Application, responses((status = OK, body = Applicant)))]
pub async fn apply(gateway: App, Path(sale): Path<SaleId>, body: Body) -> Result<Json<Applicant>, ApiError> {
    let Application { name, email, phone, address } = extract::json(body).await?;
    // Always a new id: an email address is no proof of being the bidder who has it.
    let id = format!("web-{:016x}", rand::random::<u64>()).parse()?;
    let [email, phone, address] = [Some(email), phone, address].map(Edit::Set);
    let patch = BidderPatch {
        id,
        name: Some(name),
        email,
        phone,
        address,
        paddle: None,
        bid_limit: Edit::Keep,
        approved: Some(false),
    };
    patch.check()?;
    match gateway.followed(&sale, |sale| sale.view().state).await? {
        SaleState::Draft => return Err(unknown_sale(&sale).into()),
        SaleState::Ended => return Err(Refusal::conflict("sale_ended", "the sale has ended").into()),
        _ => gateway.registrations.take(gateway.now())?,
    }
    let token = gateway.keys.bidder_token(&sale, &patch.id, gateway.now());
    gateway.command(&sale, SaleCommand::Register { bidders: vec![patch], by_site: true }, Reach::EveryGateway).await?;
    Ok(Json(Applicant { token }))
}
