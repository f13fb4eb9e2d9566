//! Photographs of lots.

use std::sync::Arc;

use axum::{Extension, Json, body::Body, response::Response};
use gavel_office::{catalogue::photographs, lots};
use gavel_photographs::sizes::Size;
use gavel_proto::{Code, FileHash, LotKey, Refusal};
use gavel_server::Connection;
use serde::Deserialize;

use crate::{
    app::AppState,
    error::ApiError,
    extract::{Path, Query},
    gallery::{self, Placing, Stored},
    photographs::reply,
    tokens::Caller,
};

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Sizing {
    #[param(inline)]
    size: Option<StoredSize>,
}

#[derive(Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
enum StoredSize {
    Thumbnail,
}

/// Add a photograph to a lot (office)
#[utoipa::path(
    post,
    path = "/v1/sales/{sale}/lots/{lot}/photographs",
    params(Placing),
    request_body(content_type = "image/*"),
    responses((status = OK, body = Stored))
)]
pub async fn add(
    app: AppState,
    caller: Caller,
    Path(key): Path<LotKey>,
    Query(Placing { place }): Query<Placing>,
    body: Body,
) -> Result<Json<Stored>, ApiError> {
    lots::entry(&*app.fresh_sale(&key.sale).await?, &key.lot, caller.viewer(&key.sale))?;
    let stored = gallery::store(&app, body).await?;
    let _alone = app.uploads.placing.lock().await;
    photographs::place(app.office(), key, stored.url.clone(), place, &caller.actor()).await?;
    Ok(Json(stored))
}

/// Fetch a photograph
// The address holds the hashes of both files, so it can be cached for ever and needs no lookup.
#[utoipa::path(
    get,
    path = "/v1/photographs/{picture}/{thumbnail}",
    params(Sizing),
    responses((status = OK, content_type = "image/jpeg"))
)]
pub async fn show(
    app: AppState,
    Extension(connection): Extension<Arc<Connection>>,
    Path(files): Path<(FileHash, FileHash)>,
    Query(Sizing { size }): Query<Sizing>,
) -> Result<Response, ApiError> {
    reply(app.0, connection, files, if size.is_some() { Size::THUMBNAIL } else { Size::PICTURE }).await
}

/// Fetch a photograph to fit a screen, as 160, 480, 800, 1200 or 1600 with .webp or .jpg, whole as 2400.jpg, or for chats as preview.jpg
#[utoipa::path(
    get,
    path = "/v1/photographs/{picture}/{thumbnail}/{size}",
    responses((status = OK, content_type = "image/*"))
)]
pub async fn show_in_size(
    app: AppState,
    Extension(connection): Extension<Arc<Connection>>,
    Path((picture, thumbnail, size)): Path<(FileHash, FileHash, String)>,
) -> Result<Response, ApiError> {
    let size = size.parse().map_err(|sizes: String| Refusal::not_found(Code::UnknownPhotograph, sizes))?;
    reply(app.0, connection, (picture, thumbnail), size).await
}
