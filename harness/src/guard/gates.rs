//! The figures of a module that the guard gates on.

use std::collections::BTreeMap;

use irweigh_reports::units::{count, percent_change};

use super::baseline::Figures;
use super::config::{Limit, Tolerance};
use super::findings::{Verdict, pairs};

/// A whole program also holds its arguments, paths and perhaps its environment, which differ
/// between machines. By default its figures may move by the larger of these.
const PROGRAM_PERCENT: f64 = 1.0;
const PROGRAM_BYTES: f64 = 64_000.0;

/// Figures by what a message calls them.
type Named = BTreeMap<String, f64>;

pub(super) struct Gate {
    /// As the config file spells it.
    pub(super) key: &'static str,
    /// A module may have none, or one for each workload.
    pub(super) figures: fn(&Figures) -> Named,
    /// None for a figure of a whole program, unless the config file sets one.
    pub(super) tolerance: fn(&Tolerance) -> Option<f64>,
    pub(super) limit: fn(&Limit) -> Option<f64>,
}

pub(super) const GATES: [Gate; 7] = [
    Gate {
        key: "bytes_per_value",
        figures: |all| one("bytes per value", all.bytes_per_value),
        tolerance: |tolerance| Some(tolerance.bytes_per_value),
        limit: |limit| limit.bytes_per_value,
    },
    Gate {
        key: "heap_bytes",
        figures: |all| one_count("heap bytes", Some(all.heap_bytes)),
        tolerance: |tolerance| Some(tolerance.heap_bytes),
        limit: |limit| limit.heap_bytes,
    },
    Gate {
        key: "allocations",
        figures: |all| one_count("allocations", Some(all.allocations)),
        tolerance: |tolerance| Some(tolerance.allocations),
        limit: |limit| limit.allocations,
    },
    Gate {
        key: "program_heap_bytes",
        figures: |all| one_count("the whole program's heap", all.program_heap_bytes),
        tolerance: |tolerance| tolerance.program_heap_bytes,
        limit: |limit| limit.program_heap_bytes,
    },
    Gate {
        key: "program_peak_bytes",
        figures: |all| one_count("the whole program's peak", all.program_peak_bytes),
        tolerance: |tolerance| tolerance.program_peak_bytes,
        limit: |limit| limit.program_peak_bytes,
    },
    Gate {
        key: "peak_bytes",
        figures: |all| one_count("peak bytes", all.peak_bytes),
        tolerance: |tolerance| Some(tolerance.peak_bytes),
        limit: |limit| limit.peak_bytes,
    },
    Gate {
        key: "instructions",
        figures: |all| {
            let each = all.instructions.iter();
            each.map(|(name, &count)| (format!("instructions in {name}"), count as f64)).collect()
        },
        tolerance: |tolerance| Some(tolerance.instructions),
        limit: |_| None,
    },
];

fn one(name: &str, figure: Option<f64>) -> Named {
    figure.map(|figure| (name.to_owned(), figure)).into_iter().collect()
}

fn one_count(name: &str, figure: Option<u64>) -> Named {
    one(name, figure.map(|figure| figure as f64))
}

impl Gate {
    /// For each of its figures that changed, the verdict and the change in words.
    pub(super) fn changes(
        &self,
        old: &Figures,
        new: &Figures,
        tolerance: &Tolerance,
    ) -> Vec<(Verdict, String)> {
        let is_default_for_program = (self.tolerance)(tolerance).is_none();
        let [before, after] = [old, new].map(self.figures);
        let mut changes = Vec::new();
        for (name, before, after) in pairs(&before, &after) {
            let (verdict, text) = match (before, after) {
                _ if before == after => continue,
                (Some(&before), Some(&after)) => {
                    change(name, before, after, self.tolerated_percent(tolerance, before))
                }
                (None, _) if new.is_of_census() => {
                    (Verdict::Note, format!("the baseline lacks {name}"))
                }
                _ => (Verdict::Unmatched, format!("only one side has {name}")),
            };
            // Every other checkout would otherwise have a finding.
            let is_noise = is_default_for_program && verdict == Verdict::Tolerated;
            if !is_noise {
                changes.push((verdict, text));
            }
        }
        changes
    }

    /// By how much this figure of a module may differ from `value`.
    pub(super) fn tolerated_percent(&self, tolerance: &Tolerance, value: f64) -> f64 {
        let for_program = PROGRAM_PERCENT.max(100.0 * PROGRAM_BYTES / value);
        (self.tolerance)(tolerance).unwrap_or(for_program)
    }
}

fn change(name: &str, old: f64, new: f64, tolerated_percent: f64) -> (Verdict, String) {
    let text = format!("{name} {} → {}", number(old), number(new));
    if new == 0.0 {
        return (Verdict::Unmatched, format!("{text}, as if nothing was counted"));
    }
    let fraction = (new - old) / old;
    let verdict = match fraction * 100.0 {
        percent if percent.abs() <= tolerated_percent => Verdict::Tolerated,
        ..0.0 => Verdict::Better,
        _ => Verdict::Worse,
    };
    (verdict, format!("{text} ({})", percent_change(fraction)))
}

pub(super) fn number(number: f64) -> String {
    if number.fract() == 0.0 { count(number as u64) } else { number.to_string() }
}
