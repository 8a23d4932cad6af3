//! Attributes, where they stand and in groups.

use super::literal::Integer;
use super::{Reader, Result, check};
use crate::ir::Attribute;
use crate::support::Error;
use crate::vocabulary::schema::attribute::{AttributeKind, Payload, Place};
use crate::vocabulary::{AttributeListId, AttributeSetId, ListId, StrId};

impl Reader<'_, '_> {
    /// `attributes #0 = { ... }`
    pub(super) fn attribute_group(&mut self) -> Result<()> {
        let start = self.text.position;
        self.text.expect_word("attributes")?;
        if self.text.peek() != b'#' {
            return Err(self.text.expected("the number of a group, such as `#0`"));
        }
        let number = self.text.id(1)?;
        self.text.expect(b'=')?;
        self.text.expect(b'{')?;
        self.scratch.attributes.clear();
        self.push_attributes(Place::Function, true)?;
        if !self.text.eat(b'}') {
            return Err(self.text.expected("an attribute or `}`"));
        }
        check(!self.scratch.attributes.is_empty(), start, "this group has no attributes")?;
        *self.attribute_groups.entry(number) = self.ir.attribute_set(&mut self.scratch.attributes);
        Ok(())
    }

    /// As in LLVM, a group that is never defined is empty.
    fn push_group(&mut self, number: u32) -> Result<()> {
        let group = self.attribute_groups.get(number);
        self.ir.expand_attributes(group)?;
        self.scratch.attributes.extend(self.ir.attributes(group));
        Ok(())
    }

    /// The attributes of a parameter or a result.
    #[inline]
    pub(super) fn value_attributes(&mut self, place: Place) -> Result<AttributeSetId> {
        if !matches!(self.text.peek(), b'a'..=b'z' | b'"') {
            return Ok(AttributeSetId::EMPTY);
        }
        self.scratch.attributes.clear();
        self.push_attributes(place, false)?;
        Ok(self.ir.attribute_set(&mut self.scratch.attributes))
    }

    /// The attributes of a function, a call or a variable, which may name groups.
    pub(super) fn function_attributes(&mut self) -> Result<AttributeSetId> {
        let base = self.scratch.words.len();
        self.scratch.attributes.clear();
        loop {
            self.push_attributes(Place::Function, false)?;
            if self.text.peek() != b'#' || !self.text.peek_at(1).is_ascii_digit() {
                break;
            }
            self.scratch.words.push(self.text.id(1)?);
        }
        let set = match self.scratch.words[base..] {
            [only] if self.scratch.attributes.is_empty() => self.attribute_groups.get(only),
            _ => {
                // What a group says overrides what is written out.
                (base..self.scratch.words.len())
                    .try_for_each(|index| self.push_group(self.scratch.words[index]))?;
                self.ir.attribute_set(&mut self.scratch.attributes)
            }
        };
        self.scratch.words.truncate(base);
        Ok(set)
    }

    /// Begins the sets of a function or a call with those of its result, which stand first in the
    /// text.
    #[inline]
    pub(super) fn begin_attribute_list(&mut self, result: AttributeSetId) {
        self.scratch.attribute_sets.clear();
        self.scratch.attribute_sets.extend([AttributeSetId::EMPTY, result]);
    }

    #[inline]
    pub(super) fn end_attribute_list(&mut self, function: AttributeSetId) -> AttributeListId {
        self.scratch.attribute_sets[0] = function;
        self.ir.attribute_list(&self.scratch.attribute_sets)
    }

    fn push_attributes(&mut self, place: Place, in_group: bool) -> Result<()> {
        let mut old_effects = None;
        loop {
            let start = self.text.position;
            let attribute = match self.text.peek() {
                b'"' => match self.string_attribute()? {
                    Some(attribute) => attribute,
                    None => break,
                },
                b'a'..=b'z' => {
                    let Some(kind) = self.text.eat_keyword(AttributeKind::from_keyword) else {
                        break;
                    };
                    if let (Place::Function, Some(effects)) = (place, kind.memory_effects()) {
                        old_effects = Some(old_effects.unwrap_or(effects) & effects);
                        continue;
                    }
                    let attribute = self.payload(kind, in_group)?;
                    // A function's own alignment is written among its attributes.
                    if !kind.may_stand(place) && kind != AttributeKind::Alignment {
                        return Err(misplaced(kind, place, start));
                    }
                    attribute
                }
                _ => break,
            };
            self.scratch.attributes.push(attribute);
        }
        self.scratch
            .attributes
            .extend(old_effects.map(|effects| Attribute::Integer(AttributeKind::Memory, effects)));
        Ok(())
    }

    /// `"key"` or `"key"="value"`, unless the string is the label of the next block.
    fn string_attribute(&mut self) -> Result<Option<Attribute>> {
        let start = self.text;
        let key = self.text.string_in(&mut self.scratch.bytes)?;
        if self.text.peek() == b':' {
            self.text = start;
            return Ok(None);
        }
        let key = self.ir.intern(key);
        let value = if self.text.eat(b'=') { self.interned_string()? } else { StrId::EMPTY };
        Ok(Some(Attribute::String { key, value }))
    }

    #[inline]
    pub(super) fn interned_string(&mut self) -> Result<StrId> {
        Ok(self.ir.intern(self.text.string_in(&mut self.scratch.bytes)?))
    }

    #[inline]
    fn payload(&mut self, kind: AttributeKind, in_group: bool) -> Result<Attribute> {
        Ok(match kind.payload() {
            Payload::None if kind == AttributeKind::NoCapture => {
                Attribute::Integer(AttributeKind::Captures, 0)
            }
            Payload::None => Attribute::Flag(kind),
            Payload::Integer(syntax) => {
                Attribute::Integer(kind, self.text.integer_payload(syntax, in_group)?)
            }
            Payload::Type => {
                self.text.expect(b'(')?;
                let ty = self.ty()?;
                self.text.expect(b')')?;
                Attribute::Type(kind, ty)
            }
            Payload::Range => Attribute::Ranges(kind, self.range()?),
            Payload::RangeList => Attribute::Ranges(kind, self.range_list()?),
        })
    }

    /// `(i8 0, 10)`
    fn range(&mut self) -> Result<ListId> {
        self.text.expect(b'(')?;
        let start = self.text.position;
        let base = self.scratch.words.len();
        let ty = self.ty()?;
        let bits = self
            .ir
            .integer_bits(ty)
            .ok_or_else(|| Error::at(start, "a range needs an integer type"))?;
        self.scratch.words.push(bits);
        for closer in [b',', b')'] {
            let position = self.text.position;
            let bound = self.text.integer()?;
            check(bound.fits(bits), position, "this bound does not fit the range's type")?;
            self.push_bound(&bound, bits);
            self.text.expect(closer)?;
        }
        let (lower, upper) = self.scratch.words[base + 1..].split_at(bits.div_ceil(32) as usize);
        let valid = lower != upper || lower.iter().all(|&word| word == 0);
        check(valid, start, "the bounds of a range can only be equal if both are 0")?;
        Ok(self.pop_list(base))
    }

    /// `((0, 4), (8, 12))`
    fn range_list(&mut self) -> Result<ListId> {
        let base = self.scratch.words.len();
        let mut end = None;
        self.text.expect(b'(')?;
        loop {
            let start = self.text.position;
            let (lower, upper) = self.push_offset_range()?;
            check(end < Some(lower), start, "the ranges must be in order, and must not touch")?;
            end = Some(upper);
            if !self.text.eat(b',') {
                return self.text.expect(b')').map(|()| self.pop_list(base));
            }
        }
    }

    /// Pushes the words of `(-4, 8)`.
    pub(super) fn push_offset_range(&mut self) -> Result<(i128, i128)> {
        let start = self.text.position;
        self.text.expect(b'(')?;
        let lower = self.text.integer_in(i64::MIN.into(), i64::MAX.into())?;
        self.text.expect(b',')?;
        let upper = self.text.integer_in(i64::MIN.into(), i64::MAX.into())?;
        self.text.expect(b')')?;
        [lower, upper].into_iter().for_each(|bound| self.push_bound(&Integer::Small(bound), 64));
        check(lower < upper, start, "this range must end after it starts").map(|()| (lower, upper))
    }

    fn push_bound(&mut self, bound: &Integer, bits: u32) {
        bound.limbs(bits, &mut self.scratch.limbs);
        let words = self.scratch.limbs.iter().flat_map(|&limb| [limb as u32, (limb >> 32) as u32]);
        self.scratch.words.extend(words.take(bits.div_ceil(32) as usize));
    }

    /// Interns the words that were pushed from `base` on.
    #[inline]
    pub(super) fn pop_list(&mut self, base: usize) -> ListId {
        let list = self.ir.intern_list(&self.scratch.words[base..]);
        self.scratch.words.truncate(base);
        list
    }
}

#[cold]
fn misplaced(kind: AttributeKind, place: Place, position: usize) -> Error {
    let place = match place {
        Place::Function => "a function",
        Place::Parameter => "a parameter",
        Place::Return => "a result",
    };
    Error::at(position, format!("`{}` does not apply to {place}", kind.keyword()))
}
