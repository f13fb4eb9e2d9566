//! What the HTTP handlers share, and the ways in which a request reaches a sale.

use std::{
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use gavel_gateway::{Handle, Unanswered, router::REQUEST_TIMEOUT_MS};
use gavel_office::{
    Error, HouseSnapshot, LiveOffice, Reach, Result, SaleSnapshot, catalogue::offers::ReofferCache, index::Index,
    sales::unknown_sale,
};
use gavel_proto::{
    LotKey, SaleId, Timestamp,
    action::LotAction,
    link::{Command, Reply},
    roster::{Partition, Role},
    sale::{SaleCommand, SaleState},
};
use gavel_rules::sale::Sale;
use gavel_runtime::{public_url::PublicUrl, threads};
use gavel_server::{addresses::Addresses, lanes::Lanes, metrics::HttpMetrics, pacing::Pacer, rate_limit::RateLimit};
use gavel_store::{LogName, Store, clients::HouseReader, files::Files, folded::FoldedLog, members::PollResult};
use tokio::{
    sync::Mutex,
    time::{Instant, timeout},
};

use crate::{
    Policy,
    edition::Editions,
    limits,
    photographs::{HotFiles, Uploads},
    site::Drawings,
    tokens::Keys,
};

/// While a request waits for other gateways, the roster is read this often.
const EAGER_POLL: Duration = Duration::from_millis(5);

pub type AppState = axum::extract::State<Arc<App>>;

pub struct App {
    pub gateway: Handle,
    pub store: Store,
    /// For showing an operator the cluster, even while no replica confirms.
    pub unconfirmed: Store,
    pub files: Files,
    pub index: Arc<Index>,
    pub keys: Arc<Keys>,
    pub public_url: Option<PublicUrl>,
    /// Used in place of the built-in pages.
    pub pages: Option<PathBuf>,
    pub registrations: RateLimit,
    pub addresses: Addresses,
    pub enquiries: RateLimit,
    /// Counts only enquiries.
    pub enquirers: Addresses,
    pub lanes: Lanes,
    pub pacer: Pacer,
    pub hot_photographs: HotFiles,
    pub uploads: Uploads,
    pub editions: Editions,
    pub drawings: Drawings,
    pub reoffers: ReofferCache,
    pub metrics: HttpMetrics,

    pub adopting: Mutex<()>,
    house: HouseReader,
    rewound_at: AtomicU64,
    /// The last reading of the sales' version, with when it was asked for.
    sales_version: Mutex<Option<(Instant, Result<u64>)>>,
    /// Sales are loaded one at a time. Those that have ended take turns among themselves, so that they delay no bidder.
    loading: Mutex<()>,
    loading_ended: Mutex<()>,
}

impl App {
    pub fn new(
        gateway: Handle,
        store: Store,
        files: Files,
        index: Index,
        keys: Arc<Keys>,
        policy: &Policy,
        metrics: HttpMetrics,
    ) -> Self {
        Self {
            gateway,
            unconfirmed: store.unconfirmed(),
            store,
            files,
            index: Arc::new(index),
            keys,
            public_url: policy.links.public_url.clone(),
            adopting: Mutex::default(),
            house: HouseReader::default(),
            pages: policy.pages.clone(),
            registrations: RateLimit::per_minute(policy.registrations_per_minute),
            addresses: Addresses::new(policy.addresses.clone(), policy.sign_ins_per_address),
            enquiries: RateLimit::per_minute(limits::ENQUIRIES_IN_A_MINUTE),
            enquirers: Addresses::new(policy.addresses.clone(), limits::ENQUIRIES_FROM_AN_ADDRESS_IN_A_MINUTE),
            lanes: Lanes::default(),
            pacer: Pacer::new(metrics.picture_rate.clone()),
            hot_photographs: HotFiles::default(),
            uploads: Uploads::default(),
            editions: Editions::default(),
            drawings: Drawings::default(),
            reoffers: ReofferCache::default(),
            metrics,
            rewound_at: AtomicU64::default(),
            sales_version: Mutex::default(),
            loading: Mutex::default(),
            loading_ended: Mutex::default(),
        }
    }

    pub fn office(&self) -> &LiveOffice {
        self
    }

    pub fn now(&self) -> Timestamp {
        self.gateway.clock().now()
    }

    pub fn housekeep(&self) {
        self.addresses.forget_idle(self.now());
        self.enquirers.forget_idle(self.now());
        // Revisions that were lost will be counted again, with other contents.
        let rewound_at = self.gateway.applied().borrow().rewound_at.unwrap_or_default().0;
        let is_rewound = self.rewound_at.swap(rewound_at, Ordering::Relaxed) != rewound_at;
        self.editions.keep_only(|sale| !is_rewound && self.gateway.is_following(sale));
    }

    /// A sale as this gateway follows it, which may be a few milliseconds behind.
    pub async fn cached_sale(&self, id: &SaleId) -> Result<SaleSnapshot> {
        if self.gateway.snapshot(id).is_none() {
            Box::pin(self.follow(id)).await?;
        }
        let folded = self.gateway.snapshot(id).ok_or_else(|| Error::unavailable("the sale could not be read"))?;
        SaleSnapshot::of(folded)
    }

    /// A sale with every change that was answered before this call, on any gateway.
    pub async fn fresh_sale(&self, id: &SaleId) -> Result<SaleSnapshot> {
        self.catch_up(Reach::ThisGateway).await?;
        self.cached_sale(id).await
    }

    /// Waits until the sale's partitions have confirmed its last change, and the change has reached the gateways.
    pub async fn until_confirmed(&self, id: &SaleId, reach: Reach) -> Result<()> {
        let mut applied = self.gateway.applied();
        let confirmed = async {
            while !self.fresh_sale(id).await?.is_ready() {
                applied.changed().await.ok();
            }
            self.catch_up(reach).await
        };
        with_timeout(confirmed).await?
    }

    /// With every change that was answered before this call.
    pub async fn house(&self) -> Result<HouseSnapshot> {
        HouseSnapshot::of(self.house.read(&self.store).await?)
    }

    pub async fn ask(&self, partition: Partition, command: Command) -> Result<Reply> {
        match &command {
            Command::Client(..) | Command::House(..) | Command::Consignment(..) => {}
            Command::Sale(_, command, _) if matches!(**command, SaleCommand::Seal | SaleCommand::Link(_)) => {}
            // A damaged lot keeps a sealed sale from being archived until it is withdrawn.
            Command::Lot(key, it)
                if it.action == (LotAction::Withdraw {}) && self.store.archive_of(&key.sale).await?.is_none() => {}
            Command::Sale(sale, ..) | Command::Lot(LotKey { sale, .. }, _) | Command::Bid(LotKey { sale, .. }, _) => {
                self.gateway.snapshot(sale).and_then(|it| it.sale.as_ref().map(Sale::require_unsealed)).transpose()?;
            }
        }
        answer(self.gateway.ask(partition, command).await.map_err(unanswered)?)
    }

    /// Requests that ask while Redis is being read share the next reading, so a crowd costs Redis little.
    async fn sales_version(&self) -> Result<u64> {
        let needed_at = Instant::now();
        let mut last = self.sales_version.lock().await;
        match &*last {
            Some((asked_at, version)) if *asked_at > needed_at => version.clone(),
            _ => last.insert((Instant::now(), self.store.sales_version().await.map_err(Into::into))).1.clone(),
        }
    }

    pub async fn catch_up(&self, reach: Reach) -> Result<()> {
        let version = with_timeout(self.sales_version()).await??;
        self.until(|polled| {
            let mut gateways = polled.roster.with_role(Role::Gateway);
            polled.sales_version >= version
                && (reach == Reach::ThisGateway || gateways.all(|(_, gateway)| gateway.sales_seen >= version))
        })
        .await
    }

    async fn until(&self, is_done: impl Fn(&PollResult) -> bool) -> Result<()> {
        let mut applied = self.gateway.applied();
        with_timeout(async {
            while !is_done(&applied.borrow_and_update()) {
                self.gateway.poll_now();
                applied.changed().await.ok();
                if !is_done(&applied.borrow()) {
                    tokio::time::sleep(EAGER_POLL).await;
                }
            }
        })
        .await
    }

    /// Loads a sale once, however many ask at the same moment, and hands it to the follower.
    async fn follow(&self, id: &SaleId) -> Result<()> {
        if !self.gateway.is_following(id) {
            if !self.store.has_sale(id).await? {
                return Err(unknown_sale(id).into());
            }
            let has_ended =
                matches!(self.store.sale_summary(id).await, Ok(Some(it)) if it.view.state == SaleState::Ended);
            let _alone = with_timeout(if has_ended { &self.loading_ended } else { &self.loading }.lock()).await?;
            if !self.gateway.is_following(id) {
                self.load(id).await?;
            }
        }
        self.until(|_| self.gateway.snapshot(id).is_some() || !self.gateway.is_following(id)).await?;
        // The follower reads only Redis, so it misses the end of a log that was archived just after it was loaded.
        let unsealed = self.gateway.snapshot(id).filter(|it| it.sale.as_ref().is_some_and(|sale| !sale.is_sealed()));
        if unsealed.is_some() && self.store.archive_of(id).await?.is_some() {
            self.load(id).await?;
        }
        Ok(())
    }

    async fn load(&self, id: &SaleId) -> Result<()> {
        let mut logs = self.office().logs();
        let mut folded = FoldedLog::empty(LogName::Sale(id.clone()));
        let loading = threads::run_apart(async move { logs.catch_up(&mut folded).await.map(|()| folded) });
        if let FoldedLog::Sale(id, folded) = loading.await? {
            self.gateway.follow(id, *folded).await;
        }
        Ok(())
    }
}

pub fn unanswered(why: Unanswered) -> Error {
    match why {
        Unanswered::Full => Error::unavailable("too many requests are unanswered"),
        Unanswered::OutcomeUnknown => Error::OutcomeUnknown,
    }
}

pub fn answer(reply: Reply) -> Result<Reply> {
    match reply {
        Reply::Refused(refusal) => Err((*refusal).into()),
        reply => Ok(reply),
    }
}

async fn with_timeout<T>(wait: impl Future<Output = T>) -> Result<T> {
    timeout(Duration::from_millis(REQUEST_TIMEOUT_MS), wait).await.map_err(|_| Error::OutcomeUnknown)
}
