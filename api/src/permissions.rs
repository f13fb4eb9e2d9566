//! Who may do what. This one table decides, and whatever has no row in it is refused to everyone.

use std::sync::Arc;

use axum::{
    extract::{MatchedPath, RawPathParams, Request, State},
    http::{Method, StatusCode},
    middleware::Next,
    response::Response,
};
use gavel_gateway::identity::{Authenticator, Denial, Identity};
use gavel_proto::{SaleId, Timestamp};

use self::{Operation::*, Who::*};
use crate::{
    app::App,
    error::ApiError,
    extract,
    tokens::{Caller, Keys},
};

const STAFF: &[Who] = &[Admin, Clerk];

#[rustfmt::skip]
const TABLE: &[(Operation, &[Who])] = &[
    (Route("GET", "/healthz"), &[Anyone]),
    (Route("GET", "/readyz"), &[Anyone]),
    (Route("GET", "/openapi.json"), &[Anyone]),
    (Route("GET", "/v1/cluster"), &[Admin]),
    (Route("POST", "/v1/cluster/clock"), &[Admin]),
    (Route("GET", "/v1/invoices/{number}/pdf"), &[Admin, Bidder]),
    (Route("GET", "/v1/photographs/{picture}/{thumbnail}"), &[Anyone]),
    (Route("GET", "/v1/sales"), &[Anyone]),
    (Route("GET", "/v1/sales/{sale}"), &[Anyone]),
    (Route("PUT", "/v1/sales/{sale}"), &[Admin]),
    (Route("POST", "/v1/sales/{sale}/absentee-bids"), STAFF),
    (Route("POST", "/v1/sales/{sale}/actions"), STAFF),
    (Route("POST", "/v1/sales/{sale}/archive"), &[Admin]),
    (Route("GET", "/v1/sales/{sale}/audit"), &[Admin]),
    (Route("GET", "/v1/sales/{sale}/bidders"), &[Admin]),
    (Route("POST", "/v1/sales/{sale}/bidders"), &[Admin, Site]),
    (Route("GET", "/v1/sales/{sale}/bidders.csv"), &[Admin]),
    (Route("GET", "/v1/sales/{sale}/catalogue"), &[Anyone]),
    (Route("GET", "/v1/sales/{sale}/catalogue/{part}"), &[Anyone]),
    (Route("POST", "/v1/sales/{sale}/clerks"), &[Admin]),
    (Route("GET", "/v1/sales/{sale}/documents"), &[Admin]),
    (Route("GET", "/v1/sales/{sale}/invoices"), &[Admin, Bidder]),
    (Route("GET", "/v1/sales/{sale}/invoices.csv"), &[Admin]),
    (Route("GET", "/v1/sales/{sale}/lots"), &[Anyone]),
    (Route("POST", "/v1/sales/{sale}/lots"), &[Admin]),
    (Route("GET", "/v1/sales/{sale}/lots/{lot}"), &[Anyone]),
    (Route("POST", "/v1/sales/{sale}/lots/{lot}/actions"), STAFF),
    (Route("GET", "/v1/sales/{sale}/lots/{lot}/audit"), STAFF),
    (Route("GET", "/v1/sales/{sale}/lots/{lot}/bids"), STAFF),
    (Route("POST", "/v1/sales/{sale}/lots/{lot}/bids"), &[Bidder]),
    (Route("POST", "/v1/sales/{sale}/lots/{lot}/photographs"), &[Admin]),
    (Route("GET", "/v1/sales/{sale}/me"), &[Bidder]),
    (Route("POST", "/v1/sales/{sale}/open"), &[Admin]),
    (Route("POST", "/v1/sales/{sale}/registrations"), &[Anyone]),
    (Route("GET", "/v1/sales/{sale}/results.csv"), &[Admin]),
    (Route("GET", "/v1/sales/{sale}/sellers.csv"), &[Admin]),
    (Route("GET", "/v1/sales/{sale}/sellers/{seller}/statement"), &[Admin]),
    (Route("GET", "/v1/sales/{sale}/ws"), &[Anyone]),

    (LotAction("floor_bid"), STAFF),
    (LotAction("absentee_bid"), STAFF),
    (LotAction("set_ask"), STAFF),
    (LotAction("fair_warning"), STAFF),
    (LotAction("hammer"), STAFF),
    (LotAction("pass"), STAFF),
    (LotAction("withdraw"), STAFF),
    (LotAction("void_bid"), STAFF),
    (LotAction("reopen"), STAFF),
    (LotAction("amend"), &[Admin]),
    (LotAction("sell"), &[Admin]),
    (LotAction("cancel_sale"), &[Admin]),

    (SaleAction("start"), STAFF),
    (SaleAction("next"), STAFF),
    (SaleAction("pause"), STAFF),
    (SaleAction("resume"), STAFF),
    (SaleAction("announce"), STAFF),
    (SaleAction("move"), STAFF),
    (SaleAction("invoice"), STAFF),
    (SaleAction("reissue"), &[Admin]),
    (SaleAction("record_payment"), &[Admin]),
    (SaleAction("cancel_payment"), &[Admin]),
    (SaleAction("retry_invoice"), &[Admin]),
    (SaleAction("resend_mail"), &[Admin]),

    (SayHello, &[Public, Admin, Clerk, Bidder]),
    (BidOnSocket, &[Bidder]),
    (SeeSecrets, STAFF),
    (SeeEveryInvoice, &[Admin]),
    (ChangeApproval, &[Admin]),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operation<'a> {
    /// A method and a route's pattern.
    Route(&'a str, &'a str),
    LotAction(&'a str),
    SaleAction(&'a str),
    SayHello,
    BidOnSocket,
    /// Drafts, reserves, maximums, sellers and commission.
    SeeSecrets,
    /// Without it, a bidder sees only their own.
    SeeEveryInvoice,
    /// A registered bidder's approval or limit.
    ChangeApproval,
}

/// A clerk or a bidder counts only in the sale that their token is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Who {
    Anyone,
    /// A caller with no token.
    Public,
    Admin,
    Site,
    Clerk,
    Bidder,
}

/// Checks each request against its route's row, before any of its body is read.
pub async fn guard(
    State(app): State<Arc<App>>,
    route: MatchedPath,
    parameters: Result<RawPathParams, axum::extract::rejection::RawPathParamsRejection>,
    mut request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    let method = if request.method() == Method::HEAD { Method::GET } else { request.method().clone() };
    let operation = Route(method.as_str(), route.as_str());
    if allowed(operation) != [Anyone] {
        let caller = extract::caller(request.headers(), &app)?;
        let parameters = parameters.map_err(|rejection| ApiError::invalid(rejection.body_text()))?;
        let sale = parameters.iter().find(|(name, _)| *name == "sale").map(|(_, sale)| sale.parse()).transpose()?;
        caller.require_in(operation, sale.as_ref())?;
        request.extensions_mut().insert(caller);
    }
    Ok(next.run(request).await)
}

impl Caller {
    pub fn may(&self, operation: Operation, sale: &SaleId) -> bool {
        allowed(operation).iter().any(|&who| self.is(who, Some(sale)))
    }

    pub fn require(&self, operation: Operation, sale: &SaleId) -> Result<(), ApiError> {
        self.require_in(operation, Some(sale))
    }

    /// `sale` is `None` for a route that names none.
    fn require_in(&self, operation: Operation, sale: Option<&SaleId>) -> Result<(), ApiError> {
        let allowed = allowed(operation);
        if allowed.iter().any(|&who| self.is(who, sale)) {
            return Ok(());
        }
        let tokens = allowed.iter().map(|who| who.token()).collect::<Vec<_>>().join(", or ");
        Err(match self {
            _ if allowed.is_empty() => ApiError::new(StatusCode::FORBIDDEN, "forbidden", "nobody may do this"),
            Self::Public => ApiError::new(
                StatusCode::UNAUTHORIZED,
                "unauthorized",
                format!("this needs {tokens}, in the header Authorization: Bearer"),
            ),
            _ => ApiError::new(StatusCode::FORBIDDEN, "forbidden", format!("this needs {tokens}")),
        })
    }

    fn is(&self, who: Who, named: Option<&SaleId>) -> bool {
        match (who, self) {
            (Anyone, _) | (Public, Self::Public) | (Admin, Self::Admin) | (Site, Self::Site) => true,
            (Clerk, Self::Clerk { sale, .. }) | (Bidder, Self::Bidder { sale, .. }) => {
                named.is_none_or(|named| named == sale)
            }
            _ => false,
        }
    }
}

impl Authenticator for Keys {
    fn authenticate(&self, token: Option<&str>, sale: &SaleId, now: Timestamp) -> Result<Identity, Denial> {
        let caller = self.identify(token, now).map_err(|bad| {
            let (code, message) = bad.words();
            Denial::BadToken { code, message }
        })?;
        match &caller {
            _ if !caller.may(SayHello, sale) => Err(Denial::Forbidden),
            Caller::Bidder { id, expires_at, .. } if caller.may(BidOnSocket, sale) => {
                Ok(Identity::Bidder { key: id.key(), expires_at: *expires_at })
            }
            _ if caller.may(SeeSecrets, sale) => Ok(Identity::Staff),
            _ => Ok(Identity::Spectator),
        }
    }
}

impl Who {
    fn token(self) -> &'static str {
        match self {
            Anyone | Public => "no token",
            Admin => "the admin token",
            Site => "the site token",
            Clerk => "a clerk's token for this sale",
            Bidder => "a bidder's token for this sale",
        }
    }
}

fn allowed(operation: Operation) -> &'static [Who] {
    TABLE.iter().find(|(listed, _)| *listed == operation).map_or(&[], |(_, who)| who)
}

#[cfg(test)]
mod tests {
    use gavel_proto::action;
    use serde_json::json;

    use super::*;

    /// Serde names every action when it meets one that it does not know.
    fn actions<T: serde::de::DeserializeOwned + std::fmt::Debug>() -> Vec<String> {
        let error = serde_json::from_value::<T>(json!({"action": "?"})).unwrap_err().to_string();
        let names: Vec<String> = error.split('`').skip(3).step_by(2).map(Into::into).collect();
        assert!(names.len() > 1, "{error}");
        names
    }

    #[test]
    fn what_has_no_row_is_refused_to_everyone() {
        let sale: SaleId = "evening".parse().unwrap();
        let clerk = Caller::Clerk { sale: sale.clone(), name: "Ann".into() };
        for caller in [Caller::Admin, Caller::Site, Caller::Public, clerk] {
            for operation in [LotAction("new"), SaleAction("new"), Route("GET", "/v1/new")] {
                assert_eq!(caller.require(operation, &sale).unwrap_err().status, StatusCode::FORBIDDEN);
            }
        }
    }

    #[test]
    fn every_action_and_route_has_a_row() {
        for name in actions::<action::LotAction>() {
            assert!(!allowed(LotAction(&name)).is_empty(), "{name}");
        }
        for name in actions::<action::SaleAction>() {
            assert!(!allowed(SaleAction(&name)).is_empty(), "{name}");
        }
        let description = json!(crate::routes::described().into_openapi());
        for (path, methods) in description["paths"].as_object().unwrap() {
            for method in methods.as_object().unwrap().keys() {
                assert!(!allowed(Route(&method.to_uppercase(), path)).is_empty(), "{method} {path}");
            }
        }
    }
}
