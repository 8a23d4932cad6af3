//! Each answer in one sentence, with the field's own words in place of the variants' names.

use irweigh_results::questions::{Question, Topic};
use irweigh_results::statistics::{Benchmark, Metric, Ratio, Verdict};
use irweigh_subject::Cache;

use super::{benchmarks, figure, operation, part};
use crate::figures::{self, LARGE, plus_or_minus, times};
use crate::report::{Report, findings, glossary};
use crate::{prose, units};

pub(super) fn answer(report: &Report, question: &Question) -> String {
    let mut timed = benchmarks(report, question);
    timed.retain(|it| findings::is_timed(report) && it.cache != Some(Cache::Cold));
    match question.topic {
        Topic::Smallest => smallest(report, question, &timed),
        _ => of_rivals(report, question, timed.first().copied()),
    }
}

/// Such as `Against tags, trait objects take 4.6% more bytes per value and 7.5% more time for a hot
/// dispatch (7.86 ns against 7.30 ns); an enum takes …`.
fn of_rivals(report: &Report, question: &Question, timed: Option<Benchmark>) -> String {
    let term = |subject: &str| glossary::term(part(report, question.topic, subject)).to_owned();
    // The question is about the standard maps. Open addressing is in the charts.
    let mut rivals = question.subjects.clone();
    if rivals.len() > 1 {
        rivals.retain(|rival| part(report, question.topic, rival) != "dense");
    }

    let mut clauses = Vec::new();
    for rival in rivals {
        let Some(size) = size(report, question, rival) else { continue };
        let name = term(rival);
        let verb = if name.ends_with('s') { "take" } else { "takes" };
        let is_first = clauses.is_empty();
        let time = timed.and_then(|benchmark| time(report, question, rival, benchmark, is_first));
        let time = time.map(|time| format!(" and {time}")).unwrap_or_default();
        clauses.push(format!("{name} {verb} {size}{time}"));
    }
    match clauses[..] {
        [] => String::new(),
        _ => format!("Against {}, {}.", term(question.against), clauses.join("; ")),
    }
}

fn smallest(report: &Report, question: &Question, timed: &[Benchmark]) -> String {
    let subject = question.subjects[0];
    let against = question.against;
    let Some(heap) = report.ratio(Metric::Heap, subject, against) else { return String::new() };
    let mut text = format!(
        "{subject} is the smallest{}, with {} the heap of {against}{}.",
        if heap.mean < 1.0 { "" } else { " variant" },
        times(heap.mean),
        findings::across(report, &heap)
    );
    let time = |&benchmark: &Benchmark| {
        let ratio = report.ratio(Metric::Time(benchmark), subject, against)?;
        Some(format!("{} for {}", amount_of_time(&ratio), one(benchmark)))
    };
    let all: Vec<String> = timed.iter().filter_map(time).collect();
    if !all.is_empty() {
        text += &format!(" It takes {}.", prose::listed(&all));
    }
    text
}

/// A layout decides the bytes of a value, and a table only the rest of the heap.
fn size(report: &Report, question: &Question, rival: &str) -> Option<String> {
    let ratio = |metric| Some(report.ratio(metric, rival, question.against)?.mean);
    match ratio(Metric::BytesPerValue).filter(|_| question.topic == Topic::Dispatch) {
        Some(ratio) => Some(amount(ratio, "fewer", "bytes per value")),
        None => Some(amount(ratio(Metric::Heap)?, "less", "heap")),
    }
}

/// Only the first rival's clause says what was timed, and gives the time that it is set against.
fn time(
    report: &Report,
    question: &Question,
    rival: &str,
    benchmark: Benchmark,
    is_first: bool,
) -> Option<String> {
    let metric = Metric::Time(benchmark);
    let ratio = report.ratio(metric, rival, question.against)?;
    let mut text = amount_of_time(&ratio);
    if is_first {
        text += &format!(" for {}", one(benchmark));
    }
    let own = |name| Some(figures::show(metric, figure(report, question, metric, name)?.median));
    match (own(rival), own(question.against)) {
        _ if !matches!(ratio.verdict(), Verdict::Lower | Verdict::Higher) => {}
        (Some(own), Some(other)) if is_first => text += &format!(" ({own} against {other})"),
        (Some(own), Some(_)) => text += &format!(" ({own})"),
        _ => {}
    }
    Some(text)
}

/// Such as `a hot lookup`.
fn one(benchmark: Benchmark) -> String {
    format!("a {}", operation(benchmark))
}

fn amount_of_time(ratio: &Ratio) -> String {
    let margin = ratio.overall().half_width().map(|it| format!(", {}", plus_or_minus(it)));
    let margin = margin.unwrap_or_default();
    match ratio.verdict() {
        _ if ratio.is_split() => {
            format!("{} to {} the time by module", times(ratio.least), times(ratio.most))
        }
        Verdict::Lower | Verdict::Higher => amount(ratio.mean, "less", "time"),
        Verdict::Disjoint => format!("probably {}", amount(ratio.mean, "less", "time")),
        Verdict::Same | Verdict::Equal => "the same time (within ±2%)".to_owned(),
        Verdict::Unresolved => format!("{} the time (not resolved{margin})", times(ratio.mean)),
    }
}

/// Such as `28.0% more heap`, or `4.86× the time`.
fn amount(ratio: f64, less: &str, what: &str) -> String {
    let share = units::percent((ratio - 1.0).abs());
    match ratio {
        1.0 => format!("the same {what}"),
        LARGE.. => format!("{} the {what}", times(ratio)),
        1.0.. => format!("{share} more {what}"),
        _ => format!("{share} {less} {what}"),
    }
}
