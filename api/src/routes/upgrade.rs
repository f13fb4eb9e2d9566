//! The WebSocket handshake. The bare TCP stream goes to the hub, so no task and no HTTP buffer stays behind.

use axum::{body::Body, extract::Request, http::StatusCode, response::Response};
use gavel_gateway::{limits, websocket};
use gavel_proto::SaleId;
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;

use crate::{app::AppState, error::ApiError, extract::Path};

/// Open the sale's WebSocket
// A browser cannot see why a handshake failed, so an unknown sale is refused on the socket, by its close code.
#[utoipa::path(get, path = "/v1/sales/{sale}/ws", responses((status = SWITCHING_PROTOCOLS)))]
pub async fn upgrade(app: AppState, Path(sale): Path<SaleId>, mut request: Request) -> Result<Response, ApiError> {
    let response = create_response_with_body(&request, Body::empty)
        .map_err(|error| ApiError::invalid(format!("this route takes a WebSocket: {error}")))?;
    if app.hub().sockets() >= limits::sockets() {
        return Err(ApiError::unavailable("this gateway holds as many sockets as its open-file limit allows"));
    }
    let is_unknown = app.followed(&sale, |_| ()).await.is_err_and(|error| error.status == StatusCode::NOT_FOUND);
    let upgrading = hyper::upgrade::on(&mut request);
    tokio::spawn(async move {
        let Some(parts) = upgrading.await.ok().and_then(|it| it.downcast::<TokioIo<TcpStream>>().ok()) else { return };
        let stream = websocket(parts.io.into_inner(), parts.read_buf.to_vec()).await;
        app.with_hub(|hub| hub.admit(sale, stream, is_unknown));
    });
    Ok(response)
}
