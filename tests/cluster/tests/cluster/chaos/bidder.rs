//! An online bidder who reconnects and resends as the manual says, and keeps all that they are told.

use std::{cell::OnceCell, collections::BTreeMap, time::Duration};

use futures_util::{SinkExt, StreamExt};
use rand::{Rng, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};
use tokio::time::{Instant, interval, sleep, timeout};
use tokio_tungstenite::{connect_async, tungstenite::Message};

use super::house::{House, PATIENCE, PAUSE, SILENCE};

pub const LOTS: [&str; 3] = ["1", "2", "3"];
/// Under the 32 ids that a lot remembers for each bidder. It also lets every countdown run out.
const BIDS_ON_A_LOT: usize = 16;
const THINKING: Duration = Duration::from_millis(120);
const PUBLIC_FIELDS: [&str; 8] = ["lot", "seq", "state", "price", "ask", "leader", "bids", "closes_at"];

pub struct Bidder {
    pub paddle: u64,
    token: String,
    dice: StdRng,
    /// Each bid by its id, with every verdict that came for it.
    pub bids: BTreeMap<String, (Value, Vec<Value>)>,
    /// For each socket, the lot states that it showed.
    pub screens: Vec<Vec<Value>>,
}

/// The part of a lot that the socket and HTTP have in common.
pub fn public_state(lot: &Value) -> Value {
    PUBLIC_FIELDS.into_iter().map(|field| (field, lot[field].clone())).collect()
}

impl Bidder {
    pub fn new(registered: &Value, seed: u64) -> Self {
        let (paddle, token) = (registered["paddle"].as_u64().unwrap(), registered["token"].as_str().unwrap().into());
        Self { paddle, token, dice: StdRng::seed_from_u64(seed), bids: BTreeMap::new(), screens: Vec::new() }
    }

    /// Bids until the last states are known, and stays until every bid is answered and the screen shows those states.
    pub async fn attend(&mut self, house: &House, sale: &str, last_states: &OnceCell<Vec<Value>>) {
        let overdue = async {
            while last_states.get().is_none() {
                sleep(PAUSE).await;
            }
            sleep(PATIENCE).await;
        };
        let attending = async {
            while self.sit(house, sale, last_states).await.is_none() {
                sleep(PAUSE).await;
            }
        };
        tokio::select! {
            () = attending => {}
            () = overdue => panic!(
                "{sale} ended as {last_states:?}, but paddle {} sees {:?} and awaits answers to {:?}",
                self.paddle, LOTS.map(|lot| self.shown(lot)), self.unanswered(),
            ),
        }
    }

    /// One socket's life; `None` if another is needed. A stale screen is no reason to leave: nobody could know of it.
    async fn sit(&mut self, house: &House, sale: &str, last_states: &OnceCell<Vec<Value>>) -> Option<()> {
        let url = house.url(&format!("/v1/sales/{sale}/ws")).replacen("http", "ws", 1);
        let (mut socket, _) = timeout(SILENCE, connect_async(url)).await.ok()?.ok()?;
        self.screens.push(Vec::new());
        let mut unsent = vec![json!({"type": "hello", "token": self.token}), json!({"type": "watch", "lots": LOTS})];
        unsent.extend(self.unanswered());
        let (mut turns, mut content_at) = (interval(THINKING), Instant::now());
        loop {
            for message in unsent.drain(..) {
                socket.send(Message::text(message.to_string())).await.ok()?;
            }
            tokio::select! {
                frame = socket.next() => match frame?.ok()? {
                    Message::Text(text) => self.hear(serde_json::from_str(&text).unwrap()),
                    Message::Close(Some(close)) => {
                        assert!(!(4400..4500).contains(&u16::from(close.code)), "told to stay away: {close}");
                    }
                    _ => {}
                },
                _ = turns.tick(), if last_states.get().is_none() => unsent.extend(self.think()),
                () = sleep(PAUSE) => {}
            }
            if self.unanswered().is_empty() {
                content_at = Instant::now();
                let is_shown = |state: &Value| self.shown(state["lot"].as_str().unwrap()) == Some(state);
                if last_states.get().is_some_and(|states| states.iter().all(is_shown)) {
                    return Some(());
                }
            } else if content_at.elapsed() > 2 * SILENCE {
                return None;
            }
        }
    }

    fn hear(&mut self, message: Value) {
        match message["type"].as_str().unwrap() {
            "lot" => self.screens.last_mut().unwrap().push(public_state(&message)),
            "ack" if message["result"] != "retry" => {
                self.bids.get_mut(message["id"].as_str().unwrap()).expect("an ack for no bid").1.push(message);
            }
            _ => {}
        }
    }

    /// Mostly a bid near the ask of an open lot; now and then an early or a late one, or an old one again.
    fn think(&mut self) -> Option<Value> {
        let lot = *LOTS.choose(&mut self.dice)?;
        let state = self.shown(lot)?.clone();
        let earlier: Vec<&Value> = self.bids.values().map(|(bid, _)| bid).filter(|bid| bid["lot"] == lot).collect();
        if self.dice.random_ratio(1, 10) {
            return earlier.choose(&mut self.dice).copied().cloned();
        }
        if earlier.len() >= BIDS_ON_A_LOT || (state["state"] != "open" && self.dice.random_ratio(9, 10)) {
            return None;
        }
        let id = format!("{}-{}", self.paddle, self.bids.len());
        let amount = state["ask"].as_u64()? + self.dice.random_range(0..6) - 1;
        let bid = json!({"type": "bid", "id": id, "lot": lot, "amount": amount, "max": self.dice.random_ratio(1, 4)});
        self.bids.insert(id, (bid.clone(), Vec::new()));
        Some(bid)
    }

    fn shown(&self, lot: &str) -> Option<&Value> {
        self.screens.last()?.iter().rfind(|state| state["lot"] == lot)
    }

    fn unanswered(&self) -> Vec<Value> {
        self.bids.values().filter(|(_, acks)| acks.is_empty()).map(|(bid, _)| bid.clone()).collect()
    }
}
