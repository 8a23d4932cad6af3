//! Attributes: a set for each of a function, its result and its parameters, and a list of the sets.

use smallvec::SmallVec;

use super::Ir;
use super::expansion::ATTRIBUTE_BYTES;
use crate::storage::{Pools, Storage};
use crate::support::Invalid;
use crate::vocabulary::schema::attribute::{AttributeKind, Payload};
use crate::vocabulary::{AttributeListId, AttributeSetId, ListId, StrId, TypeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Attribute {
    Flag(AttributeKind),
    Integer(AttributeKind, u64),
    Type(AttributeKind, TypeId),
    /// A range or a list of ranges. For a range the list is `[bits, lower..., upper...]`, each
    /// bound as `bits.div_ceil(32)` words, the lowest first, with no bit set beyond `bits`. For a
    /// list of ranges it is each 64-bit bound as its low and its high word.
    Ranges(AttributeKind, ListId),
    String {
        key: StrId,
        value: StrId,
    },
}

/// An attribute is three words: its kind, or this, and two of payload.
const STRING: u32 = 0x100;

impl Attribute {
    pub(crate) fn kind(self) -> Option<AttributeKind> {
        match self {
            Self::Flag(kind)
            | Self::Integer(kind, _)
            | Self::Type(kind, _)
            | Self::Ranges(kind, _) => Some(kind),
            Self::String { .. } => None,
        }
    }

    fn words(self) -> [u32; 3] {
        match self {
            Self::Flag(kind) => [kind as u32, 0, 0],
            Self::Integer(kind, number) => [kind as u32, number as u32, (number >> 32) as u32],
            Self::Type(kind, ty) => [kind as u32, ty.0, 0],
            Self::Ranges(kind, list) => [kind as u32, list.0, 0],
            Self::String { key, value } => [STRING, key.0, value.0],
        }
    }

    fn from_words(&[kind, low, high]: &[u32; 3]) -> Self {
        let Some(kind) = u8::try_from(kind).ok().and_then(AttributeKind::from_u8) else {
            return Self::String { key: StrId(low), value: StrId(high) };
        };
        match kind.payload() {
            Payload::None => Self::Flag(kind),
            Payload::Integer(_) => Self::Integer(kind, u64::from(high) << 32 | u64::from(low)),
            Payload::Type => Self::Type(kind, TypeId(low)),
            Payload::Range | Payload::RangeList => Self::Ranges(kind, ListId(low)),
        }
    }
}

impl<S: Storage + ?Sized> Ir<S> {
    /// Interns a set. It sorts `attributes`; of two with one kind or key, the later one stands.
    pub(crate) fn attribute_set(&mut self, attributes: &mut [Attribute]) -> AttributeSetId {
        if attributes.is_empty() {
            return AttributeSetId::EMPTY;
        }
        attributes.sort_by(|a, b| match (*a, *b) {
            (Attribute::String { key: a, .. }, Attribute::String { key: b, .. }) => {
                self.string(a).cmp(self.string(b))
            }
            _ => a.words()[0].cmp(&b.words()[0]),
        });
        self.with_scratch(|ir, words| {
            for new in attributes.iter().map(|attribute| attribute.words()) {
                match words.last_chunk_mut::<3>() {
                    Some(old) if old[0] == new[0] && (new[0] != STRING || old[1] == new[1]) => {
                        *old = new
                    }
                    _ => words.extend(new),
                }
            }
            ir.store.intern(0, words)
        })
    }

    /// A set's attributes: those with a keyword by their kind, then the strings by their key.
    pub(crate) fn attributes(
        &self,
        set: AttributeSetId,
    ) -> impl ExactSizeIterator<Item = Attribute> + '_ {
        self.store.content(set).1.as_chunks().0.iter().map(Attribute::from_words)
    }

    pub(crate) fn find_attribute(
        &self,
        set: AttributeSetId,
        kind: AttributeKind,
    ) -> Option<Attribute> {
        let entries = self.store.content(set).1.as_chunks::<3>().0;
        // The strings, of which there may be any number, come after every kind.
        let first = entries.iter().find(|words| words[0] >= kind as u32)?;
        (first[0] == kind as u32).then(|| Attribute::from_words(first))
    }

    /// The first key of a string attribute that is not less than `bound`.
    pub(crate) fn first_attribute_key_from(
        &self,
        set: AttributeSetId,
        bound: &[u8],
    ) -> Option<&[u8]> {
        let entries = self.store.content(set).1.as_chunks::<3>().0;
        let key = |words: &[u32; 3]| self.string(StrId(words[1]));
        let at = entries.partition_point(|words| words[0] != STRING || key(words) < bound);
        entries.get(at).map(key)
    }

    /// Counts a set that a reader is about to copy into another.
    pub(crate) fn expand_attributes(&mut self, set: AttributeSetId) -> Result<(), Invalid> {
        let count = self.attributes(set).len();
        self.expand(count * ATTRIBUTE_BYTES)
    }

    /// Interns a list from the function's set, the result's, and then each parameter's.
    pub(crate) fn attribute_list(&mut self, sets: &[AttributeSetId]) -> AttributeListId {
        match sets.iter().rposition(|&set| set != AttributeSetId::EMPTY) {
            Some(last) => self.store.intern(0, bytemuck::cast_slice(&sets[..=last])),
            None => AttributeListId::EMPTY,
        }
    }

    /// The set without its attribute of this kind.
    pub(crate) fn without_attribute(
        &mut self,
        set: AttributeSetId,
        kind: AttributeKind,
    ) -> AttributeSetId {
        let others = self.attributes(set).filter(|attribute| attribute.kind() != Some(kind));
        let mut others: SmallVec<[Attribute; 16]> = others.collect();
        self.attribute_set(&mut others)
    }

    /// The sets as `attribute_list` took them, without the empty ones at the end.
    #[inline]
    pub(crate) fn attribute_sets(&self, list: AttributeListId) -> &[AttributeSetId] {
        bytemuck::cast_slice(self.store.content(list).1)
    }

    pub(crate) fn function_attributes(&self, list: AttributeListId) -> AttributeSetId {
        self.attribute_sets(list).first().copied().unwrap_or_default()
    }

    /// The list with another set for the function, and the same for the result and the parameters.
    pub(crate) fn with_function_attributes(
        &mut self,
        list: AttributeListId,
        set: AttributeSetId,
    ) -> AttributeListId {
        let others = self.attribute_sets(list).iter().skip(1).copied();
        self.attribute_list(&[set].into_iter().chain(others).collect::<Vec<_>>())
    }

    pub(crate) fn result_attributes(&self, list: AttributeListId) -> AttributeSetId {
        self.attribute_sets(list).get(1).copied().unwrap_or_default()
    }

    pub(crate) fn parameter_attributes(
        &self,
        list: AttributeListId,
        index: usize,
    ) -> AttributeSetId {
        self.attribute_sets(list).get(index + 2).copied().unwrap_or_default()
    }
}
