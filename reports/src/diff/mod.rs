//! What changed between two results, and which rows explain it.

mod blocks;
mod brief;
mod census;
mod pairs;
mod pipelines;
mod project;
mod rows;
mod times;
mod warnings;

use pairs::Pair;

use crate::document::{self, Block, Page, Panel};
use crate::figures::{Metric, allocator_phrase, distinct};
use crate::{Cell, Error, Module, Results, Terminal, TextTable, github, prose, units};

/// How many pairs are explained row by row, unless all are asked for.
const EXPLAINED: usize = 4;

/// Choices for a [`Diff`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DiffOptions {
    /// An old and a new subject to set side by side. Without them, subjects pair up by name.
    pub subjects: Option<(String, String)>,
    /// The allocator to compare under. Without one, the system's where both sides have it.
    pub allocator: Option<String>,
    /// Whether to list every row that changed, and not only the largest.
    pub all_rows: bool,
}

/// The change from one result to another.
#[derive(Debug)]
pub struct Diff {
    title: String,
    blocks: Vec<Block>,
}

impl Diff {
    /// Compares two results, which may be the same one when `options` names two subjects.
    pub fn new(old: &Results, new: &Results, options: &DiffOptions) -> Result<Self, Error> {
        let (pairs, unpaired) = pairs::find(&old.modules, &new.modules, options)?;
        let mut blocks =
            vec![Block::Warnings([warnings::all(old, new, &pairs), unpaired].concat())];
        blocks.extend(sizes(&pairs, options.all_rows));
        if warnings::times_compare(&old.method, &new.method) {
            blocks.extend(times::changes(&pairs));
        }
        Ok(Self { title: compared(&pairs), blocks })
    }

    /// The comparison for a terminal.
    pub fn terminal(&self, terminal: Terminal) -> String {
        document::terminal(&self.blocks, terminal)
    }

    /// The comparison, cut to fit a comment on a pull request.
    pub fn markdown(&self) -> String {
        let text = format!("### irweigh diff\n\n{}", document::markdown(&self.blocks));
        github::fit(&text, github::COMMENT_BYTES, "<code>irweigh diff --out DIR</code> has it.")
    }

    /// The comparison as one page that needs no other file.
    pub fn html(&self) -> String {
        let sections = vec![Panel::new("What changed", self.blocks.clone())];
        Page { title: format!("diff of {}", self.title), subtitle: String::new(), sections }
            .to_string()
    }
}

/// The pairs of an old and a new subject that ran side by side.
fn side_by_side<'a>(modules: &'a [Module], [old, new]: [&str; 2]) -> Vec<Pair<'a>> {
    let subjects = Some((old.to_owned(), new.to_owned()));
    let options = DiffOptions { subjects, ..DiffOptions::default() };
    // Two that share no module, or no allocator, have no change to show.
    pairs::find(modules, modules, &options).map(|(pairs, _)| pairs).unwrap_or_default()
}

/// For a report: the change from an old to a new subject, row by row.
pub(crate) fn in_one_run(modules: &[Module], subjects: [&str; 2]) -> Vec<Block> {
    let pairs = side_by_side(modules, subjects);
    if pairs.is_empty() {
        return Vec::new();
    }
    let mut blocks = sizes(&pairs, false);
    blocks.extend(times::changes(&pairs));
    blocks
}

/// The same in a few sentences.
pub(crate) fn in_brief(modules: &[Module], subjects: [&str; 2]) -> Vec<String> {
    brief::sentences(&side_by_side(modules, subjects))
}

fn sizes(pairs: &[Pair], all_rows: bool) -> Vec<Block> {
    project::sizes(pairs, all_rows).unwrap_or_else(|| sizes_of_each(pairs, all_rows))
}

/// The pairs that changed, the largest change of the heap first.
fn changed_most<'a, 'm>(pairs: &'a [Pair<'m>]) -> Vec<&'a Pair<'m>> {
    let mut changed: Vec<&Pair> = pairs.iter().filter(|pair| rows::any_changed(pair)).collect();
    changed.sort_by(|a, b| b.heap_change().abs().total_cmp(&a.heap_change().abs()));
    changed
}

fn sizes_of_each(pairs: &[Pair], all_rows: bool) -> Vec<Block> {
    let changed = changed_most(pairs);
    let mut blocks =
        vec![Block::Text(headline(pairs, &changed)), Block::Table(summary(pairs, &changed))];
    let explained = if all_rows { changed.len() } else { changed.len().min(EXPLAINED) };
    let panel = |pair: &&Pair| {
        let passes = pair.pipelines.map(|both| pipelines::explain(both, all_rows));
        let mut blocks = passes.unwrap_or_default();
        blocks.extend(rows::explain(pair, all_rows));
        let types = pair.censuses().map(|both| census::explain(both, all_rows));
        blocks.extend(types.unwrap_or_default());
        Panel::new(&pair.title(), blocks)
    };
    match (pairs, &changed[..]) {
        ([_], [only]) => blocks.extend(panel(only).blocks),
        _ => blocks.push(Block::choice("Pair", changed[..explained].iter().map(panel).collect())),
    }
    if explained < changed.len() {
        blocks.push(Block::Note(format!(
            "Rows are shown for the {explained} largest changes; diff --all shows the rest."
        )));
    }
    blocks
}

/// What the pairs are, such as `3 comparisons on lua.bc`.
fn compared(pairs: &[Pair]) -> String {
    let count = prose::counted(pairs.len(), "comparison");
    let modules = distinct(pairs.iter().map(Pair::module));
    let subjects = distinct(pairs.iter().map(Pair::subject));
    match (pairs, &modules[..], &subjects[..]) {
        ([only], ..) => only.title(),
        (_, [module], _) => format!("{count} on {module}"),
        (_, _, [subject]) => format!("{count} of {subject}"),
        _ => count,
    }
}

fn headline(pairs: &[Pair], changed: &[&Pair]) -> String {
    let allocators = distinct(pairs.iter().map(|pair| allocator_phrase(&pair.old.allocator)));
    let under = prose::listed(&allocators);
    let compared = compared(pairs);
    match (pairs, changed) {
        (_, []) => format!("No size or allocation count changed in {compared}, under {under}."),
        ([only], _) => {
            format!(
                "{compared}: {} of heap under {under}.",
                units::bytes_change(only.heap_change())
            )
        }
        _ => format!(
            "Sizes or allocation counts changed in {} of {compared}, under {under}.",
            changed.len()
        ),
    }
}

/// A table with a row for each of these pairs, named by what tells them apart.
fn named_rows(pairs: &[Pair], rows: &[&Pair]) -> TextTable {
    let mut table = TextTable { headings: Vec::new(), rows: vec![Vec::new(); rows.len()] };
    let mut column = |heading, name: &dyn Fn(&Pair) -> String| {
        if pairs.iter().any(|pair| name(pair) != name(&pairs[0])) {
            table.push_column(heading, rows.iter().map(|pair| Cell::text(name(pair))).collect());
        }
    };
    column("module", &|pair| pair.module());
    column("subject", &|pair| pair.subject());
    table
}

fn summary(pairs: &[Pair], changed: &[&Pair]) -> TextTable {
    let mut table = named_rows(pairs, changed);
    let mut column = |heading, cell: &dyn Fn(&Pair) -> Option<Cell>| {
        table.push_column(
            heading,
            changed.iter().map(|pair| cell(pair).unwrap_or_default()).collect(),
        );
    };
    column("old heap", &|pair| Some(Cell::bytes(pair.old.live_bytes as f64)));
    column("new heap", &|pair| Some(Cell::bytes(pair.new.live_bytes as f64)));
    for metric in [Metric::Heap, Metric::BytesPerValue, Metric::Peak, Metric::Allocations] {
        column(metric.name(), &|pair| {
            let old = metric.of(pair.old).filter(|old| old.median > 0.0)?;
            let change = metric.of(pair.new)?.median / old.median - 1.0;
            Some(Cell::figure(change, units::percent_change(change)))
        });
    }
    table.pruned()
}
