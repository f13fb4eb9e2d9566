//! `gavel stock`.

use std::{fs, path::PathBuf};

use anyhow::Context;
use gavel_proto::{
    ClientId, Currency, Money, Percent, SaleId, Timestamp,
    socket::read_json,
    stock::{ConsignmentId, ItemId},
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Client, Flags, Reply,
    action_id::ActionId,
    download::Destination,
    import::Sheet,
    output::{cell, fields, id_and_name, table, utc},
    unless_empty,
};

const HEADINGS: [&str; 7] = ["ITEM", "STATE", "LOCATION", "LOT", "ESTIMATE", "SELLER", "TITLE"];

#[derive(clap::Args)]
pub struct Command {
    #[command(subcommand)]
    task: Task,
    #[command(flatten)]
    id: ActionId,
    #[command(flatten)]
    flags: Flags,
}

#[derive(clap::Subcommand)]
enum Task {
    /// Find items by number, words, seller's name or location
    List {
        words: Vec<String>,
        #[arg(long, value_name = "CLIENT")]
        seller: Option<ClientId>,
        #[arg(long, value_parser = ["in_stock", "in_sale", "sold", "collected", "returned"])]
        state: Option<String>,
        #[arg(long)]
        location: Option<String>,
        #[arg(long)]
        sale: Option<SaleId>,
        /// Only those in stock that a sale has failed to sell
        #[arg(long)]
        unsold: bool,
    },
    /// Show an item with its history
    Show { item: ItemId },
    /// Take in a seller's goods as one consignment
    Add {
        seller: ClientId,
        /// One for each item
        #[arg(required = true)]
        titles: Vec<String>,
        #[arg(long)]
        location: Option<String>,
    },
    /// Take in the items in a spreadsheet, as a consignment for each seller
    Import {
        #[command(flatten)]
        sheet: Sheet,
        /// The seller of rows that name none
        #[arg(long, value_name = "CLIENT")]
        seller: Option<ClientId>,
        /// Of its amounts [default: that of the usual terms, or else of the house's sales]
        #[arg(long, value_name = "CODE")]
        currency: Option<String>,
    },
    /// Change an item's description, estimates or reserve
    Amend {
        item: ItemId,
        /// A JSON file of its fields, as the HTTP API takes them
        fields: PathBuf,
    },
    /// Add photographs to an item
    Photograph {
        item: ItemId,
        #[arg(required = true)]
        files: Vec<PathBuf>,
    },
    /// Make items lots of a sale, all or none
    Allocate {
        sale: SaleId,
        #[command(flatten)]
        chosen: Chosen,
        #[arg(long)]
        as_one_lot: bool,
        /// Lower their estimates and reserves to this share, as 80
        #[arg(long, value_name = "PERCENT")]
        estimate_percent: Option<Percent>,
    },
    /// Take items out of a draft
    Release(Chosen),
    /// Record where items now are
    Move {
        location: String,
        #[command(flatten)]
        chosen: Chosen,
    },
    /// Record that items have gone back to their seller
    Return(Chosen),
    /// Take in again an item that was returned, or was collected before its sale was cancelled
    TakeBack(Chosen),
    /// Save a consignment's receipt, or mail it to the seller
    Receipt {
        consignment: ConsignmentId,
        #[arg(long, conflicts_with = "out")]
        mail: bool,
        #[command(flatten)]
        to: Destination,
    },
    /// Save items' labels, their return note, or the porters' list by location
    Print {
        #[arg(value_parser = ["labels", "return-note", "picking-list"])]
        paper: String,
        #[arg(required_unless_present = "sale", conflicts_with = "sale")]
        items: Vec<ItemId>,
        /// All of this sale's items
        #[arg(long)]
        sale: Option<SaleId>,
        #[command(flatten)]
        to: Destination,
    },
}

#[derive(clap::Args)]
struct Chosen {
    #[arg(required = true)]
    items: Vec<ItemId>,
}

#[derive(Deserialize)]
struct Item {
    item: String,
    state: String,
    title: String,
    location: Option<String>,
    seller: String,
    seller_name: String,
    currency: Option<Currency>,
    estimate_low: Option<Money>,
    estimate_high: Option<Money>,
    reserve: Option<Money>,
    sale: Option<String>,
    lot: Option<String>,
    #[serde(default)]
    history: Vec<HistoryLine>,
}

#[derive(Deserialize)]
struct HistoryLine {
    at: Timestamp,
    by: Option<String>,
    text: String,
}

#[derive(Deserialize)]
struct Items {
    items: Vec<Item>,
}

#[derive(Deserialize)]
struct Imported {
    consignments: Vec<Consignment>,
}

#[derive(Deserialize)]
struct Consignment {
    consignment: Option<String>,
    seller: String,
    seller_name: String,
    items: usize,
}

pub async fn run(Command { task, id, flags }: Command) -> anyhow::Result<()> {
    let api = flags.admin()?.for_bulk()?;
    let send = async |route: &[&str], body: Value| {
        let reply: Reply<Items> = id.send(&api, route, None, body).await?;
        flags.print(&reply, &table(HEADINGS, reply.items.iter().map(Item::row)));
        Ok(())
    };
    let act = async |action: &str, Chosen { items }: Chosen, mut body: Value| {
        body["action"] = action.into();
        body["items"] = json!(items);
        send(&["v1", "items", "actions"], body).await
    };
    match task {
        Task::List { words, seller, state, location, sale, unsold } => {
            let api = api.asking(&[
                ("q", Some(words.join(" "))),
                ("seller", seller.map(|seller| seller.to_string())),
                ("state", state),
                ("location", location),
                ("sale", sale.map(|sale| sale.to_string())),
                ("unsold", Some(unsold.to_string())),
                ("limit", Some("1000".into())),
            ]);
            flags.print_rows(&api.list(&["v1", "items"]).await?, HEADINGS, Item::row);
            Ok(())
        }
        Task::Show { item } => show(&api, &flags, item).await,
        Task::Add { seller, titles, location } => {
            let items: Value = titles.iter().map(|title| json!({ "title": title, "location": location })).collect();
            send(&["v1", "consignments"], json!({ "seller": seller, "items": items })).await
        }
        Task::Import { sheet, seller, currency } => {
            let currency = currency.map(|code| code.to_uppercase());
            let api = api.asking(&[("seller", seller.map(|seller| seller.to_string())), ("currency", currency)]);
            import(&api, &flags, &sheet).await
        }
        Task::Amend { item, fields } => {
            let fields: Value =
                read_json(&read(&fields)?).with_context(|| format!("{} is not JSON", fields.display()))?;
            api.put::<Reply>(&["v1", "items", &item.to_string()], &fields).await?;
            show(&api, &flags, item).await
        }
        Task::Photograph { item, files } => {
            for file in files {
                let route = ["v1", "items", &item.to_string(), "photographs"];
                let uploaded = api.upload::<Reply>(&route, &[], "application/octet-stream", read(&file)?).await;
                uploaded.with_context(|| file.display().to_string())?;
            }
            show(&api, &flags, item).await
        }
        Task::Allocate { sale, chosen, as_one_lot, estimate_percent } => {
            act(
                "allocate",
                chosen,
                json!({ "sale": sale, "as_one_lot": as_one_lot, "estimate_percent": estimate_percent }),
            )
            .await
        }
        Task::Release(chosen) => act("release", chosen, json!({})).await,
        Task::Move { location, chosen } => act("move", chosen, json!({ "location": location })).await,
        Task::Return(chosen) => act("return", chosen, json!({})).await,
        Task::TakeBack(chosen) => act("take_back", chosen, json!({})).await,
        Task::Receipt { consignment, mail: true, .. } => {
            let route = ["v1", "consignments", &consignment.to_string(), "actions"];
            let reply: Reply = id.send(&api, &route, None, json!({ "action": "mail_receipt" })).await?;
            flags.report(&reply, "The receipt is on its way.");
            Ok(())
        }
        Task::Receipt { consignment, mail: false, to } => {
            let route = ["v1", "consignments", &consignment.to_string(), "receipt"];
            to.save(&api, &flags, &route, &format!("receipt-{consignment}.pdf")).await
        }
        Task::Print { paper, items, sale, to } => {
            let request = json!({ "paper": paper.replace('-', "_"), "items": unless_empty(items), "sale": sale });
            to.write(&flags, &api.printed(&["v1", "items", "papers"], &request).await?, &format!("{paper}.pdf"))
        }
    }
}

async fn show(api: &Client, flags: &Flags, item: ItemId) -> anyhow::Result<()> {
    let item: Reply<Item> = api.get(&["v1", "items", &item.to_string()]).await?;
    let [number, state, location, lot, estimate, seller, title] = item.row();
    let particulars = fields([
        ("item", number),
        ("title", title),
        ("state", state),
        ("location", location),
        ("lot", lot),
        ("seller", seller),
        ("estimate", estimate),
        ("reserve", item.written([item.reserve])),
    ]);
    let history = item.history.iter().map(|line| [utc(line.at), cell(&line.by), line.text.clone()]);
    flags.print(&item, &format!("{particulars}\n\n{}", table(["WHEN", "WHO", "WHAT"], history)));
    Ok(())
}

async fn import(api: &Client, flags: &Flags, sheet: &Sheet) -> anyhow::Result<()> {
    let reply: Reply<Imported> = sheet.send(api, flags, &["v1", "items"]).await?;
    let rows = reply.consignments.iter().map(|it| {
        let number = it.consignment.clone().unwrap_or_else(|| "would be new".into());
        [number, id_and_name(&it.seller, &it.seller_name), it.items.to_string()]
    });
    flags.print(&reply, &table(["CONSIGNMENT", "SELLER", "ITEMS"], rows));
    Ok(())
}

fn read(file: &PathBuf) -> anyhow::Result<Vec<u8>> {
    fs::read(file).with_context(|| format!("cannot read {}", file.display()))
}

impl Item {
    fn row(&self) -> [String; 7] {
        [
            self.item.clone(),
            self.state.clone(),
            cell(&self.location),
            cell(&self.sale.as_ref().zip(self.lot.as_ref()).map(|(sale, lot)| format!("{sale}/{lot}"))),
            self.written([self.estimate_low, self.estimate_high]),
            id_and_name(&self.seller, &self.seller_name),
            self.title.clone(),
        ]
    }

    /// With a dash between.
    fn written<const N: usize>(&self, amounts: [Option<Money>; N]) -> String {
        let currency = self.currency.clone().unwrap_or_else(|| Currency::new(""));
        amounts.into_iter().flatten().map(|amount| currency.written(amount)).collect::<Vec<_>>().join("–")
    }
}
