//! The batches of runs that criterion asks for: first those of its warm-up, then its samples.

use std::time::Duration;

#[derive(Default)]
pub(crate) struct Batches(Vec<Batch>);

struct Batch {
    runs: u64,
    total: Duration,
}

impl Batches {
    /// Returns `total`, for criterion.
    pub(crate) fn add(&mut self, runs: u64, total: Duration) -> Duration {
        self.0.push(Batch { runs, total });
        total
    }

    /// The time of one run in the samples. A benchmark that was filtered out has none.
    pub(crate) fn median(&self) -> Option<Duration> {
        // Criterion does not say when its warm-up ends, but that doubles the runs from one, and its
        // samples are all of one size. With `--quick` or `--test` there are none, and the last
        // batch serves.
        let is_warm_up =
            |(batch, doublings): &(&Batch, u32)| Some(batch.runs) == 1_u64.checked_shl(*doublings);
        let warm_ups = self.0.iter().zip(0..).take_while(is_warm_up).count();
        let samples = &self.0[warm_ups.min(self.0.len().checked_sub(1)?)..];
        let mut times: Vec<_> = samples.iter().map(|it| it.total.div_f64(it.runs as f64)).collect();
        times.sort();
        Some(times[times.len() / 2])
    }
}
