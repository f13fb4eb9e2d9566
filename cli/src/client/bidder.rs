//! `gavel bidder`.

use gavel_proto::{
    BidderId, Money, Paddle, SaleId,
    bidder::{Bidder, BidderPatch},
    catalogue::Edit,
};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Client, Flags, Reply, import::Upload, notation::Notation, output::cell};

#[derive(clap::Args)]
pub struct Command {
    #[command(subcommand)]
    task: Task,
    #[command(flatten)]
    flags: Flags,
}

#[derive(clap::Subcommand)]
enum Task {
    /// List a sale's bidders by paddle
    List { sale: SaleId },
    /// Register a bidder or amend their details, and print their paddle, token and client
    Add(Box<NewBidder>),
    /// Register or amend the bidders in a spreadsheet, all or nothing
    Import(Upload),
    /// Enter the absentee bids in a spreadsheet, in its order
    Absentee {
        #[command(flatten)]
        upload: Upload,
        /// Mail each bidder those of their bids that counted
        #[arg(long)]
        confirm: bool,
    },
    /// Print a new link for each approved bidder, as is needed after a restore
    Links { sale: SaleId },
    /// Let a bidder bid
    Approve(Who),
    /// Refuse a bidder's further bids; those already made stand
    Suspend(Who),
    /// Turn an application down
    Reject(Who),
    /// Set the most that one bid of a bidder's may be
    Limit {
        #[command(flatten)]
        who: Who,
        /// In major units, or "none"
        amount: String,
    },
    /// Set the most that a bidder's won lots and leading bids may come to
    CreditLimit {
        #[command(flatten)]
        who: Who,
        /// In major units, or "none"
        amount: String,
    },
}

#[derive(clap::Args)]
struct Who {
    sale: SaleId,
    /// The house's own id for the bidder
    bidder: BidderId,
}

#[derive(clap::Args)]
struct NewBidder {
    sale: SaleId,
    /// A known client's id, which needs no other details, or an id for a new one [default: the client who has this
    /// name and email, or else a new client]
    bidder: Option<BidderId>,
    /// Needed unless the id is that of a known client
    #[arg(long, required_unless_present = "bidder")]
    name: Option<String>,
    /// It does not change a known client's email; `gavel client add` does
    #[arg(long)]
    email: Option<String>,
    #[arg(long)]
    phone: Option<String>,
    #[arg(long)]
    address: Option<String>,
    /// [default: the next free one]
    #[arg(long)]
    paddle: Option<u32>,
    /// The most that one bid of theirs may be, in major units
    #[arg(long, value_name = "AMOUNT")]
    limit: Option<String>,
    /// The most that their won lots and leading bids may come to, in major units
    #[arg(long, value_name = "AMOUNT")]
    credit_limit: Option<String>,
    /// Refuse their bids until they are approved
    #[arg(long)]
    unapproved: bool,
}

/// A [`BidderPatch`] whose id may be left out. A `null` would clear a field.
#[derive(Serialize)]
struct Registration {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<BidderId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    email: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    phone: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    address: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    paddle: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bid_limit: Option<Money>,
    #[serde(skip_serializing_if = "Option::is_none")]
    credit_limit: Option<Money>,
    #[serde(skip_serializing_if = "Option::is_none")]
    approved: Option<bool>,
}

#[derive(Deserialize)]
struct Listed {
    #[serde(flatten)]
    bidder: Bidder,
    credit_used: Option<Money>,
    warning: Option<String>,
}

#[derive(Deserialize)]
struct Registered {
    id: String,
    name: Option<String>,
    paddle: Option<Paddle>,
    token: Option<String>,
    client: Option<String>,
}

#[derive(Deserialize)]
struct Links {
    links: Vec<Reply<Link>>,
}

#[derive(Deserialize)]
struct Link {
    paddle: Paddle,
    name: String,
    email: Option<String>,
    token: String,
    url: Option<String>,
}

pub async fn run(Command { task, flags }: Command) -> anyhow::Result<()> {
    let client = flags.admin()?;
    let (sale, patch, heading, outcome) = match task {
        Task::List { sale } => return list(&client, &flags, &sale).await,
        Task::Add(bidder) => return add(&client, &flags, *bidder).await,
        Task::Links { sale } => return links(&client, &flags, &sale).await,
        Task::Import(upload) => return upload.bidders(&client, &flags).await,
        Task::Absentee { upload, confirm } => {
            return upload.absentee_bids(&client.asking(&[("confirm", confirm.then(|| "true".into()))]), &flags).await;
        }
        Task::Approve(Who { sale, bidder }) => {
            (sale, BidderPatch { approved: Some(true), ..BidderPatch::of(bidder) }, "NOW", "approved".into())
        }
        Task::Suspend(Who { sale, bidder }) => {
            (sale, BidderPatch { approved: Some(false), ..BidderPatch::of(bidder) }, "NOW", "suspended".into())
        }
        Task::Reject(Who { sale, bidder }) => {
            (sale, BidderPatch { rejected: true, ..BidderPatch::of(bidder) }, "NOW", "rejected".into())
        }
        Task::Limit { who: Who { sale, bidder }, amount } => {
            let notation = Notation::of(&client, &sale).await?;
            let limit = read_limit(&notation, &amount)?;
            let outcome = limit.map_or("without a limit".into(), |it| format!("limited to {}", notation.amount(it)));
            (sale, BidderPatch { bid_limit: Edit::Set(limit), ..BidderPatch::of(bidder) }, "NOW", outcome)
        }
        Task::CreditLimit { who: Who { sale, bidder }, amount } => {
            let notation = Notation::of(&client, &sale).await?;
            let limit = read_limit(&notation, &amount)?;
            let outcome = limit.map_or("none".into(), |it| notation.amount(it));
            (sale, BidderPatch { credit_limit: Edit::Set(limit), ..BidderPatch::of(bidder) }, "CREDIT", outcome)
        }
    };
    let bidder = register(&client, &sale, patch).await?;
    let row = [cell(&bidder.paddle), bidder.id.clone(), outcome, cell(&bidder.name)];
    flags.print_row(&bidder, ["PADDLE", "ID", heading, "NAME"], row);
    Ok(())
}

fn read_limit(notation: &Notation, amount: &str) -> anyhow::Result<Option<Money>> {
    if amount == "none" { Ok(None) } else { notation.read_amount(amount).map(Some) }
}

async fn register(client: &Client, sale: &SaleId, bidder: impl Serialize) -> anyhow::Result<Reply<Registered>> {
    let [registered]: [Reply<Registered>; 1] =
        client.post(&["v1", "sales", sale.as_str(), "bidders"], &[bidder]).await?;
    Ok(registered)
}

async fn add(client: &Client, flags: &Flags, new: NewBidder) -> anyhow::Result<()> {
    let notation = Notation::of(client, &new.sale).await?;
    let read = |limit: Option<String>| limit.map(|limit| notation.read_amount(&limit)).transpose();
    let registration = Registration {
        id: new.bidder,
        name: new.name,
        email: new.email,
        phone: new.phone,
        address: new.address,
        paddle: new.paddle,
        bid_limit: read(new.limit)?,
        credit_limit: read(new.credit_limit)?,
        approved: new.unapproved.then_some(false),
    };
    let bidder = register(client, &new.sale, registration).await?;
    let row = [cell(&bidder.paddle), bidder.id.clone(), cell(&bidder.token), cell(&bidder.client), cell(&bidder.name)];
    flags.print_row(&bidder, ["PADDLE", "ID", "TOKEN", "CLIENT", "NAME"], row);
    Ok(())
}

async fn links(client: &Client, flags: &Flags, sale: &SaleId) -> anyhow::Result<()> {
    let reply: Reply<Links> = client.post(&["v1", "sales", sale.as_str(), "links"], &json!({})).await?;
    reply.warn();
    let page = client.url(&["sales", sale.as_str()]);
    flags.print_rows(&reply.links, ["PADDLE", "NAME", "EMAIL", "LINK"], |link| {
        let url = link.url.clone().unwrap_or_else(|| format!("{page}#token={}", link.token));
        [link.paddle.to_string(), link.name.clone(), cell(&link.email), url]
    });
    Ok(())
}

async fn list(client: &Client, flags: &Flags, sale: &SaleId) -> anyhow::Result<()> {
    let notation = Notation::of(client, sale).await?;
    let bidders: Vec<Reply<Listed>> = client.list(&["v1", "sales", sale.as_str(), "bidders"]).await?;
    let headings =
        ["PADDLE", "ID", "APPROVED", "LIMIT", "CREDIT", "USED", "NAME", "EMAIL", "PHONE", "STATUS", "WARNING"];
    flags.print_rows(&bidders, headings, |Listed { bidder, credit_used, warning }| {
        let status = if bidder.blocked {
            "blocked".into()
        } else if bidder.retired {
            "retired".into()
        } else if bidder.approved {
            String::new()
        } else {
            format!("{:?}", bidder.status).to_lowercase()
        };
        [
            bidder.paddle.to_string(),
            bidder.id.to_string(),
            if bidder.approved { "yes" } else { "no" }.into(),
            notation.amount(bidder.bid_limit),
            notation.amount(bidder.credit_limit),
            notation.amount(*credit_used),
            bidder.name.clone(),
            cell(&bidder.email),
            cell(&bidder.phone),
            status,
            cell(warning),
        ]
    });
    Ok(())
}
