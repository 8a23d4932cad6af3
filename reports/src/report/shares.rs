//! Every subject relative to the baseline, and to LLVM.

use std::slice;

use irweigh_results::Module;
use irweigh_results::statistics::{Benchmark, Metric, Ratio};

use super::{Report, project};
use crate::chart::{self, Bar, Chart};
use crate::document::{Block, Panel};
use crate::figures::{self, MARKS, allocator_phrase, times};
use crate::{Cell, TextTable};

/// Nothing for one module.
pub(super) fn how_averaged(report: &Report) -> &'static str {
    match report.modules() {
        [_] => "",
        _ if project::is_project(report) => {
            "Heaps and allocations are totals over the modules, and the rest are geometric means."
        }
        _ => "Ratios are geometric means over the modules.",
    }
}

pub(super) fn ratio_key(report: &Report) -> String {
    let key = format!("Below 1× is smaller or faster. {MARKS}");
    match how_averaged(report) {
        "" => key,
        how => format!("{how} {key} ↕ means that the modules disagree."),
    }
}

pub(super) fn section(report: &Report) -> Vec<Block> {
    let mut blocks = means(report, &report.baseline);
    if blocks.is_empty() {
        return blocks;
    }
    let panel =
        |metric: Metric| Panel::new(&metric.name(), vec![Block::Charts(charts(report, metric))]);
    if report.modules().len() > 1 {
        blocks.push(Block::choice("Figure", Metric::SHARED.map(panel).into()));
    }
    blocks.push(by_module(report, &report.baseline));
    if let Some(llvm) = report.llvm().filter(|&llvm| llvm != report.baseline) {
        blocks.push(Block::Heading("Against LLVM".to_owned()));
        blocks.extend(means(report, llvm));
        blocks.push(by_module(report, llvm));
    }
    blocks
}

/// The three charts that stand beside the findings.
pub(super) fn at_a_glance(report: &Report) -> Vec<Block> {
    let chart = |metric: Metric, name: &str| {
        chart(report, report.modules(), metric, &format!("{name}, relative to {}", report.baseline))
    };
    let charts = [
        chart(Metric::Heap, "Heap"),
        chart(Metric::Allocations, "Allocations"),
        chart(Metric::Time(Benchmark::LOAD), "Load time"),
    ];
    Block::explained(
        Vec::new(),
        Block::Charts(charts.into_iter().flatten().collect()),
        &ratio_key(report),
    )
}

pub(super) fn means(report: &Report, baseline: &str) -> Vec<Block> {
    let others = others(report, baseline);
    let mut table = TextTable::of_names("subject", &others);
    for metric in Metric::SHARED {
        let cells = others.iter().map(|name| report.ratio_cell(metric, name, baseline));
        table.push_column(&metric.name(), cells.collect());
    }

    let allocator = allocator_phrase(report.allocator_of(baseline));
    let text = format!("Relative to {baseline}, with both sides on {allocator}.");
    Block::explained(vec![Block::Text(text)], Block::Table(table.pruned()), &ratio_key(report))
}

fn others<'a>(report: &'a Report, baseline: &str) -> Vec<&'a str> {
    report.names().into_iter().filter(|&name| name != baseline).collect()
}

fn by_module(report: &Report, baseline: &str) -> Block {
    let names: Vec<&str> = report.modules().iter().map(|module| module.name.as_str()).collect();
    let panel = |&subject: &&str| {
        let mut table = TextTable::of_names("module", &names);
        for metric in Metric::SHARED {
            let cell = |module| -> Cell {
                let modules = slice::from_ref(module);
                let ratio = Ratio::across(
                    modules,
                    metric,
                    report.allocator_of(baseline),
                    subject,
                    baseline,
                );
                ratio.map(|ratio| figures::ratio_cell(&ratio, 1)).unwrap_or_default()
            };
            table.push_column(&metric.name(), report.modules().iter().map(cell).collect());
        }
        Panel::new(subject, vec![Block::Table(table.pruned())])
    };
    let subjects = if names.len() > 1 { others(report, baseline) } else { Vec::new() };
    let choice = Block::choice("Subject", subjects.iter().map(panel).collect());
    Block::fold(&format!("One subject relative to {baseline}, module by module"), vec![choice])
}

fn charts(report: &Report, metric: Metric) -> Vec<Chart> {
    let mean = chart(report, report.modules(), metric, "All modules");
    let each = |(module, _)| chart(report, slice::from_ref(module), metric, &module.name);
    mean.into_iter().chain(project::featured(report).into_iter().filter_map(each)).collect()
}

fn chart(report: &Report, modules: &[Module], metric: Metric, title: &str) -> Option<Chart> {
    let allocator = report.allocator_of(&report.baseline);
    let bar = |name: &str| {
        let ratio = Ratio::across(modules, metric, allocator, name, &report.baseline)?;
        Some(ratio_bar(report, name, &ratio, name == report.baseline))
    };
    let bars: Vec<Bar> = report.names().into_iter().filter_map(bar).collect();
    chart::bars(title, &bars, Some(1.0)).filter(|_| bars.len() > 1)
}

pub(super) fn ratio_bar(report: &Report, subject: &str, ratio: &Ratio, is_baseline: bool) -> Bar {
    let mark = if is_baseline { "" } else { figures::ratio_mark(ratio).sign() };
    let text = format!("{mark}{}", times(ratio.mean));
    let interval = ratio.overall().interval().filter(|_| !is_baseline);
    Bar { interval, ..Bar::new(subject, ratio.mean, report.colour(subject), text) }
}
