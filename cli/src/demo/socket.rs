//! A WebSocket to the sale that reconnects by itself, so that the demo lives through the loss of any process.

use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use gavel_proto::{LotNumber, Money, Paddle, SaleId, catalogue::Entry, lot::LotState};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio_tungstenite::{
    MaybeTlsStream, WebSocketStream, connect_async,
    tungstenite::{self, Message},
};

use crate::client::Client;

const RECONNECT_PAUSE: Duration = Duration::from_millis(250);

type Stream = WebSocketStream<MaybeTlsStream<TcpStream>>;

pub struct Socket {
    url: String,
    greetings: Vec<Value>,
    stream: Option<Stream>,
}

#[derive(Deserialize)]
pub struct Lot {
    pub lot: LotNumber,
    pub state: LotState,
    pub price: Option<Money>,
    pub ask: Money,
    pub leader: Option<Paddle>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Heard {
    Lot(Lot),
    Error {
        message: String,
    },
    #[serde(other)]
    Other,
}

impl Socket {
    /// Follows the current lot, and `watched` as well.
    pub fn new(client: &Client, sale: &SaleId, token: Option<&str>, watched: &[Entry]) -> Self {
        let url = client.socket_url(sale.as_str());
        let lots: Vec<_> = watched.iter().map(|entry| &entry.lot).collect();
        let greetings = vec![json!({ "type": "hello", "token": token }), json!({ "type": "watch", "lots": lots })];
        Self { url, greetings, stream: None }
    }

    /// Safe to cancel.
    pub async fn next_lot(&mut self) -> Lot {
        loop {
            let Some(stream) = &mut self.stream else {
                self.stream = self.connect().await.ok();
                continue;
            };
            match stream.next().await {
                Some(Ok(Message::Text(text))) => match serde_json::from_str(&text) {
                    Ok(Heard::Lot(lot)) => return lot,
                    Ok(Heard::Error { message }) => tracing::warn!("the demo was refused: {message}"),
                    Ok(Heard::Other) => {}
                    Err(error) => tracing::warn!(%error, "the demo cannot read a message"),
                },
                Some(Ok(_)) => {}
                Some(Err(_)) | None => self.stream = None,
            }
        }
    }

    /// The id is the amount, so a bid that is made again after a reconnect counts once.
    pub async fn bid(&mut self, lot: &LotNumber, amount: Money) {
        let bid = json!({ "type": "bid", "id": amount.0.to_string(), "lot": lot, "amount": amount });
        if let Some(stream) = &mut self.stream
            && stream.send(Message::text(bid.to_string())).await.is_err()
        {
            self.stream = None;
        }
    }

    async fn connect(&self) -> tungstenite::Result<Stream> {
        tokio::time::sleep(RECONNECT_PAUSE).await;
        let (mut stream, _) = connect_async(&self.url).await?;
        for greeting in &self.greetings {
            stream.send(Message::text(greeting.to_string())).await?;
        }
        Ok(stream)
    }
}
