//! What the user asked about. Whoever weighs two builds of LLVM, or an IR of their own, wants to
//! hear of those before the variants.

use irweigh_results::Origin;
use irweigh_results::statistics::Metric;

use super::{Report, findings, times};
use crate::document::{Block, Panel};
use crate::figures::times as factor;
use crate::{diff, prose, units};

/// The subjects that someone went to the trouble of naming. One LLVM is found without asking.
pub(super) fn subjects(report: &Report) -> Vec<&str> {
    let with = |is_wanted: fn(&Origin) -> bool| -> Vec<&str> {
        let subjects = report.subjects.iter().filter(|(_, origin)| is_wanted(origin));
        subjects.map(|(name, _)| name.as_str()).collect()
    };
    let outside = with(|origin| *origin == Origin::Outside);
    let builds = with(|origin| matches!(origin, Origin::Llvm { .. }));
    if outside.len() < 2 && builds.len() >= 2 { builds } else { outside }
}

/// Each change as its old and its new side. The old one is the baseline if that was chosen among
/// them, and otherwise the one that was named first.
pub(super) fn changes(report: &Report) -> Vec<[&str; 2]> {
    let named = subjects(report);
    let chosen = named.iter().find(|&&name| report.is_baseline_chosen && name == report.baseline);
    let Some(&old) = chosen.or(named.first()) else { return Vec::new() };
    named.into_iter().filter(|&new| new != old).map(|new| [old, new]).collect()
}

/// Says which versions the builds of LLVM are, if they are what the user asked about.
pub(super) fn versions(report: &Report) -> Option<String> {
    let named = subjects(report);
    let builds = report.subjects.iter().filter(|(name, _)| named.contains(&name.as_str()));
    prose::versions(builds.map(|(name, origin)| (name.as_str(), origin)))
}

/// The subject that the first finding is about.
pub(super) fn protagonist(report: &Report) -> &str {
    let new_side = changes(report).first().map(|&[_, new]| new);
    let named = new_side.or(subjects(report).first().copied());
    if let Some(named) = named {
        return named;
    }
    match findings::smallest_rival(report) {
        Some((name, heap)) if heap.mean < 1.0 => name,
        _ => &report.baseline,
    }
}

pub(super) fn findings(report: &Report, is_timed: bool) -> Vec<String> {
    let mut findings = Vec::new();
    if let [only] = subjects(report)[..] {
        findings.extend(against_baseline(report, only));
    }
    for [old, new] in changes(report) {
        findings.extend(diff::in_brief(report.modules(), [old, new]));
        let verdicts = times::in_words(report, [new, old], new, &report.benchmarks());
        findings.extend(verdicts.filter(|_| is_timed));
    }
    findings
}

fn against_baseline(report: &Report, subject: &str) -> Option<String> {
    let baseline = report.baseline.as_str();
    let ratio = report.ratio(Metric::Heap, subject, baseline).filter(|_| subject != baseline)?;
    let size = match report.modules() {
        [only] => Metric::Heap.under(only.subject(subject)?, report.allocator_of(baseline)),
        _ => None,
    };
    let size = size.map(|heap| format!("{}, ", units::bytes(heap.median))).unwrap_or_default();
    let across = findings::across(report, &ratio);
    Some(format!("{subject} takes {size}{} the heap of {baseline}{across}.", factor(ratio.mean)))
}

pub(super) fn section(report: &Report) -> Vec<Block> {
    let panel = |&[old, new]: &[&str; 2]| {
        Panel::new(&format!("{old} → {new}"), diff::in_one_run(report.modules(), [old, new]))
    };
    match &changes(report)[..] {
        [only] => panel(only).blocks,
        several => vec![Block::choice("Change", several.iter().map(panel).collect())],
    }
}
