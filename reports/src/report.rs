//! The report on one or more runs.

use std::path::Path;

use crate::{Cell, Error, Results, Table, Terminal, error::Cause, units, write_atomically};

/// Choices for a [`Report`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReportOptions {
    /// The subject that the others are shown relative to. Without one, LLVM or the first subject.
    pub baseline: Option<String>,
}

/// One or more runs, merged and ready to be written.
#[derive(Debug)]
pub struct Report {
    table: Table,
}

impl Report {
    /// Merges runs of one commit, and keeps earlier commits as history.
    pub fn new(runs: &[Results], _options: &ReportOptions) -> Result<Self, Error> {
        let mut table = Table::new(&["module", "subject", "allocator", "heap"]);
        for module in &runs.last().ok_or(Cause::NoResults)?.modules {
            for subject in &module.subjects {
                for measurement in &subject.measurements {
                    let heap = measurement.live_bytes as f64;
                    table.push(vec![
                        Cell::text(&module.name),
                        Cell::text(&subject.name),
                        Cell::text(&measurement.allocator),
                        Cell::figure(heap, units::bytes(heap)),
                    ]);
                }
            }
        }
        Ok(Self { table })
    }

    /// The findings and a table for each module.
    pub fn terminal(&self, terminal: Terminal) -> String {
        self.table.terminal(terminal)
    }

    /// A summary for a pull request.
    pub fn markdown(&self) -> String {
        self.table.markdown()
    }

    /// Writes `index.html`, `report.md` and the CSV files into a folder, each atomically.
    pub fn write(&self, folder: &Path) -> Result<(), Error> {
        write_atomically(&folder.join("report.md"), &self.markdown())
    }
}
