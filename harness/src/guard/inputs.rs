//! Findings on inputs that have changed. Their figures are neither worse nor better than before.

use irweigh_reports::prose::counted;
use irweigh_reports::units::{bytes_change, count};

use super::baseline::{Figures, Input};
use super::findings::{Finding, Verdict, some_of};

const NAMES_SHOWN: usize = 6;

/// A fixed input must be blessed again. What a census's command names is only taken for its input,
/// so that is a note unless a figure `has_moved` with it.
pub(super) fn changed_input(
    subject: &str,
    module: &str,
    [old, new]: [&Figures; 2],
    has_moved: bool,
) -> Finding {
    let (verdict, what) = match &new.input {
        Input::OfCommand(paths) => {
            let named =
                if paths.is_empty() { "no file".into() } else { some_of(paths, NAMES_SHOWN) };
            let verdict = if has_moved { Verdict::Unmatched } else { Verdict::Note };
            (
                verdict,
                format!(
                    "the baseline of {module} was not taken on what the command names now ({named})"
                ),
            )
        }
        _ => {
            (Verdict::Unmatched, format!("{module} is not the file that the baseline was taken on"))
        }
    };
    let mut finding = Finding::new(verdict, subject, format!("the input has changed: {what}"));
    if old.heap_bytes != new.heap_bytes {
        let change = bytes_change(new.heap_bytes as f64 - old.heap_bytes as f64);
        let mut detail = format!("the heap is {change}");
        if old.values != new.values {
            detail += &format!(", and values {} → {}", count(old.values), count(new.values));
        }
        finding.details.push(detail);
    }
    finding
}

/// A crate that was edited, added or removed.
pub(super) struct ChangedCrate<'a> {
    pub(super) name: &'a str,
    pub(super) old: Option<&'a Figures>,
    pub(super) new: Option<&'a Figures>,
}

impl ChangedCrate<'_> {
    fn growth(&self) -> f64 {
        let bytes = |side: Option<&Figures>| side.map_or(0.0, |it| it.heap_bytes as f64);
        bytes(self.new) - bytes(self.old)
    }

    fn describe(&self) -> String {
        let remark = match (self.old, self.new) {
            (None, _) => " (new)",
            (_, None) => " (gone)",
            _ => "",
        };
        format!("{}{remark} {}", self.name, bytes_change(self.growth()))
    }
}

/// A project's code changes with every commit, so this never fails the guard.
pub(super) fn changed_crates(subject: &str, mut crates: Vec<ChangedCrate>) -> Option<Finding> {
    if crates.is_empty() {
        return None;
    }
    crates.sort_by(|a, b| b.growth().abs().total_cmp(&a.growth().abs()));
    let headline = format!(
        "the input has changed in {}, and their heap by {}",
        counted(crates.len(), "crate"),
        bytes_change(crates.iter().map(ChangedCrate::growth).sum()),
    );
    let mut finding = Finding::new(Verdict::Note, subject, headline);
    let described: Vec<String> = crates.iter().map(ChangedCrate::describe).collect();
    finding.details.push(some_of(&described, NAMES_SHOWN));
    Some(finding)
}
