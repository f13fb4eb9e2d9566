use std::{
    fmt::Debug,
    time::{Duration, Instant, SystemTime},
};

/// Long enough for a debug build on a busy machine. Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(90);
const BETWEEN_LOOKS: Duration = Duration::from_millis(50);

/// Looks until what it sees will do, and returns that. A failure shows the last thing seen.
pub async fn eventually<T: Debug>(what: &str, mut look: impl AsyncFnMut() -> T, will_do: impl Fn(&T) -> bool) -> T {
    let started = Instant::now();
    loop {
        let seen = look().await;
        if will_do(&seen) {
            return seen;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting for {what}; last saw {:.2000}", format!("{seen:?}"));
        tokio::time::sleep(BETWEEN_LOOKS).await;
    }
}

pub fn now_ms() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64
}

/// For placing a fault at a moment in a sale. To wait for an outcome, use [`eventually`].
pub async fn sleep_until(unix_ms: u64) {
    tokio::time::sleep(Duration::from_millis(unix_ms.saturating_sub(now_ms()))).await;
}
