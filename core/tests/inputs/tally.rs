//! Compiled afresh by scripts/check/llvm-fixtures.

use std::fmt::Display;

pub enum Tally {
    Empty,
    Count(u128),
    Named(String, Box<dyn Display>),
}

pub fn describe(tallies: &[Tally]) -> Vec<String> {
    let describe = |tally: &Tally| match tally {
        Tally::Empty => None,
        Tally::Count(count) => Some(format!("{:.1}", *count as f64 / 3.0)),
        Tally::Named(name, value) => Some(format!("{name}: {value}")),
    };
    tallies.iter().filter_map(describe).collect()
}
