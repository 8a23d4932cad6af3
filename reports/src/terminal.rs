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
    /// Asks standard output. A pipe, a file and `NO_COLOR` each turn colour off.
    pub fn stdout() -> Self {
        Self {
            width: comfy_table::Table::new().width().filter(|&width| width > 0),
            colour: AutoStream::choice(&stdout()) != ColorChoice::Never,
        }
    }
}
