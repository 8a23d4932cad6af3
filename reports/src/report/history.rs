//! How the figures moved from commit to commit.

use irweigh_results::Module;
use irweigh_results::merge::Commit;
use irweigh_results::statistics::Metric;

use super::Report;
use crate::chart::{self, Axis, Chart, Colour, Series};
use crate::document::Block;
use crate::figures::allocator_phrase;
use crate::{Cell, TextTable, prose, units};

/// One module at one commit.
struct Step<'a> {
    runs: &'a Commit,
    module: &'a Module,
}

impl Step<'_> {
    fn commit(&self) -> String {
        match self.runs.newest().commit.as_str() {
            "" => "unknown".to_owned(),
            commit => prose::abbreviated(commit),
        }
    }

    fn figure(&self, report: &Report, metric: Metric, subject: &str) -> Option<f64> {
        Some(metric.under(self.module.subject(subject)?, report.allocator())?.median)
    }

    /// What changed since `before` apart from the code.
    fn other_changes(&self, before: &Self) -> Vec<&'static str> {
        let (old, new) = (before.runs.newest(), self.runs.newest());
        let facts = [
            ("input file", before.module.file_digest != self.module.file_digest),
            ("target", old.target != new.target),
            ("compiler", old.compiler != new.compiler),
        ];
        facts.into_iter().filter(|fact| fact.1).map(|fact| fact.0).collect()
    }
}

/// Oldest first. Empty unless the module was weighed at two commits or more.
fn steps<'a>(report: &'a Report, name: &str) -> Vec<Step<'a>> {
    let commits = report.earlier.iter().chain([&report.latest]);
    let steps: Vec<Step> =
        commits.filter_map(|runs| Some(Step { runs, module: runs.module(name)? })).collect();
    if steps.len() > 1 { steps } else { Vec::new() }
}

pub(super) fn section(report: &Report) -> Vec<Block> {
    let modules = report.for_each_module(&|module| {
        let steps = steps(report, &module.name);
        let charts = [Metric::Heap, Metric::BytesPerValue, Metric::Allocations];
        let charts = charts.iter().filter_map(|&metric| chart(report, &steps, metric));
        vec![Block::Charts(charts.collect()), Block::Table(table(report, &steps))]
    });
    Block::explained(Vec::new(), modules, &key(report))
}

pub(super) fn tables(report: &Report) -> Vec<Block> {
    let modules = report
        .for_each_module(&|module| vec![Block::Table(table(report, &steps(report, &module.name)))]);
    Block::explained(Vec::new(), modules, &key(report))
}

fn key(report: &Report) -> String {
    format!(
        "The heap at each commit under {}, in the order of the runs' dates. The other figures are \
         of the last commit.",
        allocator_phrase(report.allocator())
    )
}

fn table(report: &Report, steps: &[Step]) -> TextTable {
    let commits: Vec<String> = steps.iter().map(Step::commit).collect();
    let mut table =
        TextTable::of_names("commit", &commits.iter().map(String::as_str).collect::<Vec<_>>());
    let day =
        |step: &Step| Cell::text(step.runs.newest().date.split('T').next().unwrap_or_default());
    table.push_column("date", steps.iter().map(day).collect());
    let changes =
        steps.windows(2).map(|pair| Cell::text(pair[1].other_changes(&pair[0]).join(", ")));
    table.push_column("also changed", [Cell::default()].into_iter().chain(changes).collect());
    for name in report.names() {
        let heap = |step: &Step| {
            step.figure(report, Metric::Heap, name).map(Cell::bytes).unwrap_or_default()
        };
        table.push_column(name, steps.iter().map(heap).collect());
    }
    table.pruned()
}

fn chart(report: &Report, steps: &[Step], metric: Metric) -> Option<Chart> {
    let series = |(colour, name): (usize, &str)| {
        let figures = steps.iter().enumerate();
        let figures: Vec<(f64, f64)> = figures
            .filter_map(|(at, step)| Some((at as f64, step.figure(report, metric, name)?)))
            .collect();
        let first = figures.first().filter(|first| first.1 > 0.0)?.1;
        let points = figures.iter().map(|&(at, figure)| (at, figure / first - 1.0));
        Some(Series::new(name, Colour::nth(colour), points.collect()))
    };
    let series: Vec<Series> = report.names().into_iter().enumerate().filter_map(series).collect();
    let changes: Vec<f64> =
        series.iter().flat_map(|series| &series.points).map(|point| point.1).collect();
    let ticks = steps.iter().enumerate().map(|(at, step)| (at as f64, step.commit()));
    let x = Axis::with_ticks("commit", ticks.collect());
    let y = Axis::from_zero("change since the first commit", &changes, |at| {
        units::trimmed(units::percent_change(at))
    });
    chart::plot(&metric.name(), &x, &y, &series)
}

/// The largest change in a heap since the commit before.
pub(super) fn finding(report: &Report) -> Option<String> {
    let mut changes = Vec::new();
    for module in report.modules() {
        let [.., before, now] = &steps(report, &module.name)[..] else { continue };
        for name in report.names() {
            let heap =
                |step: &Step| step.figure(report, Metric::Heap, name).filter(|&heap| heap > 0.0);
            if let (Some(old), Some(new)) = (heap(before), heap(now)) {
                let since = (before.commit(), now.other_changes(before));
                changes.push((new / old - 1.0, name, &module.name, since));
            }
        }
    }
    let largest = changes.into_iter().max_by(|a, b| a.0.abs().total_cmp(&b.0.abs()));
    let (change, subject, module, (commit, others)) = largest?;
    if change == 0.0 {
        return Some(format!("No heap has changed since commit {commit}."));
    }
    let also = match others.is_empty() {
        true => String::new(),
        false => format!(" The {} changed too.", prose::listed(&others)),
    };
    let change = units::percent_change(change);
    Some(format!(
        "Since commit {commit}, the heap that moved most is {subject} on {module}: {change}.{also}"
    ))
}
