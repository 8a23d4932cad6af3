//! What the terminal on standard output can show.

use std::env;
use std::io::{IsTerminal, stdout};

/// The width and colour that text for a terminal may use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Terminal {
    /// Columns. Without a width, lines are as long as they need.
    pub width: Option<u16>,
    /// Whether to write colour codes.
    pub colour: bool,
}

impl Terminal {
    /// Asks standard output. A pipe, a file and `NO_COLOR` each turn colour off.
    pub fn stdout() -> Self {
        let refused = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
            || env::var_os("TERM").is_some_and(|value| value == "dumb");
        Self {
            width: comfy_table::Table::new().width().filter(|&width| width > 0),
            colour: stdout().is_terminal() && !refused,
        }
    }
}
