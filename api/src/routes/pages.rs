//! The web pages.

use axum::{
    http::{Method, StatusCode, Uri, header},
    response::{IntoResponse, Response},
};

use crate::{app::AppState, error::ApiError};

pub async fn serve(app: AppState, method: Method, uri: Uri) -> Result<Response, ApiError> {
    let (pages, path) = (app.pages.clone(), uri.path().to_owned());
    let file = app.run_blocking(move || pages.find(&path)).await;
    let file = file.filter(|_| matches!(method, Method::GET | Method::HEAD)).ok_or_else(|| {
        ApiError::new(StatusCode::NOT_FOUND, "unknown_route", format!("there is no route {method} {}", uri.path()))
    })?;
    let headers = [
        (header::CONTENT_TYPE, file.content_type),
        (header::CONTENT_SECURITY_POLICY, gavel_web::CONTENT_SECURITY_POLICY),
        (header::REFERRER_POLICY, "no-referrer"),
    ];
    Ok((headers, file.contents).into_response())
}
