use gavel_runtime::metrics::{Counter, Gauge, Histogram, Metrics};

pub struct GatewayMetrics {
    pub bid_ack: Histogram,
    pub fanout: Histogram,
    pub connections: Gauge,
    pub blocked: Gauge,
    pub unanswered: Gauge,
    pub retries: Counter,
}

impl GatewayMetrics {
    pub fn new(metrics: &mut Metrics) -> Self {
        Self {
            bid_ack: metrics.histogram("bid_ack_seconds", "From reading a bid until its ack is written"),
            fanout: metrics
                .histogram("fanout_seconds", "From a screen's going stale until it is sent the newest state"),
            connections: metrics.gauge("connections", "Open WebSockets"),
            blocked: metrics.gauge("connections_blocked", "WebSockets whose client is not reading"),
            unanswered: metrics.gauge("requests_unanswered", "Bids and commands that wait for a shard"),
            retries: metrics.counter("bid_retries", "Bids answered with retry, unseen by any shard"),
        }
    }
}
