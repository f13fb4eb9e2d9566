//! Archiving a sale: seal it, wait until its logs are at rest, and move them to a file. Each step is safe to repeat.

use std::{sync::Arc, time::Duration};

use axum::Json;
use gavel_proto::{FileHash, Refusal, SaleId, sale::SaleCommand};
use gavel_store::{archive::Removal, bundle::BundleError};
use serde::Serialize;
use tokio::{
    runtime::Handle,
    time::{Instant, sleep},
};

use super::{ApiError, App, extract::Path};
use crate::{
    auth::Caller,
    gateway::{Gateway, Reach},
};

/// A shard lets go of a log 10 s after its last use, and the seal is a use.
const PATIENCE: Duration = Duration::from_secs(30);
const BETWEEN_LOOKS: Duration = Duration::from_millis(200);

#[derive(Serialize, utoipa::ToSchema)]
pub struct Archived {
    sale: SaleId,
    file: FileHash,
}

/// Move an ended sale to a file (admin)
#[utoipa::path(post, path = "/v1/sales/{sale}/archive", responses((status = OK, body = Archived)))]
pub async fn archive(gateway: App, caller: Caller, Path(sale): Path<SaleId>) -> Result<Json<Archived>, ApiError> {
    caller.require_admin()?;
    if gateway.store.archive_of(&sale).await?.is_none() {
        gateway.command(&sale, SaleCommand::Seal, Reach::EveryGateway).await?;
    }
    let gives_up_at = Instant::now() + PATIENCE;
    loop {
        if let Some(file) = gateway.store.archive_of(&sale).await? {
            return Ok(Json(Archived { sale, file }));
        }
        if Instant::now() > gives_up_at {
            return Err(ApiError::unavailable(
                "the sale is sealed, but a shard still holds one of its logs; withdraw any lot that is damaged",
            ));
        }
        sleep(BETWEEN_LOOKS).await;
        let removal = plan(&gateway, &sale).await?;
        if is_at_rest(&gateway, &removal).await? {
            carry_out(&gateway, removal).await?;
        }
    }
}

async fn plan(gateway: &Gateway, id: &SaleId) -> Result<Removal, ApiError> {
    gateway.sale(id, |_| ()).await?;
    let now = gateway.now();
    let removal = gateway
        .hub()
        .ledger(id)
        .and_then(|ledger| gateway.store.plan_removal(ledger.sale.as_ref()?, ledger.cursor.blocks, now));
    let message = "a lot's result changed just as the sale was sealed, which lifted the seal; archive it again";
    Ok(removal.ok_or_else(|| Refusal::conflict("sale_changed", message))?)
}

/// The sale's own log is the last in the plan, and as a rule the last to come to rest.
async fn is_at_rest(gateway: &Gateway, removal: &Removal) -> Result<bool, ApiError> {
    for (log, partition) in removal.logs().iter().rev() {
        if gateway.store.is_active(log, *partition).await? {
            return Ok(false);
        }
    }
    Ok(true)
}

async fn carry_out(gateway: &Arc<Gateway>, removal: Removal) -> Result<(), ApiError> {
    let _turn = gateway.heavy_turn().await?;
    let (store, files, runtime) = (gateway.store.separate(), gateway.files.clone(), Handle::current());
    match gateway.aside(move || runtime.block_on(store.archive(&removal, &files))).await {
        Ok(()) | Err(BundleError::Overtaken) => Ok(()),
        Err(error) => Err(error.into()),
    }
}

impl From<BundleError> for ApiError {
    fn from(error: BundleError) -> Self {
        let BundleError::Store(error) = error else {
            let message = format!("the sale's archive cannot be used: {error}; gateways must share --files");
            return Self::new(axum::http::StatusCode::INTERNAL_SERVER_ERROR, "file_unreadable", message);
        };
        error.into()
    }
}
