//! Starts clusters, and talks to them as an outside program would.

mod api;
mod cluster;
mod metrics;
mod process;
mod sale;
mod shell;
mod site;
mod socket;
mod staff;
mod waiting;

pub use self::{
    api::{Api, Reply},
    cluster::{Cluster, Node, Plan, Role},
    metrics::Metrics,
    process::{Pid, Process},
    sale::{Bidder, Sale, plain_lots},
    shell::{complaint, printed},
    site::{ADMIN_TOKEN, SECRETS, Site, binary},
    socket::{Socket, assert_has},
    staff::{Staff, assert_conflict},
    waiting::{PATIENCE, eventually, now_ms, sleep_until},
};
