//! The figures that can be read from a measurement. Lower is better in all of them.

use irweigh_subject::{Group, Measurement, Timing};

use super::{Estimate, Verdict};
use crate::table::Mark;
use crate::{Cell, SubjectResult, units};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Metric<'a> {
    BytesPerValue,
    HeapPerInstruction,
    Requested,
    Heap,
    Peak,
    Allocations,
    Time(&'a str),
    /// Allocations in one operation of a workload.
    AllocationsIn(&'a str),
}

/// Sums as a float, so that no figure in a file can overflow.
pub(crate) fn total(figures: impl Iterator<Item = u64>) -> f64 {
    figures.fold(0.0, |sum, figure| sum + figure as f64)
}

impl<'a> Metric<'a> {
    /// What every kind of subject can report, LLVM included.
    pub(crate) const SHARED: [Self; 9] = [
        Self::Heap,
        Self::Peak,
        Self::Allocations,
        Self::Time("load"),
        Self::Time("lookup"),
        Self::Time("walk"),
        Self::Time("clone"),
        Self::Time("replace-uses"),
        Self::Time("drop"),
    ];

    pub(crate) fn name(self) -> &'a str {
        match self {
            Self::BytesPerValue => "bytes /value",
            Self::HeapPerInstruction => "heap /instr",
            Self::Requested => "requested",
            Self::Heap => "heap",
            Self::Peak => "peak",
            Self::Allocations => "allocations",
            Self::Time(workload) | Self::AllocationsIn(workload) => workload,
        }
    }

    /// Whether a workload is shown as the time of a whole run, and not of one operation.
    pub(crate) fn is_whole_run(workload: &str) -> bool {
        matches!(workload, "load" | "drop" | "mergefunc" | "devirt")
    }

    pub(crate) fn timing<'m>(measurement: &'m Measurement, workload: &str) -> Option<&'m Timing> {
        measurement.timings.iter().find(|timing| timing.workload == workload)
    }

    pub(crate) fn of(self, measurement: &Measurement) -> Option<Estimate> {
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
            Self::Peak => measurement.peak_bytes as f64,
            Self::Allocations => measurement.allocations as f64,
            Self::AllocationsIn(workload) => {
                let timing = Self::timing(measurement, workload)?;
                per(timing.allocations? as f64, timing.operations)?
            }
            Self::Time(workload) => return Self::time(measurement, workload),
        };
        Some(Estimate::exact(exact))
    }

    fn time(measurement: &Measurement, workload: &str) -> Option<Estimate> {
        match Self::timing(measurement, workload) {
            Some(timing) if Self::is_whole_run(workload) => Estimate::of(&timing.samples_ns, 1),
            Some(timing) => Estimate::of(&timing.samples_ns, timing.operations),
            None if workload == "load" && measurement.load_ms > 0.0 => {
                Estimate::of(&[measurement.load_ms * 1e6], 1)
            }
            None => None,
        }
    }

    pub(crate) fn under(self, subject: &SubjectResult, allocator: &str) -> Option<Estimate> {
        self.of(subject.under(allocator)?)
    }

    pub(crate) fn show(self, value: f64) -> String {
        match self {
            Self::BytesPerValue | Self::HeapPerInstruction => format!("{value:.1}"),
            Self::AllocationsIn(_) => units::number(value),
            Self::Requested | Self::Heap | Self::Peak => units::bytes(value),
            Self::Allocations => units::count(value as u64),
            Self::Time(_) => units::duration(value),
        }
    }

    pub(crate) fn cell(self, estimate: Estimate) -> Cell {
        let cell = Cell::figure(estimate.median, self.show(estimate.median));
        match estimate.spread() {
            // No time is below zero, so an interval this wide is all on the slow side.
            Some(spread @ 1.0..) => cell.with_detail(&format!("+{:.0}%", spread * 100.0)),
            Some(spread) => cell.with_detail(&format!("±{:.0}%", spread * 100.0)),
            None => cell,
        }
    }

    /// Cells for rivals, with the lowest marked, and those that cannot be told from it.
    pub(crate) fn contest(self, rivals: &[Option<Estimate>]) -> Vec<Cell> {
        let entered = || rivals.iter().flatten().copied();
        let best = entered().min_by(|a, b| a.median.total_cmp(&b.median));
        let best = best.filter(|best| entered().any(|rival| rival.median != best.median));
        let cell = |rival: Estimate| {
            self.cell(rival).marked(match best {
                Some(best) if rival.median == best.median => Mark::Best,
                Some(best) if rival.against(best) == Verdict::Unclear => Mark::Unclear,
                _ => Mark::None,
            })
        };
        rivals.iter().map(|rival| rival.map(cell).unwrap_or_default()).collect()
    }
}
