//! The times that changed, and how well the others are known.

use irweigh_results::diff::Pair;
use irweigh_results::statistics::{Benchmark, Comparison, Estimate, MIN_RUNS, Metric, Verdict};

use super::named_rows;
use crate::document::Block;
use crate::figures::{self, plus_or_minus};
use crate::{Cell, prose};

struct TimeChange<'a> {
    pair: &'a Pair<'a>,
    metric: Metric<'a>,
    times: [Estimate<'a>; 2],
    comparison: Comparison,
}

pub(super) fn changes(pairs: &[Pair]) -> Vec<Block> {
    let all = compare(pairs);
    let with = |verdicts: &[Verdict]| {
        all.iter().filter(|each| verdicts.contains(&each.comparison.verdict)).collect::<Vec<_>>()
    };
    let clear = with(&[Verdict::Lower, Verdict::Higher]);
    let disjoint = with(&[Verdict::Disjoint]);
    let same = with(&[Verdict::Same]);
    let unresolved = with(&[Verdict::Unresolved]);

    let widths: Vec<_> =
        unresolved.iter().filter_map(|each| each.comparison.half_width()).collect();
    let margins = match prose::range(&widths, plus_or_minus).as_str() {
        "" => String::new(),
        range => format!(" ({range})"),
    };
    let outcomes = [
        (clear.len(), "changed clearly".to_owned()),
        (disjoint.len(), "probably changed".to_owned()),
        (same.len(), "the same within ±2%".to_owned()),
        (unresolved.len(), format!("not resolved{margins}")),
    ];
    let outcomes = outcomes.iter().filter(|(count, _)| *count > 0);
    let outcomes: Vec<_> = outcomes.map(|(count, what)| format!("{count} {what}")).collect();
    if outcomes.is_empty() {
        return Vec::new();
    }
    let mut text = format!("Times: {}.", outcomes.join("; "));
    let mut in_doubt = unresolved.iter().chain(&disjoint).flat_map(|each| each.times);
    if in_doubt.any(|time| time.runs() < Some(MIN_RUNS)) {
        text += &format!(" It takes {MIN_RUNS} runs a side to call a difference clear.");
    }
    if !all.iter().all(TimeChange::is_taken_together) {
        text += " The two sides were not timed in turns, so a change in the machine's load shows \
            here too. To resolve more, name both in one run of irweigh compare.";
    }
    let changed = table(pairs, &[clear, disjoint].concat());
    vec![Block::Text(text), Block::fold("Times that changed", vec![changed])]
}

impl TimeChange<'_> {
    fn is_taken_together(&self) -> bool {
        let [old, new] = self.times.map(|time| time.samples);
        old.zip(new).is_some_and(|(old, new)| old.are_taken_with(new))
    }
}

fn compare<'a>(pairs: &'a [Pair]) -> Vec<TimeChange<'a>> {
    let in_diff: usize = pairs.iter().map(|pair| pair.old.timings.len()).sum();
    let mut changes = Vec::new();
    for pair in pairs {
        let comparisons = in_diff.max(pair.modules[1].comparisons());
        changes.extend(pair.old.timings.iter().filter_map(|timing| {
            let metric = Metric::Time(Benchmark::of(timing));
            let times = [metric.of(pair.old)?, metric.of(pair.new)?];
            let comparison = Comparison::of(times[1], times[0], comparisons)?;
            Some(TimeChange { pair, metric, times, comparison })
        }));
    }
    changes
}

fn table(pairs: &[Pair], changes: &[&TimeChange]) -> Block {
    let mut table =
        named_rows(pairs, &changes.iter().map(|change| change.pair).collect::<Vec<_>>());
    table.headings.extend(["workload", "old", "new", "time"].map(String::from));
    for (row, change) in table.rows.iter_mut().zip(changes) {
        row.push(Cell::text(change.metric.name()));
        row.extend(change.times.map(|time| figures::cell(change.metric, time)));
        row.push(Cell::figure(change.comparison.ratio, figures::phrase(change.comparison)));
    }
    Block::Table(table)
}
