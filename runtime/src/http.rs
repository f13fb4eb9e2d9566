//! Listening, and serving HTTP with the timeouts and bounds that `axum::serve` lacks.

use std::{io, net::SocketAddr, sync::Arc, time::Duration};

use axum::{
    body::HttpBody,
    extract::Request,
    http::{HeaderValue, header},
    middleware::Next,
    response::Response,
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    net::{TcpListener, TcpSocket, TcpStream},
    sync::Semaphore,
};

/// Room for every bidder to reconnect at once. The kernel lowers it to `net.core.somaxconn`.
const BACKLOG: u32 = 16_384;
/// Also how long a connection may stay idle between requests.
pub const HEADER_TIMEOUT: Duration = Duration::from_secs(20);
pub const LARGEST_HEADER_BYTES: usize = 32 << 10;

pub fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// The next connection, and its peer. A failure, such as running out of files, is logged and waited out.
pub async fn accept(listener: &TcpListener) -> (TcpStream, SocketAddr) {
    loop {
        match listener.accept().await.and_then(|accepted| accepted.0.set_nodelay(true).map(|()| accepted)) {
            Ok(accepted) => return accepted,
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

/// Serves an operations port until dropped. Past `most_connections`, new ones wait in the backlog.
pub async fn serve(listener: TcpListener, routes: axum::Router, most_connections: usize) {
    let places = Arc::new(Semaphore::new(most_connections));
    while let Ok(place) = places.clone().acquire_owned().await {
        let stream = TokioIo::new(accept(&listener).await.0);
        let connection = hyper::server::conn::http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(HEADER_TIMEOUT)
            .max_buf_size(LARGEST_HEADER_BYTES)
            .serve_connection(stream, TowerToHyperService::new(routes.clone()));
        tokio::spawn(async move {
            if let Err(error) = connection.await {
                tracing::debug!(%error, "a connection failed");
            }
            drop(place);
        });
    }
}

/// A refusal may leave the body unread, and hyper then closes the connection unannounced, under the client's next request.
pub async fn close_after_a_refused_body(request: Request, next: Next) -> Response {
    let has_body = !request.body().is_end_stream();
    let mut response = next.run(request).await;
    if has_body && response.status().as_u16() >= 400 {
        response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
    }
    response
}
