//! The rows of the ledger that explain a change.

use irweigh_subject::{KindLayout, Measurement, Row};

use super::blocks::beside_sizeof;
use super::pairs::{Pair, arrow};
use crate::chart::{self, Bar, Chart, Colour};
use crate::document::Block;
use crate::figures::{JEMALLOC, distinct};
use crate::short_names::ShortNames;
use crate::{Cell, TextTable, prose, units};

/// Rows shown for their cost, unless all are asked for. A kind that changed size is always shown,
/// since rounding can hide it today and not tomorrow.
const LARGEST: usize = 10;

/// The places of the first two [`costs`].
const REQUESTED: usize = 0;
const ROUNDED: usize = 1;

/// One row or kind, before and after.
struct Change<'a> {
    name: &'a str,
    rows: [Option<&'a Row>; 2],
    kinds: [Option<&'a KindLayout>; 2],
    /// The change in bytes, for each of the [`Cost`] columns.
    costs: Vec<f64>,
}

/// One way to count a row's bytes.
struct Cost<'a> {
    heading: String,
    sides: [&'a Measurement; 2],
    bytes: fn(&Measurement, &Row) -> f64,
    /// The whole heap, with what is in no row.
    heap: fn(&Measurement) -> f64,
}

impl Cost<'_> {
    fn of(&self, name: &str) -> f64 {
        let [old, new] =
            self.sides.map(|side| row(side, name).map_or(0.0, |row| (self.bytes)(side, row)));
        new - old
    }

    fn of_heap(&self) -> f64 {
        (self.heap)(self.sides[1]) - (self.heap)(self.sides[0])
    }
}

/// Requested bytes, then rounded bytes under the pair's allocator, then under the others.
fn costs<'a>(pair: &Pair<'a>) -> Vec<Cost<'a>> {
    let sides = [pair.old, pair.new];
    let rounded = |sides: [&'a Measurement; 2]| Cost {
        heading: match sides.iter().any(|side| side.is_rounded()) {
            true => format!("rounded, {}", sides[0].allocator),
            false => format!("not rounded, {}", sides[0].allocator),
        },
        sides,
        bytes: |_, row| row.bytes as f64,
        heap: |side| side.live_bytes as f64,
    };
    let requested = Cost {
        heading: "requested".to_owned(),
        sides,
        bytes: |_, row| row.requested_bytes as f64,
        heap: |side| side.requested_bytes as f64,
    };
    let mut costs = vec![requested, rounded(sides)];
    let [old, new] = pair.subjects;
    for old in old.measurements.iter().filter(|old| old.allocator != pair.old.allocator) {
        costs.extend(new.under(&old.allocator).map(|new| rounded([old, new])));
    }
    let measured = costs.iter().any(|cost| cost.sides[0].allocator == JEMALLOC);
    if !measured && sides.iter().all(|side| side.ledger.iter().any(|row| !row.blocks.is_empty())) {
        let heading = "jemalloc, predicted".to_owned();
        costs.push(Cost {
            heading,
            sides,
            bytes: |side, row| row.requested_bytes as f64 + jemalloc_rounding(side, row),
            heap: |side| side.predicted_jemalloc_bytes() as f64,
        });
    }
    costs
}

fn jemalloc_rounding(side: &Measurement, row: &Row) -> f64 {
    let blocks = row.blocks.iter();
    let rounding =
        blocks.map(|bar| (side.round_jemalloc(bar.size) - bar.size) as f64 * bar.count as f64);
    rounding.sum()
}

fn row<'a>(side: &'a Measurement, name: &str) -> Option<&'a Row> {
    side.ledger.iter().find(|row| row.name == name)
}

impl Change<'_> {
    fn resized(&self) -> bool {
        matches!(self.kinds, [Some(old), Some(new)] if old.size != new.size)
    }

    fn beside_sizeof(&self) -> Option<String> {
        beside_sizeof([self.rows[0]?, self.rows[1]?], [self.kinds[0]?, self.kinds[1]?])
    }

    fn cells(&self, names: Option<&ShortNames>) -> Vec<Cell> {
        let name = match self.rows {
            [None, Some(_)] => format!("{} (new)", self.name),
            [Some(_), None] => format!("{} (gone)", self.name),
            _ if self.rows.iter().flatten().any(|row| row.inferred) => {
                format!("{} (inferred)", self.name)
            }
            _ => self.name.to_owned(),
        };
        let both = |[old, new]: [u64; 2]| {
            Cell::figure(new as f64, arrow(&units::count(old), &units::count(new)))
        };
        let size = match self.kinds {
            [Some(old), Some(new)] => both([old.size, new.size]),
            [Some(only), None] | [None, Some(only)] => Cell::count(only.size),
            [None, None] => Cell::default(),
        };
        let count = both(self.rows.map(|row| row.map_or(0, |row| row.count)));
        let costs = self.costs.iter().map(|&cost| Cell::bytes_change(cost));
        [Cell::text(names.map(|names| names.of(&name)).unwrap_or(name)), size, count]
            .into_iter()
            .chain(costs)
            .collect()
    }

    /// What happened to the kind's fields, such as `gained hash (4 B)`.
    fn fields(&self) -> Option<String> {
        let [Some(old), Some(new)] = self.kinds else { return None };
        if old.fields.is_empty() || new.fields.is_empty() {
            return None;
        }
        let size =
            |kind: &KindLayout, name| kind.fields.iter().find(|f| f.name == name).map(|f| f.size);
        let names = distinct(old.fields.iter().chain(&new.fields).map(|field| field.name.as_str()));
        let mut news = [("gained", Vec::new()), ("lost", Vec::new()), ("resized", Vec::new())];
        for name in names {
            match (size(old, name), size(new, name)) {
                (None, Some(size)) => news[0].1.push(format!("{name} ({size} B)")),
                (Some(size), None) => news[1].1.push(format!("{name} ({size} B)")),
                (Some(old), Some(new)) if old != new => {
                    news[2].1.push(format!("{name} ({old} → {new} B)"))
                }
                _ => {}
            }
        }
        let clauses = news.iter().filter(|(_, fields)| !fields.is_empty());
        clauses
            .map(|(verb, fields)| format!("{verb} {}", prose::listed(fields)))
            .reduce(|all, next| all + "; " + &next)
    }
}

/// What changed, the dearest first.
fn changes<'a>(pair: &Pair<'a>, costs: &[Cost]) -> Vec<Change<'a>> {
    let sides = [pair.old, pair.new];
    let rows = sides.iter().flat_map(|side| &side.ledger).map(|row| row.name.as_str());
    // The kinds of a census have no rows, and a table of their own.
    let with_kinds = sides.iter().filter(|_| pair.censuses().is_none());
    let kinds = with_kinds.flat_map(|side| &side.kinds).map(|kind| kind.name.as_str());
    let change = |name| Change {
        name,
        rows: sides.map(|side| row(side, name)),
        kinds: sides.map(|side| side.kinds.iter().find(|kind| kind.name == name)),
        costs: costs.iter().map(|cost| cost.of(name)).collect(),
    };
    let mut changes: Vec<Change> = distinct(rows.chain(kinds)).into_iter().map(change).collect();
    changes
        .retain(|c| c.resized() || c.fields().is_some() || c.costs.iter().any(|&cost| cost != 0.0));
    let weight = |change: &Change| {
        [change.costs[ROUNDED], change.costs[REQUESTED]].map(|cost| cost.abs() as u64)
    };
    changes.sort_by_key(|change| std::cmp::Reverse(weight(change)));
    changes
}

pub(super) fn any_changed(pair: &Pair) -> bool {
    let totals = |side: &Measurement| {
        (side.requested_bytes, side.live_bytes, side.peak_bytes, side.allocations)
    };
    totals(pair.old) != totals(pair.new) || !changes(pair, &costs(pair)).is_empty()
}

pub(super) fn explain(pair: &Pair, all_rows: bool) -> Vec<Block> {
    if pair.old.ledger.is_empty() || pair.new.ledger.is_empty() {
        return vec![Block::text("No rows explain this, since a side has no ledger.")];
    }
    let costs = costs(pair);
    let changes = changes(pair, &costs);
    let headings = costs.iter().map(|cost| cost.heading.as_str());
    let mut table =
        TextTable::new(&["row", "size", "count"].into_iter().chain(headings).collect::<Vec<_>>());
    let names = pair.censuses().map(|both| ShortNames::new(&both));
    let mut shown = Vec::new();
    let mut rest = Vec::new();
    let mut unused = Vec::new();
    for (rank, change) in changes.iter().enumerate() {
        match change.kinds {
            [Some(old), Some(new)] if change.rows == [None, None] && change.resized() => {
                unused.push(format!("{} ({} → {} B)", change.name, old.size, new.size));
            }
            _ if all_rows || rank < LARGEST || change.resized() => {
                table.push(change.cells(names.as_ref()));
                shown.push(change);
            }
            _ => rest.push(change),
        }
    }

    let sum = |changes: &mut dyn Iterator<Item = &Change>, at: usize| {
        changes.fold(0.0, |sum, c| sum + c.costs[at])
    };
    let mut push_total = |name: &str, cost: &dyn Fn(usize) -> f64| {
        let costs: Vec<f64> = (0..costs.len()).map(cost).collect();
        if name == "total" || costs.iter().any(|&cost| cost != 0.0) {
            let cells = costs.into_iter().map(Cell::bytes_change);
            table.push(
                [Cell::text(name), Cell::default(), Cell::default()]
                    .into_iter()
                    .chain(cells)
                    .collect(),
            );
        }
    };
    push_total(&prose::counted(rest.len(), "other row"), &|at| sum(&mut rest.iter().copied(), at));
    push_total("unattributed", &|at| costs[at].of_heap() - sum(&mut changes.iter(), at));
    push_total("total", &|at| costs[at].of_heap());

    let mut remarks: Vec<String> = shown.iter().filter_map(|c| c.beside_sizeof()).collect();
    remarks.extend(field_changes(&changes));
    if !unused.is_empty() {
        let kinds = if all_rows { prose::listed(&unused) } else { prose::listed_briefly(&unused) };
        remarks.push(format!("Changed size, but not in this module: {kinds}."));
    }
    if changes
        .iter()
        .take(LARGEST)
        .any(|change| change.costs[REQUESTED] == 0.0 && change.costs[ROUNDED] != 0.0)
    {
        remarks.push("A row that asks for the same bytes can still be given more or fewer, by what the allocator had free.".to_owned());
    }
    let charts = Vec::from_iter(chart(&changes, names.as_ref()));
    vec![Block::Charts(charts), Block::Table(table.pruned()), Block::List(remarks)]
}

fn chart(changes: &[Change], names: Option<&ShortNames>) -> Option<Chart> {
    let bar = |change: &Change| {
        let bytes = change.costs[ROUNDED];
        let name = names.map_or_else(|| change.name.to_owned(), |names| names.of(change.name));
        let colour = if bytes > 0.0 { Colour::GROWN } else { Colour::SHRUNK };
        (bytes != 0.0).then(|| Bar::new(&name, bytes.abs(), colour, units::bytes_change(bytes)))
    };
    let bars: Vec<Bar> = changes.iter().take(LARGEST).filter_map(bar).collect();
    chart::bars("The rows that changed most", &bars, None)
}

/// One sentence for all the kinds whose fields changed alike, as they do with a shared header.
fn field_changes(changes: &[Change]) -> Vec<String> {
    let news: Vec<(String, &str)> =
        changes.iter().filter_map(|c| Some((c.fields()?, c.name))).collect();
    let sentence = |text: &String| {
        let kinds: Vec<&str> =
            news.iter().filter(|item| item.0 == *text).map(|item| item.1).collect();
        format!("{} {text}.", prose::listed_briefly(&kinds))
    };
    distinct(news.iter().map(|item| &item.0)).into_iter().map(sentence).collect()
}
