//! Photographs of lots.

use std::{fs::File, os::unix::fs::FileExt};

use axum::{
    Extension, Json,
    body::Body,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use futures_util::{StreamExt, stream};
use gavel_proto::{FileHash, LotKey, Refusal, catalogue::EntryPatch};
use gavel_store::files::FileKind;
use serde::{Deserialize, Serialize};

use super::{catalogue, lots};
use crate::{
    app::AppState,
    error::ApiError,
    extract::{self, Path, Query},
    limits::CHUNK_BYTES,
    server::{budget::Streamed, threads::run_blocking},
    tokens::Caller,
    upload::Source,
};

#[derive(Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Placing {
    /// Counted from 1. It replaces the picture there; past the last, it is added. One that the lot has already moves there.
    #[param(value_type = Option<usize>, minimum = 1)]
    place: Option<std::num::NonZeroUsize>,
}

#[derive(Serialize, utoipa::ToSchema)]
pub struct Stored {
    url: String,
}

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Sizing {
    #[param(inline)]
    size: Option<Size>,
}

#[derive(Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
enum Size {
    Thumbnail,
}

/// Add a photograph to a lot (admin)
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
    app.sale(&key.sale, |sale| lots::entry(sale, &key.lot, &caller)).await??;
    let (bytes, files) = (extract::bytes(body).await, app.files.clone());
    let url = run_blocking(move || {
        let photograph = gavel_photographs::process(&bytes).map_err(|error| {
            ApiError::invalid(format!(
                "the photograph cannot be read ({error}); send a JPEG, PNG or WebP of up to 100 megapixels"
            ))
        })?;
        let [picture, thumbnail] =
            [photograph.picture, photograph.thumbnail].map(|jpeg| files.put(FileKind::Photograph, &jpeg));
        let unstored =
            |error| ApiError::new(StatusCode::INTERNAL_SERVER_ERROR, "file_unwritable", format!("--files: {error}"));
        Ok::<_, ApiError>(format!("/v1/photographs/{}/{}", picture.map_err(unstored)?, thumbnail.map_err(unstored)?))
    });
    let url = url.await?;

    let (lot, added) = (key.lot, url.clone());
    let patch = move |catalogue: &gavel_rules::sale::Catalogue| {
        let mut images = catalogue.get(&lot).map(|entry| entry.images.clone()).unwrap_or_default();
        match (images.iter().position(|image| *image == added), place.map(|place| place.get() - 1)) {
            (Some(_), None) => {}
            (Some(from), Some(to)) => {
                let moved = images.remove(from);
                images.insert(to.min(images.len()), moved);
            }
            (None, Some(to)) if to < images.len() => images[to].clone_from(&added),
            (None, _) => images.push(added.clone()),
        }
        vec![EntryPatch { images: Some(images), ..EntryPatch::of(lot.clone()) }]
    };
    catalogue::change(&app, &key.sale, patch, &Source::default(), false).await?;
    Ok(Json(Stored { url }))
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
    Path((picture, thumbnail)): Path<(FileHash, FileHash)>,
    Query(Sizing { size }): Query<Sizing>,
) -> Result<Response, ApiError> {
    let path = app.files.path(FileKind::Photograph, &if size.is_some() { thumbnail } else { picture });
    let file = tokio::fs::metadata(&path).await;
    let length = file.map_err(|_| Refusal::not_found("unknown_photograph", "there is no such photograph"))?.len();
    // The file is opened for each chunk, so that a slow reader holds neither the picture nor a descriptor.
    let chunks = stream::iter((0..length).step_by(CHUNK_BYTES)).then(move |offset| {
        let path = path.clone();
        run_blocking(move || {
            let mut chunk = vec![0; CHUNK_BYTES.min((length - offset) as usize)];
            File::open(path)?.read_exact_at(&mut chunk, offset).map(|()| chunk)
        })
    });
    let headers =
        [(header::CONTENT_TYPE, "image/jpeg"), (header::CACHE_CONTROL, "public, max-age=31536000, immutable")];
    let held = Extension(Streamed((2 * CHUNK_BYTES).min(length as usize)));
    Ok((headers, [(header::CONTENT_LENGTH, length)], held, Body::from_stream(chunks)).into_response())
}
