//! Whether bidders could reach this shard. A moment is attested once a commit from after it has been saved and every
//! gateway has echoed a probe from after it. No deadline is judged before it is attested.

use std::collections::BTreeMap;

use gavel_proto::{Timestamp, roster::LEASE_MS};

use super::Link;

/// A longer gap between attested moments is an outage.
pub const OUTAGE_MS: u64 = 1_000;

pub(super) struct Reachability {
    attested: Timestamp,
    saved_at: Timestamp,
    probed_at: Timestamp,
    gateways: BTreeMap<Link, Gateway>,
    /// Something has happened that is an outage however short.
    interrupted: bool,
}

struct Gateway {
    echoed: Timestamp,
    silent_since: Option<Timestamp>,
}

impl Reachability {
    pub fn new(now: Timestamp) -> Self {
        let never = Timestamp::default();
        Self { attested: now, saved_at: never, probed_at: never, gateways: BTreeMap::new(), interrupted: false }
    }

    pub fn opened(&mut self, link: Link, now: Timestamp) {
        self.gateways.insert(link, Gateway { echoed: now, silent_since: None });
    }

    pub fn closed(&mut self, link: Link) {
        self.interrupted |= self.gateways.remove(&link).is_some();
    }

    pub fn interrupt(&mut self) {
        self.interrupted = true;
    }

    pub fn probed(&mut self, now: Timestamp) {
        self.probed_at = now;
        self.gateways.values_mut().for_each(|gateway| gateway.silent_since = gateway.silent_since.or(Some(now)));
    }

    pub fn echoed(&mut self, link: Link, time: Timestamp) {
        if let Some(gateway) = self.gateways.get_mut(&link) {
            *gateway = Gateway { echoed: time, silent_since: (time < self.probed_at).then_some(self.probed_at) };
        }
    }

    pub fn saved(&mut self, began_at: Timestamp) {
        self.saved_at = began_at;
    }

    /// A frozen gateway would otherwise hold up every close.
    pub fn drop_silent(&mut self, now: Timestamp) -> Vec<Link> {
        let is_silent = |gateway: &Gateway| gateway.silent_since.is_some_and(|since| now.ms_since(since) > LEASE_MS);
        let silent: Vec<Link> = self.gateways.iter().filter(|(_, it)| is_silent(it)).map(|(&link, _)| link).collect();
        for &link in &silent {
            self.closed(link);
        }
        silent
    }

    /// Takes in the latest proof. Returns the length of an outage that it ends.
    pub fn attest(&mut self, now: Timestamp) -> Option<u64> {
        let echoed = self.gateways.values().map(|gateway| gateway.echoed).min()?;
        let proven = echoed.min(self.saved_at);
        let outage_ms = self.is_out(now).then(|| now.ms_since(self.attested));
        let is_stale = outage_ms.is_some() && now.ms_since(proven) > OUTAGE_MS / 2;
        if proven <= self.attested || is_stale {
            return None;
        }
        (self.attested, self.interrupted) = (proven, false);
        outage_ms
    }

    /// The sign of life to save: the next owner counts an outage from it.
    pub fn alive_at(&self, now: Timestamp) -> Timestamp {
        if self.is_out(now) { self.attested } else { now }
    }

    pub fn attested(&self) -> Timestamp {
        self.attested
    }

    pub fn saved_at(&self) -> Timestamp {
        self.saved_at
    }

    pub fn probed_at(&self) -> Timestamp {
        self.probed_at
    }

    fn is_out(&self, now: Timestamp) -> bool {
        self.interrupted || now.ms_since(self.attested) > OUTAGE_MS
    }
}
