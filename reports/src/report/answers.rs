//! The answers to the project's questions, each in sentences, a table and charts.

use irweigh_results::questions::{Question, Topic};
use irweigh_results::statistics::{Benchmark, Estimate, Metric};

use super::{Report, findings, glossary, shares, times};
use crate::chart::{self, Bar, Chart};
use crate::document::Block;
use crate::{Cell, TextTable, figures};

const SIZES: [Metric; 3] = [Metric::BytesPerValue, Metric::Heap, Metric::Allocations];

pub(super) fn questions(report: &Report) -> Vec<Question<'_>> {
    let subjects: Vec<_> = report.subjects.iter().map(|(name, origin)| (&**name, origin)).collect();
    let Some((first, ..)) = report.variants().next() else { return Vec::new() };
    Question::all(&subjects, |name| Some(report.ratio(Metric::Heap, name, first)?.mean))
}

/// They open the report, unless the user asked about other subjects than the variants.
pub(super) fn leading(report: &Report) -> Vec<Block> {
    if findings::are_variants_aside(report) { Vec::new() } else { all(report) }
}

pub(super) fn all(report: &Report) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut timed = Vec::new();
    for question in questions(report) {
        let benchmarks = benchmarks(report, &question);
        let telling = telling(question.topic, &benchmarks);
        let sentence = |subject: &&str| sentence(report, &question, subject, &telling);
        let charts = metrics(&telling).into_iter().filter_map(|it| chart(report, &question, it));
        blocks.extend([
            Block::Heading(heading(report, &question).to_owned()),
            Block::List(question.subjects.iter().filter_map(sentence).collect()),
            Block::Charts(charts.collect()),
            Block::Table(table(report, &question, &metrics(&benchmarks))),
        ]);
        timed.extend(benchmarks);
    }
    if !blocks.is_empty() {
        blocks.extend([Block::Note(key(report, &timed)), glossary::benchmarks(&timed)]);
    }
    blocks
}

/// Where the charts are shown, the tables say little more.
pub(super) fn with_tables_folded(blocks: Vec<Block>) -> Vec<Block> {
    let fold = |block| match block {
        Block::Table(_) => Block::fold("As a table", vec![block]),
        other => other,
    };
    blocks.into_iter().map(fold).collect()
}

/// Whether they lead, and the run timed nothing else.
pub(super) fn have_every_time(report: &Report) -> bool {
    let [module] = report.modules() else { return false };
    let questions = questions(report);
    if questions.is_empty() || findings::are_variants_aside(report) || report.is_baseline_chosen {
        return false;
    }
    let is_asked = |subject: &str, workload: &str| {
        let mut own = questions.iter().filter(|question| question.involves(subject));
        own.any(|question| question.topic.workloads().contains(&workload))
    };
    module.subjects.iter().all(|subject| {
        let mut timings = subject.measurements.iter().flat_map(|each| &each.timings);
        timings.all(|timing| is_asked(&subject.name, &timing.workload) && timing.events.is_none())
    })
}

fn heading(report: &Report, question: &Question) -> &'static str {
    match question.topic {
        Topic::Dispatch => "Trait objects against tags and enums",
        Topic::Uniquing => "Standard maps against a folding set and open addressing",
        Topic::Smallest if report.llvm().is_some() => "The smallest variant against LLVM",
        Topic::Smallest => "The smallest variant",
    }
}

/// Those in which some subject can be set against the reference.
fn benchmarks<'a>(report: &'a Report, question: &Question) -> Vec<Benchmark<'a>> {
    let mut benchmarks = report.benchmarks_of(question.topic.workloads());
    benchmarks.retain(|&benchmark| {
        let ratio = |name: &&str| report.ratio(Metric::Time(benchmark), name, question.against);
        question.subjects.iter().any(|name| ratio(name).is_some())
    });
    benchmarks
}

/// Those that the sentences and the charts give. Dispatch shows best in its first workload.
fn telling<'a>(topic: Topic, benchmarks: &[Benchmark<'a>]) -> Vec<Benchmark<'a>> {
    let is_telling =
        |it: &Benchmark| topic != Topic::Dispatch || it.workload == benchmarks[0].workload;
    benchmarks.iter().copied().filter(is_telling).collect()
}

fn metrics<'a>(benchmarks: &[Benchmark<'a>]) -> Vec<Metric<'a>> {
    SIZES.into_iter().chain(benchmarks.iter().copied().map(Metric::Time)).collect()
}

fn sentence(
    report: &Report,
    question: &Question,
    subject: &str,
    telling: &[Benchmark],
) -> Option<String> {
    let against = question.against;
    let heap = report.ratio(Metric::Heap, subject, against)?;
    let across = findings::across(report, &heap);
    let share = format!("{} the heap of {against}{across}", figures::times(heap.mean));
    let (_, layout, table) = report.variants().find(|variant| variant.0 == subject)?;
    let size = match question.topic {
        Topic::Dispatch => format!("With {}, {subject} takes {share}.", glossary::term(layout)),
        Topic::Uniquing => format!("With {}, {subject} takes {share}.", glossary::term(table)),
        Topic::Smallest if heap.mean < 1.0 => format!("{subject} is the smallest, with {share}."),
        Topic::Smallest => format!("{subject} is the smallest variant, with {share}."),
    };
    match times::in_words(report, subject, against, telling) {
        Some(verdicts) if findings::is_timed(report) => Some(format!("{size} It is {verdicts}.")),
        _ => Some(size),
    }
}

/// A subject's own figure, if there is only one module.
fn figure<'a>(
    report: &'a Report,
    question: &Question,
    metric: Metric,
    subject: &str,
) -> Option<Estimate<'a>> {
    let [module] = report.modules() else { return None };
    metric.under(module.subject(subject)?, report.allocator_of(question.against))
}

fn table(report: &Report, question: &Question, metrics: &[Metric]) -> TextTable {
    let against = question.against;
    let names: Vec<_> = metrics.iter().map(|metric| metric.name()).collect();
    let mut table = TextTable::of_names("figure", &names);
    let own = |metric: Metric, name: &str| {
        Some(figures::cell(metric, figure(report, question, metric, name)?))
    };
    let reference = |&metric: &Metric| own(metric, against).unwrap_or(Cell::figure(1.0, "1×"));
    table.push_column(against, metrics.iter().map(reference).collect());
    for &subject in &question.subjects {
        let cell = |&metric: &Metric| {
            let ratio = report.ratio_cell(metric, subject, against);
            match own(metric, subject) {
                Some(own) => {
                    let detail = format!("{} {}", ratio.text, ratio.detail);
                    own.marked(ratio.mark).with_detail(detail.trim_end())
                }
                None => ratio,
            }
        };
        table.push_column(subject, metrics.iter().map(cell).collect());
    }
    table
}

fn chart(report: &Report, question: &Question, metric: Metric) -> Option<Chart> {
    let against = question.against;
    let bar = |&name: &&str| {
        let ratio = report.ratio(metric, name, against)?;
        let mut bar = shares::ratio_bar(report, name, &ratio, name == against);
        if let Some(own) = figure(report, question, metric, name) {
            let own = figures::show(metric, own.median);
            bar.text = if name == against { own } else { format!("{own}, {}", bar.text) };
        }
        Some(bar)
    };
    let bars: Vec<Bar> = [against].iter().chain(&question.subjects).filter_map(bar).collect();
    let title = match metric {
        Metric::BytesPerValue => "bytes per value".to_owned(),
        Metric::Time(benchmark) => figures::time_title(benchmark),
        _ => metric.name(),
    };
    chart::bars(&title, &bars, Some(1.0))
}

fn key(report: &Report, timed: &[Benchmark]) -> String {
    if timed.is_empty() && report.modules().len() == 1 {
        return "Ratios are to the first subject of each table.".to_owned();
    }
    let key = format!(
        "Ratios are to the first subject of each table, and ± is half of the 95% interval. {} {}",
        shares::ratio_key(report),
        glossary::cache_states(timed)
    );
    key.trim_end().to_owned()
}
