use gavel_runtime::metrics::{Counter, Gauge, Histogram, Metrics};

use crate::machine::Census;

pub struct ShardMetrics {
    pub commit: Histogram,
    pub close_lateness: Histogram,
    pub bids: [Counter; 3],
    pub fenced: Counter,
    census: [Gauge; 6],
    queue_depths: [Gauge; 2],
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
            census: [
                ("partitions_owned", "Partitions that this shard serves"),
                ("lots_open", "Open lots on this shard"),
                ("logs_damaged", "Lots and sales on this shard whose log cannot be read"),
                ("invoices_owed", "Documents of this shard's sales that are not yet stored"),
                ("invoices_set_aside", "Owed documents that failed too often and wait for staff"),
                ("mail_owed", "Letters of this shard's sales that are still being tried"),
            ]
            .map(|(name, help)| metrics.gauge(name, help)),
            queue_depths: [
                metrics.gauge("invoice_queue_depth", "Length of the cluster's invoice list"),
                metrics.gauge("mail_queue_depth", "Length of the cluster's mail list"),
            ],
        }
    }

    pub fn show_census(&self, census: Census) {
        let Census { partitions, open_lots, damaged_logs, invoices_owed, invoices_set_aside, mail_owed } = census;
        show(&self.census, [partitions, open_lots, damaged_logs, invoices_owed, invoices_set_aside, mail_owed]);
    }

    pub fn show_queues(&self, depths: [usize; 2]) {
        show(&self.queue_depths, depths);
    }
}

fn show<const N: usize>(gauges: &[Gauge; N], values: [usize; N]) {
    for (gauge, value) in gauges.iter().zip(values) {
        gauge.set(value as i64);
    }
}
