//! A line on each layout, table and workload that a report names.

use irweigh_results::Origin;
use irweigh_results::statistics::{Benchmark, distinct};

use super::Report;
use crate::document::Block;
use crate::{Cell, TextTable};

/// A layout or a table.
struct Part {
    name: &'static str,
    /// What the field calls it, as a sentence would have it.
    term: &'static str,
    meaning: &'static str,
}

const PARTS: [Part; 8] = [
    Part {
        name: "dyn",
        term: "trait objects",
        meaning: "Each value has a heap block, with a pointer to a vtable.",
    },
    Part {
        name: "tagged",
        term: "tags",
        meaning: "Each value has a heap block, with a tag in place of that pointer.",
    },
    Part { name: "enum", term: "an enum", meaning: "Each value is one Rust enum in a vector." },
    Part {
        name: "packed",
        term: "packed columns",
        meaning: "Values are rows of narrow columns, with no links until they are edited.",
    },
    Part { name: "btree", term: "a BTreeMap", meaning: "The map keeps a copy of each key." },
    Part { name: "hashmap", term: "a HashMap", meaning: "The map keeps a copy of each key." },
    Part {
        name: "folding",
        term: "a folding set",
        meaning: "Hash chains run through the nodes themselves, and no key is stored.",
    },
    Part {
        name: "dense",
        term: "open addressing",
        meaning: "A flat hash table holds the ids of the nodes, and no key is stored.",
    },
];

const WORKLOADS: [(&str, &str); 16] = [
    ("load", "reads and checks the module"),
    ("lookup", "asks again for the types, constants and metadata in use"),
    ("walk", "reads every instruction and its operands"),
    ("walk-uses", "reads every use list"),
    ("successors", "is one dispatch on an instruction's kind, which asks for its successors"),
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
    PARTS.iter().find(|known| known.name == part).map_or(part, |known| known.term)
}

/// The same for a chart or a table.
pub(super) fn label(part: &str) -> &str {
    term(part).trim_start_matches("an ").trim_start_matches("a ")
}

/// Such as `trait objects, folding set`, or `LLVM 22.1.8`.
pub(super) fn description(origin: &Origin) -> String {
    match origin {
        Origin::Variant { layout, table } => format!("{}, {}", label(layout), label(table)),
        Origin::Llvm { version } => format!("LLVM {version}"),
        _ => String::new(),
    }
}

/// The key to the variants' names.
pub(super) fn variants(report: &Report) -> Vec<Block> {
    let used: Vec<&str> =
        report.variants().flat_map(|(_, layout, table)| [layout, table]).collect();
    let mut table = TextTable::new(&["name", "stands for", "how it works"]);
    for part in PARTS.iter().filter(|part| used.contains(&part.name)) {
        table.push([part.name, part.term, part.meaning].map(Cell::text).into());
    }
    let text = "A variant's name has two parts: how it lays out values, and the table in which it \
        keeps each type, constant and metadata node unique.";
    Block::explained(vec![Block::text(text)], Block::Table(table), "")
}

pub(super) fn benchmarks(benchmarks: &[Benchmark]) -> Block {
    let line = |benchmark: &Benchmark| {
        let name = benchmark.workload;
        let class = name.strip_prefix("lookup-").and_then(|rest| rest.rsplit('-').next());
        let (key, meaning) = WORKLOADS.iter().find(|(key, _)| *key == class.unwrap_or(name))?;
        let prefix = if class.is_some() { "lookup-…-" } else { "" };
        Some(format!("“{prefix}{key}” {meaning}."))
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
        "Hot means that the data is in the processor's cache, and cold that it is not.".to_owned();
    let is_known_too = |it: &Benchmark| known.iter().any(|other| other.workload == it.workload);
    if benchmarks.iter().any(|it| it.cache.is_none() && is_known_too(it)) {
        text += " Without either word, whole runs were timed with the cache as it was.";
    }
    text
}
