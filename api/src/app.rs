//! What the HTTP handlers share, and the ways in which a request reaches a sale.

use std::{ops::Deref, sync::Arc, time::Duration};

use gavel_gateway::{Gateway, router::REQUEST_TIMEOUT_MS};
use gavel_proto::{
    LotKey, Refusal, SaleId,
    action::LotAction,
    link::{Command, Reply},
    roster::{Partition, Role},
    sale::SaleCommand,
};
use gavel_rules::sale::Sale;
use gavel_store::{
    LogName,
    archive::Logs,
    files::Files,
    folded::{FoldedLog, FoldedSale},
    members::PollResult,
};
use gavel_web::Pages;
use tokio::{
    sync::{Semaphore, oneshot},
    time::timeout,
};

use crate::{Policy, error::ApiError, limits, rate_limit::RateLimit, tokens::Keys};

/// While a request waits for other gateways, the roster is read this often.
const EAGER_POLL: Duration = Duration::from_millis(5);

pub type AppState = axum::extract::State<Arc<App>>;

pub struct App {
    gateway: Arc<Gateway>,
    pub files: Files,
    pub keys: Arc<Keys>,
    pub pages: Pages,
    pub registrations: RateLimit,
    heavy_work: Semaphore,
    loading: tokio::sync::Mutex<()>,
}

/// Who must have applied a change before it is answered.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    ThisGateway,
    EveryGateway,
}

impl Deref for App {
    type Target = Gateway;

    fn deref(&self) -> &Gateway {
        &self.gateway
    }
}

impl App {
    pub fn new(gateway: Arc<Gateway>, files: Files, keys: Arc<Keys>, policy: &Policy) -> Self {
        Self {
            gateway,
            files,
            keys,
            pages: policy.pages.clone().map_or(Pages::BuiltIn, Pages::Folder),
            registrations: RateLimit::per_minute(policy.registrations_per_minute),
            heavy_work: Semaphore::new(limits::HEAVY_REQUESTS),
            loading: tokio::sync::Mutex::default(),
        }
    }

    /// Reads a sale as this gateway follows it, which may be a few milliseconds behind.
    pub async fn followed<T>(&self, id: &SaleId, read: impl FnOnce(&Sale) -> T) -> Result<T, ApiError> {
        if self.hub().folded(id).is_none() {
            self.follow(id).await?;
        }
        match self.hub().folded(id).map(|folded| (&folded.sale, &folded.damage)) {
            Some((Some(sale), _)) => Ok(read(sale)),
            Some((_, Some(damage))) => Err(damage.clone().into()),
            _ => Err(ApiError::unavailable("the sale could not be read")),
        }
    }

    /// Reads a sale with every change that was answered before this call, on any gateway.
    pub async fn sale<T>(&self, id: &SaleId, read: impl FnOnce(&Sale) -> T) -> Result<T, ApiError> {
        self.catch_up(Reach::ThisGateway).await?;
        self.followed(id, read).await
    }

    /// Has the sale's owner carry out a command, and waits until its partitions have confirmed it and it has reached
    /// the gateways.
    pub async fn command(&self, id: &SaleId, command: SaleCommand, reach: Reach) -> Result<(), ApiError> {
        self.send_command(id, command).await?;
        let mut applied = self.applied.subscribe();
        let confirmed = async {
            while !self.sale(id, Sale::is_ready).await? {
                applied.changed().await.ok();
            }
            self.catch_up(reach).await
        };
        with_timeout(confirmed).await?
    }

    pub async fn send_command(&self, id: &SaleId, command: SaleCommand) -> Result<(), ApiError> {
        self.ask(self.store.partitions().of_sale(id), Command::Sale(id.clone(), command.into())).await.map(drop)
    }

    pub async fn ask(&self, partition: Partition, command: Command) -> Result<Reply, ApiError> {
        match &command {
            Command::Sale(_, command) if **command == SaleCommand::Seal => {}
            // A damaged lot keeps a sealed sale from being archived until it is withdrawn.
            Command::Lot(key, it)
                if it.action == (LotAction::Withdraw {}) && self.store.archive_of(&key.sale).await?.is_none() => {}
            Command::Sale(sale, _) | Command::Lot(LotKey { sale, .. }, _) | Command::Bid(LotKey { sale, .. }, _) => {
                self.hub().require_unsealed(sale)?
            }
        }
        let receiver = self.with_hub(|hub| hub.submit(partition, command));
        answer(receiver.ok_or_else(|| ApiError::unavailable("too many requests are unanswered"))?).await
    }

    /// The one way to read a log's blocks, whether its sale is archived or not.
    pub fn logs(&self) -> Logs {
        Logs::new(self.store.clone(), self.files.clone())
    }

    /// Runs work that is too long for the loop on another thread.
    pub async fn run_blocking<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> T {
        tokio::task::spawn_blocking(work).await.expect("a panic ends the process")
    }

    /// Hold it for as long as a large body or its result is in memory.
    pub async fn heavy_permit(&self) -> Result<impl Drop, ApiError> {
        Ok(with_timeout(self.heavy_work.acquire()).await?.expect("the semaphore is never closed"))
    }

    async fn catch_up(&self, reach: Reach) -> Result<(), ApiError> {
        let version = self.store.sales_version().await?;
        self.until(|polled| {
            let mut gateways = polled.roster.with_role(Role::Gateway).filter(|_| reach == Reach::EveryGateway);
            polled.sales_version >= version && gateways.all(|(_, gateway)| gateway.sales_seen >= version)
        })
        .await
    }

    async fn until(&self, is_done: impl Fn(&PollResult) -> bool) -> Result<(), ApiError> {
        let mut applied = self.applied.subscribe();
        with_timeout(async {
            while !is_done(&applied.borrow_and_update()) {
                self.wakeups.poll.notify_one();
                applied.changed().await.ok();
                if !is_done(&applied.borrow()) {
                    tokio::time::sleep(EAGER_POLL).await;
                }
            }
        })
        .await
    }

    /// Loads a sale once, however many ask at the same moment, and hands it to the follower.
    async fn follow(&self, id: &SaleId) -> Result<(), ApiError> {
        if !self.hub().is_following(id) && !self.store.has_sale(id).await? {
            return Err(unknown_sale(id).into());
        }
        let alone = with_timeout(self.loading.lock()).await?;
        if !self.hub().is_following(id) {
            let mut folded = FoldedLog::empty(LogName::Sale(id.clone()));
            self.logs().catch_up(&mut folded).await?;
            if let FoldedLog::Sale(id, folded) = folded {
                self.hub().start_following(id, *folded);
            }
        }
        drop(alone);
        self.until(|_| {
            let mut hub = self.hub();
            hub.folded(id).is_some() || !hub.is_following(id)
        })
        .await?;
        self.read_to_the_seal(id).await
    }

    /// The follower reads only Redis, so it misses the end of a log that was archived just after it was loaded.
    async fn read_to_the_seal(&self, id: &SaleId) -> Result<(), ApiError> {
        let unsealed = |folded: &&FoldedSale| folded.sale.as_ref().is_some_and(|sale| !sale.is_sealed());
        let Some(mut place) = self.hub().folded(id).filter(unsealed).map(|it| it.cursor.blocks) else { return Ok(()) };
        let (mut logs, log) = (self.logs(), LogName::Sale(id.clone()));
        while self.store.archive_of(id).await?.is_some() {
            let blocks = logs.blocks(&log, place).await?;
            if blocks.is_empty() {
                break;
            }
            for block in blocks {
                self.with_hub(|hub| hub.apply_block(id, place, &block));
                place += 1;
            }
        }
        Ok(())
    }
}

pub fn unknown_sale(id: &SaleId) -> Refusal {
    Refusal::not_found("unknown_sale", format!("there is no sale {id}, or it is not open yet"))
}

pub async fn answer(receiver: oneshot::Receiver<Reply>) -> Result<Reply, ApiError> {
    match receiver.await {
        Ok(Reply::Refused(refusal)) => Err((*refusal).into()),
        Ok(reply) => Ok(reply),
        Err(_) => Err(ApiError::outcome_unknown()),
    }
}

async fn with_timeout<T>(wait: impl Future<Output = T>) -> Result<T, ApiError> {
    timeout(Duration::from_millis(REQUEST_TIMEOUT_MS), wait).await.map_err(|_| ApiError::outcome_unknown())
}
