//! Every workload's time with its interval, and the heap after edits.

use irweigh_results::statistics::{Benchmark, Comparison, Estimate, Metric, distinct, lowest};
use irweigh_results::{Module, SubjectResult};

use super::{Report, glossary};
use crate::chart::{self, Bar, Chart};
use crate::document::Block;
use crate::figures::MARKS;
use crate::{Cell, TextTable, figures, units};

/// Charts beyond these are folded away.
const SHOWN: usize = 6;

pub(super) fn section(report: &Report) -> Vec<Block> {
    let mut benchmarks = report.benchmarks();
    // Classes of key have a section of their own.
    benchmarks.sort_by_key(|benchmark| benchmark.workload.starts_with("lookup-"));
    let modules = report.for_each_module(&|module| {
        let mut charts = Vec::new();
        for allocator in &report.allocators {
            charts.extend(benchmarks.iter().filter_map(|&it| times(report, module, it, allocator)));
        }
        let folded = charts.split_off(charts.len().min(SHOWN));
        vec![
            Block::Charts(charts),
            Block::fold("The other workloads", vec![Block::Charts(folded)]),
            Block::fold(
                "The heap after edits",
                vec![Block::Table(compacting(report, module)), Block::Table(heap_after(module))],
            ),
        ]
    });
    let key = format!(
        "Bars are medians. Whiskers are the intervals of the ratios to the fastest, *. {MARKS} {}",
        glossary::cache_states(&benchmarks)
    );
    Block::explained(vec![glossary::benchmarks(&benchmarks)], modules, &key)
}

fn times(report: &Report, module: &Module, benchmark: Benchmark, allocator: &str) -> Option<Chart> {
    let metric = Metric::Time(benchmark);
    let timed: Vec<(&SubjectResult, Estimate)> =
        module.subjects.iter().filter_map(|s| Some((s, metric.under(s, allocator)?))).collect();
    let fastest = lowest(&timed.iter().map(|entry| entry.1).collect::<Vec<_>>())?;
    let bar = |&(subject, time): &(&SubjectResult, Estimate)| {
        let against = Comparison::of(time, fastest, module.comparisons());
        let against = against.filter(|_| time != fastest);
        let mark = match against {
            Some(against) => figures::mark(against.verdict).sign(),
            None if timed.len() > 1 && time == fastest => "*",
            None => "",
        };
        let text = format!("{mark}{}", figures::show(metric, time.median));
        let reach = against.and_then(|against| against.reach).map(f64::exp);
        let interval = reach.map(|reach| (time.median / reach, time.median * reach));
        Bar { interval, ..Bar::new(&subject.name, time.median, report.colour(&subject.name), text) }
    };
    let under =
        if allocator == report.allocator() { String::new() } else { format!(", {allocator}") };
    chart::bars(
        &format!("{}{under}", figures::time_title(benchmark)),
        &timed.iter().map(bar).collect::<Vec<_>>(),
        None,
    )
}

fn compacting(report: &Report, module: &Module) -> TextTable {
    let time = Metric::Time(Benchmark::whole("compact"));
    let metrics = [Metric::Heap, Metric::Edited, Metric::Compacted, time];
    let mut table =
        TextTable::new(&["subject", "loaded", "after churn", "compacted", "compacting took"]);
    for (subject, measurement) in report.holders(module) {
        let cell = |metric: Metric| {
            let figure = metric.of(measurement).map(|estimate| estimate.median);
            figure.map(|it| Cell::figure(it, figures::show(metric, it))).unwrap_or_default()
        };
        if measurement.compacted_bytes.is_some() {
            table.push([Cell::text(&subject.name)].into_iter().chain(metrics.map(cell)).collect());
        }
    }
    table.pruned()
}

fn heap_after(module: &Module) -> TextTable {
    let mut table =
        TextTable::new(&["subject", "workload", "allocator", "loaded", "after", "change"]);
    for subject in &module.subjects {
        for measurement in &subject.measurements {
            for timing in &measurement.timings {
                let Some(after) = timing.live_bytes_after else { continue };
                let before = measurement.live_bytes as f64;
                let after = after as f64;
                let change = after / before.max(1.0) - 1.0;
                table.push(vec![
                    Cell::text(&subject.name),
                    Cell::text(&timing.workload),
                    Cell::text(&measurement.allocator),
                    Cell::bytes(before),
                    Cell::bytes(after),
                    Cell::figure(change, units::percent_change(change)),
                ]);
            }
        }
    }
    table
}

/// Names the subjects whose heaps grow least and most in the edit churn.
pub(super) fn churn_finding(report: &Report) -> Option<String> {
    let mut changes = Vec::new();
    for module in report.modules() {
        for (subject, measurement) in report.holders(module) {
            let after = Metric::Edited.of(measurement);
            let loaded = measurement.live_bytes.max(1) as f64;
            let change = after.map(|after| after.median / loaded - 1.0);
            changes.extend(change.map(|change| (change, &subject.name, &module.name)));
        }
    }
    changes.sort_by(|a, b| a.0.total_cmp(&b.0));
    let end = |&(change, subject, module): &(f64, &String, &String)| {
        let on = if report.modules().len() > 1 { format!(" on {module}") } else { String::new() };
        format!("{} ({subject}{on})", units::percent_change(change))
    };
    let ends = distinct([end(changes.first()?), end(changes.last()?)]);
    let compacted = compacting_finding(report).unwrap_or_default();
    Some(format!(
        "Random edits to every function change the heap by {}.{compacted}",
        ends.join(" to ")
    ))
}

/// For the subject and the module in which compacting frees the greatest share.
fn compacting_finding(report: &Report) -> Option<String> {
    let all = report.modules().iter().flat_map(|module| report.holders(module));
    let with_heaps = all.filter_map(|(subject, measurement)| {
        let [edited, compacted] = [measurement.edited_bytes?, measurement.compacted_bytes?];
        Some((subject, measurement, edited as f64, compacted as f64))
    });
    let (subject, measurement, edited, compacted) =
        with_heaps.min_by(|a, b| (a.3 / a.2).total_cmp(&(b.3 / b.2)))?;
    let metric = Metric::Time(Benchmark::whole("compact"));
    let time = metric.of(measurement).map(|time| figures::show(metric, time.median));
    Some(format!(
        " Compacting takes {} from {} to {}{}.",
        subject.name,
        units::bytes(edited),
        units::bytes(compacted),
        time.map(|time| format!(" in {time}")).unwrap_or_default(),
    ))
}
