//! A real Prometheus, asked as Grafana asks it.

use reqwest::Client;
use serde_json::Value;

use gavel_cluster_tests::{Reply, eventually};

pub struct Prometheus {
    url: String,
    client: Client,
}

impl Prometheus {
    pub fn at(url: &str) -> Self {
        let client = Client::builder().no_proxy().tls_built_in_root_certs(false).build().unwrap();
        Self { url: format!("{url}/api/v1/query"), client }
    }

    /// Each series' value, but for those that are not numbers.
    pub async fn values(&self, query: &str) -> Vec<f64> {
        let Ok(reply) = Reply::to(self.client.get(&self.url).query(&[("query", query)])).await else { return vec![] };
        assert_ne!(reply.status, 400, "{query}: {}", reply.text());
        let value = |series: &Value| series["value"][1].as_str()?.parse().ok().filter(|it: &f64| !it.is_nan());
        reply.json()["data"]["result"].as_array().into_iter().flatten().filter_map(value).collect()
    }

    pub async fn await_values(&self, query: &str, expected: &[f64]) {
        eventually(&format!("{query} to be {expected:?}"), async || self.values(query).await, |it| it == expected)
            .await;
    }

    pub async fn await_alert(&self, name: &str, is_firing: bool) {
        let query = format!(r#"count(ALERTS{{alertname="{name}",alertstate="firing"}}) > bool 0"#);
        self.await_values(&query, if is_firing { &[1.0] } else { &[] }).await;
    }
}
