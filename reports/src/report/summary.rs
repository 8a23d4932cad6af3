//! What a run prints by default: the answers, one table, and a short key.

use irweigh_results::questions::{Question, Topic};
use irweigh_results::statistics::{Benchmark, Metric};
use irweigh_results::{Module, SubjectResult};
use irweigh_subject::Cache;

use super::{Report, answers, findings, glossary, overview, project, question, shares, times};
use crate::document::Block;
use crate::figures::{self, allocator_phrase};
use crate::{Cell, TextTable, prose};

/// With more modules or subjects than this, a column for each would not fit.
const FEW_COLUMNS: usize = 4;

/// `more` comes after the table.
pub(super) fn blocks(report: &Report, more: Vec<Block>) -> Vec<Block> {
    let questions = answers::leading(report);
    let mut blocks: Vec<Block> =
        questions.iter().flat_map(|question| answers::in_brief(report, question)).collect();
    let is_answered = !questions.is_empty() || !question::changes(report).is_empty();
    blocks.push(Block::List(if is_answered && !report.is_baseline_chosen {
        findings::of_the_users_question(report)
    } else {
        findings::leading(report)
    }));

    let timed = timed(report, &questions);
    let (caption, table) = match report.modules() {
        [module] => (overview::contents(report, module), of_module(report, module, &timed)),
        _ if project::is_project(report) => project::totals(report),
        modules if modules.len() <= FEW_COLUMNS => {
            ("The heap of each module".to_owned(), heaps(report))
        }
        modules if report.subjects.len() <= FEW_COLUMNS => {
            let modules: Vec<&Module> = modules.iter().collect();
            (
                "The heap of each module".to_owned(),
                project::heaps(report, &modules, &report.names()),
            )
        }
        modules => {
            let caption = format!(
                "Relative to {}, as geometric means of {}",
                report.baseline,
                prose::counted(modules.len(), "module")
            );
            (caption, relative(report))
        }
    };
    blocks.push(Block::Heading(caption));
    blocks.extend(Block::explained(Vec::new(), Block::Table(table), &key(report)));
    blocks.extend(more);
    blocks.push(Block::Warnings(report.warnings()));
    blocks
}

/// The times that tell the subjects apart, with the data in the cache.
fn timed<'a>(report: &'a Report, questions: &[Question]) -> Vec<Benchmark<'a>> {
    let is_warm = |benchmark: &Benchmark| benchmark.cache != Some(Cache::Cold);
    let rivalries = questions.iter().filter(|question| question.topic != Topic::Smallest);
    let telling =
        rivalries.filter_map(|it| answers::benchmarks(report, it).into_iter().find(is_warm));
    let telling: Vec<Benchmark> = telling.collect();
    if !telling.is_empty() {
        return telling;
    }
    let first = |workload| report.benchmarks_of(&[workload]).into_iter().find(is_warm);
    overview::WORKLOADS.into_iter().filter_map(first).collect()
}

fn described_subjects(report: &Report) -> TextTable {
    let mut table = TextTable::of_names("subject", &report.names());
    let descriptions = report.subjects.iter().map(|(_, origin)| glossary::description(origin));
    table.push_column("what it is", descriptions.map(Cell::text).collect());
    table
}

fn of_module(report: &Report, module: &Module, timed: &[Benchmark]) -> TextTable {
    let mut table = described_subjects(report);
    for metric in [Metric::BytesPerValue, Metric::Heap, Metric::Allocations] {
        table.push_column(&metric.name(), column(report, module, metric));
    }
    for &benchmark in timed {
        let cells = column(report, module, Metric::Time(benchmark));
        table.push_column(&answers::operation(benchmark), cells);
    }
    table.pruned()
}

fn heaps(report: &Report) -> TextTable {
    let mut table = TextTable::of_names("subject", &report.names());
    for module in report.modules() {
        table.push_column(&module.name, column(report, module, Metric::Heap));
    }
    table.pruned()
}

/// A cell for each of the report's subjects.
fn column(report: &Report, module: &Module, metric: Metric) -> Vec<Cell> {
    let figure = |subject: &SubjectResult| {
        Some(figures::cell(metric, metric.under(subject, report.allocator())?))
    };
    let cell = |name: &&str| module.subject(name).and_then(figure).unwrap_or_default();
    report.names().iter().map(cell).collect()
}

fn relative(report: &Report) -> TextTable {
    let mut table = described_subjects(report);
    for metric in [Metric::BytesPerValue, Metric::Heap, Metric::Peak, Metric::Allocations] {
        let cell = |name: &&str| {
            let ratio = report.ratio(metric, name, &report.baseline);
            ratio.map(|it| Cell::figure(it.mean, figures::times(it.mean)))
        };
        let cells = report.names().iter().map(|name| cell(name).unwrap_or_default()).collect();
        table.push_column(&metric.name(), cells);
    }
    table.pruned()
}

fn key(report: &Report) -> String {
    let allocator = allocator_phrase(report.allocator());
    let mut sentences = vec![match report.is_rounded_by(report.allocator()) {
        true => format!("Sizes include the rounding of {allocator}."),
        false => format!("Sizes are as requested, since {allocator} did not say how it rounds."),
    }];
    if report.benchmarks().iter().any(|benchmark| benchmark.cache.is_some()) {
        sentences.push("Hot means that the data is in the cache.".to_owned());
    }
    sentences.extend(Some(shares::how_averaged(report).to_owned()).filter(|it| !it.is_empty()));
    sentences.extend(project::sample(report));
    let margin = times::margins(report).map(|[typical, _]| figures::plus_or_minus(typical));
    sentences.extend(margin.map(|margin| format!("Times can be told apart to about {margin}.")));
    sentences.push("The page, or --details, has every figure and interval.".to_owned());
    sentences.join(" ")
}
