//! The answers to the project's questions, each in a sentence, charts and a table.

mod sentences;

use irweigh_results::questions::{Question, Topic};
use irweigh_results::statistics::{Benchmark, Estimate, Metric};

use super::{Report, findings, glossary, project, shares};
use crate::chart::{self, Bar, Chart};
use crate::document::{Block, Panel};
use crate::{Cell, TextTable, figures, prose};

const WHAT_A_VALUE_IS: &str = "A value is an instruction, a block, an argument, a global or a \
    constant. A dispatch asks an instruction for its successors.";

pub(super) fn questions(report: &Report) -> Vec<Question<'_>> {
    let subjects: Vec<_> = report.subjects.iter().map(|(name, origin)| (&**name, origin)).collect();
    let Some((first, ..)) = report.variants().next() else { return Vec::new() };
    Question::all(&subjects, |name| Some(report.ratio(Metric::Heap, name, first)?.mean))
}

/// They open the report, unless the user asked about other subjects than the variants.
pub(super) fn leading(report: &Report) -> Vec<Question<'_>> {
    if findings::are_variants_aside(report) { Vec::new() } else { questions(report) }
}

pub(super) fn in_brief(report: &Report, question: &Question) -> [Block; 2] {
    let heading = heading(report, question).to_owned();
    [Block::Heading(heading), Block::Text(sentences::answer(report, question))]
}

/// For where there are no charts: each answer with its table, and then one key.
pub(super) fn with_tables(report: &Report, questions: &[Question]) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut timed = Vec::new();
    for question in questions {
        blocks.extend(in_brief(report, question));
        blocks.push(Block::Table(table(report, question)));
        timed.extend(benchmarks(report, question));
    }
    if !blocks.is_empty() {
        blocks.extend(key_of_tables(report, &timed));
    }
    blocks
}

pub(super) fn section(report: &Report, question: &Question) -> Panel {
    let timed = benchmarks(report, question);
    let telling = telling(question.topic, &timed);
    let mut metrics = vec![Metric::BytesPerValue, Metric::Allocations, Metric::Heap];
    metrics.extend(telling.iter().copied().map(Metric::Time));
    let charts = metrics.into_iter().filter_map(|metric| chart(report, question, metric));

    let key = [
        names(report, question),
        if question.topic == Topic::Dispatch { WHAT_A_VALUE_IS } else { "" }.to_owned(),
        shares::how_averaged(report).to_owned(),
        glossary::cache_states(&telling),
    ];
    let key: Vec<String> = key.into_iter().filter(|sentence| !sentence.is_empty()).collect();
    let mut folded = vec![Block::Table(table(report, question))];
    folded.extend(key_of_tables(report, &timed));
    let blocks = vec![
        Block::Text(sentences::answer(report, question)),
        Block::Charts(charts.collect()),
        Block::Note(key.join(" ")),
        Block::fold("As a table, with intervals", folded),
    ];
    Panel::new(heading(report, question), blocks)
}

/// Whether they lead, and the run timed nothing else.
pub(super) fn have_every_time(report: &Report) -> bool {
    let [module] = report.modules() else { return false };
    let questions = leading(report);
    if questions.is_empty() || report.is_baseline_chosen {
        return false;
    }
    let is_asked = |subject: &str, workload: &str| {
        let mut own = questions.iter().filter(|question| question.involves(subject));
        own.any(|question| question.topic.workloads().contains(&workload))
    };
    module.subjects.iter().all(|subject| {
        let mut timings = subject.measurements.iter().flat_map(super::times::compared);
        timings.all(|timing| is_asked(&subject.name, &timing.workload) && timing.events.is_none())
    })
}

fn heading(report: &Report, question: &Question) -> &'static str {
    match question.topic {
        Topic::Dispatch => "Trait objects against tags and enums",
        Topic::Uniquing => "A standard map against a folding set",
        Topic::Smallest if report.llvm().is_some() => "The smallest variant against LLVM",
        Topic::Smallest => "The smallest variant",
    }
}

/// The subject's layout or its table, whichever the question varies, or else its name.
fn part<'a>(report: &'a Report, topic: Topic, subject: &'a str) -> &'a str {
    match (topic, report.variants().find(|variant| variant.0 == subject)) {
        (Topic::Dispatch, Some((_, layout, _))) => layout,
        (Topic::Uniquing, Some((_, _, table))) => table,
        _ => subject,
    }
}

/// Says which subjects stand behind the labels of the charts.
fn names(report: &Report, question: &Question) -> String {
    let name = |subject: &&str| match question.topic {
        Topic::Smallest => {
            let origin = report.subjects.iter().find(|(name, _)| name == subject);
            let what = origin.map(|(_, origin)| glossary::description(origin)).unwrap_or_default();
            format!("{subject} ({what})")
        }
        topic => format!("{subject} ({})", glossary::label(part(report, topic, subject))),
    };
    let all: Vec<String> = [question.against].iter().chain(&question.subjects).map(name).collect();
    format!("These are {}.", prose::listed(&all))
}

/// Those in which some subject can be set against the reference.
pub(super) fn benchmarks<'a>(report: &'a Report, question: &Question) -> Vec<Benchmark<'a>> {
    let mut benchmarks = report.benchmarks_of(question.topic.workloads());
    benchmarks.retain(|&benchmark| {
        let ratio = |name: &&str| report.ratio(Metric::Time(benchmark), name, question.against);
        question.subjects.iter().any(|name| ratio(name).is_some())
    });
    benchmarks
}

/// Those that the charts give. Dispatch shows best in its first workload.
fn telling<'a>(topic: Topic, benchmarks: &[Benchmark<'a>]) -> Vec<Benchmark<'a>> {
    let is_telling =
        |it: &Benchmark| topic != Topic::Dispatch || it.workload == benchmarks[0].workload;
    benchmarks.iter().copied().filter(is_telling).collect()
}

/// Such as `hot lookup`. An operation of the workload `successors` is one dispatch.
pub(super) fn operation(benchmark: Benchmark) -> String {
    benchmark.to_string().replace("successors", "dispatch")
}

/// A subject's own figure, if only one module has one.
fn figure<'a>(
    report: &'a Report,
    question: &Question,
    metric: Metric,
    subject: &str,
) -> Option<Estimate<'a>> {
    let is_time = matches!(metric, Metric::Time(_));
    let modules = report.modules().iter().filter(|module| !is_time || project::is_timed(module));
    let [module] = modules.collect::<Vec<_>>()[..] else { return None };
    metric.under(module.subject(subject)?, report.allocator_of(question.against))
}

fn table(report: &Report, question: &Question) -> TextTable {
    let against = question.against;
    let mut metrics = vec![Metric::BytesPerValue, Metric::Heap, Metric::Allocations];
    metrics.extend(benchmarks(report, question).into_iter().map(Metric::Time));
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
        if question.topic != Topic::Smallest {
            bar.name = glossary::label(part(report, question.topic, name)).to_owned();
        }
        if let Some(own) = figure(report, question, metric, name) {
            let own = figures::show(metric, own.median);
            bar.text = if name == against { own } else { format!("{own}, {}", bar.text) };
        }
        Some(bar)
    };
    let bars: Vec<Bar> = [against].iter().chain(&question.subjects).filter_map(bar).collect();
    let title = match metric {
        Metric::Time(benchmark) if benchmark.workload == "walk" => {
            format!("time of a {benchmark}, per instruction")
        }
        Metric::Time(benchmark) => format!("time of a {}", operation(benchmark)),
        _ => metric.name(),
    };
    chart::bars(&title, &bars, Some(1.0))
}

fn key_of_tables(report: &Report, timed: &[Benchmark]) -> [Block; 2] {
    let mut key = "Ratios are to the first column.".to_owned();
    if !timed.is_empty() || report.modules().len() > 1 {
        key += &format!(
            " ± is half of the 95% interval. {} {}",
            shares::ratio_key(report),
            glossary::cache_states(timed)
        );
    }
    [Block::note(key.trim_end()), glossary::benchmarks(timed)]
}
