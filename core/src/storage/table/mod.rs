//! The uniquing tables. Each maps a key to the id of the one node that has it.
//!
//! A table never owns a node. Each call gets a borrowed [`Key`] and a view of the [`Nodes`], and
//! the table chooses what to keep: a copy of the key, a link in the node, or just the id.

#[cfg(feature = "table-btree")]
#[allow(unsafe_code)]
mod btree;
#[cfg(feature = "table-dense")]
mod buckets;
#[cfg(feature = "table-dense")]
mod dense;
#[cfg(any(feature = "table-btree", feature = "table-hashmap"))]
#[allow(unsafe_code)]
mod flat_key;
#[cfg(feature = "table-folding")]
mod folding;
#[cfg(feature = "table-hashmap")]
mod hashmap;
#[cfg(any(feature = "table-btree", feature = "table-hashmap"))]
mod owned_key;
#[cfg(any(feature = "table-folding", feature = "table-dense"))]
mod rehash;

#[cfg(feature = "table-btree")]
pub use btree::BTree;
#[cfg(feature = "table-dense")]
pub use dense::Dense;
#[cfg(feature = "table-folding")]
pub use folding::Folding;
#[cfg(feature = "table-hashmap")]
pub use hashmap::HashMap;

pub(crate) use sealed::{Key, Nodes, Uniquer};

/// A way to unique types, constants, attributes, strings and metadata. The trait is sealed.
pub trait Table: Uniquer {
    /// The second half of a variant's name.
    const NAME: &str;
}

mod sealed {
    use irweigh_subject::Row;

    use crate::vocabulary::Words;

    /// What a node is asked for by, borrowed from the caller.
    pub trait Key: Copy {
        fn hash(&self) -> u64;
        /// Appends bytes that are equal exactly when the keys are.
        fn flatten(&self, out: &mut Vec<u8>);
    }

    /// The nodes that a table indexes. Their ids are never 0.
    pub trait Nodes {
        type Key<'a>: Key;

        /// More than every id.
        fn bound(&self) -> usize;
        fn matches(&self, id: u32, key: &Self::Key<'_>) -> bool;
        /// The hash of the key that the node has.
        fn hash(&self, id: u32) -> u64;
        /// The word of the node's link. Only a table whose link has a word may ask.
        fn chain(&self, id: u32) -> u32;
        fn set_chain(&mut self, id: u32, next: u32);
    }

    pub trait Uniquer: Default + 'static {
        /// What the layout embeds in each uniqued node.
        type Link: Words;

        /// The node with this key.
        fn find<N: Nodes>(&mut self, key: N::Key<'_>, nodes: &N) -> Option<u32>;
        /// The node with this key. If there is none, `make` gives one, which is added without a
        /// second search.
        fn intern<N: Nodes>(
            &mut self,
            key: N::Key<'_>,
            nodes: &mut N,
            make: impl FnOnce(&mut N) -> u32,
        ) -> u32;
        /// If there is one, a key that names this id or a later one must go to `intern_recent`.
        #[inline]
        fn first_recent(&self) -> Option<u32> {
            None
        }
        fn intern_recent<N: Nodes>(
            &mut self,
            key: N::Key<'_>,
            nodes: &mut N,
            make: impl FnOnce(&mut N) -> u32,
        ) -> u32 {
            self.intern(key, nodes, make)
        }
        /// Takes out a node that is in the table and still has this key.
        fn remove<N: Nodes>(&mut self, key: &N::Key<'_>, id: u32, nodes: &mut N);
        /// Says that the load is likely to end with so many times the entries that there are now.
        /// It comes at a pause, such as between two functions.
        fn expect_growth<N: Nodes>(&mut self, _factor: f32, _: &mut N) {}
        /// Gives back spare space after a load.
        fn shrink<N: Nodes>(&mut self, _: &mut N) {}
        fn account(&self, row: &mut Row);
    }
}
