//! Results that an earlier run left, as the command line names them.

use std::path::{Path, PathBuf};

use anyhow::Result;
use irweigh_reports::authorship::RESULTS_FILE;
use irweigh_results::Results;

pub(crate) fn is_results(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "json")
        || path.join(RESULTS_FILE).is_file()
}

pub(crate) fn read(path: &Path) -> Result<Results> {
    Ok(Results::read(&file_at(path))?)
}

/// A folder stands for the result file in it.
pub(crate) fn file_at(path: &Path) -> PathBuf {
    if path.is_dir() { path.join(RESULTS_FILE) } else { path.to_owned() }
}
