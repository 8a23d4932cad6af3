//! Many modules: their total, the few that stand out, and one table of all.

use std::cmp::Reverse;

use irweigh_results::Module;
use irweigh_results::statistics::{FEW_MODULES, Metric, distinct, total};
use irweigh_subject::Measurement;

use super::{Report, question};
use crate::document::Block;
use crate::figures::{self, allocator_phrase};
use crate::table::Role;
use crate::{Cell, TextTable, prose, units};

const LARGEST: usize = 3;
const UNUSUAL: usize = 2;

/// A module, and its [`reference`] measurement.
type MeasuredModule<'a> = (&'a Module, &'a Measurement);

pub(super) fn is_project(report: &Report) -> bool {
    report.modules().len() > FEW_MODULES
}

/// The baseline's measurement, or else the first that there is.
fn reference<'a>(report: &Report, module: &'a Module) -> Option<&'a Measurement> {
    let holders = report.holders(module);
    let baseline = holders.iter().find(|(subject, _)| subject.name == report.baseline);
    Some(baseline.or(holders.first())?.1)
}

pub(super) fn is_timed(module: &Module) -> bool {
    let measurements = module.subjects.iter().flat_map(|subject| &subject.measurements);
    measurements.flat_map(|each| &each.timings).any(|timing| !timing.samples_ns.is_empty())
}

/// The modules that are shown in full, with the reason where they are not all.
pub(super) fn featured(report: &Report) -> Vec<(&Module, &'static str)> {
    if !is_project(report) {
        return report.modules().iter().map(|module| (module, "")).collect();
    }
    let mut held: Vec<MeasuredModule> =
        report.modules().iter().filter_map(|each| Some((each, reference(report, each)?))).collect();
    held.sort_by_key(|(_, measurement)| Reverse(measurement.live_bytes));
    let by_size = || held.iter().map(|&(module, _)| module);
    let is_sampled = !report.modules().iter().all(is_timed);
    let groups: [(&str, usize, Vec<&Module>); 3] = [
        ("largest", LARGEST, by_size().collect()),
        ("timed", LARGEST, by_size().filter(|module| is_sampled && is_timed(module)).collect()),
        ("large for its instructions", UNUSUAL, by_excess(&held)),
    ];
    let mut featured: Vec<(&Module, &str)> = Vec::new();
    for (reason, most, mut modules) in groups {
        modules.retain(|module| featured.iter().all(|(shown, _)| shown.name != module.name));
        featured.extend(modules.into_iter().take(most).map(|module| (module, reason)));
    }
    featured
}

/// The modules that take more than the project's bytes per instruction would give them, the
/// furthest above first. In bytes and not as a ratio, since a tiny module is mostly fixed costs.
fn by_excess<'a>(held: &[MeasuredModule<'a>]) -> Vec<&'a Module> {
    let instructions = total(held.iter().map(|(_, each)| each.instructions)).max(1.0);
    let usual = total(held.iter().map(|(_, each)| each.live_bytes)) / instructions;
    let excess =
        |(_, each): &MeasuredModule| each.live_bytes as f64 - usual * each.instructions as f64;
    let mut above: Vec<&MeasuredModule> = held.iter().filter(|each| excess(each) > 0.0).collect();
    above.sort_by(|a, b| excess(b).total_cmp(&excess(a)));
    above.into_iter().map(|&(module, _)| module).collect()
}

/// The subjects that the first finding sets side by side.
pub(super) fn of_headline(report: &Report) -> Vec<&str> {
    match question::changes(report).first() {
        Some(sides) => sides.to_vec(),
        None => distinct([question::protagonist(report), &report.baseline]),
    }
}

pub(super) fn standing_out(report: &Report) -> Vec<Block> {
    let featured = featured(report);
    let modules: Vec<&Module> = featured.iter().map(|&(module, _)| module).collect();
    let mut table = heaps(report, &modules, &of_headline(report));
    table.push_column("shown as", featured.iter().map(|(_, why)| Cell::text(why)).collect());
    vec![Block::Table(table), Block::Note(sample(report).unwrap_or_default())]
}

pub(super) fn section(report: &Report) -> Vec<Block> {
    if !is_project(report) {
        return Vec::new();
    }
    let mut all: Vec<&Module> = report.modules().iter().collect();
    all.sort_by_key(|module| Reverse(reference(report, module).map(|each| each.live_bytes)));
    let subjects = distinct(of_headline(report).into_iter().chain(report.names()));
    let mut blocks = total_blocks(report);
    blocks.push(Block::Heading("The modules that stand out".to_owned()));
    blocks.extend(standing_out(report));
    blocks.extend([
        Block::Heading("The heap of every module".to_owned()),
        Block::Table(heaps(report, &all, &subjects)),
        Block::note(
            "Click a name to open that module, or a heading to sort. Only the modules that stand \
             out are shown in full. The CSV files have every figure of every module.",
        ),
    ]);
    blocks
}

/// A few modules have no total.
pub(super) fn total_blocks(report: &Report) -> Vec<Block> {
    if !is_project(report) {
        return Vec::new();
    }
    let (caption, table) = totals(report);
    let key = format!(
        "Each module was loaded by itself, under {}.",
        allocator_phrase(report.allocator())
    );
    let key = Block::note(if table.rows.is_empty() { "" } else { &key });
    vec![Block::Text(caption + "."), Block::Table(table), key]
}

/// A caption and a table, over the modules that every subject held, so that the sums compare.
pub(super) fn totals(report: &Report) -> (String, TextTable) {
    let mut names = report.names();
    let holds = |module: &Module, name: &str| {
        module.subject(name).is_some_and(|subject| subject.under(report.allocator()).is_some())
    };
    names.retain(|name| report.modules().iter().any(|module| holds(module, name)));
    let is_shared = |module: &&Module| names.iter().all(|name| holds(module, name));
    let shared: Vec<&Module> = report.modules().iter().filter(is_shared).collect();
    if shared.is_empty() {
        let caption = "There is no total, since no module is held by every subject";
        return (caption.to_owned(), TextTable::new(&[]));
    }

    let mut table = TextTable::of_names("subject", &names);
    for metric in Metric::SUMMED {
        let sum = |name: &&str| {
            let figure = |module: &&Module| {
                let held = module.subject(name)?.under(report.allocator())?;
                // A module without code has nothing to edit.
                let is_unedited =
                    matches!(metric, Metric::Edited | Metric::Compacted) && held.instructions == 0;
                Some(if is_unedited { Metric::Heap } else { metric }.of(held)?.median)
            };
            let sum: Option<f64> = shared.iter().map(figure).sum();
            sum.map(|sum| Cell::figure(sum, figures::show(metric, sum))).unwrap_or_default()
        };
        table.push_column(&metric.name(), names.iter().map(sum).collect());
    }
    let references = shared.iter().filter_map(|module| reference(report, module));
    let instructions = total(references.map(|each| each.instructions)) as u64;
    let modules = match report.modules().len() {
        all if all == shared.len() => prose::counted(all, "module"),
        all => format!("the {} of {all} modules that every subject held", shared.len()),
    };
    let caption = format!("In total: {modules} with {} instructions", units::count(instructions));
    (caption, table.pruned())
}

pub(super) fn heaps(report: &Report, modules: &[&Module], subjects: &[&str]) -> TextTable {
    let names: Vec<&str> = modules.iter().map(|module| module.name.as_str()).collect();
    let mut table = TextTable::of_names("module", &names).with_names_in_role(Role::Module);
    for name in subjects {
        let heap = |module: &&Module| {
            let heap = Metric::Heap.under(module.subject(name)?, report.allocator())?;
            Some(figures::cell(Metric::Heap, heap))
        };
        let cells = modules.iter().map(|module| heap(module).unwrap_or_default());
        table.push_column(name, cells.collect());
    }
    let instructions = |module: &&Module| {
        reference(report, module).map(|each| Cell::count(each.instructions)).unwrap_or_default()
    };
    table.push_column("instructions", modules.iter().map(instructions).collect());
    table
}

/// Says which modules were timed, if only some were.
pub(super) fn sample(report: &Report) -> Option<String> {
    let timed = report.modules().iter().filter(|module| is_timed(module));
    let names: Vec<&str> = timed.map(|module| module.name.as_str()).collect();
    (!names.is_empty() && names.len() < report.modules().len())
        .then(|| format!("Times are of {} only.", prose::listed_briefly(&names)))
}
