//! Everything that `what-if` says about one subject and one module.

use anyhow::{Context, Result, ensure};
use irweigh_reports::{Cell, Terminal, TextTable, escape, units};
use irweigh_subject::{Measurement, round_glibc};
use serde::Serialize;

use super::change::{self, Change};
use super::predict::{Cost, RowCost, predict};
use super::wins::{self, Win};
use crate::allocator::predicted_bytes;

/// The live heap before the change.
#[derive(Debug, Serialize)]
struct Heap {
    bytes: u64,
    /// False when it was worked out from the block sizes found under another allocator.
    measured: bool,
}

#[derive(Debug, Serialize)]
pub(super) struct Forecast {
    module: String,
    subject: String,
    requested_bytes: u64,
    glibc: Heap,
    jemalloc: Heap,
    change: Cost,
    rows: Vec<RowCost>,
    glibc_wins: Vec<Win>,
    jemalloc_wins: Vec<Win>,
}

impl Forecast {
    /// `measurements` are one subject's, under one allocator each. `has_glibc` says whether the
    /// system allocator of their machine was glibc's.
    pub(super) fn new(
        module: &str,
        subject: &str,
        measurements: &[Measurement],
        has_glibc: bool,
        changes: &[Change],
    ) -> Result<Self> {
        let first = measurements.first().context("it has no measurement")?;
        ensure!(!first.ledger.is_empty(), "it has no ledger");
        let under = |allocator: &str| {
            measurements.iter().find(|each| each.allocator == allocator && each.is_rounded())
        };
        let heap = |found: Option<&Measurement>, round: &dyn Fn(u64) -> u64| match found {
            Some(found) => Heap { bytes: found.live_bytes, measured: true },
            None => Heap { bytes: predicted_bytes(first, round), measured: false },
        };
        let rows = predict(first, &change::growth(changes, first)?)?;
        Ok(Self {
            module: module.to_owned(),
            subject: subject.to_owned(),
            requested_bytes: first.requested_bytes,
            glibc: heap(under("system").filter(|_| has_glibc), &round_glibc),
            jemalloc: heap(under("jemalloc"), &|size| first.round_jemalloc(size)),
            change: rows.iter().map(|row| row.cost).sum(),
            rows,
            glibc_wins: wins::cheapest(first, |cost| cost.glibc_bytes),
            jemalloc_wins: wins::cheapest(first, |cost| cost.jemalloc_bytes),
        })
    }

    /// The cost of the changes, if there are any, and the first `top` wins under each allocator.
    pub(super) fn terminal(&self, changes: &[Change], top: usize, terminal: Terminal) -> String {
        let mut title = format!("{} on {}", self.subject, self.module);
        let mut tables = Vec::new();
        if !changes.is_empty() {
            let changes: Vec<_> = changes.iter().map(Change::to_string).collect();
            title += &format!(", with {}", changes.join(" and "));
            tables.push(self.totals());
            tables.extend((self.rows.len() > 1 && top > 0).then(|| self.dearest_rows(top)));
        }
        tables.extend(self.wins(top));
        if tables.is_empty() {
            title += ": no win to list; price a change with --grow KIND=BYTES";
        }
        let tables = tables.iter().map(|table| format!("{}\n", table.terminal(terminal)));
        format!("{}\n\n{}", escape::terminal(&title), tables.collect::<String>())
    }

    fn totals(&self) -> TextTable {
        let mut table = TextTable::new(&["Heap", "Now", "Then", "Change", "Share"]);
        let requested = Heap { bytes: self.requested_bytes, measured: true };
        for (name, heap, change) in [
            ("requested", &requested, self.change.requested_bytes),
            ("glibc", &self.glibc, self.change.glibc_bytes),
            ("jemalloc", &self.jemalloc, self.change.jemalloc_bytes),
        ] {
            let now = heap.bytes as f64;
            let share = change as f64 / heap.bytes.max(1) as f64;
            table.push(vec![
                Cell::text(if heap.measured {
                    name.into()
                } else {
                    format!("{name} (from block sizes)")
                }),
                size(now),
                size(now + change as f64),
                size_change(change),
                Cell::figure(share, units::percent_change(share)),
            ]);
        }
        table
    }

    fn dearest_rows(&self, top: usize) -> TextTable {
        let mut table = TextTable::new(&["Row", "Count", "Requested", "glibc", "jemalloc"]);
        let mut push = |name: &str, nodes, cost: Cost| {
            let changes =
                [cost.requested_bytes, cost.glibc_bytes, cost.jemalloc_bytes].map(size_change);
            table.push([Cell::text(name), count(nodes)].into_iter().chain(changes).collect());
        };
        let (shown, rest) = self.rows.split_at(top.min(self.rows.len()));
        shown.iter().for_each(|row| push(&row.name, row.count, row.cost));
        if !rest.is_empty() {
            let nodes = rest.iter().map(|row| row.count).fold(0, u64::saturating_add);
            push(&format!("{} more", rest.len()), nodes, rest.iter().map(|row| row.cost).sum());
        }
        table
    }

    fn wins(&self, top: usize) -> Option<TextTable> {
        let mut table = TextTable::new(&["Cheapest wins", "Count", "Under", "Saves", "Requested"]);
        let glibc =
            self.glibc_wins.iter().take(top).map(|win| (win, "glibc", win.cost.glibc_bytes));
        let jemalloc = self
            .jemalloc_wins
            .iter()
            .take(top)
            .map(|win| (win, "jemalloc", win.cost.jemalloc_bytes));
        let wins: Vec<_> = glibc.chain(jemalloc).collect();
        for &(Win { kind, count: nodes, cut, cost }, allocator, change) in &wins {
            let unit = if *cut == 1 { "byte" } else { "bytes" };
            table.push(vec![
                Cell::text(format!("{cut} {unit} off {kind}")),
                count(*nodes),
                Cell::text(allocator),
                size(-(change as f64)),
                size(-(cost.requested_bytes as f64)),
            ]);
        }
        (!wins.is_empty()).then_some(table)
    }
}

fn count(n: u64) -> Cell {
    Cell::figure(n as f64, units::count(n))
}

fn size(bytes: f64) -> Cell {
    Cell::figure(bytes, units::bytes(bytes))
}

fn size_change(bytes: i64) -> Cell {
    Cell::figure(bytes as f64, units::bytes_change(bytes as f64))
}
