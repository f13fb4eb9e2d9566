//! The client commands, as someone types them.

use std::{env, process::Output};

use tokio::process::Command;

use super::Cluster;

/// Runs a script as the admin, up to its first failure.
async fn shell(cluster: &Cluster, script: &str) -> Output {
    let gavel = cluster.site.gavel("sale");
    let folder = cluster.site.path("bin");
    let mut shell = Command::new("/bin/sh");
    shell.args(["-ec", script]).current_dir(gavel.get_current_dir().unwrap()).env_clear();
    shell.envs(gavel.get_envs().filter_map(|(name, value)| Some((name, value?))));
    shell.env("PATH", format!("{}:{}", folder.display(), env::var("PATH").unwrap()));
    shell.env("GAVEL_URL", format!("http://{}", cluster.addresses[0])).output().await.unwrap()
}

/// What a script prints, with single spaces between words.
pub async fn printed(cluster: &Cluster, script: &str) -> String {
    let Output { status, stdout, stderr } = shell(cluster, script).await;
    let stdout = String::from_utf8(stdout).unwrap();
    assert!(status.success(), "{script}\n{stdout}\n{}", String::from_utf8_lossy(&stderr));
    stdout.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub async fn complaint(cluster: &Cluster, script: &str) -> String {
    let Output { status, stderr, .. } = shell(cluster, script).await;
    assert!(!status.success(), "{script} succeeded");
    String::from_utf8(stderr).unwrap()
}
