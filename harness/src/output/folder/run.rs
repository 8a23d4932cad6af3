//! The folder that a run writes into, where an earlier run stays until a new one is as complete.
//!
//! Beside an earlier run, the new one is written into a folder of its own, and moved up at the
//! end. So the files of two runs never lie side by side, whenever the process is killed.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use irweigh_reports::Report;
use irweigh_reports::authorship::RESULTS_FILE;
use irweigh_results::Results;
use irweigh_results::disk::{Access, write_atomically};

use super::contents::{self, unwritable};
use super::lock::Lock;
use crate::process::{console, private};

const UNFINISHED: &str = "irweigh-unfinished";

/// How far a run got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Completeness {
    Unfinished,
    WithFailures,
    Complete,
}

impl Completeness {
    fn of_stored(file: &Path) -> Self {
        if !file.exists() {
            return Self::Unfinished;
        }
        // What we cannot read may be a later irweigh's.
        let Ok(results) = Results::read(file) else { return Self::Complete };
        let has_failed = |module: &irweigh_results::Module| {
            module.failure.is_some() || module.subjects.iter().any(|each| each.failure.is_some())
        };
        if !results.finished {
            Self::Unfinished
        } else if results.modules.iter().any(has_failed) {
            Self::WithFailures
        } else {
            Self::Complete
        }
    }
}

pub(crate) struct OutputFolder {
    named: PathBuf,
    /// Where the run's files go until it has ended.
    working: PathBuf,
    has_begun: bool,
    _lock: Lock,
}

impl OutputFolder {
    /// Fails if a run would replace a file that irweigh did not write. Changes nothing.
    pub(crate) fn ensure_usable(named: &Path) -> Result<()> {
        contents::ensure_replaceable(named, &contents::files_of_a_run())
    }

    /// Fails now, and not after the measuring, if the folder cannot take the run with these
    /// profiles of dhat's.
    pub(crate) fn open(named: &Path, profiles: &[PathBuf]) -> Result<Self> {
        fs::create_dir_all(named)
            .and_then(|()| tempfile::tempfile_in(named))
            .with_context(|| unwritable(named))?;
        let _lock = Lock::on(named)?;
        Self::ensure_usable(named)?;
        contents::ensure_replaceable(named, profiles)?;
        contents::ensure_removable(&named.join(UNFINISHED))?;
        let is_occupied = !contents::our_files(named).is_empty();
        let working = if is_occupied { named.join(UNFINISHED) } else { named.to_owned() };
        Ok(Self { named: named.to_owned(), working, has_begun: false, _lock })
    }

    pub(crate) fn write_results(&mut self, results: &Results) -> Result<()> {
        let folder = self.folder_for(&contents::files_of_a_run())?;
        Ok(results.write(&folder.join(RESULTS_FILE))?)
    }

    pub(crate) fn write_profile(&mut self, name: &Path, profile: &str) -> Result<()> {
        Ok(write_atomically(&self.folder_for(&[name])?.join(name), profile)?)
    }

    /// Ends the run with its report, and lets it replace the earlier one, unless that got further.
    /// Returns where it now is.
    pub(crate) fn publish(&mut self, report: &Report, run: Completeness) -> Result<&Path> {
        contents::write_report(report, self.folder_for(&contents::files_of_a_run())?)?;
        if self.working == self.named {
            return Ok(&self.named);
        }
        let names = contents::our_files(&self.working);
        contents::ensure_replaceable(&self.named, &names)
            .with_context(|| format!("the run stays in {}", self.working.display()))?;
        let is_worse = run != Completeness::Complete
            && run < Completeness::of_stored(&self.named.join(RESULTS_FILE));
        if is_worse {
            let named = self.named.display();
            console::note(format!("{named} keeps the earlier run, since this one is incomplete"));
            return Ok(&self.working);
        }
        self.move_up(&names).with_context(|| unwritable(&self.named))?;
        self.clear_unfinished()?;
        Ok(&self.named)
    }

    /// The working folder, ready for these files.
    fn folder_for(&mut self, names: &[impl AsRef<Path>]) -> Result<&Path> {
        if !self.has_begun {
            self.clear_unfinished()?;
            self.has_begun = true;
        }
        // Someone may have taken a name since the start, such as the program under a census.
        if self.working == self.named && contents::ensure_replaceable(&self.named, names).is_err() {
            self.working = self.named.join(UNFINISHED);
        }
        // The files that these will replace may be private.
        private::create_folders(&self.working).with_context(|| unwritable(&self.working))?;
        Ok(&self.working)
    }

    fn clear_unfinished(&self) -> Result<()> {
        let unfinished = self.named.join(UNFINISHED);
        contents::ensure_removable(&unfinished)?;
        unless_absent(fs::remove_dir_all(&unfinished)).with_context(|| unwritable(&unfinished))
    }

    /// The old report goes before the new results come, and they before the new report.
    fn move_up(&self, names: &[PathBuf]) -> io::Result<()> {
        for name in names {
            if let Some(access) = Access::of(&self.named.join(name))? {
                access.give_to(&File::open(self.working.join(name))?)?;
            }
        }
        contents::remove_ours(&self.named, names)?;
        let report = names.iter().filter(|name| *name != RESULTS_FILE);
        for name in report.clone() {
            unless_absent(fs::remove_file(self.named.join(name)))?;
        }
        for name in [PathBuf::from(RESULTS_FILE)].iter().chain(report) {
            let place = self.named.join(name);
            fs::create_dir_all(place.parent().unwrap_or(&self.named))?;
            fs::rename(self.working.join(name), place)?;
        }
        Ok(())
    }
}

fn unless_absent(removal: io::Result<()>) -> io::Result<()> {
    match removal {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    }
}
