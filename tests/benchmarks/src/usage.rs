//! What processes have used, and `gavel bench` as a steady load.

use std::{fs, time::Duration};

use serde_json::Value;
use tokio::process::Command;

use gavel_cluster_tests::{Cluster, Pid, Plan, Role, eventually};

pub const CATALOGUE: [&str; 3] = ["--bidders=6000", "--lots=600", "--rate=2000"];
pub const ROUNDS: usize = 5;

pub fn median(mut figures: Vec<f64>) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

/// On a core, by all its threads.
pub fn cpu(pid: Pid) -> Duration {
    let threads = fs::read_dir(format!("/proc/{}/task", pid.0)).unwrap();
    let stats = threads.filter_map(|thread| fs::read_to_string(thread.ok()?.path().join("schedstat")).ok());
    Duration::from_nanos(stats.map(|stat| stat.split(' ').next().unwrap().parse::<u64>().unwrap()).sum())
}

pub fn resident_mib(pid: Pid) -> f64 {
    let status = fs::read_to_string(format!("/proc/{}/status", pid.0)).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    line.trim_end_matches("kB").trim().parse::<f64>().unwrap() / 1024.0
}

pub fn redis_bytes(cluster: &Cluster) -> u64 {
    let mut redis = redis::Client::open(cluster.redis_url()).unwrap().get_connection().unwrap();
    redis::cmd("INFO").arg("memory").query::<redis::InfoDict>(&mut redis).unwrap().get("used_memory").unwrap()
}

/// The first gateway, the first shard, and Redis.
pub async fn bid_path(cluster: &Cluster) -> [Pid; 3] {
    [cluster.nodes(Role::Gateway).await[0].pid, cluster.nodes(Role::Shard).await[0].pid, cluster.redis_pid()]
}

/// Confines the cluster to the first core, and this program with its children to the second.
async fn share_out_cores(cluster: &Cluster) {
    let family = cluster.processes[0].pid().family().into_iter().map(|pid| (pid.0, "0"));
    for (pid, core) in family.chain([(std::process::id(), "1")]) {
        let taskset =
            Command::new("taskset").args(["--all-tasks", "--cpu-list", "--pid", core, &pid.to_string()]).output().await;
        assert!(taskset.unwrap().status.success());
    }
}

/// A cluster on one core, with the flag that has `gavel bench` reach it by TLS.
pub async fn one_core() -> (Cluster, String) {
    let plan = Plan { settings: &[("GAVEL_PIN", "false")], ..Plan::ONE_OF_EACH };
    let (cluster, address, _) = Cluster::up_with_tls(plan).await;
    share_out_cores(&cluster).await;
    (cluster, format!("--url=https://{address}"))
}

/// Runs `gavel bench` to its end, and `meanwhile` from the moment when bidding begins.
pub async fn under_load<T>(
    cluster: &Cluster,
    flags: &[&str],
    seconds: u64,
    meanwhile: impl Future<Output = T>,
) -> (Value, T) {
    let mut bench = Command::from(cluster.site.gavel("bench"));
    bench.env("GAVEL_URL", format!("http://{}", cluster.addresses[0])).env("SSL_CERT_FILE", "tls.crt");
    bench.args(["--json", &format!("--seconds={seconds}")]);
    let accepted = async || cluster.total(Role::Shard, r#"gavel_bids_total{result="accepted"}"#).await;
    let before = accepted().await;
    let meanwhile = async {
        eventually("bidding", accepted, |&now| now > before).await;
        meanwhile.await
    };
    let (output, outcome) = tokio::join!(bench.args(flags).output(), meanwhile);
    let output = output.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    (serde_json::from_slice(&output.stdout).unwrap(), outcome)
}
