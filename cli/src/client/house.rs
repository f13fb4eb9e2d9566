//! `gavel house`.

use std::{fs, path::PathBuf};

use anyhow::Context;
use gavel_proto::{
    house::{SettingsPatch, UsualTerms},
    socket::read_json,
};
use serde::Deserialize;
use serde_json::json;

use super::{
    Flags, Reply,
    output::{cell, fields, yes_or_blank},
};

#[derive(clap::Args)]
pub struct Command {
    /// The house's name
    #[arg(long)]
    name: Option<String>,
    #[arg(long)]
    address: Option<String>,
    #[arg(long)]
    tax_id: Option<String>,
    /// Its word for tax, such as VAT
    #[arg(long, value_name = "WORD")]
    tax_name: Option<String>,
    /// How and by when to pay, as printed on invoices
    #[arg(long, value_name = "TEXT")]
    payment_terms: Option<String>,
    /// When and where lots can be viewed
    #[arg(long, value_name = "TEXT")]
    viewing: Option<String>,
    /// When and where lots can be collected
    #[arg(long, value_name = "TEXT")]
    collection: Option<String>,
    /// A JPEG, PNG or WebP picture
    #[arg(long, value_name = "FILE")]
    logo: Option<PathBuf>,
    /// The colour of links and buttons on public pages, as #6b1d24
    #[arg(long, value_name = "COLOUR")]
    accent_colour: Option<String>,
    /// The background colour of public pages
    #[arg(long, value_name = "COLOUR")]
    page_colour: Option<String>,
    /// The one site whose player a sale may show, as https://player.example.com
    #[arg(long, value_name = "URL")]
    video_service: Option<String>,
    /// The conditions of sale, as plain text in UTF-8
    #[arg(long, value_name = "FILE")]
    conditions: Option<PathBuf>,
    /// The conditions on the receipt for a seller's goods, as plain text in UTF-8
    #[arg(long, value_name = "FILE")]
    seller_conditions: Option<PathBuf>,
    /// How long after a sale its sellers are told to expect their money; 0 tells them no date
    #[arg(long, value_name = "DAYS")]
    seller_payment_days: Option<u32>,
    /// From which sums staff are warned to check a buyer's identity, as JSON that the HTTP API takes
    #[arg(long, value_name = "JSON")]
    identity_thresholds: Option<String>,
    /// The privacy notice, as plain text in UTF-8
    #[arg(long, value_name = "FILE")]
    privacy_notice: Option<PathBuf>,
    /// Some of a sale's terms, as JSON, which each new sale starts from
    #[arg(long, value_name = "FILE")]
    usual_terms: Option<PathBuf>,
    /// Approve at once a client whom the office has added, or approved before
    #[arg(long, value_name = "BOOL")]
    approve_known_clients: Option<bool>,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Deserialize)]
struct House {
    name: String,
    address: String,
    tax_id: String,
    tax_name: String,
    payment_terms: String,
    viewing: String,
    collection: String,
    logo_url: Option<String>,
    accent_colour: String,
    page_colour: String,
    video_service: String,
    conditions_version: usize,
    /// This and the usual terms are only for the office.
    #[serde(default)]
    approve_known_clients: bool,
    usual_terms: Option<UsualTerms>,
    sends_mail: bool,
}

pub async fn run(command: Command) -> anyhow::Result<()> {
    let api = command.flags.admin()?;
    let usual_terms =
        read(command.usual_terms)?.map(|json| read_json(json.as_bytes())).transpose().context("--usual-terms")?;
    let logo = command
        .logo
        .map(|file| fs::read(&file).with_context(|| format!("cannot read {}", file.display())))
        .transpose()?;
    let patch = SettingsPatch {
        name: command.name,
        address: command.address,
        tax_id: command.tax_id,
        tax_name: command.tax_name,
        payment_terms: command.payment_terms,
        viewing: command.viewing,
        collection: command.collection,
        conditions: read(command.conditions)?,
        privacy_notice: read(command.privacy_notice)?,
        seller_conditions: read(command.seller_conditions)?,
        seller_payment_days: command.seller_payment_days,
        identity_thresholds: command
            .identity_thresholds
            .map(|json| read_json(json.as_bytes()))
            .transpose()
            .context("--identity-thresholds")?,
        usual_terms,
        approve_known_clients: command.approve_known_clients,
        logo: None,
        accent_colour: command.accent_colour,
        page_colour: command.page_colour,
        video_service: command.video_service,
    };
    if patch != SettingsPatch::default() {
        api.put::<Reply>(&["v1", "house"], &patch).await?.warn();
    }
    if let Some(logo) = logo {
        api.upload::<Reply>(&["v1", "house", "logo"], &[], "application/octet-stream", logo).await?.warn();
    }
    let house: Reply<House> = api.get(&["v1", "house"]).await?;
    let settings = fields([
        ("name", house.name.clone()),
        ("address", house.address.clone()),
        ("tax id", house.tax_id.clone()),
        ("tax name", house.tax_name.clone()),
        ("payment terms", house.payment_terms.clone()),
        ("viewing", house.viewing.clone()),
        ("collection", house.collection.clone()),
        ("logo url", cell(&house.logo_url)),
        ("accent colour", house.accent_colour.clone()),
        ("page colour", house.page_colour.clone()),
        ("video service", house.video_service.clone()),
        ("conditions version", house.conditions_version.to_string()),
        ("approve known clients", yes_or_blank(house.approve_known_clients)),
        ("usual terms", cell(&house.usual_terms.as_ref().map(|terms| json!(terms)))),
        ("sends mail", yes_or_blank(house.sends_mail)),
    ]);
    command.flags.print(&house, &settings);
    Ok(())
}

fn read(file: Option<PathBuf>) -> anyhow::Result<Option<String>> {
    let Some(file) = file else { return Ok(None) };
    let text =
        fs::read_to_string(&file).with_context(|| format!("cannot read {} as plain text in UTF-8", file.display()))?;
    Ok(Some(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").trim().into()))
}
