//! Parts within parts, each with a bar that lies within that of its parent.

use crate::{Cell, TextTable, units};

/// Deeper parts are indented no further, so that their names keep some room.
const DEEPEST_INDENT: u32 = 12;

#[derive(Clone, Debug)]
pub(crate) struct Tree {
    heading: &'static str,
    pub(crate) parts: Vec<Part>,
}

#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub(crate) name: String,
    pub(crate) indent: u32,
    pub(crate) bytes: f64,
    /// Where the bar begins, and its length, as fractions of the whole.
    pub(crate) start: f64,
    pub(crate) share: f64,
}

impl Tree {
    /// Each part is a name, a depth and its bytes, and comes before its children.
    pub(crate) fn new(
        heading: &'static str,
        whole: f64,
        parts: impl Iterator<Item = (String, u32, f64)>,
    ) -> Self {
        // For each depth on the way to the latest part, where the next one would begin.
        let mut starts = vec![0.0];
        let place = |(name, depth, bytes): (String, u32, f64)| {
            starts.truncate((depth as usize).saturating_add(1));
            let share = (bytes / whole.max(1.0)).min(1.0);
            let last = starts.len() - 1;
            let start: f64 = starts[last];
            starts[last] += share;
            starts.push(start);
            Part { name, indent: depth.min(DEEPEST_INDENT), bytes, start: start.min(1.0), share }
        };
        Self { heading, parts: parts.map(place).collect() }
    }

    /// For where there are no bars.
    pub(crate) fn table(&self) -> TextTable {
        let mut table = TextTable::new(&[self.heading, "bytes", "share"]);
        for part in &self.parts {
            let name = format!("{}{}", "· ".repeat(part.indent as usize), part.name);
            table.push(vec![Cell::text(name), Cell::bytes(part.bytes), Cell::percent(part.share)]);
        }
        table
    }
}

impl Part {
    pub(crate) fn size(&self) -> String {
        units::bytes(self.bytes)
    }

    pub(crate) fn colour(&self) -> crate::chart::Colour {
        crate::chart::Colour::nth(self.indent as usize)
    }
}
