//! A median with its interval, and when two of them really differ.

/// With three runs a side, one pair of equal subjects in ten would have intervals that lie apart.
/// With four it is one in 35.
pub(crate) const MIN_RUNS: usize = 4;
/// Where code happens to lie in a binary moves times by about this much, however often they repeat.
const SMALLEST_EFFECT: f64 = 0.02;
const CONFIDENCE: f64 = 0.95;

/// A count, or a median of runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Estimate {
    pub(crate) median: f64,
    pub(crate) low: f64,
    pub(crate) high: f64,
    /// `None` for a count, which repeats exactly.
    pub(crate) runs: Option<usize>,
}

/// How one figure stands to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Lower,
    Higher,
    Equal,
    Unclear,
}

impl Estimate {
    pub(crate) fn exact(value: f64) -> Self {
        Self { median: value, low: value, high: value, runs: None }
    }

    /// The median of `samples`, each divided by `operations`. The interval is a pair of the
    /// samples, so it assumes nothing about their distribution.
    pub(crate) fn of(samples: &[f64], operations: u64) -> Option<Self> {
        let mut sorted: Vec<f64> = samples.iter().map(|ns| ns / operations as f64).collect();
        sorted.retain(|ns| ns.is_finite() && *ns >= 0.0);
        sorted.sort_by(f64::total_cmp);
        let last = sorted.len().checked_sub(1)?;
        let outside = samples_outside(sorted.len());
        Some(Self {
            median: sorted[last / 2].midpoint(sorted[sorted.len() / 2]),
            low: sorted[outside],
            high: sorted[last - outside],
            runs: Some(sorted.len()),
        })
    }

    /// The farther end of the interval, as a fraction of the median.
    pub(crate) fn spread(self) -> Option<f64> {
        let reach = (self.high - self.median).max(self.median - self.low);
        (self.runs? > 1 && self.median > 0.0).then(|| reach / self.median)
    }

    pub(crate) fn against(self, other: Self) -> Verdict {
        let margin = match self.runs.into_iter().chain(other.runs).min() {
            None if self.median == other.median => return Verdict::Equal,
            None => 1.0,
            Some(..MIN_RUNS) => return Verdict::Unclear,
            Some(_) => 1.0 + SMALLEST_EFFECT,
        };
        let below = |a: Self, b: Self| a.high < b.low && a.median * margin <= b.median;
        match (below(self, other), below(other, self)) {
            (true, _) => Verdict::Lower,
            (_, true) => Verdict::Higher,
            _ => Verdict::Unclear,
        }
    }
}

/// How many of `n` samples can be left out at each end while the rest still hold the true median
/// with 95% confidence. The number of samples below that median is binomial.
fn samples_outside(n: usize) -> usize {
    // In logarithms, because 2^-n underflows past a thousand runs.
    let mut log_chance = -(n as f64) * 2f64.ln();
    let mut tail = 0.0;
    for below in 0..n / 2 {
        tail += log_chance.exp();
        if 2.0 * tail > 1.0 - CONFIDENCE {
            return below.saturating_sub(1);
        }
        log_chance += ((n - below) as f64 / (below + 1) as f64).ln();
    }
    0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn runs(samples: &[f64]) -> Estimate {
        Estimate::of(samples, 1).unwrap()
    }

    #[test]
    fn intervals_are_those_of_the_sign_test() {
        for (n, ranks) in [(1, (1, 1)), (5, (1, 5)), (9, (2, 8)), (20, (6, 15)), (100, (40, 61))] {
            let estimate = runs(&(1..=n).map(f64::from).collect::<Vec<_>>());
            assert_eq!((estimate.low as i32, estimate.high as i32), ranks, "{n} runs");
            assert_eq!(estimate.median, f64::from(n + 1) / 2.0);
        }
        assert_eq!(samples_outside(2000), 955);
    }

    #[test]
    fn a_difference_is_clear_only_when_the_intervals_lie_apart() {
        let fast = runs(&[10.0, 11.0, 12.0, 13.0]);
        assert_eq!(fast.against(runs(&[14.0, 15.0, 16.0, 17.0])), Verdict::Lower);
        assert_eq!(runs(&[14.0, 15.0, 16.0, 17.0]).against(fast), Verdict::Higher);
        assert_eq!(fast.against(runs(&[12.5, 15.0, 16.0, 17.0])), Verdict::Unclear);
    }

    #[test]
    fn few_runs_and_tiny_effects_are_never_clear() {
        assert_eq!(runs(&[1.0; 3]).against(runs(&[9.0; 9])), Verdict::Unclear);
        assert_eq!(runs(&[100.0; 9]).against(runs(&[101.0; 9])), Verdict::Unclear);
    }

    #[test]
    fn counts_differ_by_a_single_byte() {
        assert_eq!(Estimate::exact(1e9).against(Estimate::exact(1e9 + 1.0)), Verdict::Lower);
        assert_eq!(Estimate::exact(7.0).against(Estimate::exact(7.0)), Verdict::Equal);
    }

    #[test]
    fn a_workload_without_operations_has_no_time() {
        assert_eq!(Estimate::of(&[5.0, 0.0], 0), None);
    }
}
