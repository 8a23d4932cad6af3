//! How each table's lookups slow down as it grows.

use irweigh_results::SweepPoint;
use irweigh_results::statistics::{Benchmark, Estimate, Metric, Samples, distinct};
use irweigh_subject::Cache;

use super::contest_key;
use crate::chart::{self, Axis, Chart, Colour, Series};
use crate::document::Block;
use crate::{TextTable, figures, units};

/// The points of one state of the cache.
struct Sweep<'a> {
    benchmark: Benchmark<'static>,
    points: Vec<&'a SweepPoint>,
    tables: Vec<&'a str>,
    /// Rising.
    sizes: Vec<u64>,
}

pub(super) fn blocks(points: &[SweepPoint]) -> Vec<Block> {
    let states = distinct(points.iter().map(|point| point.cache));
    let sweeps: Vec<_> = states.into_iter().map(|cache| Sweep::new(points, cache)).collect();
    let mut tables: Vec<_> = sweeps.iter().map(|sweep| Block::Table(sweep.table())).collect();
    if !tables.is_empty() {
        tables.push(Block::Note(contest_key()));
    }
    vec![
        Block::Charts(sweeps.iter().filter_map(Sweep::chart).collect()),
        Block::fold("The sweep in figures", tables),
    ]
}

impl<'a> Sweep<'a> {
    fn new(all: &'a [SweepPoint], cache: Option<Cache>) -> Self {
        let points: Vec<_> = all.iter().filter(|it| it.cache == cache && it.entries > 0).collect();
        let tables = distinct(points.iter().map(|point| point.table.as_str()));
        let mut sizes = distinct(points.iter().map(|point| point.entries));
        sizes.sort_unstable();
        Self { benchmark: Benchmark { workload: "lookup", cache }, points, tables, sizes }
    }

    fn time_at(&self, table: &str, entries: u64) -> Option<Estimate<'a>> {
        let point = self.points.iter().find(|it| it.table == table && it.entries == entries)?;
        Estimate::of(Samples::of_sweep(point))
    }

    fn chart(&self) -> Option<Chart> {
        let series = |(at, table): (usize, &&str)| {
            let time = |&size: &u64| Some((size as f64, self.time_at(table, size)?));
            let times = self.sizes.iter().filter_map(time);
            let (points, intervals) =
                times.map(|(x, t)| ((x, t.median), (x, t.low, t.high))).unzip();
            Series { intervals, ..Series::new(table, Colour::nth(at), points) }
        };
        let series: Vec<Series> = self.tables.iter().enumerate().map(series).collect();
        let (entries, times): (Vec<f64>, Vec<f64>) =
            series.iter().flat_map(|series| &series.points).copied().unzip();
        let x = Axis::logarithmic("entries in the table", &entries, &[1.0], units::short_count);
        let y = Axis::logarithmic("each lookup", &times, &[1.0, 3.0], |at| {
            units::trimmed(units::duration(at))
        });
        let (title, reading) = match self.benchmark.cache {
            Some(Cache::Hot) => ("Hot lookup", "All that a lookup reads is in the cache."),
            Some(Cache::Cold) => {
                ("Cold lookup", "The larger a table, the more lookups go to memory.")
            }
            None => ("Lookup", "A line bends upward where its table outgrows a cache."),
        };
        let chart = chart::plot(&format!("{title} time against table size"), &x, &y, &series)?;
        Some(chart.with_note(&format!("Both scales are logarithmic. {reading}")))
    }

    fn table(&self) -> TextTable {
        let mut table = TextTable::of_names(&self.benchmark.to_string(), &self.tables);
        let pairs = self.tables.len() * self.tables.len().saturating_sub(1) / 2;
        let comparisons = pairs * self.sizes.len() * Cache::ALL.len();
        for &entries in &self.sizes {
            let times: Vec<_> = self.tables.iter().map(|it| self.time_at(it, entries)).collect();
            let cells = figures::contest(Metric::Time(self.benchmark), &times, comparisons);
            table.push_column(&units::count(entries), cells);
        }
        table.pruned()
    }
}
