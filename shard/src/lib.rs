//! A shard: one loop that owns a share of the lots. It decides, saves, and only then tells.

pub mod machine;

mod links;
mod metrics;
mod pinning;
mod shell;

use gavel_runtime::{node::NodeFlags, process};

#[derive(Debug, Clone, clap::Args)]
#[group(id = "shard")]
pub struct Flags {
    #[command(flatten)]
    pub node: NodeFlags,
    /// The port on which gateways reach this shard; 0 picks a free one
    #[arg(long, env = "GAVEL_LINK_PORT", default_value_t = 0, value_name = "PORT")]
    pub link_port: u16,
    /// The most jobs that the invoice list, and the mail list, may hold
    #[arg(long, env = "GAVEL_QUEUE_BOUND", default_value_t = 1_024, value_parser = clap::value_parser!(u32).range(1..))]
    pub queue_bound: u32,
    /// Pin the loop to a core of its own
    #[arg(long, env = "GAVEL_PIN", default_value_t = true, action = clap::ArgAction::Set, value_name = "BOOL")]
    pub pin: bool,
}

pub fn run(flags: Flags) -> anyhow::Result<()> {
    process::run_loop(shell::serve(flags))
}
