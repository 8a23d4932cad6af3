//! Each finding in words.

use irweigh_results::diff::{Matched, match_rows};
use irweigh_results::guard::{
    Breach, Ceiling, Doubt, FigureDiff, Figures, FiguresDiff, Finding, Input, Judgement, Topic,
};

use super::kinds;
use crate::prose::{counted, some_of};
use crate::units::{bytes, bytes_change, count, percent_change};

const ROWS_SHOWN: usize = 4;
const NAMES_SHOWN: usize = 6;

/// A finding as it is listed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Item {
    pub judgement: Judgement,
    pub subject: String,
    pub headline: String,
    pub details: Vec<String>,
}

impl From<&Finding<'_>> for Item {
    fn from(finding: &Finding) -> Self {
        let (headline, details) = match &finding.topic {
            Topic::Unmatched { module, is_new } => (unmatched(*module, *is_new), Vec::new()),
            Topic::Renamed([old, new]) => {
                (format!("the module {} is now called {}", old.name, new.name), Vec::new())
            }
            Topic::Figures(FiguresDiff { sides, doubt: Some(Doubt::OtherInput), .. }) => {
                (other_input(sides[1]), Vec::from_iter(heap_of_other_input(*sides)))
            }
            Topic::Figures(diff) => (figures(diff), heap_and_rows(diff.sides)),
            Topic::Crates(crates) => (crates_in_all(crates), vec![each_crate(crates)]),
            Topic::Kinds(group) => (kinds::headline(group), kinds::details(group)),
            Topic::Limit(breach) => (limit(breach), Vec::new()),
        };
        let subject = finding.subject.unwrap_or("all").to_owned();
        Self { judgement: finding.judgement, subject, headline, details }
    }
}

/// A gated figure: whole, or with all its decimals.
pub fn number(number: f64) -> String {
    if number.fract() == 0.0 { count(number as u64) } else { number.to_string() }
}

fn unmatched(module: Option<&str>, is_new: bool) -> String {
    let what = module.map_or("it".to_owned(), |name| format!("the module {name}"));
    let side =
        if is_new { "is not in the baseline" } else { "is in the baseline, but was not weighed" };
    format!("{what} {side}")
}

fn figures(diff: &FiguresDiff) -> String {
    let [old, new] = diff.sides;
    let doubt = diff.doubt.map(|doubt| match doubt {
        Doubt::Overclaimed(size) => format!("the ledger claims {} more than the heap", bytes(size)),
        Doubt::Unexplained(size) => format!("the ledger leaves {} more unexplained", bytes(size)),
        Doubt::OtherValues | Doubt::OtherInput => {
            format!("the same file gives {} values, not {}", count(new.values), count(old.values))
        }
    });
    let clauses: Vec<String> = doubt.into_iter().chain(diff.figures.iter().map(figure)).collect();
    format!("on {}, {}", new.name, clauses.join("; "))
}

fn figure(FigureDiff { name, sides, judgement }: &FigureDiff) -> String {
    match *sides {
        [Some(old), Some(0.0)] => format!("{name} {} → 0, as if nothing was counted", number(old)),
        [Some(old), Some(new)] => {
            let change = percent_change((new - old) / old);
            format!("{name} {} → {} ({change})", number(old), number(new))
        }
        _ if *judgement == Judgement::Note => format!("the baseline lacks {name}"),
        _ => format!("only one side has {name}"),
    }
}

fn heap_growth(module: Matched<&Figures>) -> f64 {
    module.growth(|figures| figures.heap_bytes as f64)
}

fn heap_and_rows([old, new]: [&Figures; 2]) -> Vec<String> {
    let mut details = Vec::new();
    if old.heap_bytes != new.heap_bytes {
        details.push(format!(
            "that is {} as requested, {} under glibc and {} under jemalloc",
            bytes_change(heap_growth(Matched::Both([old, new]))),
            bytes_change(new.glibc_growth_since(old)),
            bytes_change(new.jemalloc_bytes as f64 - old.jemalloc_bytes as f64),
        ));
    }
    let mut rows = match_rows([&old.rows, &new.rows], &[]);
    rows.retain(|row| row.requested_growth() != 0.0);
    rows.sort_by(|a, b| b.requested_growth().abs().total_cmp(&a.requested_growth().abs()));
    let rows =
        rows.iter().map(|row| format!("{} {}", row.name, bytes_change(row.requested_growth())));
    let rows: Vec<String> = rows.collect();
    if !rows.is_empty() {
        details.push(format!("ledger rows: {}", some_of(&rows, ROWS_SHOWN)));
    }
    details
}

fn other_input(Figures { name, input, .. }: &Figures) -> String {
    let what = match input {
        Input::OfCommand(paths) => {
            let named =
                if paths.is_empty() { "no file".into() } else { some_of(paths, NAMES_SHOWN) };
            format!("the baseline of {name} was not taken on what the command names now ({named})")
        }
        _ => format!("{name} is not the file that the baseline was taken on"),
    };
    format!("the input has changed: {what}")
}

fn heap_of_other_input([old, new]: [&Figures; 2]) -> Option<String> {
    let mut detail =
        format!("the heap is {}", bytes_change(heap_growth(Matched::Both([old, new]))));
    if old.values != new.values {
        detail += &format!(", and values {} → {}", count(old.values), count(new.values));
    }
    (old.heap_bytes != new.heap_bytes).then_some(detail)
}

fn crates_in_all(crates: &[Matched<&Figures>]) -> String {
    let growth = bytes_change(crates.iter().copied().map(heap_growth).sum());
    format!(
        "the input has changed in {}, and their heap by {growth}",
        counted(crates.len(), "crate")
    )
}

fn each_crate(crates: &[Matched<&Figures>]) -> String {
    let mut crates = crates.to_vec();
    crates.sort_by(|&a, &b| heap_growth(b).abs().total_cmp(&heap_growth(a).abs()));
    let describe = |each: Matched<&Figures>| {
        let remark = match each {
            Matched::Added(_) => " (new)",
            Matched::Gone(_) => " (gone)",
            Matched::Both(_) => "",
        };
        format!("{}{remark} {}", each.latest().name, bytes_change(heap_growth(each)))
    };
    some_of(&crates.into_iter().map(describe).collect::<Vec<_>>(), NAMES_SHOWN)
}

fn limit(breach: &Breach) -> String {
    let what = match breach.ceiling {
        Ceiling::SizeOf(kind) => format!("the size of {kind}"),
        Ceiling::Figure(key) => key.replace('_', " "),
        Ceiling::Module(name) => format!("the module {name}"),
    };
    let place = breach.module.map(|module| format!("on {module}, ")).unwrap_or_default();
    match breach.figure {
        Some(figure) => {
            format!("{place}{what}: {}, against {}", number(figure), number(breach.most))
        }
        None => format!("the limit on {what} applies to nothing that was weighed"),
    }
}
