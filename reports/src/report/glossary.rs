//! A line on each layout, table and workload that a report names.

use irweigh_results::statistics::distinct;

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

const WORKLOADS: [(&str, &str); 15] = [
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
    ("mergefunc", "merges equal functions"),
    ("devirt", "turns virtual calls into direct ones"),
    ("drop", "frees everything"),
];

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

pub(super) fn workloads(names: &[&str]) -> Block {
    let line = |name: &&str| {
        let class = name.strip_prefix("lookup-").and_then(|rest| rest.rsplit('-').next());
        let (key, meaning) = WORKLOADS.iter().find(|(key, _)| *key == class.unwrap_or(name))?;
        let prefix = if class.is_some() { "lookup-…-" } else { "" };
        Some(format!("{prefix}{key} {meaning}."))
    };
    Block::Note(distinct(names.iter().filter_map(line)).join(" "))
}
