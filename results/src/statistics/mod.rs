//! The figures that can be read from results, and the rules for saying that one beats another.

mod benchmark;
mod comparison;
mod estimate;
mod mean;
mod metric;
mod pairing;
mod ratio;
#[cfg(test)]
mod simulations;
mod stopping;

pub use benchmark::Benchmark;
pub use comparison::{Comparison, MIN_RUNS, Verdict};
pub use estimate::{Estimate, Samples, median};
pub use metric::{Metric, lowest, total};
pub use pairing::{Pairing, newest_llvm};
pub use ratio::{FEW_MODULES, Ratio};
pub use stopping::{FEWEST_TO_TRUST, is_precise};

/// The items without their repeats, in the order of first appearance.
pub fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = Vec::new();
    for item in items {
        if !seen.contains(&item) {
            seen.push(item);
        }
    }
    seen
}
