//! Which of a module's times are set against which: the baseline's, those that answer the
//! project's questions, and the control's.

use irweigh_subject::{Measurement, Timing};

use super::{Benchmark, Comparison, Metric, distinct};
use crate::{Module, Origin, SYSTEM, SubjectResult, TimeRatio};

/// Two timings of one benchmark.
pub struct Pairing<'a> {
    names: [&'a str; 2],
    timings: [&'a Timing; 2],
    pub comparison: Comparison,
}

impl Pairing<'_> {
    pub fn benchmark(&self) -> Benchmark<'_> {
        Benchmark::of(self.timings[0])
    }

    fn stored(&self, phrase: fn(Comparison) -> String) -> TimeRatio {
        let (low, high) = self.comparison.interval().unzip();
        TimeRatio {
            workload: self.benchmark().workload.to_owned(),
            cache: self.benchmark().cache,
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
    /// Works out [`Self::ratios`] and the control's from the samples. `phrase` words each verdict.
    pub fn set_ratios(&mut self, baseline: Option<&str>, phrase: fn(Comparison) -> String) {
        let stored = |pairings: Vec<Pairing>| pairings.iter().map(|it| it.stored(phrase)).collect();
        self.ratios = stored(self.stored_pairings(baseline));
        let of_control = stored(self.control_pairings());
        if let Some(control) = &mut self.control {
            control.ratios = of_control;
        }
    }

    /// Each subject against the baseline. Unless one was chosen, also the pairs of the questions.
    fn stored_pairings(&self, baseline: Option<&str>) -> Vec<Pairing<'_>> {
        let Some(base) = self.timed_baseline(baseline) else { return Vec::new() };
        let mut pairings = self.pairings_with(base);
        let questions = if baseline.is_none() { self.questions() } else { Vec::new() };
        for question in questions {
            let Some(against) = self.subject(question.against) else { continue };
            for pairing in self.pairings_with(against) {
                let [subject, _] = pairing.names;
                let is_known = pairings.iter().any(|known| {
                    known.names == pairing.names && known.benchmark() == pairing.benchmark()
                });
                if question.subjects.contains(&subject) && !is_known {
                    pairings.push(pairing);
                }
            }
        }
        pairings
    }

    /// The largest half-width among a workload's ratios that more generations would narrow, as a
    /// fraction. A benchmark that the baseline lacks is set against the first subject that has it.
    pub fn widest_interval(&self, workload: &str, baseline: Option<&str>) -> f64 {
        let mut pairings = self.stored_pairings(baseline);
        pairings.extend(self.control_pairings());
        for benchmark in self.benchmarks().into_iter().filter(|it| it.workload == workload) {
            let has_it = |subject: &&SubjectResult| {
                subject.timed().is_some_and(|timed| Metric::Time(benchmark).of(timed).is_some())
            };
            let base = self.timed_baseline(baseline).into_iter().chain(&self.subjects).find(has_it);
            let with_base = base.map(|base| self.pairings_with(base)).unwrap_or_default();
            pairings.extend(with_base.into_iter().filter(|it| it.benchmark() == benchmark));
        }
        let alike = pairings.iter().filter(|pairing| {
            let [ours, theirs] = pairing.timings;
            ours.workload == workload && ours.paired == theirs.paired
        });
        alike.map(|pairing| pairing.comparison.half_width().unwrap_or(1.0)).fold(0.0, f64::max)
    }

    /// How many pairs of times can be compared, which every verdict allows for. All pairs count,
    /// since tables test against the lowest time, and any of them may turn out to be that.
    pub fn comparisons(&self) -> usize {
        let pairs = |benchmark| {
            let times = self.timings().filter(|timing| Benchmark::of(timing) == benchmark).count();
            times * (times - 1) / 2
        };
        let of_control = self.control.as_ref().map_or(0, |control| control.timings.len());
        self.benchmarks().into_iter().map(pairs).sum::<usize>() + of_control
    }

    fn timings(&self) -> impl Iterator<Item = &Timing> {
        let measurements = self.subjects.iter().flat_map(|subject| &subject.measurements);
        measurements.flat_map(|measurement| &measurement.timings)
    }

    fn benchmarks(&self) -> Vec<Benchmark<'_>> {
        distinct(self.timings().map(Benchmark::of))
    }

    /// The copy against its subject, in each benchmark.
    pub fn control_pairings(&self) -> Vec<Pairing<'_>> {
        let Some(control) = &self.control else { return Vec::new() };
        let Some(subject) = self.subject(&control.subject) else { return Vec::new() };
        self.pairings(&control.subject, &control.timings, subject)
    }

    /// Without an `asked` one that has times, it is the newest LLVM or else the first subject.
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
        let comparisons = self.comparisons();
        let pairing = |ours: &'a Timing| {
            let theirs = Benchmark::of(ours).timing(base.timed()?)?;
            let [a, b] = [ours, theirs].map(Metric::time_of);
            let comparison = Comparison::of(a?, b?, comparisons)?;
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
