//! What the office needs beyond [`Cluster`]. Only a gateway provides it.

use std::{ops::Deref, sync::Arc};

use async_trait::async_trait;
use gavel_proto::{Refusal, SaleId, action::Actor, house::HouseCommand, sale::SaleCommand};
use gavel_rules::sale::Sale;
use gavel_store::{Store, archive::Logs, files::Files, members::PollResult};
use tokio::sync::Mutex;

use crate::{Cluster, Office, Result, SaleSnapshot, catalogue::offers::ReofferCache, index::Index};

pub type LiveOffice = dyn LiveCluster;

/// Who must have applied a change before it is answered.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    ThisGateway,
    EveryGateway,
}

#[async_trait]
pub trait LiveCluster: Cluster {
    fn store(&self) -> &Store;

    fn files(&self) -> &Files;

    fn index(&self) -> &Index;

    fn reoffers(&self) -> &ReofferCache;

    /// Held while sales of format 1 are being taken into clients' accounts.
    fn adoption_lock(&self) -> &Mutex<()>;

    /// The roster and the queues, as this gateway last read them.
    fn last_poll(&self) -> Arc<PollResult>;

    /// Whether this gateway has the sale in memory.
    fn is_following(&self, id: &SaleId) -> bool;

    /// It may be a few milliseconds behind.
    async fn cached_sale(&self, id: &SaleId) -> Result<SaleSnapshot>;

    /// Waits until the sale's partitions have confirmed its last change, and the change has reached the gateways.
    async fn until_confirmed(&self, id: &SaleId, reach: Reach) -> Result<()>;
}

impl Deref for LiveOffice {
    type Target = Office;

    fn deref(&self) -> &Office {
        self
    }
}

impl LiveOffice {
    /// Has the sale's owner carry out a command, and waits until it is confirmed.
    pub async fn change_sale(&self, id: &SaleId, command: SaleCommand, by: &Actor, reach: Reach) -> Result<()> {
        self.send_to_sale(id, command, by).await?;
        self.until_confirmed(id, reach).await
    }

    /// Answers once any token that it withdraws is refused by every gateway.
    pub async fn change_house(&self, command: HouseCommand, by: &Actor) -> Result<()> {
        self.ask_house(command, by).await?;
        self.until_gateways_follow().await
    }

    /// Looks in the cached sale, and checks a refusal in the fresh one: a gateway that has been cut off is behind, and its
    /// no would be final.
    pub(crate) async fn find_in_sale<T>(&self, id: &SaleId, find: impl Fn(&Sale) -> Result<T, Refusal>) -> Result<T> {
        let cached = self.cached_sale(id).await?;
        if let Ok(found) = find(&cached) {
            return Ok(found);
        }
        drop(cached);
        let fresh = self.fresh_sale(id).await?;
        Ok(find(&fresh)?)
    }

    /// The one way to read a log's blocks, whether its sale is archived or not.
    pub fn logs(&self) -> Logs {
        Logs::new(self.store().clone(), self.files().clone())
    }
}
