//! Measures what tests must not assert: how long things take. Run `scripts/bench [NAME]`.

mod clients;
mod credit;
mod growth;
mod office;
mod recovery;
mod replication;
mod reports;
mod selling;
mod stock;
mod traffic;
mod uplink;
mod usage;
mod visitors;
mod wide;

fn main() -> anyhow::Result<()> {
    gavel_runtime::process::run_loop(measure())
}

async fn measure() -> anyhow::Result<()> {
    let names: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let is_chosen = |name: &str| names.is_empty() || names.iter().any(|chosen| chosen == name);
    if is_chosen("failover") {
        recovery::failover().await;
    }
    if is_chosen("reconnect") {
        recovery::reconnect().await;
    }
    if is_chosen("clients") {
        clients::clients().await;
    }
    if is_chosen("registrations") {
        clients::registrations().await;
    }
    if is_chosen("credit") {
        credit::credit().await;
    }
    if is_chosen("replication") {
        replication::replication().await;
    }
    if is_chosen("office") {
        office::office().await;
    }
    if is_chosen("stock") {
        stock::stock().await;
    }
    if is_chosen("wide") {
        wide::wide().await?;
    }
    if is_chosen("reports") {
        reports::reports().await;
    }
    if is_chosen("growth") {
        growth::growth().await;
    }
    if is_chosen("costs") {
        growth::costs().await;
    }
    // It takes half an hour, so it runs only by name.
    if !names.is_empty() && is_chosen("soak") {
        growth::soak().await;
    }
    // It needs root, so it too runs only by name.
    if !names.is_empty() && is_chosen("uplink") {
        uplink::uplink().await;
    }
    // These come last, as they leave this program on one core.
    if is_chosen("invoices") {
        selling::invoices().await;
    }
    if is_chosen("visitors") {
        visitors::visitors().await;
    }
    if is_chosen("closes") {
        selling::closes().await;
    }
    Ok(())
}
