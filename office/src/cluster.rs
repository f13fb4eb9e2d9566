//! All that the office needs of the rest of Gavel.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Deref,
    sync::Arc,
};

use async_trait::async_trait;
use foldhash::HashMap;
use gavel_proto::{
    BidderId, ClientId, LotNumber, Paddle, SaleId, Timestamp,
    account::Paid,
    action::Actor,
    client::ClientCommand,
    house::HouseCommand,
    journal::EntryId,
    link::{Command, Reply},
    roster::{Partition, Partitions},
    sale::SaleCommand,
    statement::Statement,
    stock::ConsignmentId,
};
use gavel_rules::{
    client::{Client, Lookup},
    house::House,
    sale::Sale,
    stock::Consignment,
};
use gavel_store::{
    folded::{Folded, FoldedSale},
    summary::{Found, SaleSummary},
};

use crate::{Error, Result};

pub type Office = dyn Cluster;

/// Each read sees every change that was answered before it.
#[async_trait]
pub trait Cluster: Send + Sync {
    fn now(&self) -> Timestamp;

    fn partitions(&self) -> Partitions;

    async fn pause(&self, ms: u64);

    /// A command may reach its shard more than once.
    async fn send(&self, partition: Partition, command: Command) -> Result<Reply>;

    /// Waits until the effect of every message that is now in these inboxes is saved. False if that takes too long.
    async fn until_consumed(&self, partitions: &BTreeSet<Partition>, most_ms: u64) -> Result<bool>;

    /// Waits until every gateway attaches what the sales' logs now say to its bids.
    async fn until_gateways_follow(&self) -> Result<()>;

    async fn house(&self) -> Result<HouseSnapshot>;

    async fn fresh_sale(&self, id: &SaleId) -> Result<SaleSnapshot>;

    async fn sale_ids(&self) -> Result<Vec<SaleId>>;

    async fn sale_summary(&self, id: &SaleId) -> Result<Option<SaleSummary>>;

    async fn lot_summaries(&self, sale: &SaleId, lots: &[LotNumber]) -> Result<Vec<Found>>;

    async fn lots_of_paddle(&self, sale: &SaleId, paddle: Paddle) -> Result<Vec<LotNumber>>;

    /// One for each id, whether it exists or not. No merge is followed.
    async fn client_logs(&self, ids: &[ClientId]) -> Result<Vec<Folded<Client>>>;

    /// One for each id, whether it exists or not.
    async fn consignment_logs(&self, ids: &[ConsignmentId]) -> Result<Vec<Folded<Consignment>>>;

    /// Deletes those that came from any of these addresses, which have commas between.
    async fn forget_enquiries(&self, emails: &str) -> Result<()>;

    async fn look_up(&self, lookup: &Lookup) -> Result<Vec<ClientId>>;

    /// The client who last took each of these places in the sale.
    async fn clients_of(&self, sale: &SaleId, bidders: &[BidderId]) -> Result<Vec<Option<ClientId>>>;

    /// For each of these places in a sale's books that an account has heard of.
    async fn paid(&self, sale: &SaleId, documents: &[usize]) -> Result<HashMap<usize, Paid>>;

    /// The account that holds each of a sale's statements, by its number.
    async fn statements_of(&self, sale: &SaleId) -> Result<BTreeMap<String, ClientId>>;

    /// The same for a seller's n-th statement of a sale however often it is asked.
    async fn number_statement(&self, seller: &ClientId, earlier: usize, statement: &Statement) -> Result<String>;

    /// The payment that stands for each of these lines of a bank statement.
    async fn bank_lines(&self, lines: &[String]) -> Result<Vec<Option<EntryId>>>;
}

/// A sale as it was at one moment. It never changes, so it can be read for any length of time.
#[derive(Clone)]
pub struct SaleSnapshot(Arc<FoldedSale>);

/// The house as it was at one moment.
pub struct HouseSnapshot(Arc<Folded<House>>);

impl Office {
    pub async fn change_client(&self, id: &ClientId, command: ClientCommand, by: &Actor) -> Result<()> {
        self.ask(self.partitions().of_client(id), Command::Client(id.clone(), command.into(), by.clone())).await?;
        Ok(())
    }

    pub async fn send_to_sale(&self, id: &SaleId, command: SaleCommand, by: &Actor) -> Result<()> {
        self.ask(self.partitions().of_sale(id), Command::Sale(id.clone(), command.into(), by.clone())).await?;
        Ok(())
    }

    pub async fn ask_house(&self, command: HouseCommand, by: &Actor) -> Result<()> {
        self.ask(self.partitions().of_house(), Command::House(command.into(), by.clone())).await?;
        Ok(())
    }

    pub(crate) async fn ask(&self, partition: Partition, command: Command) -> Result<Reply> {
        match self.send(partition, command).await? {
            Reply::Refused(refusal) => Err(Error::Refused(*refusal)),
            reply => Ok(reply),
        }
    }
}

impl SaleSnapshot {
    pub fn of(folded: Arc<FoldedSale>) -> Result<Self> {
        match (&folded.sale, &folded.damage) {
            (Some(_), _) => Ok(Self(folded)),
            (None, Some(damage)) => Err(damage.clone().into()),
            (None, None) => Err(Error::Unavailable("the sale could not be read".into())),
        }
    }

    /// How much of the sale's log it reflects.
    pub fn blocks(&self) -> usize {
        self.0.cursor.blocks
    }
}

impl HouseSnapshot {
    pub fn of(folded: Arc<Folded<House>>) -> Result<Self> {
        match &folded.damage {
            Some(damage) => Err(damage.clone().into()),
            None => Ok(Self(folded)),
        }
    }
}

impl Deref for SaleSnapshot {
    type Target = Sale;

    fn deref(&self) -> &Sale {
        self.0.sale.as_ref().expect("only a sound sale is wrapped")
    }
}

impl Deref for HouseSnapshot {
    type Target = House;

    fn deref(&self) -> &House {
        &self.0.state
    }
}
