//! The web pages, which are part of the binary.

use axum::{
    http::{Method, StatusCode, Uri, header},
    response::{IntoResponse, Response},
};

use super::ApiError;

/// Nothing inline and nothing from another host, so that no user's text can run as code.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; \
                      base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

#[derive(rust_embed::Embed)]
#[folder = "pages"]
struct Pages;

/// `pages/NAME.html` is at `/NAME`, and every file at `/pages/FILE`.
pub async fn serve(method: Method, uri: Uri) -> Result<Response, ApiError> {
    let file = match uri.path().strip_prefix("/pages/") {
        Some(name) => Pages::get(name),
        None if uri.path() == "/" => Pages::get("index.html"),
        None => Pages::get(&format!("{}.html", uri.path().trim_start_matches('/'))),
    };
    let file = file.filter(|_| matches!(method, Method::GET | Method::HEAD)).ok_or_else(|| {
        ApiError::new(StatusCode::NOT_FOUND, "unknown_route", format!("there is no route {method} {}", uri.path()))
    })?;
    let headers = [
        (header::CONTENT_TYPE, file.metadata.mimetype()),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::REFERRER_POLICY, "no-referrer"),
    ];
    Ok((headers, file.data.clone()).into_response())
}
