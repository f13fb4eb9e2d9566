//! A client's identity check, as staff see it.

use gavel_proto::{Timestamp, identity::IdentityDocument};
use gavel_rules::{client::Client, house::House};
use serde::Serialize;

use crate::{Office, Result, house::authors::Author};

#[derive(Serialize, utoipa::ToSchema)]
pub struct IdentityReply {
    document: IdentityDocument,
    checked_at: Timestamp,
    by_name: String,
    expires_at: Option<Timestamp>,
    valid: bool,
}

impl IdentityReply {
    pub fn of(client: &Client, house: &House, now: Timestamp) -> Option<Self> {
        client.identity.as_ref().map(|check| Self {
            document: check.document,
            checked_at: check.checked_at,
            by_name: Author::of(&check.by, house).name,
            expires_at: check.expires_at,
            valid: check.is_valid(now),
        })
    }
}

pub async fn warnings(office: &Office, client: &Client) -> Result<Vec<String>> {
    Ok(client.identity_warnings(&office.house().await?.settings.identity_thresholds, office.now()))
}
