//! `gavel staff`.

use gavel_proto::{
    SaleId, StaffId, Timestamp,
    house::{StaffAction, StaffPatch, StaffRole},
};
use serde::Deserialize;
use serde_json::json;

use super::{
    Client, Flags, Reply,
    changes::Author,
    output::{cell, utc, yes_or_blank},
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
    /// List the staff
    List,
    /// Add a member of staff or amend them, and print a link for them to sign in with
    Add {
        /// What the audit trail calls them
        id: StaffId,
        /// Needed for someone new
        #[arg(long)]
        name: Option<String>,
        /// With it, they can sign in by mail
        #[arg(long)]
        email: Option<String>,
        /// Needed for someone new: manager, office, clerk or bookkeeper
        #[arg(long, value_parser = role)]
        role: Option<StaffRole>,
    },
    /// Print a link to sign in with, which works once, for 15 minutes
    Link { id: StaffId },
    /// Sign someone out on every device
    SignOut { id: StaffId },
    /// Shut a leaver out, and end every link that they made
    Remove { id: StaffId },
    /// List a sale's clerks' links, which `gavel sale clerk` makes
    Clerks { sale: SaleId },
    /// Revoke one clerk's link
    Revoke { sale: SaleId, link: String },
}

#[derive(Deserialize)]
struct Member {
    id: String,
    role: Option<String>,
    name: String,
    email: Option<String>,
}

#[derive(Deserialize)]
struct SignIn {
    url: String,
}

#[derive(Deserialize)]
struct ClerkLink {
    id: String,
    name: String,
    made_by: Author,
    expires_at: Timestamp,
    revoked: bool,
}

pub async fn run(Command { task, flags }: Command) -> anyhow::Result<()> {
    let api = flags.admin()?;
    let (id, action, done) = match task {
        Task::List => return list(&api, &flags).await,
        Task::Add { id, name, email, role } => {
            api.post::<Reply>(&["v1", "staff"], &[StaffPatch { id: id.clone(), name, email, role }]).await?.warn();
            return link(&api, &flags, &id).await;
        }
        Task::Link { id } => return link(&api, &flags, &id).await,
        Task::Clerks { sale } => return clerks(&api, &flags, &sale).await,
        Task::Revoke { sale, link } => {
            let path = ["v1", "sales", sale.as_str(), "clerks", &link, "actions"];
            api.act::<Reply>(&path, json!({ "action": "revoke" })).await?.warn();
            return clerks(&api, &flags, &sale).await;
        }
        Task::SignOut { id } => (id, StaffAction::SignOut {}, "signed out"),
        Task::Remove { id } => (id, StaffAction::Remove {}, "removed"),
    };
    let reply: Reply = api.act(&["v1", "staff", id.as_str(), "actions"], action).await?;
    flags.report(&reply, &format!("{id} is {done}."));
    Ok(())
}

pub async fn list(api: &Client, flags: &Flags) -> anyhow::Result<()> {
    let staff: Vec<Reply<Member>> = api.list(&["v1", "staff"]).await?;
    flags.print_rows(&staff, ["ID", "ROLE", "NAME", "EMAIL"], |it| {
        [it.id.clone(), cell(&it.role), it.name.clone(), cell(&it.email)]
    });
    Ok(())
}

async fn link(api: &Client, flags: &Flags, id: &StaffId) -> anyhow::Result<()> {
    let reply: Reply<SignIn> = api.act(&["v1", "staff", id.as_str(), "actions"], StaffAction::Link {}).await?;
    flags.report(&reply, &format!("This link signs {id} in, once, within 15 minutes: {}", reply.url));
    Ok(())
}

async fn clerks(api: &Client, flags: &Flags, sale: &SaleId) -> anyhow::Result<()> {
    let links: Vec<Reply<ClerkLink>> = api.list(&["v1", "sales", sale.as_str(), "clerks"]).await?;
    flags.print_rows(&links, ["LINK", "NAME", "MADE BY", "EXPIRES", "REVOKED"], |it| {
        [it.id.clone(), it.name.clone(), it.made_by.name.clone(), utc(it.expires_at), yes_or_blank(it.revoked)]
    });
    Ok(())
}

fn role(name: &str) -> Result<StaffRole, &'static str> {
    serde_json::from_value(name.into()).map_err(|_| "use manager, office, clerk or bookkeeper")
}
