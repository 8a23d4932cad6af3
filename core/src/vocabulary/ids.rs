//! The typed 32-bit handles that all layouts share.
//!
//! An id means something only to the [`Ir`](crate::Ir) that gave it out. The id of an erased value
//! is given to a later one, so using it is a logic error, but never undefined behaviour.

use std::num::NonZeroU32;

use bytemuck::{NoUninit, Pod, Zeroable};

/// Narrows an index. The builder refuses a module long before one outgrows 32 bits.
#[inline]
pub(crate) fn narrow(index: usize) -> u32 {
    u32::try_from(index).expect("the builder keeps every store far below the range of the ids")
}

macro_rules! nullable_ids {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, NoUninit)]
        #[repr(transparent)]
        pub struct $name(NonZeroU32);

        impl $name {
            /// The id as a store keeps it; 0 is none.
            #[inline]
            pub(crate) fn from_raw(raw: u32) -> Option<Self> {
                NonZeroU32::new(raw).map(Self)
            }

            #[inline]
            pub(crate) fn raw(self) -> u32 {
                self.0.get()
            }

            #[inline]
            #[allow(dead_code, reason = "an index is never optional where it is stored")]
            pub(crate) fn raw_or_zero(id: Option<Self>) -> u32 {
                id.map_or(0, Self::raw)
            }
        }
    )*};
}

nullable_ids! {
    /// A global, argument, block, instruction or constant. Once the value is erased, its id may be
    /// given to a new one.
    ValueId;
    /// A metadata node, string or value. The lowest bit marks a string, so strings need no node.
    MetadataId;
    /// A metadata node or value in its store: any metadata but a string.
    #[allow(unreachable_pub, reason = "it is declared along with the public ids")]
    MetadataIndex;
    /// A debug record.
    RecordId;
}

macro_rules! plain_ids {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
        #[repr(transparent)]
        pub struct $name(pub(crate) u32);
    )*};
}

plain_ids! {
    /// A type. Equal types have equal ids. The default is `void`.
    TypeId;
    /// An interned byte string. The default is the empty one.
    StrId;
    /// The attributes of one function, result or parameter. The default is the empty set.
    #[allow(unreachable_pub, reason = "it is declared along with the public ids")]
    AttributeSetId;
    /// The attribute sets of a function or a call. The default has no attributes.
    AttributeListId;
    /// An interned list of words, for what few values have. The default is the empty one.
    ListId;
    /// One of a module's comdats.
    #[allow(unreachable_pub, reason = "it is declared along with the public ids")]
    ComdatId;
    /// One of the modules of an [`Ir`](crate::Ir). The default is the first.
    ModuleId;
}

impl ValueId {
    /// A dense number below [`Ir::value_bound`](crate::Ir::value_bound), for side tables.
    #[inline]
    pub fn index(self) -> usize {
        self.raw() as usize
    }

    #[inline]
    pub(crate) fn from_index(index: usize) -> Self {
        Self::from_raw(narrow(index)).expect("slot 0 holds no value")
    }
}

impl TypeId {
    /// A dense number, for side tables.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl StrId {
    pub(crate) const EMPTY: Self = Self(0);
}

impl AttributeSetId {
    pub(crate) const EMPTY: Self = Self(0);
}

impl AttributeListId {
    pub(crate) const EMPTY: Self = Self(0);
}

impl ListId {
    pub(crate) const EMPTY: Self = Self(0);
}

impl MetadataId {
    #[inline]
    pub(crate) fn from_string(string: StrId) -> Self {
        Self(NonZeroU32::MIN | narrow(string.0 as usize * 2))
    }

    #[inline]
    pub(crate) fn as_string(self) -> Option<StrId> {
        (self.raw() & 1 == 1).then(|| StrId(self.raw() >> 1))
    }

    #[inline]
    pub(crate) fn from_index(index: MetadataIndex) -> Self {
        Self::from_raw(narrow(index.position() * 2)).expect("twice an index is not 0")
    }

    /// Where it is stored, unless it is a string.
    #[inline]
    pub(crate) fn index(self) -> Option<MetadataIndex> {
        if self.raw() & 1 == 1 {
            return None;
        }
        MetadataIndex::from_raw(self.raw() >> 1)
    }
}

impl MetadataIndex {
    /// A dense number below `Ir::metadata_bound`, for side tables.
    #[inline]
    pub(crate) fn position(self) -> usize {
        self.raw() as usize
    }
}

/// One operand of one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Use {
    /// The value that has the operand.
    pub user: ValueId,
    /// Which of its operands.
    pub index: u32,
}
