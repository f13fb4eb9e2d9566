//! The process's one loop, its limits and its signals.

use nix::sys::resource::{Resource, getrlimit, setrlimit};
use tokio::signal::unix::{SignalKind, signal};

/// Threads for work that is sent away from the loop: files, spreadsheets and name lookups.
const BLOCKING_THREADS: usize = 8;

/// Runs `main` on this thread, as the process's only event loop. A panic on any thread ends the process.
pub fn run_loop<T>(main: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    raise_open_file_limit()?;
    // A broken invariant must not leave a half-dead process that still holds its lease.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        std::process::abort();
    }));
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().max_blocking_threads(BLOCKING_THREADS).build()?;
    let outcome = runtime.block_on(main);
    runtime.shutdown_background();
    outcome
}

/// Ends at the first SIGTERM or SIGINT after this call.
pub fn stop_signal() -> std::io::Result<impl Future<Output = ()> + Send + use<>> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

pub fn open_file_limit() -> u64 {
    getrlimit(Resource::RLIMIT_NOFILE).map_or(0, |(soft, _)| soft)
}

fn raise_open_file_limit() -> nix::Result<()> {
    let (_, hard) = getrlimit(Resource::RLIMIT_NOFILE)?;
    setrlimit(Resource::RLIMIT_NOFILE, hard, hard)
}
