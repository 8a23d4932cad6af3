//! The figures of a module that the guard gates on, and how strictly.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::baseline::Figures;
use super::judgement::Judgement;
use crate::diff::{Matched, Matching};

/// A whole program also holds its arguments, paths and perhaps its environment, which differ
/// between machines. By default its figures may move by this share, or by so many if that is more.
const PROGRAM_PERCENT: f64 = 1.0;
const PROGRAM_BYTES: f64 = 64_000.0;
const PROGRAM_BLOCKS: f64 = 250.0;

/// By how many percent each figure may differ from the baseline, either way.
#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tolerance {
    pub bytes_per_value: f64,
    pub peak_bytes: f64,
    /// The defaults of these four depend on the figure.
    pub heap_bytes: Option<f64>,
    pub allocations: Option<f64>,
    pub program_heap_bytes: Option<f64>,
    pub program_peak_bytes: Option<f64>,
    pub instructions: f64,
}

impl Default for Tolerance {
    /// The C library's routines take a few instructions more or fewer by where a block lies.
    fn default() -> Self {
        Self {
            bytes_per_value: 0.0,
            peak_bytes: 0.0,
            heap_bytes: None,
            allocations: None,
            program_heap_bytes: None,
            program_peak_bytes: None,
            instructions: 0.5,
        }
    }
}

/// Ceilings that `--bless` does not lift. Without a subject or a module, they hold for all.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limit {
    pub subject: Option<String>,
    pub module: Option<String>,
    /// The largest size of each of these kinds.
    pub kinds: BTreeMap<String, u64>,
    pub bytes_per_value: Option<f64>,
    pub heap_bytes: Option<f64>,
    pub allocations: Option<f64>,
    pub peak_bytes: Option<f64>,
    pub program_heap_bytes: Option<f64>,
    pub program_peak_bytes: Option<f64>,
}

/// Figures by what a message calls them.
type Named = BTreeMap<String, f64>;

pub struct Gate {
    /// As the config file spells it.
    pub key: &'static str,
    /// A module may have none, or one for each workload.
    pub figures: fn(&Figures) -> Named,
    /// None if it depends on the figure, and the config file sets none.
    pub tolerance: fn(&Tolerance) -> Option<f64>,
    /// For a figure of a whole program, by how much it may always differ by default.
    leeway: fn(&Figures) -> Option<f64>,
    pub limit: fn(&Limit) -> Option<f64>,
}

pub const GATES: [Gate; 8] = [
    Gate {
        key: "bytes_per_value",
        figures: |all| one("bytes per value", all.bytes_per_value),
        tolerance: |tolerance| Some(tolerance.bytes_per_value),
        leeway: |_| None,
        limit: |limit| limit.bytes_per_value,
    },
    Gate {
        key: "heap_bytes",
        figures: |all| one_count("heap bytes", Some(all.heap_bytes)),
        tolerance: |tolerance| tolerance.heap_bytes,
        leeway: |all| all.is_of_whole_program.then_some(PROGRAM_BYTES),
        limit: |limit| limit.heap_bytes,
    },
    Gate {
        key: "heap_bytes",
        figures: |all| one_count("heap bytes without the arenas' free room", all.heap_in_use_bytes),
        tolerance: |tolerance| tolerance.heap_bytes,
        leeway: |all| all.is_of_whole_program.then_some(PROGRAM_BYTES),
        limit: |_| None,
    },
    Gate {
        key: "allocations",
        figures: |all| one_count("allocations", Some(all.allocations)),
        tolerance: |tolerance| tolerance.allocations,
        leeway: |all| all.is_of_whole_program.then_some(PROGRAM_BLOCKS),
        limit: |limit| limit.allocations,
    },
    Gate {
        key: "program_heap_bytes",
        figures: |all| one_count("the whole program's heap", all.program_heap_bytes),
        tolerance: |tolerance| tolerance.program_heap_bytes,
        leeway: |_| Some(PROGRAM_BYTES),
        limit: |limit| limit.program_heap_bytes,
    },
    Gate {
        key: "program_peak_bytes",
        figures: |all| one_count("the whole program's peak", all.program_peak_bytes),
        tolerance: |tolerance| tolerance.program_peak_bytes,
        leeway: |_| Some(PROGRAM_BYTES),
        limit: |limit| limit.program_peak_bytes,
    },
    Gate {
        key: "peak_bytes",
        figures: |all| one_count("peak bytes", all.peak_bytes),
        tolerance: |tolerance| Some(tolerance.peak_bytes),
        leeway: |_| None,
        limit: |limit| limit.peak_bytes,
    },
    Gate {
        key: "instructions",
        figures: |all| {
            let each = all.instructions.iter();
            each.map(|(name, &count)| (format!("instructions in {name}"), count as f64)).collect()
        },
        tolerance: |tolerance| Some(tolerance.instructions),
        leeway: |_| None,
        limit: |_| None,
    },
];

fn one(name: &str, figure: Option<f64>) -> Named {
    figure.map(|figure| (name.to_owned(), figure)).into_iter().collect()
}

fn one_count(name: &str, figure: Option<u64>) -> Named {
    one(name, figure.map(|figure| figure as f64))
}

/// A gated figure that has changed, or that only one side has.
#[derive(Clone, Debug)]
pub struct FigureDiff {
    pub name: String,
    pub sides: [Option<f64>; 2],
    pub judgement: Judgement,
}

impl Gate {
    /// Those of its figures that differ.
    pub fn diffs(&self, [old, new]: [&Figures; 2], tolerance: &Tolerance) -> Vec<FigureDiff> {
        let is_default_for_program =
            (self.tolerance)(tolerance).is_none() && (self.leeway)(new).is_some();
        let [before, after] = [old, new].map(self.figures);
        let mut diffs = Vec::new();
        for matched in Matching::new(&before, &after).by_key(|(name, _)| name).finish() {
            let judgement = match matched {
                Matched::Both([old, new]) if old == new => continue,
                Matched::Both([(_, &before), (_, &after)]) => {
                    judge(before, after, self.tolerated_percent(tolerance, new, before))
                }
                Matched::Added(_) | Matched::Gone(_) if new.is_of_census() => Judgement::Note,
                Matched::Added(_) | Matched::Gone(_) => Judgement::Unmatched,
            };
            // Every other checkout would otherwise have a finding.
            let is_noise = is_default_for_program && judgement == Judgement::Tolerated;
            if !is_noise {
                let sides = matched.sides().map(|side| side.map(|(_, &figure)| figure));
                diffs.push(FigureDiff { name: matched.latest().0.clone(), sides, judgement });
            }
        }
        diffs
    }

    /// By how much this figure of a module may differ from `value`.
    pub fn tolerated_percent(&self, tolerance: &Tolerance, module: &Figures, value: f64) -> f64 {
        let default = (self.leeway)(module).map(|least| PROGRAM_PERCENT.max(100.0 * least / value));
        (self.tolerance)(tolerance).or(default).unwrap_or(0.0)
    }
}

fn judge(old: f64, new: f64, tolerated_percent: f64) -> Judgement {
    match (new - old) / old * 100.0 {
        // Nothing was counted.
        _ if new == 0.0 => Judgement::Unmatched,
        percent if percent.abs() <= tolerated_percent => Judgement::Tolerated,
        ..0.0 => Judgement::Better,
        _ => Judgement::Worse,
    }
}
