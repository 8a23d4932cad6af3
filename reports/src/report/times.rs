//! The verdicts on time: each subject against the baseline, the control, and Cachegrind's counts.

use irweigh_results::Module;
use irweigh_results::statistics::{Benchmark, Estimate, Metric, Ratio, Samples, Verdict, distinct};
use irweigh_subject::{Cache, Measurement, Timing};

use super::{Report, glossary, project};
use crate::document::{Block, Panel};
use crate::figures::{self, EVENTS, MARKS, plus_or_minus, times};
use crate::{Cell, TextTable, prose, units};

/// All timings but the single run of `compact` in a default run, which is set against nothing.
pub(super) fn compared(measurement: &Measurement) -> impl Iterator<Item = &Timing> {
    let is_lone = |it: &&Timing| it.workload == "compact" && !it.paired && it.samples_ns.len() == 1;
    measurement.timings.iter().filter(move |timing| !is_lone(timing))
}

/// One table for the whole run: in words for two subjects, and in figures for more.
pub(super) fn summary(report: &Report) -> Vec<Block> {
    let mut blocks = match report.names()[..] {
        [_] => Vec::new(),
        [a, b] => verdicts(report, if a == report.baseline { b } else { a }),
        _ => Block::explained(Vec::new(), Block::Table(ratios(report)), &key(report)),
    };
    let unrivalled =
        report.for_each_module(&|module| vec![Block::Table(unrivalled(report, module))]);
    blocks.extend(Block::explained(Vec::new(), unrivalled, UNRIVALLED_KEY));
    blocks.extend(Block::explained(Vec::new(), counts_of_modules(report), COUNTS_KEY));
    blocks
}

pub(super) fn section(report: &Report) -> Vec<Block> {
    let mut blocks = summary(report);
    if blocks.is_empty() {
        return blocks;
    }
    blocks.push(glossary::benchmarks(&report.benchmarks()));
    if report.names().len() > 2 {
        let panel = |name: &&str| Panel::new(name, verdicts(report, name));
        let choice = Block::choice("Subject", report.names().iter().map(panel).collect());
        blocks.push(Block::fold("The verdicts in words", vec![choice]));
    }
    blocks
}

fn key(report: &Report) -> String {
    let mean = match report.modules().iter().filter(|module| project::is_timed(module)).count() {
        ..=1 => "",
        _ => " They are geometric means over the modules, and ↕ means that those disagree.",
    };
    format!(
        "Times are relative to {}, or where it has none, to the subject at 1×.{mean} ± is half of the \
         95% interval. {MARKS} The control is a subject against a second copy of itself. {}",
        report.baseline,
        glossary::cache_states(&report.benchmarks())
    )
}

/// The baseline, or else the first subject that ran the benchmark.
fn reference<'a>(report: &'a Report, benchmark: Benchmark) -> Option<&'a str> {
    let mut candidates = [report.baseline.as_str()].into_iter().chain(report.names());
    candidates.find(|name| report.ratio(Metric::Time(benchmark), name, name).is_some())
}

fn control(report: &Report, benchmark: Benchmark) -> Option<Ratio> {
    let pairings = report.modules().iter().flat_map(Module::control_pairings);
    Ratio::of(
        pairings.filter(|each| each.benchmark() == benchmark).map(|each| each.comparison).collect(),
    )
}

fn ratios(report: &Report) -> TextTable {
    let benchmarks = report.benchmarks();
    let mut table = TextTable::of_names("workload", &benchmarks);
    for name in report.names() {
        let cell = |&benchmark: &Benchmark| match reference(report, benchmark) {
            Some(base) if base != name => report.ratio_cell(Metric::Time(benchmark), name, base),
            Some(base) if base != report.baseline => Cell::figure(1.0, "1×"),
            _ => Cell::default(),
        };
        table.push_column(name, benchmarks.iter().map(cell).collect());
    }
    let cell = |&benchmark: &Benchmark| {
        control(report, benchmark).map(|ratio| figures::ratio_cell(&ratio, 0))
    };
    table
        .push_column("control", benchmarks.iter().map(|it| cell(it).unwrap_or_default()).collect());
    table.pruned()
}

fn verdicts(report: &Report, subject: &str) -> Vec<Block> {
    let mut table = TextTable::new(&["workload", "against", subject, "control"]);
    for benchmark in report.benchmarks() {
        let Some(base) = reference(report, benchmark).filter(|&base| base != subject) else {
            continue;
        };
        let Some(ratio) = report.ratio(Metric::Time(benchmark), subject, base) else { continue };
        let control = control(report, benchmark)
            .map(|ratio| figures::ratio_phrase(&ratio))
            .unwrap_or_default();
        table.push(
            [&benchmark.to_string(), base, &figures::ratio_phrase(&ratio), &control]
                .map(Cell::text)
                .into(),
        );
    }
    let key = format!(
        "The intervals are of 95%. The control is a subject against a second copy of itself. {}",
        glossary::cache_states(&report.benchmarks())
    );
    Block::explained(Vec::new(), Block::Table(table.pruned()), &key)
}

const UNRIVALLED_KEY: &str = "No other subject has these times. They are of a whole run for load, \
    drop and the passes, and otherwise of one operation.";

/// No ratio shows a workload that only one subject ran.
fn unrivalled(report: &Report, module: &Module) -> TextTable {
    let mut table = TextTable::new(&["workload", "subject", "time"]);
    for benchmark in report.benchmarks() {
        let metric = Metric::Time(benchmark);
        let holders = report.holders(module).into_iter();
        let timed: Vec<_> =
            holders.filter_map(|(subject, held)| Some((subject, metric.of(held)?))).collect();
        if let [(subject, time)] = timed[..] {
            table.push(vec![
                Cell::text(benchmark.to_string()),
                Cell::text(&subject.name),
                figures::cell(metric, time),
            ]);
        }
    }
    table
}

const COUNTS_KEY: &str = "Cachegrind's counts for one operation, without the kernel's part. For \
    load, drop and the passes an operation is an instruction of the module. The predictor and the \
    caches, of 32 KiB and 8 MiB, are simulated.";

fn counts_of_modules(report: &Report) -> Block {
    report.for_each_module(&|module| vec![Block::Table(counts(report, module))])
}

fn counts(report: &Report, module: &Module) -> TextTable {
    let headings = ["workload", "subject", "time"].into_iter().chain(EVENTS.map(|event| event.0));
    let mut table = TextTable::new(&headings.collect::<Vec<_>>());
    // A workload is counted once, whatever the cache that it is timed with.
    for benchmark in report.benchmarks().into_iter().filter(|it| it.cache != Some(Cache::Cold)) {
        for (subject, measurement) in report.holders(module) {
            let Some(timing) = benchmark.timing(measurement) else { continue };
            let Some(events) = timing.events else { continue };
            let time = Estimate::of(Samples::of(timing, timing.operations));
            let time =
                time.map(|time| figures::cell(Metric::Time(benchmark), time)).unwrap_or_default();
            let mut row = vec![Cell::text(benchmark.to_string()), Cell::text(&subject.name), time];
            row.extend(EVENTS.map(|(_, count)| {
                let each = count(events) as f64 / timing.operations.max(1) as f64;
                Cell::figure(
                    each,
                    if each < 1.0 { format!("{each:.2}") } else { units::number(each) },
                )
            }));
            table.push(row);
        }
    }
    table.pruned()
}

/// How the first subject's times stand to the second's: the clear differences with their figures,
/// the largest first, and then the rest. The sentences call the first subject `name`.
pub(super) fn in_words(
    report: &Report,
    [subject, against]: [&str; 2],
    name: &str,
    benchmarks: &[Benchmark],
) -> Option<String> {
    let ratio = |&name| Some((name, report.ratio(Metric::Time(name), subject, against)?));
    let mut ratios: Vec<(Benchmark, Ratio)> = benchmarks.iter().filter_map(ratio).collect();
    ratios.sort_by(|a, b| b.1.mean.ln().abs().total_cmp(&a.1.mean.ln().abs()));
    let with = |wanted: &[Verdict]| {
        ratios.iter().filter(|(_, ratio)| wanted.contains(&ratio.verdict())).collect::<Vec<_>>()
    };
    let names = |group: &[&(Benchmark, Ratio)]| {
        prose::listed_briefly(&group.iter().map(|(name, _)| name).collect::<Vec<_>>())
    };

    let clear = with(&[Verdict::Lower, Verdict::Higher, Verdict::Disjoint]);
    let clear: Vec<_> = clear
        .iter()
        .map(|(name, ratio)| format!("{} in {name}", figures::ratio_phrase(ratio)))
        .collect();
    let mut sentences = Vec::new();
    let mut both = format!("{name} and {against}");
    if !clear.is_empty() {
        sentences.push(format!("Against {against}, {name} is {}.", prose::listed_briefly(&clear)));
        both = "the two".to_owned();
    }
    let same = with(&[Verdict::Same]);
    if !same.is_empty() {
        sentences.push(format!("In {}, {both} take the same time within ±2%.", names(&same)));
        both = "the two".to_owned();
    }
    let unresolved = with(&[Verdict::Unresolved]);
    if !unresolved.is_empty() {
        let widths: Vec<_> =
            unresolved.iter().filter_map(|each| each.1.overall().half_width()).collect();
        sentences.push(format!(
            "In {}, a difference in time between {both} is not resolved ({}).",
            names(&unresolved),
            prose::range(&widths, plus_or_minus)
        ));
    }
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

/// The control's margin in a typical workload, and in the worst.
pub(super) fn margins(report: &Report) -> Option<[f64; 2]> {
    let pairings = report.modules().iter().flat_map(Module::control_pairings);
    let widths: Vec<f64> = pairings.filter_map(|each| each.comparison.half_width()).collect();
    let typical = Estimate::of(Samples::alone(&widths, 1.0))?.median;
    Some([typical, widths.iter().copied().fold(0.0, f64::max)])
}

/// What the control shows that this run can resolve.
pub(super) fn resolution(report: &Report) -> Option<String> {
    let [typical, worst] = margins(report)?.map(plus_or_minus);
    let controls = report.modules().iter().filter_map(|module| module.control.as_ref());
    Some(format!(
        "This run resolves {typical} in a typical workload, and {worst} in the worst. That is the \
         interval of {} against a second copy of itself.",
        prose::listed_briefly(&distinct(controls.map(|control| &control.subject))),
    ))
}

/// A warning, if the control differs from its subject.
pub(super) fn failed_control(module: &Module) -> Option<String> {
    let pairings = module.control_pairings();
    let clear = pairings.iter().filter(|each| each.comparison.verdict.is_clear());
    let clear: Vec<_> = clear
        .map(|each| format!("{} ({})", each.benchmark(), times(each.comparison.ratio)))
        .collect();
    (!clear.is_empty()).then(|| {
        format!(
            "On {}, the control differs from its own subject in {}: trust no difference of that size.",
            module.name,
            prose::listed_briefly(&clear)
        )
    })
}

/// Who took turns on a module, if not all did.
pub(super) fn unpaired(report: &Report, module: &Module) -> Option<String> {
    let mut timed = Vec::new();
    let mut unpaired = Vec::new();
    for (subject, held) in report.holders(module) {
        let Some(timing) = compared(held).find(|it| !it.samples_ns.is_empty()) else {
            continue;
        };
        timed.push(&subject.name);
        unpaired.extend((!timing.paired).then_some(&subject.name));
    }
    match unpaired.len() {
        0 => None,
        all if all == timed.len() => Some("Times are unpaired.".to_owned()),
        _ => Some(format!("The times of {} are unpaired.", prose::listed_briefly(&unpaired))),
    }
}
