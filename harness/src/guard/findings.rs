//! What differs between the baseline and this build.

use std::collections::BTreeMap;

use irweigh_reports::units::{bytes_change, count, percent_change};

use super::baseline::{Baseline, Figures, Guarded};
use super::config::{Limit, Tolerance};
use super::kinds;

const ROWS_SHOWN: usize = 4;

/// The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Verdict {
    OverLimit,
    Worse,
    /// On one side only, or no longer comparable.
    Unmatched,
    Better,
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

/// A figure that the guard gates on.
struct Gate {
    name: &'static str,
    figure: fn(&Figures) -> Option<f64>,
    tolerance: fn(&Tolerance) -> f64,
    limit: fn(&Limit) -> Option<f64>,
}

const GATES: [Gate; 3] = [
    Gate {
        name: "bytes per value",
        figure: |figures| figures.bytes_per_value,
        tolerance: |tolerance| tolerance.bytes_per_value,
        limit: |limit| limit.bytes_per_value,
    },
    Gate {
        name: "heap bytes",
        figure: |figures| Some(figures.heap_bytes as f64),
        tolerance: |tolerance| tolerance.heap_bytes,
        limit: |limit| limit.heap_bytes,
    },
    Gate {
        name: "allocations",
        figure: |figures| Some(figures.allocations as f64),
        tolerance: |tolerance| tolerance.allocations,
        limit: |limit| limit.allocations,
    },
];

/// Each name of either map, with what the two have under it.
pub(super) fn pairs<'a, T>(
    old: &'a BTreeMap<String, T>,
    new: &'a BTreeMap<String, T>,
) -> impl Iterator<Item = (&'a str, Option<&'a T>, Option<&'a T>)> {
    let names = old.keys().chain(new.keys().filter(|name| !old.contains_key(*name)));
    names.map(|name| (name.as_str(), old.get(name), new.get(name)))
}

pub(super) fn compare(old: &Baseline, new: &Baseline, tolerance: &Tolerance) -> Vec<Finding> {
    let unmatched = |subject, what: &str, is_new: bool| {
        let side = if is_new {
            "is not in the baseline"
        } else {
            "is in the baseline, but was not weighed"
        };
        Finding::new(Verdict::Unmatched, subject, format!("{what} {side}"))
    };
    let mut findings = Vec::new();
    for (subject, old, new) in pairs(&old.subjects, &new.subjects) {
        let Some((old, new)) = old.zip(new) else {
            findings.push(unmatched(subject, "it", old.is_none()));
            continue;
        };
        findings.extend(kinds::compare(subject, old, new));
        for (module, old, new) in pairs(&old.modules, &new.modules) {
            findings.extend(match old.zip(new) {
                Some((old, new)) => compare_module(subject, module, old, new, tolerance),
                None => Some(unmatched(subject, &format!("the module {module}"), old.is_none())),
            });
        }
    }
    findings
}

fn compare_module(
    subject: &str,
    module: &str,
    old: &Figures,
    new: &Figures,
    tolerance: &Tolerance,
) -> Option<Finding> {
    if old.file_digest != new.file_digest {
        let headline = format!("{module} is not the file that the baseline was taken on");
        return Some(Finding::new(Verdict::Unmatched, subject, headline));
    }
    let changes: Vec<_> =
        GATES.iter().filter_map(|gate| gate.change(old, new, tolerance)).collect();
    let verdict = changes.iter().map(|&(verdict, _)| verdict).min()?;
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

impl Gate {
    fn change(
        &self,
        old: &Figures,
        new: &Figures,
        tolerance: &Tolerance,
    ) -> Option<(Verdict, String)> {
        let (old, new) = match ((self.figure)(old), (self.figure)(new)) {
            (old, new) if old == new => return None,
            (Some(old), Some(new)) => (old, new),
            _ => return Some((Verdict::Unmatched, format!("only one side has {}", self.name))),
        };
        let fraction = (new - old) / old;
        let verdict = match fraction * 100.0 {
            percent if percent.abs() <= (self.tolerance)(tolerance) => Verdict::Tolerated,
            ..0.0 => Verdict::Better,
            _ => Verdict::Worse,
        };
        let old = number(old);
        let new = number(new);
        let percent = percent_change(fraction);
        Some((verdict, format!("{} {old} → {new} ({percent})", self.name)))
    }
}

fn changed_rows(old: &Figures, new: &Figures) -> Option<String> {
    let bytes = |row: Option<&super::baseline::RowFigures>| row.map_or(0.0, |row| row.bytes as f64);
    let changes =
        pairs(&old.rows, &new.rows).map(|(name, old, new)| (name, bytes(new) - bytes(old)));
    let mut changes: Vec<_> = changes.filter(|&(_, change)| change != 0.0).collect();
    changes.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    let rows: Vec<_> =
        changes.iter().map(|&(name, change)| format!("{name} {}", bytes_change(change))).collect();
    (!rows.is_empty()).then(|| format!("ledger rows: {}", some_of(&rows, ROWS_SHOWN)))
}

/// A limit that applies to nothing is a finding too: a misspelt one must not pass for ever.
pub(super) fn over_limit(limit: &Limit, now: &Baseline) -> Vec<Finding> {
    let named = |wanted: &Option<String>, name: &str| wanted.as_ref().is_none_or(|w| w == name);
    let subjects: Vec<(&String, &Guarded)> =
        now.subjects.iter().filter(|(name, _)| named(&limit.subject, name)).collect();
    let mut findings = Vec::new();
    let mut check = |what: String, most: f64, figures: Vec<(&String, String, f64)>| {
        if figures.is_empty() {
            let headline = format!("the limit on {what} applies to nothing that was weighed");
            let subject = limit.subject.as_deref().unwrap_or("all");
            findings.push(Finding::new(Verdict::OverLimit, subject, headline));
        }
        for (subject, place, figure) in figures.into_iter().filter(|found| found.2 > most) {
            let headline = format!("{place}{what}: {}, against {}", number(figure), number(most));
            findings.push(Finding::new(Verdict::OverLimit, subject, headline));
        }
    };
    for (kind, &most) in &limit.kinds {
        let sizes = subjects.iter().filter_map(|&(subject, guarded)| {
            Some((subject, String::new(), guarded.kinds.get(kind)?.size as f64))
        });
        check(format!("the size of {kind}"), most as f64, sizes.collect());
    }
    for gate in &GATES {
        let Some(most) = (gate.limit)(limit) else { continue };
        let figures = subjects.iter().flat_map(|&(subject, guarded)| {
            let modules = guarded.modules.iter().filter(|(name, _)| named(&limit.module, name));
            modules.filter_map(move |(module, figures)| {
                Some((subject, format!("on {module}, "), (gate.figure)(figures)?))
            })
        });
        check(gate.name.to_owned(), most, figures.collect());
    }
    findings
}

fn number(number: f64) -> String {
    if number.fract() == 0.0 { count(number as u64) } else { number.to_string() }
}

/// The first few items, and how many are left.
pub(super) fn some_of(items: &[String], shown: usize) -> String {
    match items.len().checked_sub(shown) {
        Some(more @ 2..) => format!("{} and {more} more", items[..shown].join(", ")),
        _ => items.join(", "),
    }
}
