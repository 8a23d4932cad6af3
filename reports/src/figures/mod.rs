//! The figures that reports show, and the rules for saying that one beats another.

mod comparison;
mod estimate;
mod metric;
mod pairing;
mod ratio;

use irweigh_subject::Events;

pub(crate) use comparison::{Comparison, MIN_RUNS, Verdict, plus_or_minus};
pub(crate) use estimate::{Estimate, Samples};
pub(crate) use metric::{Metric, lowest, total};
pub(crate) use pairing::newest_llvm;
pub(crate) use ratio::{Ratio, times};

/// Up to so many modules are each shown in full. More are a project, which has totals.
pub const FEW_MODULES: usize = 12;

/// The allocator that every subject can run under.
pub(crate) const SYSTEM: &str = "system";
pub(crate) const JEMALLOC: &str = "jemalloc";

/// Reads one of Cachegrind's counts.
pub(crate) type EventCount = fn(Events) -> u64;

pub(crate) const EVENTS: [(&str, EventCount); 6] = [
    ("instructions", |events| events.instructions),
    ("branches", |events| events.branches),
    ("indirect", |events| events.indirect_branches),
    ("mispredicted", |events| events.mispredictions),
    ("first-level misses", |events| events.first_level_misses),
    ("last-level misses", |events| events.last_level_misses),
];

/// An allocator as a sentence names it.
pub(crate) fn allocator_phrase(allocator: &str) -> &str {
    if allocator == SYSTEM { "the system allocator" } else { allocator }
}

/// The items without their repeats, in the order of first appearance.
pub(crate) fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = Vec::new();
    for item in items {
        if !seen.contains(&item) {
            seen.push(item);
        }
    }
    seen
}
