//! What each census found.

mod advice;
mod findings;
mod tables;
mod whole_program;

use irweigh_subject::Measurement;
use irweigh_subject::census::Census;

use super::Report;
use crate::TextTable;
use crate::document::{Block, Panel};
use crate::short_names::ShortNames;

/// One census, and how much of it is shown.
struct View<'a> {
    title: String,
    census: &'a Census,
    measurement: &'a Measurement,
    names: ShortNames<'a>,
    /// The most rows in a table.
    rows: usize,
    /// The least share of a branch in the tree.
    least_share: f64,
}

const ROWS_IN_BRIEF: usize = 8;
const ROWS_ON_PAGE: usize = 200;
const LEAST_SHARE_IN_BRIEF: f64 = 0.04;

fn views(report: &Report, rows: usize, least_share: f64) -> Vec<View<'_>> {
    let mut views = Vec::new();
    for module in report.modules() {
        for subject in &module.subjects {
            let Some(measurement) = subject.measurements.first() else { continue };
            let Some(census) = measurement.census.as_deref() else { continue };
            let title = match report.subjects.len() {
                1 => module.name.clone(),
                _ => format!("{} in {}", module.name, subject.name),
            };
            let names = ShortNames::new(&[census]);
            views.push(View { title, census, measurement, names, rows, least_share });
        }
    }
    views
}

/// Whether all the figures are of snapshots, which have no instructions and no times to compare.
pub(super) fn is_all(report: &Report) -> bool {
    let mut all = report.all_subjects().flat_map(|subject| &subject.measurements).peekable();
    all.peek().is_some() && all.all(|each| each.census.is_some() && each.instructions == 0)
}

pub(super) fn warnings(report: &Report) -> Vec<String> {
    views(report, 0, 0.0).iter().flat_map(findings::warnings).collect()
}

/// What a report would say that this snapshot's census does not know.
pub fn census_warnings(measurement: &Measurement) -> Vec<String> {
    let Some(census) = measurement.census.as_deref() else { return Vec::new() };
    let title = census.name.clone();
    let names = ShortNames::new(&[census]);
    findings::warnings(&View { title, census, measurement, names, rows: 0, least_share: 0.0 })
}

/// For a terminal or a pull request.
pub(super) fn summary(report: &Report) -> Vec<Block> {
    let blocks = |view: &View| {
        let subject =
            view.census.program.clone().unwrap_or_else(|| view.names.of(&view.census.root));
        let mut blocks = vec![
            Block::Heading(format!("{}: {subject}", view.title)),
            Block::Warnings(findings::warnings(view)),
            Block::List(findings::all(view)),
            Block::Table(whole_program::resident(view)),
        ];
        if !view.census.is_of_whole_program() {
            blocks.push(Block::Table(tables::gaps(view)));
        }
        blocks.extend([Block::Tree(tables::owners(view)), whole_program::curve_in_brief(view)]);
        let tables =
            [tables::types, tables::enums, tables::fields, tables::arenas, tables::large_sites];
        blocks.extend(tables.map(|table| Block::Table(table(view))));
        blocks.extend(advice::in_brief(view));
        blocks
    };
    views(report, ROWS_IN_BRIEF, LEAST_SHARE_IN_BRIEF).iter().flat_map(blocks).collect()
}

pub(super) fn section(report: &Report) -> Vec<Block> {
    let views = views(report, ROWS_ON_PAGE, 0.0);
    let panels = views.iter().map(|view| Panel::new(&view.title, page(view)));
    vec![Block::choice("Snapshot", panels.collect())]
}

fn page(view: &View) -> Vec<Block> {
    let part = |heading: &str, figures: Block, key: &str| {
        Block::explained(vec![Block::Heading(heading.to_owned())], figures, key)
    };
    let gaps = Block::Table(tables::gaps(view));
    let sites = Block::Table(with_first("bytes", tables::sites(view)));
    let owners = part(
        "Who owns what",
        Block::Tree(tables::owners(view)),
        "Each bar has all that lies below its field. A field that recurs is folded into its first \
         time, a shared block goes to its first owner, and twigs under 0.2% are left out.",
    );
    let (opening, ending) = if view.census.is_of_whole_program() {
        let resident = part(
            "From the heap to resident memory",
            Block::Table(whole_program::resident(view)),
            "The rounding is worked out from the blocks' sizes. The rest is counted in pages.",
        );
        let curve = part(
            "The heap over time",
            whole_program::curve(view),
            "The clock is the number of allocations. The curve is grey after this snapshot.",
        );
        let sites = part(
            "Allocation sites",
            sites,
            "These are the blocks whose type no owner tells. A type here is the one that the call \
             stack names.",
        );
        let gaps = Block::fold("The fields at which the walk stops", vec![gaps]);
        ([resident, owners, curve, advice::in_full(view)].concat(), [sites, vec![gaps]].concat())
    } else {
        let gaps = part(
            "What is not known",
            gaps,
            "The walk stops at these fields. What lies behind one is guessed by taking every word \
             for a pointer, and is no part of what the root owns.",
        );
        let rest = if view.census.sites.is_empty() {
            Block::Table(tables::unreached(view))
        } else {
            sites
        };
        let rest = Block::fold("The rest of the program's heap", vec![rest]);
        ([advice::in_full(view), gaps, owners].concat(), vec![rest])
    };
    let parts = [
        vec![Block::List(findings::all(view))],
        opening,
        part(
            "Types",
            Block::Table(with_first("in all", tables::types(view))),
            "A type that lies inline in another is in both rows. Unused is padding, and in an enum \
             what the smaller variants leave. Owns is the heap below the instances, at any depth.",
        ),
        part(
            "Enums",
            Block::Table(tables::enums(view)),
            "Their size falls only when all the variants that set it shrink.",
        ),
        vec![Block::fold("Each enum's variants", vec![tables::variants(view)])],
        part(
            "Owning fields",
            Block::Table(with_first("bytes", tables::fields(view))),
            "Bytes are as requested, and include the spare capacity. [] stands for the elements of \
             a container.",
        ),
        vec![Block::fold("The lengths of the largest lists", vec![tables::lengths(view)])],
        part(
            "Arenas",
            Block::Table(tables::arenas(view)),
            "The rest was handed out, but no reference with a type leads to it.",
        ),
        ending,
    ];
    parts.into_iter().flatten().collect()
}

/// A phone shows only the first columns.
fn with_first(heading: &str, mut table: TextTable) -> TextTable {
    table.move_to_front(heading);
    table
}
