//! The findings in plain sentences. Each is computed, and left out when its data are missing.

use super::effects::{self, Varied};
use super::{Report, history, ledger, lookups, vtable, warnings, workloads};
use crate::figures::{Metric, Ratio, Verdict, times};
use crate::groups::GROUPS;
use crate::{prose, units};

pub(super) fn all(report: &Report) -> Vec<String> {
    // From a run or two, "no clear difference" would be a finding about the runs.
    let timed = warnings::few_runs(report).is_none();
    let findings = [
        history::finding(report),
        smallest(report),
        fastest_load(report).filter(|_| timed),
        vtable::finding(report),
        dispatch(report).filter(|_| timed),
        smallest_table(report),
        lookups::finding(report).filter(|_| timed),
        largest_part(report),
        workloads::churn_finding(report),
    ];
    findings.into_iter().flatten().collect()
}

/// The subject other than `baseline` with the lowest figure.
fn best_of<'a>(
    report: &Report,
    subjects: &[&'a str],
    metric: Metric,
    baseline: &str,
) -> Option<(&'a str, Ratio)> {
    let others = subjects.iter().filter(|&&name| name != baseline);
    let ratios = others.filter_map(|&name| Some((name, report.ratio(metric, name, baseline)?)));
    ratios.min_by(|a, b| a.1.mean.total_cmp(&b.1.mean))
}

/// How a mean came about, if it is one.
fn across(report: &Report, ratio: &Ratio) -> String {
    match ratio.modules() {
        1 if report.modules().len() == 1 => String::new(),
        1 => " (on the one module that both held)".to_owned(),
        modules => {
            let range = prose::range(&[ratio.least, ratio.most], times);
            format!(" (geometric mean of {modules} modules, {range})")
        }
    }
}

fn smallest(report: &Report) -> Option<String> {
    let baseline = &report.baseline;
    let (name, ratio) = best_of(report, &report.names(), Metric::Heap, baseline)?;
    let share = format!("{} the heap of {baseline}{}", times(ratio.mean), across(report, &ratio));
    Some(match ratio.mean {
        ..1.0 => format!("{name} is the smallest, with {share}."),
        1.0 => format!("{name} and {baseline} are the smallest, with the same heap."),
        _ => format!("{baseline} is the smallest. Next is {name}, with {share}."),
    })
}

fn fastest_load(report: &Report) -> Option<String> {
    let metric = Metric::Time("load");
    let baseline = report.baseline.as_str();
    let (rival, ratio) = best_of(report, &report.names(), metric, baseline)?;
    let fastest = if ratio.mean < 1.0 { rival } else { baseline };
    let close = |&name: &&str| {
        let ratio = report.ratio(metric, name, fastest);
        name != fastest && ratio.is_some_and(|ratio| ratio.verdict() != Verdict::Higher)
    };
    let close: Vec<&str> = report.names().into_iter().filter(close).collect();
    let share = format!("{} the time of {baseline}{}", times(ratio.mean), across(report, &ratio));
    let leaders = prose::listed_briefly(&[&[fastest], &close[..]].concat());
    Some(match (close.is_empty(), ratio.verdict()) {
        (true, Verdict::Lower) => format!("{rival} loads fastest, in {share}."),
        (true, _) => format!("{baseline} loads fastest. Next is {rival}, in {share}."),
        (false, Verdict::Lower) => format!(
            "{rival} loads in {share}. There is no clear difference from {}.",
            prose::listed_briefly(&close)
        ),
        (false, _) => format!("There is no clear difference in load time between {leaders}."),
    })
}

fn dispatch(report: &Report) -> Option<String> {
    let (with, without) = vtable::pair(report)?;
    let workloads = report.workloads().into_iter().filter(|name| !name.starts_with("lookup"));
    let mut ratios: Vec<(&str, Ratio)> = workloads
        .filter_map(|name| Some((name, report.ratio(Metric::Time(name), without, with)?)))
        .collect();
    ratios.sort_by(|a, b| b.1.mean.ln().abs().total_cmp(&a.1.mean.ln().abs()));
    let clause = |verdict, word| {
        let moved = ratios.iter().filter(|(_, ratio)| ratio.verdict() == verdict);
        let moved: Vec<_> =
            moved.map(|(name, ratio)| format!("{name} ({})", times(ratio.mean))).collect();
        (!moved.is_empty()).then(|| format!("{word} time in {}", prose::listed_briefly(&moved)))
    };
    let clauses = [clause(Verdict::Lower, "less"), clause(Verdict::Higher, "more")];
    let clauses: Vec<String> = clauses.into_iter().flatten().collect();
    let unclear = ratios.iter().filter(|(_, ratio)| ratio.verdict() == Verdict::Unclear).count();
    let takes = format!("Without the vtable, {without} takes {}", clauses.join(", and "));
    match (clauses.len(), unclear) {
        (0, 0) => None,
        (0, _) => Some(format!(
            "Dropping the vtable makes no clear difference to time, in {}.",
            prose::counted(unclear, "workload")
        )),
        (_, 0) => Some(takes + "."),
        _ => Some(format!(
            "{takes}, with no clear difference in {}.",
            prose::counted(unclear, "other workload")
        )),
    }
}

fn smallest_table(report: &Report) -> Option<String> {
    let family = effects::families(report, Varied::TextTable).into_iter().next()?;
    let first = family.variants[0];
    let entries = family.variants.iter().zip(&family.choices);
    let mut heaps: Vec<(f64, &str)> = entries
        .filter_map(|(name, &table)| Some((report.ratio(Metric::Heap, name, first)?.mean, table)))
        .collect();
    heaps.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (&(least, smallest), rest) = heaps.split_first().filter(|(_, rest)| !rest.is_empty())?;
    let more = |&(heap, table): &(f64, &str)| {
        format!("{} with {table}", units::percent(heap / least - 1.0))
    };
    Some(format!(
        "With the {} layout, {smallest} is the smallest table. The whole heap is larger by {}.",
        family.fixed,
        prose::listed(&rest.iter().map(more).collect::<Vec<_>>())
    ))
}

/// Of the largest module, since a mean would hide that debug info decides this.
fn largest_part(report: &Report) -> Option<String> {
    let held = report.modules().iter().filter_map(|module| {
        Some((module, module.subject(&report.baseline)?.under(report.allocator())?))
    });
    let (module, measurement) = held.max_by_key(|(_, measurement)| measurement.live_bytes)?;
    let parts = GROUPS.map(|(_, name)| (name, ledger::group_bytes(measurement, name)));
    let (part, bytes) = parts.into_iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
    let row = measurement.ledger.iter().max_by_key(|row| row.bytes)?;
    let share = |bytes: f64| units::percent(bytes / measurement.live_bytes.max(1) as f64);
    Some(format!(
        "{} holds {} in {}. Its largest part is {part} ({}), and its largest row {} ({}).",
        report.baseline,
        module.name,
        units::bytes(measurement.live_bytes as f64),
        share(bytes),
        row.name,
        share(row.bytes as f64),
    ))
}
