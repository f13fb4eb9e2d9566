use gavel_proto::{clock::ClusterClock, job::ByQueue};
use gavel_runtime::metrics::{Counter, Gauge, Histogram, Metrics};
use gavel_store::members::PollResult;

use crate::machine::{BidCounts, Stats};

pub struct ShardMetrics {
    pub commit: Histogram,
    pub close_lateness: Histogram,
    bids: [Counter; 3],
    pub fenced: Counter,
    stats: [Gauge; 6],
    queue_depths: ByQueue<Gauge>,
    bad_keys: Gauge,
    clock_in_doubt: Gauge,
}

impl ShardMetrics {
    pub fn new(metrics: &mut Metrics) -> Self {
        Self {
            commit: metrics.histogram("commit_seconds", "From sending a commit until Redis has synced it"),
            close_lateness: metrics
                .histogram("close_lateness_seconds", "From a lot's deadline until its close is told"),
            bids: metrics.counters(
                "bids",
                "Online bids decided and saved",
                "result",
                ["accepted", "outbid", "rejected"],
            ),
            fenced: metrics.counter("fenced", "Times that this shard found itself expelled"),
            stats: [
                ("partitions_owned", "Partitions that this shard serves"),
                ("lots_open", "Open lots on this shard"),
                ("logs_damaged", "Lots and sales on this shard whose log cannot be read"),
                ("invoices_owed", "Documents of this shard's sales that are not yet stored"),
                ("invoices_set_aside", "Owed documents that failed too often and wait for staff"),
                ("mail_owed", "Letters of this shard's sales that are still being tried"),
            ]
            .map(|(name, help)| metrics.gauge(name, help)),
            bad_keys: metrics.gauge("bad_keys", "Indexes and job lists whose key in Redis holds the wrong type"),
            clock_in_doubt: metrics
                .gauge("clock_in_doubt", "1 while Redis's clock and the cluster's differ, and no lot closes"),
            queue_depths: ByQueue::from_fn(|queue| {
                let noun = queue.noun();
                metrics.gauge(&format!("{noun}_queue_depth"), &format!("Length of the cluster's {noun} list"))
            }),
        }
    }

    pub fn show_stats(&self, stats: Stats) {
        let Stats { partitions, open_lots, damaged_logs, invoices_owed, invoices_set_aside, mail_owed } = stats;
        show(&self.stats, [partitions, open_lots, damaged_logs, invoices_owed, invoices_set_aside, mail_owed]);
    }

    pub fn count_bids(&self, counts: BidCounts) {
        let [accepted, outbid, rejected] = &self.bids;
        accepted.inc_by(counts.accepted);
        outbid.inc_by(counts.outbid);
        rejected.inc_by(counts.rejected);
    }

    pub fn show_poll(&self, polled: &PollResult, clock: ClusterClock) {
        self.bad_keys.set(polled.bad_keys.len() as i64);
        self.clock_in_doubt.set(clock.doubt_ms().is_some().into());
        for (queue, depth) in polled.queue_depths {
            self.queue_depths[queue].set(depth as i64);
        }
    }
}

fn show<const N: usize>(gauges: &[Gauge; N], values: [usize; N]) {
    for (gauge, value) in gauges.iter().zip(values) {
        gauge.set(value as i64);
    }
}
