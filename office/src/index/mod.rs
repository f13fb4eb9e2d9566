//! The index: an SQLite file that answers what crosses sales. It is never the truth. Each use opens it afresh, so it can
//! be deleted at any moment, and the gateways of one host can share it.

mod accounts;
mod client_search;
mod clients;
mod lots;
mod sales;
mod stock;
mod words;

use std::{
    fs::{self, DirBuilder},
    io::ErrorKind,
    os::unix::fs::{DirBuilderExt, MetadataExt},
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::Context;
use gavel_proto::replication::Position;
use gavel_runtime::threads::{run_apart, run_blocking};
use gavel_store::Store;
use rusqlite::{Connection, ErrorCode, Transaction, TransactionBehavior};
use tokio::sync::{Mutex, Semaphore};

use crate::{Error, Result};

pub use self::{
    accounts::Entries,
    client_search::{FoundClient, Search},
    lots::{FoundLot, LotSearch},
    stock::{ItemOrder, ItemSearch, StockSummary},
};

const SCHEMA: &str = include_str!("schema.sql");
const FILE_PREFIX: &str = "index-";
const BUSY_TIMEOUT: Duration = Duration::from_secs(10);
/// So that an erasure reaches an index that nobody searches.
const CATCH_UP_EVERY: Duration = Duration::from_secs(2);
const USES_AT_ONCE: usize = 4;

pub struct Index {
    store: Store,
    folder: PathBuf,
    /// The file is never synced, lest that delay Redis's disk, so it is not trusted after the host restarts.
    boot: String,
    /// The file holds this program's own types, so no other build ever reads it.
    build: String,
    uses: Semaphore,
    feeding: Mutex<()>,
    feeding_lots: Mutex<()>,
    feeding_stock: Mutex<()>,
}

/// The file for the data as it now is.
#[derive(Clone)]
struct IndexFile(PathBuf);

impl Index {
    pub fn new(store: Store, folder: PathBuf) -> anyhow::Result<Self> {
        let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").context("cannot read the boot id")?;
        let program = fs::metadata("/proc/self/exe").context("cannot read the program's own file")?;
        Ok(Self {
            store,
            folder,
            boot,
            build: format!("{} {} {}", env!("CARGO_PKG_VERSION"), program.len(), program.mtime()),
            uses: Semaphore::new(USES_AT_ONCE),
            feeding: Mutex::default(),
            feeding_lots: Mutex::default(),
            feeding_stock: Mutex::default(),
        })
    }

    pub async fn keep_current(self: Arc<Self>) {
        let mut last_error = None;
        loop {
            let index = self.clone();
            let outcome = run_apart(async move {
                index.catch_up(false).await?;
                index.take_in_stock().await
            })
            .await;
            let error = outcome.err().map(|error| error.to_string());
            if let Some(message) = &error
                && message.contains("index")
                && error != last_error
            {
                tracing::warn!(error = message, "clients cannot be searched; check --index");
            }
            last_error = error;
            tokio::time::sleep(CATCH_UP_EVERY).await;
        }
    }

    /// Other data has another file. An older copy of this data has the same, so one that is ahead of it is deleted.
    async fn file(&self) -> Result<IndexFile> {
        let name = blake3::hash(format!("{} {} {}", self.store.lineage().await?, self.boot, self.build).as_bytes());
        let file = IndexFile(self.folder.join(format!("{FILE_PREFIX}{}.sqlite", &name.to_hex()[..16])));
        let (term, writes) = self
            .with(&file, |index| index.query_row("SELECT term, writes FROM position", [], |row| row.try_into()))
            .await?;
        if !self.store.has_reached(Position { term, writes }).await? {
            tracing::warn!("the index is ahead of the logs, and is built again");
            match tokio::fs::remove_file(&file.0).await {
                Err(error) if error.kind() != ErrorKind::NotFound => {
                    return Err(Error::unavailable(&format!(
                        "the index is out of date, and cannot be deleted ({error})"
                    )));
                }
                _ => {}
            }
        }
        Ok(file)
    }

    /// The one way to change the index, with what has already been read from Redis.
    async fn write<T: Send + 'static>(
        &self,
        file: &IndexFile,
        work: impl FnOnce(&Transaction) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        let Position { term, writes } = self.store.position().await?;
        let writing = move |index: &mut Connection| {
            let index = index.transaction_with_behavior(TransactionBehavior::Immediate)?;
            index.execute(
                "UPDATE position SET term = ?1, writes = ?2 WHERE (term, writes) < (?1, ?2)",
                [term, writes],
            )?;
            let outcome = work(&index)?;
            index.commit().map(|()| outcome)
        };
        self.with(file, writing).await
    }

    async fn with<T: Send + 'static>(
        &self,
        IndexFile(path): &IndexFile,
        work: impl FnOnce(&mut Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        let _use = self.uses.acquire().await;
        let path = path.clone();
        let outcome = run_blocking(move || {
            let outcome = open(&path).and_then(|mut connection| Ok(work(&mut connection)?));
            let code =
                outcome.as_ref().err().and_then(|error| error.downcast_ref::<rusqlite::Error>()?.sqlite_error_code());
            if matches!(code, Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)) {
                fs::remove_file(&path).ok();
            }
            outcome
        });
        outcome.await.map_err(|error| Error::unavailable(&format!("the index of clients cannot be used ({error:#})")))
    }
}

fn open(path: &Path) -> anyhow::Result<Connection> {
    let folder = path.parent().context("--index has no folder")?;
    DirBuilder::new().recursive(true).mode(0o700).create(folder).context("cannot make --index")?;
    let mut connection = Connection::open(path)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.execute_batch("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY")?;
    if connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))? == 0 {
        let creating = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        creating.execute_batch(SCHEMA)?;
        creating.commit()?;
        remove_others(folder, path)?;
    }
    Ok(connection)
}

/// An earlier index may name someone who has been erased since.
fn remove_others(folder: &Path, own: &Path) -> std::io::Result<()> {
    for entry in fs::read_dir(folder)?.flatten() {
        let is_an_index =
            entry.file_name().to_str().is_some_and(|name| name.starts_with(FILE_PREFIX) && name.contains(".sqlite"));
        if is_an_index && entry.path().file_stem() != own.file_stem() {
            fs::remove_file(entry.path()).ok();
        }
    }
    Ok(())
}
