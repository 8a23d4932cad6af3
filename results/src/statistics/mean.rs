//! A trimmed mean, and how well it is known.

use statrs::distribution::{ContinuousCDF, StudentsT};

const FEWEST_TO_TRIM: usize = 8;

pub(super) struct Mean {
    pub(super) mean: f64,
    /// Of the mean.
    pub(super) variance: f64,
    pub(super) degrees_of_freedom: f64,
    pub(super) runs: usize,
}

impl Mean {
    pub(super) fn trimmed(values: impl Iterator<Item = f64>) -> Option<Self> {
        Self::weighted(values.map(|value| (value, 1.0)))
    }

    /// Of values with their weights. Leaves out a sixth at each end, once there are enough.
    ///
    /// The variance is Tukey and McLaughlin's, from the values with those replaced by the nearest
    /// that stay. It does not assume that the weights are right, and uneven ones count as fewer
    /// samples, by Kish's rule.
    pub(super) fn weighted(values: impl Iterator<Item = (f64, f64)>) -> Option<Self> {
        let mut all: Vec<_> = values.filter(|(value, _)| value.is_finite()).collect();
        all.sort_by(|a, b| a.0.total_cmp(&b.0));
        let runs = all.len();
        let cut = if runs < FEWEST_TO_TRIM { 0 } else { runs / 6 };
        let kept = &all[cut..runs - cut];
        let &(least, _) = kept.first()?;
        let &(most, _) = kept.last()?;

        let kept_weight: f64 = kept.iter().map(|(_, weight)| weight).sum();
        let squared_weights: f64 = kept.iter().map(|(_, weight)| weight.powi(2)).sum();
        let count = (kept_weight.powi(2) / squared_weights).max(runs.min(2) as f64);

        let clamped: Vec<_> =
            all.iter().map(|&(value, weight)| (value.clamp(least, most), weight)).collect();
        let centre = weighted_mean(&clamped);
        let deviations = clamped.iter().map(|(value, weight)| weight * (value - centre));
        let squares: f64 = deviations.map(|deviation| deviation.powi(2)).sum();
        Some(Self {
            mean: weighted_mean(kept),
            variance: squares / kept_weight.powi(2) * count / (count - 1.0),
            degrees_of_freedom: count - 1.0,
            runs,
        })
    }

    /// How far from the mean the truth lies, but for this chance.
    pub(super) fn reach(&self, chance: f64) -> Option<f64> {
        let student = StudentsT::new(0.0, 1.0, self.degrees_of_freedom).ok()?;
        Some(student.inverse_cdf(1.0 - chance / 2.0) * self.variance.sqrt())
    }
}

fn weighted_mean(values: &[(f64, f64)]) -> f64 {
    let total: f64 = values.iter().map(|(value, weight)| value * weight).sum();
    total / values.iter().map(|(_, weight)| weight).sum::<f64>()
}
