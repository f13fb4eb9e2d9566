//! Filling an empty Redis from a backup. Lists and summaries are worked out again from the logs, and the roster and
//! the job lists begin empty: owed jobs are offered again.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::File,
    io::{self, ErrorKind, Seek},
};

use gavel_proto::{
    FileHash, LotKey, Paddle, SaleId, Timestamp,
    access::Revocation,
    roster::{Partition, Partitions},
};
use gavel_rules::{
    client::Client,
    lot::{LotEvent, LotRecord},
    message::{Message, Order, Report},
    sale::Sale,
};
use redis::{Cmd, Pipeline};

use crate::{
    FORMAT_VERSION, LogName, Store, StoreError,
    backup::{Contents, MANIFEST, Manifest, People, details_name, file_name, has_changed, shared_files::SharedFiles},
    beside::Write,
    block::Cursor,
    bundle::{Bundle, BundleError, blocks_in_a_part},
    enquiries,
    files::{FileKind, Files, Location, hash_of},
    folded::{FoldedLog, FoldedLot},
    format::Queued,
    history::Struck,
    keys, scripts,
    summary::{self, SaleSummary},
    webhooks,
};

const COMMANDS_IN_A_PIPELINE: usize = 500;

/// A backup that has been read through and found whole.
pub struct Backup {
    bundle: Bundle,
    manifest: Manifest,
    details: StoredDetails,
    /// `None` if its files are within it.
    shared: Option<SharedFiles>,
}

/// By hash, and then by id.
type StoredDetails = BTreeMap<String, BTreeMap<String, String>>;

/// The serial that the next document of each series gets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct NextSerials {
    pub invoice: u64,
    pub credit_note: u64,
    pub statement: u64,
}

struct Restorer<'a> {
    /// `None` while a backup is verified: every command is worked out, and none is sent.
    store: Option<&'a Store>,
    partitions: Partitions,
    unsent: Pipeline,
    /// How many documents each sale's books hold.
    documents: BTreeMap<SaleId, usize>,
    /// Those that the restored house has.
    pdfs: BTreeSet<FileHash>,
    details: StoredDetails,
    /// The last scores in the sorted sets of clients and of consignments.
    clients: u64,
    consignments: u64,
    restored: Restored,
}

#[derive(Debug, Default)]
pub struct Restored {
    /// Sales that were running, and come back paused.
    pub paused: Vec<SaleId>,
    /// What was damaged or gone before it was backed up. All the rest is restored.
    pub faults: Vec<String>,
}

impl NextSerials {
    pub(crate) fn after(serials: &BTreeMap<String, u64>) -> Self {
        let next = |series| serials.get(series).map_or(1, |last| last + 1);
        Self { invoice: next("invoice"), credit_note: next("credit_note"), statement: next("statement") }
    }
}

impl Backup {
    pub async fn open(location: &Location) -> Result<Self, BundleError> {
        let (folder, name) = location.split()?;
        Self::read(folder.volume()?.open(&name).await?, &folder).await
    }

    pub(crate) async fn read(file: File, folder: &Location) -> Result<Self, BundleError> {
        let mut bundle = Bundle::open(file)?;
        let manifest: Manifest = bundle.json(MANIFEST)?;
        for (log, length) in bundle.lengths.clone() {
            let count = blocks_in_a_part(&log);
            (0..length).step_by(count).try_for_each(|from| bundle.blocks(&log, from, count).map(drop))?;
        }
        let shared = if manifest.shares_files { Some(SharedFiles::open(folder).await?) } else { None };
        if shared.is_none() {
            manifest.files.iter().try_for_each(|(kind, hash)| bundle.copy(&file_name(*kind, hash), &mut io::sink()))?;
        }
        let mut details = StoredDetails::new();
        for key in manifest.people.iter().flat_map(|people| &people.details) {
            details.insert(key.clone(), bundle.json(&details_name(key))?);
        }
        Ok(Self { bundle, manifest, details, shared })
    }

    pub fn contents(&self) -> Contents {
        Contents::of(&self.bundle.lengths, &self.manifest)
    }

    /// The lowest that will do. Documents that were issued after the backup need higher ones.
    pub fn next_serials(&self) -> NextSerials {
        NextSerials::after(&self.manifest.serials)
    }

    pub(crate) fn serials(&self) -> &BTreeMap<String, u64> {
        &self.manifest.serials
    }

    pub fn taken_at(&self) -> Timestamp {
        self.manifest.taken_at
    }

    /// Whether it holds a log that Redis lacks, or has less of.
    pub async fn is_ahead_of(&self, store: &Store) -> Result<bool, StoreError> {
        let archived: BTreeSet<String> = store.query(&Cmd::hkeys(keys::ARCHIVES)).await?;
        let mut lengths = self.bundle.lengths.clone();
        lengths.retain(|log, _| log.sale().is_none_or(|sale| !archived.contains(sale.as_str())));
        let in_redis = store.lengths(lengths.keys().cloned().collect()).await?;
        Ok(lengths.iter().any(|(log, length)| in_redis.get(log).is_none_or(|kept| kept < length)))
    }

    /// Goes through a whole restore without a Redis, and returns the faults that one would report. Of the files that
    /// it shares with other backups, it reads only the archives. It blocks, so it does not belong on a loop.
    pub async fn verify(mut self) -> Result<Vec<String>, BundleError> {
        let mut faults = Vec::new();
        if self.shared.is_none() {
            for (kind, hash) in &self.manifest.files {
                let mut hasher = blake3::Hasher::new();
                self.bundle.copy(&file_name(*kind, hash), &mut hasher)?;
                if hasher.finalize().to_hex().as_str() != hash.as_str() {
                    faults.push(has_changed(*kind, hash));
                }
            }
        }
        let held = self.manifest.files.iter().cloned().collect();
        let archives = self.shared.take().map(|shared| shared.0);
        faults.extend(self.replay(None, &held, archives.as_ref()).await?.faults);
        Ok(faults)
    }

    /// It blocks, so it does not belong on a loop.
    pub async fn restore(mut self, store: &Store, to: &Location, next: NextSerials) -> Result<Restored, BundleError> {
        // A bucket that cannot be used is found out before Redis is claimed.
        if let Location::S3 { .. } = to {
            to.volume()?.list("").await?;
        }
        let least = self.next_serials();
        let partitions = self.partitions();
        if !store.run::<bool>(&scripts::CLAIM, scripts::CLAIM.call().arg(FORMAT_VERSION).arg(partitions.0)).await? {
            let message = "this Redis is not empty; stop the cluster, and restore into an empty Redis or a new folder";
            return Err(StoreError::Unusable(message.into()).into());
        }
        let files = Files::open(to)?;
        let faults = self.restore_files(&files).await?;
        files.restore_enquiry_photographs(&mut self.bundle, &self.manifest.enquiry_photographs).await?;
        let series = [
            ("invoice", next.invoice, least.invoice),
            ("credit_note", next.credit_note, least.credit_note),
            ("statement", next.statement, least.statement),
        ];
        for (series, next, _) in series.into_iter().filter(|(_, next, least)| next > least) {
            self.manifest.serials.insert(series.into(), next - 1);
        }

        let held = files.list().await?.into_keys().collect();
        let mut restored = self.replay(Some(store), &held, Some(&files)).await?;
        restored.faults.splice(..0, faults);
        store.note_rewind(Some(self.manifest.taken_at)).await?;
        let (now, _): (u64, u64) = store.query(&redis::cmd("TIME")).await?;
        store.query::<()>(&Cmd::hset(keys::COUNTERS, "rewound_at", now * 1_000)).await?;
        store.write_off_loss(to).await?;
        store.query::<()>(&Cmd::hdel(keys::FORMAT, keys::RESTORING)).await?;
        Ok(restored)
    }

    fn partitions(&self) -> Partitions {
        Partitions(self.manifest.partitions.len() as u16)
    }

    /// Returns the faults that it finds. A damaged file never takes the place of one that is there.
    async fn restore_files(&mut self, files: &Files) -> Result<Vec<String>, BundleError> {
        let present = files.list().await?;
        let mut faults = Vec::new();
        for file @ (kind, hash) in &self.manifest.files {
            let mut unfinished = files.begin(*kind)?;
            match &self.shared {
                None => self.bundle.copy(&file_name(*kind, hash), &mut unfinished)?,
                Some(shared) => match shared.0.read(*kind, hash).await {
                    Err(error) if error.kind() == ErrorKind::NotFound => {
                        faults.push(format!("{} is not beside the backup", kind.name(hash)));
                        continue;
                    }
                    contents => _ = io::copy(&mut contents?, &mut unfinished)?,
                },
            }
            if hash_of(&unfinished)? != *hash {
                faults.push(has_changed(*kind, hash));
                if present.contains_key(file) {
                    continue;
                }
            }
            files.finish(*kind, hash, unfinished).await?;
        }
        Ok(faults)
    }

    /// Works out all that Redis is to hold. `held` lists the house's files, and archives are read from `archives`, or
    /// else from within the backup.
    async fn replay(
        &mut self,
        store: Option<&Store>,
        held: &BTreeSet<(FileKind, FileHash)>,
        archives: Option<&Files>,
    ) -> Result<Restored, BundleError> {
        let mut restorer = Restorer {
            store,
            partitions: self.partitions(),
            unsent: Pipeline::new(),
            documents: BTreeMap::new(),
            pdfs: held.iter().filter(|(kind, _)| *kind == FileKind::Document).map(|(_, hash)| hash.clone()).collect(),
            details: std::mem::take(&mut self.details),
            clients: 0,
            consignments: 0,
            restored: Restored::default(),
        };
        let Self { bundle, manifest, .. } = self;
        // Before the logs, so that each pause comes after the orders that were already on their way.
        restorer.partitions(manifest).await?;
        restorer.logs(bundle, true).await?;
        for (sale, file) in &manifest.archives {
            restorer.write(Cmd::hset(keys::ARCHIVES, sale.as_str(), file.as_str())).await?;
            if !held.contains(&(FileKind::Archive, file.clone())) {
                restorer.restored.faults.push(format!("the files lack the archive of {sale}"));
                continue;
            }
            let contents = match archives {
                Some(files) => files.read(FileKind::Archive, file).await?,
                None => extract(bundle, &file_name(FileKind::Archive, file))?,
            };
            match async { restorer.logs(&mut Bundle::open(contents)?, false).await }.await {
                Err(BundleError::Damaged(cause)) => {
                    restorer.restored.faults.push(format!("the archive of {sale}: {cause}"))
                }
                outcome => outcome?,
            }
        }
        restorer.numbers(manifest).await?;
        restorer.people(manifest.people.take()).await?;
        let events = webhooks::restoring(std::mem::take(&mut manifest.webhook_events));
        for command in events.into_iter().chain(enquiries::restoring(&manifest.enquiries)) {
            restorer.write(command).await?;
        }
        restorer.flush().await?;
        Ok(restorer.restored)
    }
}

/// To a file with no name, which goes when it is closed.
fn extract(bundle: &mut Bundle, name: &str) -> Result<File, BundleError> {
    let mut file = tempfile::tempfile()?;
    bundle.copy(name, &mut file)?;
    file.rewind()?;
    Ok(file)
}

/// Whether the sale may have gone on since this copy of it was saved.
pub(crate) fn must_pause(sale: &Sale) -> bool {
    let since_1970 = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
    sale.may_have_run_by(Timestamp(since_1970.as_millis() as u64))
}

/// The sale's own order would reach other partitions too late: their lots' deadlines may be long past.
pub(crate) fn pause_messages(partitions: Partitions, sale: &Sale) -> Vec<(Partition, String)> {
    let id = sale.id();
    let pause = Message::ToLots { sale: id.clone(), order: Order::Pause, confirm: false }.to_stored();
    let restored = Message::ToSale { sale: id.clone(), report: Report::Restored }.to_stored();
    let of_lots: BTreeSet<Partition> =
        sale.catalogue().order().iter().map(|lot| partitions.of_lot(id, sale.terms().format, lot)).collect();
    of_lots
        .into_iter()
        .map(|partition| (partition, pause.clone()))
        .chain([(partitions.of_sale(id), restored)])
        .collect()
}

impl Restorer<'_> {
    async fn partitions(&mut self, manifest: &Manifest) -> Result<(), StoreError> {
        let latest = manifest.partitions.iter().filter_map(|state| state.last_life).fold(manifest.taken_at, Ord::max);
        self.write(Cmd::hset_multiple(keys::COUNTERS, &[("last_epoch", manifest.epoch), ("time", latest.0)])).await?;
        for (partition, state) in self.partitions.all().zip(&manifest.partitions) {
            for log in &state.active {
                self.write(Cmd::sadd(keys::active(partition), log.to_string())).await?;
            }
            for message in &state.inbox {
                self.send_message(partition, message).await?;
            }
            if let Some(alive_at) = state.last_life {
                self.write(Cmd::hset(keys::VACATED, partition.0, alive_at.0)).await?;
            }
        }
        for message in &manifest.undelivered {
            self.write(Cmd::rpush(keys::UNDELIVERED, message)).await?;
        }
        Ok(())
    }

    /// An archive's logs stay in their file, and only their summaries go to Redis.
    async fn logs(&mut self, bundle: &mut Bundle, to_redis: bool) -> Result<(), BundleError> {
        for (log, length) in bundle.lengths.clone() {
            let mut folded = FoldedLog::empty(log.clone());
            let mut cursor = Cursor::default();
            for from in (0..length).step_by(blocks_in_a_part(&log)) {
                let blocks = bundle.blocks(&log, from, blocks_in_a_part(&log))?;
                for block in blocks.iter() {
                    folded.apply_block(block);
                }
                if let FoldedLog::Lot(key, folded) = &folded {
                    for record in blocks.iter().flat_map(|block| cursor.read::<LotRecord>(block).unwrap_or_default()) {
                        self.index_record(key, folded, &record, to_redis);
                    }
                }
                if to_redis {
                    self.unsent.rpush(log.key(), &blocks);
                    if length > blocks.len() {
                        self.flush().await?;
                    }
                }
            }
            self.restored.faults.extend(folded.damage().map(|damage| format!("the log of {log}: {damage}")));
            match folded {
                FoldedLog::Lot(key, folded) => self.lot(&key, &folded).await?,
                FoldedLog::Sale(id, folded) => self.sale(id, folded.sale.as_ref()).await?,
                FoldedLog::Client(folded) => self.client(folded.state).await?,
                FoldedLog::Consignment(folded) => {
                    self.write_beside(Write::consignment_changed(folded.state.id)).await?
                }
                FoldedLog::House(folded) => {
                    for id in folded.state.staff.keys() {
                        self.details(&LogName::House, id.as_str()).await?;
                    }
                    self.revocations(&folded.state.revocations).await?;
                    for (name, receiver) in &folded.state.receivers.all {
                        for write in webhooks::subscriptions(name, &receiver.events) {
                            self.write_beside(write).await?;
                        }
                    }
                }
            }
        }
        Ok(())
    }

    /// An archived sale takes no bids, so its refusals need no counting.
    fn index_record(&mut self, key: &LotKey, folded: &FoldedLot, record: &LotRecord, counts_refusals: bool) {
        for (attempt, how) in Struck::by(record) {
            self.unsent.hset(keys::struck_attempts(key), attempt, how == Struck::Voided);
        }
        if let (LotEvent::Bid { bid, .. }, Some(lot), true) = (&record.event, &folded.lot, counts_refusals)
            && let Some(quota) = lot.quota_of(bid, record.at)
        {
            for field in [keys::refusals_field(bid.bidder, quota), quota.name().into()] {
                self.unsent.hincr(keys::refusals(&key.sale), field, 1);
            }
        }
    }

    /// A damaged log gets an empty summary, which reads as damaged.
    async fn lot(&mut self, key: &LotKey, folded: &FoldedLot) -> Result<(), StoreError> {
        for paddle in folded.lot.iter().flat_map(|lot| lot.participants()) {
            self.unsent.sadd(keys::paddle_lots(&key.sale, paddle), key.lot.as_str());
        }
        let summary = folded.lot.as_ref().map(|lot| summary::encode(&lot.summary())).unwrap_or_default();
        self.write(Cmd::hset(keys::lot_summaries(&key.sale), key.lot.as_str(), summary)).await
    }

    async fn sale(&mut self, id: SaleId, sale: Option<&Sale>) -> Result<(), StoreError> {
        let summary = sale.map(|sale| SaleSummary { terms: sale.terms().clone(), view: sale.view().clone() });
        let summary = summary.map(|summary| summary::encode(&summary)).unwrap_or_default();
        self.write(Cmd::hset(keys::SALE_SUMMARIES, id.as_str(), summary)).await?;
        for bidder in sale.iter().flat_map(|sale| sale.register().after(Paddle::ROOM)) {
            self.details(&LogName::Sale(id.clone()), bidder.id.as_str()).await?;
        }
        if sale.is_some_and(|sale| !sale.books().failed_letters().is_empty()) {
            self.write_beside(Write::failed_mail(&id, true)).await?;
        }
        self.documents.insert(id.clone(), sale.map_or(usize::MAX, |sale| sale.books().documents().len()));
        for document in sale.iter().flat_map(|sale| sale.books().documents()) {
            if let Some((numbered, rendered)) = document.numbered.as_ref().zip(document.rendered.as_ref())
                && !self.pdfs.contains(&rendered.file)
            {
                self.restored.faults.push(format!("the PDF of {} is not in the backup", numbered.number));
            }
        }
        if let Some(sale) = sale.filter(|sale| must_pause(sale)) {
            for (partition, message) in pause_messages(self.partitions, sale) {
                self.send_message(partition, &message).await?;
            }
            self.restored.paused.push(id);
        }
        Ok(())
    }

    async fn client(&mut self, mut client: Client) -> Result<(), StoreError> {
        let stored = self.details(&LogName::Client(client.id.clone()), client.id.as_str()).await?;
        client.details = stored.and_then(|stored| Queued::from_stored(stored.as_bytes()).ok()).unwrap_or_default();
        let lookups = client.lookups().into_iter().map(|lookup| Write::lookup(&lookup, &client.id, true));
        let places = client.places.iter().map(|place| Write::place(&place.sale, &place.bidder, &client.id));
        let changed = [Write::client_changed(&client.id)];
        for write in lookups.chain(places).chain(changed).chain(Write::whole_account(&client)) {
            self.write_beside(write).await?;
        }
        self.revocations(&client.revocations).await
    }

    /// Only those of someone whom a log names, so that none is left which nothing could erase.
    async fn details(&mut self, log: &LogName, id: &str) -> Result<Option<String>, StoreError> {
        let stored = self.details.get_mut(&log.details_key()).and_then(|all| all.remove(id));
        if let Some(stored) = &stored {
            self.write(Cmd::hset(log.details_key(), id, stored)).await?;
        }
        Ok(stored)
    }

    async fn revocations(&mut self, revocations: &[Revocation]) -> Result<(), StoreError> {
        for revocation in revocations {
            self.write_beside(Write::revocation(revocation)).await?;
        }
        Ok(())
    }

    async fn people(&mut self, people: Option<People>) -> Result<(), StoreError> {
        let of_format_1 = || People { unadopted: self.documents.keys().cloned().collect(), ..People::default() };
        let People { unadopted, format_2_letters, notices, .. } = people.unwrap_or_else(of_format_1);
        let unadopted = unadopted.into_iter().map(|sale| Cmd::sadd(keys::UNADOPTED, sale.as_str()));
        let now = match self.store {
            Some(store) => store.redis_now().await?,
            None => Default::default(),
        };
        for command in unadopted.chain(crate::notices::restoring(&notices, &format_2_letters, now)) {
            self.write(command).await?;
        }
        self.write(Cmd::hset_multiple(
            keys::COUNTERS,
            &[("clients", self.clients), ("consignments", self.consignments)],
        ))
        .await
    }

    async fn write_beside(&mut self, write: Write) -> Result<(), StoreError> {
        let command = match write {
            Write::Field { hash, field, value } => Cmd::hset(hash, field, value),
            Write::Member { is_in: false, .. } => return Ok(()),
            Write::Member { set, member, .. } => Cmd::sadd(set, member),
            Write::Latest { sorted_set: keys::CLIENTS, member, .. } => {
                self.clients += 1;
                Cmd::zadd(keys::CLIENTS, member, self.clients)
            }
            Write::Latest { sorted_set: keys::CONSIGNMENTS, member, .. } => {
                self.consignments += 1;
                Cmd::zadd(keys::CONSIGNMENTS, member, self.consignments)
            }
            Write::Latest { sorted_set, member, .. } => Cmd::zadd(sorted_set, member, 0),
        };
        self.write(command).await
    }

    async fn numbers(&mut self, manifest: &Manifest) -> Result<(), StoreError> {
        for (job, number) in &manifest.numbers {
            // A document that was drafted after the cut is lost, and whichever takes its place must not get its number.
            let place = job.split_once("/invoices/").and_then(|(sale, at)| sale.parse().ok().zip(at.parse().ok()));
            if place.is_some_and(|(sale, index): (SaleId, usize)| Some(&index) < self.documents.get(&sale)) {
                self.write(Cmd::hset(keys::NUMBERS, job, number)).await?;
            }
        }
        for (number, sale) in &manifest.documents {
            self.write(Cmd::hset(keys::DOCUMENTS, number, sale)).await?;
        }
        for (series, last) in &manifest.serials {
            self.write(Cmd::hset(keys::SERIALS, series, last)).await?;
        }
        Ok(())
    }

    async fn send_message(&mut self, partition: Partition, message: &str) -> Result<(), StoreError> {
        self.write(Cmd::rpush(keys::inbox(partition), message)).await?;
        self.write(Cmd::sadd(keys::INBOXES, partition.0)).await
    }

    async fn write(&mut self, command: Cmd) -> Result<(), StoreError> {
        if self.unsent.add_command(command).len() < COMMANDS_IN_A_PIPELINE { Ok(()) } else { self.flush().await }
    }

    async fn flush(&mut self) -> Result<(), StoreError> {
        let unsent = std::mem::take(&mut self.unsent);
        match self.store {
            Some(store) if !unsent.is_empty() => store.pipeline(&unsent).await,
            _ => {
                // So that a long verification still notices a signal to stop.
                tokio::task::yield_now().await;
                Ok(())
            }
        }
    }
}
