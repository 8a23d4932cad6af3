//! The figures that reports show, and the rules for saying that one beats another.

mod estimate;
mod metric;
mod ratio;

pub(crate) use estimate::{Estimate, MIN_RUNS, Verdict};
pub(crate) use metric::{Metric, total};
pub(crate) use ratio::{Ratio, times};

/// The allocator that every subject can run under.
pub(crate) const SYSTEM: &str = "system";
pub(crate) const JEMALLOC: &str = "jemalloc";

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
