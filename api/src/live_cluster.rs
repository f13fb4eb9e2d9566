//! The real cluster, as the office reaches it from a gateway.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Duration,
};

use async_trait::async_trait;
use foldhash::HashMap;
use gavel_office::{
    Cluster, HouseSnapshot, LiveCluster, Reach, Result, SaleSnapshot, catalogue::offers::ReofferCache, index::Index,
};
use gavel_proto::{
    BidderId, ClientId, LotNumber, Paddle, SaleId, Timestamp,
    account::Paid,
    journal::EntryId,
    link::{Command, Reply},
    roster::{Partition, Partitions},
    statement::Statement,
    stock::ConsignmentId,
};
use gavel_rules::{
    client::{Client, Lookup},
    stock::Consignment,
};
use gavel_store::{
    Store,
    files::Files,
    folded::Folded,
    members::PollResult,
    summary::{Found, SaleSummary},
};
use tokio::{
    sync::Mutex,
    time::{sleep, timeout},
};

use crate::app::App;

const BETWEEN_LOOKS_AT_INBOXES: Duration = Duration::from_millis(5);

#[async_trait]
impl Cluster for App {
    fn now(&self) -> Timestamp {
        Self::now(self)
    }

    fn partitions(&self) -> Partitions {
        self.store.partitions()
    }

    async fn pause(&self, ms: u64) {
        sleep(Duration::from_millis(ms)).await;
    }

    async fn send(&self, partition: Partition, command: Command) -> Result<Reply> {
        self.ask(partition, command).await
    }

    async fn until_consumed(&self, partitions: &BTreeSet<Partition>, most_ms: u64) -> Result<bool> {
        let consumed = async {
            let marks = self.store.inbox_marks().await?.only(partitions);
            while !self.store.has_consumed(&marks).await? {
                sleep(BETWEEN_LOOKS_AT_INBOXES).await;
            }
            Ok(true)
        };
        timeout(Duration::from_millis(most_ms), consumed).await.unwrap_or(Ok(false))
    }

    async fn until_gateways_follow(&self) -> Result<()> {
        self.catch_up(Reach::EveryGateway).await
    }

    async fn house(&self) -> Result<HouseSnapshot> {
        Self::house(self).await
    }

    async fn fresh_sale(&self, id: &SaleId) -> Result<SaleSnapshot> {
        Self::fresh_sale(self, id).await
    }

    async fn sale_ids(&self) -> Result<Vec<SaleId>> {
        Ok(self.store.sale_ids().await?)
    }

    async fn sale_summary(&self, id: &SaleId) -> Result<Option<SaleSummary>> {
        Ok(self.store.sale_summary(id).await?)
    }

    async fn lot_summaries(&self, sale: &SaleId, lots: &[LotNumber]) -> Result<Vec<Found>> {
        Ok(self.store.lot_summaries(sale, lots).await?)
    }

    async fn lots_of_paddle(&self, sale: &SaleId, paddle: Paddle) -> Result<Vec<LotNumber>> {
        Ok(self.store.lots_of_paddle(sale, paddle).await?)
    }

    async fn client_logs(&self, ids: &[ClientId]) -> Result<Vec<Folded<Client>>> {
        Ok(self.store.clients(ids).await?)
    }

    async fn consignment_logs(&self, ids: &[ConsignmentId]) -> Result<Vec<Folded<Consignment>>> {
        Ok(self.store.consignments(ids).await?)
    }

    async fn forget_enquiries(&self, emails: &str) -> Result<()> {
        gavel_office::enquiries::forget(self, emails).await
    }

    async fn look_up(&self, lookup: &Lookup) -> Result<Vec<ClientId>> {
        Ok(self.store.look_up(lookup).await?)
    }

    async fn clients_of(&self, sale: &SaleId, bidders: &[BidderId]) -> Result<Vec<Option<ClientId>>> {
        Ok(self.store.clients_of(sale, bidders).await?)
    }

    async fn paid(&self, sale: &SaleId, documents: &[usize]) -> Result<HashMap<usize, Paid>> {
        Ok(self.store.paid(sale, documents).await?)
    }

    async fn statements_of(&self, sale: &SaleId) -> Result<BTreeMap<String, ClientId>> {
        Ok(self.store.statements_of(sale).await?)
    }

    async fn number_statement(&self, seller: &ClientId, earlier: usize, statement: &Statement) -> Result<String> {
        Ok(self.store.number_statement(seller, earlier, statement).await?)
    }

    async fn bank_lines(&self, lines: &[String]) -> Result<Vec<Option<EntryId>>> {
        Ok(self.store.bank_lines(lines).await?)
    }
}

#[async_trait]
impl LiveCluster for App {
    fn store(&self) -> &Store {
        &self.store
    }

    fn files(&self) -> &Files {
        &self.files
    }

    fn index(&self) -> &Index {
        &self.index
    }

    fn reoffers(&self) -> &ReofferCache {
        &self.reoffers
    }

    fn adoption_lock(&self) -> &Mutex<()> {
        &self.adopting
    }

    fn last_poll(&self) -> Arc<PollResult> {
        self.gateway.applied().borrow().clone()
    }

    fn is_following(&self, id: &SaleId) -> bool {
        self.gateway.is_following(id)
    }

    async fn cached_sale(&self, id: &SaleId) -> Result<SaleSnapshot> {
        Self::cached_sale(self, id).await
    }

    async fn until_confirmed(&self, id: &SaleId, reach: Reach) -> Result<()> {
        Self::until_confirmed(self, id, reach).await
    }
}
