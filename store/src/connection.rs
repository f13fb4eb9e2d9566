//! The connection to Redis, which is checked each time it is made.

use std::{io, sync::Arc, time::Duration};

use gavel_proto::roster::Partitions;
use redis::{
    AsyncConnectionConfig, Cmd, ErrorKind, FromRedisValue, IntoConnectionInfo, Pipeline, RedisError, ServerErrorKind,
    aio::MultiplexedConnection, io::tcp::TcpSettings,
};
use tokio::sync::Mutex;

use crate::{
    FORMAT_VERSION,
    durability::{self, begin_a_clean_aof, refused_or_away},
    keys,
    scripts::Source,
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);
/// A command that timed out may still run, so every write is safe to repeat.
const REPLY_TIMEOUT: Duration = Duration::from_secs(3);
const RETRY_PAUSE: Duration = Duration::from_millis(50);

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// Worth trying again.
    #[error("Redis: {0}")]
    Unavailable(#[from] RedisError),
    /// Needs a person.
    #[error("{0}")]
    Unusable(String),
}

impl StoreError {
    pub fn is_wrong_type(&self) -> bool {
        matches!(self, Self::Unavailable(error) if error.code() == Some("WRONGTYPE"))
    }

    pub(crate) fn newer(version: u32) -> Self {
        Self::Unusable(format!(
            "the data has format version {version}, and this Gavel reads up to {FORMAT_VERSION}; upgrade Gavel"
        ))
    }
}

/// The failures so far of one operation.
#[derive(Default)]
pub(crate) struct Retries(u64);

impl Retries {
    /// Gives back an error that no retry will mend. Others are logged now and then.
    pub async fn wait_after(&mut self, error: StoreError) -> Result<(), StoreError> {
        let StoreError::Unavailable(error) = error else { return Err(error) };
        if self.0 % 200 == 2 {
            tracing::warn!(%error, "waiting for Redis");
        }
        self.0 += 1;
        tokio::time::sleep(RETRY_PAUSE).await;
        Ok(())
    }
}

/// Clones share one connection.
#[derive(Clone)]
pub struct Store {
    client: redis::Client,
    connection: Arc<Mutex<Option<MultiplexedConnection>>>,
    /// Held while a connection is made, so that many reads at once cost one TLS handshake.
    connecting: Arc<Mutex<()>>,
    partitions: Partitions,
}

impl Store {
    /// Waits for Redis, checks its settings and the data's version, and sets up an empty database or upgrades an older one.
    pub async fn open(url: &str) -> Result<Self, StoreError> {
        let mut store = Self::unopened(url)?;
        let mut set_up = redis::pipe();
        set_up.atomic().hset_nx(keys::FORMAT, "version", FORMAT_VERSION).ignore();
        set_up.hset_nx(keys::FORMAT, "partitions", Partitions::DEFAULT.0).ignore().hget(keys::FORMAT, "partitions");
        let (partitions,) = Self::retry_until_ok(|| store.pipeline(&set_up)).await?;
        store.partitions = Partitions(partitions);
        store.upgrade().await?;
        Ok(store)
    }

    /// The same Redis on a connection of its own, so that long reads do not queue in front of commits.
    pub fn separate(&self) -> Self {
        Self { connection: Arc::default(), connecting: Arc::default(), ..self.clone() }
    }

    pub fn partitions(&self) -> Partitions {
        self.partitions
    }

    /// Repeats an operation for as long as Redis is unavailable.
    pub async fn retry_until_ok<T, F>(mut operation: impl FnMut() -> F) -> Result<T, StoreError>
    where
        F: Future<Output = Result<T, StoreError>>,
    {
        let mut retries = Retries::default();
        loop {
            match operation().await {
                Err(error) => retries.wait_after(error).await?,
                done => return done,
            }
        }
    }

    pub(crate) fn unopened(url: &str) -> Result<Self, StoreError> {
        // The URL may hold a password, so it is not repeated.
        let unusable = |error| StoreError::Unusable(format!("the Redis URL cannot be used: {error}"));
        let address = url.into_connection_info().map_err(unusable)?;
        let address = address.set_tcp_settings(TcpSettings::default().set_nodelay(true));
        let client = redis::Client::open(address).map_err(unusable)?;
        Ok(Self { client, connection: Arc::default(), connecting: Arc::default(), partitions: Partitions::DEFAULT })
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
        let turn = tokio::time::timeout(CONNECT_TIMEOUT, self.connecting.lock()).await;
        let _turn = turn.map_err(|_| RedisError::from(io::Error::from(io::ErrorKind::TimedOut)))?;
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
    let format = Cmd::hmget(keys::FORMAT, &["version", keys::RESTORING]);
    let (version, restoring): (Option<u32>, Option<u8>) =
        format.query_async(connection).await.map_err(refused_or_away)?;
    durability::check(connection).await?;
    match version {
        Some(version) if version > FORMAT_VERSION.into() => Err(StoreError::newer(version)),
        _ if restoring.is_some() => Err(StoreError::Unusable(
            "a restore into this Redis has not finished; if it was cut short, empty the Redis and restore again".into(),
        )),
        _ => Ok(()),
    }
}
