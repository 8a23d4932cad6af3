//! The findings in plain sentences. Each is computed, and left out when its data are missing.

use irweigh_results::statistics::{Metric, Ratio, Verdict};
use irweigh_results::{Module, SYSTEM};

use super::effects::{self, Varied};
use super::{Report, history, ledger, lookups, project, question, vtable, warnings, workloads};
use crate::document::Block;
use crate::figures::{self, times};
use crate::groups::GROUPS;
use crate::{gaps, prose, units};

/// The answer to the user's question, or all findings if no subject was named.
pub(super) fn leading(report: &Report) -> Vec<String> {
    let is_timed = is_timed(report);
    let mut findings = Vec::from_iter(history::finding(report));
    findings.extend(question::findings(report, is_timed));
    if !are_variants_aside(report) {
        findings.extend(ranking(report));
    }
    findings.extend(largest_part(report));
    findings.extend(super::times::resolution(report).filter(|_| is_timed));
    findings
}

/// What follows [`leading`]: those that it leaves out, and the charts of all subjects.
pub(super) fn further(report: &Report, charts: Vec<Block>) -> Vec<Block> {
    if !are_variants_aside(report) {
        return charts;
    }
    let blocks = [Block::List(ranking(report))].into_iter().chain(charts).collect();
    vec![Block::fold("Findings about the variants", blocks)]
}

/// Whether variants were weighed beside the subjects that the user named.
fn are_variants_aside(report: &Report) -> bool {
    !question::subjects(report).is_empty() && report.variants().next().is_some()
}

/// From a run or two, "not resolved" would be a finding about the runs.
fn is_timed(report: &Report) -> bool {
    warnings::few_runs(report).is_none()
}

/// Who is smallest and fastest, and what each layout and table costs.
fn ranking(report: &Report) -> Vec<String> {
    // The change from one to the other says it all.
    if report.names().len() == 2 && !question::changes(report).is_empty() {
        return Vec::new();
    }
    let is_timed = is_timed(report);
    let findings = [
        smallest(report),
        without_use_maps(report),
        fastest_load(report).filter(|_| is_timed),
        vtable::finding(report),
        dispatch(report).filter(|_| is_timed),
        enum_against_tag(report, is_timed),
        smallest_table(report),
        lookups::finding(report).filter(|_| is_timed),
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
pub(super) fn across(report: &Report, ratio: &Ratio) -> String {
    match ratio.modules() {
        1 if report.modules().len() == 1 => String::new(),
        1 if project::is_project(report) && !ratio.is_of_totals => {
            ", on the module that was timed".to_owned()
        }
        1 => " (on the one module that both held)".to_owned(),
        modules => {
            let range = prose::range(&[ratio.least, ratio.most], times);
            let how = if ratio.is_of_totals { "total" } else { "geometric mean" };
            let each = if ratio.is_of_totals { "each " } else { "" };
            format!(" ({how} of {modules} modules, {each}{range})")
        }
    }
}

/// The smallest subject beside the baseline, and its heap against the baseline's.
pub(super) fn smallest_rival(report: &Report) -> Option<(&str, Ratio)> {
    best_of(report, &report.names(), Metric::Heap, &report.baseline)
}

fn smallest(report: &Report) -> Option<String> {
    let baseline = &report.baseline;
    let (name, ratio) = smallest_rival(report)?;
    let share = format!("{} the heap of {baseline}{}", times(ratio.mean), across(report, &ratio));
    Some(match ratio.mean {
        ..1.0 => format!("{name} is the smallest, with {share}."),
        1.0 => format!("{name} and {baseline} are the smallest, with the same heap."),
        _ => format!("{baseline} is the smallest. Next is {name}, with {share}."),
    })
}

/// The variants keep no such maps, so part of their lead is an index that they lack.
fn without_use_maps(report: &Report) -> Option<String> {
    const ROW: &str = "metadata use maps";
    let llvm = report.llvm().filter(|&llvm| llvm == report.baseline)?;
    let variants: Vec<_> = report.variants().map(|variant| variant.0).collect();
    let (name, with_maps) = best_of(report, &variants, Metric::Heap, llvm)?;
    let heaps = |module: &Module| {
        let [ours, theirs] = [name, llvm].map(|name| module.subject(name)?.under(SYSTEM));
        let (ours, theirs) = (ours?, theirs?);
        let maps = theirs.ledger.iter().find(|row| row.name == ROW).map_or(0, |row| row.bytes);
        Some([ours.live_bytes, theirs.live_bytes.saturating_sub(maps)].map(|bytes| bytes as f64))
    };
    let without = Ratio::of_amounts(&report.modules().iter().map(heaps).collect::<Vec<_>>())?;
    (times(without.mean) != times(with_maps.mean)).then(|| {
        format!(
            "Without LLVM's {ROW}, which the variants do not keep, {name} has {} its heap{}.",
            times(without.mean),
            across(report, &without)
        )
    })
}

fn fastest_load(report: &Report) -> Option<String> {
    let metric = Metric::Time("load");
    let baseline = report.baseline.as_str();
    let (rival, ratio) = best_of(report, &report.names(), metric, baseline)?;
    let fastest = if ratio.mean < 1.0 { rival } else { baseline };
    let is_close = |&name: &&str| {
        let ratio = report.ratio(metric, name, fastest);
        name != fastest && ratio.is_some_and(|ratio| ratio.verdict() != Verdict::Higher)
    };
    let close: Vec<&str> = report.names().into_iter().filter(is_close).collect();
    let verdict = format!("{}{}", figures::ratio_phrase(&ratio), across(report, &ratio));
    let lead = match close.is_empty() {
        true => format!("{fastest} loads fastest."),
        false => {
            let close = prose::listed_briefly(&close);
            format!("{fastest} has the lowest load time, but no clear lead over {close}.")
        }
    };
    Some(format!("{lead} Against {baseline}, {rival} is {verdict}."))
}

/// Lookups say more about the table than about the layout.
fn layout_in_words(report: &Report, subject: &str, against: &str) -> Option<String> {
    let mut workloads = report.workloads();
    workloads.retain(|name| !name.starts_with("lookup"));
    super::times::in_words(report, subject, against, &workloads)
}

fn dispatch(report: &Report) -> Option<String> {
    let (with, without) = vtable::pair(report)?;
    let verdicts = layout_in_words(report, with, without)?;
    Some(format!("With its vtable, {with} against {without} is {verdicts}."))
}

fn enum_against_tag(report: &Report, is_timed: bool) -> Option<String> {
    let (as_enum, tagged) = report.differing_in_layout("enum", "tagged")?;
    let heap = report.ratio(Metric::Heap, as_enum, tagged)?;
    let share = format!("{} the heap of {tagged}{}", times(heap.mean), across(report, &heap));
    let verdicts = layout_in_words(report, as_enum, tagged).filter(|_| is_timed);
    let verdicts = verdicts.map(|verdicts| format!(" It is {verdicts}.")).unwrap_or_default();
    Some(format!("As an enum, {as_enum} takes {share}.{verdicts}"))
}

fn smallest_table(report: &Report) -> Option<String> {
    let family = effects::families(report, Varied::UniquingTable).into_iter().next()?;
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
    let is_named = !question::subjects(report).is_empty();
    let subject = if is_named { question::protagonist(report) } else { &report.baseline };
    let held = report
        .modules()
        .iter()
        .filter_map(|module| Some((module, module.subject(subject)?.under(report.allocator())?)));
    let (module, measurement) = held.max_by_key(|(_, measurement)| measurement.live_bytes)?;
    let parts = GROUPS.map(|(_, name)| (name, ledger::group_bytes(measurement, name)));
    let (part, bytes) = parts.into_iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
    let row = measurement.ledger.iter().max_by_key(|row| row.bytes)?;
    let share = |bytes: f64| units::percent(bytes / measurement.live_bytes.max(1) as f64);
    let lead = match gaps::unknown_share(measurement) {
        Some(unknown) => {
            format!("No row explains {} of that. The largest known part", units::percent(unknown))
        }
        None => "Its largest part".to_owned(),
    };
    Some(format!(
        "{subject} holds {} in {}. {lead} is {part} ({}), and its largest row {} ({}).",
        module.name,
        units::bytes(measurement.live_bytes as f64),
        share(bytes),
        row.name,
        share(row.bytes as f64),
    ))
}
