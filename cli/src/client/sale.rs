//! `gavel sale`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Context;
use gavel_proto::{LotNumber, SaleId, Timestamp, action::SaleAction, socket::read_json};
use serde::Deserialize;
use serde_json::{Value, json, value::RawValue};

use super::{
    Client, Flags, download::Destination, import::Upload, lot, photographs::Photographs, sale_instruction::ActionId,
    sale_notation::Notation, sale_table::cell,
};

#[derive(clap::Args)]
pub struct Command {
    #[command(subcommand)]
    task: Task,
    #[command(flatten)]
    flags: Flags,
}

#[derive(clap::Subcommand)]
enum Task {
    /// List the sales
    List,
    /// Show how a sale stands
    Show { sale: SaleId },
    /// Draft a sale, or replace its terms
    Create {
        sale: SaleId,
        /// A JSON file of terms, as the HTTP API takes them
        terms: PathBuf,
    },
    /// List a sale's lots in their running order
    Lots { sale: SaleId },
    /// Add or amend lots from a catalogue, all or nothing
    Import(Upload),
    /// Upload photographs of lots
    Photographs(Photographs),
    /// Save a CSV file for the accounts
    Export {
        sale: SaleId,
        #[arg(value_parser = ["results", "invoices", "bidders", "sellers"])]
        what: String,
        #[command(flatten)]
        to: Destination,
    },
    /// Save a seller's statement as a PDF
    Statement {
        sale: SaleId,
        seller: String,
        #[command(flatten)]
        to: Destination,
    },
    /// Show one lot or its bids, or act on it
    Lot(lot::Command),
    /// Publish a draft, so that its lots take bids
    Open { sale: SaleId },
    /// Call the first lot
    Start(Addressee),
    /// Call the next lot, or end the sale after its last
    Next {
        #[command(flatten)]
        to: Addressee,
        /// Call this lot, out of order
        #[arg(long)]
        lot: Option<LotNumber>,
        /// Fail unless this lot is still the current one
        #[arg(long, value_name = "LOT")]
        if_current: Option<LotNumber>,
    },
    /// Stop every clock and refuse bids
    Pause(Addressee),
    /// Carry on after a pause
    Resume(Addressee),
    /// Show a notice on every screen
    Announce {
        #[command(flatten)]
        to: Addressee,
        /// Leave it out to take the notice down
        text: Option<String>,
    },
    /// Move a lot in the running order
    Move {
        #[command(flatten)]
        to: Addressee,
        lot: LotNumber,
        /// The lot that it is to follow [default: it goes first]
        #[arg(long, value_name = "LOT")]
        after: Option<LotNumber>,
    },
    /// Print a token with which a clerk runs this sale
    Clerk {
        sale: SaleId,
        /// Their name in the audit trail
        name: String,
    },
}

/// What every sale action takes.
#[derive(clap::Args)]
struct Addressee {
    sale: SaleId,
    #[command(flatten)]
    id: ActionId,
}

#[derive(Deserialize)]
struct Sale {
    id: String,
    title: String,
    format: String,
    state: String,
    current: Option<String>,
    starts_at: Option<Timestamp>,
    announcement: Option<String>,
    rehearsal: bool,
    #[serde(flatten)]
    notation: Notation,
}

pub async fn run(Command { task, flags }: Command) -> anyhow::Result<()> {
    let client = flags.staff()?;
    let reply = match task {
        Task::List => client.list::<Value>(&["v1", "sales"]).await?.into(),
        Task::Show { sale } => client.get(&["v1", "sales", sale.as_str()]).await?,
        Task::Create { sale, terms } => client.put(&["v1", "sales", sale.as_str()], &json_in(&terms)?).await?,
        Task::Import(upload) => return upload.lots(&client, &flags).await,
        Task::Photographs(photographs) => return photographs.upload(&client, &flags).await,
        Task::Export { sale, what, to } => {
            let route = ["v1", "sales", sale.as_str(), &format!("{what}.csv")];
            return to.save(&client, &flags, &route, &format!("{sale}-{what}.csv")).await;
        }
        Task::Statement { sale, seller, to } => {
            let route = ["v1", "sales", sale.as_str(), "sellers", &seller, "statement"];
            return to.save(&client, &flags, &route, &format!("{sale}-{seller}.pdf")).await;
        }
        Task::Lots { sale } => {
            let path = ["v1", "sales", sale.as_str(), "lots"];

            let notation = Notation::of(&client, &sale).await?;
            return lot::print(&flags, &notation, client.list::<Value>(&path).await?.into());
        }
        Task::Lot(command) => return lot::run(command, &client, &flags).await,
        Task::Open { sale } => {
            client.trigger(&["v1", "sales", sale.as_str(), "open"]).await?;
            client.get(&["v1", "sales", sale.as_str()]).await?
        }
        Task::Start(to) => to.act(&client, SaleAction::Start {}).await?,
        Task::Next { to, lot, if_current } => to.act(&client, SaleAction::Next { if_current, lot }).await?,
        Task::Pause(to) => to.act(&client, SaleAction::Pause {}).await?,
        Task::Resume(to) => to.act(&client, SaleAction::Resume {}).await?,
        Task::Announce { to, text } => to.act(&client, SaleAction::Announce { text }).await?,
        Task::Move { to, lot, after } => to.act(&client, SaleAction::Move { lot, after }).await?,
        Task::Clerk { sale, name } => {
            let clerk: Value = client.post(&["v1", "sales", sale.as_str(), "clerks"], &json!({ "name": name })).await?;
            say!("{}", if flags.json { format!("{clerk:#}") } else { cell(clerk["token"].as_str()) });
            return Ok(());
        }
    };
    flags.tabulate(reply, ["SALE", "FORMAT", "STATE", "CURRENT", "STARTS", "TITLE", "ANNOUNCEMENT"], |sale: Sale| {
        let title = if sale.rehearsal { format!("{} (rehearsal)", sale.title) } else { sale.title };
        let starts = sale.notation.time(sale.starts_at);
        [sale.id, sale.format, sale.state, cell(sale.current), starts, title, cell(sale.announcement)]
    })
}

impl Addressee {
    async fn act(&self, client: &Client, action: SaleAction) -> anyhow::Result<Value> {
        self.id.send(client, &["v1", "sales", self.sale.as_str(), "actions"], None, action).await
    }
}

/// As written, so that the line numbers in the gateway's errors are the file's.
fn json_in(file: &Path) -> anyhow::Result<Box<RawValue>> {
    let bytes = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    read_json(&bytes).with_context(|| format!("{} is not JSON", file.display()))
}
