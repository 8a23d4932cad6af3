//! The part of the graph that some edits can change. Only that is laid out and priced again, so a
//! prediction costs no more in a program with many other types.

use std::collections::BTreeSet;

use irweigh_subject::census::OwningField;

use super::edits::Edits;
use super::graph::{Graph, NodeId};

/// What glibc adds to a small block at the most, with its header. To a mapped one it adds under a
/// sixteenth.
const MOST_ROUNDING: u64 = 32;

/// The edited nodes, those that have them inline, and the containers that hold any of these.
pub(super) struct Scope(BTreeSet<NodeId>);

impl Scope {
    pub(super) fn new(graph: &Graph, edits: &Edits) -> Self {
        let mut unvisited: Vec<NodeId> = edits.all().map(|(id, _)| id).collect();
        let mut nodes = BTreeSet::from_iter(unvisited.iter().copied());
        while let Some(id) = unvisited.pop() {
            for &parent in graph.parents(id) {
                let has_it_inline = graph[parent].container().is_none_or(|it| it.has_room());
                if nodes.insert(parent) && has_it_inline {
                    unvisited.push(parent);
                }
            }
        }
        Self(nodes)
    }

    pub(super) fn contains(&self, id: NodeId) -> bool {
        self.0.contains(&id)
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = NodeId> {
        self.0.iter().copied()
    }

    /// Its containers' blocks, with more than any rounding. No edit that keeps the values can save
    /// more than this.
    pub(super) fn heap_bytes(&self, graph: &Graph) -> u64 {
        let bytes = |field: &OwningField| {
            let rounding =
                field.blocks.saturating_mul(MOST_ROUNDING).saturating_add(field.bytes / 16);
            field.bytes.saturating_add(rounding).saturating_add(field.placed_bytes)
        };
        self.ids().map(|id| graph[id].total(bytes)).fold(0, u64::saturating_add)
    }

    /// How many fields and variants must be laid out again.
    pub(super) fn width(&self, graph: &Graph) -> usize {
        self.ids().map(|id| graph[id].children.len()).sum()
    }
}
