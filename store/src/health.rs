//! What Redis says of its own memory, clients and files.

use redis::{Cmd, InfoDict};

use crate::{Store, StoreError};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RedisHealth {
    pub memory_used_bytes: u64,
    /// `maxmemory`, or the machine's memory if that is unset or larger.
    pub memory_limit_bytes: u64,
    pub clients: u64,
    pub clients_limit: u64,
    pub aof_bytes: u64,
    pub aof_write_failed: bool,
    pub aof_rewrite_failed: bool,
    pub snapshot_failed: bool,
    /// Whether the AOF seems to have been turned on by a `CONFIG SET` that a restart would forget.
    pub aof_set_at_runtime: bool,
    /// Whether Redis has loaded an AOF, or finished writing one.
    pub(crate) aof_has_base: bool,
    pub(crate) config_file: Option<String>,
    /// Of every database, since they share the AOF.
    pub(crate) is_empty: bool,
}

impl Store {
    pub async fn health(&self) -> Result<RedisHealth, StoreError> {
        Ok(RedisHealth::from_info(&self.query(&RedisHealth::command()).await?))
    }
}

impl RedisHealth {
    pub(crate) fn command() -> Cmd {
        let mut info = redis::cmd("INFO");
        info.arg(&["server", "clients", "memory", "persistence", "commandstats", "keyspace"]);
        info
    }

    pub(crate) fn from_info(info: &InfoDict) -> Self {
        let number = |name| info.get::<u64>(name).unwrap_or(0);
        let has_failed = |name| info.get::<String>(name).is_some_and(|status| status != "ok");
        let limits = [number("maxmemory"), number("total_system_memory")];
        Self {
            memory_used_bytes: number("used_memory"),
            memory_limit_bytes: limits.into_iter().filter(|&limit| limit > 0).min().unwrap_or(0),
            clients: number("connected_clients"),
            clients_limit: number("maxclients"),
            aof_bytes: number("aof_current_size"),
            aof_write_failed: has_failed("aof_last_write_status"),
            aof_rewrite_failed: has_failed("aof_last_bgrewrite_status"),
            snapshot_failed: has_failed("rdb_last_bgsave_status"),
            // Redis does not say where a setting came from. But Gavel asks for the first rewrite after each start,
            // unless one has begun already, and turning the AOF on begins one.
            aof_set_at_runtime: number("aof_rewrites") > 0
                && !has_run(info, "bgrewriteaof")
                && has_run(info, "config|set")
                && !has_run(info, "config|rewrite"),
            aof_has_base: number("aof_base_size") > 0,
            config_file: info.get::<String>("config_file").filter(|file| !file.is_empty()),
            is_empty: !info.keys().any(|name| name.strip_prefix("db").is_some_and(|it| it.parse::<u32>().is_ok())),
        }
    }
}

/// Whether a command has succeeded since Redis started.
fn has_run(info: &InfoDict, command: &str) -> bool {
    let counts = info.get::<String>(&format!("cmdstat_{command}")).unwrap_or_default();
    let count = |name| counts.split(',').find_map(|pair| pair.strip_prefix(name)?.parse::<u64>().ok()).unwrap_or(0);
    count("calls=") > count("failed_calls=")
}
