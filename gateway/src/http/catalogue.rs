//! Importing lots. The change is planned away from the loop, sent to the sale's owner in slices, and adopted by one
//! commit, so it is all or nothing and holds up no bid.

use std::sync::Arc;

use axum::{Json, body::Body, http::StatusCode};
use gavel_proto::{
    LotNumber, RefusalKind, SaleId,
    catalogue::{Entry, EntryPatch},
    sale::SaleCommand,
    socket::read_json,
};
use gavel_rules::sale::{Fault, IMPORT_OVERTAKEN, Plan};
use serde::{Deserialize, Serialize};

use super::{
    ApiError, App,
    extract::{self, Path, Query},
    slices::slices,
};
use crate::{
    auth::Caller,
    gateway::{Gateway, Reach},
    limits,
};

/// How often an import is planned again when another change to the sale overtakes it.
const TRIES: u64 = 20;
const FAULTS_IN_THE_MESSAGE: usize = 50;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Options {
    #[serde(default)]
    dry_run: bool,
}

#[derive(Serialize)]
pub struct Imported {
    dry_run: bool,
    added: Vec<LotNumber>,
    amended: Vec<LotNumber>,
    unchanged: usize,
}

pub async fn import(
    gateway: App,
    caller: Caller,
    Path(id): Path<SaleId>,
    Query(Options { dry_run }): Query<Options>,
    body: Body,
) -> Result<Json<Imported>, ApiError> {
    caller.require_admin()?;
    let _turn = gateway.heavy_turn().await?;
    let bytes = extract::bytes(body, limits::CATALOGUE_BODY_BYTES).await?;
    let patches: Arc<Vec<EntryPatch>> = gateway.aside(move || read_json(&bytes)).await?;
    let place = |index: usize| format!("[{index}] (lot {})", patches[index].lot);

    for tries in 1.. {
        let (catalogue, state, revision) =
            gateway.sale(&id, |sale| (sale.catalogue().clone(), sale.view().state, sale.revision())).await?;
        let patches = patches.clone();
        let plan = gateway.aside(move || catalogue.plan(Vec::clone(&patches), state)).await;
        let Plan { entries, added, amended, unchanged, order } = plan.map_err(|faults| refused(faults, place))?;
        let has_nothing_to_do = dry_run || (entries.is_empty() && order.is_none());
        match if has_nothing_to_do { Ok(()) } else { carry_out(&gateway, &id, revision, entries, order).await } {
            Err(error) if error.code == IMPORT_OVERTAKEN && tries < TRIES => {
                tokio::time::sleep(std::time::Duration::from_millis(rand::random_range(0..20 * tries))).await;
            }
            outcome => return outcome.map(|()| Json(Imported { dry_run, added, amended, unchanged })),
        }
    }
    unreachable!("the last try returns")
}

async fn carry_out(
    gateway: &Gateway,
    id: &SaleId,
    revision: u64,
    entries: Vec<Arc<Entry>>,
    order: Option<Vec<LotNumber>>,
) -> Result<(), ApiError> {
    let (import, mut offset) = (rand::random(), 0);
    for slice in slices(&entries) {
        gateway.send_command(id, SaleCommand::Stage { import, offset, entries: slice.to_vec() }).await?;
        offset += slice.len();
    }
    gateway.command(id, SaleCommand::Adopt { import, revision, entries: offset, order }, Reach::EveryGateway).await
}

fn refused(faults: Vec<Fault>, place: impl Fn(usize) -> String) -> ApiError {
    let is_conflict = faults.iter().all(|(_, refusal)| refusal.kind == RefusalKind::Conflict);
    let (status, code) =
        if is_conflict { (StatusCode::CONFLICT, &*faults[0].1.code) } else { (StatusCode::BAD_REQUEST, "invalid") };
    let all: Vec<String> = faults.iter().map(|(index, refusal)| format!("{}: {refusal}", place(*index))).collect();
    let mut message = format!("nothing was imported. {}", all[..all.len().min(FAULTS_IN_THE_MESSAGE)].join(". "));
    if all.len() > FAULTS_IN_THE_MESSAGE {
        message += &format!(". See `faults` for all {}", all.len());
    }
    ApiError { faults: all, ..ApiError::new(status, code, message) }
}
