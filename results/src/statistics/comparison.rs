//! How one figure stands to another: the one rule behind every verdict.
//!
//! Times of one series are compared generation by generation, so whatever slowed both sides
//! cancels. The ratio is a trimmed mean of those ratios' logarithms, with Student's interval.

use super::estimate::{Estimate, Samples};
use super::mean::Mean;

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
/// A generation of least times counts half when it is this much slower than the quiet ones.
const DISTURBANCE_AT_HALF_WEIGHT: f64 = 0.03;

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
    let pairs = || a.each().zip(b.each());
    let logs = pairs().map(|(a, b)| (a / b).ln());
    if !a.are_least_times() {
        return Mean::trimmed(logs);
    }
    let levels: Vec<f64> = pairs().map(|(a, b)| (a * b).sqrt().ln()).collect();
    Mean::weighted(logs.zip(weights_by_quiet(&levels)?))
}

/// A least time is an undisturbed core's only if its generation had quiet moments. One that had
/// none is slower on both sides, and its ratio is noisier and of another state of the machine. The
/// weights depend on the two sides alike, and so favour neither.
fn weights_by_quiet(levels: &[f64]) -> Option<Vec<f64>> {
    let mut sorted = levels.to_vec();
    sorted.sort_by(f64::total_cmp);
    let quiet = sorted.get(sorted.len() / 4)?;
    let weight = |level: &f64| {
        let disturbance = (level - quiet).max(0.0) / DISTURBANCE_AT_HALF_WEIGHT;
        1.0 / (1.0 + disturbance.powi(2))
    };
    Some(levels.iter().map(weight).collect())
}

/// Welch's comparison, with the drift added.
fn apart(a: Samples, b: Samples) -> Option<Mean> {
    /// The drift is a guess, and is not trusted further than this many samples would be.
    const MOST_DEGREES_OF_FREEDOM: f64 = 30.0;
    let a = Mean::trimmed(a.each().map(f64::ln))?;
    let b = Mean::trimmed(b.each().map(f64::ln))?;
    let variance = a.variance + b.variance + DRIFT.powi(2);
    let doubt = |side: &Mean| side.variance.powi(2) / side.degrees_of_freedom;
    let runs = a.runs.min(b.runs);
    let degrees_of_freedom = match runs {
        1 => 0.0,
        _ => (variance.powi(2) / (doubt(&a) + doubt(&b))).min(MOST_DEGREES_OF_FREEDOM),
    };
    Some(Mean { mean: a.mean - b.mean, variance, degrees_of_freedom, runs })
}
