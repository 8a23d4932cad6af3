//! The change between two subjects of one run, in two sentences.

use std::collections::BTreeMap;

use irweigh_results::Moment;
use irweigh_results::diff::{MeasurementDiff, Pair};
use irweigh_results::statistics::{distinct, total};

use crate::{prose, units};

/// How many rows are named.
const NAMED: usize = 3;
/// No further row is named once the names are this long, as those of C++ functions soon are.
const ROOM_FOR_NAMES: usize = 80;

/// Sums the loads, the ends of their pipelines and their peaks, each by themselves. The one that
/// holds the largest change comes first, as it does in the tables. That one and the loads name
/// their rows.
pub(super) fn sentences(pairs: &[Pair]) -> Vec<String> {
    let ranked = super::changed_most(pairs).into_iter().chain(pairs);
    let mut sentences = Vec::new();
    for moment in distinct(ranked.map(|pair| pair.moment)) {
        let pairs: Vec<&Pair> = pairs.iter().filter(|pair| pair.moment == moment).collect();
        let has_rows = sentences.is_empty() || moment == Moment::Load;
        let rows = if has_rows { rows(&pairs).unwrap_or_default() } else { String::new() };
        sentences.extend(heap(&pairs).map(|heap| heap + &rows));
    }
    sentences
}

fn heap(pairs: &[&Pair]) -> Option<String> {
    let first = pairs.first()?;
    let modules = prose::counted(pairs.len(), "module");
    let what = match (pairs, first.pipelines) {
        ([only], _) => only.module(),
        (_, Some([pipeline, _])) => pipeline.label(&modules, first.moment),
        (_, None) => modules,
    };
    let old = total(pairs.iter().map(|pair| pair.old.live_bytes));
    let new = total(pairs.iter().map(|pair| pair.new.live_bytes));
    let change = if old == new {
        format!("stays at {}", units::bytes(old))
    } else {
        format!(
            "goes from {} to {} ({}, {})",
            units::bytes(old),
            units::bytes(new),
            units::bytes_change(new - old),
            units::percent_change(new / old - 1.0)
        )
    };
    let [from, to] = first.subjects.map(|subject| &subject.name);
    Some(format!("From {from} to {to}, the heap of {what} {change}."))
}

fn rows(pairs: &[&Pair]) -> Option<String> {
    let mut changes = BTreeMap::<&str, f64>::new();
    for pair in pairs {
        if pair.old.ledger.is_empty() || pair.new.ledger.is_empty() {
            return None;
        }
        let diff = MeasurementDiff::new(pair);
        for row in &diff.rows {
            *changes.entry(row.name).or_default() += diff.net_growth(&diff.measured, row);
        }
        let unattributed = pair.new.unattributed_bytes as f64 - pair.old.unattributed_bytes as f64;
        *changes.entry("what no row explains").or_default() += unattributed;
    }
    let mut changes: Vec<_> = changes.into_iter().filter(|&(_, bytes)| bytes != 0.0).collect();
    changes.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    let mut named: Vec<String> = Vec::new();
    for &(name, bytes) in changes.iter().take(NAMED) {
        if named.concat().len() > ROOM_FOR_NAMES {
            break;
        }
        let blocks = if name.starts_with("allocated in ") { "the blocks " } else { "" };
        named.push(format!("{blocks}{name} ({})", units::bytes_change(bytes)));
    }
    (!named.is_empty()).then(|| format!(" It changes most in {}.", prose::listed(&named)))
}
