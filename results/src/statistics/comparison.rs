//! How one figure stands to another: the one rule behind every verdict.
//!
//! Times of one series are compared generation by generation, so whatever slowed both sides
//! cancels. The ratio is a trimmed mean of those ratios' logarithms, with Student's interval.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::estimate::{Estimate, Samples};

/// Fewer samples say too little about their own spread.
pub const MIN_RUNS: usize = 4;
const CONFIDENCE: f64 = 0.95;
/// The chance that any comparison on a module is called clear although nothing differs.
const FALSE_ALARMS: f64 = 0.01;
/// Where code happens to lie in a binary moves times by about this much, however often they repeat.
const SMALLEST_EFFECT: f64 = 0.01;
/// An interval within this of 1 shows that two times are the same.
const SAME_WITHIN: f64 = 0.02;
/// Times that were not taken together also differ by the machine's state, which their own spread
/// does not show. This is taken as its standard deviation.
const DRIFT: f64 = 0.05;
/// If every sample of one side is this many times every sample of the other, the difference is
/// clear whatever their spread.
const WIDE_GAP: f64 = 2.0;

/// How one figure stands to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Lower,
    Higher,
    /// Of counts.
    Equal,
    /// Of times: any difference is small.
    Same,
    /// Every sample of one lies above every sample of the other, but chance is not ruled out.
    Disjoint,
    /// The interval is too wide to say.
    Unresolved,
}

impl Verdict {
    pub fn is_clear(self) -> bool {
        matches!(self, Self::Lower | Self::Higher)
    }
}

/// One figure divided by another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Comparison {
    pub ratio: f64,
    /// How far the 95% interval reaches on either side, as a logarithm. A count has none, and
    /// neither has a single run.
    pub reach: Option<f64>,
    pub verdict: Verdict,
}

impl Comparison {
    /// `comparisons` is how many are made beside this one. The more, the more a difference must
    /// stand out.
    pub fn of(ours: Estimate, theirs: Estimate, comparisons: usize) -> Option<Self> {
        let (Some(a), Some(b)) = (ours.samples, theirs.samples) else {
            let verdict = match ours.median.total_cmp(&theirs.median) {
                std::cmp::Ordering::Less => Verdict::Lower,
                std::cmp::Ordering::Equal => Verdict::Equal,
                std::cmp::Ordering::Greater => Verdict::Higher,
            };
            let ratio = ours.median / theirs.median;
            return (theirs.median > 0.0).then_some(Self { ratio, reach: None, verdict });
        };
        let difference = if a.are_taken_with(b) { together(a, b) } else { apart(a, b) }?;
        let reach = difference.reach(1.0 - CONFIDENCE);
        let cautious_reach = difference.reach(FALSE_ALARMS / comparisons.max(1) as f64);
        let size = difference.mean.abs();
        let gap = gap(a, b).filter(|gap| gap.signum() == difference.mean.signum());
        let is_wide = gap.is_some_and(|gap| gap.abs() >= WIDE_GAP.ln());
        let stands_out = is_wide || cautious_reach.is_some_and(|cautious| size > cautious);
        // Two samples a side lie apart by chance one time in three.
        let is_disjoint = gap.is_some() && difference.runs >= if is_wide { 2 } else { 3 };
        let is_narrow = reach.is_some_and(|reach| size + reach <= SAME_WITHIN.ln_1p());
        let is_enough = difference.runs >= MIN_RUNS;
        let verdict = if is_enough && stands_out && size >= SMALLEST_EFFECT {
            if difference.mean < 0.0 { Verdict::Lower } else { Verdict::Higher }
        } else if is_enough && is_narrow {
            Verdict::Same
        } else if is_disjoint {
            Verdict::Disjoint
        } else {
            Verdict::Unresolved
        };
        Some(Self { ratio: difference.mean.exp(), reach, verdict })
    }

    pub fn interval(self) -> Option<(f64, f64)> {
        self.reach.map(|reach| (self.ratio / reach.exp(), self.ratio * reach.exp()))
    }

    /// Half of the interval's width, as a fraction of the ratio.
    pub fn half_width(self) -> Option<f64> {
        self.reach.map(f64::sinh)
    }
}

/// A mean of logarithms, and how well it is known.
struct Mean {
    mean: f64,
    /// Of the mean.
    variance: f64,
    degrees_of_freedom: f64,
    runs: usize,
}

impl Mean {
    /// Leaves out a sixth at each end, once there are enough. The variance is Tukey and
    /// McLaughlin's, from the samples with those replaced by the nearest that stay.
    fn trimmed(mut logs: Vec<f64>) -> Option<Self> {
        logs.retain(|log| log.is_finite());
        logs.sort_by(f64::total_cmp);
        let runs = logs.len();
        let cut = if runs < 8 { 0 } else { runs / 6 };
        let kept = &logs[cut..runs - cut];
        let (least, most) = (*kept.first()?, *kept.last()?);
        let count = kept.len() as f64;

        let clamped = || logs.iter().map(|log| log.clamp(least, most));
        let centre = clamped().sum::<f64>() / runs as f64;
        let squares: f64 = clamped().map(|log| (log - centre).powi(2)).sum();
        Some(Self {
            mean: kept.iter().sum::<f64>() / count,
            variance: squares / (count * (count - 1.0)),
            degrees_of_freedom: count - 1.0,
            runs,
        })
    }

    /// How far from the mean the truth lies, but for this chance.
    fn reach(&self, chance: f64) -> Option<f64> {
        let student = StudentsT::new(0.0, 1.0, self.degrees_of_freedom).ok()?;
        Some(student.inverse_cdf(1.0 - chance / 2.0) * self.variance.sqrt())
    }
}

/// The logarithm of the ratio of the nearest samples, if the two sides do not overlap.
fn gap(a: Samples, b: Samples) -> Option<f64> {
    let least = |side: Samples| side.each().fold(f64::INFINITY, f64::min);
    let most = |side: Samples| side.each().fold(0.0, f64::max);
    if least(a) > most(b) {
        Some((least(a) / most(b)).ln())
    } else if most(a) < least(b) {
        Some((most(a) / least(b)).ln())
    } else {
        None
    }
}

fn together(a: Samples, b: Samples) -> Option<Mean> {
    Mean::trimmed(a.each().zip(b.each()).map(|(a, b)| (a / b).ln()).collect())
}

/// Welch's comparison, with the drift added.
fn apart(a: Samples, b: Samples) -> Option<Mean> {
    /// The drift is a guess, and is not trusted further than this many samples would be.
    const MOST_DEGREES_OF_FREEDOM: f64 = 30.0;
    let a = Mean::trimmed(a.each().map(f64::ln).collect())?;
    let b = Mean::trimmed(b.each().map(f64::ln).collect())?;
    let variance = a.variance + b.variance + DRIFT.powi(2);
    let doubt = |side: &Mean| side.variance.powi(2) / side.degrees_of_freedom;
    let runs = a.runs.min(b.runs);
    let degrees_of_freedom = match runs {
        1 => 0.0,
        _ => (variance.powi(2) / (doubt(&a) + doubt(&b))).min(MOST_DEGREES_OF_FREEDOM),
    };
    Some(Mean { mean: a.mean - b.mean, variance, degrees_of_freedom, runs })
}
