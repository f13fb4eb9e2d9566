//! Taking a port or a lock from a cluster that was killed a moment ago, and whose children are still dying.

use std::{io, time::Duration};

use tokio::time::{Instant, sleep};

const TIMEOUT: Duration = Duration::from_secs(2);
const PAUSE: Duration = Duration::from_millis(20);

/// Tries again for a short while, as long as the error is `busy`.
pub async fn retry_while_busy<T>(busy: io::ErrorKind, mut take: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    let deadline = Instant::now() + TIMEOUT;
    loop {
        match take() {
            Err(error) if error.kind() == busy && Instant::now() < deadline => sleep(PAUSE).await,
            outcome => return outcome,
        }
    }
}
