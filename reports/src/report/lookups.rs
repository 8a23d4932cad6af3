//! Which table wins for each class of key, and where each table leaves the cache.

use irweigh_results::statistics::{Estimate, Metric, Samples, Verdict, distinct};
use irweigh_results::{Module, SweepPoint};

use super::effects::{self, Family, Varied};
use super::{CONTEST_KEY, Report, contest, subject_table};
use crate::chart::{self, Axis, Chart, Colour, Series};
use crate::document::Block;
use crate::{Cell, TextTable, figures, prose, units};

/// The outcome for one class of key, among tables in one layout.
struct Race<'a> {
    workload: &'a str,
    /// Such as `types, hits`.
    class: String,
    /// The variant with the lowest time.
    fastest: &'a str,
    /// Its table, then those with no clear difference from it.
    leaders: Vec<&'a str>,
}

/// The workloads that replay real requests, each with its class of key.
fn classes(report: &Report) -> Vec<(&str, String)> {
    let workloads = report.workloads().into_iter();
    workloads
        .filter_map(|name| Some((name, name.strip_prefix("lookup-")?.replace('-', ", "))))
        .collect()
}

fn races<'a>(report: &'a Report, family: &Family<'a>) -> Vec<Race<'a>> {
    let race = |(workload, class)| {
        let ratio = |name, other| report.ratio(Metric::Time(workload), name, other);
        let entered =
            || family.variants.iter().zip(&family.choices).map(|(&name, &table)| (name, table));
        let times =
            entered().filter_map(|entry| Some((entry, ratio(entry.0, family.variants[0])?.mean)));
        let ((fastest, table), _) = times.min_by(|a, b| a.1.total_cmp(&b.1))?;
        let close = entered().filter(|&(name, _)| {
            name != fastest && ratio(name, fastest).is_some_and(|r| r.verdict() != Verdict::Higher)
        });
        let leaders = [table].into_iter().chain(close.map(|(_, table)| table)).collect();
        Some(Race { workload, class, fastest, leaders })
    };
    classes(report).into_iter().filter_map(race).collect()
}

pub(super) fn finding(report: &Report) -> Option<String> {
    let family = effects::families(report, Varied::UniquingTable).into_iter().next()?;
    let races = races(report, &family);
    let leaders = |race: &Race| -> Vec<&str> {
        family.choices.iter().copied().filter(|table| race.leaders.contains(table)).collect()
    };
    let clause = |tables: &Vec<&str>| {
        let led = races.iter().filter(|race| leaders(race) == *tables);
        let classes: Vec<&str> = led.map(|race| race.class.as_str()).collect();
        let classes = prose::listed(&briefly(&classes));
        match tables[..] {
            [only] => format!("{only} is fastest for {classes}"),
            _ if *tables == family.choices => format!("there is no clear winner for {classes}"),
            _ => format!("{} share the lead for {classes}", prose::listed(tables)),
        }
    };
    let mut outcomes = distinct(races.iter().map(leaders));
    outcomes.sort_by_key(Vec::len);
    let clauses = outcomes.iter().map(clause).reduce(|all, next| all + "; " + &next)?;
    Some(format!("In lookups with the {} layout, {clauses}.", family.fixed))
}

/// `types` for both its hits and its misses, and `types (hits)` for one of them.
fn briefly(classes: &[&str]) -> Vec<String> {
    let name = |class: &&str| match class.split_once(", ") {
        Some((key, _)) if classes.iter().filter(|other| other.starts_with(key)).count() > 1 => {
            key.to_owned()
        }
        Some((key, outcome)) => format!("{key} ({outcome})"),
        None => (*class).to_owned(),
    };
    distinct(classes.iter().map(name))
}

pub(super) fn section(report: &Report) -> Vec<Block> {
    let mut blocks = Vec::new();
    if let Some(family) = effects::families(report, Varied::UniquingTable).first() {
        let mean =
            if report.modules().len() > 1 { ", as a geometric mean over the modules" } else { "" };
        let text = format!(
            "The modules' real requests, replayed with the {} layout. Each table's time is relative \
             to the fastest{mean}.",
            family.fixed
        );
        let table = Block::Table(winners(report, family));
        blocks = Block::explained(vec![Block::Text(text)], table, super::times::MARKS);
    }
    let modules = report.for_each_module(&|module| by_class(report, module));
    blocks.push(Block::fold(
        "Time and allocations for each lookup",
        Block::explained(Vec::new(), modules, CONTEST_KEY),
    ));
    blocks.push(Block::Charts(sweep_chart(&report.latest.sweep).into_iter().collect()));
    let sweep = Block::Table(sweep_table(&report.latest.sweep));
    blocks.push(Block::fold(
        "The sweep in figures",
        Block::explained(Vec::new(), sweep, CONTEST_KEY),
    ));
    blocks
}

fn winners(report: &Report, family: &Family) -> TextTable {
    let mut table = TextTable::new(&[&["key", "winner"], &family.choices[..]].concat());
    for race in races(report, family) {
        let winner = match race.leaders[..] {
            [only] => only.to_owned(),
            _ => format!("no clear difference: {}", race.leaders.join(", ")),
        };
        let cell =
            |&name: &&str| match report.ratio_cell(Metric::Time(race.workload), name, race.fastest)
            {
                cell if name == race.fastest => cell.marked(crate::table::Mark::Best),
                cell => cell,
            };
        let names = [Cell::text(&race.class), Cell::text(winner)];
        table.push(names.into_iter().chain(family.variants.iter().map(cell)).collect());
    }
    table
}

fn by_class(report: &Report, module: &Module) -> Vec<Block> {
    let mut times = subject_table(module);
    let mut allocations = subject_table(module);
    for (workload, class) in classes(report) {
        times.push_column(&class, contest(module, Metric::Time(workload), report.allocator()));
        allocations.push_column(
            &class,
            contest(module, Metric::AllocationsIn(workload), report.allocator()),
        );
    }
    let titled = |title, table: TextTable| {
        Block::explained(vec![Block::text(title)], Block::Table(table.pruned()), "")
    };
    titled("Time", times).into_iter().chain(titled("Allocations", allocations)).collect()
}

/// The tables that were swept, and the sizes, rising.
fn swept(sweep: &[SweepPoint]) -> (Vec<&str>, Vec<u64>) {
    let mut sizes =
        distinct(sweep.iter().map(|point| point.entries).filter(|&entries| entries > 0));
    sizes.sort_unstable();
    (distinct(sweep.iter().map(|point| point.table.as_str())), sizes)
}

fn time_at<'a>(sweep: &'a [SweepPoint], table: &str, entries: u64) -> Option<Estimate<'a>> {
    let point = sweep.iter().find(|point| point.table == table && point.entries == entries)?;
    Estimate::of(Samples::alone(&point.samples_ns, point.operations as f64))
}

fn sweep_chart(sweep: &[SweepPoint]) -> Option<Chart> {
    let (tables, sizes) = swept(sweep);
    let series = |(at, table): (usize, &&str)| {
        let times =
            sizes.iter().filter_map(|&size| Some((size as f64, time_at(sweep, table, size)?)));
        let (points, intervals) = times.map(|(x, t)| ((x, t.median), (x, t.low, t.high))).unzip();
        Series { intervals, ..Series::new(table, Colour::nth(at), points) }
    };
    let series: Vec<Series> = tables.iter().enumerate().map(series).collect();
    let (entries, times): (Vec<f64>, Vec<f64>) =
        series.iter().flat_map(|series| &series.points).copied().unzip();
    let x = Axis::logarithmic("entries in the table", &entries, &[1.0], units::short_count);
    let y = Axis::logarithmic("each lookup", &times, &[1.0, 3.0], |at| {
        units::trimmed(units::duration(at))
    });
    let chart = chart::plot("Lookup time against table size", &x, &y, &series)?;
    Some(chart.with_note(
        "Both scales are logarithmic. A line bends upward where its table outgrows a cache.",
    ))
}

fn sweep_table(sweep: &[SweepPoint]) -> TextTable {
    let (tables, sizes) = swept(sweep);
    let mut table = TextTable::of_names("table", &tables);
    for entries in sizes {
        let times: Vec<_> = tables.iter().map(|table| time_at(sweep, table, entries)).collect();
        table.push_column(
            &units::count(entries),
            figures::contest(Metric::Time("lookup"), &times, sweep.len()),
        );
    }
    table.pruned()
}
