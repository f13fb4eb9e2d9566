//! The journal in order of date, and what is open with each client.

use foldhash::HashSet;
use gavel_proto::{
    ClientId, Money,
    account::is_rehearsal_account,
    codec,
    journal::{EntryKind, JournalEntry},
};
use gavel_rules::client::Client;
use gavel_sheets::standing::Standing;
use rusqlite::{OptionalExtension, Row, Transaction, params, types::Type};
use serde::{Serialize, de::DeserializeOwned};

use crate::{Result, index::Index};

pub type Entries<'a> = &'a mut dyn Iterator<Item = JournalEntry>;

impl Index {
    /// From the first date to the last, both included.
    pub async fn journal<T: Send + 'static>(&self, dates: [String; 2], report: fn(Entries) -> T) -> Result<T> {
        let reading = self.read(move |index| {
            let mut query =
                index.prepare("SELECT entry FROM journal WHERE date BETWEEN ? AND ? ORDER BY date, at, client, n")?;
            let mut failure = Ok(());
            let made = report(
                &mut query.query_map(dates, decoded)?.map_while(|row| row.map_err(|error| failure = Err(error)).ok()),
            );
            failure.map(|()| made)
        });
        reading.await
    }

    /// Those who have made a payment of any of these amounts, from the first date to the last.
    pub async fn payers(&self, amounts: &HashSet<Money>, [first, last]: [String; 2]) -> Result<Vec<ClientId>> {
        let amounts = codec::to_json(amounts);
        let reading = self.read(move |index| {
            let mut query = index.prepare(
                "SELECT DISTINCT client FROM journal INDEXED BY payments
                 WHERE paid IS NOT NULL AND paid IN (SELECT value FROM json_each(?)) AND date BETWEEN ? AND ?",
            )?;
            query.query_map([amounts, first, last], |row| row.get(0))?.collect::<rusqlite::Result<Vec<String>>>()
        });
        Ok(reading.await?.into_iter().filter_map(|id| id.parse().ok()).collect())
    }

    /// The id and the name of each client who has one of these surnames.
    pub async fn names(&self, surnames: &HashSet<String>) -> Result<Vec<(ClientId, String)>> {
        let surnames = codec::to_json(surnames);
        let reading = self.read(move |index| {
            let mut query = index.prepare(
                "SELECT id, summary ->> 'name' FROM clients
                 WHERE surname IN (SELECT value FROM json_each(?)) AND NOT is_of_rehearsals",
            )?;
            query.query_map([surnames], |row| row.try_into())?.collect::<rusqlite::Result<Vec<(String, String)>>>()
        });
        Ok(reading.await?.into_iter().filter_map(|(id, name)| Some((id.parse().ok()?, name))).collect())
    }

    pub async fn standings(&self) -> Result<Vec<Standing>> {
        self.read(|index| {
            index.prepare("SELECT standing FROM standings ORDER BY client")?.query_map([], decoded)?.collect()
        })
        .await
    }
}

pub(super) fn put(index: &Transaction, client: &Client) -> rusqlite::Result<()> {
    let id = client.id.as_str();
    let entries = client.account.entries();
    if is_rehearsal_account(&client.id) {
        return Ok(());
    }
    match Standing::of(client) {
        Some(standing) => index
            .prepare_cached("INSERT OR REPLACE INTO standings VALUES (?, ?)")?
            .execute(params![id, encoded(&standing)])?,
        None => index.prepare_cached("DELETE FROM standings WHERE client = ?")?.execute([id])?,
    };
    let known = index
        .prepare_cached("SELECT entries FROM journalled WHERE client = ?")?
        .query_row([id], |row| row.get::<_, u32>(0));
    let new = entries.get(known.optional()?.unwrap_or(0) as usize..).unwrap_or_default();
    for (entry, _) in new {
        let paid = (entry.kind() == EntryKind::Payment).then(|| entry.amount.magnitude().0);
        let row = params![entry.date, entry.at.0, id, entry.id.number as u32, encoded(entry), paid];
        index.prepare_cached("INSERT INTO journal VALUES (?, ?, ?, ?, ?, ?)")?.execute(row)?;
    }
    let numbers =
        new.iter().filter(|(entry, _)| entry.kind() == EntryKind::Statement).map(|(entry, _)| entry.columns().document);
    let numbers: HashSet<Option<&String>> = numbers.collect();
    for statement in client.account.statements().iter().filter(|it| numbers.contains(&it.number.as_ref())) {
        for line in statement.lots.iter().filter(|line| line.buyer.is_some()) {
            let row = [statement.sale.as_str(), line.lot.as_str()];
            index.prepare_cached("INSERT OR IGNORE INTO settled VALUES (?, ?)")?.execute(row)?;
        }
    }
    if !new.is_empty() {
        index
            .prepare_cached("INSERT OR REPLACE INTO journalled VALUES (?, ?)")?
            .execute(params![id, entries.len() as u32])?;
    }
    Ok(())
}

fn encoded(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    codec::encode_into(value, &mut bytes);
    bytes
}

fn decoded<T: DeserializeOwned>(row: &Row) -> rusqlite::Result<T> {
    codec::decode_next(&mut row.get_ref(0)?.as_blob()?)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(0, Type::Blob, error.to_string().into()))
}
