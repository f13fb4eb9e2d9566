//! A cluster as an outside program knows it.

use std::{
    cell::Cell,
    collections::BTreeMap,
    time::{Duration, Instant},
};

use reqwest::{Client, Method};
use serde_json::Value;

use gavel_cluster_tests::Reply;

/// After this, a client tries another gateway.
pub const SILENCE: Duration = Duration::from_secs(2);
/// Only a failing test waits this long for an answer.
pub const PATIENCE: Duration = Duration::from_secs(120);
/// Longer than any one fault explains.
const SUSPICIOUS: Duration = Duration::from_secs(30);
pub const PAUSE: Duration = Duration::from_millis(100);

pub struct House {
    base_urls: Vec<String>,
    admin_token: String,
    client: Client,
    turn: Cell<usize>,
}

impl House {
    /// Each URL is a gateway's, as `http://127.0.0.1:8080`.
    pub fn new(base_urls: impl IntoIterator<Item = String>, admin_token: &str) -> Self {
        let client = Client::builder().no_proxy().tls_built_in_root_certs(false).build().unwrap();
        Self { base_urls: Vec::from_iter(base_urls), admin_token: admin_token.into(), client, turn: Cell::new(0) }
    }

    /// Each gateway in turn.
    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.base_urls[self.turn.replace(self.turn.get() + 1) % self.base_urls.len()])
    }

    /// Sends the same request, as the admin, until its outcome is known.
    pub async fn ask(&self, method: Method, path: &str, body: &Value) -> Reply {
        let (began, mut failures) = (Instant::now(), BTreeMap::<String, u32>::new());
        loop {
            let request = self.client.request(method.clone(), self.url(path)).bearer_auth(&self.admin_token);
            let request = if body.is_null() { request } else { request.json(body) };
            let failure = match Reply::to(request.timeout(SILENCE + began.elapsed())).await {
                // A proxy gives 502 and 504 when the gateway behind it goes.
                Ok(reply) if !matches!(reply.status, 502..=504) => return reply,
                Ok(reply) => reply.text(),
                Err(error) => error.to_string(),
            };
            *failures.entry(failure).or_default() += 1;
            assert!(began.elapsed() < PATIENCE, "{method} {path} {body} was never answered: {failures:#?}");
            if began.elapsed() > SUSPICIOUS {
                println!("{method} {path} is unanswered after {:.0?}: {failures:?}", began.elapsed());
            }
            tokio::time::sleep(PAUSE).await;
        }
    }

    pub async fn get(&self, path: &str) -> Value {
        self.ask(Method::GET, path, &Value::Null).await.expect_success(path).json()
    }

    pub async fn post(&self, path: &str, body: &Value) -> Value {
        self.ask(Method::POST, path, body).await.expect_success(path).json()
    }

    /// Every page of a list.
    pub async fn list(&self, path: &str) -> Vec<Value> {
        let (mut items, mut page) = (Vec::new(), self.get(path).await);
        loop {
            items.extend_from_slice(page["items"].as_array().unwrap());
            let Some(cursor) = page["next"].as_str() else { return items };
            page = self.get(&format!("{path}?after={cursor}")).await;
        }
    }
}
