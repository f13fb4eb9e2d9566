//! Serves a photograph in any of its sizes. A size is made when it is first asked for, and then kept among the files.

use std::{io, sync::Arc};

use axum::{
    Extension,
    body::{Body, Bytes},
    http::header,
    response::{IntoResponse, Response},
};
use futures_util::{StreamExt, stream};
use gavel_office::Error;
use gavel_photographs::sizes::Size;
use gavel_proto::{Code, FileHash, Refusal};
use gavel_runtime::threads::run_blocking;
use gavel_server::{
    Connection,
    budget::Streamed,
    limits::{PACED_CHUNK_BYTES, UNSENT_BYTES},
};
use gavel_store::files::{FileKind, is_away};
use quick_cache::{Weighter, sync::Cache};

use crate::{app::App, error::ApiError, limits::HOT_PHOTOGRAPH_BYTES};

/// Only a guess, by which the cache divides its room.
const USUAL_BYTES: u64 = 200 << 10;

/// The stored file, and the size that is wanted of it.
type Key = (FileHash, Size);

/// However many ask for a file at once, it is read or made once.
pub struct HotFiles(Cache<Key, Bytes, ByLength>);

#[derive(Clone)]
struct ByLength;

impl Default for HotFiles {
    fn default() -> Self {
        Self(Cache::with_weighter((HOT_PHOTOGRAPH_BYTES / USUAL_BYTES) as usize, HOT_PHOTOGRAPH_BYTES, ByLength))
    }
}

impl Weighter<Key, Bytes> for ByLength {
    fn weight(&self, _: &Key, file: &Bytes) -> u64 {
        file.len() as u64
    }
}

pub async fn reply(
    app: Arc<App>,
    connection: Arc<Connection>,
    (picture, thumbnail): (FileHash, FileHash),
    size: Size,
) -> Result<Response, ApiError> {
    let key = (if size.is_from_thumbnail() { thumbnail } else { picture }, size);
    let length = hot_file(&app, &key).await?.len();
    // Each chunk is looked up and copied by itself, so that a slow reader keeps no file in memory.
    let chunks = stream::iter((0..length).step_by(PACED_CHUNK_BYTES)).then(move |offset| {
        let app = app.clone();
        let connection = connection.clone();
        let key = key.clone();
        async move {
            let end = length.min(offset + PACED_CHUNK_BYTES);
            app.pacer.admit(end - offset, &connection).await;
            let file = hot_file(&app, &key).await.ok().filter(|file| file.len() == length);
            file.map(|file| Bytes::copy_from_slice(&file[offset..end])).ok_or("the photograph can no longer be read")
        }
    });
    let headers =
        [(header::CONTENT_TYPE, size.content_type()), (header::CACHE_CONTROL, "public, max-age=31536000, immutable")];
    let held = Extension(Streamed(length.min(UNSENT_BYTES)));
    Ok((headers, [(header::CONTENT_LENGTH, length)], held, Body::from_stream(chunks)).into_response())
}

async fn hot_file(app: &App, key: &Key) -> Result<Bytes, ApiError> {
    let fetching = async { Box::pin(fetch(app, &key.0, key.1)).await.map(|file| file.into_boxed_slice().into()) };
    app.hot_photographs.0.get_or_insert_async(key, fetching).await
}

async fn fetch(app: &App, stored: &FileHash, size: Size) -> Result<Vec<u8>, ApiError> {
    let original = async || app.files.get(FileKind::Photograph, stored).await.map_err(unreadable);
    if size.is_stored() {
        let file = original().await?;
        if size.is_met_by(&file) {
            return Ok(file);
        }
    }
    let name = size.to_string();
    if let Ok(resized) = app.files.get_resized(stored, &name).await {
        return Ok(resized);
    }
    let core = app.lanes.public_core().await?;
    let original = original().await?;
    // The work goes on if its client leaves, so the core goes with it.
    let (resized, core) = run_blocking(move || (size.make_from(&original), core)).await;
    drop(core);
    let resized = resized.map_err(|error| unreadable(io::Error::other(error)))?;
    if let Err(error) = app.files.put_resized(stored, &name, resized.clone()).await {
        tracing::warn!(%error, "cannot keep a photograph's smaller size; it will be made again");
    }
    Ok(resized)
}

fn unreadable(error: io::Error) -> ApiError {
    if is_away(&error) {
        Error::unreadable("the photograph", &error).into()
    } else {
        Refusal::not_found(Code::UnknownPhotograph, "there is no such photograph").into()
    }
}
