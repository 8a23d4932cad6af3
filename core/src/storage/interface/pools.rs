//! The stores whose nodes are words, and the typed id that goes with each.

use super::Stores;
use crate::vocabulary::{AttributeListId, AttributeSetId, ListId, TypeId};

/// A node of some pool. Only this module can turn one into a typed id and back, so an id is never
/// looked up in the wrong pool.
#[derive(Clone, Copy)]
pub struct NodeId(pub(in crate::storage) u32);

/// The id of a node in one certain pool.
pub(crate) trait Pooled: Copy {
    const POOL: Pool;

    fn from_node(node: NodeId) -> Self;
    fn node(self) -> NodeId;
}

macro_rules! pools {
    ($($pool:ident $id:ident;)*) => {
        /// A store whose nodes are words.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Pool { $($pool),* }

        $(impl Pooled for $id {
            const POOL: Pool = Pool::$pool;

            #[inline]
            fn from_node(node: NodeId) -> Self {
                Self(node.0)
            }

            #[inline]
            fn node(self) -> NodeId {
                NodeId(self.0)
            }
        })*
    };
}

pools! {
    Types TypeId;
    AttributeSets AttributeSetId;
    AttributeLists AttributeListId;
    Lists ListId;
}

/// The pools by typed id. Generic methods cannot be in [`Stores`], which must be a trait object.
pub(crate) trait Pools: Stores {
    /// The uniqued node with this content.
    #[inline]
    fn intern<I: Pooled>(&mut self, tag: u8, words: &[u32]) -> I {
        I::from_node(self.intern_node(I::POOL, tag, words))
    }

    /// A node that is not uniqued.
    fn create_distinct<I: Pooled>(&mut self, tag: u8, words: &[u32]) -> I {
        I::from_node(self.create_node(I::POOL, tag, words))
    }

    /// Changes a node that is not uniqued.
    fn set_content<I: Pooled>(&mut self, id: I, tag: u8, words: &[u32]) {
        self.set_node(I::POOL, id.node(), tag, words);
    }

    /// The node's tag and its words.
    #[inline]
    fn content<I: Pooled>(&self, id: I) -> (u8, &[u32]) {
        self.node(I::POOL, id.node())
    }
}

impl<S: Stores + ?Sized> Pools for S {}
