//! A backup: every log as it stood at one moment, what cannot be worked out from logs, and the files.
//!
//! Logs only grow, so one short script that notes their lengths fixes the moment, and the rest is read in slices.

pub mod shared_files;

mod claim;
mod status;

use std::{
    collections::{BTreeMap, BTreeSet},
    io,
};

use gavel_proto::{FileHash, SaleId, Timestamp};
use redis::{Cmd, FromRedisValue};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use self::shared_files::SharedFiles;
pub use self::status::{BackupProblem, BackupStatus};
use crate::{
    LogName, Store, StoreError,
    bundle::{BundleError, BundleWriter, Lengths},
    files::{FileKind, Files, Location},
    format::Format2Letters,
    keys,
    restore::Backup,
    scripts,
    summary::parsed,
};

pub(crate) const MANIFEST: &str = "house.json";
const KEYS_IN_A_SCAN: usize = 500;
const MOST_CUTS: usize = 50;

type Texts = BTreeMap<String, String>;
type Messages = Vec<Vec<u8>>;
type StoredCut = (u64, u64, Vec<(String, usize)>, Vec<Vec<String>>, Vec<Messages>, Vec<Option<u64>>, Messages, Texts);

/// All of a backup but its logs and its files' contents.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub taken_at: Timestamp,
    pub epoch: u64,
    pub partitions: Vec<PartitionState>,
    pub undelivered: Vec<String>,
    pub archives: BTreeMap<SaleId, FileHash>,
    pub numbers: Texts,
    pub documents: Texts,
    pub serials: BTreeMap<String, u64>,
    pub files: Vec<(FileKind, FileHash)>,
    /// Whether those lie in [`shared_files::FOLDER`], beside the backup, and not within it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shares_files: bool,
    /// `None` in format 1.
    pub people: Option<People>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub webhook_events: crate::webhooks::Waiting,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub enquiries: Vec<String>,
    /// The entries that hold those enquiries' photographs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub enquiry_photographs: Vec<String>,
}

/// What a backup holds of clients and staff, besides their logs.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct People {
    /// The hashes of personal details, each of which is an entry of its own.
    pub details: BTreeSet<String>,
    pub unadopted: Vec<SaleId>,
    /// Empty but in a backup of format 2.
    #[serde(flatten)]
    pub format_2_letters: Format2Letters,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
    /// Always empty, since a restore ends every code. A backup of format 2 must have the field.
    pub codes: Vec<(String, String, u64)>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct PartitionState {
    pub active: Vec<LogName>,
    pub inbox: Vec<String>,
    pub last_life: Option<Timestamp>,
}

/// What a backup holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Contents {
    pub sales: usize,
    pub clients: usize,
    pub blocks: usize,
    pub files: usize,
}

/// Where a backup puts the house's files.
#[derive(Clone, Copy)]
pub enum FileCopies<'a> {
    Inside(&'a Files),
    /// One copy of each, for all the backups in the folder.
    Shared(&'a Files),
    LeftOut,
}

/// A backup that has been written and verified. It has no name yet, and goes if it is dropped.
pub struct Draft {
    folder: Location,
    file: NamedTempFile,
    pub contents: Contents,
    /// What it lacks, or holds damaged. It is good only if there is nothing.
    pub faults: Vec<String>,
}

impl Draft {
    pub async fn open(&self) -> Result<Backup, BundleError> {
        Backup::read(self.file.reopen()?, &self.folder).await
    }

    /// Whatever has that name is replaced only once this is whole.
    pub async fn keep_as(self, name: &str) -> io::Result<()> {
        self.folder.volume()?.finish(name, self.file).await
    }
}

impl Contents {
    pub(crate) fn of(lengths: &Lengths, manifest: &Manifest) -> Self {
        let sales = lengths.keys().filter(|log| matches!(log, LogName::Sale(_))).count();
        let clients = lengths.keys().filter(|log| matches!(log, LogName::Client(_))).count();
        Self { sales, clients, blocks: lengths.values().sum(), files: manifest.files.len() }
    }
}

impl Store {
    /// Writes a backup for that folder, and reads it back as a restore would. It blocks, so it does not belong on a loop.
    pub async fn back_up(&self, copies: FileCopies<'_>, folder: &Location) -> Result<Draft, BundleError> {
        // A backup has its data's version, so one that is taken before an upgrade suits the Gavel before it too.
        let Some(version) = self.stored_version().await? else {
            return Err(StoreError::Unusable("this Redis holds no data of Gavel's".into()).into());
        };
        let unfinished = folder.volume()?.begin("new")?;
        // Before the cut, so that a sale that is not among them has its clients in the backup.
        let unadopted = self.unadopted_sales().await?;
        let (mut lengths, mut manifest) = self.cut().await?;
        // A house has no time of its own until a shard has run.
        if manifest.taken_at == Timestamp::default() {
            manifest.taken_at = self.redis_now().await?;
        }
        let lacking: Vec<String> = lengths.extract_if(.., |_, length| *length == 0).map(|(log, _)| log.key()).collect();
        let mut bundle = BundleWriter::of_logs(unfinished.as_file(), version, self, &lengths).await?;
        if self.query::<usize>(&Cmd::hlen(keys::ARCHIVES)).await? != manifest.archives.len()
            || self.stored_version().await? != Some(version)
        {
            return Err(BundleError::Overtaken);
        }

        // These only grow too. Each is read after those that rely on it, so it has all that they name.
        manifest.numbers = self.scan::<(String, String)>(Some(keys::NUMBERS), "*").await?.into_iter().collect();
        manifest.documents = self.scan::<(String, String)>(Some(keys::DOCUMENTS), "*").await?.into_iter().collect();
        manifest.serials = self.query(&Cmd::hgetall(keys::SERIALS)).await?;
        if version > 1 {
            manifest.people = Some(People { unadopted, ..self.back_up_people(&lengths, &mut bundle).await? });
        }
        manifest.webhook_events = self.events_waiting_since_before(manifest.taken_at).await?;
        let files = if let FileCopies::Inside(files) | FileCopies::Shared(files) = copies { Some(files) } else { None };
        (manifest.enquiries, manifest.enquiry_photographs) = self.back_up_enquiries(files, &mut bundle).await?;
        let faults = add_files(copies, folder, &mut manifest, &mut bundle).await?;
        bundle.add_json(MANIFEST, &manifest)?;
        bundle.finish()?;

        let contents = Contents::of(&lengths, &manifest);
        let mut draft = Draft { folder: folder.clone(), file: unfinished, contents, faults };
        let written = draft.open().await?;
        // Without its files, every PDF and archive would count as a fault.
        if !matches!(copies, FileCopies::LeftOut) {
            draft.faults.extend(written.verify().await?);
        }
        if !lacking.is_empty() {
            draft.faults.push(format!("these logs are gone or hold something else: {}", lacking.join(", ")));
        }
        Ok(draft)
    }

    /// Details are read after the cut, so they may be newer than the logs, and someone who was erased since is in neither.
    async fn back_up_people(&self, lengths: &Lengths, bundle: &mut BundleWriter<'_>) -> Result<People, BundleError> {
        let details: BTreeSet<_> =
            lengths.keys().filter(|log| !matches!(log, LogName::Lot(_))).map(LogName::details_key).collect();
        for key in &details {
            bundle.add_json(
                &details_name(key),
                &self.scan::<(String, String)>(Some(key), "*").await?.into_iter().collect::<Texts>(),
            )?;
        }
        let format_2_letters = self.format_2_letters().await?;
        let notices = self.notices_to_back_up().await?;
        Ok(People { details, format_2_letters, notices, ..People::default() })
    }

    /// The script measures only the logs in use, so that finished sales cost Redis no pause. Any other log had that
    /// length at the cut if it has the same before and after; one that has not is measured by the next cut.
    async fn cut(&self) -> Result<(Lengths, Manifest), BundleError> {
        let mut before = self.all_lengths().await?;
        let mut restless = BTreeSet::<LogName>::new();
        for _ in 0..MOST_CUTS {
            let mut call = scripts::CUT.call();
            restless.iter().fold(&mut call, |call, log| call.arg(log.to_string()));
            let (measured, manifest) = read_cut(self.run(&scripts::CUT, &call).await?);
            let after = self.all_lengths().await?;
            let unmeasured = before.keys().chain(after.keys()).filter(|log| !measured.contains_key(log));
            let changed: Vec<LogName> = unmeasured.filter(|log| before.get(log) != after.get(log)).cloned().collect();
            if changed.is_empty() {
                let mut lengths = after;
                lengths.extend(measured);
                return Ok((lengths, manifest));
            }
            restless.extend(changed);
            before = after;
        }
        Err(BundleError::Overtaken)
    }

    /// 0 for a key that holds something else.
    async fn all_lengths(&self) -> Result<Lengths, StoreError> {
        let found: Vec<String> = self.scan(None, &format!("{}*", keys::LOGS)).await?;
        let logs: Vec<LogName> = parsed(found.into_iter().map(|mut key| key.split_off(keys::LOGS.len())).collect());
        let mut lengths: Lengths = logs.iter().map(|log| (log.clone(), 0)).collect();
        lengths.extend(self.lengths(logs).await?);
        Ok(lengths)
    }

    /// The fields of a hash, or else the keys.
    pub(crate) async fn scan<T: FromRedisValue>(
        &self,
        hash: Option<&str>,
        pattern: &str,
    ) -> Result<Vec<T>, StoreError> {
        let mut all = Vec::new();
        let mut cursor = 0;
        loop {
            let mut scan = redis::cmd(if hash.is_some() { "HSCAN" } else { "SCAN" });
            scan.arg(hash).arg(cursor).arg("MATCH").arg(pattern).arg("COUNT").arg(KEYS_IN_A_SCAN);
            let (next, found): (u64, Vec<T>) = self.query(&scan).await?;
            all.extend(found);
            if next == 0 {
                return Ok(all);
            }
            cursor = next;
        }
    }
}

/// Lists the house's files in the manifest, and copies them. Returns the faults that it finds.
async fn add_files(
    copies: FileCopies<'_>,
    folder: &Location,
    manifest: &mut Manifest,
    bundle: &mut BundleWriter<'_>,
) -> Result<Vec<String>, BundleError> {
    let (FileCopies::Inside(files) | FileCopies::Shared(files)) = copies else { return Ok(Vec::new()) };
    let mut listed = files.list().await?;
    let mut faults = Vec::new();
    // A mistaken prefix in a bucket looks like a house with no files.
    if listed.is_empty() && !manifest.numbers.is_empty() && files.is_in_a_bucket() {
        faults.push("invoices have been numbered, but --files holds no file at all".into());
    }
    if matches!(copies, FileCopies::Inside(_)) {
        for (kind, hash) in listed.keys() {
            io::copy(&mut files.read(*kind, hash).await?, bundle.add(&file_name(*kind, hash))?)?;
        }
    } else if !listed.is_empty() {
        manifest.shares_files = true;
        for damaged in SharedFiles::create(folder)?.update(files, &listed).await? {
            faults.push(has_changed(damaged.0, &damaged.1));
            listed.remove(&damaged);
        }
    }
    manifest.files = listed.into_keys().collect();
    Ok(faults)
}

pub(crate) fn has_changed(kind: FileKind, hash: &FileHash) -> String {
    format!("{} has changed since it was stored", kind.name(hash))
}

pub(crate) fn file_name(kind: FileKind, hash: &FileHash) -> String {
    format!("files/{}", kind.name(hash))
}

pub(crate) fn details_name(key: &str) -> String {
    format!("details/{}.json", key.trim_start_matches(keys::DETAILS))
}

fn read_cut((now, epoch, lengths, active, inboxes, lives, undelivered, archives): StoredCut) -> (Lengths, Manifest) {
    let texts = |messages: Messages| messages.iter().map(|message| String::from_utf8_lossy(message).into()).collect();
    let partitions = active.into_iter().zip(inboxes).zip(lives).map(|((active, inbox), alive_at)| PartitionState {
        active: parsed(active),
        inbox: texts(inbox),
        last_life: alive_at.map(Timestamp),
    });
    let manifest = Manifest {
        taken_at: Timestamp(now),
        epoch,
        partitions: partitions.collect(),
        undelivered: texts(undelivered),
        archives: archives.iter().filter_map(|(sale, file)| sale.parse().ok().zip(file.parse().ok())).collect(),
        ..Manifest::default()
    };
    (lengths.into_iter().filter_map(|(log, length)| Some((log.parse().ok()?, length))).collect(), manifest)
}
