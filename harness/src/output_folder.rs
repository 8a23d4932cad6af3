//! The folder that a run writes into, where an earlier run stays until a new one is as complete.
//!
//! Beside an earlier run, the new one is written into a folder of its own, and moved up at the
//! end. So the files of two runs never lie side by side, whenever the process is killed.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use irweigh_reports::Results;
use walkdir::WalkDir;

use crate::render::{PAGE_FILE, RESULTS_FILE};
use crate::{console, interrupt};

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
        let has_failed = |module: &irweigh_reports::Module| {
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
    working: PathBuf,
    _lock: Option<File>,
}

impl OutputFolder {
    /// Fails now, and not after the measuring, if the folder cannot be written.
    pub(crate) fn open(named: &Path) -> Result<Self> {
        fs::create_dir_all(named)
            .and_then(|()| tempfile::tempfile_in(named))
            .with_context(|| unwritable(named))?;
        let _lock = lock(named)?;
        let is_occupied = [RESULTS_FILE, PAGE_FILE].iter().any(|name| named.join(name).exists());
        let working = if is_occupied { named.join(UNFINISHED) } else { named.to_owned() };
        Ok(Self { named: named.to_owned(), working, _lock })
    }

    /// Where the run's files go until it has ended.
    pub(crate) fn working(&self) -> &Path {
        &self.working
    }

    /// Removes what an earlier run left unfinished.
    pub(crate) fn clear_unfinished(&self) -> Result<()> {
        let unfinished = self.named.join(UNFINISHED);
        unless_absent(fs::remove_dir_all(&unfinished)).with_context(|| unwritable(&unfinished))
    }

    /// Lets the run replace the earlier one, unless that got further. Returns where it now is.
    pub(crate) fn publish(&self, run: Completeness) -> Result<&Path> {
        if self.working == self.named {
            return Ok(&self.named);
        }
        let is_worse = run != Completeness::Complete
            && run < Completeness::of_stored(&self.named.join(RESULTS_FILE));
        if is_worse {
            let named = self.named.display();
            console::note(format!("{named} keeps the earlier run, since this one is incomplete"));
            return Ok(&self.working);
        }
        self.move_up().with_context(|| unwritable(&self.named))?;
        self.clear_unfinished()?;
        Ok(&self.named)
    }

    /// The old report goes before the new results come, and they before the new report.
    fn move_up(&self) -> io::Result<()> {
        let mut report = Vec::new();
        for entry in WalkDir::new(&self.working) {
            let entry = entry?;
            let name = entry.path().strip_prefix(&self.working).map_err(io::Error::other)?;
            if entry.file_type().is_dir() {
                fs::create_dir_all(self.named.join(name))?;
            } else if name != RESULTS_FILE {
                report.push(name.to_owned());
            }
        }
        for name in &report {
            unless_absent(fs::remove_file(self.named.join(name)))?;
        }
        for name in [PathBuf::from(RESULTS_FILE)].iter().chain(&report) {
            fs::rename(self.working.join(name), self.named.join(name))?;
        }
        Ok(())
    }
}

/// Makes a second run into one folder wait for the first, where folders can be locked.
fn lock(folder: &Path) -> Result<Option<File>> {
    let Ok(handle) = File::open(folder) else { return Ok(None) };
    if let Err(TryLockError::WouldBlock) = handle.try_lock() {
        console::note(format!("waiting for another run that writes into {}", folder.display()));
        return Ok(Some(interrupt::wait_for(move || handle.lock().map(|()| handle))??));
    }
    Ok(Some(handle))
}

fn unless_absent(removal: io::Result<()>) -> io::Result<()> {
    match removal {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    }
}

fn unwritable(folder: &Path) -> String {
    format!("cannot write into {}", folder.display())
}
