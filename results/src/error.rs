//! What can go wrong with a result file.

use std::io;
use std::path::PathBuf;

/// Why a file could not be read or written. The message includes the cause.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error("cannot read {0}: {1}")]
    Read(PathBuf, io::Error),
    #[error("cannot write {0}: {1}")]
    Write(PathBuf, io::Error),
    #[error("{0} is not an irweigh result file; `irweigh compare` writes one as results.json")]
    NotResults(PathBuf),
    #[error(
        "{path} has version {found} of the result format, and this irweigh reads up to version \
         {known}; update irweigh to read it"
    )]
    Newer { path: PathBuf, found: u64, known: u64 },
    #[error("{0} is damaged: {1}")]
    Damaged(PathBuf, String),
}
