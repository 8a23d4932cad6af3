//! One subject relative to another, over one module or many.

use super::{Comparison, Estimate, Metric, Verdict};
use crate::Module;

/// Up to so many modules are each shown in full. More are a project, which has totals.
pub const FEW_MODULES: usize = 12;

/// A subject's figure divided by a baseline's, on the modules that both held.
#[derive(Clone, Debug)]
pub struct Ratio {
    /// The geometric mean, or the ratio of the totals.
    pub mean: f64,
    pub is_of_totals: bool,
    pub least: f64,
    pub most: f64,
    each: Vec<Comparison>,
}

impl Ratio {
    pub fn across(
        modules: &[Module],
        metric: Metric,
        allocator: &str,
        subject: &str,
        baseline: &str,
    ) -> Option<Self> {
        let figures = |module| {
            let figure = |name| metric.under(Module::subject(module, name)?, allocator);
            Some([figure(subject)?, figure(baseline)?])
        };
        if Metric::SUMMED.contains(&metric) {
            let amounts = |module| Some(figures(module)?.map(|figure| figure.median));
            return Self::of_amounts(&modules.iter().map(amounts).collect::<Vec<_>>());
        }
        let compare = |module| {
            let [ours, theirs] = figures(module)?;
            Comparison::of(ours, theirs, module.comparisons())
        };
        Self::of(modules.iter().filter_map(compare).collect())
    }

    /// From the subject's and the baseline's count on each module, where both have one. In a
    /// project, a mean would give its many tiny modules the say, and disagree with its totals.
    pub fn of_amounts(modules: &[Option<[f64; 2]>]) -> Option<Self> {
        let amounts = || modules.iter().flatten();
        let compare = |&[ours, theirs]: &[f64; 2]| {
            Comparison::of(Estimate::exact(ours), Estimate::exact(theirs), 1)
        };
        let mut ratio = Self::of(amounts().filter_map(compare).collect())?;
        if modules.len() > FEW_MODULES {
            let [ours, theirs] = [0, 1].map(|side| amounts().map(|both| both[side]).sum::<f64>());
            ratio.mean = ours / theirs;
            ratio.is_of_totals = true;
        }
        Some(ratio)
    }

    /// From one comparison for each module.
    pub fn of(each: Vec<Comparison>) -> Option<Self> {
        let ratios = || each.iter().map(|comparison| comparison.ratio);
        Some(Self {
            least: ratios().reduce(f64::min)?,
            most: ratios().reduce(f64::max)?,
            mean: (ratios().map(f64::ln).sum::<f64>() / each.len() as f64).exp(),
            is_of_totals: false,
            each,
        })
    }

    pub fn modules(&self) -> usize {
        self.each.len()
    }

    fn modules_where(&self, verdict: Verdict) -> usize {
        self.each.iter().filter(|comparison| comparison.verdict == verdict).count()
    }

    /// A direction is clear when most modules show it clearly and none shows the opposite.
    pub fn verdict(&self) -> Verdict {
        let is_most = |modules: usize| 2 * modules > self.modules();
        match (self.modules_where(Verdict::Lower), self.modules_where(Verdict::Higher)) {
            (lower, 0) if is_most(lower) && self.mean < 1.0 => Verdict::Lower,
            (0, higher) if is_most(higher) && self.mean > 1.0 => Verdict::Higher,
            _ if self.modules_where(Verdict::Equal) == self.modules() => Verdict::Equal,
            _ if self.modules_where(Verdict::Same) == self.modules() => Verdict::Same,
            _ if self.is_disjoint_throughout() => Verdict::Disjoint,
            _ => Verdict::Unresolved,
        }
    }

    /// Whether the same side is ahead on every module, clearly or in every sample.
    fn is_disjoint_throughout(&self) -> bool {
        let is_apart =
            |each: &Comparison| each.verdict.is_clear() || each.verdict == Verdict::Disjoint;
        self.each.iter().all(is_apart) && (self.least > 1.0 || self.most < 1.0)
    }

    /// The mean with its interval, which is about these modules and no others.
    pub fn overall(&self) -> Comparison {
        let squares: Option<f64> = self.each.iter().map(|each| Some(each.reach?.powi(2))).sum();
        let reach = squares.map(|squares| squares.sqrt() / self.modules() as f64);
        Comparison { ratio: self.mean, reach, verdict: self.verdict() }
    }

    /// Whether it is clear on some modules, but not in one way on most.
    pub fn is_split(&self) -> bool {
        self.each.iter().any(|each| each.verdict.is_clear())
            && self.verdict() == Verdict::Unresolved
    }
}
