//! `gavel up` as the keeper of a cluster's processes.

use std::{fs, os::unix::fs::PermissionsExt};

use nix::sys::signal::Signal;
use serde_json::json;

use gavel_cluster_tests::{Cluster, Pid, Plan, Role, Sale, Site, assert_has, eventually, plain_lots};

#[tokio::test]
async fn up_restarts_each_kind_of_child_and_bidding_goes_on() {
    let cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    let sale = Sale::draft(&cluster.admin(), "sturdy", json!({"self_outbid": true}), plain_lots(1)).await;
    let [bidder] = sale.bidders().await;
    sale.open().await;

    for (role, bids) in [Some(Role::Worker), Some(Role::Shard), Some(Role::Gateway), None].into_iter().zip(1..) {
        let victim = match role {
            Some(role) => cluster.nodes(role).await[0].pid,
            None => cluster.redis_pid(),
        };
        victim.kill();
        Pid::await_all_gone(&[victim]).await;
        cluster.settle().await;
        let sale = sale.through(cluster.admin());
        let ack = sale.bid(&bidder, "1", json!({"id": format!("{role:?}"), "amount": 100 * bids})).await;
        assert_has(&ack, json!({"result": "accepted"}));
        assert_has(&sale.lot("1").await, json!({"bids": bids}));
    }
}

/// Once `up` has gone, its children are no longer its family, so a failing test must kill them itself.
struct Orphans<'a>(&'a [Pid]);

impl Drop for Orphans<'_> {
    fn drop(&mut self) {
        self.0.iter().filter(|pid| pid.is_alive()).for_each(|pid| pid.kill());
    }
}

/// Signals `up` alone, as `kill` would, and says whether it exited with success.
async fn ends_with_all_its_children(signal: Signal) -> bool {
    let mut cluster = Cluster::up(Plan { gateways: 2, shards: 2, ..Plan::ONE_OF_EACH }).await;
    let family = cluster.processes[0].pid().family();
    assert!(family.len() >= 7 && family.contains(&cluster.redis_pid()), "{family:?}");
    let _orphans = Orphans(&family);
    family[0].signal(signal);
    let status = cluster.processes[0].exit().await;
    Pid::await_all_gone(&family).await;
    status.success()
}

#[tokio::test]
async fn up_leaves_no_process_behind_on_ctrl_c() {
    assert!(ends_with_all_its_children(Signal::SIGINT).await);
}

#[tokio::test]
async fn up_leaves_no_process_behind_when_it_is_killed() {
    assert!(!ends_with_all_its_children(Signal::SIGKILL).await);
}

#[tokio::test]
async fn a_second_up_on_the_same_port_or_data_is_refused_and_disturbs_nothing() {
    let mut cluster = Cluster::up(Plan::ONE_OF_EACH).await;
    let family = cluster.processes[0].pid().family();
    let (taken, free) = (cluster.addresses[0], cluster.site.reserve_address());
    let clashes =
        [(taken, "other", taken.to_string()), (free, "data", cluster.site.path("data").display().to_string())];
    for (address, data, cause) in clashes {
        let mut command = cluster.site.up(address, data);
        let mut second = cluster.site.start("second-up", &mut command);
        assert!(!second.exit().await.success());
        assert!(second.output().contains(&cause), "the refusal does not name {cause}");
    }
    cluster.settle().await;
    assert_eq!(cluster.processes[0].pid().family(), family);
}

#[tokio::test]
async fn without_redis_server_up_says_how_to_install_it() {
    let mut site = Site::new().await;
    let address = site.reserve_address();
    let mut command = site.up(address, "data");
    let mut up = site.start("up", command.env("PATH", site.path("nothing")));
    assert!(!up.exit().await.success());
    assert!(up.output().contains("install") && up.output().contains("redis-server"));
}

#[tokio::test]
async fn the_demo_makes_its_own_secrets_and_prints_a_link_a_hammer_and_an_invoice_that_exists() {
    let mut site = Site::new().await;
    let address = site.reserve_address();
    let mut command = site.up(address, "data");
    let secrets: Vec<_> = command.get_envs().map(|(name, _)| name.to_owned()).collect();
    for name in secrets {
        command.env_remove(name);
    }
    let demo = site.start("demo", command.arg("--demo"));

    let pdf_in = |output: &str| output.split_whitespace().find(|word| word.ends_with(".pdf")).map(str::to_owned);
    let output = eventually("an invoice's path", async || demo.output(), |output| pdf_in(output).is_some()).await;
    assert!(fs::read(site.path(&pdf_in(&output).unwrap())).unwrap().starts_with(b"%PDF-"));
    assert!(output.to_lowercase().contains("hammer") && output.contains(&format!("http://{address}/")));

    let secrets = fs::read_dir(site.path("data/secrets")).unwrap();
    let modes: Vec<u32> = secrets.map(|file| file.unwrap().metadata().unwrap().permissions().mode() & 0o777).collect();
    assert_eq!(modes, [0o600; 4]);
}
