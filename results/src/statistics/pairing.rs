//! Which of a module's times are set against which: the baseline's, and the control's.

use irweigh_subject::{Measurement, Timing};

use super::{Comparison, Metric};
use crate::{Module, Origin, SYSTEM, SubjectResult, TimeRatio};

/// Two timings of one workload.
pub struct Pairing<'a> {
    names: [&'a str; 2],
    timings: [&'a Timing; 2],
    pub comparison: Comparison,
}

impl Pairing<'_> {
    pub fn workload(&self) -> &str {
        &self.timings[0].workload
    }

    fn stored(&self, phrase: fn(Comparison) -> String) -> TimeRatio {
        let (low, high) = self.comparison.interval().unzip();
        TimeRatio {
            workload: self.workload().to_owned(),
            subject: self.names[0].to_owned(),
            against: self.names[1].to_owned(),
            ratio: self.comparison.ratio,
            low,
            high,
            clear: self.comparison.verdict.is_clear(),
            paired: self.timings.iter().all(|timing| timing.paired),
            verdict: phrase(self.comparison),
        }
    }
}

impl SubjectResult {
    /// The measurement that has times.
    fn timed(&self) -> Option<&Measurement> {
        let has_times = |timing: &Timing| !timing.samples_ns.is_empty();
        self.measurements.iter().find(|measurement| measurement.timings.iter().any(has_times))
    }
}

impl Module {
    /// Works out [`Self::ratios`] and the control's from the samples. Without a `baseline` that
    /// has times, it is the newest LLVM or else the first subject. `phrase` words each verdict.
    pub fn set_ratios(&mut self, baseline: Option<&str>, phrase: fn(Comparison) -> String) {
        let stored = |pairings: Vec<Pairing>| pairings.iter().map(|it| it.stored(phrase)).collect();
        let against_baseline = self.timed_baseline(baseline).map(|base| self.pairings_with(base));
        self.ratios = stored(against_baseline.unwrap_or_default());
        let of_control = stored(self.control_pairings());
        if let Some(control) = &mut self.control {
            control.ratios = of_control;
        }
    }

    /// The largest half-width among a workload's ratios that more generations would narrow, as a
    /// fraction. A workload that the baseline lacks is set against the first subject that has it.
    pub fn widest_interval(&self, workload: &str, baseline: Option<&str>) -> f64 {
        let has_it = |subject: &&SubjectResult| {
            subject.timed().is_some_and(|timed| Metric::Time(workload).of(timed).is_some())
        };
        let base = self.timed_baseline(baseline).into_iter().chain(&self.subjects).find(has_it);
        let mut pairings = base.map(|base| self.pairings_with(base)).unwrap_or_default();
        pairings.extend(self.control_pairings());
        let alike = pairings.iter().filter(|pairing| {
            pairing.workload() == workload && pairing.timings[0].paired == pairing.timings[1].paired
        });
        alike.map(|pairing| pairing.comparison.half_width().unwrap_or(1.0)).fold(0.0, f64::max)
    }

    /// How many times can be compared with another, which every verdict allows for.
    pub fn timed_figures(&self) -> usize {
        let measurements = self.subjects.iter().flat_map(|subject| &subject.measurements);
        measurements.map(|measurement| measurement.timings.len()).sum()
    }

    /// The copy against its subject, in each workload.
    pub fn control_pairings(&self) -> Vec<Pairing<'_>> {
        let Some(control) = &self.control else { return Vec::new() };
        let Some(subject) = self.subject(&control.subject) else { return Vec::new() };
        self.pairings(&control.subject, &control.timings, subject)
    }

    fn timed_baseline(&self, asked: Option<&str>) -> Option<&SubjectResult> {
        let timed = || self.subjects.iter().filter(|subject| subject.timed().is_some());
        let first = timed().next()?;
        let llvm = newest_llvm(timed().map(|subject| (&*subject.name, &subject.origin)));
        let llvm = llvm.filter(|_| first.timed().is_some_and(|timed| timed.allocator == SYSTEM));
        let named = |name: Option<&str>| timed().find(|subject| Some(&*subject.name) == name);
        named(asked).or(named(llvm)).or(Some(first))
    }

    fn pairings_with<'a>(&'a self, base: &'a SubjectResult) -> Vec<Pairing<'a>> {
        let mut pairings = Vec::new();
        for subject in self.subjects.iter().filter(|subject| subject.name != base.name) {
            let Some((ours, theirs)) = subject.timed().zip(base.timed()) else { continue };
            // LLVM is compared under its own allocator alone.
            if ours.allocator == theirs.allocator || !(subject.is_llvm() || base.is_llvm()) {
                pairings.extend(self.pairings(&subject.name, &ours.timings, base));
            }
        }
        pairings
    }

    fn pairings<'a>(
        &self,
        name: &'a str,
        timings: &'a [Timing],
        base: &'a SubjectResult,
    ) -> Vec<Pairing<'a>> {
        let pairing = |ours: &'a Timing| {
            let theirs = Metric::timing(base.timed()?, &ours.workload)?;
            let [a, b] = [ours, theirs].map(Metric::time_of);
            let comparison = Comparison::of(a?, b?, self.timed_figures())?;
            Some(Pairing { names: [name, &base.name], timings: [ours, theirs], comparison })
        };
        timings.iter().filter_map(pairing).collect()
    }
}

/// Of two with one major version, the first.
pub fn newest_llvm<'a>(
    subjects: impl DoubleEndedIterator<Item = (&'a str, &'a Origin)>,
) -> Option<&'a str> {
    let builds = subjects.rev().filter_map(|(name, origin)| match origin {
        Origin::Llvm { version } => Some((name, version.split('.').next()?.parse::<u32>().ok())),
        _ => None,
    });
    builds.max_by_key(|&(_, major)| major).map(|(name, _)| name)
}
