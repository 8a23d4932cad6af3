//! The change between two subjects of one run, in two sentences.

use std::collections::BTreeMap;

use irweigh_results::Moment;
use irweigh_results::diff::Pair;
use irweigh_results::statistics::total;

use crate::{prose, units};

/// How many rows are named.
const NAMED: usize = 3;

/// Sums the loads, the ends of their pipelines and their peaks, each by themselves.
pub(super) fn sentences(pairs: &[Pair]) -> Vec<String> {
    let sentence = |moment: Moment| {
        let pairs: Vec<&Pair> = pairs.iter().filter(|pair| pair.moment == moment).collect();
        Some(heap(&pairs)? + &rows(&pairs).unwrap_or_default())
    };
    [Moment::Load, Moment::After, Moment::Peak].into_iter().filter_map(sentence).collect()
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
        for (side, sign) in [(pair.old, -1.0), (pair.new, 1.0)] {
            for row in &side.ledger {
                *changes.entry(&row.name).or_default() += sign * row.bytes as f64;
            }
            *changes.entry("what no row explains").or_default() +=
                sign * side.unattributed_bytes as f64;
        }
    }
    let mut changes: Vec<_> = changes.into_iter().filter(|&(_, bytes)| bytes != 0.0).collect();
    changes.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    let describe =
        |&(name, bytes): &(&str, f64)| format!("{name} ({})", units::bytes_change(bytes));
    let named: Vec<String> = changes.iter().take(NAMED).map(describe).collect();
    (!named.is_empty()).then(|| format!(" It changes most in {}.", prose::listed(&named)))
}
