//! How far apart commits start. Each costs Redis a sync and each process a wake-up, however few bids it holds.

/// For a commit that a deadline waits for, and for any while Redis is quick.
pub(super) const SHORTEST_GAP_MS: u64 = 2;
const LONGEST_GAP_MS: u64 = 20;
/// So that one stall of the disk hardly lengthens the gaps after it.
const WEIGHT_OF_ONE_COMMIT: f64 = 1.0 / 16.0;

/// Lets Redis rest for as long as a commit usually takes: a busy Redis gets fewer and larger ones.
#[derive(Default)]
pub(super) struct CommitPacer {
    usual_ms: f64,
}

impl CommitPacer {
    pub fn saved(&mut self, took_ms: u64) {
        self.usual_ms += (took_ms.min(LONGEST_GAP_MS / 2) as f64 - self.usual_ms) * WEIGHT_OF_ONE_COMMIT;
    }

    pub fn gap_ms(&self) -> u64 {
        ((2.0 * self.usual_ms).round() as u64).max(SHORTEST_GAP_MS)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gap_after(commits: &[(usize, u64)]) -> u64 {
        let mut pacer = CommitPacer::default();
        commits.iter().flat_map(|&(count, ms)| vec![ms; count]).for_each(|ms| pacer.saved(ms));
        pacer.gap_ms()
    }

    #[test]
    fn the_gap_follows_a_slow_redis_within_bounds_and_ignores_one_stall() {
        assert_eq!(gap_after(&[(100, 0)]), SHORTEST_GAP_MS);
        assert_eq!(gap_after(&[(100, 3)]), 6);
        assert_eq!(gap_after(&[(100, 5_000)]), LONGEST_GAP_MS);
        assert_eq!(gap_after(&[(100, 0), (1, 5_000)]), SHORTEST_GAP_MS);
        assert_eq!(gap_after(&[(100, 5_000), (40, 0)]), SHORTEST_GAP_MS);
    }
}
