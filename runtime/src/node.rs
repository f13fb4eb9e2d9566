//! What every member of the cluster has: a Redis, an address, and an operations port.

use std::{
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use anyhow::Context;
use axum::{
    Router,
    http::{StatusCode, header::CONTENT_TYPE},
    routing::get,
};
use gavel_proto::roster::{NodeInfo, Role};
use tokio::net::TcpListener;

use crate::{http, metrics::Metrics};

const OPERATIONS_CONNECTIONS: usize = 64;
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

#[derive(Debug, Clone, clap::Args)]
pub struct NodeFlags {
    /// The cluster's Redis: redis://, rediss:// or unix://
    #[arg(long, env = "GAVEL_REDIS", hide_env_values = true, value_name = "URL")]
    pub redis: String,
    /// The address or name at which other processes reach this one; unless it is loopback, listens on every interface
    #[arg(long, env = "GAVEL_ADVERTISE", default_value = "127.0.0.1", value_name = "HOST")]
    pub advertise: String,
    /// The port for /metrics, /healthz and /readyz; 0 picks a free one
    #[arg(long, env = "GAVEL_OPS_PORT", default_value_t = 0, value_name = "PORT")]
    pub ops_port: u16,
}

/// What `/readyz` says.
#[derive(Debug, Clone, Default)]
pub struct Readiness(Arc<AtomicBool>);

impl Readiness {
    pub fn set(&self, is_ready: bool) {
        self.0.store(is_ready, Ordering::Relaxed);
    }

    /// `/healthz` and `/readyz`.
    pub fn routes<S: Clone + Send + Sync + 'static>(&self) -> Router<S> {
        let is_ready = self.0.clone();
        let readyz = async move || match is_ready.load(Ordering::Relaxed) {
            true => (StatusCode::OK, [(CONTENT_TYPE, "application/json")], r#"{"ready":true}"#),
            false => (
                StatusCode::SERVICE_UNAVAILABLE,
                [(CONTENT_TYPE, "application/json")],
                r#"{"error":{"code":"not_ready","message":"Redis or a shard is away; try again shortly"}}"#,
            ),
        };
        Router::new().route("/healthz", get(async || "ok\n")).route("/readyz", get(readyz))
    }
}

impl NodeFlags {
    /// Listens for other processes, and gives the address that they should use.
    pub async fn listen(&self, port: u16) -> anyhow::Result<(TcpListener, String)> {
        let host = self.advertise.trim_matches(['[', ']']);
        let resolved = tokio::net::lookup_host((host, port)).await.ok().and_then(|mut addresses| addresses.next());
        let ip =
            resolved.with_context(|| format!("--advertise: cannot resolve {host}; give a host without a port"))?.ip();
        let interface = match ip {
            ip if ip.is_loopback() => ip,
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let listener =
            http::listen((interface, port).into()).with_context(|| format!("cannot listen on port {port}"))?;
        let address = SocketAddr::new(ip, listener.local_addr()?.port());
        Ok((listener, address.to_string()))
    }

    /// Starts the operations port, and describes this process for the roster.
    pub async fn operate(&self, role: Role, mut metrics: Metrics, readiness: &Readiness) -> anyhow::Result<NodeInfo> {
        let (listener, address) = self.listen(self.ops_port).await?;
        tokio::spawn(metrics.watch_loop());
        let metrics = Arc::new(metrics);
        let scrape = async move || ([(CONTENT_TYPE, OPEN_METRICS)], metrics.text());
        tokio::spawn(http::serve(listener, readiness.routes().route("/metrics", get(scrape)), OPERATIONS_CONNECTIONS));
        let metrics_url = format!("http://{address}/metrics");
        let host = tokio::fs::read_to_string("/proc/sys/kernel/random/boot_id").await?.trim().into();
        Ok(NodeInfo { role, pid: std::process::id(), host, metrics_url, link_address: None })
    }
}
