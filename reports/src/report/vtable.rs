//! What the vtable pointer costs, asked for and after each allocator's rounding.

use irweigh_results::Module;

use super::Report;
use crate::document::Block;
use crate::figures::allocator_phrase;
use crate::{Cell, TextTable, prose, units};

/// What dropping the vtable saves on one module under one allocator, in bytes.
struct Saving {
    requested: f64,
    rounded: f64,
    values: f64,
    heap: f64,
    is_rounded: bool,
}

impl Saving {
    fn of(report: &Report, module: &Module, allocator: &str) -> Option<Self> {
        let (with, without) = pair(report)?;
        let under = |name| module.subject(name)?.under(allocator);
        let (with, without) = (under(with)?, under(without)?);
        (with.values > 0 && with.live_bytes > 0).then_some(Self {
            requested: with.requested_bytes as f64 - without.requested_bytes as f64,
            rounded: with.live_bytes as f64 - without.live_bytes as f64,
            values: with.values as f64,
            heap: with.live_bytes as f64,
            is_rounded: with.is_rounded(),
        })
    }
}

/// A variant with a vtable pointer, and the one that differs from it in nothing else.
pub(super) fn pair(report: &Report) -> Option<(&str, &str)> {
    report.differing_in_layout("dyn", "tagged")
}

pub(super) fn finding(report: &Report) -> Option<String> {
    let savings = |allocator: &str| -> Vec<Saving> {
        report.modules().iter().filter_map(|module| Saving::of(report, module, allocator)).collect()
    };
    let range = |savings: &[Saving], figure: fn(&Saving) -> f64, show| {
        prose::range(&savings.iter().map(figure).collect::<Vec<_>>(), show)
    };
    let tenths = |bytes: f64| units::trimmed(format!("{bytes:.1}"));
    let mut requested = None;
    let mut rounded = Vec::new();
    for allocator in &report.allocators {
        let mut savings = savings(allocator);
        if !savings.is_empty() {
            requested.get_or_insert(range(&savings, |s| s.requested / s.values, tenths));
        }
        savings.retain(|saving| saving.is_rounded);
        if !savings.is_empty() {
            rounded.push(format!(
                "{} under {} ({} of the heap)",
                range(&savings, |s| s.rounded / s.values, tenths),
                allocator_phrase(allocator),
                range(&savings, |s| s.rounded / s.heap, units::percent),
            ));
        }
    }
    let mut finding = format!("Dropping the vtable saves {} bytes per value.", requested?);
    if !rounded.is_empty() {
        finding += &format!(" After rounding that is {}.", prose::listed(&rounded));
    }
    Some(finding)
}

pub(super) fn blocks(report: &Report) -> Vec<Block> {
    let Some((with, without)) = pair(report) else { return Vec::new() };
    let names: Vec<&str> = report.modules().iter().map(|module| module.name.as_str()).collect();
    let mut table = TextTable::of_names("module", &names);
    let mut column = |heading: &str, allocator: &str, cell: fn(Saving) -> Cell| {
        let cell = |module| Saving::of(report, module, allocator).map(cell).unwrap_or_default();
        table.push_column(heading, report.modules().iter().map(cell).collect());
    };
    column("requested", report.allocator(), |s| Cell::bytes(s.requested));
    column("a value", report.allocator(), |s| per_value(s.requested / s.values));
    for allocator in report.allocators.iter().filter(|name| report.is_rounded_by(name)) {
        column(&format!("rounded, {allocator}"), allocator, |s| Cell::bytes(s.rounded));
        column("a value", allocator, |s| per_value(s.rounded / s.values));
        column("of the heap", allocator, |s| Cell::percent(s.rounded / s.heap));
    }
    let key = format!(
        "{with} less {without}. A smaller request saves memory only when it drops into a smaller \
         size class, so 8 bytes often save 0 or 16."
    );
    let heading = Block::Heading("What the vtable costs".to_owned());
    Block::explained(vec![heading], Block::Table(table.pruned()), &key)
}

fn per_value(bytes: f64) -> Cell {
    Cell::figure(bytes, format!("{bytes:.1} B"))
}
