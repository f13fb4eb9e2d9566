//! Named staff.

use axum::{
    Json,
    body::Body,
    http::{HeaderMap, Uri},
};
use gavel_office::paging::Page;
use gavel_proto::{
    StaffId,
    house::{HouseCommand, StaffAction, StaffPatch, StaffRole},
};
use gavel_rules::house::Member;
use gavel_store::codes::{CODE_LIFE, Grant};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    app::AppState,
    error::ApiError,
    extract::{self, Path},
    openapi::StaffActionRequest,
    permissions::Operation,
    tokens::Caller,
};

#[derive(Serialize, ToSchema)]
pub struct StaffReply {
    id: StaffId,
    name: String,
    email: Option<String>,
    role: Option<StaffRole>,
}

#[derive(Default, Serialize, ToSchema)]
pub struct StaffCode {
    /// From `link`: it works once, for 15 minutes.
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<String>,
    /// The same as a link.
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct DeskToken {
    token: String,
}

impl StaffReply {
    fn new(id: &StaffId, member: &Member) -> Self {
        Self {
            id: id.clone(),
            name: member.details.name.clone(),
            email: member.details.email.clone(),
            role: member.role,
        }
    }
}

/// List the staff (manager)
#[utoipa::path(get, path = "/v1/staff", responses((status = OK, body = Page<StaffReply>)))]
pub async fn list(app: AppState) -> Result<Json<Page<StaffReply>>, ApiError> {
    let house = app.house().await?;
    let present = house.staff.iter().filter(|(_, member)| member.role.is_some());
    Ok(Json(Page { items: present.map(|(id, member)| StaffReply::new(id, member)).collect(), next: None }))
}

/// Add or amend staff; a new role or email signs them out (manager)
#[utoipa::path(post, path = "/v1/staff", request_body = Vec<StaffPatch>, responses((status = OK, body = Page<StaffReply>)))]
pub async fn put(app: AppState, caller: Caller, body: Body) -> Result<Json<Page<StaffReply>>, ApiError> {
    let patches: Vec<StaffPatch> = gavel_proto::socket::read_json(&extract::bytes(body).await)?;
    for patch in &patches {
        patch.check().map_err(|fault| ApiError::invalid(format!("{}: {fault}", patch.id)))?;
    }
    app.office().change_house(HouseCommand::PutStaff(patches), &caller.actor()).await?;
    list(app).await
}

/// Give a member of staff a code to sign in with, sign them out, or remove them (manager)
#[utoipa::path(post, path = "/v1/staff/{staff}/actions", request_body = StaffActionRequest, responses((status = OK, body = StaffCode)))]
pub async fn act(
    app: AppState,
    caller: Caller,
    Path(staff): Path<StaffId>,
    uri: Uri,
    headers: HeaderMap,
    body: Body,
) -> Result<Json<StaffCode>, ApiError> {
    let extract::ActionRequest { id, action, .. } = extract::action::<StaffAction>(body).await?;
    app.office()
        .change_house(HouseCommand::Act { id, staff: staff.clone(), action: action.clone() }, &caller.actor())
        .await?;
    if action != (StaffAction::Link {}) {
        return Ok(Json(StaffCode::default()));
    }
    let generation = app.house().await?.member(&staff)?.generation;
    let code = app.store.make_code(&Grant::Staff { id: staff, generation }, CODE_LIFE).await?;
    Ok(Json(StaffCode {
        url: Some(format!("{}/office#code={code}", crate::site::origin(&app, &uri, &headers))),
        code: Some(code),
    }))
}

/// Show who is signed in (staff)
#[utoipa::path(get, path = "/v1/staff/me", responses((status = OK, body = StaffReply)))]
pub async fn me(app: AppState, caller: Caller) -> Result<Json<StaffReply>, ApiError> {
    let Caller::Staff { id, .. } = &caller else { return Err(ApiError::nameless()) };
    Ok(Json(StaffReply::new(id, app.house().await?.member(id)?)))
}

/// Get a token for a socket, which takes no cookie. It can only clerk, and ends with the session (staff)
#[utoipa::path(post, path = "/v1/staff/me/desk", responses((status = OK, body = DeskToken)))]
pub async fn desk(app: AppState, caller: Caller) -> Result<Json<DeskToken>, ApiError> {
    caller.require_in(Operation::TakeTheDesk, None)?;
    let Caller::Staff { id, session, .. } = caller else { return Err(ApiError::nameless()) };
    Ok(Json(DeskToken { token: app.keys.session_token(id.as_str(), Some(StaffRole::Clerk), session) }))
}
