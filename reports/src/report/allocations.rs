//! How often each subject calls the allocator, and from where.

use irweigh_results::{Dhat, Module, SubjectResult};
use irweigh_subject::Measurement;

use super::Report;
use crate::chart::{self, Bar, Chart};
use crate::document::{Block, Panel};
use crate::{Cell, TextTable, units};

pub(super) fn section(report: &Report) -> Vec<Block> {
    let modules = report.for_each_module(&|module| {
        let charts = [
            counts(report, module, "Calls to the allocator during the load", |m| {
                Some(m.allocations)
            }),
            counts(report, module, "Blocks live after the load", |m| m.live_blocks),
        ];
        let sites = |subject: &SubjectResult| {
            Some(Panel::new(&subject.name, vec![Block::Table(call_sites(subject.dhat.as_ref()?))]))
        };
        let sites = Block::choice("Subject", module.subjects.iter().filter_map(sites).collect());
        vec![
            Block::Charts(charts.into_iter().flatten().collect()),
            sites,
            Block::fold("dhat beside the counting allocator", vec![Block::Table(dhat(module))]),
        ]
    });
    vec![modules]
}

fn counts(
    report: &Report,
    module: &Module,
    title: &str,
    count: fn(&Measurement) -> Option<u64>,
) -> Option<Chart> {
    let bar = |(subject, measurement): (&SubjectResult, &Measurement)| {
        let count = count(measurement)?;
        Some(Bar::new(
            &subject.name,
            count as f64,
            report.colour(&subject.name),
            units::count(count),
        ))
    };
    chart::bars(
        title,
        &report.holders(module).into_iter().filter_map(bar).collect::<Vec<_>>(),
        None,
    )
}

fn call_sites(dhat: &Dhat) -> TextTable {
    let mut table = TextTable::new(&["top call sites, by dhat", "blocks", "share", "bytes"]);
    for site in &dhat.call_sites {
        table.push(vec![
            Cell::text(without_modules(&site.function)),
            Cell::count(site.blocks),
            Cell::percent(site.blocks as f64 / dhat.total_blocks.max(1) as f64),
            Cell::bytes(site.bytes as f64),
        ]);
    }
    table
}

/// `<a::b::List as a::Store>::set` reads better as `<List as Store>::set`. A free function keeps
/// its path, since nothing else says where it is.
fn without_modules(function: &str) -> String {
    let paths = function.split_inclusive(['<', '>', ' ', ',', '&']);
    let from_type = |path: &str| {
        let mut starts = std::iter::once(0).chain(path.match_indices("::").map(|(at, _)| at + 2));
        starts.find(|&at| path[at..].starts_with(char::is_uppercase)).unwrap_or(0)
    };
    paths.map(|path| &path[from_type(path)..]).collect()
}

fn dhat(module: &Module) -> TextTable {
    let mut table = TextTable::new(&[
        "subject",
        "allocations, dhat",
        "counted",
        "live blocks, dhat",
        "counted",
        "live bytes, dhat",
        "counted",
        "peak bytes, dhat",
        "counted",
    ]);
    for subject in &module.subjects {
        let (Some(dhat), Some(counted)) = (&subject.dhat, subject.measurements.first()) else {
            continue;
        };
        let pairs = [
            [Some(dhat.total_blocks), Some(counted.allocations)],
            [Some(dhat.live_blocks), counted.live_blocks],
            [Some(dhat.live_bytes), Some(counted.requested_bytes)],
            [Some(dhat.peak_bytes), counted.peak_requested_bytes],
        ];
        let cells = pairs.as_flattened().iter().map(|n| n.map(Cell::count).unwrap_or_default());
        table.push([Cell::text(&subject.name)].into_iter().chain(cells).collect());
    }
    table
}

#[cfg(test)]
mod tests {
    use super::without_modules;

    #[test]
    fn a_call_site_keeps_its_types_and_drops_their_modules() {
        assert_eq!(
            without_modules("<a::b::List<E,L> as a::Store<E>>::set"),
            "<List<E,L> as Store<E>>::set"
        );
        assert_eq!(without_modules("a::Key::new"), "Key::new");
        assert_eq!(without_modules("a::bitcode::read"), "a::bitcode::read");
    }
}
