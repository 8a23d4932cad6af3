//! Where each subject's bytes are.

use irweigh_forecast::Wins;
use irweigh_results::statistics::total;
use irweigh_results::{Module, SubjectResult};
use irweigh_subject::{Measurement, Row, Split};

use super::{Report, project, question};
use crate::chart::{self, Bar, Chart, Colour};
use crate::document::{Block, Panel};
use crate::figures::allocator_phrase;
use crate::groups::{GROUPS, group_name};
use crate::table::Role;
use crate::{Cell, TextTable, advice, units};

/// How many are listed under each allocator.
const WINS: usize = 5;
const ROWS_IN_BRIEF: usize = 10;
const PURPOSES: [&str; 6] =
    ["fields", "padding", "vtable pointers", "duplicated keys", "spare capacity", "rounding"];

fn purposes(split: &Split) -> [u64; 6] {
    [split.fields, split.padding, split.vtable, split.duplicated_keys, split.spare, split.rounding]
}

pub(super) fn group_bytes(measurement: &Measurement, name: &str) -> f64 {
    let rows = measurement.ledger.iter().filter(|row| group_name(row.group) == name);
    total(rows.map(|row| row.bytes))
}

pub(super) fn section(report: &Report) -> Vec<Block> {
    let first = question::protagonist(report);
    let of_headline = project::of_headline(report);
    let in_full = |module: &Module| {
        let names = GROUPS.map(|(_, name)| name);
        let by_group = stacked(report, module, "By part of the module", &names, &|m, at| {
            group_bytes(m, names[at])
        });
        let by_purpose = stacked(report, module, "By what the bytes hold", &PURPOSES, &|m, at| {
            total(m.ledger.iter().map(|row| purposes(&row.split)[at]))
        });
        let panel = |(subject, measurement): (&SubjectResult, &Measurement)| {
            let rows = Block::Table(table(&subject.measurements, measurement));
            Panel::new(&subject.name, [rows].into_iter().chain(wins(measurement)).collect())
        };
        let mut holders = report.holders(module);
        holders.sort_by_key(|(subject, _)| subject.name != first);
        if project::is_project(report) {
            holders.retain(|(subject, _)| of_headline.contains(&&*subject.name));
        }
        vec![
            Block::Charts(by_group.into_iter().chain(by_purpose).collect()),
            Block::choice("Subject", holders.into_iter().map(panel).collect()),
        ]
    };
    let in_brief = |module: &Module| vec![Block::Table(largest_rows(report, module, first))];
    let modules = report.for_every_module(&in_full, &in_brief);
    let text = format!(
        "This is the heap after the load, under {}. The rows come from walking the structures. \
         What the allocator counted beyond them is unattributed.",
        allocator_phrase(report.allocator())
    );
    let key = "Click a heading to sort. An inferred row was found by following pointers. Full is \
        a table's entries over its slots. Rounding includes the allocator's header on each block.";
    Block::explained(vec![Block::Text(text)], modules, key)
}

fn largest_first(measurement: &Measurement) -> Vec<&Row> {
    let mut rows: Vec<&Row> = measurement.ledger.iter().collect();
    rows.sort_by_key(|row| std::cmp::Reverse(row.bytes));
    rows
}

/// For the many modules of a project that are not shown in full.
fn largest_rows(report: &Report, module: &Module, subject: &str) -> TextTable {
    let mut table = TextTable::new(&[&format!("largest rows of {subject}"), "bytes", "count"]);
    let measurement = module.subject(subject).and_then(|it| it.under(report.allocator()));
    for row in measurement.into_iter().flat_map(largest_first).take(ROWS_IN_BRIEF) {
        table.push(vec![
            Cell::text(&row.name),
            Cell::bytes(row.bytes as f64),
            Cell::count(row.count),
        ]);
    }
    table
}

/// A census has advice instead.
fn wins(measurement: &Measurement) -> Vec<Block> {
    if measurement.census.is_some() {
        return Vec::new();
    }
    let Some(table) = advice::wins(&Wins::new(measurement), WINS) else { return Vec::new() };
    let key = "For each kind, the cut that saves the most for each byte cut. One that saves more \
        than it takes off the requests drops blocks into a smaller size class. Each is priced \
        alone, as by irweigh what-if --shrink KIND=BYTES.";
    vec![Block::fold(
        "Where would a few bytes less save the most?",
        vec![Block::Table(table), Block::note(key)],
    )]
}

fn stacked(
    report: &Report,
    module: &Module,
    title: &str,
    parts: &[&str],
    bytes: &dyn Fn(&Measurement, usize) -> f64,
) -> Option<Chart> {
    let mut holders = report.holders(module);
    holders.retain(|(_, measurement)| !measurement.ledger.is_empty());
    let bar = |&(subject, measurement): &(&SubjectResult, &Measurement)| {
        let heap = measurement.live_bytes as f64;
        let mut parts: Vec<_> =
            (0..parts.len()).map(|at| (bytes(measurement, at), Colour::nth(at))).collect();
        parts.push((heap - parts.iter().map(|part| part.0).sum::<f64>(), Colour::GREY));
        Bar { name: subject.name.clone(), parts, interval: None, text: units::bytes(heap) }
    };
    let bars: Vec<Bar> = holders.iter().map(bar).collect();
    let names = parts.iter().chain(&["not known"]).enumerate();
    let legend = names.filter_map(|(at, name)| {
        let shown = bars.iter().map(|bar| bar.parts[at]).find(|part| part.0 > 0.0)?;
        Some(((*name).to_owned(), shown.1))
    });
    Some(Chart { legend: legend.collect(), ..chart::bars(title, &bars, None)? })
}

/// The rows of one measurement, and their bytes under the other allocators of `all`.
pub(super) fn table(all: &[Measurement], measurement: &Measurement) -> TextTable {
    let others = all.iter().filter(|m| m.allocator != measurement.allocator);
    let rows = largest_first(measurement);
    let share = |bytes: f64| Cell::percent(bytes / measurement.live_bytes.max(1) as f64);
    let unless_zero =
        |bytes: u64| if bytes == 0 { Cell::default() } else { Cell::bytes(bytes as f64) };

    let headings = ["row", "bytes", "share", "part", "count", "each"];
    let mut table = TextTable::new(&[&headings[..], &PURPOSES, &["full"]].concat());
    for row in &rows {
        let bytes = row.bytes as f64;
        let each = (row.count > 0).then(|| bytes / row.count as f64);
        let mut cells = vec![
            Cell::text(&row.name).with_detail(if row.inferred { "inferred" } else { "" }),
            Cell::bytes(bytes),
            share(bytes),
            Cell::text(group_name(row.group)),
            Cell::count(row.count),
            each.map(|each| Cell::figure((each * 10.0).round() / 10.0, units::number(each)))
                .unwrap_or_default(),
        ];
        cells.extend(purposes(&row.split).map(unless_zero));
        let occupancy = row.occupancy.filter(|table| table.slots > 0);
        cells.extend(
            occupancy.map(|table| Cell::percent(table.entries as f64 / table.slots as f64)),
        );
        table.push(cells);
    }
    if !rows.is_empty() {
        let rest = measurement.unattributed_bytes as f64;
        table.push(vec![
            Cell::text("unattributed").in_role(Role::Total),
            Cell::bytes(rest),
            share(rest),
        ]);
    }
    for other in others {
        let bytes = |row: &&Row| {
            let same = other.ledger.iter().find(|same| same.name == row.name);
            same.map(|same| Cell::bytes(same.bytes as f64)).unwrap_or_default()
        };
        let cells = rows.iter().map(bytes).chain([Cell::bytes(other.unattributed_bytes as f64)]);
        table.push_column(&format!("bytes, {}", other.allocator), cells.collect());
    }
    table.pruned()
}
