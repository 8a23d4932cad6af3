//! A count, or a median of times with its interval.

use irweigh_subject::{Cache, Timing};
use statrs::distribution::{Binomial, DiscreteCDF};

use crate::SweepPoint;

const CONFIDENCE: f64 = 0.95;

/// The times behind an [`Estimate`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Samples<'a> {
    times: &'a [f64],
    /// What makes nanoseconds an operation of them.
    divisor: f64,
    series: Option<u32>,
    is_paired: bool,
    cache: Option<Cache>,
}

impl<'a> Samples<'a> {
    pub fn of(timing: &'a Timing, operations: u64) -> Self {
        let alone = Self::alone(&timing.samples_ns, operations as f64);
        Self { series: timing.series, is_paired: timing.paired, cache: timing.cache, ..alone }
    }

    pub fn of_sweep(point: &'a SweepPoint) -> Self {
        let alone = Self::alone(&point.samples_ns, point.operations as f64);
        Self {
            series: point.series,
            is_paired: point.series.is_some(),
            cache: point.cache,
            ..alone
        }
    }

    /// Times that belong to no series.
    pub fn alone(times: &'a [f64], divisor: f64) -> Self {
        Self { times, divisor, series: None, is_paired: false, cache: None }
    }

    pub(super) fn each(self) -> impl Iterator<Item = f64> {
        self.times.iter().map(move |time| time / self.divisor)
    }

    /// Whether each is a sum of the least times of segments.
    pub(super) fn are_least_times(self) -> bool {
        self.cache.is_some()
    }

    /// Whether the two are from the same generations, and both or neither took turns.
    pub fn are_taken_with(self, other: Self) -> bool {
        self.series.is_some() && (self.series, self.is_paired) == (other.series, other.is_paired)
    }
}

/// A count, or a median of runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate<'a> {
    pub median: f64,
    pub low: f64,
    pub high: f64,
    /// `None` for a count, which repeats exactly.
    pub samples: Option<Samples<'a>>,
}

impl<'a> Estimate<'a> {
    pub fn exact(value: f64) -> Self {
        Self { median: value, low: value, high: value, samples: None }
    }

    /// The interval is a pair of the samples, so it assumes nothing about their distribution.
    pub fn of(samples: Samples<'a>) -> Option<Self> {
        let mut sorted: Vec<f64> = samples.each().collect();
        sorted.retain(|ns| ns.is_finite() && *ns >= 0.0);
        sorted.sort_by(f64::total_cmp);
        let last = sorted.len().checked_sub(1)?;
        let outside = samples_outside(sorted.len());
        Some(Self {
            median: sorted[last / 2].midpoint(sorted[sorted.len() / 2]),
            low: sorted[outside],
            high: sorted[last - outside],
            samples: Some(samples),
        })
    }

    pub fn runs(self) -> Option<usize> {
        self.samples.map(|samples| samples.times.len())
    }
}

/// How many of `n` samples can be left out at each end while the rest still hold the true median
/// with 95% confidence. The number of samples below that median is binomial.
fn samples_outside(n: usize) -> usize {
    let Ok(below) = Binomial::new(0.5, n as u64) else { return 0 };
    let is_unlikely = |&count: &usize| 2.0 * below.cdf(count as u64) <= 1.0 - CONFIDENCE;
    (1..n / 2).take_while(is_unlikely).count()
}

/// Zero when there are no samples.
pub fn median(samples: &[f64]) -> f64 {
    Estimate::of(Samples::alone(samples, 1.0)).map_or(0.0, |estimate| estimate.median)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_are_those_of_the_sign_test() {
        for (n, ranks) in [(1, (1, 1)), (5, (1, 5)), (9, (2, 8)), (20, (6, 15)), (100, (40, 61))] {
            let times: Vec<_> = (1..=n).map(f64::from).collect();
            let estimate = Estimate::of(Samples::alone(&times, 1.0)).unwrap();
            assert_eq!((estimate.low as i32, estimate.high as i32), ranks, "{n} runs");
            assert_eq!(estimate.median, f64::from(n + 1) / 2.0);
        }
        assert_eq!(samples_outside(2000), 955);
    }

    #[test]
    fn a_workload_without_operations_has_no_time() {
        assert_eq!(Estimate::of(Samples::alone(&[5.0, 0.0], 0.0)), None);
    }
}
