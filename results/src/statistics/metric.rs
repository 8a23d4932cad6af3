//! The figures that can be read from a measurement. Lower is better in all of them.

use irweigh_subject::{Group, Measurement, Timing};

use super::benchmark::Benchmark;
use super::comparison::Comparison;
use super::estimate::{Estimate, Samples};
use crate::SubjectResult;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric<'a> {
    BytesPerValue,
    HeapPerInstruction,
    Requested,
    Heap,
    /// The heap after the workload `churn`.
    Edited,
    /// The same once it has been compacted.
    Compacted,
    Peak,
    Allocations,
    Time(Benchmark<'a>),
    /// Allocations in one operation of a workload.
    AllocationsIn(&'a str),
}

/// Sums as a float, so that no figure in a file can overflow.
pub fn total(figures: impl Iterator<Item = u64>) -> f64 {
    figures.fold(0.0, |sum, figure| sum + figure as f64)
}

impl<'a> Metric<'a> {
    /// What every kind of subject can report, LLVM included.
    pub const SHARED: [Self; 13] = [
        Self::Heap,
        Self::Peak,
        Self::Allocations,
        Self::Time(Benchmark::LOAD),
        Self::Time(Benchmark::hot("lookup")),
        Self::Time(Benchmark::cold("lookup")),
        Self::Time(Benchmark::whole("lookup")),
        Self::Time(Benchmark::hot("walk")),
        Self::Time(Benchmark::cold("walk")),
        Self::Time(Benchmark::whole("walk")),
        Self::Time(Benchmark::whole("clone")),
        Self::Time(Benchmark::whole("replace-uses")),
        Self::Time(Benchmark::whole("drop")),
    ];

    /// Those whose sum over modules means something.
    pub const SUMMED: [Self; 5] =
        [Self::Heap, Self::Edited, Self::Compacted, Self::Requested, Self::Allocations];

    pub fn name(self) -> String {
        let name = match self {
            Self::BytesPerValue => "bytes per value",
            Self::HeapPerInstruction => "heap per instruction",
            Self::Requested => "requested",
            Self::Heap => "heap",
            Self::Edited => "heap after edits",
            Self::Compacted => "heap compacted",
            Self::Peak => "peak",
            Self::Allocations => "allocations",
            Self::AllocationsIn(workload) => workload,
            Self::Time(benchmark) => return benchmark.to_string(),
        };
        name.to_owned()
    }

    /// Any timing of the workload, for the counts that all of them share.
    fn timing<'m>(measurement: &'m Measurement, workload: &str) -> Option<&'m Timing> {
        measurement.timings.iter().find(|timing| timing.workload == workload)
    }

    pub fn of(self, measurement: &Measurement) -> Option<Estimate<'_>> {
        let per = |amount: f64, count: u64| (count > 0).then(|| amount / count as f64);
        let exact = match self {
            Self::BytesPerValue => {
                let rows = measurement.ledger.iter();
                let rows = rows.filter(|row| matches!(row.group, Group::Values | Group::Uses));
                per(total(rows.map(|row| row.bytes)), measurement.values).filter(|&n| n > 0.0)?
            }
            Self::HeapPerInstruction => {
                per(measurement.live_bytes as f64, measurement.instructions)?
            }
            Self::Requested => measurement.requested_bytes as f64,
            Self::Heap => measurement.live_bytes as f64,
            Self::Edited => {
                let after_churn = || Self::timing(measurement, "churn")?.live_bytes_after;
                measurement.edited_bytes.or_else(after_churn)? as f64
            }
            Self::Compacted => measurement.compacted_bytes? as f64,
            Self::Peak => measurement.peak_bytes as f64,
            Self::Allocations => measurement.allocations as f64,
            Self::AllocationsIn(workload) => {
                let timing = Self::timing(measurement, workload)?;
                per(timing.allocations? as f64, timing.operations)?
            }
            Self::Time(benchmark) => return Self::time(measurement, benchmark),
        };
        Some(Estimate::exact(exact))
    }

    fn time<'m>(measurement: &'m Measurement, benchmark: Benchmark) -> Option<Estimate<'m>> {
        match benchmark.timing(measurement) {
            Some(timing) => Self::time_of(timing),
            None if benchmark == Benchmark::LOAD && measurement.load_ms > 0.0 => {
                Estimate::of(Samples::alone(std::slice::from_ref(&measurement.load_ms), 1e-6))
            }
            None => None,
        }
    }

    pub fn time_of(timing: &Timing) -> Option<Estimate<'_>> {
        let is_whole = Benchmark::of(timing).is_shown_whole();
        Estimate::of(Samples::of(timing, if is_whole { 1 } else { timing.operations }))
    }

    pub fn under<'s>(self, subject: &'s SubjectResult, allocator: &str) -> Option<Estimate<'s>> {
        self.of(subject.under(allocator)?)
    }
}

/// Times are ranked by their paired ratios, which two medians can contradict.
pub fn lowest<'a>(rivals: &[Estimate<'a>]) -> Option<Estimate<'a>> {
    rivals.iter().copied().reduce(|best, rival| match Comparison::of(rival, best, 1) {
        Some(against) if against.ratio < 1.0 => rival,
        None if rival.median < best.median => rival,
        _ => best,
    })
}
