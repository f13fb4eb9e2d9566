//! A gateway's life: joining, serving, joining again if it is expelled, and draining.

use std::{convert::Infallible, pin::pin, sync::Arc, time::Duration};

use anyhow::Context;
use gavel_proto::roster::Role;
use gavel_runtime::{
    metrics::Metrics,
    node::Readiness,
    process,
    secrets::{self, Secret},
};
use gavel_store::{Store, StoreError, files::Files};
use tokio::{
    net::TcpListener,
    sync::mpsc,
    time::{sleep, timeout},
};

use crate::{
    Flags,
    auth::Keys,
    cluster::Member,
    gateway::Gateway,
    http,
    hub::{Hub, LinkEvent},
    limits,
    metrics::GatewayMetrics,
};

/// Frames from shards that wait for the hub. When full, the links are not read.
const UNREAD_FRAMES: usize = 256;
const DRAIN_TIMEOUT: Duration = Duration::from_secs(2);
const FAREWELL_TIMEOUT: Duration = Duration::from_millis(300);

pub async fn serve(flags: Flags, listener: std::net::TcpListener) -> anyhow::Result<()> {
    let mut stop = pin!(process::stop_signal()?);
    let (keys, secret) = (Arc::new(Keys::from_environment()?), Secret::require(secrets::CLUSTER_SECRET)?);
    let files = Files::open(&flags.files).with_context(|| format!("--files: cannot use {}", flags.files.display()))?;
    let (redis_url, mut registry) = (flags.node.redis_url()?, Metrics::default());
    let readiness = Readiness::new(&mut registry);
    let metrics = GatewayMetrics::new(&mut registry);
    let info = flags.node.operate(Role::Gateway, registry, &readiness).await?;
    let store = tokio::select! {
        store = Store::open(&redis_url) => store?,
        () = &mut stop => return Ok(()),
    };

    let hub = Hub::new(&flags.policy, store.partitions(), keys.clone(), metrics, readiness.clone());
    let gateway = Arc::new(Gateway::new(
        hub,
        store.clone(),
        files,
        keys,
        http::Allowance::new(flags.policy.registrations_per_minute),
    ));
    let (links, heard) = mpsc::channel(UNREAD_FRAMES);
    // The hub rations its own turns; tokio's budget would cut them short in the middle of a slice.
    tokio::spawn(tokio::task::unconstrained(drive(gateway.clone(), heard)));
    let routes = http::routes(gateway.clone(), &flags.policy, &readiness)?;
    listener.set_nonblocking(true)?;
    let (listener, mut first_news) = (TcpListener::from_std(listener)?, gateway.applied.subscribe());
    let accepting = tokio::spawn(async move {
        // Tokens cannot be judged before the cluster's time is known.
        first_news.changed().await.ok();
        gavel_runtime::http::serve(listener, routes, limits::http_connections()).await;
    });

    let mut epoch = None;
    let membership = async {
        loop {
            let me = *epoch.insert(store.join(&info).await?);
            tracing::info!(epoch = %me, "joined as a gateway");
            Member { gateway: gateway.clone(), me, secret: secret.clone(), links: links.clone() }.serve().await?;
            tracing::warn!(epoch = %me, "expelled; sending every client away, and joining again");
            gateway.with_hub(Hub::dismiss);
        }
    };
    let draining = async {
        stop.await;
        accepting.abort();
        wait_until(DRAIN_TIMEOUT, || gateway.with_hub(Hub::drain) == 0).await;
    };
    tokio::select! {
        Err::<Infallible, StoreError>(error) = membership => return Err(error.into()),
        () = draining => {}
    }
    gateway.with_hub(Hub::dismiss);
    if let Some(me) = epoch {
        timeout(FAREWELL_TIMEOUT, store.leave(me)).await.ok();
    }
    wait_until(FAREWELL_TIMEOUT, || gateway.hub().sockets() == 0).await;
    Ok(())
}

async fn drive(gateway: Arc<Gateway>, mut heard: mpsc::Receiver<LinkEvent>) {
    let (mut alarm, mut event) = (pin!(sleep(Duration::ZERO)), None);
    loop {
        let due = gateway.hub().turn(event.take(), &mut heard);
        let Some(due) = due else {
            tokio::task::yield_now().await;
            // A shard or Redis on this core would otherwise wait out the sweep's time slice at each step of a commit.
            if gateway.hub().is_awaiting_shards() {
                std::thread::yield_now();
            }
            continue;
        };
        if due != alarm.deadline() || alarm.is_elapsed() {
            alarm.as_mut().reset(due);
        }
        tokio::select! {
            biased;
            heard = heard.recv() => event = heard,
            () = gateway.bell.rung.notified() => {}
            () = &mut alarm => {}
        }
    }
}

async fn wait_until(longest: Duration, is_done: impl Fn() -> bool) {
    let waiting = async {
        while !is_done() {
            sleep(Duration::from_millis(5)).await;
        }
    };
    timeout(longest, waiting).await.ok();
}
