//! The main figures of each module, and memory against time.

use irweigh_results::statistics::{Benchmark, Metric, distinct};
use irweigh_results::{JEMALLOC, Module, Origin};

use super::{Report, answers, contest, contest_key, glossary, project, subject_table, times};
use crate::chart::{self, Axis, Chart, Series};
use crate::document::Block;
use crate::figures::{allocator_phrase, time_title};
use crate::{Cell, TextTable, prose, units};

/// Those whose times stand beside the sizes.
pub(super) const WORKLOADS: [&str; 3] = ["load", "lookup", "walk"];

pub(super) fn section(report: &Report) -> Vec<Block> {
    let timed = report.benchmarks_of(&WORKLOADS);
    let key = key(report, &timed);
    let of_sizes =
        |module: &Module| figures(report, module, with_heap_first(table(report, module, &[])));
    let in_full = |module: &Module| {
        let charts = timed.iter().filter_map(|&time| memory_against(report, module, time));
        let mut blocks = of_sizes(module);
        if !blocks.is_empty() {
            blocks.extend([
                Block::Table(table_of_times(report, module, &timed)),
                Block::note(&key),
                glossary::benchmarks(&timed),
                Block::fold(
                    "Live, peak and resident memory under each allocator",
                    vec![Block::Table(memory(module))],
                ),
                Block::fold("Memory against time", vec![Block::Charts(charts.collect())]),
            ]);
        }
        blocks
    };
    vec![report.for_every_module(&in_full, &of_sizes)]
}

pub(super) fn summary(report: &Report) -> Vec<Block> {
    if project::is_project(report) {
        return project::standing_out(report);
    }
    let are_times_shown = answers::have_every_time(report);
    let timed = if are_times_shown { Vec::new() } else { report.benchmarks_of(&WORKLOADS) };
    let modules =
        report.for_each_module(&|module| figures(report, module, table(report, module, &timed)));
    Block::explained(Vec::new(), modules, &key(report, &timed))
}

fn key(report: &Report, timed: &[Benchmark]) -> String {
    let allocator = allocator_phrase(report.allocator());
    let sizes = match report.is_rounded_by(report.allocator()) {
        true => format!("what {allocator} spends, with its rounding and headers"),
        false => format!("as requested, since {allocator} did not say how it rounds"),
    };
    let contest = match (report.names().len(), timed.is_empty()) {
        (1, true) => String::new(),
        (1, false) => "Times are medians. ".to_owned(),
        (_, true) => "* marks the lowest in its column. ".to_owned(),
        (_, false) => format!("{} ", contest_key()),
    };
    let mut key = format!("{contest}Sizes are {sizes}, unless a column says otherwise.");
    if timed.iter().any(|benchmark| benchmark.cache.is_some()) {
        key += &format!(" {}", glossary::cache_states(timed));
    }
    if report.all_subjects().any(|subject| subject.predicted_jemalloc_bytes.is_some()) {
        key += " A predicted heap is worked out from block sizes, and was not measured.";
    }
    let converted = report.all_subjects().filter(|it| it.measurements.iter().any(|m| m.converted));
    let converted = distinct(converted.map(|subject| subject.name.as_str()));
    if !converted.is_empty() {
        let names = prose::listed_briefly(&converted);
        key += &format!(" The peaks of {names} are estimates from an earlier version's figures.");
    }
    key
}

/// Such as `app.bc has 10 instructions and 12 values`.
pub(super) fn contents(report: &Report, module: &Module) -> String {
    let Some(&(_, first)) = report.holders(module).first() else { return String::new() };
    format!(
        "{} has {} and {}",
        module.name,
        prose::counted(first.instructions as usize, "instruction"),
        prose::counted(first.values as usize, "value")
    )
}

fn figures(report: &Report, module: &Module, table: TextTable) -> Vec<Block> {
    if report.holders(module).is_empty() {
        return Vec::new();
    }
    let mut about = contents(report, module);
    // An outside subject reads the file in a way of its own.
    let reads_llvm = module.subjects.iter().any(|subject| subject.origin != Origin::Outside);
    if reads_llvm && !module.input_format.is_empty() {
        about += &format!(", and was read from {}", module.input_format);
    }
    about.push('.');
    if let Some(unpaired) = times::unpaired(report, module) {
        about += &format!(" {unpaired}");
    }
    vec![Block::Note(about), Block::Table(table)]
}

/// A phone shows only the first columns. The requested bytes have a table of their own below.
fn with_heap_first(mut table: TextTable) -> TextTable {
    if let Some(column) = table.headings.iter().position(|name| *name == Metric::Requested.name()) {
        table.remove_column(column);
    }
    table.move_to_front(&Metric::Compacted.name());
    table.move_to_front(&Metric::Edited.name());
    table.move_to_front(&Metric::Heap.name());
    table
}

fn table(report: &Report, module: &Module, timed: &[Benchmark]) -> TextTable {
    let mut table = subject_table(module);
    let column = |metric| contest(module, metric, report.allocator());
    for metric in [Metric::BytesPerValue, Metric::HeapPerInstruction, Metric::Requested] {
        table.push_column(&metric.name(), column(metric));
    }
    table.push_column(&Metric::Heap.name(), heaps(module, report.allocator()));
    for allocator in &report.allocators[1..] {
        table.push_column(&format!("heap, {allocator}"), heaps(module, allocator));
    }
    for metric in [Metric::Peak, Metric::Allocations]
        .into_iter()
        .chain(timed.iter().copied().map(Metric::Time))
        .chain([Metric::Edited, Metric::Compacted])
    {
        table.push_column(&metric.name(), column(metric));
    }
    table.pruned()
}

fn table_of_times(report: &Report, module: &Module, timed: &[Benchmark]) -> TextTable {
    let mut table = subject_table(module);
    for metric in timed.iter().copied().map(Metric::Time) {
        table.push_column(&metric.name(), contest(module, metric, report.allocator()));
    }
    table.pruned()
}

fn memory(module: &Module) -> TextTable {
    let mut table = TextTable::new(&[
        "subject",
        "allocator",
        "live, requested",
        "live, rounded",
        "peak, requested",
        "peak, rounded",
        "resident",
    ]);
    for subject in &module.subjects {
        for m in &subject.measurements {
            let sizes = [
                Some(m.requested_bytes),
                m.is_rounded().then_some(m.live_bytes),
                m.peak_requested_bytes.or((!m.is_rounded()).then_some(m.peak_bytes)),
                m.is_rounded().then_some(m.peak_bytes),
                m.resident_bytes,
            ];
            let sizes =
                sizes.map(|size| size.map(|size| Cell::bytes(size as f64)).unwrap_or_default());
            table.push(
                [&[Cell::text(&subject.name), Cell::text(&m.allocator)][..], &sizes].concat(),
            );
        }
    }
    table.pruned()
}

/// A prediction fills a gap, and never wins.
fn heaps(module: &Module, allocator: &str) -> Vec<Cell> {
    let mut cells = contest(module, Metric::Heap, allocator);
    for (cell, subject) in cells.iter_mut().zip(&module.subjects) {
        if let Some(bytes) = subject.predicted_jemalloc_bytes
            && allocator == JEMALLOC
            && cell.value.is_none()
        {
            let bytes = bytes as f64;
            *cell = Cell::figure(bytes, format!("predicted {}", units::bytes(bytes)));
        }
    }
    cells
}

fn memory_against(report: &Report, module: &Module, benchmark: Benchmark) -> Option<Chart> {
    let mut series = Vec::new();
    for (subject, measurement) in report.holders(module) {
        let Some(time) = Metric::Time(benchmark).of(measurement) else { continue };
        let heap = measurement.live_bytes as f64;
        series.push(Series {
            intervals: vec![(heap, time.low, time.high)],
            marked: subject.is_llvm(),
            ..Series::new(&subject.name, report.colour(&subject.name), vec![(heap, time.median)])
        });
    }
    let (heaps, times): (Vec<f64>, Vec<f64>) = series.iter().map(|series| series.points[0]).unzip();
    let x = Axis::from_zero("heap", &heaps, |at| units::trimmed(units::bytes(at)));
    let y =
        Axis::from_zero(&time_title(benchmark), &times, |at| units::trimmed(units::duration(at)));
    let chart = chart::plot(&format!("Memory against {benchmark} time"), &x, &y, &series)?;
    let llvm = if series.iter().any(|series| series.marked) { " ◆ is LLVM." } else { "" };
    Some(chart.with_note(&format!("Lower left is better. Upright lines are intervals.{llvm}")))
}
