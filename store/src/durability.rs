//! Whether a Redis is safe for bids. Each new connection is checked before anything is written.

use std::collections::HashMap;

use redis::{ErrorKind, RedisError, aio::MultiplexedConnection};

use crate::StoreError;

/// Each setting, the value that it needs, and what goes wrong without it.
const REQUIRED_SETTINGS: [(&str, &str, &str); 4] = [
    ("appendonly", "yes", "bids would not be written to disk"),
    ("appendfsync", "always", "a power cut could lose acknowledged bids"),
    ("no-appendfsync-on-rewrite", "no", "bids would be acknowledged unsynced during a rewrite"),
    ("maxmemory-policy", "noeviction", "Redis could delete a lot's log"),
];

pub async fn check(connection: &mut MultiplexedConnection) -> Result<(), StoreError> {
    let mut asking = redis::pipe();
    for (name, ..) in REQUIRED_SETTINGS {
        asking.cmd("CONFIG").arg("GET").arg(name);
    }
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
    Ok(())
}

/// Redis cuts a torn last command off its AOF as it starts, but leaves the earlier commands of that commit in the file.
/// Its next start would run that half with whatever was written behind it. A rewrite opens a new file at once.
pub async fn begin_a_clean_aof(connection: &mut MultiplexedConnection) -> Result<(), StoreError> {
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

pub fn refused_or_away(error: RedisError) -> StoreError {
    if error.kind() == ErrorKind::AuthenticationFailed || matches!(error.code(), Some("NOAUTH" | "WRONGPASS")) {
        return StoreError::Unusable(
            "Redis refused the login; give it in GAVEL_REDIS_PASSWORD, or as redis://:PASSWORD@HOST".into(),
        );
    }
    error.into()
}
