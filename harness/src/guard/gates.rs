//! The figures of a module that the guard gates on.

use std::collections::BTreeMap;

use irweigh_reports::units::{count, percent_change};

use super::baseline::Figures;
use super::config::{Limit, Tolerance};
use super::findings::{Verdict, pairs};

/// Figures by what a message calls them.
type Named = BTreeMap<String, f64>;

pub(super) struct Gate {
    /// As the config file spells it.
    pub(super) key: &'static str,
    /// A module may have none, or one for each workload.
    pub(super) figures: fn(&Figures) -> Named,
    pub(super) tolerance: fn(&Tolerance) -> f64,
    pub(super) limit: fn(&Limit) -> Option<f64>,
}

pub(super) const GATES: [Gate; 5] = [
    Gate {
        key: "bytes_per_value",
        figures: |all| one("bytes per value", all.bytes_per_value),
        tolerance: |tolerance| tolerance.bytes_per_value,
        limit: |limit| limit.bytes_per_value,
    },
    Gate {
        key: "heap_bytes",
        figures: |all| one("heap bytes", Some(all.heap_bytes as f64)),
        tolerance: |tolerance| tolerance.heap_bytes,
        limit: |limit| limit.heap_bytes,
    },
    Gate {
        key: "allocations",
        figures: |all| one("allocations", Some(all.allocations as f64)),
        tolerance: |tolerance| tolerance.allocations,
        limit: |limit| limit.allocations,
    },
    Gate {
        key: "peak_bytes",
        figures: |all| one("peak bytes", all.peak_bytes.map(|bytes| bytes as f64)),
        tolerance: |tolerance| tolerance.peak_bytes,
        limit: |limit| limit.peak_bytes,
    },
    Gate {
        key: "instructions",
        figures: |all| {
            let each = all.instructions.iter();
            each.map(|(name, &count)| (format!("instructions in {name}"), count as f64)).collect()
        },
        tolerance: |tolerance| tolerance.instructions,
        limit: |_| None,
    },
];

fn one(name: &str, figure: Option<f64>) -> Named {
    figure.map(|figure| (name.to_owned(), figure)).into_iter().collect()
}

impl Gate {
    /// For each of its figures that changed, the verdict and the change in words.
    pub(super) fn changes(
        &self,
        old: &Figures,
        new: &Figures,
        tolerance: &Tolerance,
    ) -> Vec<(Verdict, String)> {
        let [old, new] = [old, new].map(self.figures);
        let changed = pairs(&old, &new).filter(|(_, old, new)| old != new);
        let change = |(name, old, new): (&str, Option<&f64>, Option<&f64>)| match old.zip(new) {
            Some((&old, &new)) => change(name, old, new, (self.tolerance)(tolerance)),
            None => (Verdict::Unmatched, format!("only one side has {name}")),
        };
        changed.map(change).collect()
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
