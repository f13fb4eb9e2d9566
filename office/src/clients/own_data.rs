//! All that the house holds of a client, but for the office's note.

use gavel_proto::{LotKey, Paddle};
use gavel_rules::{client::Client, lot::LotRecord};
use gavel_store::LogName;
use serde_json::{Value, json};

use crate::{
    LiveOffice, NamedFile, Result,
    accounts::{entries, listing::EntryReply},
    clients::profile,
    enquiries,
    stock::own_items,
};

pub async fn export(office: &LiveOffice, client: Client) -> Result<NamedFile> {
    let all = entries::of(office, &client).await?;
    let entries: Vec<_> = all.iter().map(|(entry, _)| EntryReply::new(&client, entry, None)).collect();
    let account = profile::whole(office, &client).await?;
    let mut registrations = Vec::new();
    let mut attempts = Vec::new();
    for sale in &account.history.sales {
        let bidder: Vec<_> =
            office.fresh_sale(&sale.sale).await?.register().holder(sale.paddle).into_iter().cloned().collect();
        registrations
            .push(json!({ "sale": sale.sale, "bidder": office.with_details(&sale.sale, &bidder).await?.pop() }));
        for lot in office.store().lots_of_paddle(&sale.sale, sale.paddle).await? {
            attempts.extend(attempts_of(office, LotKey::new(&sale.sale, &lot), sale.paddle).await?);
        }
    }
    let items = own_items::whole(office, &client).await?;
    let identity = client.identity.as_ref().map(|it| json!({ "document": it.document, "checked_at": it.checked_at }));
    let enquiries = enquiries::from(office, client.details.email.as_deref().unwrap_or_default()).await?;
    let enquiries: Vec<Value> = enquiries
        .into_iter()
        .map(|it| json!({ "at": it.at, "kind": it.kind, "message": it.message, "answer": it.answer.map(|answer| answer.text) }))
        .collect();
    // Whoever reads a client's mail can sign in as them, so a session never shows a whole account number.
    let bank = client.details.bank.map(|bank| json!({ "holder": bank.holder, "ending": bank.ending() }));
    let all = json!({
        "account": account, "registrations": registrations, "attempts": attempts, "entries": entries, "bank": bank,
        "items": items, "identity": identity, "enquiries": enquiries,
    });
    Ok(NamedFile { name: "my-data.json".into(), contents: format!("{all:#}\n").into_bytes() })
}

async fn attempts_of(office: &LiveOffice, key: LotKey, paddle: Paddle) -> Result<Vec<Value>> {
    let mut logs = office.logs();
    let mut attempts = Vec::new();
    let mut next = Some(0);
    while let Some(from) = next {
        let records: Vec<LotRecord>;
        (records, next) = logs.page(&LogName::Lot(key.clone()), from).await?.read()?;
        let own = records
            .iter()
            .filter_map(|record| Some((record.at, record.event.attempt().filter(|it| it.paddle == Some(paddle))?)));
        attempts.extend(own.map(|(at, it)| {
            json!({ "sale": key.sale, "lot": key.lot, "at": at, "amount": it.amount, "max": it.max, "channel": it.channel, "result": it.outcome.result() })
        }));
    }
    Ok(attempts)
}
