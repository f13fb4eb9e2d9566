//! Bounds the memory of bodies that are still arriving, and of replies that are not yet read.

use std::{sync::Arc, time::Duration};

use axum::{
    body::{Body, Bytes, HttpBody},
    http::StatusCode,
    response::Response,
};
use futures_util::StreamExt;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::{sleep, timeout},
};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::{error::ApiError, limits};

pub struct Budget {
    most_bytes: usize,
    left: Arc<Semaphore>,
    time_to_read: Duration,
}

/// Gives its bytes back to the budget when the last of it has been used or written.
struct Charged<T> {
    bytes: T,
    _charge: OwnedSemaphorePermit,
    _stops_the_timer: Option<DropGuard>,
}

impl Budget {
    pub fn new(most_bytes: usize, time_to_read: Duration) -> Self {
        Self { most_bytes, left: Arc::new(Semaphore::new(most_bytes)), time_to_read }
    }

    /// Charges bytes as they arrive, so that a stalled upload holds only what it has sent.
    pub async fn receive(&self, body: Body, most_bytes: usize) -> Result<Body, ApiError> {
        let too_large = || ApiError::too_large(format!("the body may have {most_bytes} bytes, and must arrive whole"));
        if body.is_end_stream() {
            return Ok(body);
        } else if body.size_hint().lower() > most_bytes as u64 {
            return Err(too_large());
        }
        let reading = async {
            let (mut chunks, mut bytes, mut charge) = (body.into_data_stream(), Vec::new(), self.charge(0)?);
            while let Some(chunk) = chunks.next().await {
                let chunk = chunk.ok().filter(|chunk| bytes.len() + chunk.len() <= most_bytes).ok_or_else(too_large)?;
                bytes.extend_from_slice(&chunk);
                charge.merge(self.charge(bytes.len().saturating_sub(limits::FREE_BYTES + charge.num_permits()))?);
            }
            Ok(Bytes::from_owner(Charged { bytes, _charge: charge, _stops_the_timer: None }).into())
        };
        let too_slow = |_| ApiError::new(StatusCode::REQUEST_TIMEOUT, "timeout", "the body came too slowly");
        timeout(limits::BODY_TIMEOUT, reading).await.map_err(too_slow)?
    }

    /// `closing` is cancelled if the client leaves the reply unread for too long.
    pub async fn send(&self, reply: Response, closing: CancellationToken) -> Result<Response, ApiError> {
        let length = reply.body().size_hint().lower() as usize;
        if length <= limits::FREE_BYTES {
            return Ok(reply);
        }
        let (charge, (head, body)) = (self.charge(length.min(self.most_bytes / 2))?, reply.into_parts());
        let bytes = axum::body::to_bytes(body, usize::MAX).await.expect("handlers reply from memory");
        let (written, time_to_read) = (CancellationToken::new(), self.time_to_read);
        let charged = Charged { bytes, _charge: charge, _stops_the_timer: Some(written.clone().drop_guard()) };
        tokio::spawn(async move {
            if written.run_until_cancelled(sleep(time_to_read)).await.is_some() {
                closing.cancel();
            }
        });
        Ok(Response::from_parts(head, Bytes::from_owner(charged).into()))
    }

    fn charge(&self, bytes: usize) -> Result<OwnedSemaphorePermit, ApiError> {
        self.left.clone().try_acquire_many_owned(bytes as u32).map_err(|_| ApiError::busy())
    }
}

impl<T: AsRef<[u8]>> AsRef<[u8]> for Charged<T> {
    fn as_ref(&self) -> &[u8] {
        self.bytes.as_ref()
    }
}
