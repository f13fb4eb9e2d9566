//! A WebSocket client that reads all the time and keeps what it has seen.

use std::net::SocketAddr;

use futures_util::{SinkExt, StreamExt, stream::SplitSink};
use rustls::{
    RootCertStore,
    pki_types::{CertificateDer, pem::PemObject},
};
use serde_json::{Value, json};
use tokio::{net::TcpStream, sync::watch, task::AbortHandle, time::timeout};
use tokio_tungstenite::{
    Connector, MaybeTlsStream, WebSocketStream, connect_async_tls_with_config, tungstenite::Message,
};

use super::waiting::PATIENCE;

pub struct Socket {
    sink: SplitSink<WebSocketStream<MaybeTlsStream<TcpStream>>, Message>,
    /// A close frame is kept as `{"type":"close","code":…}`.
    seen: watch::Receiver<Vec<Value>>,
    reader: AbortHandle,
}

impl Socket {
    /// Connects and says nothing.
    pub async fn connect(address: SocketAddr, sale: &str) -> Self {
        Self::dial(&format!("ws://{address}/v1/sales/{sale}/ws"), None).await
    }

    /// `origin` is a host and a port, and `trusted` the PEM of the only authority.
    pub async fn connect_securely(origin: &str, sale: &str, trusted: &[u8]) -> Self {
        let mut roots = RootCertStore::empty();
        roots.add(CertificateDer::from_pem_slice(trusted).unwrap()).unwrap();
        let tls = gavel_runtime::tls::client(roots);
        Self::dial(&format!("wss://{origin}/v1/sales/{sale}/ws"), Some(Connector::Rustls(tls.into()))).await
    }

    async fn dial(url: &str, tls: Option<Connector>) -> Self {
        let (sink, mut stream) = connect_async_tls_with_config(url, None, true, tls).await.unwrap().0.split();
        let (keep, seen) = watch::channel(Vec::new());
        let reader = tokio::spawn(async move {
            while let Some(Ok(frame)) = stream.next().await {
                let message = match frame {
                    Message::Text(text) => serde_json::from_str(&text).unwrap(),
                    Message::Close(close) => json!({"type": "close", "code": close.map(|it| u16::from(it.code))}),
                    _ => continue,
                };
                keep.send_modify(|seen| seen.push(message));
            }
        });
        Self { sink, seen, reader: reader.abort_handle() }
    }

    pub async fn send(&mut self, message: Value) {
        self.send_frame(Message::text(message.to_string())).await;
    }

    pub async fn send_frame(&mut self, frame: Message) {
        self.sink.send(frame).await.unwrap();
    }

    /// Sends a plain bid without waiting for its ack.
    pub async fn offer(&mut self, id: &str, lot: &str, amount: u64) {
        self.send(json!({"type": "bid", "id": id, "lot": lot, "amount": amount})).await;
    }

    pub async fn ack(&self, id: &str) -> Value {
        self.expect(json!({"type": "ack", "id": id})).await
    }

    /// A plain bid and its ack. The id must be new to this socket.
    pub async fn bid(&mut self, id: &str, lot: &str, amount: u64) -> Value {
        self.offer(id, lot, amount).await;
        self.ack(id).await
    }

    /// The first message, past or yet to come, that has all these fields.
    pub async fn expect(&self, fields: Value) -> Value {
        self.expect_many(1, fields).await.remove(0)
    }

    pub async fn expect_many(&self, count: usize, fields: Value) -> Vec<Value> {
        let mut seen = self.seen.clone();
        let has_enough = |seen: &Vec<Value>| seen.iter().filter(|message| has(message, &fields)).count() >= count;
        let _ = timeout(PATIENCE, seen.wait_for(has_enough)).await;
        let found = self.seen(fields.clone());
        let latest = || Value::from_iter(self.seen.borrow().iter().rev().take(10).rev().cloned());
        assert!(found.len() >= count, "wanted {count} of {fields}, but the latest messages are {}", latest());
        found
    }

    /// The messages so far that have all these fields.
    pub fn seen(&self, fields: Value) -> Vec<Value> {
        self.seen.borrow().iter().filter(|message| has(message, &fields)).cloned().collect()
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.reader.abort();
    }
}

fn has(message: &Value, fields: &Value) -> bool {
    fields.as_object().unwrap().iter().all(|(field, value)| message.get(field) == Some(value))
}

/// Checks some of an object's fields, whatever others it has.
#[track_caller]
pub fn assert_has(object: &Value, fields: Value) {
    assert!(has(object, &fields), "wanted {fields} in {object}");
}
