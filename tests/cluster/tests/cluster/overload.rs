//! More bids than the cluster can save.

use std::time::Duration;

use futures_util::{SinkExt, StreamExt, future::join_all};
use serde_json::{Value, json};
use tokio::{net::TcpStream, time::timeout};
use tokio_tungstenite::{WebSocketStream, tungstenite::Message};

use gavel_cluster_tests::{Bidder, Cluster, Plan, Sale, assert_has, plain_lots};

const MOST_UNANSWERED: usize = 32_768;
const UNANSWERED_ON_A_LOT: usize = 32;
/// One socket alone would be dropped for the megabytes of acks that come at once.
const SOCKETS: usize = 8;
const LOTS: usize = MOST_UNANSWERED / UNANSWERED_ON_A_LOT;

struct Flooder(WebSocketStream<TcpStream>);

impl Flooder {
    async fn connect(sale: &Sale, bidder: &Bidder) -> Self {
        let mut flooder = Self(sale.bare_socket().await);
        flooder.greet(bidder).await;
        flooder
    }

    /// The welcome also shows that everything sent before has been read.
    async fn greet(&mut self, bidder: &Bidder) {
        self.0.send(Message::text(json!({"type": "hello", "token": bidder.token}).to_string())).await.unwrap();
        self.next("welcome").await;
    }

    async fn fill(&mut self, lot: usize) {
        for amount in (100..).take(UNANSWERED_ON_A_LOT) {
            let bid = format!(r#"{{"type":"bid","id":"{amount}","lot":"{lot}","amount":{amount}}}"#);
            self.0.feed(Message::text(bid)).await.unwrap();
        }
    }

    async fn next(&mut self, kind: &str) -> Value {
        loop {
            let frame = timeout(Duration::from_secs(60), self.0.next()).await.expect(kind).unwrap().unwrap();
            let message: Value = serde_json::from_str(frame.to_text().unwrap()).unwrap_or_default();
            if message["type"] == kind {
                return message;
            }
        }
    }
}

#[tokio::test]
async fn a_full_gateway_says_retry_at_once_and_takes_bids_again_when_redis_does() {
    let cluster = Cluster::up(Plan { workers: 0, ..Plan::ONE_OF_EACH }).await;
    let sale = Sale::draft(&cluster.admin(), "swamped", json!({"self_outbid": true}), plain_lots(LOTS)).await;
    let [eager, other] = sale.bidders().await;
    sale.open().await;
    let mut flooders = join_all((0..SOCKETS).map(|_| Flooder::connect(&sale, &eager))).await;
    let mut calm = sale.join(Some(&other)).await;

    cluster.redis_pid().freeze();
    for (place, flooder) in flooders.iter_mut().enumerate() {
        for lot in (1 + place..=LOTS).step_by(SOCKETS) {
            flooder.fill(lot).await;
        }
        flooder.greet(&eager).await;
    }
    assert_has(&calm.bid("early", "1", 500).await, json!({"result": "retry", "reason": "busy"}));

    cluster.redis_pid().thaw();
    for flooder in &mut flooders {
        for _ in 0..MOST_UNANSWERED / SOCKETS {
            assert_eq!(flooder.next("ack").await["result"], "accepted");
        }
    }
    assert_eq!(calm.bid("late", "1", 500).await["result"], "accepted");
    assert_eq!(sale.attempts("1").await.len(), UNANSWERED_ON_A_LOT + 1);
}
