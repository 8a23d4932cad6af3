//! What the terminal on standard output can show.

use std::io::stdout;

use anstream::{AutoStream, ColorChoice};

/// The width and colour that text for a terminal may use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Terminal {
    /// Columns. Without a width, lines are as long as they need.
    pub width: Option<u16>,
    /// Whether to write colour codes.
    pub colour: bool,
}

impl Terminal {
    /// The most lines in a summary. The notes on standard error bring that to about 40.
    pub(crate) const SUMMARY_LINES: usize = 36;
    const SUMMARY_COLUMNS: u16 = 100;

    /// A summary keeps its width in a wide window, and in a pipe or a log.
    pub(crate) fn for_summary(self) -> Self {
        let width = self.width.unwrap_or(u16::MAX).min(Self::SUMMARY_COLUMNS);
        Self { width: Some(width), ..self }
    }

    /// Asks standard output. A pipe, a file and `NO_COLOR` each turn colour off.
    pub fn stdout() -> Self {
        Self {
            width: comfy_table::Table::new().width().filter(|&width| width > 0),
            colour: AutoStream::choice(&stdout()) != ColorChoice::Never,
        }
    }
}
