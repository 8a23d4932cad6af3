//! What a pass did, for people to read.

use std::fmt;

use super::devirt;
use super::mergefunc::Merges;
use crate::ir::Ir;
use crate::vocabulary::Kind;

/// What a pass did. It displays as a few lines, with no newline after the last.
#[derive(Clone, Debug)]
pub struct PassReport {
    outcome: Outcome,
    pub(super) weighing: Option<Weighing>,
    pub(super) control: Option<Box<PassReport>>,
}

#[derive(Clone, Debug)]
pub(super) enum Outcome {
    MergeFunc(Merges),
    Devirt(devirt::Report),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Weighing {
    pub(super) before: Weight,
    pub(super) after: Weight,
}

/// An amount for each of [`Weight::NAMES`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Weight([u64; 3]);

impl Weight {
    const NAMES: [&str; 3] = ["functions defined", "instructions", "heap bytes in use"];

    pub(super) fn of(ir: &Ir) -> Self {
        let functions = ir.all_globals(Kind::Function).filter(|&id| !ir.is_declaration(id)).count();
        // An arena keeps what is freed for its next node, so spare capacity would hide the saving.
        let rows = ir.ledger().finish(|size| size);
        let heap = rows.iter().map(|row| row.requested_bytes - row.split.spare).sum();
        Self([functions as u64, ir.counts().instructions, heap])
    }
}

impl Weighing {
    fn saved(&self, row: usize) -> i128 {
        i128::from(self.before.0[row]) - i128::from(self.after.0[row])
    }
}

impl PassReport {
    pub(super) fn new(outcome: Outcome) -> Self {
        Self { outcome, weighing: None, control: None }
    }

    /// How many functions were merged, or how many calls were made direct.
    pub fn changes(&self) -> u64 {
        match &self.outcome {
            Outcome::MergeFunc(merges) => merges.merged(),
            Outcome::Devirt(report) => report.changes(),
        }
    }

    fn write_savings(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(weighing) = &self.weighing else { return Ok(()) };
        let control =
            self.control.as_ref().and_then(|control| Some((control.changes(), control.weighing?)));
        write!(out, "\n  {:17} {:>11} {:>11} {:>10}", "", "before", "after", "saved")?;
        if control.is_some() {
            write!(out, " {:>11}", "by offsets")?;
        }
        for (row, name) in Weight::NAMES.into_iter().enumerate() {
            let before = weighing.before.0[row];
            let after = weighing.after.0[row];
            let saved = weighing.saved(row);
            write!(out, "\n  {name:17} {before:11} {after:11} {saved:10}")?;
            if let Some((_, control)) = control {
                write!(out, " {:11}", saved - control.saved(row))?;
            }
        }
        control.map_or(Ok(()), |(merged, _)| {
            write!(out, "\n  merged in a second run without the offset comparison: {merged}")
        })
    }
}

impl fmt::Display for PassReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.outcome {
            Outcome::MergeFunc(merges) => merges.fmt(out).and_then(|()| self.write_savings(out)),
            Outcome::Devirt(report) => report.fmt(out),
        }
    }
}
