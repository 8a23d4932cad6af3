//! The figures of a module that the guard gates on.

use irweigh_reports::units::{count, percent_change};

use super::baseline::Figures;
use super::config::{Limit, Tolerance};
use super::findings::Verdict;

pub(super) struct Gate {
    /// As the config file spells it.
    pub(super) key: &'static str,
    pub(super) figure: fn(&Figures) -> Option<f64>,
    pub(super) tolerance: fn(&Tolerance) -> f64,
    pub(super) limit: fn(&Limit) -> Option<f64>,
}

pub(super) const GATES: [Gate; 4] = [
    Gate {
        key: "bytes_per_value",
        figure: |figures| figures.bytes_per_value,
        tolerance: |tolerance| tolerance.bytes_per_value,
        limit: |limit| limit.bytes_per_value,
    },
    Gate {
        key: "heap_bytes",
        figure: |figures| Some(figures.heap_bytes as f64),
        tolerance: |tolerance| tolerance.heap_bytes,
        limit: |limit| limit.heap_bytes,
    },
    Gate {
        key: "allocations",
        figure: |figures| Some(figures.allocations as f64),
        tolerance: |tolerance| tolerance.allocations,
        limit: |limit| limit.allocations,
    },
    Gate {
        key: "peak_bytes",
        figure: |figures| figures.peak_bytes.map(|bytes| bytes as f64),
        tolerance: |tolerance| tolerance.peak_bytes,
        limit: |limit| limit.peak_bytes,
    },
];

impl Gate {
    pub(super) fn name(&self) -> String {
        self.key.replace('_', " ")
    }

    /// The verdict on this figure and the change in words, if it changed.
    pub(super) fn change(
        &self,
        old: &Figures,
        new: &Figures,
        tolerance: &Tolerance,
    ) -> Option<(Verdict, String)> {
        let name = self.name();
        let (old, new) = match ((self.figure)(old), (self.figure)(new)) {
            (old, new) if old == new => return None,
            (Some(old), Some(new)) => (old, new),
            _ => return Some((Verdict::Unmatched, format!("only one side has {name}"))),
        };
        if new == 0.0 {
            let text = format!("{name} {} → 0, as if nothing was counted", number(old));
            return Some((Verdict::Unmatched, text));
        }
        let fraction = (new - old) / old;
        let verdict = match fraction * 100.0 {
            percent if percent.abs() <= (self.tolerance)(tolerance) => Verdict::Tolerated,
            ..0.0 => Verdict::Better,
            _ => Verdict::Worse,
        };
        let percent = percent_change(fraction);
        Some((verdict, format!("{name} {} → {} ({percent})", number(old), number(new))))
    }
}

pub(super) fn number(number: f64) -> String {
    if number.fract() == 0.0 { count(number as u64) } else { number.to_string() }
}
