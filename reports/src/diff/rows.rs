//! The rows of the ledger that explain a change.

use irweigh_results::diff::{Basis, Column, MeasurementDiff, MemberDiff, Pair, RowDiff, arrow};
use irweigh_results::statistics::distinct;

use super::blocks::beside_sizeof;
use super::causes;
use crate::chart::{self, Bar, Chart, Colour};
use crate::document::Block;
use crate::short_names::ShortNames;
use crate::table::Role;
use crate::{Cell, TextTable, prose, units};

/// Rows shown for their cost, unless all are asked for. A kind that changed size is always shown,
/// since rounding can hide it today and not tomorrow.
const LARGEST: usize = 10;

pub(super) fn explain(pair: &Pair, all_rows: bool) -> Vec<Block> {
    if pair.old.ledger.is_empty() || pair.new.ledger.is_empty() {
        return vec![Block::text("No rows explain this, since a side has no ledger.")];
    }
    let diff = MeasurementDiff::new(pair);
    let names = pair.censuses().map(|both| ShortNames::new(&both));
    let short = |name: &str| names.as_ref().map_or_else(|| name.to_owned(), |names| names.of(name));
    let mut table = TextTable::new(&["row", "size", "count"]);
    diff.columns().for_each(|column| table.push_column(&heading(column), Vec::new()));

    let mut remarks = Vec::new();
    let mut rest = Vec::new();
    let mut unused = Vec::new();
    for (rank, row) in diff.rows.iter().enumerate() {
        match row.kinds {
            [Some(old), Some(new)] if row.rows == [None, None] && row.is_resized() => {
                unused.push(format!("{} ({} → {} B)", row.name, old.size, new.size));
            }
            _ if all_rows || rank < LARGEST || row.is_resized() => {
                table.push(cells(&diff, row, &short(&label(row))));
                remarks.extend(beside_sizeof(row));
                remarks.extend(causes::parts(row));
            }
            _ => rest.push(*row),
        }
    }

    let sum = |rows: &[RowDiff], column: &Column| {
        rows.iter().fold(0.0, |sum, row| sum + diff.net_growth(column, row))
    };
    let mut push_total = |name: &str, growth: &dyn Fn(&Column) -> f64| {
        if name == "total" || diff.columns().any(|column| growth(column) != 0.0) {
            let name = Cell::text(name).in_role(Role::Total);
            let mut cells = vec![name, Cell::default(), Cell::default()];
            cells.extend(diff.columns().map(|column| Cell::bytes_change(growth(column))));
            table.push(cells);
        }
    };
    push_total(&prose::counted(rest.len(), "other row"), &|column| sum(&rest, column));
    push_total("unattributed", &|column| column.heap_growth() - sum(&diff.rows, column));
    push_total("total", &|column| column.heap_growth());

    remarks.extend(causes::moved(&diff.moves, &short));
    remarks.extend(field_changes(&diff.rows));
    if !unused.is_empty() {
        let kinds = if all_rows { prose::listed(&unused) } else { prose::listed_briefly(&unused) };
        remarks.push(format!("Changed size, but not in this module: {kinds}."));
    }
    let is_by_chance =
        |row: &RowDiff| diff.requested.growth(row) == 0.0 && diff.measured.growth(row) != 0.0;
    if diff.rows.iter().take(LARGEST).any(is_by_chance) {
        remarks.push("A row that asks for the same bytes can still be given more or fewer, by what the allocator had free.".to_owned());
    }
    // The headline and the chart give this figure.
    table.move_to_front(&heading(&diff.measured));
    let charts = Vec::from_iter(chart(&diff, &short));
    vec![Block::Charts(charts), Block::Table(table.pruned()), Block::List(remarks)]
}

fn heading(column: &Column) -> String {
    let allocator = &column.sides[0].allocator;
    match column.basis {
        Basis::Requested => "as requested".to_owned(),
        Basis::Predicted(model) => format!("{}, predicted", model.name()),
        Basis::Measured if column.sides.iter().any(|side| side.is_rounded()) => {
            format!("heap, {allocator}")
        }
        Basis::Measured => format!("heap, {allocator}, not rounded"),
    }
}

fn label(row: &RowDiff) -> String {
    let name = row.name;
    match row.rows {
        [None, Some(_)] => format!("{name} (new)"),
        [Some(_), None] => format!("{name} (gone)"),
        [Some(old), Some(_)] if old.name != name => format!("{name} (was {})", old.name),
        _ if row.rows.iter().flatten().any(|row| row.inferred) => format!("{name} (inferred)"),
        _ => name.to_owned(),
    }
}

fn cells(diff: &MeasurementDiff, row: &RowDiff, label: &str) -> Vec<Cell> {
    let both = |[old, new]: [u64; 2]| {
        Cell::figure(new as f64, arrow(&units::count(old), &units::count(new)))
    };
    let size = match row.kinds {
        [Some(old), Some(new)] => both([old.size, new.size]),
        [Some(only), None] | [None, Some(only)] => Cell::count(only.size),
        [None, None] => Cell::default(),
    };
    let mut cells = vec![Cell::text(label), size, both(row.counts())];
    cells.extend(diff.columns().map(|column| Cell::bytes_change(diff.net_growth(column, row))));
    cells
}

fn chart(diff: &MeasurementDiff, short: &dyn Fn(&str) -> String) -> Option<Chart> {
    let bar = |row: &RowDiff| {
        let bytes = diff.net_growth(&diff.measured, row);
        let colour = if bytes > 0.0 { Colour::GROWN } else { Colour::SHRUNK };
        let text = units::bytes_change(bytes);
        let name = short(row.name).replace("in an unnamed function under", "under");
        (bytes != 0.0).then(|| Bar::new(&name, bytes.abs(), colour, text))
    };
    let bars: Vec<Bar> = diff.rows.iter().take(LARGEST).filter_map(bar).collect();
    chart::bars("The rows that changed most", &bars, None)
}

/// One sentence for all the kinds whose fields changed alike, as they do with a shared header.
fn field_changes(rows: &[RowDiff]) -> Vec<String> {
    let mut changes: Vec<_> = rows.iter().map(|row| (row.name, row.changed_fields())).collect();
    changes.retain(|(_, fields)| !fields.is_empty());
    let sentence = |fields: &Vec<MemberDiff>| {
        let alike = changes.iter().filter(|(_, other)| other == fields);
        let kinds: Vec<&str> = alike.map(|&(name, _)| name).collect();
        format!("{} {}.", prose::listed_briefly(&kinds), in_words(fields))
    };
    distinct(changes.iter().map(|(_, fields)| fields)).into_iter().map(sentence).collect()
}

/// Such as `gained hash (4 B); lost next (8 B)`.
fn in_words(fields: &[MemberDiff]) -> String {
    let mut gained = Vec::new();
    let mut lost = Vec::new();
    let mut resized = Vec::new();
    for field in fields {
        match field {
            MemberDiff::Added { name, size } => gained.push(format!("{name} ({size} B)")),
            MemberDiff::Gone { name, size } => lost.push(format!("{name} ({size} B)")),
            MemberDiff::Resized { name, old, new } => {
                resized.push(format!("{name} ({old} → {new} B)"))
            }
        }
    }
    let groups = [("gained", gained), ("lost", lost), ("resized", resized)];
    let groups = groups.iter().filter(|(_, fields)| !fields.is_empty());
    let clauses = groups.map(|(verb, fields)| format!("{verb} {}", prose::listed(fields)));
    clauses.collect::<Vec<_>>().join("; ")
}
