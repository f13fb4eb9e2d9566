use std::collections::BTreeMap;

use super::{Reply, api::client};

/// One scrape of one process, by series: `gavel_bids_total{result="accepted"}`.
#[derive(Debug)]
pub struct Metrics(pub BTreeMap<String, f64>);

impl Metrics {
    pub async fn scrape(url: &str) -> Self {
        let text = Reply::to(client().get(url)).await.unwrap().expect_success(url).text();
        let samples = text.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.rsplit_once(' '));
        Self(samples.map(|(series, value)| (series.into(), value.parse().unwrap())).collect())
    }

    pub fn value(&self, series: &str) -> f64 {
        *self.0.get(series).unwrap_or_else(|| panic!("there is no {series} among {:?}", self.0.keys()))
    }
}
