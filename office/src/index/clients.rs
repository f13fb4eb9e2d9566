//! Feeding the index from clients' logs.

use std::time::Duration;

use gavel_proto::{
    ClientId,
    client::{Origin, plain_email},
    codec::to_json,
};
use gavel_rules::{
    bank_matching::surname_of,
    client::{Client, plain_id},
};
use rusqlite::{Connection, OptionalExtension, Transaction, params};

use super::{FoundClient, IndexFile};
use crate::{Error, Result, index::Index};

const CLIENTS_IN_A_STEP: usize = 1_000;
const PATIENCE: Duration = Duration::from_secs(25);

impl Index {
    pub async fn blocked_clients(&self) -> Result<Vec<ClientId>> {
        let reading = self.read(|index| {
            let mut query = index.prepare("SELECT id FROM clients WHERE is_blocked")?;
            query.query_map([], |row| row.get(0))?.collect::<rusqlite::Result<Vec<String>>>()
        });
        Ok(reading.await?.into_iter().filter_map(|id| id.parse().ok()).collect())
    }

    /// With every change that was answered before this call.
    pub(super) async fn read<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Connection) -> rusqlite::Result<T> + Clone + Send + 'static,
    ) -> Result<T> {
        let searching = async {
            // It goes round again if the file was deleted on the way.
            for tries in 1.. {
                let attempt = async {
                    let (file, version) = self.catch_up(true).await?;
                    let read = read.clone();
                    self.with(
                        &file,
                        move |index| if progress(index)? < version { Ok(None) } else { read(index).map(Some) },
                    )
                    .await
                };
                match attempt.await {
                    Ok(Some(found)) => return Ok(found),
                    Err(error) if tries >= 3 => return Err(error),
                    _ => {}
                }
            }
            unreachable!("the range has no end")
        };
        let building = |_| Err(Error::unavailable("the index of clients is still being built"));
        tokio::time::timeout(PATIENCE, searching).await.unwrap_or_else(building)
    }

    pub async fn update(&self) -> Result<()> {
        self.catch_up(true).await.map(drop)
    }

    /// Unless `is_awaited`, it leaves the work to another gateway that is found at it.
    pub(super) async fn catch_up(&self, is_awaited: bool) -> Result<(IndexFile, u64)> {
        let file = self.file().await?;
        loop {
            let _feeding = self.feeding.lock().await;
            let from = self.with(&file, |index| progress(index)).await?;
            let changed = self.store.clients_changed_since(from, CLIENTS_IN_A_STEP).await?;
            let Some(&(_, to)) = changed.last() else { return Ok((file, from)) };
            let clients = self.store.clients(&changed.iter().map(|(id, _)| id.clone()).collect::<Vec<_>>()).await?;
            let feeding = self.write(&file, move |writing| {
                if progress(writing)? != from {
                    return Ok(false);
                }
                for client in &clients {
                    put(writing, &client.state)?;
                    super::accounts::put(writing, &client.state)?;
                }
                writing.execute("UPDATE progress SET clients = ?", [to])?;
                Ok(true)
            });
            match feeding.await? {
                true if changed.len() < CLIENTS_IN_A_STEP => return Ok((file, to)),
                false if !is_awaited => return Ok((file, from)),
                _ => {}
            }
        }
    }
}

fn progress(index: &Connection) -> rusqlite::Result<u64> {
    index.query_row("SELECT clients FROM progress", [], |row| row.get(0))
}

fn put(index: &Transaction, client: &Client) -> rusqlite::Result<()> {
    let id = client.id.as_str();
    let details = &client.details;
    // So that a number is found however it is spaced.
    let digits = details.phone.as_ref().map(|phone| phone.replace(|c: char| !c.is_ascii_digit() && c != ',', ""));
    let texts = [&details.email, &details.phone, &digits, &details.address, &details.country, &details.tax_id]
        .into_iter()
        .flatten();
    let texts = [&details.name].into_iter().chain(texts).chain(client.seller_codes()).map(String::as_str);
    let words = client
        .is_current()
        .then(|| plain(&texts.chain(client.ids().map(ClientId::as_str)).collect::<Vec<_>>().join(" ")));
    for consignment in client.consignments.iter().filter(|_| client.merged_into.is_none()) {
        index.prepare_cached("INSERT OR REPLACE INTO consigned VALUES (?, ?)")?.execute(params![consignment.0, id])?;
    }
    let known = index
        .prepare_cached("SELECT n, words FROM clients WHERE id = ?")?
        .query_row([id], |row| Ok((row.get(0)?, row.get(1)?)));
    let known: Option<(i64, String)> = known.optional()?;
    let has_new_words = known.as_ref().map(|(_, old)| old) != words.as_ref();
    if let Some((n, old)) = known.as_ref().filter(|_| has_new_words) {
        index
            .prepare_cached("INSERT INTO search (search, rowid, words) VALUES ('delete', ?, ?)")?
            .execute(params![n, old])?;
    }
    let Some(words) = words else { return index.execute("DELETE FROM clients WHERE id = ?", [id]).map(drop) };
    let summary = FoundClient {
        id: client.id.clone(),
        name: details.name.clone(),
        email: details.email.clone(),
        phone: details.phone.clone(),
        address: details.address.clone(),
        seller_code: client.seller_code.clone(),
        blocked: client.is_blocked,
        likely_duplicate: false,
    };
    let is_of_rehearsals = client.origin == Origin::Bidder && client.places.iter().all(|place| place.rehearsal);
    let n = known.map(|(n, _)| n);
    let email = details.email.as_deref().map(plain_email);
    let plain_id = plain_id(&client.id);
    let row = params![
        n,
        id,
        plain(&details.name),
        email,
        plain_id,
        client.is_blocked,
        is_of_rehearsals,
        words,
        to_json(&summary),
        surname_of(&details.name)
    ];
    index.prepare_cached("INSERT OR REPLACE INTO clients VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?.execute(row)?;
    let n = index.last_insert_rowid();
    if has_new_words {
        index.prepare_cached("INSERT INTO search (rowid, words) VALUES (?, ?)")?.execute(params![n, words])?;
    }
    // Any others who are like them were noted when they met that one.
    let mut alike = index.prepare_cached(
        "SELECT (SELECT n FROM clients WHERE email = ?2 AND n != ?1), (SELECT n FROM clients WHERE plain_id = ?3 AND n != ?1)",
    )?;
    let others: (Option<i64>, Option<i64>) = alike.query_row(params![n, email, plain_id], |row| row.try_into())?;
    for other in others.0.into_iter().chain(others.1) {
        index.prepare_cached("INSERT OR IGNORE INTO once_alike VALUES (?), (?)")?.execute([n, other])?;
    }
    Ok(())
}

/// So that "zoe" finds Zoë.
pub(super) fn plain(text: &str) -> String {
    deunicode::deunicode(text).to_lowercase().replace(char::is_control, " ")
}
