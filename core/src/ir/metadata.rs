//! Metadata: strings, values and nodes, and their attachment to values.
//!
//! A node is a kind and words, which `schema::metadata` describes. Nodes keep no use lists. When
//! two turn out equal, one becomes a forward to the other; every reading method here follows
//! forwards, so no caller ever sees one.

use super::Ir;
use crate::storage::Storage;
use crate::storage::tags::md;
use crate::support::{Invalid, require};
use crate::vocabulary::schema::metadata::NodeKind;
use crate::vocabulary::{Kind, ListId, MetadataId, MetadataIndex, StrId, TypeId, ValueId};

/// What a piece of metadata is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Metadata {
    String(StrId),
    Value(ValueId),
    Node {
        kind: NodeKind,
        distinct: bool,
    },
    /// Reserved, and not yet defined.
    Pending,
}

/// A node that is attached to an instruction or a global, such as `!tbaa !7`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attachment {
    /// The name after the `!`.
    pub kind: StrId,
    /// The node.
    pub node: MetadataId,
}

impl<S: Storage + ?Sized> Ir<S> {
    /// The metadata that a stored reference means now.
    #[inline]
    pub(crate) fn resolve(&self, raw: u32) -> Option<MetadataId> {
        let mut id = MetadataId::from_raw(raw)?;
        while self.has_forwards
            && let Some(index) = id.index()
            && self.store.metadata_tag(index) == md::FORWARD
        {
            id = MetadataId::from_raw(self.store.metadata_word(index))?;
        }
        Some(id)
    }

    /// More than the index of every node and value.
    pub(crate) fn metadata_bound(&self) -> usize {
        self.store.metadata_bound()
    }

    #[inline]
    pub(crate) fn metadata(&self, id: MetadataId) -> Metadata {
        let Some(index) = self.resolve(id.raw()).unwrap_or(id).index() else {
            return Metadata::String(id.as_string().unwrap_or_default());
        };
        let tag = self.store.metadata_tag(index);
        match md::kind(tag) {
            Some(kind) => Metadata::Node { kind, distinct: tag & md::DISTINCT != 0 },
            None if tag == md::VALUE => {
                Metadata::Value(ValueId::from_index(self.store.metadata_word(index) as usize))
            }
            None => Metadata::Pending,
        }
    }

    /// Puts a node's words into `words`, and says what it is. Anything but a node has no words.
    pub(crate) fn node_words(&self, id: MetadataId, words: &mut Vec<u32>) -> Metadata {
        words.clear();
        let Some(index) = self.resolve(id.raw()).and_then(MetadataId::index) else {
            return self.metadata(id);
        };
        let tag = self.store.metadata_words(index, words);
        let Some(kind) = md::kind(tag) else {
            words.clear();
            return self.metadata(id);
        };
        if self.has_forwards {
            for (_, word) in words.iter_mut().enumerate().filter(|&(at, _)| kind.is_reference(at)) {
                *word = MetadataId::raw_or_zero(self.resolve(*word));
            }
        }
        Metadata::Node { kind, distinct: tag & md::DISTINCT != 0 }
    }

    /// `!"text"`
    #[inline]
    pub fn metadata_string(&mut self, bytes: &[u8]) -> MetadataId {
        MetadataId::from_string(self.intern(bytes))
    }

    /// A value as metadata, such as `i32 7` in a tuple or `ptr %p` in a debug record. It follows
    /// the value when that is replaced.
    #[inline]
    pub fn value_metadata(&mut self, value: ValueId) -> Result<MetadataId, Invalid> {
        self.require_live(value)?;
        let kind = self.kind(value);
        require(kind != Kind::MetadataValue, "metadata cannot hold metadata as a value")?;
        if !kind.is_plain() {
            self.named_by_metadata.insert(value.index());
        }
        Ok(MetadataId::from_index(self.store.intern_metadata(md::VALUE, &[value.raw()], None)))
    }

    /// Metadata as a value: the argument `metadata !7`.
    #[inline]
    pub fn metadata_value(&mut self, id: MetadataId) -> ValueId {
        let id = self.resolve(id.raw()).unwrap_or(id);
        self.store.intern_scalar(Kind::MetadataValue, TypeId::METADATA, id.raw().into())
    }

    /// The metadata within a value of the kind [`Kind::MetadataValue`].
    pub fn metadata_of(&self, value: ValueId) -> Option<MetadataId> {
        if self.kind(value) != Kind::MetadataValue {
            return None;
        }
        self.resolve(self.store.payload(value) as u32)
    }

    /// `!{...}`, uniqued.
    #[inline]
    pub fn tuple(&mut self, elements: &[Option<MetadataId>]) -> Result<MetadataId, Invalid> {
        self.with_words(&[], elements, MetadataId::raw_or_zero, |ir, words| {
            ir.node(NodeKind::Tuple, false, words)
        })
    }

    /// A node. Its references may be to ids that are only reserved.
    #[inline(always)]
    pub(crate) fn node(
        &mut self,
        kind: NodeKind,
        distinct: bool,
        words: &[u32],
    ) -> Result<MetadataId, Invalid> {
        self.make_room(1 + words.len() * 4)?;
        Ok(self.store_node(None, kind, distinct, words))
    }

    /// An id for a node that others name before it can be made. [`Self::define_node`] must follow.
    #[inline]
    pub(crate) fn reserve_node(&mut self) -> Result<MetadataId, Invalid> {
        self.make_room(2)?;
        Ok(MetadataId::from_index(self.store.reserve_metadata()))
    }

    /// Gives a reserved id its node, or a distinct node other words. If an equal uniqued node
    /// exists, that one is returned, and the id means it from now on. A node that holds itself is
    /// distinct.
    pub(crate) fn define_node(
        &mut self,
        id: MetadataId,
        kind: NodeKind,
        distinct: bool,
        words: &[u32],
    ) -> Result<MetadataId, Invalid> {
        self.make_room(words.len() * 4)?;
        let open = |&index: &MetadataIndex| {
            let tag = self.store.metadata_tag(index);
            tag == md::PENDING || tag & md::DISTINCT != 0
        };
        let index = id
            .index()
            .filter(open)
            .ok_or_else(|| Invalid::new("the metadata is already defined"))?;
        let distinct = distinct
            || words
                .iter()
                .enumerate()
                .any(|(at, &word)| word == id.raw() && kind.is_reference(at));
        let defined = self.store_node(Some(index), kind, distinct, words);
        if defined != id {
            self.forward(index, Some(defined));
        }
        Ok(defined)
    }

    /// Stores a node under a `reserved` index, or else under a new one.
    #[inline(always)]
    pub(crate) fn store_node(
        &mut self,
        reserved: Option<MetadataIndex>,
        kind: NodeKind,
        distinct: bool,
        words: &[u32],
    ) -> MetadataId {
        debug_assert!(kind.fixed_words().is_none_or(|count| count == words.len()));
        if self.has_forwards || self.holders.is_some() {
            return self.store_node_after_edits(reserved, kind, distinct, words);
        }
        self.store_words(reserved, kind, distinct, words)
    }

    #[inline(always)]
    fn store_words(
        &mut self,
        reserved: Option<MetadataIndex>,
        kind: NodeKind,
        distinct: bool,
        words: &[u32],
    ) -> MetadataId {
        let tag = md::of(kind);
        MetadataId::from_index(match reserved {
            _ if !distinct => self.store.intern_metadata(tag, words, reserved),
            None => self.store.create_metadata(tag | md::DISTINCT, words),
            Some(reserved) => {
                self.store.set_metadata(reserved, tag | md::DISTINCT, words);
                reserved
            }
        })
    }

    #[inline(never)]
    fn store_node_after_edits(
        &mut self,
        reserved: Option<MetadataIndex>,
        kind: NodeKind,
        distinct: bool,
        words: &[u32],
    ) -> MetadataId {
        let current = |(at, &word)| {
            if kind.is_reference(at) { MetadataId::raw_or_zero(self.resolve(word)) } else { word }
        };
        let words: smallvec::SmallVec<[u32; 32]> = words.iter().enumerate().map(current).collect();
        let id = self.store_words(reserved, kind, distinct, &words);
        self.note_holder(id, kind, &words);
        id
    }

    /// Makes an id that is in no table mean `target`.
    pub(crate) fn forward(&mut self, index: MetadataIndex, target: Option<MetadataId>) {
        self.store.set_metadata(index, md::FORWARD, &[MetadataId::raw_or_zero(target)]);
        self.has_forwards = true;
    }

    /// An instruction's `!dbg`.
    #[inline]
    pub fn location(&self, instruction: ValueId) -> Option<MetadataId> {
        if !self.kind(instruction).is_instruction() {
            return None;
        }
        self.resolve(self.store.location(instruction)?.raw())
    }

    /// Sets the `!dbg` of what must be an instruction.
    #[inline]
    pub(crate) fn set_location(&mut self, instruction: ValueId, location: Option<MetadataId>) {
        self.store.set_location(instruction, location);
    }

    /// The attachments of an instruction, but for its `!dbg`, or all of a global's, as they were
    /// set.
    #[inline]
    pub fn attachments(&self, value: ValueId) -> impl Iterator<Item = Attachment> + '_ {
        let kind = self.kind(value);
        let list = if kind.is_instruction() || kind.is_global() {
            self.store.attachments(value)
        } else {
            ListId::EMPTY
        };
        self.attachments_in(list)
    }

    #[inline]
    pub(crate) fn attachments_in(&self, list: ListId) -> impl Iterator<Item = Attachment> + '_ {
        let words = if list == ListId::EMPTY { &[] } else { self.list(list) };
        let pairs = words.as_chunks().0.iter();
        pairs.filter_map(|&[kind, node]| {
            Some(Attachment { kind: StrId(kind), node: self.resolve(node)? })
        })
    }

    /// The first attachment of this name.
    pub fn attachment(&self, value: ValueId, name: &[u8]) -> Option<MetadataId> {
        self.attachments(value)
            .find(|attachment| self.string(attachment.kind) == name)
            .map(|found| found.node)
    }

    /// Replaces all attachments of what must be an instruction or a global.
    pub(crate) fn set_attachments(&mut self, value: ValueId, attachments: &[Attachment]) {
        let list = self.intern_attachments(attachments);
        self.store.set_attachments(value, list);
    }

    #[inline]
    pub(crate) fn intern_attachments(&mut self, attachments: &[Attachment]) -> ListId {
        self.with_scratch(|ir, words| {
            for attachment in attachments {
                words.extend([attachment.kind.0, attachment.node.raw()]);
            }
            ir.intern_list(words)
        })
    }
}
