//! Tells the stores how far the reader has come. Values are spread about evenly over the bodies,
//! and nodes over those and the module's metadata before them.

use super::Reader;
use super::stream::Block;
use crate::storage::Part;

pub(super) const ITEMS_BETWEEN_NOTES: usize = 256;

/// Positions in the stream: of the first note on each part, and of the module's end.
pub(super) struct Progress {
    first_values: Option<u64>,
    first_metadata: Option<u64>,
    end: u64,
}

impl Progress {
    pub(super) fn new(module: Block) -> Self {
        Self { first_values: None, first_metadata: None, end: module.end() }
    }
}

impl Reader<'_> {
    pub(super) fn note_progress(&mut self, part: Part) {
        let Progress { first_values, first_metadata, end } = &mut self.progress;
        let first = if let Part::Values = part { first_values } else { first_metadata };
        let position = self.stream.position();
        let first = *first.get_or_insert(position);
        self.ir.note_progress(part, position.saturating_sub(first), end.saturating_sub(first));
    }
}
