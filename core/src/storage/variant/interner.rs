//! A store of nodes joined with the table that uniques them.

use std::marker::PhantomData;

use irweigh_subject::{Group, Ledger};

use crate::storage::interface::{Element, Labels, NodeStore};
use crate::storage::table::{Key, Nodes, Uniquer};
use crate::support::hash::{hash_bytes, short_words};

#[derive(Clone, Copy)]
pub(super) struct NodeKey<'a> {
    tag: u8,
    bytes: &'a [u8],
}

impl<'a> NodeKey<'a> {
    #[inline]
    fn new<E: Element>(tag: u8, body: &'a [E]) -> Self {
        Self { tag, bytes: bytemuck::cast_slice(body) }
    }
}

impl Key for NodeKey<'_> {
    #[inline]
    fn hash(&self) -> u64 {
        hash_bytes(self.tag, self.bytes)
    }

    #[inline]
    fn flatten(&self, out: &mut Vec<u8>) {
        out.push(self.tag);
        out.extend_from_slice(self.bytes);
    }
}

/// Most keys are a few bytes, for which a call of `memcmp` costs more than the comparison.
#[inline(always)]
fn equal(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len()
        && match (short_words(a), short_words(b)) {
            (Some([a0, a1]), Some([b0, b1])) => (a0 ^ b0) | (a1 ^ b1) == 0,
            _ if (17..=32).contains(&a.len()) => {
                (a.first_chunk::<16>() == b.first_chunk())
                    & (a.last_chunk::<16>() == b.last_chunk())
            }
            _ => a == b,
        }
}

/// The store as a table sees it.
struct IndexedNodes<E, N>(N, PhantomData<E>);

impl<E: Element, N: NodeStore<E>> Nodes for IndexedNodes<E, N> {
    type Key<'a> = NodeKey<'a>;

    fn bound(&self) -> usize {
        self.0.bound() as usize
    }

    #[inline(always)]
    fn matches(&self, id: u32, key: &NodeKey<'_>) -> bool {
        let (tag, body) = self.0.get(id);
        tag == key.tag && equal(bytemuck::cast_slice(body), key.bytes)
    }

    #[inline]
    fn hash(&self, id: u32) -> u64 {
        let (tag, body) = self.0.get(id);
        NodeKey::new(tag, body).hash()
    }

    #[inline]
    fn chain(&self, id: u32) -> u32 {
        self.0.chain(id)
    }

    #[inline]
    fn set_chain(&mut self, id: u32, next: u32) {
        self.0.set_chain(id, next);
    }
}

pub(super) struct Interner<E, N, T> {
    nodes: IndexedNodes<E, N>,
    table: T,
}

impl<E, N: Default, T: Default> Default for Interner<E, N, T> {
    fn default() -> Self {
        Self { nodes: IndexedNodes(N::default(), PhantomData), table: T::default() }
    }
}

impl<E: Element, N: NodeStore<E>, T: Uniquer> Interner<E, N, T> {
    #[inline]
    pub(super) fn nodes(&self) -> &N {
        &self.nodes.0
    }

    /// For nodes that are not in the table.
    #[inline]
    pub(super) fn nodes_mut(&mut self) -> &mut N {
        &mut self.nodes.0
    }

    #[inline]
    pub(super) fn find(&mut self, tag: u8, body: &[E]) -> Option<u32> {
        self.table.find(NodeKey::new(tag, body), &self.nodes)
    }

    /// The id of the node with this content. A new one takes the `reserved` id, if there is one.
    #[inline(always)]
    pub(super) fn intern(&mut self, tag: u8, body: &[E], reserved: Option<u32>) -> u32 {
        self.table.intern(NodeKey::new(tag, body), &mut self.nodes, Self::make(tag, body, reserved))
    }

    /// The same for a store whose nodes name one another. `newest` gives the highest id in the node.
    #[inline(always)]
    pub(super) fn intern_naming(
        &mut self,
        tag: u8,
        body: &[E],
        reserved: Option<u32>,
        newest: impl FnOnce() -> u32,
    ) -> u32 {
        if self.table.first_recent().is_none_or(|first| newest() < first) {
            return self.intern(tag, body, reserved);
        }
        let make = Self::make(tag, body, reserved);
        self.table.intern_recent(NodeKey::new(tag, body), &mut self.nodes, make)
    }

    #[inline(always)]
    fn make(
        tag: u8,
        body: &[E],
        reserved: Option<u32>,
    ) -> impl FnOnce(&mut IndexedNodes<E, N>) -> u32 {
        move |nodes| {
            let Some(id) = reserved else { return nodes.0.push(tag, body) };
            nodes.0.set(id, tag, body);
            id
        }
    }

    /// Takes a node out of the table, and leaves it in the store.
    pub(super) fn withdraw(&mut self, id: u32, scratch: &mut Vec<E>) {
        let (tag, body) = self.nodes.0.get(id);
        scratch.clear();
        scratch.extend_from_slice(body);
        self.table.remove(&NodeKey::new(tag, scratch), id, &mut self.nodes);
    }

    pub(super) fn expect_growth(&mut self, factor: f32) {
        self.nodes.0.expect_growth(factor);
        self.table.expect_growth(factor, &mut self.nodes);
    }

    pub(super) fn shrink(&mut self) {
        self.nodes.0.shrink();
        self.table.shrink(&mut self.nodes);
    }

    pub(super) fn account(&self, ledger: &mut Ledger, labels: &Labels) {
        self.nodes.0.account(ledger, labels);
        self.table.account(ledger.row(Group::Tables, &format!("{} table", labels.noun)));
    }
}
