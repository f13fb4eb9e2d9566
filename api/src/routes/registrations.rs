//! A member of the public asks to bid. They can do nothing until the office approves them.

use axum::{Json, body::Body, http::StatusCode};
use gavel_proto::{
    Refusal, SaleId,
    bidder::BidderPatch,
    catalogue::Edit,
    sale::{SaleCommand, SaleState},
};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    app::{App, AppState, Reach, unknown_sale},
    error::ApiError,
    extract::{self, Path},
    limits,
};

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

/// Ask to be registered, without a token
#[utoipa::path(post, path = "/v1/sales/{sale}/registrations", request_body = Application, responses((status = OK, body = Applicant)))]
pub async fn apply(app: AppState, Path(sale): Path<SaleId>, body: Body) -> Result<Json<Applicant>, ApiError> {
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
    let (state, applicants) = app.followed(&sale, |sale| (sale.view().state, sale.register().unapproved())).await?;
    match state {
        SaleState::Draft => return Err(unknown_sale(&sale).into()),
        SaleState::Ended => return Err(Refusal::conflict("sale_ended", "the sale has ended").into()),
        _ if applicants >= limits::APPLICANTS => {
            let message = "too many are waiting for approval; ask the house to register you";
            return Err(ApiError::new(StatusCode::FORBIDDEN, "registration_closed", message));
        }
        _ => admit(&app)?,
    }
    let token = app.keys.bidder_token(&sale, &patch.id, app.now());
    app.command(&sale, SaleCommand::Register { bidders: vec![patch], by_site: true }, Reach::EveryGateway).await?;
    Ok(Json(Applicant { token }))
}

fn admit(app: &App) -> Result<(), ApiError> {
    if app.registrations.is_zero() {
        return Err(ApiError::new(StatusCode::FORBIDDEN, "registration_closed", "ask the house to register you"));
    }
    if !app.registrations.take(app.now()) {
        let message = "many are registering; try again in a minute";
        return Err(ApiError::new(StatusCode::TOO_MANY_REQUESTS, "rate_limited", message));
    }
    Ok(())
}
