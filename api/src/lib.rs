//! A gateway's HTTP side, on threads of its own: routes, tokens and permissions. `gavel-server` serves them, and
//! upgraded sockets are handed to `gavel-gateway`.

mod actions;
mod app;
mod appearance;
mod asset;
mod cookies;
mod disks;
mod download;
mod edition;
mod error;
mod extract;
mod gallery;
mod lanes;
#[cfg(test)]
mod layout_tests;
mod limits;
mod links;
mod live_cluster;
mod openapi;
mod permissions;
mod photographs;
mod queries;
mod routes;
mod sale_reply;
mod server;
mod site;
mod terms;
mod tokens;
mod unfinished;
mod upload;
mod visitors;

use std::{path::PathBuf, sync::Arc};

use anyhow::Context;
use gavel_gateway::{Setup, SocketPolicy};
use gavel_office::index::Index;
use gavel_runtime::{metrics::Metrics, node::NodeFlags, process, public_url::PublicUrlFlag, threads};
pub use gavel_server::{Ports, SecurePort, tls};
use gavel_server::{
    Server,
    addresses::AddressPolicy,
    limits::BLOCKING_THREADS,
    metrics::HttpMetrics,
    tls::{Tls, TlsFlags},
};
use gavel_store::files::{Files, Location};

pub use crate::actions::MailAction;
use crate::{app::App, tokens::Keys};

#[derive(Debug, Clone, clap::Args)]
#[group(id = "gateway")]
pub struct Flags {
    #[command(flatten)]
    pub node: NodeFlags,
    /// The folder that gateways and workers share, or s3://BUCKET/PREFIX
    #[arg(long, env = "GAVEL_FILES", default_value = "gavel-data/files", value_name = "DIR")]
    pub files: Location,
    /// Redis's folder, or another on its disk, whose free space goes into the metrics
    #[arg(long, env = "GAVEL_REDIS_DIR", value_name = "DIR")]
    pub redis_dir: Option<PathBuf>,
    #[command(flatten)]
    pub policy: Policy,
    #[command(flatten)]
    pub tls: TlsFlags,
}

// What the house allows its clients.
#[derive(Debug, Clone, clap::Args)]
pub struct Policy {
    #[command(flatten)]
    pub sockets: SocketPolicy,
    #[command(flatten)]
    pub addresses: AddressPolicy,
    /// Requests to register that one gateway takes from the public in a minute; 0 takes none
    #[arg(long, env = "GAVEL_REGISTRATIONS_PER_MINUTE", default_value_t = 6_000, value_name = "N")]
    pub registrations_per_minute: u32,
    /// Requests to register or sign in that one public address may make to one gateway in a minute; 0 lifts the limit
    #[arg(long, env = "GAVEL_SIGN_INS_PER_ADDRESS", default_value_t = 120, value_name = "N")]
    pub sign_ins_per_address: u32,
    #[command(flatten)]
    pub links: PublicUrlFlag,
    /// The folder for the index of clients, accounts and lots, which may be deleted at any time [default: a temporary one]
    #[arg(long, env = "GAVEL_INDEX", value_name = "DIR")]
    pub index: Option<PathBuf>,
    /// Sites whose pages may call the API, as https://www.example.com, separated by commas
    #[arg(long, env = "GAVEL_ALLOWED_ORIGINS", value_delimiter = ',', value_name = "ORIGINS")]
    pub allowed_origins: Vec<String>,
    /// Serve the web pages from this folder, read afresh for each request, in place of the built-in ones
    #[arg(long, env = "GAVEL_PAGES", value_name = "DIR")]
    pub pages: Option<PathBuf>,
}

/// The caller binds the ports, so that several gateways can share them.
pub fn run(Flags { node, files, redis_dir, policy, tls }: Flags, ports: Ports) -> anyhow::Result<()> {
    let keys = Arc::new(Keys::from_environment()?);
    let disks = disks::Disks::new(redis_dir.clone(), &files);
    let location = files;
    let files = Files::open(&location).with_context(|| format!("--files: cannot use {location}"))?;
    let index_folder = policy.index.clone().unwrap_or_else(|| keys.temporary_folder(&node.redis));
    let threads = threads::start(BLOCKING_THREADS)?;
    let mut registry = Metrics::default();
    let metrics = HttpMetrics::new(&mut registry);
    let setup = Setup {
        node,
        files: location,
        redis_dir,
        policy: policy.sockets.clone(),
        authenticator: keys.clone(),
        registry,
    };
    let mut started = None;
    let outcome = process::run_loop(gavel_gateway::serve(setup, |gateway, store, readiness| {
        let tls = Tls::new(tls, store.separate(), metrics.certificate_expiry.clone())?;
        let index = Index::new(store.clone(), index_folder)?;
        let app = Arc::new(App::new(gateway, store, files, index, keys, &policy, metrics.clone()));
        let routes = routes::all(app.clone(), &policy, readiness)?;
        let server = started.insert(Server::new(app.clone(), routes, tls, metrics.clone())).clone();
        let threads = threads.handle().clone();
        Ok(async move {
            threads.spawn(threads::run_apart(unfinished::upgrade_format_1(app.clone())));
            threads.spawn(threads::run_apart(unfinished::upgrade_format_2(app.clone())));
            threads.spawn(unfinished::finish_processes(app.clone()));
            threads.spawn(unfinished::purge_after_erasures(app.clone()));
            threads.spawn(disks.keep_noting(app.clone()));
            threads.spawn(app.index.clone().keep_current());
            drop(threads.spawn(server.accept(ports)).await)
        })
    }));
    if let Some(server) = started {
        threads.block_on(server.finish_replies());
    }
    // The process ends next. A shutdown would panic any work that runs apart and then sets a timer.
    std::mem::forget(threads);
    outcome
}
