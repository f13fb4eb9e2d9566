//! `gavel status`.

use anyhow::ensure;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Client, clock, watch};

#[derive(clap::Args)]
#[group(id = "status")]
pub struct Flags {
    #[command(flatten)]
    client: super::Flags,
    /// Show loads and waits, read from each process's metrics, every two seconds until Ctrl-C
    #[arg(long, env = "GAVEL_WATCH", value_parser = clap::builder::BoolishValueParser::new())]
    watch: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Node {
    pub id: String,
    pub role: String,
    pid: u32,
    partitions: u32,
    pub metrics_url: String,
    #[serde(flatten)]
    rest: serde_json::Map<String, Value>,
}

#[derive(Deserialize)]
struct Cluster {
    nodes: Vec<Node>,
}

pub async fn nodes(client: &Client) -> anyhow::Result<Vec<Node>> {
    Ok(client.get::<Cluster>(&["v1", "cluster"]).await?.nodes)
}

pub async fn show(Flags { client: flags, watch }: Flags) -> anyhow::Result<()> {
    let client = flags.admin()?;
    if watch {
        return watch::run(&client, flags.json).await;
    }
    let (mut nodes, is_ready) = tokio::try_join!(nodes(&client), client.is_ready())?;
    nodes.sort_by(|a, b| a.role.cmp(&b.role));
    if flags.json {
        say!("{:#}", json!({ "ready": is_ready, "nodes": nodes }));
    } else {
        say!("ROLE          PID  PARTITIONS  METRICS");
        for Node { role, pid, partitions, metrics_url, .. } in nodes {
            say!("{role:<8} {pid:>8}  {partitions:>10}  {metrics_url}");
        }
        if is_ready {
            say!("\nThe cluster is ready for bids.");
        }
        if clock::read(&client).await.is_ok_and(|clock| clock.in_doubt) {
            say!("Warning: {}.", clock::IN_DOUBT);
        }
    }
    ensure!(is_ready, "the cluster is not ready for bids: Redis or a shard is away");
    Ok(())
}
