//! `gavel client`.

use anyhow::{Context, bail};
use gavel_proto::{
    ClientId, Currency, Money, Percent, SaleId, Timestamp,
    catalogue::Edit,
    client::{ClientAction, ClientPatch},
};
use serde::Deserialize;
use serde_json::json;

use super::{
    Client, Flags, Reply, edit,
    import::Sheet,
    notation::Notation,
    output::{cell, fields, id_and_name, print_json, table, utc, yes_or_blank},
    unless_empty,
};

const HISTORY_PAGE_ITEMS: usize = 1_000;

#[derive(clap::Args)]
pub struct Command {
    #[command(subcommand)]
    task: Task,
    #[command(flatten)]
    flags: Flags,
}

#[derive(clap::Subcommand)]
enum Task {
    /// Find clients by any parts of a name, address, email, telephone number or id
    List {
        words: Vec<String>,
        /// Only likely duplicates
        #[arg(long)]
        duplicates: bool,
        /// Only those who are blocked
        #[arg(long)]
        blocked: bool,
    },
    /// Show a client, with their sales and invoices
    Show { client: ClientId },
    /// Add a client or amend them; an empty value clears a field
    Add(Box<Amendment>),
    /// Add or amend the clients in a spreadsheet
    Import(Sheet),
    /// Mail each client a link to sign in with
    Invite {
        /// [default: the sale's approved bidders]
        #[arg(required_unless_present = "sale")]
        clients: Vec<ClientId>,
        /// The sale to which the links lead
        #[arg(long)]
        sale: Option<SaleId>,
    },
    /// Refuse a client's bids in every sale
    Block { client: ClientId },
    /// Lift a block
    Unblock { client: ClientId },
    /// Record that you have seen proof of who a client is
    CheckIdentity {
        client: ClientId,
        #[arg(value_parser = ["passport", "driving_licence", "identity_card", "company_records", "other"])]
        document: String,
        /// The day on which the document expires, as 2031-05-20
        #[arg(long, value_name = "DATE")]
        expires: Option<String>,
    },
    /// Sign a client out on every device
    SignOut { client: ClientId },
    /// Join a duplicate to the client who stays; it cannot be undone
    Merge(Merge),
    /// Erase a client's details everywhere but on their invoices; it cannot be undone
    Erase {
        client: ClientId,
        /// Erase them although they are blocked; Gavel will not know them if they register again
        #[arg(long)]
        even_if_blocked: bool,
    },
}

#[derive(clap::Args)]
struct Merge {
    duplicate: ClientId,
    /// The client who stays
    #[arg(long, value_name = "CLIENT")]
    into: ClientId,
    /// Show any refusal or warnings, but change nothing
    #[arg(long)]
    dry_run: bool,
    /// Merge even if there are warnings
    #[arg(long, short)]
    yes: bool,
}

#[derive(clap::Args)]
struct Amendment {
    client: ClientId,
    /// Needed for a new client
    #[arg(long)]
    name: Option<String>,
    #[arg(long)]
    email: Option<String>,
    #[arg(long)]
    phone: Option<String>,
    #[arg(long)]
    address: Option<String>,
    #[arg(long)]
    country: Option<String>,
    #[arg(long)]
    tax_id: Option<String>,
    /// Whether their invoices bear no tax
    #[arg(long, value_name = "BOOL")]
    tax_exempt: Option<bool>,
    /// What a catalogue's seller column calls them
    #[arg(long)]
    seller_code: Option<String>,
    /// Their commission as a seller, in place of each sale's
    #[arg(long, value_name = "PERCENT")]
    commission_percent: Option<String>,
    /// Or their commission by a scale, as JSON that the HTTP API takes
    #[arg(long, value_name = "JSON", conflicts_with = "commission_percent")]
    commission: Option<String>,
    /// Their insurance as a seller, in place of each sale's
    #[arg(long, value_name = "PERCENT")]
    insurance_percent: Option<String>,
    /// Their fee for each lot as a seller, as 5 or 7.50
    #[arg(long, value_name = "AMOUNT")]
    lot_fee: Option<String>,
    /// The lot fee's currency [default: that of the usual terms, or else of the house's sales]
    #[arg(long, value_name = "CODE", requires = "lot_fee")]
    currency: Option<String>,
    /// A note that only the office sees
    #[arg(long)]
    note: Option<String>,
}

#[derive(Deserialize)]
struct Found {
    id: String,
    name: String,
    email: Option<String>,
    phone: Option<String>,
    blocked: bool,
    likely_duplicate: bool,
}

#[derive(Deserialize)]
struct Details {
    id: String,
    name: String,
    email: Option<String>,
    phone: Option<String>,
    address: Option<String>,
    country: Option<String>,
    tax_id: Option<String>,
    tax_exempt: bool,
    seller_code: Option<String>,
    commission_percent: Option<Percent>,
    insurance_percent: Option<Percent>,
    lot_fee: Option<Money>,
    bank_ending: Option<String>,
    note: Option<String>,
    blocked: bool,
    erased: bool,
    has_signed_in: bool,
    aliases: Vec<String>,
    likely_duplicates: Vec<String>,
    sales: Vec<Registration>,
    invoices: Vec<Invoice>,
}

#[derive(Deserialize)]
struct Registration {
    sale: String,
    paddle: u32,
    status: String,
    title: String,
}

#[derive(Deserialize)]
struct Invoice {
    number: String,
    sale: String,
    status: String,
    lots: Vec<String>,
}

/// The reply to an action on a client.
#[derive(Deserialize)]
pub struct Named {
    id: String,
    name: String,
}

#[derive(Deserialize)]
struct Erased {
    backups_expire_at: Option<Timestamp>,
}

#[derive(Deserialize)]
struct Imported {
    clients: Vec<Changed>,
}

#[derive(Deserialize)]
struct Changed {
    #[serde(flatten)]
    client: Named,
    change: String,
}

#[derive(Deserialize)]
struct Invited {
    invited: usize,
}

#[derive(Deserialize)]
struct House {
    usual_terms: Option<Priced>,
}

/// A sale, or the usual terms.
#[derive(Deserialize)]
struct Priced {
    currency: Option<Currency>,
}

impl Named {
    pub fn label(&self) -> String {
        id_and_name(&self.id, &self.name)
    }
}

pub async fn run(Command { task, flags }: Command) -> anyhow::Result<()> {
    let api = flags.admin()?;
    let blocking = |id, blocked| ClientPatch { blocked: Some(blocked), ..ClientPatch::of(id) };
    match task {
        Task::List { words, duplicates, blocked } => {
            let query = [
                ("q", words.join(" ")),
                ("duplicates", duplicates.to_string()),
                ("blocked", blocked.to_string()),
                ("limit", "1000".into()),
            ];
            let found: Vec<Reply<Found>> = api.find(&["v1", "clients"], &query).await?;
            flags.print_rows(&found, ["ID", "NAME", "EMAIL", "PHONE", "BLOCKED", "DUPLICATE"], |it| {
                let [blocked, duplicate] = [it.blocked, it.likely_duplicate].map(yes_or_blank);
                [it.id.clone(), it.name.clone(), cell(&it.email), cell(&it.phone), blocked, duplicate]
            });
        }
        Task::Show { client } => show(&api, &flags, &client).await?,
        Task::Add(amendment) => {
            let lot_fee = amendment.lot_fee(&api).await?;
            put(&api, &flags, ClientPatch { lot_fee, ..amendment.patch()? }).await?;
        }
        Task::Block { client } => put(&api, &flags, blocking(client, true)).await?,
        Task::Unblock { client } => put(&api, &flags, blocking(client, false)).await?,
        Task::Import(sheet) => import(&api.for_bulk()?, &flags, &sheet).await?,
        Task::Invite { clients, sale } => {
            let list = json!({ "clients": unless_empty(clients), "sale": sale });
            let reply: Reply<Invited> = api.for_bulk()?.act(&["v1", "invitations"], list).await?;
            flags.report(&reply, &format!("Invited: {}", reply.invited));
        }
        Task::CheckIdentity { client, document, expires } => {
            let read = |date: String| Timestamp::noon_on(&date, "UTC").context("--expires: write a date as 2031-05-20");
            let action = json!({ "action": "check_identity", "document": document, "expires_at": expires.map(read).transpose()? });
            let reply: Reply<Named> = api.act(&actions_of(&client), action).await?;
            flags.report(&reply, &format!("Client {}'s identity is checked.", reply.label()));
        }
        Task::SignOut { client } => {
            let reply: Reply<Named> = api.act(&actions_of(&client), ClientAction::SignOut {}).await?;
            flags.report(&reply, &format!("Client {} is signed out.", reply.label()));
        }
        Task::Merge(request) => merge(&api, &flags, request).await?,
        Task::Erase { client, even_if_blocked } => erase(&api, &flags, &client, even_if_blocked).await?,
    }
    Ok(())
}

pub fn actions_of(client: &ClientId) -> [&str; 4] {
    ["v1", "clients", client.as_str(), "actions"]
}

async fn merge(api: &Client, flags: &Flags, Merge { duplicate, into, dry_run, yes }: Merge) -> anyhow::Result<()> {
    let path = actions_of(&duplicate);
    let action = ClientAction::Merge { into: into.clone() };
    let preview: Reply<Named> = api.asking(&[("dry_run", Some("true".into()))]).act(&path, &action).await?;
    // An id that has been merged already leads to the client who stayed, whose name is not the duplicate's.
    let duplicate = if preview.id == duplicate.as_str() { preview.label() } else { duplicate.to_string() };
    if dry_run {
        flags.report(&preview, &format!("Client {duplicate} would be merged into {into}."));
        return Ok(());
    }
    if preview.has_warnings() && !yes {
        preview.warn();
        bail!("nothing was merged. To merge despite these warnings, give --yes");
    }
    let merged: Reply<Named> = api.act(&path, &action).await?;
    flags.report(&merged, &format!("Client {duplicate} is merged into {}.", merged.label()));
    Ok(())
}

async fn erase(api: &Client, flags: &Flags, id: &ClientId, even_if_blocked: bool) -> anyhow::Result<()> {
    let reply: Reply<Erased> = api.act(&actions_of(id), ClientAction::Erase { even_if_blocked }).await?;
    let backups = match reply.backups_expire_at {
        None => "No schedule deletes this house's backups.".into(),
        Some(time) => format!("The last backup that holds their details is deleted by {}.", utc(time)),
    };
    flags.report(
        &reply,
        &format!("Client {id} is erased. {backups} Delete any backup or export that was made by hand."),
    );
    Ok(())
}

/// The first page, with the bids and invoices of the later ones added.
async fn with_whole_history(api: &Client, id: &ClientId) -> anyhow::Result<serde_json::Value> {
    let page_after = async |after: Option<String>| {
        let asking = api.asking(&[("after", after), ("limit", Some(HISTORY_PAGE_ITEMS.to_string()))]);
        asking.get::<serde_json::Value>(&["v1", "clients", id.as_str()]).await
    };
    let mut client = page_after(None).await?;
    while let Some(next) = client["next"].as_str() {
        let mut page = page_after(Some(next.into())).await?;
        for list in ["bids", "invoices"] {
            if let Some((all, more)) = client[list].as_array_mut().zip(page[list].as_array_mut()) {
                all.append(more);
            }
        }
        client["next"] = page["next"].take();
    }
    Ok(client)
}

async fn show(api: &Client, flags: &Flags, id: &ClientId) -> anyhow::Result<()> {
    let client: Reply<Details> = serde_json::from_value(with_whole_history(api, id).await?)?;
    client.warn();
    if flags.json {
        print_json(&client);
        return Ok(());
    }
    let lot_fee = match client.lot_fee {
        None => String::new(),
        Some(fee) => usual_currency(api).await?.map_or_else(|| format!("{} minor units", fee.0), |it| it.plain(fee)),
    };
    let details = fields([
        ("id", client.id.clone()),
        ("name", client.name.clone()),
        ("email", cell(&client.email)),
        ("phone", cell(&client.phone)),
        ("address", cell(&client.address)),
        ("country", cell(&client.country)),
        ("tax id", cell(&client.tax_id)),
        ("tax exempt", yes_or_blank(client.tax_exempt)),
        ("seller code", cell(&client.seller_code)),
        ("commission percent", cell(&client.commission_percent)),
        ("insurance percent", cell(&client.insurance_percent)),
        ("lot fee", lot_fee),
        ("bank ending", cell(&client.bank_ending)),
        ("note", cell(&client.note)),
        ("blocked", yes_or_blank(client.blocked)),
        ("erased", yes_or_blank(client.erased)),
        ("has signed in", yes_or_blank(client.has_signed_in)),
        ("aliases", client.aliases.join(", ")),
        ("likely duplicates", client.likely_duplicates.join(", ")),
    ]);
    say!("{details}");
    let sales =
        client.sales.iter().map(|it| [it.sale.clone(), it.paddle.to_string(), it.status.clone(), it.title.clone()]);
    say!("\nSales\n{}", table(["SALE", "PADDLE", "STATUS", "TITLE"], sales));
    let invoices =
        client.invoices.iter().map(|it| [it.number.clone(), it.sale.clone(), it.status.clone(), it.lots.join(", ")]);
    say!("\nInvoices\n{}", table(["NUMBER", "SALE", "STATUS", "LOTS"], invoices));
    Ok(())
}

async fn put(api: &Client, flags: &Flags, patch: ClientPatch) -> anyhow::Result<()> {
    let reply: Reply<Imported> = api.post(&["v1", "clients"], &[patch]).await?;
    let Changed { client, change } = reply.clients.first().context("the reply names no client")?;
    flags.report(&reply, &format!("Client {} is {change}.", client.label()));
    Ok(())
}

async fn import(api: &Client, flags: &Flags, sheet: &Sheet) -> anyhow::Result<()> {
    let reply: Reply<Imported> = sheet.send(api, flags, &["v1", "clients"]).await?;
    let changes = [
        ("added", "Added", "Would add"),
        ("amended", "Amended", "Would amend"),
        ("unchanged", "Unchanged", "Unchanged"),
    ];
    let lines = changes.map(|(change, done, planned)| {
        let count = reply.clients.iter().filter(|it| it.change == change).count();
        format!("{}: {count}", if sheet.dry_run { planned } else { done })
    });
    flags.print(&reply, &lines.join("\n"));
    Ok(())
}

/// The currency in which a client's fee is written. `None` if the house's sales differ in their decimals.
async fn usual_currency(api: &Client) -> anyhow::Result<Option<Currency>> {
    let house: House = api.get(&["v1", "house"]).await?;
    if let Some(currency) = house.usual_terms.and_then(|terms| terms.currency) {
        return Ok(Some(currency));
    }
    let sales: Vec<Priced> = api.list(&["v1", "sales"]).await?;
    let mut currencies = sales.into_iter().filter_map(|sale| sale.currency);
    let first = currencies.next().unwrap_or_else(|| Currency::new("GBP"));
    Ok(currencies.all(|other| other.decimals() == first.decimals()).then_some(first))
}

impl Amendment {
    async fn lot_fee(&self, api: &Client) -> anyhow::Result<Edit<Money>> {
        let fee = match self.lot_fee.as_deref() {
            None => return Ok(Edit::Keep),
            Some("") => return Ok(Edit::Set(None)),
            Some(fee) => fee,
        };
        let currency = match &self.currency {
            Some(code) => Currency::new(code),
            None => usual_currency(api)
                .await?
                .context("--lot-fee: the house sells in several currencies; add --currency")?,
        };
        let fee = Notation::of_currency(currency.code())?.read_amount(fee).context("--lot-fee")?;
        Ok(Edit::Set(Some(fee)))
    }

    fn patch(self) -> anyhow::Result<ClientPatch> {
        let Self { client, name, email, phone, address, country, tax_id, tax_exempt, seller_code, note, .. } = self;
        let [email, phone, address, country, tax_id, seller_code, note] =
            [email, phone, address, country, tax_id, seller_code, note]
                .map(|given| if given.as_deref() == Some("") { Edit::Set(None) } else { edit(given) });
        Ok(ClientPatch {
            commission_percent: rate("--commission-percent", self.commission_percent)?,
            commission: match self.commission.as_deref() {
                None => Edit::Keep,
                Some("") => Edit::Set(None),
                Some(scale) => Edit::Set(Some(serde_json::from_str(scale).context("--commission")?)),
            },
            insurance_percent: rate("--insurance-percent", self.insurance_percent)?,
            name,
            email,
            phone,
            address,
            country,
            tax_id,
            tax_exempt,
            seller_code,
            note,
            ..ClientPatch::of(client)
        })
    }
}

fn rate(flag: &'static str, given: Option<String>) -> anyhow::Result<Edit<Percent>> {
    Ok(match given.as_deref() {
        None => Edit::Keep,
        Some("") => Edit::Set(None),
        Some(text) => Edit::Set(Some(text.parse::<Percent>().context(flag)?)),
    })
}
