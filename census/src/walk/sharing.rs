//! The blocks that several pointers own, and those that would outlive the root.
//!
//! If an `Rc`'s count is higher than the number of pointers to it that the root owns, it has an
//! owner outside. That owner keeps its value alive, and all that the value owns in turn.

use crate::containers::ReferenceCounts;
use crate::hash::{Map, Set};
use crate::memory::BlockId;

#[derive(Default)]
pub(super) struct Sharing {
    /// The blocks that more than one pointer owns.
    pub(super) shared: Set<BlockId>,
    /// For each counted block, its pointers that were not found in the root.
    unfound: Map<BlockId, ReferenceCounts>,
    /// What lies in each counted block's value, up to the next counted block.
    inside: Map<BlockId, Vec<Edge>>,
}

#[derive(Clone, Copy)]
struct Edge {
    to: BlockId,
    /// A weak pointer keeps the block, and not its value.
    is_weak: bool,
}

impl Sharing {
    /// Notes a pointer that the root owns. `within` is the nearest counted block on the way to it.
    pub(super) fn add_pointer(
        &mut self,
        within: Option<BlockId>,
        to: BlockId,
        counts: ReferenceCounts,
    ) {
        let is_weak = counts.is_weak_pointer;
        let unfound = self.unfound.entry(to).or_insert(counts);
        let count = if is_weak { &mut unfound.weak } else { &mut unfound.strong };
        *count = count.saturating_sub(1);
        self.add_edge(within, Edge { to, is_weak });
    }

    /// Notes a block that has one owner.
    pub(super) fn add_block(&mut self, within: Option<BlockId>, block: BlockId) {
        self.add_edge(within, Edge { to: block, is_weak: false });
    }

    fn add_edge(&mut self, within: Option<BlockId>, edge: Edge) {
        if let Some(within) = within {
            self.inside.entry(within).or_default().push(edge);
        }
    }

    /// The blocks that something outside the root keeps.
    pub(super) fn held_outside(&mut self) -> Set<BlockId> {
        let outside =
            self.unfound.iter().filter(|(_, counts)| counts.strong > 0 || counts.weak > 0);
        let mut unvisited: Vec<Edge> =
            outside.map(|(&to, counts)| Edge { to, is_weak: counts.strong == 0 }).collect();
        let mut held = Set::default();
        while let Some(Edge { to, is_weak }) = unvisited.pop() {
            held.insert(to);
            if !is_weak {
                unvisited.extend(self.inside.remove(&to).unwrap_or_default());
            }
        }
        held
    }
}
