//! Figures, ratios and verdicts as cells and as words.

use irweigh_results::SYSTEM;
use irweigh_results::statistics::{
    Benchmark, Comparison, Estimate, Metric, Ratio, Verdict, lowest,
};
use irweigh_subject::Events;

use crate::table::{Cell, Mark};
use crate::units;

/// Reads one of Cachegrind's counts.
pub(crate) type EventCount = fn(Events) -> u64;

pub(crate) const EVENTS: [(&str, EventCount); 6] = [
    ("instructions", |events| events.instructions),
    ("branches", |events| events.branches),
    ("indirect", |events| events.indirect_branches),
    ("mispredicted", |events| events.mispredictions),
    ("first-level misses", |events| events.first_level_misses),
    ("last-level misses", |events| events.last_level_misses),
];

/// An allocator as a sentence names it.
pub(crate) fn allocator_phrase(allocator: &str) -> &str {
    if allocator == SYSTEM { "the system allocator" } else { allocator }
}

/// What a chart calls a benchmark's time.
pub(crate) fn time_title(benchmark: Benchmark) -> String {
    let each = if benchmark.is_shown_whole() { "" } else { ", each operation" };
    format!("{benchmark}{each}")
}

pub(crate) fn show(metric: Metric, value: f64) -> String {
    match metric {
        Metric::BytesPerValue | Metric::HeapPerInstruction => format!("{value:.1}"),
        Metric::AllocationsIn(_) => units::number(value),
        Metric::Requested | Metric::Heap | Metric::Edited | Metric::Compacted | Metric::Peak => {
            units::bytes(value)
        }
        Metric::Allocations => units::count(value as u64),
        Metric::Time(_) => units::duration(value),
    }
}

pub(crate) fn cell(metric: Metric, estimate: Estimate) -> Cell {
    Cell::figure(estimate.median, show(metric, estimate.median))
}

/// Cells for rivals, with the lowest marked, and each other's verdict and margin against it.
pub(crate) fn contest(
    metric: Metric,
    rivals: &[Option<Estimate>],
    comparisons: usize,
) -> Vec<Cell> {
    let entered: Vec<_> = rivals.iter().flatten().copied().collect();
    let best = lowest(&entered).filter(|best| entered.iter().any(|rival| rival != best));
    let cell = |rival: Estimate| {
        let cell = cell(metric, rival);
        let Some(best) = best else { return cell };
        if rival == best {
            return cell.marked(Mark::Best);
        }
        match Comparison::of(rival, best, comparisons) {
            Some(against) => cell.marked(mark(against.verdict)).with_detail(&margin(against)),
            None => cell,
        }
    };
    rivals.iter().map(|rival| rival.map(cell).unwrap_or_default()).collect()
}

/// The key to the signs of [`mark`].
pub(crate) const MARKS: &str =
    "= means the same within 2%, ≈ that a difference is not resolved, and ? that it is probable.";

pub(crate) fn mark(verdict: Verdict) -> Mark {
    match verdict {
        Verdict::Same => Mark::Same,
        Verdict::Disjoint => Mark::Disjoint,
        Verdict::Unresolved => Mark::Unresolved,
        Verdict::Lower | Verdict::Higher | Verdict::Equal => Mark::None,
    }
}

/// Such as `±1.4%`, or nothing.
fn margin(comparison: Comparison) -> String {
    comparison.half_width().map(plus_or_minus).unwrap_or_default()
}

pub(crate) fn plus_or_minus(fraction: f64) -> String {
    match fraction * 100.0 {
        percent @ ..2.95 => format!("±{percent:.1}%"),
        percent @ ..99.5 => format!("±{percent:.0}%"),
        _ => "±100% or more".to_owned(),
    }
}

/// The verdict on two times: `3.1% slower (2.0 to 4.2)`, `the same within ±2%` or
/// `not resolved (±9%)`.
pub fn phrase(comparison: Comparison) -> String {
    let Some((low, high)) = comparison.interval() else {
        return "not resolved (one run)".to_owned();
    };
    match comparison.verdict {
        Verdict::Higher | Verdict::Lower => difference(comparison.ratio, low, high),
        Verdict::Disjoint => {
            let ratio = comparison.ratio;
            let (factor, word) =
                if ratio > 1.0 { (ratio, "slower") } else { (1.0 / ratio, "faster") };
            format!("probably {} {word} ({})", times(factor), margin(comparison))
        }
        Verdict::Same | Verdict::Equal => {
            let farthest = (high - 1.0).max(1.0 - low);
            format!("the same within ±{}%", (farthest * 100.0).ceil().max(1.0))
        }
        Verdict::Unresolved => format!("not resolved ({})", margin(comparison)),
    }
}

/// From this ratio on, a factor reads better than a percentage.
pub(crate) const LARGE: f64 = 1.5;

fn difference(ratio: f64, low: f64, high: f64) -> String {
    let percent = |ratio: f64| format!("{:.1}", (ratio - 1.0).abs() * 100.0);
    let factor = |word, [ratio, from, to]: [f64; 3]| {
        format!("{} {word} ({} to {})", times(ratio), units::number(from), units::number(to))
    };
    let share = |word, ratios: [f64; 3]| {
        let [ratio, from, to] = ratios.map(percent);
        format!("{ratio}% {word} ({from} to {to})")
    };
    if ratio >= LARGE {
        factor("slower", [ratio, low, high])
    } else if ratio > 1.0 {
        share("slower", [ratio, low, high])
    } else if ratio > 1.0 / LARGE {
        share("faster", [ratio, high, low])
    } else {
        factor("faster", [ratio, high, low].map(f64::recip))
    }
}

/// A ratio as text: `0.24×`.
pub(crate) fn times(ratio: f64) -> String {
    format!("{}×", units::number(ratio))
}

pub(crate) fn ratio_mark(ratio: &Ratio) -> Mark {
    match ratio.is_split() {
        // Counts can differ both ways by less than the digits show.
        true if times(ratio.least) == times(ratio.most) && ratio.overall().reach.is_none() => {
            Mark::None
        }
        true => Mark::Split,
        false => mark(ratio.verdict()),
    }
}

/// The verdict on two times over several modules, with its figures.
pub(crate) fn ratio_phrase(ratio: &Ratio) -> String {
    if ratio.is_split() {
        return format!("different by module ({} to {})", times(ratio.least), times(ratio.most));
    }
    phrase(ratio.overall())
}

/// Says so when the mean covers fewer than `modules` modules.
pub(crate) fn ratio_cell(ratio: &Ratio, modules: usize) -> Cell {
    let mut detail = margin(ratio.overall());
    if ratio.modules() < modules {
        detail += &format!(" ({}/{modules})", ratio.modules());
    }
    let cell = Cell::figure(ratio.mean, times(ratio.mean));
    cell.marked(ratio_mark(ratio)).with_detail(detail.trim_start())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_verdict_comes_with_its_figures() {
        let one_run = Comparison { ratio: 9.0, reach: None, verdict: Verdict::Unresolved };
        assert_eq!(phrase(one_run), "not resolved (one run)");
        let phrase =
            |ratio, reach, verdict| phrase(Comparison { ratio, reach: Some(reach), verdict });
        assert_eq!(phrase(1.031, 0.0107, Verdict::Higher), "3.1% slower (2.0 to 4.2)");
        assert_eq!(phrase(0.9, 0.01, Verdict::Lower), "10.0% faster (9.1 to 10.9)");
        assert_eq!(phrase(0.25, 0.05, Verdict::Lower), "4.00× faster (3.80 to 4.21)");
        assert_eq!(phrase(1.004, 0.012, Verdict::Same), "the same within ±2%");
        assert_eq!(phrase(0.5, 0.3, Verdict::Disjoint), "probably 2.00× faster (±30%)");
        assert_eq!(phrase(1.05, 0.09, Verdict::Unresolved), "not resolved (±9%)");
    }
}
