//! One subject relative to another, over one module or many.

use super::{Metric, Verdict};
use crate::table::Mark;
use crate::{Cell, Module, units};

/// A subject's figure divided by a baseline's, on the modules that both held.
#[derive(Clone, Debug)]
pub(crate) struct Ratio {
    /// The geometric mean.
    pub(crate) mean: f64,
    pub(crate) least: f64,
    pub(crate) most: f64,
    verdicts: Vec<Verdict>,
}

impl Ratio {
    pub(crate) fn across(
        modules: &[Module],
        metric: Metric,
        allocator: &str,
        subject: &str,
        baseline: &str,
    ) -> Option<Self> {
        let compare = |module: &Module| {
            let figure = |name| metric.under(module.subject(name)?, allocator);
            let (ours, theirs) = (figure(subject)?, figure(baseline)?);
            (theirs.median > 0.0).then(|| (ours.median / theirs.median, ours.against(theirs)))
        };
        let (ratios, verdicts): (Vec<f64>, Vec<_>) = modules.iter().filter_map(compare).unzip();
        Some(Self {
            least: ratios.iter().copied().reduce(f64::min)?,
            most: ratios.iter().copied().reduce(f64::max)?,
            mean: (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp(),
            verdicts,
        })
    }

    pub(crate) fn modules(&self) -> usize {
        self.verdicts.len()
    }

    pub(crate) fn modules_where(&self, verdict: Verdict) -> usize {
        self.verdicts.iter().filter(|&&other| other == verdict).count()
    }

    /// A direction is clear when most modules show it clearly and none shows the opposite.
    pub(crate) fn verdict(&self) -> Verdict {
        match (self.modules_where(Verdict::Lower), self.modules_where(Verdict::Higher)) {
            (lower, 0) if 2 * lower > self.modules() => Verdict::Lower,
            (0, higher) if 2 * higher > self.modules() => Verdict::Higher,
            _ if self.modules_where(Verdict::Equal) == self.modules() => Verdict::Equal,
            _ => Verdict::Unclear,
        }
    }

    /// Says so when the mean covers fewer than `modules` modules.
    pub(crate) fn cell(&self, modules: usize) -> Cell {
        let mark = if self.verdict() == Verdict::Unclear { Mark::Unclear } else { Mark::None };
        let cell = Cell::figure(self.mean, times(self.mean)).marked(mark);
        match self.modules() {
            covered if covered < modules => cell.with_detail(&format!("({covered}/{modules})")),
            _ => cell,
        }
    }
}

/// A ratio as text: `0.24×`.
pub(crate) fn times(ratio: f64) -> String {
    format!("{}×", units::number(ratio))
}
