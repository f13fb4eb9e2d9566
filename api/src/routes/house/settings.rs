//! The house's settings.

use axum::{Json, body::Body};
use gavel_proto::{
    Code, Refusal,
    house::{HouseCommand, Settings, SettingsPatch},
};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    app::AppState,
    appearance,
    error::ApiError,
    extract::{self, Path},
    permissions::Operation,
    photographs, terms,
    tokens::Caller,
};

const ONLY_FOR_THE_OFFICE: [&str; 5] =
    ["usual_terms", "approve_known_clients", "identity_thresholds", "seller_conditions", "seller_payment_days"];

#[derive(Serialize, utoipa::ToSchema)]
pub struct HouseReply {
    /// Some are only for the office.
    #[serde(flatten)]
    #[schema(value_type = Settings)]
    settings: Value,
    logo_url: Option<String>,
    sends_mail: bool,
    halted: bool,
    conditions_version: usize,
}

/// Show the house's name, conditions of sale and notices; its usual terms too for the office
#[utoipa::path(get, path = "/v1/house", responses((status = OK, body = HouseReply)))]
pub async fn show(app: AppState, caller: Caller) -> Result<Json<HouseReply>, ApiError> {
    let house = app.house().await?;
    let mut settings = json!(house.settings);
    settings["tax_name"] = house.settings.tax_name().into();
    if let Some(fields) = settings.as_object_mut().filter(|_| !caller.may_anywhere(Operation::SeeUsualTerms)) {
        fields.retain(|name, _| !ONLY_FOR_THE_OFFICE.contains(&name.as_str()));
    }
    Ok(Json(HouseReply {
        settings,
        logo_url: house.settings.logo().map(|logo| format!("/v1/photographs/{logo}/{logo}")),
        sends_mail: app.store.has_mail_server().await?,
        halted: app.store.is_halted().await?,
        conditions_version: house.conditions.len(),
    }))
}

/// Change the house's settings; an omitted field keeps its value (manager)
#[utoipa::path(put, path = "/v1/house", request_body = SettingsPatch, responses((status = OK, body = HouseReply)))]
pub async fn configure(app: AppState, caller: Caller, body: Body) -> Result<Json<HouseReply>, ApiError> {
    let mut patch: SettingsPatch = extract::json(body).await?;
    patch.check()?;
    appearance::check(&mut patch, &app.house().await?.settings)?;
    patch.usual_terms.iter().try_for_each(terms::check_usual)?;
    if let Some(logo) = patch.logo.as_ref().filter(|logo| !logo.is_empty())
        && *logo != app.house().await?.settings.logo
    {
        return Err(ApiError::invalid("logo: send the picture to /v1/house/logo"));
    }
    app.office().change_house(HouseCommand::Configure(patch.into()), &caller.actor()).await?;
    show(app, caller).await
}

/// Set the house's logo, for its pages and documents (manager)
#[utoipa::path(post, path = "/v1/house/logo", request_body(content_type = "image/*"), responses((status = OK, body = HouseReply)))]
pub async fn set_logo(app: AppState, caller: Caller, body: Body) -> Result<Json<HouseReply>, ApiError> {
    let logo = photographs::store(&app, photographs::process_logo(&app, body).await?).await?;
    let patch = SettingsPatch { logo: Some(logo.to_string()), ..SettingsPatch::default() };
    app.office().change_house(HouseCommand::Configure(patch.into()), &caller.actor()).await?;
    show(app, caller).await
}

/// Show one version of the conditions of sale
#[utoipa::path(get, path = "/v1/house/conditions/{version}", responses((status = OK, content_type = "application/json")))]
pub async fn conditions(app: AppState, Path(version): Path<usize>) -> Result<Json<Value>, ApiError> {
    let house = app.house().await?;
    let missing =
        || Refusal::not_found(Code::UnknownVersion, format!("the conditions of sale have no version {version}"));
    let text = version.checked_sub(1).and_then(|index| house.conditions.get(index)).ok_or_else(missing)?;
    Ok(Json(json!({ "version": version, "conditions": text })))
}
