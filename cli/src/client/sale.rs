//! `gavel sale`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Context;
use gavel_proto::{LotNumber, Paddle, Percent, SaleId, Timestamp, action::SaleAction, socket::read_json};
use serde::Deserialize;
use serde_json::{json, value::RawValue};

use super::{
    Client, Flags, Reply, action_id::ActionId, download::Destination, import::Upload, lot, notation::Notation,
    output::cell, photographs::Photographs, preparing,
};
use crate::confirmation::Confirmation;

const HEADINGS: [&str; 7] = ["SALE", "FORMAT", "STATE", "CURRENT", "STARTS", "TITLE", "ANNOUNCEMENT"];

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
    Import {
        #[command(flatten)]
        upload: Upload,
        /// Put a late lot, such as 5A, behind the lot with the next lower number [default: new lots go last]
        #[arg(long)]
        by_number: bool,
        /// Start each new lot that has no start at this share of its low estimate, as 50
        #[arg(long, value_name = "PERCENT")]
        start_percent: Option<Percent>,
    },
    /// Take lots out of a draft
    Remove {
        #[command(flatten)]
        to: Addressee,
        #[arg(required = true)]
        lots: Vec<LotNumber>,
    },
    /// Number a draft's lots in their running order
    Number {
        #[command(flatten)]
        to: Addressee,
        /// The first lot's number [default: 1]
        #[arg(long, value_name = "N")]
        from: Option<u32>,
    },
    /// Cancel the sale of a buyer's unpaid lots, block them, and tell the sellers
    Default {
        #[command(flatten)]
        to: Addressee,
        paddle: u32,
    },
    /// Add an earlier sale's unsold lots, under the next free numbers
    Reoffer {
        sale: SaleId,
        /// The earlier sale
        #[arg(long, value_name = "SALE")]
        from: SaleId,
        /// Only these lots of the earlier sale
        lots: Vec<LotNumber>,
    },
    /// Show a draft's rates, its first and last closes, and what looks wrong
    Review { sale: SaleId },
    /// Make a sale that has no bids a draft again
    ReturnToDraft(Addressee),
    /// Move every close of a timed sale later
    Postpone {
        #[command(flatten)]
        to: Addressee,
        /// As 90m, or "2h 30m"
        by: jiff::SignedDuration,
    },
    /// Book a bidder to be rung for a lot
    Telephone {
        #[command(flatten)]
        to: Addressee,
        lot: LotNumber,
        paddle: u32,
        /// How far staff may bid for them if they do not answer, as 1250
        #[arg(long, value_name = "AMOUNT", conflicts_with = "cancel")]
        cover: Option<String>,
        /// Cancel the booking
        #[arg(long)]
        cancel: bool,
    },
    /// List the lots with their reserves, absentee bids and telephone bookings
    Book { sale: SaleId },
    /// Upload photographs of lots
    Photographs(Photographs),
    /// Save a CSV file, for the accounts or to import again
    Export {
        sale: SaleId,
        #[arg(value_parser = ["catalogue", "results", "invoices", "bidders", "sellers"])]
        what: String,
        #[command(flatten)]
        to: Destination,
    },
    /// Show one lot or its bids, or act on it
    Lot(lot::Command),
    /// Review a draft and then publish it, so that its lots take bids; it asks first if the review has warnings
    Open {
        sale: SaleId,
        #[command(flatten)]
        confirmation: Confirmation,
    },
    /// Change when a live or clerked sale starts, and tell those who have bid
    Reschedule {
        sale: SaleId,
        /// In the sale's time zone, as "2027-03-04 10:30"
        starts_at: String,
    },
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
pub struct Sale {
    id: String,
    title: String,
    format: String,
    state: String,
    current: Option<String>,
    starts_at: Option<Timestamp>,
    announcement: Option<String>,
    rehearsal: bool,
    /// Only after `default`.
    #[serde(default)]
    cancelled: Vec<String>,
    #[serde(flatten)]
    notation: Notation,
}

#[derive(Deserialize)]
struct Clerk {
    token: String,
}

pub async fn run(Command { task, flags }: Command) -> anyhow::Result<()> {
    let client = flags.staff()?;
    let reply: Reply<Sale> = match task {
        Task::List => {
            let sales: Vec<Reply<Sale>> = client.list(&["v1", "sales"]).await?;
            flags.print_rows(&sales, HEADINGS, Sale::row);
            return Ok(());
        }
        Task::Show { sale } => client.get(&["v1", "sales", sale.as_str()]).await?,
        Task::Create { sale, terms } => client.put(&["v1", "sales", sale.as_str()], &json_in(&terms)?).await?,
        Task::Import { upload, by_number, start_percent } => {
            let query =
                [("by_number", by_number.then(|| "true".into())), ("start_percent", start_percent.map(String::from))];
            return upload.lots(&client.asking(&query), &flags).await;
        }
        Task::Remove { to, lots } => to.act(&client, SaleAction::Remove { lots }).await?,
        Task::Number { to, from } => to.act(&client, SaleAction::NumberLots { from }).await?,
        Task::Default { to, paddle } => {
            let reply = to.act(&client, SaleAction::Default { paddle: Paddle(paddle) }).await?;
            flags
                .report(&reply, &format!("Paddle {paddle} is blocked. Lots cancelled: {}", reply.cancelled.join(", ")));
            return Ok(());
        }
        Task::Reoffer { sale, from, lots } => return preparing::reoffer(&client, &flags, &sale, &from, lots).await,
        Task::Review { sale } => return preparing::review(&client, &flags, &sale).await,
        Task::Book { sale } => return preparing::book(&client, &flags, &sale).await,
        Task::ReturnToDraft(to) => to.act(&client, SaleAction::ReturnToDraft {}).await?,
        Task::Postpone { to, by } => {
            let ms = by.as_millis().try_into().ok().context("closes can only be moved later")?;
            to.act(&client, SaleAction::Postpone { ms }).await?
        }
        Task::Telephone { to, lot, paddle, cover, cancel: false } => {
            let notation = Notation::of(&client, &to.sale).await?;
            let cover = cover.map(|cover| notation.read_amount(&cover)).transpose().context("--cover")?;
            to.act(&client, SaleAction::BookTelephone { lot, paddle: Paddle(paddle), cover }).await?
        }
        Task::Telephone { to, lot, paddle, cancel: true, .. } => {
            to.act(&client, SaleAction::CancelTelephone { lot, paddle: Paddle(paddle) }).await?
        }
        Task::Photographs(photographs) => return photographs.upload(&client, &flags).await,
        Task::Export { sale, what, to } => {
            let route = ["v1", "sales", sale.as_str(), &format!("{what}.csv")];
            return to.save(&client, &flags, &route, &format!("{sale}-{what}.csv")).await;
        }
        Task::Lots { sale } => return lot::list(&client, &flags, &sale).await,
        Task::Lot(command) => return lot::run(command, &client, &flags).await,
        Task::Open { sale, confirmation } => preparing::open(&client, &flags, &sale, &confirmation).await?,
        Task::Reschedule { sale, starts_at } => preparing::reschedule(&client, &sale, &starts_at).await?,
        Task::Start(to) => to.act(&client, SaleAction::Start {}).await?,
        Task::Next { to, lot, if_current } => to.act(&client, SaleAction::Next { if_current, lot }).await?,
        Task::Pause(to) => to.act(&client, SaleAction::Pause {}).await?,
        Task::Resume(to) => to.act(&client, SaleAction::Resume {}).await?,
        Task::Announce { to, text } => to.act(&client, SaleAction::Announce { text }).await?,
        Task::Move { to, lot, after } => to.act(&client, SaleAction::Move { lot, after }).await?,
        Task::Clerk { sale, name } => {
            let clerk: Reply<Clerk> =
                client.post(&["v1", "sales", sale.as_str(), "clerks"], &json!({ "name": name })).await?;
            flags.report(&clerk, &clerk.token);
            return Ok(());
        }
    };
    flags.print_row(&reply, HEADINGS, reply.row());
    Ok(())
}

impl Sale {
    fn row(&self) -> [String; 7] {
        [
            self.id.clone(),
            self.format.clone(),
            self.state.clone(),
            cell(&self.current),
            self.notation.time(self.starts_at),
            if self.rehearsal { format!("{} (rehearsal)", self.title) } else { self.title.clone() },
            cell(&self.announcement),
        ]
    }
}

impl Addressee {
    async fn act(&self, client: &Client, action: SaleAction) -> anyhow::Result<Reply<Sale>> {
        self.id.send(client, &["v1", "sales", self.sale.as_str(), "actions"], None, action).await
    }
}

/// As written, so that the line numbers in the gateway's errors are the file's.
fn json_in(file: &Path) -> anyhow::Result<Box<RawValue>> {
    let bytes = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    read_json(&bytes).with_context(|| format!("{} is not JSON", file.display()))
}
