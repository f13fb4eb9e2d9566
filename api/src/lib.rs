//! A gateway's HTTP side: routes, tokens and permissions. Upgraded sockets are handed to `gavel-gateway`.

mod app;
mod error;
mod extract;
mod limits;
mod openapi;
mod paging;
mod permissions;
mod rate_limit;
mod routes;
mod slices;
mod tokens;
mod upload;

use std::{path::PathBuf, sync::Arc};

use anyhow::Context;
use gavel_gateway::{Setup, SocketPolicy};
use gavel_runtime::{node::NodeFlags, process};
use gavel_store::files::Files;
use tokio::net::TcpListener;

use crate::{app::App, tokens::Keys};

#[derive(Debug, Clone, clap::Args)]
#[group(id = "gateway")]
pub struct Flags {
    #[command(flatten)]
    pub node: NodeFlags,
    /// The folder that gateways and workers share
    #[arg(long, env = "GAVEL_FILES", default_value = "gavel-data/files", value_name = "DIR")]
    pub files: PathBuf,
    /// Redis's folder, or another on its disk, whose free space goes into the metrics
    #[arg(long, env = "GAVEL_REDIS_DIR", value_name = "DIR")]
    pub redis_dir: Option<PathBuf>,
    #[command(flatten)]
    pub policy: Policy,
}

// What the house allows its clients.
#[derive(Debug, Clone, clap::Args)]
pub struct Policy {
    #[command(flatten)]
    pub sockets: SocketPolicy,
    /// Requests to register that one gateway takes from the public in a minute; 0 takes none
    #[arg(long, env = "GAVEL_REGISTRATIONS_PER_MINUTE", default_value_t = 60, value_name = "N")]
    pub registrations_per_minute: u32,
    /// Sites whose pages may call the API, as https://www.example.com, separated by commas
    #[arg(long, env = "GAVEL_ALLOWED_ORIGINS", value_delimiter = ',', value_name = "ORIGINS")]
    pub allowed_origins: Vec<String>,
    /// Serve the web pages from this folder, read afresh for each request, in place of the built-in ones
    #[arg(long, env = "GAVEL_PAGES", value_name = "DIR")]
    pub pages: Option<PathBuf>,
}

/// The caller binds the port, so that several gateways can share it.
pub fn run(Flags { node, files, redis_dir, policy }: Flags, listener: std::net::TcpListener) -> anyhow::Result<()> {
    let keys = Arc::new(Keys::from_environment()?);
    let files = Files::open(&files).with_context(|| format!("--files: cannot use {}", files.display()))?;
    let setup = Setup { node, redis_dir, policy: policy.sockets.clone(), authenticator: keys.clone() };
    process::run_loop(gavel_gateway::serve(setup, |gateway, readiness| {
        let routes = routes::all(App::new(gateway, files, keys, &policy), &policy, readiness)?;
        listener.set_nonblocking(true)?;
        let most_connections = gavel_gateway::limits::http_connections();
        Ok(gavel_runtime::http::serve(TcpListener::from_std(listener)?, routes, most_connections))
    }))
}
