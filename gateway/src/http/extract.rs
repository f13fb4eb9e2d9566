//! The parts of a request, each checked, and refused in the API's own error format.

use std::sync::Arc;

use axum::{
    body::{Body, Bytes, HttpBody},
    extract::FromRequestParts,
    http::{StatusCode, header, request::Parts},
};
use gavel_proto::{
    BidderId, ClientId, LotNumber, Money, Paddle, SaleId, Timestamp, action::Actor, bid::Channel, socket::read_json,
};
use serde::{Deserialize, de::DeserializeOwned};

use super::ApiError;
use crate::{
    auth::{BadToken, Caller},
    gateway::Gateway,
    limits,
};

pub struct Path<T>(pub T);
pub struct Query<T>(pub T);

impl<T: DeserializeOwned + Send, S: Sync + Send> FromRequestParts<S> for Path<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, ApiError> {
        let path = axum::extract::Path::from_request_parts(parts, state).await;
        path.map(|path| Self(path.0)).map_err(|rejection| ApiError::invalid(rejection.body_text()))
    }
}

impl<T: DeserializeOwned, S: Sync + Send> FromRequestParts<S> for Query<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        let query = axum::extract::Query::try_from_uri(&parts.uri);
        query.map(|query| Self(query.0)).map_err(|rejection| ApiError::invalid(rejection.body_text()))
    }
}

impl FromRequestParts<Arc<Gateway>> for Caller {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, gateway: &Arc<Gateway>) -> Result<Self, ApiError> {
        let token = parts.headers.get(header::AUTHORIZATION).map(|value| {
            let (scheme, token) =
                value.to_str().ok().and_then(|value| value.split_once(' ')).ok_or(BadToken::Invalid)?;
            if scheme.eq_ignore_ascii_case("bearer") { Ok(token.trim()) } else { Err(BadToken::Invalid) }
        });
        Ok(gateway.keys.identify(token.transpose()?, gateway.now())?)
    }
}

impl Caller {
    pub fn require_admin(&self) -> Result<(), ApiError> {
        if *self == Self::Admin { Ok(()) } else { Err(self.needs("the admin token")) }
    }

    pub fn require_staff(&self, id: &SaleId) -> Result<Actor, ApiError> {
        match self {
            Self::Admin => Ok(Actor::Admin),
            Self::Clerk { sale, name } if sale == id => Ok(Actor::Clerk(name.clone())),
            _ => Err(self.needs("the admin token, or a clerk's token for this sale")),
        }
    }

    pub fn require_bidder(&self, of: &SaleId) -> Result<&BidderId, ApiError> {
        match self {
            Self::Bidder { sale, id, .. } if sale == of => Ok(id),
            _ => Err(self.needs("a bidder's token for this sale")),
        }
    }

    pub fn needs(&self, token: &str) -> ApiError {
        match self {
            Self::Public => ApiError::new(
                StatusCode::UNAUTHORIZED,
                "unauthorized",
                format!("this needs {token}, in the header Authorization: Bearer"),
            ),
            _ => ApiError::new(StatusCode::FORBIDDEN, "forbidden", format!("this needs {token}")),
        }
    }
}

/// Handlers call this after they have checked the token, so that a stranger's body is never read.
pub async fn bytes(body: Body, most_bytes: usize) -> Result<Bytes, ApiError> {
    let too_large = || ApiError::too_large(format!("the body may have {most_bytes} bytes, and must arrive whole"));
    if body.size_hint().lower() > most_bytes as u64 {
        return Err(too_large());
    }
    let reading = tokio::time::timeout(limits::BODY_TIMEOUT, axum::body::to_bytes(body, most_bytes)).await;
    reading
        .map_err(|_| ApiError::new(StatusCode::REQUEST_TIMEOUT, "timeout", "the body came too slowly"))?
        .map_err(|_| too_large())
}

pub async fn json<T: DeserializeOwned>(body: Body) -> Result<T, ApiError> {
    let bytes = bytes(body, limits::SMALL_BODY_BYTES).await?;
    // serde would take an array for the fields in their order.
    if bytes.trim_ascii_start().starts_with(b"[") {
        return Err(ApiError::invalid("send a JSON object, not an array"));
    }
    Ok(read_json(&bytes)?)
}

/// For a route that takes no body.
pub async fn nothing(body: Body) -> Result<(), ApiError> {
    match bytes(body, limits::SMALL_BODY_BYTES).await?.trim_ascii() {
        b"" | b"{}" | b"null" => Ok(()),
        _ => Err(ApiError::invalid("this route takes no body")),
    }
}

/// An action's `id`, its `if_seq`, and the action itself.
pub async fn action<T: DeserializeOwned>(body: Body) -> Result<(ClientId, Option<u64>, T), ApiError> {
    /// A tagged enum cannot say which field has the wrong type, so the types are checked here first.
    #[derive(Deserialize)]
    #[expect(dead_code)]
    struct Fields {
        id: ClientId,
        if_seq: Option<u64>,
        action: String,
        amount: Option<Money>,
        start: Option<Money>,
        reserve: Option<Money>,
        paddle: Option<Paddle>,
        channel: Option<Channel>,
        below_reserve: Option<bool>,
        attempt: Option<u64>,
        closes_at: Option<Timestamp>,
        paid_at: Option<Timestamp>,
        if_current: Option<LotNumber>,
        lot: Option<LotNumber>,
        after: Option<LotNumber>,
        text: Option<String>,
        number: Option<String>,
        method: Option<String>,
    }

    let bytes = bytes(body, limits::SMALL_BODY_BYTES).await?;
    let mut fields: serde_json::Map<String, serde_json::Value> = read_json(&bytes)?;
    let Fields { id, if_seq, .. } = read_json(&bytes)?;
    fields.retain(|name, _| name != "id" && name != "if_seq");
    let action =
        serde_json::from_value(fields.into()).map_err(|error| ApiError::invalid(format!("action: {error}")))?;
    Ok((id, if_seq, action))
}
