//! The routes for enquiries.

use std::sync::Arc;

use axum::{
    Extension, Json,
    body::Body,
    http::header,
    response::{IntoResponse, Response},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use gavel_office::{
    enquiries::{self, EnquiryReply, EnquiryState, NewEnquiry},
    paging::{Page, Paging},
};
use gavel_photographs::sizes::Size;
use gavel_runtime::threads::run_blocking;
use gavel_server::addresses::Visitor;
use gavel_words::{Words, say};
use serde::{Deserialize, Serialize};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{
    app::{App, AppState},
    error::ApiError,
    extract::{self, Path, Query},
    openapi::EnquiryActionRequest,
    photographs,
    tokens::Caller,
};

/// Enough to judge an object by, and small enough for every backup to hold.
const KEPT_SIZE: &str = "1200.jpg";

#[derive(Serialize, utoipa::ToSchema)]
struct EnquiryNamed {
    enquiry: String,
}

#[derive(Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Filter {
    #[param(inline)]
    state: Option<EnquiryState>,
    after: Option<String>,
    limit: Option<usize>,
}

pub fn routes() -> OpenApiRouter<Arc<App>> {
    OpenApiRouter::new().routes(routes!(list, add)).routes(routes!(photograph)).routes(routes!(act))
}

/// Ask for a condition report or a valuation
#[utoipa::path(post, path = "/v1/enquiries", request_body = NewEnquiry, responses((status = OK, body = EnquiryNamed)))]
async fn add(
    app: AppState,
    Extension(visitor): Extension<Visitor>,
    body: Body,
) -> Result<Json<EnquiryNamed>, ApiError> {
    // The address's own allowance comes first, so that one address cannot use up everyone's.
    app.enquirers.admit_sign_in(visitor, app.now()).map_err(|_| many_are_enquiring())?;
    if !app.enquiries.take(app.now()) {
        return Err(many_are_enquiring());
    }
    let new: NewEnquiry = extract::json(body).await?;
    let enquiry = enquiries::admit(app.office(), &new).await?;
    let mut jpegs = Vec::new();
    for encoded in &new.photographs {
        jpegs.push(to_keep(&app, encoded).await?);
    }
    enquiries::add(app.office(), &enquiry, jpegs).await?;
    Ok(Json(EnquiryNamed { enquiry: enquiry.id }))
}

/// List the enquiries, the latest first (office)
#[utoipa::path(get, path = "/v1/enquiries", params(Filter), responses((status = OK, body = Page<EnquiryReply>)))]
async fn list(
    app: AppState,
    Query(Filter { state, after, limit }): Query<Filter>,
) -> Result<Json<Page<EnquiryReply>>, ApiError> {
    Ok(Json(enquiries::list(app.office(), state, &Paging { after, limit }).await?))
}

/// Fetch one of an enquiry's photographs, counted from 1 (office)
#[utoipa::path(get, path = "/v1/enquiries/{enquiry}/photographs/{number}", responses((status = OK, content_type = "image/jpeg")))]
async fn photograph(app: AppState, Path((id, number)): Path<(String, usize)>) -> Result<Response, ApiError> {
    Ok(([(header::CONTENT_TYPE, "image/jpeg")], enquiries::photograph(app.office(), &id, number).await?)
        .into_response())
}

/// Answer an enquiry by email, or delete it (office)
#[utoipa::path(post, path = "/v1/enquiries/{enquiry}/actions", request_body = EnquiryActionRequest, responses((status = OK, body = EnquiryNamed)))]
async fn act(
    app: AppState,
    caller: Caller,
    Path(id): Path<String>,
    body: Body,
) -> Result<Json<EnquiryNamed>, ApiError> {
    enquiries::act(app.office(), &id, extract::action(body).await?.action, &caller.actor()).await?;
    Ok(Json(EnquiryNamed { enquiry: id }))
}

async fn to_keep(app: &App, encoded: &str) -> Result<Vec<u8>, ApiError> {
    let upload = BASE64_STANDARD.decode(encoded).map_err(|_| ApiError::invalid("photographs: give each in base64"))?;
    let photograph = photographs::process(app, upload.into()).await?;
    let size: Size = KEPT_SIZE.parse().expect("it is one of the sizes");
    let resizing = run_blocking(move || size.make_from(&photograph.picture));
    resizing.await.map_err(|fault| ApiError::invalid(format!("the photograph cannot be read: {fault}")))
}

fn many_are_enquiring() -> ApiError {
    ApiError::rate_limited(say!(Words::english(), refusal_many_are_enquiring))
}
