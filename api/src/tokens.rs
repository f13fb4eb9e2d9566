//! The four kinds of token.

use gavel_proto::{BidderId, SaleId, Timestamp, action::Actor};
use gavel_runtime::secrets::{self, Secret};
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use serde::{Deserialize, Serialize};

const BIDDER_TOKEN_MS: u64 = 180 * 24 * 3_600_000;
const CLERK_TOKEN_MS: u64 = 30 * 24 * 3_600_000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Caller {
    Public,
    Admin,
    Site,
    Clerk { sale: SaleId, name: String },
    Bidder { sale: SaleId, id: BidderId, expires_at: Timestamp },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BadToken {
    Invalid,
    Expired,
}

pub struct Keys {
    admin: Secret,
    site: Option<Secret>,
    bidder: (EncodingKey, DecodingKey),
    /// Derived from the admin token, so that a site that holds the token secret cannot make a clerk.
    clerk: (EncodingKey, DecodingKey),
    validation: Validation,
}

#[derive(Serialize, Deserialize)]
struct Claims {
    sub: String,
    sale: SaleId,
    /// Seconds. Some libraries write a fraction.
    exp: serde_json::Number,
}

impl Keys {
    pub fn from_environment() -> anyhow::Result<Self> {
        let (admin, site) = (Secret::require(secrets::ADMIN_TOKEN)?, Secret::find(secrets::SITE_TOKEN)?);
        let token_secret = Secret::require(secrets::TOKEN_SECRET)?;
        anyhow::ensure!(
            site.iter().chain([&token_secret]).all(|other| !admin.matches(other.expose())),
            "the admin token must differ from the site token and the token secret"
        );
        let pair = |secret: &[u8]| (EncodingKey::from_secret(secret), DecodingKey::from_secret(secret));
        let mut validation = Validation::new(Algorithm::HS256);
        // Expiry is judged by the cluster's clock, without leeway.
        (validation.validate_exp, validation.validate_aud, validation.validate_nbf) = (false, false, true);
        let (bidder, clerk) = (pair(token_secret.expose().as_bytes()), pair(&admin.derive("gavel clerk tokens")));
        Ok(Self { admin, site, bidder, clerk, validation })
    }

    pub fn identify(&self, token: Option<&str>, now: Timestamp) -> Result<Caller, BadToken> {
        let Some(token) = token else { return Ok(Caller::Public) };
        if self.admin.matches(token) {
            return Ok(Caller::Admin);
        }
        if self.site.as_ref().is_some_and(|site| site.matches(token)) {
            return Ok(Caller::Site);
        }
        let read = |key| jsonwebtoken::decode::<Claims>(token, key, &self.validation).map(|token| token.claims);
        let (Claims { sub, sale, exp }, is_bidder) = read(&self.bidder.1)
            .map(|claims| (claims, true))
            .or_else(|_| read(&self.clerk.1).map(|claims| (claims, false)))
            .map_err(|_| BadToken::Invalid)?;
        let expires_at = Timestamp((exp.as_f64().unwrap_or(0.0) * 1_000.0) as u64);
        match is_bidder {
            _ if now >= expires_at => Err(BadToken::Expired),
            true => Ok(Caller::Bidder { sale, id: sub.parse().map_err(|_| BadToken::Invalid)?, expires_at }),
            false => Ok(Caller::Clerk { sale, name: sub }),
        }
    }

    pub fn bidder_token(&self, sale: &SaleId, bidder: &BidderId, now: Timestamp) -> String {
        sign(&self.bidder.0, sale, bidder.as_str(), now + BIDDER_TOKEN_MS)
    }

    pub fn clerk_token(&self, sale: &SaleId, name: &str, now: Timestamp) -> String {
        sign(&self.clerk.0, sale, name, now + CLERK_TOKEN_MS)
    }
}

impl Caller {
    /// Who the audit trail says has acted. `None` for a caller who is not staff.
    pub fn actor(&self) -> Option<Actor> {
        match self {
            Self::Admin => Some(Actor::Admin),
            Self::Clerk { name, .. } => Some(Actor::Clerk(name.clone())),
            Self::Public | Self::Site | Self::Bidder { .. } => None,
        }
    }

    pub fn bidder(&self) -> Option<&BidderId> {
        if let Self::Bidder { id, .. } = self { Some(id) } else { None }
    }
}

impl BadToken {
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Invalid => {
                ("invalid_token", "the token is not one of this house's; a JWT needs HS256, sub, sale and exp")
            }
            Self::Expired => ("token_expired", "the token has expired; get a new one"),
        }
    }
}

fn sign(key: &EncodingKey, sale: &SaleId, subject: &str, expires_at: Timestamp) -> String {
    let claims = Claims { sub: subject.into(), sale: sale.clone(), exp: (expires_at.0 / 1_000).into() };
    jsonwebtoken::encode(&Header::default(), &claims, key).expect("HS256 signs any claims")
}
