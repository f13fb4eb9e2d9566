//! Who is on a socket. The loop knows nothing of tokens or permissions: it asks an [`Authenticator`].

use gavel_proto::{BidderKey, SaleId, Timestamp};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Identity {
    AwaitingHello { since: Timestamp },
    Spectator,
    Staff,
    Bidder { key: BidderKey, expires_at: Timestamp },
}

pub enum Denial {
    BadToken {
        code: &'static str,
        message: &'static str,
    },
    /// The token is sound, but gives no access to this sale's socket.
    Forbidden,
}

pub trait Authenticator: Send + Sync {
    /// Runs on the socket loop, so it must not block.
    fn authenticate(&self, token: Option<&str>, sale: &SaleId, now: Timestamp) -> Result<Identity, Denial>;
}
