//! The paddles that have bid on a lot, and which of them are due a reminder.

use std::collections::BTreeMap;

use gavel_proto::{Paddle, Timestamp};

/// How long a bidder in a timed sale stays outbid before being mailed.
pub const REMINDER_MS: u64 = 60_000;
/// Reminders go out in rounds, so that a hot lot does not look through its bidders for each bid.
const ROUND_MS: u64 = 1_000;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Participants {
    /// With the time at which a reminder falls due.
    paddles: BTreeMap<Paddle, Option<Timestamp>>,
    next_round: Option<Timestamp>,
}

impl Participants {
    /// Notes where a paddle stands after its own bid or another's; true if it is new to the lot.
    pub fn note(&mut self, paddle: Paddle, outbid_at: Option<Timestamp>) -> bool {
        if paddle == Paddle::ROOM {
            return false;
        }
        let known = self.paddles.len();
        let due = self.paddles.entry(paddle).or_default();
        *due = outbid_at.map(|at| due.unwrap_or(at + REMINDER_MS));
        self.next_round = self.next_round.or(*due);
        self.paddles.len() > known
    }

    pub fn all(&self) -> impl Iterator<Item = Paddle> {
        self.paddles.keys().copied()
    }

    pub fn next_round(&self) -> Option<Timestamp> {
        self.next_round
    }

    pub fn due(&self, now: Timestamp) -> Vec<Paddle> {
        self.paddles.iter().filter(|(_, due)| due.is_some_and(|due| due <= now)).map(|(&paddle, _)| paddle).collect()
    }

    pub fn reminded(&mut self, paddles: &[Paddle], now: Timestamp) {
        self.paddles.extend(paddles.iter().map(|&paddle| (paddle, None)));
        self.next_round = self.paddles.values().flatten().min().map(|&due| due.max(now + ROUND_MS));
    }
}
