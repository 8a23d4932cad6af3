//! What changed between two results, and which rows explain it.

mod blocks;
mod census;
mod pairs;
mod pipelines;
mod rows;
mod times;
mod warnings;

use pairs::Pair;

use crate::document::{self, Block, Panel};
use crate::figures::{Metric, allocator_phrase, distinct};
use crate::{Cell, Error, Results, Terminal, TextTable, prose, units};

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
pub struct Diff(Vec<Block>);

impl Diff {
    /// Compares two results, which may be the same one when `options` names two subjects.
    pub fn new(old: &Results, new: &Results, options: &DiffOptions) -> Result<Self, Error> {
        let (pairs, unpaired) = pairs::find(old, new, options)?;
        let mut changed: Vec<&Pair> = pairs.iter().filter(|pair| rows::any_changed(pair)).collect();
        changed.sort_by(|a, b| b.heap_change().abs().total_cmp(&a.heap_change().abs()));

        let mut blocks = vec![
            Block::Warnings([warnings::all(old, new, &pairs), unpaired].concat()),
            Block::Text(headline(&pairs, &changed)),
            Block::Table(summary(&pairs, &changed)),
        ];
        let explained = if options.all_rows { changed.len() } else { changed.len().min(EXPLAINED) };
        let panel = |pair: &&Pair| {
            let passes = pair.pipelines.map(|both| pipelines::explain(both, options.all_rows));
            let mut blocks = passes.unwrap_or_default();
            blocks.extend(rows::explain(pair, options.all_rows));
            let types = pair.censuses().map(|both| census::explain(both, options.all_rows));
            blocks.extend(types.unwrap_or_default());
            Panel::new(&pair.title(), blocks)
        };
        match (&pairs[..], &changed[..]) {
            ([_], [only]) => blocks.extend(panel(only).blocks),
            _ => {
                blocks.push(Block::choice("Pair", changed[..explained].iter().map(panel).collect()))
            }
        }
        if explained < changed.len() {
            let text = format!(
                "Rows are shown for the {explained} largest changes; --all shows the rest."
            );
            blocks.push(Block::Note(text));
        }
        if warnings::times_compare(&old.method, &new.method) {
            blocks.extend(times::changes(&pairs));
        }
        Ok(Self(blocks))
    }

    /// The comparison for a terminal.
    pub fn terminal(&self, terminal: Terminal) -> String {
        document::terminal(&self.0, terminal)
    }

    /// The comparison for a pull request.
    pub fn markdown(&self) -> String {
        format!("### irweigh diff\n\n{}", document::markdown(&self.0))
    }
}

fn headline(pairs: &[Pair], changed: &[&Pair]) -> String {
    let allocators = distinct(pairs.iter().map(|pair| allocator_phrase(&pair.old.allocator)));
    let under = prose::listed(&allocators);
    let count = prose::counted(pairs.len(), "comparison");
    let compared = match (
        pairs,
        &distinct(pairs.iter().map(Pair::module))[..],
        &distinct(pairs.iter().map(Pair::subject))[..],
    ) {
        ([only], ..) => only.title(),
        (_, [module], _) => format!("{count} on {module}"),
        (_, _, [subject]) => format!("{count} of {subject}"),
        _ => count,
    };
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
