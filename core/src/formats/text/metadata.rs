//! Metadata: references, tuples, strings and values, and the order in which numbered nodes are
//! read.
//!
//! A uniqued node needs the ids of its operands, so a node that is named before it has been read is
//! read on the spot. That stops at a distinct node, at a cycle and at a fixed depth: there the
//! node's id is reserved, and filled later.

use super::outline::NodeSlot;
use super::{Located, Reader, Result, check};
use crate::ir::NamedNodes;
use crate::storage::Part;
use crate::support::Error;
use crate::vocabulary::schema::dwarf;
use crate::vocabulary::schema::metadata::NodeKind;
use crate::vocabulary::{MetadataId, TypeId};

/// Nodes are read on the spot up to this depth, which leaves most of the limit on nesting to what
/// is written inline.
const ON_THE_SPOT: u32 = 48;

const NODES_BETWEEN_NOTES: u32 = 256;

/// In [`NodeSlot::unread`], where no node can start.
const BEING_READ: u32 = 1;

impl Reader<'_, '_> {
    pub(super) fn numbered_nodes(&mut self) -> Result<()> {
        let count = self.nodes.numbers().size_hint().0;
        let first = self.ir.metadata_bound();
        for number in self.nodes.numbers() {
            if number.is_multiple_of(NODES_BETWEEN_NOTES) {
                let read = self.ir.metadata_bound() - first;
                self.ir.note_progress(Part::Metadata, read as u64, count as u64);
            }
            if self.nodes.get(number).unread != 0 {
                self.numbered_node(number)?;
            }
        }
        Ok(())
    }

    fn numbered_node(&mut self, number: u32) -> Result<MetadataId> {
        let start = std::mem::replace(&mut self.nodes.entry(number).unread, BEING_READ) as usize;
        self.text.position = start;
        let distinct = self.text.eat_word("distinct");
        let base = self.scratch.words.len();
        let kind = self.push_node(distinct)?;
        let slot = self.nodes.entry(number);
        let words = &self.scratch.words[base..];
        let id = match MetadataId::from_raw(slot.id) {
            Some(reserved) => self.ir.define_node(reserved, kind, distinct, words),
            None => self.ir.node(kind, distinct, words),
        };
        let id = id.at(start)?;
        *slot = NodeSlot { unread: 0, id: id.raw() };
        self.scratch.words.truncate(base);
        Ok(id)
    }

    /// The `!12` at the cursor.
    #[inline(always)]
    pub(super) fn node_reference(&mut self) -> Result<MetadataId> {
        let start = self.text.position;
        let number = self.text.node_number()?;
        self.node_numbered(number, start)
    }

    /// The node with this number, which is named at `start`.
    #[inline(always)]
    pub(super) fn node_numbered(&mut self, number: u32, start: usize) -> Result<MetadataId> {
        match MetadataId::from_raw(self.nodes.get(number).id) {
            Some(id) => Ok(id),
            None => self.unread_node(number, start),
        }
    }

    fn unread_node(&mut self, number: u32, start: usize) -> Result<MetadataId> {
        let unread = self.nodes.get(number).unread;
        if unread == 0 {
            return Err(Error::at(start, format!("`!{number}` is not defined")));
        }
        if unread == BEING_READ
            || self.depth >= ON_THE_SPOT
            || self.text.source[unread as usize] == b'd'
        {
            let id = self.ir.reserve_node().at(start)?;
            self.nodes.entry(number).id = id.raw();
            return Ok(id);
        }
        let after = self.text.position;
        let id = self.nested(|reader| reader.numbered_node(number));
        self.text.position = after;
        id
    }

    /// `!name = !{!0, !1}`
    pub(super) fn named_metadata(&mut self, named: &mut NamedNodes) -> Result<()> {
        let name = self.ir.intern(&self.text.metadata_name());
        b"=!{".iter().try_for_each(|&sign| self.text.expect(sign))?;
        let mut nodes = Vec::new();
        let mut first = true;
        while self.text.next_item(b'}', &mut first)? {
            nodes.push(self.node()?);
        }
        named.add(name, &nodes);
        Ok(())
    }

    /// A node, by its number or written out.
    #[inline(always)]
    pub(super) fn node(&mut self) -> Result<MetadataId> {
        if self.text.peek() == b'!' && self.text.peek_at(1).is_ascii_digit() {
            self.node_reference()
        } else {
            self.inline_node()
        }
    }

    pub(super) fn new_inline_node(&mut self) -> Result<MetadataId> {
        let start = self.text.position;
        let base = self.scratch.words.len();
        let mut ahead = self.text;
        if ahead.eat(b'!') && ahead.peek().is_ascii_digit() {
            return self.node_reference();
        }
        let kind = self.nested(|reader| reader.push_node(false))?;
        self.pop_node(kind, base, start)
    }

    /// The uniqued node whose words were pushed from `base` on.
    #[inline]
    pub(super) fn pop_node(
        &mut self,
        kind: NodeKind,
        base: usize,
        start: usize,
    ) -> Result<MetadataId> {
        let id = self.ir.node(kind, false, &self.scratch.words[base..]).at(start);
        self.scratch.words.truncate(base);
        id
    }

    /// Pushes the words of `!{...}` or `!DIFile(...)`.
    #[inline]
    fn push_node(&mut self, distinct: bool) -> Result<NodeKind> {
        let start = self.text.position;
        if self.push_usual_location()? {
            return Ok(NodeKind::DILocation);
        }
        if !self.text.at_metadata_name() {
            if !self.text.eat(b'!') {
                return Err(self.text.expected("a metadata node"));
            }
            return self.push_elements().map(|()| NodeKind::Tuple);
        }
        let name = self.text.run_at(1);
        let kind = NodeKind::from_name(name)
            .ok_or_else(|| self.text.expected("a known kind of metadata node"))?;
        self.text.advance(1 + name.len());
        self.text.expect(b'(')?;
        match kind {
            NodeKind::DIArgList => {
                check(false, start, "a `DIArgList` can only be an operand inside a function")?
            }
            NodeKind::DIExpression => self.push_expression()?,
            _ => self.push_fields_of(kind, distinct, start)?,
        }
        Ok(kind)
    }

    /// Pushes the references in `{!1, null, i32 2}`.
    pub(super) fn push_elements(&mut self) -> Result<()> {
        let mut first = true;
        self.text.expect(b'{')?;
        while self.text.next_item(b'}', &mut first)? {
            let element = self.nullable_metadata()?;
            self.scratch.words.push(element);
        }
        Ok(())
    }

    fn push_expression(&mut self) -> Result<()> {
        let mut first = true;
        while self.text.next_item(b')', &mut first)? {
            let element = if self.text.peek() != b'D' {
                self.text.unsigned(u64::MAX)?
            } else if self.text.starts_with("DW_ATE_") {
                self.text.one_of(&dwarf::ENCODINGS)?.into()
            } else {
                self.text.one_of(&dwarf::OPERATIONS)?.into()
            };
            self.scratch.words.extend([element as u32, (element >> 32) as u32]);
        }
        Ok(())
    }

    /// An operand of a node, as its word.
    #[inline(always)]
    pub(super) fn nullable_metadata(&mut self) -> Result<u32> {
        if self.text.peek() == b'!' && self.text.peek_at(1).is_ascii_digit() {
            self.node_reference().map(MetadataId::raw)
        } else if self.text.eat_word("null") {
            Ok(0)
        } else {
            self.metadata().map(MetadataId::raw)
        }
    }

    /// A node, a string or a constant.
    fn metadata(&mut self) -> Result<MetadataId> {
        let start = self.text.position;
        let mut ahead = self.text;
        if !ahead.eat(b'!') {
            let ty = self.value_type()?;
            let constant = self.constant(ty)?;
            return self.ir.value_metadata(constant).at(start);
        }
        if ahead.peek() != b'"' {
            return self.node();
        }
        self.text = ahead;
        self.interned_string().map(MetadataId::from_string)
    }

    /// The same inside a function, where it may also be a local value or a list of values.
    #[inline]
    pub(super) fn local_metadata(&mut self) -> Result<MetadataId> {
        let start = self.text.position;
        let base = self.scratch.words.len();
        let mut first = true;
        if self.text.peek() != b'!' {
            return self.local_value_metadata();
        }
        if !self.text.eat_word("!DIArgList") {
            return self.metadata();
        }
        self.text.expect(b'(')?;
        while self.text.next_item(b')', &mut first)? {
            let argument = self.local_value_metadata()?;
            self.scratch.words.push(argument.raw());
        }
        self.pop_node(NodeKind::DIArgList, base, start)
    }

    fn local_value_metadata(&mut self) -> Result<MetadataId> {
        let start = self.text.position;
        let ty = self.value_type()?;
        let value = self.value(ty)?;
        self.draft.value_metadata(self.ir, value).at(start)
    }

    #[inline]
    fn value_type(&mut self) -> Result<TypeId> {
        let start = self.text.position;
        let ty = self.ty()?;
        check(ty != TypeId::METADATA, start, "metadata needs no type inside other metadata")
            .map(|()| ty)
    }
}
