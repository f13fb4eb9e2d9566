use axum::Json;
use gavel_proto::{
    job::Queue,
    roster::{Epoch, Role},
};
use gavel_store::members::PollResult;
use serde::Serialize;

use crate::{app::AppState, error::ApiError};

#[derive(Serialize, utoipa::ToSchema)]
pub struct Cluster {
    nodes: Vec<Node>,
    invoice_queue_depth: usize,
    mail_queue_depth: usize,
}

#[derive(Serialize, utoipa::ToSchema)]
struct Node {
    id: String,
    role: Role,
    pid: u32,
    metrics_url: String,
    partitions: usize,
}

/// List the cluster's processes (admin)
#[utoipa::path(get, path = "/v1/cluster", responses((status = OK, body = Cluster)))]
pub async fn show(app: AppState) -> Result<Json<Cluster>, ApiError> {
    let PollResult { roster, queue_depths, .. } = app.store.poll(Epoch(0), &PollResult::default()).await?;
    let nodes = roster.nodes.iter().map(|(&epoch, node)| Node {
        id: format!("{}-{epoch}", node.info.role.name()),
        role: node.info.role,
        pid: node.info.pid,
        metrics_url: node.info.metrics_url.clone(),
        partitions: roster.owned_by(epoch),
    });
    let (invoice_queue_depth, mail_queue_depth) = (queue_depths[Queue::Invoices], queue_depths[Queue::Mail]);
    Ok(Json(Cluster { nodes: nodes.collect(), invoice_queue_depth, mail_queue_depth }))
}
