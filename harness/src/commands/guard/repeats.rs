//! Weighing more than once, since another program's figures need not repeat.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::Result;
use irweigh_reports::guard::number;
use irweigh_results::guard::{Figures, FiguresDiff, GATES, Gate, Judgement, Tolerance};

/// However long they take, this many runs are made before a figure is trusted.
const FEWEST_RUNS: usize = 3;
/// A figure that is off in one run of ten shows in this many, 98 times in 100.
const MOST_RUNS: usize = 40;
const TIME_TO_BLESS: Duration = Duration::from_secs(5);
const TIME_TO_CHECK: Duration = Duration::from_secs(30);
/// A larger change that three runs agree on is not chance.
const CHANCE_PERCENT: f64 = 1.0;

/// One contender's figures for one module, from each run.
pub(super) struct Runs(Vec<Figures>);

impl Runs {
    pub(super) fn exactly(count: usize, weigh: impl FnMut() -> Result<Figures>) -> Result<Self> {
        Self::until(weigh, |runs| runs.0.len() >= count)
    }

    /// Enough runs to find out whether the figures repeat.
    pub(super) fn to_bless(weigh: impl FnMut() -> Result<Figures>) -> Result<Self> {
        let start = Instant::now();
        Self::until(weigh, |runs| runs.are_spent(start, TIME_TO_BLESS))
    }

    /// One run if it agrees with the baseline. Otherwise enough to tell a change from chance.
    pub(super) fn to_check(
        old: &Figures,
        tolerance: &Tolerance,
        weigh: impl FnMut() -> Result<Figures>,
    ) -> Result<Self> {
        let start = Instant::now();
        Self::until(weigh, |runs| {
            let nearest = runs.nearest(old, tolerance);
            let is_settled = runs.0.len() >= FEWEST_RUNS
                && GATES.iter().all(|gate| runs.spreads(gate).is_empty())
                && !may_be_chance(old, nearest);
            judgement(old, nearest, tolerance) >= Judgement::Note
                || nearest.has_other_input_than(old)
                || is_settled
                || runs.are_spent(start, TIME_TO_CHECK)
        })
    }

    fn until(
        mut weigh: impl FnMut() -> Result<Figures>,
        is_enough: impl Fn(&Self) -> bool,
    ) -> Result<Self> {
        let mut runs = Self(vec![weigh()?]);
        while !is_enough(&runs) {
            runs.0.push(weigh()?);
        }
        Ok(runs)
    }

    fn are_spent(&self, start: Instant, time: Duration) -> bool {
        self.0.len() >= MOST_RUNS || (self.0.len() >= FEWEST_RUNS && start.elapsed() > time)
    }

    /// The run to bless: the one in the middle.
    pub(super) fn median(&self) -> &Figures {
        let mut runs: Vec<_> = self.0.iter().collect();
        runs.sort_by_key(|run| {
            let of_program = (run.program_peak_bytes, run.program_heap_bytes);
            (run.heap_bytes, run.allocations, run.peak_bytes, of_program)
        });
        runs[runs.len() / 2]
    }

    /// The run to judge: a change counts only if every run shows it.
    pub(super) fn nearest(&self, old: &Figures, tolerance: &Tolerance) -> &Figures {
        let mildest = self.0.iter().max_by_key(|run| judgement(old, run, tolerance));
        mildest.expect("there is at least one run")
    }

    /// A gate's figures that differ between runs, each with its least and its most.
    fn spreads(&self, gate: &Gate) -> BTreeMap<String, (f64, f64)> {
        let mut spreads = BTreeMap::new();
        for (name, figure) in self.0.iter().flat_map(gate.figures) {
            let (least, most) = spreads.entry(name).or_insert((figure, figure));
            *least = figure.min(*least);
            *most = figure.max(*most);
        }
        spreads.retain(|_, (least, most)| least < most);
        spreads
    }

    /// What varies by more than its tolerance, and what to do about it.
    pub(super) fn advice(&self, tolerance: &Tolerance) -> Option<String> {
        let mut ranges = Vec::new();
        let mut widest_by_key = Vec::<(&str, f64)>::new();
        for gate in &GATES {
            for (name, (least, most)) in self.spreads(gate) {
                let percent = (most - least) / least.max(1.0) * 100.0;
                if percent > gate.tolerated_percent(tolerance, &self.0[0], least) {
                    ranges.push(format!("{name} {} to {}", number(least), number(most)));
                    match widest_by_key.last_mut().filter(|(key, _)| *key == gate.key) {
                        Some((_, widest)) => *widest = widest.max(percent),
                        None => widest_by_key.push((gate.key, percent)),
                    }
                }
            }
        }
        // Twice what was seen, in steps of a hundredth.
        let setting =
            |(key, widest): (&str, f64)| format!("{key} = {}", (widest * 200.0).ceil() / 100.0);
        let settings: Vec<String> = widest_by_key.into_iter().map(setting).collect();
        (!ranges.is_empty()).then(|| {
            format!(
                "the figures do not repeat: {} in {} runs. The usual causes are a randomly seeded \
                 hash map, threads, and a sandbox that keeps addresses random. Remove the cause, \
                 or set {} under [tolerance] in the config file.",
                ranges.join(", "),
                self.0.len(),
                settings.join(" and "),
            )
        })
    }
}

/// No change at all counts as tolerated.
fn judgement(old: &Figures, new: &Figures, tolerance: &Tolerance) -> Judgement {
    FiguresDiff::new([old, new], tolerance).map_or(Judgement::Tolerated, |diff| diff.judgement)
}

fn may_be_chance(old: &Figures, new: &Figures) -> bool {
    let diffs = GATES.iter().flat_map(|gate| gate.diffs([old, new], &Tolerance::default()));
    let mut on_both_sides = diffs.filter_map(|diff| diff.sides[0].zip(diff.sides[1]));
    on_both_sides.all(|(old, new)| (new - old).abs() <= old * CHANCE_PERCENT / 100.0)
}
