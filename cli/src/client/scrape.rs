//! One reading of a process's metrics, and what two readings say of the time between them.

use std::{collections::BTreeMap, time::Instant};

/// By series: `gavel_bids_total{result="accepted"}`.
#[derive(Clone)]
pub struct Scrape {
    series: BTreeMap<String, f64>,
    at: Instant,
}

#[derive(Clone, Copy)]
pub struct Interval<'a> {
    pub before: &'a Scrape,
    pub after: &'a Scrape,
}

impl Scrape {
    pub fn new(text: &str, at: Instant) -> Self {
        let samples = text.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.rsplit_once(' '));
        Self { series: samples.filter_map(|(series, value)| Some((series.into(), value.parse().ok()?))).collect(), at }
    }

    /// A metric, named without `gavel_`, summed over its labels.
    pub fn total(&self, name: &str) -> Option<f64> {
        self.labelled(name).map(|(_, value)| value).reduce(|sum, value| sum + value)
    }

    fn labelled(&self, name: &str) -> impl Iterator<Item = (&str, f64)> {
        self.series.iter().filter_map(move |(series, &value)| {
            let labels = series.strip_prefix("gavel_")?.strip_prefix(name)?;
            (labels.is_empty() || labels.starts_with('{')).then_some((labels, value))
        })
    }
}

impl Interval<'_> {
    pub fn rate(self, counter: &str) -> Option<f64> {
        Some(
            (self.after.total(counter)? - self.before.total(counter)?) / (self.after.at - self.before.at).as_secs_f64(),
        )
    }

    pub fn p99_ms(self, histogram: &str) -> Option<f64> {
        self.bound_ms(histogram, 0.99)
    }

    /// The least bucket bound that holds this share of what was observed; `None` if nothing was.
    pub fn bound_ms(self, histogram: &str, share: f64) -> Option<f64> {
        let name = format!("{histogram}_seconds_bucket");
        let grown = self.after.labelled(&name).zip(self.before.labelled(&name));
        let buckets: Vec<(f64, f64)> = grown
            .filter_map(|((labels, after), (_, before))| {
                Some((labels.split('"').nth(1)?.parse().ok()?, after - before))
            })
            .collect();
        let all = buckets.iter().map(|&(_, count)| count).reduce(f64::max).filter(|&all| all > 0.0)?;
        buckets.iter().filter(|&&(_, count)| count >= share * all).map(|(bound, _)| bound * 1e3).reduce(f64::min)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn scrape([fast, slow, all]: [u32; 3], at: Instant) -> Scrape {
        let bucket = |bound, count| format!("gavel_commit_seconds_bucket{{le=\"{bound}\"}} {count}\n");
        let bids = format!("# HELP\ngavel_bids_total{{result=\"a\"}} {fast}\ngavel_bids_total{{result=\"b\"}} {all}\n");
        Scrape::new(&[bucket("0.002", fast), bucket("0.05", slow), bucket("+Inf", all), bids].concat(), at)
    }

    #[test]
    fn only_what_happened_between_two_readings_counts() {
        let start = Instant::now();
        let before = &scrape([0, 0, 500], start);
        for (counts, p99) in [([99, 100, 600], Some(2.0)), ([98, 100, 600], Some(50.0)), ([0, 0, 500], None)] {
            let interval = Interval { before, after: &scrape(counts, start + Duration::from_secs(2)) };
            assert_eq!(interval.p99_ms("commit"), p99);
            assert_eq!(interval.rate("bids_total"), Some(f64::from(counts[0] + counts[2] - 500) / 2.0));
            assert_eq!(interval.bound_ms("commit", 1.0), p99.map(|_| 50.0));
            assert_eq!(interval.rate("bids"), None);
        }
    }
}
