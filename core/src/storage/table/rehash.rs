//! Growth of the tables that keep no hash, and must ask each node for it again.

use super::Nodes;

/// Ids that wait to be entered into a larger table.
///
/// A table holds them in the order of their hashes, in which every visit to a node would miss the
/// cache. In the order of their ids the nodes mostly lie one after the other.
pub(super) struct Rehash(Vec<u64>);

impl Rehash {
    pub(super) fn new(nodes: &impl Nodes) -> Self {
        Self(vec![0; nodes.bound().div_ceil(64)])
    }

    /// 0 is no id, and is passed over without a branch.
    #[inline]
    pub(super) fn add(&mut self, id: u32) {
        self.0[id as usize / 64] |= 1 << (id % 64);
    }

    /// Hands over the ids with their hashes a batch at a time, so that the table's cache misses
    /// can overlap.
    #[inline]
    pub(super) fn finish<N: Nodes>(
        mut self,
        nodes: &mut N,
        mut enter: impl FnMut(&[(u64, u32)], &mut N),
    ) {
        self.0[0] &= !1;
        let mut batch = [(0, 0); 64];
        for (mut ids, first) in self.0.into_iter().zip((0..).step_by(64)) {
            let batch = &mut batch[..ids.count_ones() as usize];
            for entry in &mut *batch {
                let id = first + ids.trailing_zeros();
                *entry = (nodes.hash(id), id);
                ids &= ids - 1;
            }
            enter(batch, nodes);
        }
    }
}
