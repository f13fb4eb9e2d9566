//! `gavel clock`.

use anyhow::ensure;
use gavel_proto::Timestamp;
use serde::{Deserialize, Serialize};

use super::Client;

#[derive(clap::Args)]
#[group(id = "clock")]
pub struct Flags {
    #[command(flatten)]
    client: super::Flags,
    /// Set the cluster's time to Redis's, even if that is earlier. Check Redis's first. Every socket reconnects
    #[arg(long)]
    accept_redis: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Clock {
    now: Timestamp,
    redis: Timestamp,
    pub in_doubt: bool,
}

#[derive(Deserialize)]
struct Cluster {
    clock: Clock,
}

pub const IN_DOUBT: &str = "the time is in doubt, so no lot closes. If Redis's clock is wrong, put it right; \
                            if it is right, run `gavel clock --accept-redis`";

pub async fn read(client: &Client) -> anyhow::Result<Clock> {
    Ok(client.get::<Cluster>(&["v1", "cluster"]).await?.clock)
}

pub async fn run(Flags { client: flags, accept_redis }: Flags) -> anyhow::Result<()> {
    let client = flags.admin()?;
    if accept_redis {
        client.trigger(&["v1", "cluster", "clock"]).await?;
        say!("The cluster now takes its time from Redis again. Check the closing times of any timed sale.");
        return Ok(());
    }
    let clock = read(&client).await?;
    if flags.json {
        say!("{:#}", serde_json::json!(clock));
    } else {
        for (whose, time) in [("The cluster's time", clock.now), ("Redis's clock", clock.redis)] {
            say!("{whose:<18}  {}", time.in_zone("UTC").strftime("%F %T%.3f UTC"));
        }
    }
    ensure!(!clock.in_doubt, IN_DOUBT);
    Ok(())
}
