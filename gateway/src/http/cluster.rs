use axum::Json;
use gavel_proto::roster::{Epoch, Role};
use gavel_store::members::News;
use serde::Serialize;

use super::{ApiError, App};
use crate::auth::Caller;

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
pub async fn show(gateway: App, caller: Caller) -> Result<Json<Cluster>, ApiError> {
    caller.require_admin()?;
    let News { roster, queue_depths: [invoice_queue_depth, mail_queue_depth], .. } =
        gateway.store.poll(Epoch(0), &News::default()).await?;
    let nodes = roster.nodes.iter().map(|(&epoch, node)| Node {
        id: format!("{}-{epoch}", node.info.role.name()),
        role: node.info.role,
        pid: node.info.pid,
        metrics_url: node.info.metrics_url.clone(),
        partitions: roster.owned_by(epoch),
    });
    Ok(Json(Cluster { nodes: nodes.collect(), invoice_queue_depth, mail_queue_depth }))
}
