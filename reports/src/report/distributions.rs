//! How long a module's lists are, and so which inline capacity would hold most of them.

use irweigh_results::Module;
use irweigh_results::statistics::total;
use irweigh_subject::Distribution;

use super::Report;
use crate::chart::{self, Bar, Chart, Colour};
use crate::document::{Block, Panel};
use crate::{Cell, TextTable, prose, units};

/// The longest list in each bar of a chart but the last: the capacities that people choose among.
const CAPACITIES: [u64; 10] = [0, 1, 2, 3, 4, 6, 8, 16, 32, 64];
const PERCENTILES: [u8; 3] = [50, 90, 99];

pub(super) fn section(report: &Report) -> Vec<Block> {
    let modules = report.for_each_module(&|module| {
        let panel = |(holders, all): (String, &[Distribution])| {
            let all: Vec<_> = all.iter().filter(|each| lists(each) > 0.0).collect();
            let charts = all.iter().filter_map(|each| histogram(each)).collect();
            Panel::new(&holders, vec![Block::Table(table(&all)), Block::Charts(charts)])
        };
        vec![Block::choice("Held by", by_holders(module).into_iter().map(panel).collect())]
    });
    let text = "How long the lists are after the load. A bar is the share of the lists with that \
        length. In brackets is the share that would fit in an inline capacity of that length.";
    let key = match report.variants().next() {
        Some(_) => "The variants keep no use maps, and show what theirs would hold.",
        None => "",
    };
    Block::explained(vec![Block::text(text)], modules, key)
}

/// Each set of distributions, with who has it. All variants have the same, and come last.
fn by_holders(module: &Module) -> Vec<(String, &[Distribution])> {
    let mut subjects: Vec<_> = module.subjects.iter().collect();
    subjects.sort_by_key(|subject| subject.is_variant());
    let mut sets: Vec<(Vec<&str>, &[Distribution])> = Vec::new();
    for subject in subjects {
        let Some(measurement) = subject.measurements.first() else { continue };
        match sets.iter_mut().find(|set| set.1 == measurement.distributions) {
            Some(set) => set.0.push(&subject.name),
            None => sets.push((vec![&subject.name], &measurement.distributions)),
        }
    }
    let title = |names: &[&str]| match names {
        [first, rest @ ..] if rest.len() > 1 => format!("{first} and {} more", rest.len()),
        _ => prose::listed(names),
    };
    sets.into_iter().map(|(names, set)| (title(&names), set)).collect()
}

fn lists(distribution: &Distribution) -> f64 {
    total(distribution.bars.iter().map(|bar| bar.count))
}

/// The share of the lists that are no longer than `capacity`.
fn fitting(distribution: &Distribution, capacity: u64) -> f64 {
    let short = distribution.bars.iter().filter(|bar| bar.length <= capacity);
    total(short.map(|bar| bar.count)) / lists(distribution)
}

fn table(all: &[&Distribution]) -> TextTable {
    let mut table = TextTable::new(&["distribution", "lists", "mean"]);
    table.headings.extend(PERCENTILES.map(|percent| format!("{percent}% fit in")));
    table.headings.push("longest".to_owned());
    for &each in all {
        let lengths = || each.bars.iter().map(|bar| bar.length);
        let entries: f64 = each.bars.iter().map(|bar| bar.length as f64 * bar.count as f64).sum();
        let mean = entries / lists(each);
        let capacity = |percent: u8| {
            lengths().find(|&length| fitting(each, length) >= f64::from(percent) / 100.0)
        };
        let mut cells = vec![
            Cell::text(&each.name),
            Cell::count(lists(each) as u64),
            Cell::figure(mean, units::number(mean)),
        ];
        let ends = PERCENTILES.map(capacity).into_iter().chain([lengths().max()]);
        cells.extend(ends.map(|length| length.map(Cell::count).unwrap_or_default()));
        table.push(cells);
    }
    table
}

fn histogram(distribution: &Distribution) -> Option<Chart> {
    let longest = distribution.bars.iter().map(|bar| bar.length).max()?;
    let mut bars = Vec::new();
    let mut shortest = 0;
    let mut fitted = 0.0;
    for capacity in CAPACITIES.into_iter().filter(|&capacity| capacity < longest).chain([longest]) {
        let name = match capacity - shortest {
            0 => units::count(capacity),
            _ => format!("{shortest}-{}", units::count(capacity)),
        };
        let fits = fitting(distribution, capacity);
        // Rounded down, so that 100% means all.
        let fits_percent = (fits * 1000.0).floor() / 10.0;
        let text = format!("{:.1}% ({fits_percent:.1}% fit)", (fits - fitted) * 100.0);
        if fits > 0.0 {
            bars.push(Bar::new(&name, fits - fitted, Colour::nth(0), text));
        }
        shortest = capacity.saturating_add(1);
        fitted = fits;
    }
    chart::bars(&distribution.name, &bars, None)
}
