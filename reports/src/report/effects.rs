//! The effect of the layout and of the table, each with the other held fixed.

use std::cmp::Reverse;

use irweigh_results::statistics::{Benchmark, Metric, distinct};

use super::shares::{ratio_bar, ratio_key};
use super::{Report, vtable};
use crate::TextTable;
use crate::chart::{self, Bar};
use crate::document::{Block, Panel};

#[derive(Clone, Copy)]
pub(super) enum Varied {
    Layout,
    UniquingTable,
}

/// Two or more variants that differ in one thing.
pub(super) struct Family<'a> {
    /// What they share.
    pub(super) fixed: &'a str,
    pub(super) variants: Vec<&'a str>,
    /// What each has of its own.
    pub(super) choices: Vec<&'a str>,
}

/// The largest family first.
pub(super) fn families(report: &Report, varied: Varied) -> Vec<Family<'_>> {
    let members = || {
        report.variants().map(move |(name, layout, table)| match varied {
            Varied::Layout => (table, (name, layout)),
            Varied::UniquingTable => (layout, (name, table)),
        })
    };
    let family = |fixed| {
        let (variants, choices) = members().filter(|m| m.0 == fixed).map(|m| m.1).unzip();
        Family { fixed, variants, choices }
    };
    let mut families: Vec<_> = distinct(members().map(|m| m.0)).into_iter().map(family).collect();
    families.retain(|family| family.variants.len() > 1);
    families.sort_by_key(|family| Reverse(family.variants.len()));
    families
}

pub(super) fn section(report: &Report) -> Vec<Block> {
    let mut blocks = vtable::blocks(report);
    for (varied, heading, label, telling) in [
        (Varied::Layout, "The layout, with the table held fixed", "Table", "walk"),
        (Varied::UniquingTable, "The table, with the layout held fixed", "Layout", "lookup"),
    ] {
        let panel = |family: &Family| panel(report, family, telling);
        let choice = Block::choice(label, families(report, varied).iter().map(panel).collect());
        let key = format!("Relative to the first variant. {}", ratio_key(report));
        blocks.extend(Block::explained(vec![Block::Heading(heading.to_owned())], choice, &key));
    }
    blocks
}

/// `telling` is the workload that the varied thing should change most.
fn panel(report: &Report, family: &Family, telling: &str) -> Panel {
    let first = family.variants[0];
    let chart = |&metric: &Metric| {
        let bar = |&name: &&str| {
            Some(ratio_bar(report, name, &report.ratio(metric, name, first)?, name == first))
        };
        let bars: Vec<Bar> = family.variants.iter().filter_map(bar).collect();
        chart::bars(&metric.name(), &bars, Some(1.0)).filter(|_| bars.len() > 1)
    };
    let mut charted = vec![Metric::Heap, Metric::Time(Benchmark::LOAD)];
    charted.extend(report.benchmarks_of(&[telling]).into_iter().map(Metric::Time));

    let sizes =
        [Metric::BytesPerValue, Metric::Requested, Metric::Heap, Metric::Peak, Metric::Allocations];
    let metrics: Vec<Metric> =
        sizes.into_iter().chain(report.benchmarks().into_iter().map(Metric::Time)).collect();
    let names: Vec<String> = metrics.iter().map(|metric| metric.name()).collect();
    let mut table = TextTable::of_names(&format!("relative to {first}"), &names);
    for variant in &family.variants[1..] {
        let cells = metrics.iter().map(|&metric| report.ratio_cell(metric, variant, first));
        table.push_column(variant, cells.collect());
    }
    let blocks = vec![
        Block::Charts(charted.iter().filter_map(chart).collect()),
        Block::fold("Every figure and workload", vec![Block::Table(table.pruned())]),
    ];
    Panel::new(family.fixed, blocks)
}
