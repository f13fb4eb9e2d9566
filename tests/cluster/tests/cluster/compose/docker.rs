//! The `docker` command, and an image of the binary under test.

use std::{env, fs, process::Stdio};

use tokio::{process::Command, sync::OnceCell};

pub const GAVEL_IMAGE: &str = "gavel-test/gavel";
const BINARY_IMAGE: &str = "gavel-test/binary";

/// What a command prints. It must succeed.
pub async fn output_of(command: &mut Command) -> String {
    let output = command.stdin(Stdio::null()).kill_on_drop(true).output().await.unwrap();
    let [out, errors] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    let words: Vec<_> = command.as_std().get_args().collect();
    assert!(output.status.success(), "{words:?} failed:\n{out}\n{errors}");
    out.trim().into()
}

pub async fn docker(arguments: &[&str]) -> String {
    output_of(Command::new("docker").args(arguments).env("DOCKER_BUILDKIT", "0")).await
}

pub fn debian_image() -> String {
    env::var("DEBIAN_IMAGE").expect("run these tests with scripts/test-compose")
}

pub fn project_root() -> &'static str {
    concat!(env!("CARGO_MANIFEST_DIR"), "/../..")
}

/// `$COMPOSE`, in the project's root, with every image named.
pub fn compose_environment(command: &mut Command) -> &mut Command {
    let bases =
        ["BASE", "REDIS", "HAPROXY", "PROMETHEUS", "GRAFANA"].map(|name| (format!("{name}_IMAGE"), debian_image()));
    command.current_dir(project_root()).envs(bases);
    command.envs([("BUILD_IMAGE", BINARY_IMAGE), ("GAVEL_IMAGE", GAVEL_IMAGE), ("DOCKER_BUILDKIT", "0")]);
    // A developer's own settings and overrides stay out of it.
    command.envs([("COMPOSE_FILE", "docker-compose.yml"), ("COMPOSE_DISABLE_ENV_FILE", "1")])
}

/// Puts the binary that cargo has built into an image, and leaves Gavel's own for the first `up` to build.
pub async fn supply_binary() {
    static BUILT: OnceCell<()> = OnceCell::const_new();
    let build = async || {
        let folder = tempfile::tempdir().unwrap();
        fs::copy(gavel_cluster_tests::binary(), folder.path().join("gavel")).unwrap();
        fs::write(folder.path().join("Dockerfile"), format!("FROM {}\nCOPY gavel /gavel\n", debian_image())).unwrap();
        docker(&["build", "--tag", BINARY_IMAGE, folder.path().to_str().unwrap()]).await;
        docker(&["image", "rm", "--force", GAVEL_IMAGE]).await;
    };
    BUILT.get_or_init(build).await;
}
