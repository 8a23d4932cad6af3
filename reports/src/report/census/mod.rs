//! What each census found.

mod advice;
mod findings;
mod page;
mod summary;
mod tables;
mod whole_program;

use irweigh_subject::Measurement;
use irweigh_subject::census::Census;

use super::Report;
use crate::Terminal;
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
}

impl View<'_> {
    fn heading(&self) -> Block {
        Block::Heading(match (&self.census.program, &*self.title) {
            (Some(program), "peak") => format!("{program} at its peak"),
            (Some(program), title) => format!("{title}: {program}"),
            (None, title) => format!("{title}: {}", self.names.of(&self.census.root)),
        })
    }
}

const ROWS_IN_TEXT: usize = 8;
const OWNERS_IN_TEXT: usize = 16;
const ROWS_ON_PAGE: usize = 200;

fn views(report: &Report, rows: usize) -> Vec<View<'_>> {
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
            views.push(View { title, census, measurement, names, rows });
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
    views(report, 0).iter().flat_map(findings::warnings).collect()
}

/// What a report would say that this snapshot's census does not know.
pub fn census_warnings(measurement: &Measurement) -> Vec<String> {
    let Some(census) = measurement.census.as_deref() else { return Vec::new() };
    let title = census.name.clone();
    let names = ShortNames::new(&[census]);
    findings::warnings(&View { title, census, measurement, names, rows: 0 })
}

pub(super) fn in_brief(report: &Report, terminal: Terminal) -> String {
    summary::terminal(&views(report, 0), report.warnings(), terminal)
}

/// For a pull request, or a terminal that asked for details.
pub(super) fn in_detail(report: &Report) -> Vec<Block> {
    let blocks = |view: &View| {
        let mut blocks = vec![
            view.heading(),
            Block::Warnings(findings::warnings(view)),
            Block::List(findings::all(view)),
            Block::Table(whole_program::resident(view)),
        ];
        if !view.census.is_of_whole_program() {
            blocks.push(Block::Table(tables::gaps(view)));
        }
        blocks.push(Block::Tree(tables::owners(view, OWNERS_IN_TEXT)));
        blocks.push(whole_program::curve_in_brief(view));
        let tables =
            [tables::types, tables::enums, tables::fields, tables::arenas, tables::large_sites];
        blocks.extend(tables.map(|table| Block::Table(table(view))));
        blocks.extend(advice::in_detail(view));
        blocks
    };
    views(report, ROWS_IN_TEXT).iter().flat_map(blocks).collect()
}

pub(super) fn sections(report: &Report) -> Vec<Panel> {
    let views = views(report, ROWS_ON_PAGE);
    let mut sections = Vec::new();
    for (title, section) in page::SECTIONS {
        let panels = views.iter().map(|view| Panel::new(&view.title, section(view)));
        sections.push(Panel::new(title, vec![Block::choice("Snapshot", panels.collect())]));
    }
    sections
}

/// For a report that has other subjects too.
pub(super) fn as_one_section(report: &Report) -> Vec<Block> {
    let sections = sections(report).into_iter().filter(|section| !section.blocks.is_empty());
    sections.flat_map(|it| [Block::Heading(it.title)].into_iter().chain(it.blocks)).collect()
}
