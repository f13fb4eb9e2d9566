//! The connection to Redis, which is checked each time it is made.

use std::{collections::HashMap, sync::Arc, time::Duration};

use gavel_proto::roster::Partitions;
use redis::{
    AsyncConnectionConfig, Cmd, ErrorKind, FromRedisValue, IntoConnectionInfo, Pipeline, RedisError, ServerErrorKind,
    aio::MultiplexedConnection, io::tcp::TcpSettings,
};
use tokio::sync::Mutex;

use crate::{keys, scripts::Source};

/// The version of everything stored. Data of a newer version is refused untouched.
pub const FORMAT_VERSION: u8 = 1;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);
/// A command that timed out may still run, so every write is safe to repeat.
const REPLY_TIMEOUT: Duration = Duration::from_secs(3);
const RETRY_PAUSE: Duration = Duration::from_millis(50);

/// Each setting, the value that it needs, and what goes wrong without it.
const REQUIRED_SETTINGS: [(&str, &str, &str); 4] = [
    ("appendonly", "yes", "bids would not be written to disk"),
    ("appendfsync", "always", "a power cut could lose acknowledged bids"),
    ("no-appendfsync-on-rewrite", "no", "bids would be acknowledged unsynced during a rewrite"),
    ("maxmemory-policy", "noeviction", "Redis could delete a lot's log"),
];

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// Worth trying again.
    #[error("Redis: {0}")]
    Unavailable(#[from] RedisError),
    /// Needs a person.
    #[error("{0}")]
    Unusable(String),
}

/// Clones share one connection.
#[derive(Clone)]
pub struct Store {
    client: redis::Client,
    connection: Arc<Mutex<Option<MultiplexedConnection>>>,
    partitions: Partitions,
}

impl Store {
    /// Waits for Redis, checks its settings and the data's version, and sets up an empty database.
    pub async fn open(url: &str) -> Result<Self, StoreError> {
        let mut store = Self::unopened(url)?;
        let mut set_up = redis::pipe();
        set_up.atomic().hset_nx(keys::FORMAT, "version", FORMAT_VERSION).ignore();
        set_up.hset_nx(keys::FORMAT, "partitions", Partitions::DEFAULT.0).ignore().hget(keys::FORMAT, "partitions");
        let (partitions,) = Self::persist(|| store.pipeline(&set_up)).await?;
        store.partitions = Partitions(partitions);
        Ok(store)
    }

    /// The same Redis on a connection of its own, so that long reads do not queue in front of commits.
    pub fn separate(&self) -> Self {
        Self { connection: Arc::default(), ..self.clone() }
    }

    pub fn partitions(&self) -> Partitions {
        self.partitions
    }

    /// Repeats an operation for as long as Redis is unavailable.
    pub async fn persist<T, F>(mut operation: impl FnMut() -> F) -> Result<T, StoreError>
    where
        F: Future<Output = Result<T, StoreError>>,
    {
        for failures in 0_u64.. {
            match operation().await {
                Err(StoreError::Unavailable(error)) if failures % 200 == 2 => {
                    tracing::warn!(%error, "waiting for Redis")
                }
                Err(StoreError::Unavailable(_)) => {}
                outcome => return outcome,
            }
            tokio::time::sleep(RETRY_PAUSE).await;
        }
        unreachable!("the loop has no end")
    }

    pub(crate) fn unopened(url: &str) -> Result<Self, StoreError> {
        // The URL may hold a password, so it is not repeated.
        let unusable = |error| StoreError::Unusable(format!("the Redis URL cannot be used: {error}"));
        let address = url.into_connection_info().map_err(unusable)?;
        let address = address.set_tcp_settings(TcpSettings::default().set_nodelay(true));
        let client = redis::Client::open(address).map_err(unusable)?;
        Ok(Self { client, connection: Arc::default(), partitions: Partitions::DEFAULT })
    }

    pub(crate) async fn query<T: FromRedisValue>(&self, command: &Cmd) -> Result<T, StoreError> {
        let reply = command.query_async(&mut self.connected().await?).await;
        self.checked(reply).await
    }

    pub(crate) async fn pipeline<T: FromRedisValue>(&self, pipeline: &Pipeline) -> Result<T, StoreError> {
        let reply = pipeline.query_async(&mut self.connected().await?).await;
        self.checked(reply).await
    }

    pub(crate) async fn run<T: FromRedisValue>(&self, script: &Source, call: &Cmd) -> Result<T, StoreError> {
        match self.query(call).await {
            Err(StoreError::Unavailable(error)) if error.kind() == ErrorKind::Server(ServerErrorKind::NoScript) => {
                self.query::<()>(redis::cmd("SCRIPT").arg("LOAD").arg(script.text)).await?;
                self.query(call).await
            }
            outcome => outcome,
        }
    }

    async fn checked<T>(&self, reply: Result<T, RedisError>) -> Result<T, StoreError> {
        if reply.as_ref().is_err_and(|error| error.code().is_none()) {
            *self.connection.lock().await = None;
        }
        Ok(reply?)
    }

    async fn connected(&self) -> Result<MultiplexedConnection, StoreError> {
        if let Some(connection) = &*self.connection.lock().await {
            return Ok(connection.clone());
        }
        let config = AsyncConnectionConfig::new()
            .set_connection_timeout(Some(CONNECT_TIMEOUT))
            .set_response_timeout(Some(REPLY_TIMEOUT));
        let connecting = self.client.get_multiplexed_async_connection_with_config(&config);
        let mut connection = connecting.await.map_err(refused_or_away)?;
        check(&mut connection).await?;
        begin_a_clean_aof(&mut connection).await?;
        Ok(self.connection.lock().await.get_or_insert(connection).clone())
    }
}

async fn check(connection: &mut MultiplexedConnection) -> Result<(), StoreError> {
    let mut asking = redis::pipe();
    for (name, ..) in REQUIRED_SETTINGS {
        asking.cmd("CONFIG").arg("GET").arg(name);
    }
    let format = Cmd::hmget(keys::FORMAT, &["version", keys::RESTORING]);
    let (version, restoring): (Option<u32>, Option<u8>) =
        format.query_async(connection).await.map_err(refused_or_away)?;
    let settings: Vec<HashMap<String, String>> = asking.query_async(connection).await.map_err(|error| {
        if error.is_io_error() {
            return error.into();
        }
        StoreError::Unusable(format!("Redis must allow CONFIG GET, so that its durability can be checked: {error}"))
    })?;
    let faults: Vec<String> = std::iter::zip(REQUIRED_SETTINGS, &settings)
        .filter(|((name, needed, _), found)| found.get(*name).is_none_or(|value| value != needed))
        .map(|((name, needed, harm), _)| format!("set `{name} {needed}`, or {harm}"))
        .collect();
    if !faults.is_empty() {
        return Err(StoreError::Unusable(format!("this Redis is not safe for bids: {}", faults.join("; "))));
    }
    match version {
        Some(version) if version > FORMAT_VERSION.into() => Err(StoreError::Unusable(format!(
            "the data has format version {version}, and this Gavel reads up to {FORMAT_VERSION}; upgrade Gavel"
        ))),
        _ if restoring.is_some() => Err(StoreError::Unusable(
            "a restore into this Redis has not finished; if it was cut short, empty the Redis and restore again".into(),
        )),
        _ => Ok(()),
    }
}

/// Redis cuts a torn last command off its AOF as it starts, but leaves the earlier commands of that commit in the file.
/// Its next start would run that half with whatever was written behind it. A rewrite opens a new file at once.
async fn begin_a_clean_aof(connection: &mut MultiplexedConnection) -> Result<(), StoreError> {
    let mut info = redis::cmd("INFO");
    info.arg("persistence");
    let has_rewritten = |info: redis::InfoDict| info.get::<u64>("aof_rewrites") != Some(0);
    if has_rewritten(info.query_async(connection).await?) {
        return Ok(());
    }
    // Another process may ask first, and Redis may put the rewrite off, so only the count says that it has begun.
    let asked = redis::cmd("BGREWRITEAOF").exec_async(connection).await;
    if has_rewritten(info.query_async(connection).await?) {
        return Ok(());
    }
    Err(asked.err().unwrap_or_else(|| (ErrorKind::Client, "the AOF's rewrite has not begun").into()).into())
}

fn refused_or_away(error: RedisError) -> StoreError {
    if error.kind() == ErrorKind::AuthenticationFailed || matches!(error.code(), Some("NOAUTH" | "WRONGPASS")) {
        return StoreError::Unusable(
            "Redis refused the login; give it in GAVEL_REDIS_PASSWORD, or as redis://:PASSWORD@HOST".into(),
        );
    }
    error.into()
}
