//! The office's view of the simulated cluster. Each read, command and pause becomes an event, so faults reach it.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use async_trait::async_trait;
use foldhash::HashMap;
use gavel_office::{Cluster, Error, HouseSnapshot, Result, SaleSnapshot};
use gavel_proto::{
    BidderId, ClientId, Code, LotKey, LotNumber, Paddle, Refusal, SaleId, Timestamp,
    account::Paid,
    journal::EntryId,
    link::{Command, Reply},
    roster::{Partition, Partitions},
    statement::Statement,
    stock::ConsignmentId,
};
use gavel_rules::{
    client::{Client, Lookup},
    house::House,
    stock::Consignment,
};
use gavel_store::{
    LogName,
    beside::Write,
    folded::{Folded, FoldedLog, FoldedSale},
    format::Queued,
    summary::{self, Found, SaleSummary},
};
use tokio::sync::oneshot;

use crate::{redis::Redis, world::PARTITIONS};

const BETWEEN_LOOKS_MS: u64 = 10;

pub type Read = Box<dyn FnOnce(&Redis, &mut Reader) + Send>;

pub enum Wish {
    Read(Read),
    Send(Partition, Command, oneshot::Sender<Reply>),
    Pause(u64, oneshot::Sender<()>),
}

/// One task's link. The world takes its wishes after each poll.
#[derive(Default)]
pub struct OfficeLink {
    pub now: AtomicU64,
    pub wishes: Mutex<Vec<Wish>>,
}

/// Folds each block once for all readers, and numbers statements.
#[derive(Default)]
pub struct Reader {
    house: Arc<Folded<House>>,
    sales: BTreeMap<SaleId, Arc<FoldedSale>>,
    clients: BTreeMap<ClientId, Folded<Client>>,
    numbers: BTreeMap<(SaleId, ClientId, usize), String>,
}

impl Reader {
    fn house(&mut self, redis: &Redis) -> Arc<Folded<House>> {
        if self.house.cursor.blocks < redis.length(&LogName::House)
            && let FoldedLog::House(house) = redis.catch_up(&FoldedLog::House(Box::new(Folded::clone(&self.house))))
        {
            self.house = house.into();
        }
        self.house.clone()
    }

    fn sale(&mut self, redis: &Redis, id: &SaleId) -> Arc<FoldedSale> {
        let known = self.sales.entry(id.clone()).or_default();
        if known.cursor.blocks < redis.length(&LogName::Sale(id.clone()))
            && let FoldedLog::Sale(_, sale) =
                redis.catch_up(&FoldedLog::Sale(id.clone(), FoldedSale::clone(known).into()))
        {
            *known = sale.into();
        }
        known.clone()
    }

    fn client(&mut self, redis: &Redis, id: &ClientId) -> Folded<Client> {
        let empty = || Folded { cursor: Default::default(), state: Client::new(id.clone()), damage: None };
        let known = self.clients.entry(id.clone()).or_insert_with(empty);
        if known.cursor.blocks < redis.length(&LogName::Client(id.clone()))
            && let FoldedLog::Client(client) = redis.catch_up(&FoldedLog::Client(known.clone().into()))
        {
            *known = *client;
        }
        known.clone()
    }
}

impl Redis {
    pub fn consignment(&self, id: ConsignmentId) -> Folded<Consignment> {
        let FoldedLog::Consignment(folded) = self.catch_up(&FoldedLog::empty(LogName::Consignment(id))) else {
            unreachable!("a log keeps its kind")
        };
        *folded
    }

    fn length(&self, log: &LogName) -> usize {
        self.logs.get(log).map_or(0, Vec::len)
    }

    fn field(&self, hash: &str, field: &dyn ToString) -> Option<&String> {
        self.beside.get(&(hash.to_owned(), field.to_string()))
    }

    fn fields(&self, hash: String) -> impl Iterator<Item = (&String, &String)> {
        let from = self.beside.range((hash.clone(), String::new())..);
        from.take_while(move |((key, _), _)| *key == hash).map(|((_, field), value)| (field, value))
    }

    fn consumed_of(&self, partition: Partition) -> u64 {
        self.consumed.get(&partition).copied().unwrap_or(0)
    }
}

impl OfficeLink {
    async fn wish<T>(&self, wish: impl FnOnce(oneshot::Sender<T>) -> Wish) -> Result<T> {
        let (sender, receiver) = oneshot::channel();
        self.wishes.lock().unwrap().push(wish(sender));
        receiver.await.map_err(|_| Error::OutcomeUnknown)
    }

    async fn read<T: Send + 'static>(&self, read: impl FnOnce(&Redis, &mut Reader) -> T + Send + 'static) -> Result<T> {
        self.wish(|reply| Wish::Read(Box::new(move |redis, reader| drop(reply.send(read(redis, reader)))))).await
    }
}

#[async_trait]
impl Cluster for OfficeLink {
    fn now(&self) -> Timestamp {
        Timestamp(self.now.load(Relaxed))
    }

    fn partitions(&self) -> Partitions {
        PARTITIONS
    }

    async fn pause(&self, ms: u64) {
        self.wish(|done| Wish::Pause(ms, done)).await.ok();
    }

    async fn send(&self, partition: Partition, command: Command) -> Result<Reply> {
        self.wish(|reply| Wish::Send(partition, command, reply)).await
    }

    async fn until_consumed(&self, partitions: &BTreeSet<Partition>, most_ms: u64) -> Result<bool> {
        let partitions = partitions.clone();
        let marks: Vec<(Partition, u64)> = self
            .read(move |redis, _| {
                let waiting = redis.inboxes.iter().filter(|(partition, _)| partitions.contains(partition));
                waiting.map(|(&it, inbox)| (it, redis.consumed_of(it) + inbox.len() as u64)).collect()
            })
            .await?;
        for _ in 0..most_ms / BETWEEN_LOOKS_MS {
            let marks = marks.clone();
            if marks.is_empty()
                || self.read(move |redis, _| marks.iter().all(|&(it, last)| redis.consumed_of(it) >= last)).await?
            {
                return Ok(true);
            }
            self.pause(BETWEEN_LOOKS_MS).await;
        }
        Ok(false)
    }

    /// The simulated gateways keep no register.
    async fn until_gateways_follow(&self) -> Result<()> {
        Ok(())
    }

    async fn house(&self) -> Result<HouseSnapshot> {
        HouseSnapshot::of(self.read(|redis, reader| reader.house(redis)).await?)
    }

    async fn fresh_sale(&self, id: &SaleId) -> Result<SaleSnapshot> {
        let id = id.clone();
        let folded = self.read(move |redis, reader| reader.sale(redis, &id)).await?;
        if folded.cursor.blocks == 0 {
            return Err(Refusal::not_found(Code::UnknownSale, "there is no such sale").into());
        }
        SaleSnapshot::of(folded)
    }

    async fn sale_ids(&self) -> Result<Vec<SaleId>> {
        let sale = |log: &LogName| if let LogName::Sale(id) = log { Some(id.clone()) } else { None };
        self.read(move |redis, _| redis.summaries.keys().filter_map(sale).collect()).await
    }

    async fn sale_summary(&self, id: &SaleId) -> Result<Option<SaleSummary>> {
        let log = LogName::Sale(id.clone());
        self.read(move |redis, _| summary::decode(redis.summaries.get(&log)?)).await
    }

    async fn lot_summaries(&self, sale: &SaleId, lots: &[LotNumber]) -> Result<Vec<Found>> {
        let logs: Vec<LogName> = lots.iter().map(|lot| LogName::Lot(LotKey::new(sale, lot))).collect();
        self.read(move |redis, _| {
            logs.iter().map(|log| Found::from_stored(redis.summaries.get(log).map(Vec::as_slice))).collect()
        })
        .await
    }

    async fn lots_of_paddle(&self, sale: &SaleId, paddle: Paddle) -> Result<Vec<LotNumber>> {
        let sale = sale.clone();
        self.read(move |redis, _| {
            let own = redis.paddles.iter().filter(|(it, key)| *it == paddle && key.sale == sale);
            own.map(|(_, key)| key.lot.clone()).collect()
        })
        .await
    }

    async fn client_logs(&self, ids: &[ClientId]) -> Result<Vec<Folded<Client>>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let ids = ids.to_vec();
        self.read(move |redis, reader| ids.iter().map(|id| reader.client(redis, id)).collect()).await
    }

    async fn consignment_logs(&self, ids: &[ConsignmentId]) -> Result<Vec<Folded<Consignment>>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let ids = ids.to_vec();
        self.read(move |redis, _| ids.iter().map(|id| redis.consignment(*id)).collect()).await
    }

    /// Enquiries lie beside the logs, and no shard has a part in them.
    async fn forget_enquiries(&self, _: &str) -> Result<()> {
        Ok(())
    }

    async fn look_up(&self, lookup: &Lookup) -> Result<Vec<ClientId>> {
        let Write::Member { set, .. } = Write::lookup(lookup, &"anyone".parse().unwrap(), true) else { unreachable!() };
        self.read(move |redis, _| redis.fields(set).map(|(id, _)| id.parse().unwrap()).collect()).await
    }

    async fn clients_of(&self, sale: &SaleId, bidders: &[BidderId]) -> Result<Vec<Option<ClientId>>> {
        let hash = format!("gavel:places:{sale}");
        let bidders = bidders.to_vec();
        self.read(move |redis, _| bidders.iter().map(|id| redis.field(&hash, id)?.parse().ok()).collect()).await
    }

    async fn paid(&self, sale: &SaleId, documents: &[usize]) -> Result<HashMap<usize, Paid>> {
        let hash = format!("gavel:paid:{sale}");
        let documents = documents.to_vec();
        self.read(move |redis, _| {
            let paid = |index: usize| Some((index, Paid::from_stored(redis.field(&hash, &index)?.as_bytes()).unwrap()));
            documents.into_iter().filter_map(paid).collect()
        })
        .await
    }

    async fn statements_of(&self, sale: &SaleId) -> Result<BTreeMap<String, ClientId>> {
        let hash = format!("gavel:statements:{sale}");
        self.read(move |redis, _| {
            redis.fields(hash).map(|(number, id)| (number.clone(), id.parse().unwrap())).collect()
        })
        .await
    }

    async fn number_statement(&self, seller: &ClientId, earlier: usize, statement: &Statement) -> Result<String> {
        let job = (statement.sale.clone(), seller.clone(), earlier);
        self.read(move |_, reader| {
            let next = format!("STMT-{}", reader.numbers.len() + 1);
            reader.numbers.entry(job).or_insert(next).clone()
        })
        .await
    }

    async fn bank_lines(&self, lines: &[String]) -> Result<Vec<Option<EntryId>>> {
        let lines = lines.to_vec();
        self.read(move |redis, _| lines.iter().map(|it| redis.field("gavel:bank-lines", it)?.parse().ok()).collect())
            .await
    }
}
