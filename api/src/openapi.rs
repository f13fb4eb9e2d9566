//! `/openapi.json`. Each route and its description come from one attribute; this adds what all routes share.

use gavel_office::{enquiries::EnquiryAction, stock::actions::ItemAction};
use gavel_proto::{
    RequestId,
    account::{AccountAction, SettlementAction},
    action::{LotAction, SaleAction},
    client::ClientAction,
    house::StaffAction,
    recovery::RecoveryAction,
};
use serde_json::{Value, json};
use utoipa::{OpenApi, ToSchema};

use crate::{
    actions::{ConsignmentAction, DELETED_ACTIONS, LinkAction, MailAction},
    error::ApiError,
};

#[derive(OpenApi)]
#[openapi(
    info(title = "Gavel", description = "Money is in minor units, and times are Unix milliseconds."),
    components(schemas(ApiError))
)]
pub struct Frame;

/// The bodies that `extract::action` reads in two steps.
#[derive(serde::Serialize, ToSchema)]
pub struct LotActionRequest {
    id: RequestId,
    if_seq: Option<u64>,
    #[serde(flatten)]
    action: LotAction,
}

macro_rules! action_requests {
    ($($name:ident: $action:ty),*) => {$(
        #[derive(serde::Serialize, ToSchema)]
        pub struct $name {
            id: RequestId,
            #[serde(flatten)]
            action: $action,
        }
    )*};
}

#[derive(serde::Serialize, ToSchema)]
#[serde(untagged)]
#[expect(dead_code)]
enum AnySaleAction {
    Sale(SaleAction),
    Settlement(SettlementAction),
}

#[derive(serde::Serialize, ToSchema)]
#[serde(untagged)]
#[expect(dead_code)]
enum AnyClientAction {
    Client(ClientAction),
    Account(AccountAction),
}

action_requests!(
    SaleActionRequest: AnySaleAction,
    ClientActionRequest: AnyClientAction,
    StaffActionRequest: StaffAction,
    RecoveryActionRequest: RecoveryAction,
    LinkActionRequest: LinkAction,
    MailActionRequest: MailAction,
    ItemActionRequest: ItemAction,
    ConsignmentActionRequest: ConsignmentAction,
    EnquiryActionRequest: EnquiryAction
);

pub fn document(api: &utoipa::openapi::OpenApi) -> String {
    let mut document = json!(api);
    // The terms are also part of a sale's reply, whose other fields they must not forbid.
    document["components"]["schemas"]["Terms"].as_object_mut().map(|terms| terms.remove("additionalProperties"));
    if let Some(actions) = document["components"]["schemas"]["SaleAction"]["oneOf"].as_array_mut() {
        actions.retain(|action| DELETED_ACTIONS.iter().all(|name| action["properties"]["action"]["enum"][0] != *name));
    }
    document["components"]["securitySchemes"] = json!({ "token": { "type": "http", "scheme": "bearer" } });
    document["security"] = json!([{ "token": [] }, {}]);
    let error = json!({ "type": "object", "properties": { "error": { "$ref": "#/components/schemas/ApiError" } } });
    let refusal = json!({ "description": "A refusal", "content": { "application/json": { "schema": error } } });
    for (path, item) in document["paths"].as_object_mut().into_iter().flatten() {
        let words = || path.split('/').skip(2);
        for (method, operation) in item.as_object_mut().into_iter().flatten() {
            let name = words().collect::<Vec<_>>().join("_").replace(['{', '}'], "").replace(['.', '-'], "_");
            operation["operationId"] = format!("{method}_{name}").into();
            operation["x-allowed"] = crate::permissions::who_may(&method.to_uppercase(), path).into();
            operation["responses"]["default"] = refusal.clone();
        }
        let names = words().filter_map(|word| word.strip_prefix('{')?.strip_suffix('}'));
        let parameter = |name| json!({ "name": name, "in": "path", "required": true, "schema": { "type": "string" } });
        item["parameters"] = names.map(parameter).collect::<Value>();
    }
    document.to_string()
}

#[cfg(test)]
mod tests {
    use std::{env, fs};

    /// The pages' types are made from that file.
    #[test]
    fn the_description_is_that_of_the_snapshot() {
        let file = concat!(env!("CARGO_MANIFEST_DIR"), "/openapi.json");
        let document = super::document(&crate::routes::described().into_openapi());
        let mut present: serde_json::Value = serde_json::from_str(&document).unwrap();
        present.sort_all_objects();
        let present = format!("{present:#}\n");
        if env::var_os("GAVEL_REWRITE_SNAPSHOTS").is_some() {
            fs::write(file, &present).unwrap();
        }
        assert!(
            fs::read_to_string(file).unwrap() == present,
            "the API differs from {file}; run this test with GAVEL_REWRITE_SNAPSHOTS=1, and then scripts/build-pages"
        );
    }

    #[test]
    fn a_deleted_action_is_not_described() {
        let document = super::document(&crate::routes::described().into_openapi());
        assert!(document.contains("\"retry_invoice\""));
        assert!(!document.contains("record_payment") && !document.contains("cancel_payment"));
    }
}
