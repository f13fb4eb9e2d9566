//! The `gavel` binary: a whole cluster, one of its processes, or a client of its API.

/// As `println!`, but a reader that has gone away is no reason to panic.
macro_rules! say {
    ($($words:tt)*) => {{
        use std::io::Write;
        let _ = writeln!(std::io::stdout(), $($words)*);
    }};
}

mod audit;
mod bench;
mod busy;
mod client;
mod confirmation;
mod data;
mod demo;
mod exit_with_parent;
mod gateways;
mod group;
mod host;
mod lend_port;
mod public_url;
#[cfg(test)]
mod reference;
mod settings;
mod supervisor;
mod up;

use std::process::ExitCode;

use anyhow::Context;
use clap::{CommandFactory, FromArgMatches};
use gavel_runtime::{
    logs::{self, LogFlags},
    process::run_loop,
};

use crate::settings::Settings;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs live and timed auctions. To see one, try `gavel up --demo`.
#[derive(clap::Parser)]
#[command(name = "gavel", version)]
struct Gavel {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    logs: LogFlags,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Run a whole cluster on this machine, and restart any process of it that dies
    Up(up::Flags),
    /// Run one of three hosts, of which the cluster can lose any one
    Host(host::Flags),
    /// Serve bidders, the HTTP API and the web pages
    Gateway(gateways::Flags),
    /// Hold the HTTPS port for gateways in other containers, which accept from it directly
    LendPort(lend_port::Flags),
    /// Decide and save the bids on a share of the lots
    Shard(gavel_shard::Flags),
    /// Make invoices and send mail
    Worker(gavel_worker::Flags),
    /// Show a cluster's processes, and fail unless it can take bids
    Status(client::status::Flags),
    /// Compare the cluster's time with Redis's clock, and accept Redis's if they differ
    Clock(client::clock::Flags),
    /// Look after a replicated Redis: show its state, run it with no replica, or recover from a loss of data
    Redis(group::Command),
    /// Take goods in, find them, put them into sales and return them
    Stock(client::stock::Command),
    /// Set up a sale and run it from the rostrum
    #[command(after_help = "The token comes from GAVEL_CLERK_TOKEN, or else GAVEL_ADMIN_TOKEN; each has a _FILE form.")]
    Sale(client::sale::Command),
    /// Register, approve and limit a sale's bidders
    Bidder(client::bidder::Command),
    /// List, save and reissue invoices, and add charges to them
    Invoice(client::invoice::Command),
    /// Find, import, invite, block, merge and erase the house's clients
    Client(client::clients::Command),
    /// Take payments, give refunds and release lots, across sales
    Account(client::account::Command),
    /// Match a bank statement to invoices, and enter the lines that are confirmed
    Bank(client::bank::Command),
    /// Settle a sale with its sellers, and pay them
    Seller(client::seller::Command),
    /// Show payments, tax, royalties, takings, debtors, refunds due or uncollected lots
    Report(client::report::Report),
    /// Save the journal, as CSV or for hledger
    Journal(client::report::Journal),
    /// Add and remove staff, and revoke clerks' links
    Staff(client::staff::Command),
    /// Show or set the house's name, logo, conditions of sale and usual terms
    House(client::house::Command),
    /// Test the mail, and see and retry what has failed
    Mail(client::mail::Command),
    /// Tell other systems of lots sold, invoices, payments and new clients
    Webhook(client::webhook::Command),
    /// List who changed a sale, a lot, a client or the house
    Changes(client::changes::Flags),
    /// Tell a lot's story, or export and verify a sale's trail
    Audit(audit::Flags),
    /// Load a cluster with simulated bidders, and report how long bidders waited
    Bench(bench::Flags),
    /// Write every sale and file to one file, even during a sale
    Backup(data::backup::Flags),
    /// Fill an empty Redis or data folder from a backup
    Restore(data::restore::Flags),
    /// After a restore or an accepted loss: let the staff in, and see what to do again
    Recovery(client::recovery::Command),
    /// Back up data that is in an older stored format and convert it, as a cluster does when it starts
    Upgrade(data::upgrade::Flags),
    /// Move an ended sale from Redis to a file, from which it can still be read
    Archive(data::archive::Flags),
    /// Print a script that completes Gavel's commands in a shell
    Completions { shell: clap_complete::Shell },
    #[command(hide = true)]
    ExitWithParent(exit_with_parent::Flags),
}

pub fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> anyhow::Result<()> {
    let mut grammar = Gavel::command();
    let matches = settings::without_blank_variables(Gavel::command()).get_matches();
    grammar.build();
    let gavel = Gavel::from_arg_matches(&matches)?;
    let _logs = logs::start(&gavel.logs).context("--log")?;
    let settings = Settings::given(&grammar, &matches);
    if matches!(gavel.command, Command::Gateway(_) | Command::Shard(_) | Command::Worker(_) | Command::Redis(_)) {
        data::upgrade::back_up_first_as_set(&settings)?;
    }
    match gavel.command {
        Command::Up(flags) => run_loop(up::run(flags, settings)),
        Command::Host(flags) => run_loop(host::run(flags, settings)),
        Command::Redis(command) => run_loop(group::run(command)),
        Command::Gateway(mut flags) => {
            public_url::default_to_domain(&mut flags.gateway.policy.links, &settings)?;
            gateways::run(flags, settings)
        }
        Command::LendPort(flags) => run_loop(lend_port::run(flags)),
        Command::Shard(flags) => gavel_shard::run(flags),
        Command::Worker(mut flags) => {
            public_url::default_to_domain(&mut flags.links, &settings)?;
            gavel_worker::run(flags)
        }
        Command::Status(flags) => run_loop(client::status::show(flags)),
        Command::Clock(flags) => run_loop(client::clock::run(flags)),
        Command::Sale(command) => run_loop(client::sale::run(command)),
        Command::Bidder(command) => run_loop(client::bidder::run(command)),
        Command::Invoice(command) => run_loop(client::invoice::run(command)),
        Command::Client(command) => run_loop(client::clients::run(command)),
        Command::Account(command) => run_loop(client::account::run(command)),
        Command::Bank(command) => run_loop(client::bank::run(command)),
        Command::Stock(command) => run_loop(client::stock::run(command)),
        Command::Seller(command) => run_loop(client::seller::run(command)),
        Command::Report(report) => run_loop(client::report::show(report)),
        Command::Journal(journal) => run_loop(client::report::save_journal(journal)),
        Command::Staff(command) => run_loop(client::staff::run(command)),
        Command::House(command) => run_loop(client::house::run(command)),
        Command::Mail(command) => run_loop(client::mail::run(command)),
        Command::Webhook(command) => run_loop(client::webhook::run(command)),
        Command::Changes(flags) => run_loop(client::changes::run(flags)),
        Command::Audit(flags) => run_loop(audit::run(flags)),
        Command::Bench(flags) => run_loop(bench::run(flags)),
        Command::Backup(flags) => run_loop(data::backup::run(flags)),
        Command::Restore(flags) => run_loop(data::restore::run(flags)),
        Command::Recovery(command) => run_loop(client::recovery::run(command)),
        Command::Upgrade(flags) => run_loop(data::upgrade::run(flags)),
        Command::Archive(flags) => run_loop(data::archive::run(flags)),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Gavel::command(), "gavel", &mut script);
            say!("{}", String::from_utf8(script)?);
            Ok(())
        }
        Command::ExitWithParent(flags) => exit_with_parent::run(flags),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A parent hands its flags on as variables, so one without a variable would be lost on the way.
    #[test]
    fn every_flag_of_a_cluster_has_a_variable() {
        Gavel::command().debug_assert();
        let grammar = Gavel::command();
        for name in ["up", "host", "gateway", "shard", "worker"] {
            for flag in grammar.find_subcommand(name).unwrap().get_arguments().filter(|flag| !flag.is_hide_set()) {
                let variable = flag.get_env().and_then(|variable| variable.to_str());
                assert!(variable.is_some_and(|variable| variable.starts_with("GAVEL_")), "{name} {}", flag.get_id());
            }
        }
    }

    #[test]
    fn a_flag_of_up_has_the_variable_that_its_child_reads() {
        let grammar = Gavel::command();
        let flags = |name| grammar.find_subcommand(name).unwrap().get_arguments();
        for flag in ["gateway", "shard", "worker"].into_iter().flat_map(flags) {
            for own in flags("up").filter(|own| own.get_long() == flag.get_long()) {
                assert_eq!(own.get_env(), flag.get_env(), "{}", flag.get_id());
            }
        }
    }
}
