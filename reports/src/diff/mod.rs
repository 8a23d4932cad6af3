//! What changed between two results, and which rows explain it.

mod blocks;
mod brief;
mod causes;
mod census;
mod pipelines;
mod project;
mod rows;
mod times;
mod warnings;

use irweigh_results::diff::{MeasurementDiff, Pair, Pairs, Selection, without_free_arena_bytes};
use irweigh_results::statistics::{Metric, distinct};
use irweigh_results::{Module, Moment, Results, SubjectResult};

use crate::document::{self, Block, Panel};
use crate::figures::allocator_phrase;
use crate::page::Page;
use crate::{Cell, Error, Terminal, TextTable, github, prose, units};

/// How many pairs are explained row by row, unless all are asked for.
const EXPLAINED: usize = 4;

/// The change from one result to another.
#[derive(Debug)]
pub struct Diff {
    title: String,
    /// Which builds of LLVM are compared, if any are.
    versions: String,
    blocks: Vec<Block>,
}

impl Diff {
    /// Compares two results, which may be the same one when the selection names two subjects.
    /// Without `all_rows`, only the rows that changed most are listed.
    pub fn new(
        old: &Results,
        new: &Results,
        selection: &Selection,
        all_rows: bool,
    ) -> Result<Self, Error> {
        check_names([old, new], selection)?;
        let in_use = [old, new].map(without_free_arena_bytes);
        let old = in_use[0].as_ref().unwrap_or(old);
        let new = in_use[1].as_ref().unwrap_or(new);
        let Pairs { all: pairs, unpaired } = Pairs::find(&old.modules, &new.modules, selection);
        let unpaired = warnings::unpaired(unpaired);
        if pairs.is_empty() {
            return Err(Error::NothingInCommon(
                unpaired.iter().map(|it| format!(" {it}")).collect(),
            ));
        }
        let mut blocks =
            vec![Block::Warnings([warnings::all(old, new, &pairs), unpaired].concat())];
        let title = if is_one_change_at_several_moments(&pairs) {
            blocks.push(Block::List(brief::sentences(&pairs)));
            pairs[0].title()
        } else {
            compared(&pairs)
        };
        blocks.extend(sizes(&pairs, all_rows));
        blocks.extend(pairs.iter().filter_map(census::arenas));
        if warnings::times_compare(&old.method, &new.method) {
            blocks.extend(times::changes(&pairs));
        }
        Ok(Self { title, versions: versions(&pairs).unwrap_or_default(), blocks })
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
        let title = format!("diff of {}", self.title);
        Page { title, subtitle: self.versions.clone(), lead: Vec::new(), sections }.html()
    }
}

fn check_names(sides: [&Results; 2], selection: &Selection) -> Result<(), Error> {
    let check = |what, name: Option<&String>, known: Vec<&str>| match name {
        Some(name) if !known.contains(&name.as_str()) => Err(Error::unknown(what, name, &known)),
        _ => Ok(()),
    };
    for (side, results) in sides.into_iter().enumerate() {
        let subject = selection.subjects.as_ref().map(|names| &names[side]);
        check("subject", subject, distinct(results.subjects().map(|it| it.name.as_str())))?;
        let measurements = results.subjects().flat_map(|subject| &subject.measurements);
        let allocators = distinct(measurements.map(|it| it.allocator.as_str()));
        check("allocator", selection.allocator.as_ref(), allocators)?;
    }
    Ok(())
}

/// Says which builds of LLVM are compared, unless that is one build with itself.
fn versions(pairs: &[Pair]) -> Option<String> {
    let differ =
        |[old, new]: &[&SubjectResult; 2]| old.name != new.name || old.origin != new.origin;
    let builds = pairs.iter().map(|pair| pair.subjects).find(|it| differ(it) && it[0].is_llvm())?;
    let sides = ["The old side", "the new side"].into_iter().zip(builds.map(|it| &it.origin));
    prose::versions(sides)
}

/// Whether these are two subjects on one module, after its load and in a pipeline.
fn is_one_change_at_several_moments(pairs: &[Pair]) -> bool {
    let loads = pairs.iter().filter(|pair| pair.moment == Moment::Load).count();
    loads == 1 && pairs.len() > 1 && pairs[0].subjects[0].name != pairs[0].subjects[1].name
}

/// The pairs of an old and a new subject that ran side by side.
fn side_by_side<'a>(modules: &'a [Module], subjects: [&str; 2]) -> Vec<Pair<'a>> {
    let selection = Selection { subjects: Some(subjects.map(str::to_owned)), allocator: None };
    Pairs::find(modules, modules, &selection).all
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
    let mut changed: Vec<&Pair> =
        pairs.iter().filter(|pair| MeasurementDiff::has_changed(pair)).collect();
    changed.sort_by(|a, b| b.heap_change().abs().total_cmp(&a.heap_change().abs()));
    changed
}

fn sizes_of_each(pairs: &[Pair], all_rows: bool) -> Vec<Block> {
    let changed = changed_most(pairs);
    let mut blocks =
        vec![Block::Text(headline(pairs, &changed)), Block::Table(summary(pairs, &changed))];
    if changed.iter().any(|pair| !pair.have_like_peaks()) {
        blocks.push(Block::note(
            "Peaks are compared as requested, since one side is of an earlier version.",
        ));
    }
    if changed.iter().any(|pair| is_diluted(pair)) {
        blocks.push(Block::note(
            "The new side holds the same input as more values, so its bytes are divided by the old \
             number of them.",
        ));
    }
    let explained = if all_rows { changed.len() } else { changed.len().min(EXPLAINED) };
    let panel = |pair: &&Pair| {
        let ended = pair.pipelines.filter(|_| pair.moment == Moment::After);
        let passes = ended.map(|both| pipelines::explain(pair, both, all_rows));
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
        ([only], _) => format!("{compared}: {}.", heap_change(only)),
        _ => format!(
            "Sizes or allocation counts changed in {} of {compared}, under {under}.",
            changed.len()
        ),
    }
}

/// Both figures of the table's total, so that neither comes as a surprise.
fn heap_change(pair: &Pair) -> String {
    let requested = pair.new.requested_bytes as f64 - pair.old.requested_bytes as f64;
    let [spent, requested] = [pair.heap_change(), requested].map(units::bytes_change);
    let allocator = allocator_phrase(&pair.old.allocator);
    match spent == requested {
        true => format!("{spent} of heap under {allocator}"),
        false => format!("{spent} of heap under {allocator}, and {requested} as requested"),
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
    let mut column = |heading: &str, cell: &dyn Fn(&Pair) -> Option<Cell>| {
        table.push_column(
            heading,
            changed.iter().map(|pair| cell(pair).unwrap_or_default()).collect(),
        );
    };
    column("old heap", &|pair| Some(Cell::bytes(pair.old.live_bytes as f64)));
    column("new heap", &|pair| Some(Cell::bytes(pair.new.live_bytes as f64)));
    column("change", &|pair| Some(Cell::bytes_change(pair.heap_change())));
    // The advice for a census counts the blocks that are live, and so must this.
    let are_censuses =
        pairs.iter().all(|pair| pair.censuses().is_some() && pair.old.instructions == 0);
    for metric in [Metric::Heap, Metric::BytesPerValue, Metric::Peak, Metric::Allocations] {
        let counts_blocks = are_censuses && metric == Metric::Allocations;
        column(&if counts_blocks { "live blocks".to_owned() } else { metric.name() }, &|pair| {
            let [old, new] = match metric {
                _ if counts_blocks => [pair.old.live_blocks? as f64, pair.new.live_blocks? as f64],
                Metric::Peak => pair.peaks()?.map(|bytes| bytes as f64),
                Metric::BytesPerValue => bytes_per_value(pair)?,
                _ => [metric.of(pair.old)?.median, metric.of(pair.new)?.median],
            };
            let change = new / old - 1.0;
            (old > 0.0).then(|| Cell::figure(change, units::percent_change(change)))
        });
    }
    table.pruned()
}

/// A fall that comes with more values is taken over the old number of them.
fn bytes_per_value(pair: &Pair) -> Option<[f64; 2]> {
    let [old, new] = [pair.old, pair.new].map(|side| Some(Metric::BytesPerValue.of(side)?.median));
    let more = if is_diluted(pair) { pair.new.values as f64 / pair.old.values as f64 } else { 1.0 };
    Some([old?, new? * more])
}

fn is_diluted(pair: &Pair) -> bool {
    let [old, new] = [pair.old, pair.new].map(|side| Some(Metric::BytesPerValue.of(side)?.median));
    pair.has_gained_values() && new < old
}
