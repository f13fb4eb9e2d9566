//! Turns an upload into a picture and its thumbnail, and stores them.

use axum::{body::Body, http::StatusCode};
use gavel_photographs::{Photograph, UNPACKED_BYTES};
use gavel_proto::{Code, FileHash};
use gavel_runtime::threads::run_blocking;
use gavel_store::files::FileKind;
use tokio::sync::{Mutex, Semaphore};

use crate::{app::App, error::ApiError, extract};

pub struct Uploads {
    /// The bytes of pixels that may be unpacked at once. A camera's usual photographs run on every core, and two of the
    /// largest run alone.
    unpacking: Semaphore,
    /// Photographs join their lots one at a time, since each change to a catalogue overtakes any that is being planned.
    pub placing: Mutex<()>,
}

impl Default for Uploads {
    fn default() -> Self {
        Self { unpacking: Semaphore::new(2 * UNPACKED_BYTES as usize), placing: Mutex::default() }
    }
}

pub async fn process(app: &App, body: Body) -> Result<Photograph, ApiError> {
    unpack(app, body, gavel_photographs::process).await
}

pub async fn process_logo(app: &App, body: Body) -> Result<Vec<u8>, ApiError> {
    unpack(app, body, gavel_photographs::process_logo).await
}

async fn unpack<T: Send + 'static>(app: &App, body: Body, work: fn(&[u8]) -> Result<T, String>) -> Result<T, ApiError> {
    let upload = extract::bytes(body).await;
    let _room = app.uploads.unpacking.acquire_many(gavel_photographs::unpacked_bytes(&upload) as u32).await;
    run_blocking(move || work(&upload))
        .await
        .map_err(|fault| ApiError::invalid(format!("the photograph cannot be read: {fault}")))
}

pub async fn store(app: &App, file: Vec<u8>) -> Result<FileHash, ApiError> {
    let unwritable =
        |error| ApiError::new(StatusCode::INTERNAL_SERVER_ERROR, Code::FileUnwritable, format!("--files: {error}"));
    app.files.put(FileKind::Photograph, file).await.map_err(unwritable)
}
