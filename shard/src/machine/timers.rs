//! When each log of one partition must next be looked at.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Bound,
};

use gavel_proto::Timestamp;
use gavel_store::LogName;

/// A timer is never moved later, since each bid would move it; it is set again when it is found early.
#[derive(Default)]
pub(super) struct Timers {
    by_time: BTreeMap<Timestamp, BTreeSet<LogName>>,
    /// Every turn of the loop asks this of every partition.
    first: Option<Timestamp>,
}

impl Timers {
    /// `timer` is the log's own note of when it is set for.
    pub fn set(&mut self, timer: &mut Option<Timestamp>, due: Option<Timestamp>, log: impl Fn() -> LogName) {
        if let Some(due) = due.filter(|&due| timer.is_none_or(|set| due < set)) {
            if let Some(set) = timer.replace(due) {
                self.cancel(set, &log());
            }
            self.by_time.entry(due).or_default().insert(log());
            self.first = self.by_time.keys().next().copied();
        }
    }

    pub fn first(&self) -> Option<Timestamp> {
        self.first
    }

    pub fn first_after(&self, time: Timestamp) -> Option<Timestamp> {
        match self.first? {
            first if first > time => Some(first),
            _ => self.by_time.range((Bound::Excluded(time), Bound::Unbounded)).next().map(|(&due, _)| due),
        }
    }

    pub fn pop(&mut self, until: Timestamp) -> Option<LogName> {
        let due = self.first.filter(|&first| first <= until)?;
        let log = self.by_time[&due].first()?.clone();
        self.cancel(due, &log);
        self.first = self.by_time.keys().next().copied();
        Some(log)
    }

    fn cancel(&mut self, due: Timestamp, log: &LogName) {
        if self.by_time.get_mut(&due).is_some_and(|logs| logs.remove(log) && logs.is_empty()) {
            self.by_time.remove(&due);
        }
    }
}
