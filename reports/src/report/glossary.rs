//! A line on each layout, table and workload that a report names.

use irweigh_results::statistics::{Benchmark, distinct};

use super::Report;
use crate::document::Block;

const PARTS: [(&str, &str); 8] = [
    ("dyn", "a block for each value, with a pointer to a vtable"),
    ("tagged", "a block for each value, with a tag in place of a vtable"),
    ("enum", "one Rust enum for each value, in a vector"),
    ("packed", "narrow columns, with no links until a function is edited"),
    ("btree", "a BTreeMap that keeps a copy of each key"),
    ("hashmap", "a HashMap that keeps a copy of each key"),
    ("folding", "hash chains through the nodes, with no keys"),
    ("dense", "an open-addressed set of ids, with no keys"),
];

const WORKLOADS: [(&str, &str); 16] = [
    ("load", "reads and checks the module"),
    ("lookup", "asks again for the types, constants and metadata in use"),
    ("walk", "reads every instruction and its operands"),
    ("walk-uses", "reads every use list"),
    ("successors", "asks every instruction for its successors"),
    ("hits", "replays a load's lookups of one class that found their node"),
    ("misses", "replays those that made a new one"),
    ("clone", "clones each instruction and erases the clone"),
    ("replace-uses", "moves every value's uses to a stand-in and back"),
    ("destroy", "frees instructions that are in no block"),
    ("erase", "erases instructions from their blocks"),
    ("churn", "edits every function at random"),
    ("compact", "stores the module anew after those edits"),
    ("mergefunc", "merges equal functions"),
    ("devirt", "turns virtual calls into direct ones"),
    ("drop", "frees everything"),
];

/// A layout or a table as a sentence names it.
pub(super) fn term(part: &str) -> &str {
    match part {
        "dyn" => "trait objects",
        "enum" => "an enum",
        "btree" => "a BTreeMap",
        "hashmap" => "a HashMap",
        "dense" => "open addressing",
        other => other,
    }
}

pub(super) fn variants(report: &Report) -> Block {
    let used: Vec<&str> =
        report.variants().flat_map(|(_, layout, table)| [layout, table]).collect();
    let known = PARTS.iter().filter(|(name, _)| used.contains(name));
    let lines: Vec<String> = known.map(|(name, meaning)| format!("{name}: {meaning}.")).collect();
    if lines.is_empty() {
        return Block::note("");
    }
    Block::Note(format!("A variant is a layout and a uniquing table. {}", lines.join(" ")))
}

pub(super) fn benchmarks(benchmarks: &[Benchmark]) -> Block {
    let line = |benchmark: &Benchmark| {
        let name = benchmark.workload;
        let class = name.strip_prefix("lookup-").and_then(|rest| rest.rsplit('-').next());
        let (key, meaning) = WORKLOADS.iter().find(|(key, _)| *key == class.unwrap_or(name))?;
        let prefix = if class.is_some() { "lookup-…-" } else { "" };
        Some(format!("{prefix}{key} {meaning}."))
    };
    Block::Note(distinct(benchmarks.iter().filter_map(line)).join(" "))
}

/// What hot and cold mean, if any of these is either.
pub(super) fn cache_states(benchmarks: &[Benchmark]) -> String {
    let known: Vec<_> = benchmarks.iter().filter(|it| it.cache.is_some()).collect();
    if known.is_empty() {
        return String::new();
    }
    let mut text =
        "Hot: the data is in the processor's cache. Cold: it was flushed to memory.".to_owned();
    let is_known_too = |it: &Benchmark| known.iter().any(|other| other.workload == it.workload);
    if benchmarks.iter().any(|it| it.cache.is_none() && is_known_too(it)) {
        text += " Without either word, whole runs were timed with the cache as it was.";
    }
    text
}
