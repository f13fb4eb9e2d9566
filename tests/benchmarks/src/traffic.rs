//! Bidders that keep nothing but how long they waited.

use std::time::{Duration, Instant};

use futures_util::{SinkExt, StreamExt};
use serde_json::json;
use tokio::net::TcpStream;
use tokio_tungstenite::{
    WebSocketStream, client_async_with_config,
    tungstenite::{Message, protocol::WebSocketConfig},
};

use gavel_cluster_tests::{Bidder, Sale};

/// As many as a bidder may leave unanswered on one lot.
const BURST: u64 = 32;

pub struct Line(WebSocketStream<TcpStream>);

impl Line {
    pub async fn open(sale: &Sale, bidder: &Bidder) -> Self {
        let tcp = TcpStream::connect(sale.api.address).await.unwrap();
        tcp.set_nodelay(true).unwrap();
        let url = format!("ws://{}{}", sale.api.address, sale.path("/ws"));
        let config = WebSocketConfig::default().read_buffer_size(4_096);
        let mut line = Self(client_async_with_config(url, tcp, Some(config)).await.unwrap().0);
        line.ask(json!({"type": "hello", "token": bidder.token}).to_string(), "welcome").await;
        line
    }

    /// Sends a message, and returns the next of that type.
    pub async fn ask(&mut self, message: String, answer: &str) -> String {
        self.0.send(Message::text(message)).await.unwrap();
        self.next(answer).await
    }

    /// One accepted bid on each lot at once. Returns how long the slowest ack took.
    pub async fn round(&mut self, lots: impl Iterator<Item = usize> + Clone, amount: u64) -> Duration {
        let began = Instant::now();
        for lot in lots.clone() {
            self.0.feed(bid(lot, amount)).await.unwrap();
        }
        self.0.flush().await.unwrap();
        for _ in lots {
            let ack = self.next("ack").await;
            assert!(ack.contains("accepted"), "{ack}");
        }
        began.elapsed()
    }

    /// Makes so many attempts on a lot, as fast as they are answered.
    pub async fn fill(&mut self, lot: usize, first_amount: u64, attempts: u64) {
        for first in (0..attempts).step_by(BURST as usize) {
            for amount in first..first + BURST {
                self.0.feed(bid(lot, first_amount + amount)).await.unwrap();
            }
            self.0.flush().await.unwrap();
            for _ in 0..BURST {
                self.next("ack").await;
            }
        }
    }

    async fn next(&mut self, kind: &str) -> String {
        loop {
            match self.0.next().await.expect("the socket stays open").unwrap() {
                Message::Text(text) if text.strip_prefix(r#"{"type":""#).is_some_and(|it| it.starts_with(kind)) => {
                    return text.as_str().into();
                }
                Message::Close(close) => panic!("the socket was closed: {close:?}"),
                _ => {}
            }
        }
    }
}

fn bid(lot: usize, amount: u64) -> Message {
    Message::text(format!(r#"{{"type":"bid","id":"{amount}","lot":"{lot}","amount":{amount}}}"#))
}
