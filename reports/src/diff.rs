//! What changed between two results, and which rows explain it.

use crate::{Error, Results, Terminal, error::Cause};

/// Choices for a [`Diff`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DiffOptions {
    /// An old and a new subject to set side by side. Without them, subjects pair up by name.
    pub subjects: Option<(String, String)>,
    /// The allocator to compare under. Without one, the system's where both sides have it.
    pub allocator: Option<String>,
    /// Whether to list every row that changed, and not only the largest.
    pub all_rows: bool,
}

/// The change from one result to another.
#[derive(Debug)]
pub struct Diff(String);

impl Diff {
    /// Compares two results, which may be the same one when `options` names two subjects.
    pub fn new(_old: &Results, _new: &Results, _options: &DiffOptions) -> Result<Self, Error> {
        Err(Cause::NothingInCommon("diff is not written yet".into()).into())
    }

    /// The comparison for a terminal.
    pub fn terminal(&self, _terminal: Terminal) -> String {
        self.0.clone()
    }

    /// The comparison for a pull request.
    pub fn markdown(&self) -> String {
        self.0.clone()
    }
}
