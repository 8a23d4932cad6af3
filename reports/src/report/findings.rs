//! The findings in plain sentences. Each is computed, and left out when its data are missing.

use irweigh_results::questions::{Question, Topic};
use irweigh_results::statistics::{Benchmark, Metric, Ratio, Verdict};
use irweigh_results::{Module, SYSTEM};

use super::{
    Report, answers, glossary, history, ledger, lookups, project, question, vtable, warnings,
    workloads,
};
use crate::document::Block;
use crate::figures::{self, times};
use crate::groups::GROUPS;
use crate::{gaps, prose, units};

/// What has changed since the last commit and between the subjects that the user named, and where a
/// pipeline peaks.
pub(super) fn of_the_users_question(report: &Report) -> Vec<String> {
    let mut findings = Vec::from_iter(history::finding(report));
    findings.extend(question::findings(report, is_timed(report)));
    findings.extend(super::pipelines::findings(report));
    findings
}

/// The answer to the user's question, or all findings if no subject was named.
pub(super) fn leading(report: &Report) -> Vec<String> {
    let is_timed = is_timed(report);
    let mut findings = of_the_users_question(report);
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
    let mut blocks = answers::with_tables(report, &answers::questions(report));
    blocks.extend(glossary::variants(report));
    blocks.push(Block::List(ranking(report)));
    blocks.extend(charts);
    vec![Block::fold("Findings about the variants", blocks)]
}

/// Whether variants were weighed beside the subjects that the user named.
pub(super) fn are_variants_aside(report: &Report) -> bool {
    !question::subjects(report).is_empty() && report.variants().next().is_some()
}

/// From a run or two, "not resolved" would be a finding about the runs.
pub(super) fn is_timed(report: &Report) -> bool {
    warnings::few_runs(report).is_none()
}

/// Who is smallest and fastest, and what each layout and table costs, beyond what the answers say.
fn ranking(report: &Report) -> Vec<String> {
    // The change from one to the other says it all.
    if report.names().len() == 2 && !question::changes(report).is_empty() {
        return Vec::new();
    }
    let is_timed = is_timed(report);
    let findings = [
        smallest(report),
        without_use_maps(report),
        fastest_load(report).filter(|_| is_timed && !answers::have_every_time(report)),
        vtable::finding(report),
        against_tags(report, "dyn").filter(|_| is_timed),
        against_tags(report, "enum").filter(|_| is_timed),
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
    let is_answered = |it: &Question| {
        it.topic == Topic::Smallest && it.against == baseline && it.subjects == [name]
    };
    if ratio.mean < 1.0 && answers::questions(report).iter().any(is_answered) {
        return None;
    }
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
    let metric = Metric::Time(Benchmark::LOAD);
    let baseline = report.baseline.as_str();
    let (rival, ratio) = best_of(report, &report.names(), metric, baseline)?;
    let fastest = if ratio.mean < 1.0 { rival } else { baseline };
    let is_close = |&name: &&str| {
        let ratio = report.ratio(metric, name, fastest);
        name != fastest
            && ratio.is_some_and(|ratio| {
                !matches!(ratio.verdict(), Verdict::Higher | Verdict::Disjoint)
            })
    };
    let close: Vec<&str> = report.names().into_iter().filter(is_close).collect();
    let verdict = format!("{}{}", figures::ratio_phrase(&ratio), across(report, &ratio));
    let is_in_doubt = |name: &&str| {
        report.ratio(metric, name, fastest).is_some_and(|it| it.verdict() == Verdict::Disjoint)
    };
    let lead = match close.is_empty() {
        true if report.names().iter().any(is_in_doubt) => {
            format!("{fastest} probably loads fastest.")
        }
        true => format!("{fastest} loads fastest."),
        false => {
            let close = prose::listed_briefly(&close);
            format!("{fastest} has the lowest load time, but no clear lead over {close}.")
        }
    };
    Some(format!("{lead} Against {baseline}, {rival} is {verdict}."))
}

/// A layout in the workloads that its answer leaves out. Lookups say more about the table.
fn against_tags(report: &Report, layout: &str) -> Option<String> {
    let (subject, tagged) = report.differing_in_layout(layout, "tagged")?;
    let mut benchmarks = report.benchmarks();
    benchmarks.retain(|it| {
        !it.workload.starts_with("lookup") && !Topic::Dispatch.workloads().contains(&it.workload)
    });
    let name = format!("{subject} ({})", glossary::label(layout));
    super::times::in_words(report, [subject, tagged], &name, &benchmarks)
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
        "{subject} holds {} in {}. {lead} is {part} ({}), and the largest single item is {} ({}).",
        module.name,
        units::bytes(measurement.live_bytes as f64),
        share(bytes),
        row.name,
        share(row.bytes as f64),
    ))
}
