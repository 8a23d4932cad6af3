//! Which table wins for each class of key.

use irweigh_results::Module;
use irweigh_results::statistics::{Benchmark, Metric, Verdict, distinct};
use irweigh_subject::Cache;

use super::effects::{self, Family, Varied};
use super::{Report, contest, contest_key, subject_table, sweep};
use crate::document::Block;
use crate::{Cell, TextTable, figures, prose};

/// The outcome for one class of key, among tables in one layout.
struct Race<'a> {
    benchmark: Benchmark<'a>,
    /// Such as `types, hot hits`.
    class: String,
    /// The variant with the lowest time.
    fastest: &'a str,
    /// Its table, then those whose samples overlap with its own and do not clearly differ.
    leaders: Vec<&'a str>,
    /// Whether some other table is slower in every sample, though not clearly.
    is_in_doubt: bool,
}

/// The benchmarks that replay real requests, each with its class of key.
fn classes(report: &Report) -> Vec<(Benchmark<'_>, String)> {
    let class = |benchmark: Benchmark| {
        let class = benchmark.workload.strip_prefix("lookup-")?;
        let Some((key, outcome)) = class.split_once('-') else { return Some(class.to_owned()) };
        Some(format!("{key}, {}", Benchmark { workload: outcome, ..benchmark }))
    };
    report.benchmarks().into_iter().filter_map(|it| Some((it, class(it)?))).collect()
}

fn races<'a>(report: &'a Report, family: &Family<'a>) -> Vec<Race<'a>> {
    let race = |(benchmark, class)| {
        let ratio = |name, other| report.ratio(Metric::Time(benchmark), name, other);
        let entered =
            || family.variants.iter().zip(&family.choices).map(|(&name, &table)| (name, table));
        let times =
            entered().filter_map(|entry| Some((entry, ratio(entry.0, family.variants[0])?.mean)));
        let ((fastest, table), _) = times.min_by(|a, b| a.1.total_cmp(&b.1))?;
        let mut race = Race { benchmark, class, fastest, leaders: vec![table], is_in_doubt: false };
        for (name, table) in entered().filter(|&(name, _)| name != fastest) {
            match ratio(name, fastest).map(|ratio| ratio.verdict()) {
                None | Some(Verdict::Higher) => {}
                Some(Verdict::Disjoint) => race.is_in_doubt = true,
                Some(_) => race.leaders.push(table),
            }
        }
        Some(race)
    };
    classes(report).into_iter().filter_map(race).collect()
}

pub(super) fn finding(report: &Report) -> Option<String> {
    let family = effects::families(report, Varied::UniquingTable).into_iter().next()?;
    let races = races(report, &family);
    let outcome = |race: &Race| {
        let leaders = family.choices.iter().copied().filter(|table| race.leaders.contains(table));
        (leaders.collect::<Vec<_>>(), race.is_in_doubt)
    };
    let all: Vec<&str> = races.iter().map(|race| race.class.as_str()).collect();
    let clause = |wanted: &(Vec<&str>, bool)| {
        let led = races.iter().filter(|race| outcome(race) == *wanted);
        let classes: Vec<&str> = led.map(|race| race.class.as_str()).collect();
        let classes = prose::listed(&briefly(&classes, &all));
        let (tables, is_in_doubt) = wanted;
        let probably = if *is_in_doubt { " probably" } else { "" };
        match tables[..] {
            [only] => format!("{only} is{probably} fastest for {classes}"),
            _ if *tables == family.choices => format!("there is no clear winner for {classes}"),
            _ => format!("{}{probably} share the lead for {classes}", prose::listed(tables)),
        }
    };
    let mut outcomes = distinct(races.iter().map(outcome));
    outcomes.sort_by_key(|(tables, _)| tables.len());
    let clauses = outcomes.iter().map(clause).reduce(|all, next| all + "; " + &next)?;
    Some(format!("In lookups with the {} layout, {clauses}.", family.fixed))
}

/// `types` where these are all of that key's classes, and otherwise such as `types (hot hits)`.
fn briefly(classes: &[&str], all: &[&str]) -> Vec<String> {
    let outcomes = |list: &[&str], key: &str| -> Vec<String> {
        let parts = list.iter().filter_map(|class| class.split_once(", "));
        parts.filter(|part| part.0 == key).map(|part| part.1.to_owned()).collect()
    };
    let name = |class: &&str| {
        let Some((key, _)) = class.split_once(", ") else { return (*class).to_owned() };
        match outcomes(classes, key) {
            own if own.len() > 1 && own == outcomes(all, key) => key.to_owned(),
            own => format!("{key} ({})", own.join(", ")),
        }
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
        blocks = Block::explained(vec![Block::Text(text)], table, figures::MARKS);
    }
    let modules = report.for_each_module(&|module| by_class(report, module));
    blocks.push(Block::fold(
        "Time and allocations for each lookup",
        Block::explained(Vec::new(), modules, &contest_key()),
    ));
    blocks.extend(sweep::blocks(&report.latest.sweep));
    blocks
}

fn winners(report: &Report, family: &Family) -> TextTable {
    let mut table = TextTable::new(&[&["key", "winner"], &family.choices[..]].concat());
    for race in races(report, family) {
        let winner = match race.leaders[..] {
            [only] if race.is_in_doubt => format!("probably {only}"),
            [only] => only.to_owned(),
            _ => format!("one of {}", race.leaders.join(", ")),
        };
        let cell = |&name: &&str| match report.ratio_cell(
            Metric::Time(race.benchmark),
            name,
            race.fastest,
        ) {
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
    for (benchmark, class) in classes(report) {
        times.push_column(&class, contest(module, Metric::Time(benchmark), report.allocator()));
        if benchmark.cache != Some(Cache::Cold) {
            let each = Metric::AllocationsIn(benchmark.workload);
            let heading = class.replace("hot ", "");
            allocations.push_column(&heading, contest(module, each, report.allocator()));
        }
    }
    let titled = |title, table: TextTable| {
        Block::explained(vec![Block::text(title)], Block::Table(table.pruned()), "")
    };
    titled("Time", times).into_iter().chain(titled("Allocations", allocations)).collect()
}
