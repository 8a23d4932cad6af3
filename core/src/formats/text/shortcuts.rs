//! The spellings that make up most of what LLVM writes, matched byte for byte.
//!
//! Finding the end of a word and looking it up is a chain of loads that wait for each other, while
//! a literal is a comparison that the processor predicts and runs past. Each shortcut gives what
//! the general reader would, or leaves the cursor alone.

use std::borrow::Cow;

use super::classes::{CHUNK, Chunk};
use super::scanner::Scanner;
use super::{Reader, Result};
use crate::vocabulary::schema::attribute::Place;
use crate::vocabulary::schema::metadata::{NodeKind, field};
use crate::vocabulary::{AttributeSetId, Flags, MetadataId, Opcode, Shape, StrId, TypeId};

/// Longer runs of attributes and longer expressions are not remembered.
const REMEMBERED_BYTES: usize = 8 * CHUNK;

impl<'a> Scanner<'a> {
    /// One of a few types, followed by something that plainly cannot continue a type.
    #[inline(always)]
    pub(super) fn eat_usual_type(&mut self) -> Option<TypeId> {
        let head: &[u8; 8] = self.rest().first_chunk()?;
        let (ty, length) = match head {
            [b'p', b't', b'r', ..] => (TypeId::PTR, 3),
            [b'i', b'6', b'4', ..] => (TypeId::I64, 3),
            [b'i', b'3', b'2', ..] => (TypeId::I32, 3),
            [b'i', b'1', b'6', ..] => (TypeId::I16, 3),
            [b'i', b'8', ..] => (TypeId::I8, 2),
            [b'i', b'1', ..] => (TypeId::I1, 2),
            _ => return None,
        };
        match [head[length], head[length + 1]] {
            [b',', _] => self.position += length,
            [b' ', b'%' | b'-' | b'0'..=b'9' | b'@' | b'[' | b'b'..=b'z'] => {
                self.position += length + 1
            }
            _ => return None,
        }
        Some(ty)
    }

    /// One of the most frequent opcodes, and the flags that nearly always go with it.
    #[inline(always)]
    pub(super) fn eat_usual_opcode(&mut self) -> Option<Shape> {
        let flagged = |opcode, flags| Shape { flags, ..Shape::new(opcode) };
        Some(match self.peek() {
            b'c' if self.eat_bytes("call ") => Shape::new(Opcode::Call),
            b'i' if self.eat_bytes("icmp ") => Shape::new(Opcode::ICmp),
            b'p' if self.eat_bytes("phi ") => Shape::new(Opcode::Phi),
            b't' if self.eat_bytes("tail call ") => flagged(Opcode::Call, Flags::TAIL),
            _ => return None,
        })
    }

    /// The same for `getelementptr`.
    #[inline(always)]
    pub(super) fn eat_usual_address(&mut self) -> Option<Flags> {
        if !self.eat_bytes("getelementptr inbounds ") {
            return None;
        }
        let unsigned =
            if self.eat_bytes("nuw ") { Flags::NO_UNSIGNED_WRAP } else { Flags::empty() };
        Some(Flags::IN_BOUNDS | unsigned)
    }

    /// Moves over exactly this label and the digits after it, and no further: the cursor may rest
    /// on a space.
    #[inline(always)]
    fn number_after(&mut self, label: &str) -> Option<u32> {
        let (number, count) = self
            .starts_with(label)
            .then(|| Chunk::at(self.source, self.position + label.len()).digits())?;
        (count > 0).then(|| {
            self.position += label.len() + count;
            number
        })
    }

    /// The text before the first of `ends`, if that is near.
    #[inline]
    fn text_before<const N: usize>(&self, ends: [u8; N]) -> Option<&'a [u8]> {
        (0..REMEMBERED_BYTES).step_by(CHUNK).find_map(|offset| {
            let found = Chunk::at(self.source, self.position + offset).any_of(ends);
            (found != 0).then(|| &self.rest()[..offset + found.trailing_zeros() as usize])
        })
    }
}

impl Reader<'_, '_> {
    /// A parameter's attributes. The same few runs of them stand before most `%` and `@`, and are
    /// parsed once.
    #[inline]
    pub(super) fn parameter_attributes(&mut self) -> Result<AttributeSetId> {
        if !matches!(self.text.peek(), b'a'..=b'z' | b'"') {
            return Ok(AttributeSetId::EMPTY);
        }
        let run = self.text.text_before([b'%', b'@', b'\n']).unwrap_or_default();
        let end = self.text.position + run.len();
        let before_name = !run.is_empty() && self.text.source[end] != b'\n';
        if before_name && let Some(&set) = self.known_attributes.get(run) {
            self.text.position = end;
            return Ok(set);
        }
        let set = self.value_attributes(Place::Parameter)?;
        if before_name && self.text.position == end {
            self.known_attributes.insert(run, set);
        }
        Ok(set)
    }

    /// The `!kind` of an attachment, which is most often that of the one before.
    #[inline]
    pub(super) fn attachment_kind(&mut self) -> StrId {
        let (text, kind) = self.last_attachment;
        if !text.is_empty() && self.text.rest().starts_with(text) {
            self.text.advance(text.len());
            return kind;
        }
        let (rest, name) = (self.text.rest(), self.text.metadata_name());
        let kind = self.ir.intern(&name);
        if matches!(name, Cow::Borrowed(_)) && rest.get(name.len() + 1) == Some(&b' ') {
            self.last_attachment = (&rest[..name.len() + 2], kind);
        }
        kind
    }

    /// A node that is written out. Every debug record has an expression, and few of those differ.
    #[inline]
    pub(super) fn inline_node(&mut self) -> Result<MetadataId> {
        let text = self
            .text
            .starts_with("!DIExpression(")
            .then(|| self.text.text_before([b')', b';', b'/']))
            .flatten();
        let Some(text) = text.filter(|text| self.text.peek_at(text.len()) == b')') else {
            return self.new_inline_node();
        };
        if let Some(&id) = self.known_expressions.get(text) {
            self.text.advance(text.len() + 1);
            return Ok(id);
        }
        self.new_inline_node().inspect(|&id| _ = self.known_expressions.insert(text, id))
    }

    /// Pushes the words of a `DILocation` of the usual fields, which half of all nodes are.
    #[inline]
    pub(super) fn push_usual_location(&mut self) -> Result<bool> {
        const WORDS: usize = NodeKind::DILocation.field_words();
        let mut ahead = self.text;
        let Some(line) = ahead.number_after("!DILocation(line: ") else { return Ok(false) };
        let column = ahead.number_after(", column: ").unwrap_or(0);
        let scope_at = ahead.position;
        let scope = ahead.number_after(", scope: !");
        let inlined_at = ahead.position;
        let inlined = ahead.number_after(", inlinedAt: !");
        let group = ahead.number_after(", atomGroup: ").unwrap_or(0);
        let rank = ahead.number_after(", atomRank: ").unwrap_or(0);
        let fits = column <= u16::MAX.into() && rank <= u8::MAX.into();
        let Some(scope) = scope.filter(|_| fits && ahead.peek() == b')') else {
            return Ok(false);
        };
        let mut words = [0; WORDS];
        field!(DILocation.line).set(&mut words, line.into());
        field!(DILocation.column).set(&mut words, column.into());
        field!(DILocation.atomGroup).set(&mut words, group.into());
        field!(DILocation.atomRank).set(&mut words, rank.into());
        let scope = self.node_numbered(scope, scope_at + ", scope: ".len())?;
        field!(DILocation.scope).set(&mut words, scope.raw().into());
        if let Some(inlined) = inlined {
            let inlined = self.node_numbered(inlined, inlined_at + ", inlinedAt: ".len())?;
            field!(DILocation.inlinedAt).set(&mut words, inlined.raw().into());
        }
        self.scratch.words.extend(words);
        self.text.position = ahead.position;
        self.text.advance(1);
        Ok(true)
    }
}
