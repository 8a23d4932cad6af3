//! What differs between the baseline and this build.

use std::collections::BTreeMap;

use irweigh_reports::units::{bytes, bytes_change, count};

use super::baseline::{Baseline, Figures, Guarded, Input, RowFigures};
use super::config::Tolerance;
use super::gates::GATES;
use super::{inputs, kinds, renames};

const ROWS_SHOWN: usize = 4;

/// The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Verdict {
    OverLimit,
    Worse,
    /// On one side only, or no longer comparable.
    Unmatched,
    Better,
    /// A change that costs nothing, or that is not for the guard to judge.
    Note,
    Tolerated,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Finding {
    pub(super) verdict: Verdict,
    pub(super) subject: String,
    pub(super) headline: String,
    pub(super) details: Vec<String>,
}

impl Finding {
    pub(super) fn new(verdict: Verdict, subject: &str, headline: String) -> Self {
        Self { verdict, subject: subject.to_owned(), headline, details: Vec::new() }
    }
}

/// Each name of either map, with what the two have under it.
pub(super) fn pairs<'a, T>(
    old: &'a BTreeMap<String, T>,
    new: &'a BTreeMap<String, T>,
) -> impl Iterator<Item = (&'a str, Option<&'a T>, Option<&'a T>)> {
    let names = old.keys().chain(new.keys().filter(|name| !old.contains_key(*name)));
    names.map(|name| (name.as_str(), old.get(name), new.get(name)))
}

pub(super) fn compare(old: &Baseline, new: &Baseline, tolerance: &Tolerance) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (subject, old, new) in pairs(&old.subjects, &new.subjects) {
        match old.zip(new) {
            Some((old, new)) => {
                findings.extend(kinds::compare(subject, old, new));
                findings.extend(compare_modules(subject, old, new, tolerance));
            }
            None => findings.push(unmatched(subject, "it", old.is_none())),
        }
    }
    findings
}

fn unmatched(subject: &str, what: &str, is_new: bool) -> Finding {
    let side =
        if is_new { "is not in the baseline" } else { "is in the baseline, but was not weighed" };
    Finding::new(Verdict::Unmatched, subject, format!("{what} {side}"))
}

fn compare_modules(
    subject: &str,
    old: &Guarded,
    new: &Guarded,
    tolerance: &Tolerance,
) -> Vec<Finding> {
    let is_crate = |figures: &Figures| figures.input == Input::Crate;
    let mut findings = Vec::new();
    let mut changed_crates = Vec::new();
    let matching = renames::modules(&old.modules, &new.modules);
    for [(old_name, old), (name, new)] in matching.pairs {
        if old_name != name {
            let headline = format!("the module {old_name} is now called {name}");
            findings.push(Finding::new(Verdict::Note, subject, headline));
        }
        if is_crate(new) && old.has_other_input_than(new) {
            changed_crates.push(inputs::ChangedCrate { name, old: Some(old), new: Some(new) });
        } else {
            findings.extend(compare_module(subject, name, old, new, tolerance));
        }
    }
    let has_crates = new.modules.values().any(is_crate);
    for (name, old) in matching.gone {
        match has_crates {
            true => changed_crates.push(inputs::ChangedCrate { name, old: Some(old), new: None }),
            false => findings.push(unmatched(subject, &format!("the module {name}"), false)),
        }
    }
    for (name, new) in matching.added {
        match is_crate(new) {
            true => changed_crates.push(inputs::ChangedCrate { name, old: None, new: Some(new) }),
            false => findings.push(unmatched(subject, &format!("the module {name}"), true)),
        }
    }
    findings.extend(inputs::changed_crates(subject, changed_crates));
    findings
}

pub(super) fn compare_module(
    subject: &str,
    module: &str,
    old: &Figures,
    new: &Figures,
    tolerance: &Tolerance,
) -> Option<Finding> {
    let mut changes: Vec<_> =
        GATES.iter().flat_map(|gate| gate.changes(old, new, tolerance)).collect();
    let worst = |changes: &[(Verdict, String)]| changes.iter().map(|&(verdict, _)| verdict).min();
    if old.has_other_input_than(new) {
        let has_moved = worst(&changes).is_some_and(|verdict| verdict < Verdict::Note);
        return Some(inputs::changed_input(subject, module, [old, new], has_moved));
    }
    if let Some(doubt) = doubt(old, new, worst(&changes)) {
        changes.insert(0, (Verdict::Unmatched, doubt));
    }
    let verdict = worst(&changes)?;
    let changes: Vec<_> = changes.into_iter().map(|(_, text)| text).collect();
    let mut finding =
        Finding::new(verdict, subject, format!("on {module}, {}", changes.join("; ")));
    let change = |bytes: fn(&Figures) -> u64| bytes_change(bytes(new) as f64 - bytes(old) as f64);
    if old.heap_bytes != new.heap_bytes {
        finding.details.push(format!(
            "that is {} as requested, {} after glibc's rounding and {} after jemalloc's",
            change(|figures| figures.heap_bytes),
            change(|figures| figures.glibc_bytes),
            change(|figures| figures.jemalloc_bytes),
        ));
    }
    finding.details.extend(changed_rows(old, new));
    Some(finding)
}

/// Why the two sides cannot be compared, or why a gain may only be less that was counted.
fn doubt(old: &Figures, new: &Figures, verdict: Option<Verdict>) -> Option<String> {
    // What a pipeline leaves behind depends on the passes, and not on the file alone.
    if old.values != new.values && new.peak_bytes.is_none() {
        return Some(format!(
            "the same file gives {} values, not {}",
            count(new.values),
            count(old.values)
        ));
    }
    if verdict != Some(Verdict::Better) {
        return None;
    }
    if new.unexplained_bytes() < 0.0 && old.unexplained_bytes() >= 0.0 {
        return Some(format!(
            "the ledger claims {} more than the heap",
            bytes(-new.unexplained_bytes())
        ));
    }
    let saved = (old.bytes_per_value? - new.bytes_per_value?) * new.values as f64;
    let dropped = new.unexplained_bytes() - old.unexplained_bytes().max(0.0);
    let is_mostly_dropped = saved > 0.0 && dropped > saved / 2.0;
    is_mostly_dropped.then(|| format!("the ledger leaves {} more unexplained", bytes(dropped)))
}

fn changed_rows(old: &Figures, new: &Figures) -> Option<String> {
    let bytes = |row: Option<&RowFigures>| row.map_or(0.0, |row| row.bytes as f64);
    let changes =
        pairs(&old.rows, &new.rows).map(|(name, old, new)| (name, bytes(new) - bytes(old)));
    let mut changes: Vec<_> = changes.filter(|&(_, change)| change != 0.0).collect();
    changes.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    let rows: Vec<_> =
        changes.iter().map(|&(name, change)| format!("{name} {}", bytes_change(change))).collect();
    (!rows.is_empty()).then(|| format!("ledger rows: {}", some_of(&rows, ROWS_SHOWN)))
}

/// The first few items, and how many are left.
pub(super) fn some_of(items: &[String], shown: usize) -> String {
    match items.len().checked_sub(shown) {
        Some(more @ 2..) => format!("{} and {more} more", items[..shown].join(", ")),
        _ => items.join(", "),
    }
}
