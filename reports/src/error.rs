//! What can go wrong with result files and with requests for a report.

use std::io;
use std::path::PathBuf;

use crate::escape;

/// Why results could not be read, written or compared. The message includes the cause.
#[derive(Debug, thiserror::Error)]
#[error("{}", escape::terminal(&.0.to_string()))]
pub struct Error(Cause);

#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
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
    #[error("there are no results to report")]
    NoResults,
    #[error("the results have no {what} named `{name}`; they have: {known}")]
    Unknown { what: &'static str, name: String, known: String },
    #[error("the results have nothing in common to compare.{0}")]
    NothingInCommon(String),
}

impl Cause {
    pub(crate) fn unknown(what: &'static str, name: &str, known: &[&str]) -> Self {
        let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
        Self::Unknown { what, name: name.to_owned(), known }
    }
}

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self(cause)
    }
}
