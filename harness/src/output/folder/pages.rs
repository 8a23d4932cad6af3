//! The folder that `report` or `diff` writes into. Neither writes results, or removes any.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use irweigh_reports::authorship::{self, PAGE_FILE, RESULTS_FILE};
use irweigh_reports::{Diff, Report};
use irweigh_results::disk::write_atomically;

use super::contents::{self, unwritable};
use super::lock::Lock;

pub(crate) struct PageFolder {
    path: PathBuf,
    _lock: Lock,
}

impl PageFolder {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        Ok(Self { path: path.to_owned(), _lock: Lock::on(path)? })
    }

    /// The result file of the run that it holds. A page that is written here must show that run.
    pub(crate) fn held_run(&self) -> Option<PathBuf> {
        let file = self.path.join(RESULTS_FILE);
        // What cannot be read may well be results.
        let is_run = file.is_file() && authorship::is_by_irweigh(&file).unwrap_or(true);
        is_run.then_some(file)
    }

    pub(crate) fn ensure_room_for_report(&self) -> Result<()> {
        contents::ensure_replaceable(&self.path, &authorship::report_files())
    }

    pub(crate) fn ensure_room_for_diff(&self) -> Result<()> {
        contents::ensure_replaceable(&self.path, &[PAGE_FILE])
    }

    /// Returns where it is.
    pub(crate) fn write_report(&self, report: &Report) -> Result<&Path> {
        self.remove_stale(&authorship::report_files())?;
        contents::write_report(report, &self.path)?;
        Ok(&self.path)
    }

    /// Returns the page.
    pub(crate) fn write_diff(&self, diff: &Diff) -> Result<PathBuf> {
        self.remove_stale(&[PAGE_FILE])?;
        let page = self.path.join(PAGE_FILE);
        write_atomically(&page, &diff.html())?;
        Ok(page)
    }

    /// The other files of an earlier page would pass for those of the new one.
    fn remove_stale(&self, written: &[&str]) -> Result<()> {
        if self.held_run().is_some() {
            return Ok(());
        }
        contents::remove_ours(&self.path, written).with_context(|| unwritable(&self.path))
    }
}
