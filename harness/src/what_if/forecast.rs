//! Everything that `what-if` says about one subject and one module.

use anyhow::{Context, Result, ensure};
use irweigh_forecast::{Advice, Change, Cost, Prediction, Wins, advise, predict};
use irweigh_reports::{Cell, ShortNames, Terminal, TextTable, advice, escape, units};
use irweigh_subject::census::Census;
use irweigh_subject::{Measurement, round_glibc};
use serde::Serialize;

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
    /// The live blocks, where they were counted.
    allocations: Option<u64>,
    #[serde(flatten)]
    prediction: Prediction,
    #[serde(flatten)]
    wins: Wins,
    /// For a census, if no change was given.
    advice: Vec<Advice>,
    #[serde(skip)]
    census: Option<Box<Census>>,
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
        ensure!(!first.ledger.is_empty() || first.census.is_some(), "it has no ledger");
        let under = |allocator: &str| {
            measurements.iter().find(|each| each.allocator == allocator && each.is_rounded())
        };
        let heap = |found: Option<&Measurement>, round: &dyn Fn(u64) -> u64| match found {
            Some(found) => Heap { bytes: found.live_bytes, measured: true },
            None => Heap { bytes: first.predicted_bytes(round), measured: false },
        };
        let prediction = predict(first, changes)?;
        Ok(Self {
            module: module.to_owned(),
            subject: subject.to_owned(),
            requested_bytes: first.requested_bytes,
            glibc: heap(under("system").filter(|_| has_glibc), &round_glibc),
            jemalloc: heap(under("jemalloc"), &|size| first.round_jemalloc(size)),
            allocations: first.live_blocks,
            prediction,
            wins: Wins::new(first),
            advice: if changes.is_empty() { advise(first)? } else { Vec::new() },
            census: first.census.clone(),
        })
    }

    /// The cost of the changes, if there are any, and the first `top` wins or items of advice.
    pub(super) fn terminal(&self, changes: &[Change], top: usize, terminal: Terminal) -> String {
        let mut title = format!("{} on {}", self.subject, self.module);
        let mut tables = Vec::new();
        if !changes.is_empty() {
            let changes: Vec<_> = changes.iter().map(Change::to_string).collect();
            title += &format!(", with {}", changes.join(" and "));
            tables.push(self.totals());
            tables.extend(self.new_sizes(top));
            tables.extend(self.dearest_rows(top));
        }
        if self.census.is_none() {
            tables.extend(advice::wins(&self.wins, top));
        }

        let mut parts: Vec<_> = tables.iter().map(|table| table.terminal(terminal)).collect();
        parts.push(advice::notes(&self.prediction.caveats, terminal));
        parts.push(advice::terminal(&self.advice[..top.min(self.advice.len())], terminal));
        parts.retain(|part| !part.is_empty());
        if parts.is_empty() {
            title += ": no win to list; price a change with --grow KIND=BYTES";
        }
        parts.insert(0, escape::terminal(&title) + "\n");
        parts.join("\n") + "\n"
    }

    fn name(&self) -> impl Fn(&str) -> Cell {
        let names = self.census.as_deref().map(|census| ShortNames::new(&[census]));
        move |name| Cell::text(names.as_ref().map_or(name.to_owned(), |names| names.of(name)))
    }

    fn totals(&self) -> TextTable {
        let mut table = TextTable::new(&["Heap", "Now", "Then", "Change", "Share"]);
        let cost = self.prediction.change;
        let requested = Heap { bytes: self.requested_bytes, measured: true };
        for (name, heap, change) in [
            ("requested", &requested, cost.requested_bytes),
            ("glibc", &self.glibc, cost.glibc_bytes),
            ("jemalloc", &self.jemalloc, cost.jemalloc_bytes),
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
        if let Some(now) = self.allocations.filter(|_| self.census.is_some()) {
            let share = cost.allocations as f64 / now.max(1) as f64;
            table.push(vec![
                Cell::text("allocations"),
                count(now),
                count(now.saturating_add_signed(cost.allocations)),
                count_change(cost.allocations),
                Cell::figure(share, units::percent_change(share)),
            ]);
        }
        table
    }

    /// The program's own types. The JSON also has the `Option`s and tuples around them.
    fn new_sizes(&self, top: usize) -> Option<TextTable> {
        let mut table = TextTable::new(&["Type", "Count", "Size now", "Size then"]);
        let name = self.name();
        let own: Vec<_> = self.prediction.sizes.iter().filter(|size| !size.is_library).collect();
        for size in own.iter().take(top) {
            table.push(vec![
                name(&size.name),
                count(size.count),
                count(size.size),
                count(size.new_size),
            ]);
        }
        if own.len() > top {
            table.push(vec![Cell::text(format!("{} more", own.len() - top))]);
        }
        (!own.is_empty() && top > 0).then_some(table)
    }

    fn dearest_rows(&self, top: usize) -> Option<TextTable> {
        let rows = &self.prediction.rows;
        let name = self.name();
        let mut table = TextTable::new(&["Row", "Count", "Requested", "glibc", "jemalloc"]);
        let mut push = |row: &str, nodes, cost: Cost| {
            let changes =
                [cost.requested_bytes, cost.glibc_bytes, cost.jemalloc_bytes].map(size_change);
            table.push([name(row), count(nodes)].into_iter().chain(changes).collect());
        };
        let (shown, rest) = rows.split_at(top.min(rows.len()));
        shown.iter().for_each(|row| push(&row.name, row.count, row.cost));
        if !rest.is_empty() {
            let nodes = rest.iter().map(|row| row.count).fold(0, u64::saturating_add);
            push(&format!("{} more", rest.len()), nodes, rest.iter().map(|row| row.cost).sum());
        }
        (rows.len() > 1 && top > 0).then_some(table)
    }
}

fn count(n: u64) -> Cell {
    Cell::figure(n as f64, units::count(n))
}

fn count_change(n: i64) -> Cell {
    let sign = match n {
        ..0 => "-",
        0 => "",
        1.. => "+",
    };
    Cell::figure(n as f64, format!("{sign}{}", units::count(n.unsigned_abs())))
}

fn size(bytes: f64) -> Cell {
    Cell::figure(bytes, units::bytes(bytes))
}

fn size_change(bytes: i64) -> Cell {
    Cell::figure(bytes as f64, units::bytes_change(bytes as f64))
}
