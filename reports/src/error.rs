//! What can go wrong with a request for a report or a diff.

/// Why results could not be shown. The message includes the cause.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error("there are no results to report")]
    NoResults,
    #[error("the results have no {what} named `{name}`; they have: {known}")]
    Unknown { what: &'static str, name: String, known: String },
    #[error("the results have nothing in common to compare.{0}")]
    NothingInCommon(String),
}

impl Error {
    pub(crate) fn unknown(what: &'static str, name: &str, known: &[&str]) -> Self {
        let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
        Self::Unknown { what, name: name.to_owned(), known }
    }
}
