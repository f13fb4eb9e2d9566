//! A gateway: one loop that serves HTTP and WebSockets, routes each bid to its lot's owner and fans prices out.

pub mod router;

mod auth;
mod cluster;
mod exports;
mod gateway;
mod http;
mod hub;
mod limits;
mod metrics;
mod photograph;
mod serve;
mod sheets;

use std::path::PathBuf;

use gavel_runtime::{node::NodeFlags, process};

#[derive(Debug, Clone, clap::Args)]
#[group(id = "gateway")]
pub struct Flags {
    #[command(flatten)]
    pub node: NodeFlags,
    /// The folder that gateways and workers share
    #[arg(long, env = "GAVEL_FILES", default_value = "gavel-data/files", value_name = "DIR")]
    pub files: PathBuf,
    #[command(flatten)]
    pub policy: Policy,
}

/// What the house allows its clients.
#[derive(Debug, Clone, clap::Args)]
pub struct Policy {
    /// Bids that one bidder may send in a second to one gateway; 0 lifts the limit
    #[arg(long, env = "GAVEL_BIDS_PER_SECOND", default_value_t = 20, value_name = "N")]
    pub bids_per_second: u32,
    /// WebSockets without a token that one gateway holds
    #[arg(long, env = "GAVEL_MAX_SPECTATORS", default_value_t = 20_000, value_name = "N")]
    pub max_spectators: usize,
    /// Requests to register that one gateway takes from the public in a minute; 0 takes none
    #[arg(long, env = "GAVEL_REGISTRATIONS_PER_MINUTE", default_value_t = 60, value_name = "N")]
    pub registrations_per_minute: u32,
    /// Sites whose pages may call the API, as https://www.example.com, separated by commas
    #[arg(long, env = "GAVEL_ALLOWED_ORIGINS", value_delimiter = ',', value_name = "ORIGINS")]
    pub allowed_origins: Vec<String>,
}

/// The caller binds the port, so that several gateways can share it.
pub fn run(flags: Flags, listener: std::net::TcpListener) -> anyhow::Result<()> {
    process::run_loop(serve::serve(flags, listener))
}
