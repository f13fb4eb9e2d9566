//! The paddles that have bid on a lot, and which of them are due a reminder.

use std::collections::BTreeMap;

use gavel_proto::{Paddle, Timestamp};

/// How long a bidder in a timed sale stays outbid before being mailed.
pub const REMINDER_MS: u64 = 60_000;
/// Reminders go out in rounds, so that a hot lot does not look through its bidders for each bid.
const ROUND_MS: u64 = 1_000;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Participants {
    paddles: BTreeMap<Paddle, Reminder>,
    next_round: Option<Timestamp>,
}

/// One for each spell of being outbid. Only leading ends a spell: a further bid that falls short does not.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Reminder {
    #[default]
    Needless,
    Due(Timestamp),
    Sent,
}

impl Reminder {
    fn due(self) -> Option<Timestamp> {
        if let Self::Due(time) = self { Some(time) } else { None }
    }
}

impl Participants {
    /// Notes where a paddle stands after its own bid or another's; true if it is new to the lot.
    pub fn note(&mut self, paddle: Paddle, outbid_at: Option<Timestamp>) -> bool {
        if paddle == Paddle::ROOM {
            return false;
        }
        let known = self.paddles.len();
        let reminder = self.paddles.entry(paddle).or_default();
        *reminder = match (outbid_at, *reminder) {
            (None, _) => Reminder::Needless,
            (Some(at), Reminder::Needless) => Reminder::Due(at + REMINDER_MS),
            (Some(_), earlier) => earlier,
        };
        self.next_round = self.next_round.or(reminder.due());
        self.paddles.len() > known
    }

    pub fn all(&self) -> impl Iterator<Item = Paddle> {
        self.paddles.keys().copied()
    }

    pub fn next_round(&self) -> Option<Timestamp> {
        self.next_round
    }

    pub fn due(&self, now: Timestamp) -> Vec<Paddle> {
        let waiting = self.paddles.iter().filter(|(_, reminder)| reminder.due().is_some_and(|due| due <= now));
        waiting.map(|(&paddle, _)| paddle).collect()
    }

    pub fn reminded(&mut self, paddles: &[Paddle], now: Timestamp) {
        self.paddles.extend(paddles.iter().map(|&paddle| (paddle, Reminder::Sent)));
        self.next_round = self.paddles.values().filter_map(|it| it.due()).min().map(|due| due.max(now + ROUND_MS));
    }
}
