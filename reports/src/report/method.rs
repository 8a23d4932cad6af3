//! Where and how the figures were taken.

use irweigh_results::statistics::{MIN_RUNS, distinct};
use irweigh_results::{AllocatorRecord, Method, Origin};

use super::{Report, census, project};
use crate::document::Block;
use crate::{Cell, TextTable, prose, units};

type Fact = fn(&Method) -> String;

pub(super) fn in_brief(report: &Report) -> String {
    let method = report.latest.newest();
    let commit = match method.commit.as_str() {
        "" => String::new(),
        commit => format!("commit {}", prose::abbreviated(commit)),
    };
    let day = method.date.split('T').next().unwrap_or_default();
    let facts = [day, &commit, &method.machine];
    facts.into_iter().filter(|fact| !fact.is_empty()).collect::<Vec<_>>().join(" · ")
}

pub(super) fn section(report: &Report) -> Vec<Block> {
    let measurements = report.all_subjects().flat_map(|subject| &subject.measurements);
    let timings = measurements.flat_map(super::times::compared);
    let runs: Vec<f64> =
        timings.map(|timing| timing.samples_ns.len() as f64).filter(|&runs| runs > 0.0).collect();
    let times = format!(
        "Each time is the median of {} samples, each from a fresh process. The processes share \
         one core and take turns in random order. A hot or a cold sample adds up the least times \
         of short stretches of work, so it shows an undisturbed core. A ratio is a trimmed \
         geometric mean of the ratios of those samples, with its 95% interval. A difference counts \
         as clear if it is at least 1%, rests on {MIN_RUNS} samples or more, and is so large that \
         chance would give any such verdict in one run of 100. Times that were not taken together \
         are allowed 5% of drift as well.",
        prose::range(&runs, |runs| runs.to_string())
    );
    let per_value = if census::is_all(report) {
        ""
    } else {
        " Bytes per value counts nodes, slots, operands, use lists, side tables and spare capacity; \
         heap per instruction counts everything."
    };
    vec![
        Block::Table(setup(report)),
        Block::Table(inputs(report)),
        Block::Note(format!("Bytes come from the allocator. A MB is a million bytes.{per_value}")),
        Block::note(if runs.is_empty() { "" } else { &times }),
    ]
}

fn setup(report: &Report) -> TextTable {
    let allocators = |method: &Method| {
        let name = |one: &AllocatorRecord| match one.version.as_str() {
            "" => one.name.clone(),
            version if version.starts_with(&one.name) => version.to_owned(),
            version => format!("{} ({version})", one.name),
        };
        method.allocators.iter().map(name).collect::<Vec<_>>().join(", ")
    };
    let facts: [(&str, Fact); 9] = [
        ("machine", |method| method.machine.clone()),
        ("last-level cache", |method| {
            method.cache_bytes.map(|bytes| units::bytes(bytes as f64)).unwrap_or_default()
        }),
        ("compiler", |method| method.compiler.clone()),
        ("target", |method| method.target.clone()),
        ("profile", |method| method.profile.clone()),
        ("allocators", allocators),
        ("commit", |method| method.commit.clone()),
        ("date", |method| method.date.clone()),
        ("irweigh", |method| method.irweigh.clone()),
    ];
    let mut table = TextTable::new(&["setting", "value"]);
    // The compiler and the profile are those of irweigh itself, and so of the variants alone.
    let variants = report.variants().count();
    for (name, fact) in facts {
        let name = match name {
            "compiler" | "profile" if variants == 0 => continue,
            "compiler" | "profile" if variants < report.subjects.len() => {
                format!("{name} of the variants")
            }
            _ => name.to_owned(),
        };
        let values = distinct(report.latest.methods.iter().map(fact));
        table.push(vec![Cell::text(name), Cell::text(values.join("; "))]);
    }
    for (name, origin) in &report.subjects {
        if let Origin::Llvm { version } = origin {
            table.push(vec![Cell::text(name), Cell::text(format!("LLVM {version}"))]);
        }
    }
    table.pruned()
}

fn inputs(report: &Report) -> TextTable {
    let mut table = TextTable::new(&["module", "format", "file digest", "content digest"]);
    for (module, _) in project::featured(report) {
        let content = module.content_digest.as_deref().unwrap_or_default();
        let facts = [&module.name, &module.input_format, &module.file_digest, content];
        table.push(facts.map(Cell::text).into());
    }
    table.pruned()
}
