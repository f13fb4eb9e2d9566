use gavel_proto::job::ByQueue;
use gavel_runtime::metrics::{Counter, Gauge, Histogram, Metrics};

use crate::machine::{BidCounts, Stats};

pub struct ShardMetrics {
    pub commit: Histogram,
    pub close_lateness: Histogram,
    bids: [Counter; 3],
    pub fenced: Counter,
    stats: [Gauge; 6],
    queue_depths: ByQueue<Gauge>,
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

    pub fn show_queues(&self, depths: ByQueue<usize>) {
        for (queue, depth) in depths {
            self.queue_depths[queue].set(depth as i64);
        }
    }
}

fn show<const N: usize>(gauges: &[Gauge; N], values: [usize; N]) {
    for (gauge, value) in gauges.iter().zip(values) {
        gauge.set(value as i64);
    }
}
