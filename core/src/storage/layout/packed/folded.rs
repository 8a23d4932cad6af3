//! What stands in for the links of folded bodies.

use super::blocks::Blocks;
use super::bodies::Bodies;
use super::folded_uses::FoldedUses;

#[derive(Default)]
pub(super) struct Folded {
    pub(super) bodies: Bodies,
    pub(super) blocks: Blocks,
    pub(super) uses: FoldedUses,
    /// How many blocks and instructions have been folded, and how many of those unfolded.
    pub(super) values: usize,
    pub(super) unfolded_values: usize,
}

impl Folded {
    pub(super) fn shrink(&mut self) {
        self.bodies.shrink();
        self.blocks.shrink();
        self.uses.columns_mut().into_iter().for_each(|column| column.shrink());
    }
}
