//! What changed between two results, and which rows explain it.

mod pairs;
mod rows;
mod warnings;

use pairs::Pair;

use crate::{
    Cell, Error, Results, Table, Terminal,
    document::{self, Block, Panel},
    figures::{MIN_RUNS, Metric, Verdict, allocator_phrase, distinct, times},
    prose, units,
};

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
            Block::Table(summary(&changed)),
        ];
        let explained = if options.all_rows { changed.len() } else { changed.len().min(EXPLAINED) };
        let panel = |pair: &&Pair| Panel::new(&pair.title(), rows::explain(pair, options.all_rows));
        blocks.push(Block::choice("Pair", changed[..explained].iter().map(panel).collect()));
        if explained < changed.len() {
            let text = format!(
                "Rows are shown for the {explained} largest changes; --all shows the rest."
            );
            blocks.push(Block::Note(text));
        }
        if warnings::times_compare(&old.method, &new.method) {
            blocks.extend(time_changes(&pairs, old.method.date != new.method.date));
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
    let (compared, under) = (prose::counted(pairs.len(), "comparison"), prose::listed(&allocators));
    match changed {
        [] => format!("No size or allocation count changed in {compared}, under {under}."),
        [_] if pairs.len() == 1 => format!("Sizes are as {under} rounds them."),
        _ => format!(
            "Sizes or allocation counts changed in {} of {compared}, under {under}.",
            changed.len()
        ),
    }
}

fn summary(changed: &[&Pair]) -> Table {
    let metrics = [Metric::Heap, Metric::BytesPerValue, Metric::Peak, Metric::Allocations];
    let headings = ["module", "subject", "old heap", "new heap"];
    let mut table = Table::new(&[&headings[..], &metrics.map(Metric::name)].concat());
    for pair in changed {
        let mut cells = vec![Cell::text(pair.module()), Cell::text(pair.subject())];
        cells.extend([pair.old, pair.new].map(|side| Cell::bytes(side.live_bytes as f64)));
        cells.extend(metrics.map(|metric| match (metric.of(pair.old), metric.of(pair.new)) {
            (Some(old), Some(new)) if old.median > 0.0 => {
                let change = new.median / old.median - 1.0;
                Cell::figure(change, units::percent_change(change))
            }
            _ => Cell::default(),
        }));
        table.push(cells);
    }
    table.pruned()
}

fn time_changes(pairs: &[Pair], separate_runs: bool) -> Vec<Block> {
    let mut table = Table::new(&["module", "subject", "workload", "old", "new", "time"]);
    let (mut unclear, mut too_few) = (0, false);
    for pair in pairs {
        for timing in &pair.old.timings {
            let metric = Metric::Time(&timing.workload);
            let (Some(old), Some(new)) = (metric.of(pair.old), metric.of(pair.new)) else {
                continue;
            };
            if new.against(old) == Verdict::Unclear {
                unclear += 1;
                too_few |= old.runs.min(new.runs) < Some(MIN_RUNS);
                continue;
            }
            let ratio = new.median / old.median;
            let names = [&pair.module(), &pair.subject(), &timing.workload].map(Cell::text);
            let figures = [metric.cell(old), metric.cell(new), Cell::figure(ratio, times(ratio))];
            table.push([names, figures].concat());
        }
    }
    let mut text = match (table.rows.len(), unclear) {
        (0, 0) => return Vec::new(),
        (0, _) => format!("No clear difference in {}.", prose::counted(unclear, "time")),
        (clear, 0) => format!("{} changed clearly.", prose::counted(clear, "time")),
        (clear, _) => format!(
            "{} changed clearly; no clear difference in {unclear}.",
            prose::counted(clear, "time")
        ),
    };
    if too_few {
        text += &format!(" It takes {MIN_RUNS} runs a side to call a difference clear.");
    }
    if separate_runs && !table.rows.is_empty() {
        text +=
            " The two runs were not interleaved, so a change in the machine's load shows here too.";
    }
    vec![Block::Text(text), Block::fold("Times that changed", vec![Block::Table(table)])]
}
