//! The office's home, and its one search.

use axum::Json;
use gavel_office::{
    house::{
        search::{self, SearchHit},
        today::{self, Today},
    },
    paging::Page,
};
use serde::Deserialize;

use crate::{app::AppState, error::ApiError, extract::Query, permissions::Operation, tokens::Caller};

#[derive(Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Sought {
    q: String,
}

/// Show the coming sales, and the work that waits (office, bookkeeper)
#[utoipa::path(get, path = "/v1/today", responses((status = OK, body = Today)))]
pub async fn show(app: AppState, caller: Caller) -> Result<Json<Today>, ApiError> {
    Ok(Json(today::show(app.office(), caller.may_anywhere(Operation::SeeSecrets)).await?))
}

/// Find any client, paddle, lot, item, document or sale (office, bookkeeper)
#[utoipa::path(get, path = "/v1/search", params(Sought), responses((status = OK, body = Page<SearchHit>)))]
pub async fn find(
    app: AppState,
    caller: Caller,
    Query(Sought { q }): Query<Sought>,
) -> Result<Json<Page<SearchHit>>, ApiError> {
    let items = search::find(app.office(), &q, caller.may_anywhere(Operation::SeeSecrets)).await?;
    Ok(Json(Page { items, next: None }))
}
