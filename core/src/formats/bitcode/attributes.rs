//! Attributes. A group is a set together with its place, and a list is a choice of groups.

use smallvec::SmallVec;

use super::Reader;
use super::fields::{Fields, narrow, pick, signed, unknown};
use crate::ir::Attribute;
use crate::support::hash::Map;
use crate::support::{Error, limits};
use crate::vocabulary::schema::attribute::{
    ALL_BYTES, ASYNCHRONOUS_TABLE, AttributeKind, IntegerSyntax, MEMORY_LOCATIONS, OTHER_MEMORY,
    Payload, TARGET_MEMORY,
};
use crate::vocabulary::{AttributeListId, AttributeSetId, ListId};

const OLD_LIST: u64 = 1;
const LIST: u64 = 2;
const GROUP: u64 = 3;

const FLAG: u64 = 0;
const INTEGER: u64 = 1;
const KEY: u64 = 3;
const KEY_AND_VALUE: u64 = 4;
const TYPE: u64 = 6;
const RANGE: u64 = 7;
const RANGE_LIST: u64 = 8;

/// Each group's position in a list, and its set.
pub(super) type Groups = Map<u64, (u32, AttributeSetId)>;

impl Reader<'_> {
    /// Lists are counted from 1, and 0 is the empty one.
    #[inline]
    pub(super) fn attributes(&self, number: u64) -> Result<AttributeListId, Error> {
        pick(&self.attribute_lists, number, "attribute list")
    }

    pub(super) fn attribute_list(&mut self, code: u64, fields: Fields) -> Result<(), Error> {
        match code {
            LIST => {}
            OLD_LIST => return Err(unknown("attribute record", code)),
            _ => return self.pass_over("attribute record", code),
        }
        self.words.clear();
        for number in fields.0 {
            let group = self.attribute_groups.get(number);
            let &(position, set) = group.ok_or_else(|| unknown("attribute group", *number))?;
            self.words.resize(self.words.len().max(position as usize + 1), 0);
            self.words[position as usize] = match AttributeSetId(self.words[position as usize]) {
                AttributeSetId::EMPTY => set.0,
                earlier => self.joined_sets(earlier, set)?.0,
            };
        }
        // The places between the groups are not in the file.
        self.ir.expand(size_of_val(&*self.words))?;
        self.attribute_lists.push(self.ir.attribute_list(bytemuck::cast_slice(&self.words)));
        Ok(())
    }

    #[cold]
    fn joined_sets(
        &mut self,
        a: AttributeSetId,
        b: AttributeSetId,
    ) -> Result<AttributeSetId, Error> {
        self.ir.expand_attributes(a)?;
        self.ir.expand_attributes(b)?;
        let mut both = Vec::from_iter(self.ir.attributes(a).chain(self.ir.attributes(b)));
        Ok(self.ir.attribute_set(&mut both))
    }

    pub(super) fn attribute_group(&mut self, code: u64, mut fields: Fields) -> Result<(), Error> {
        if code != GROUP {
            return self.pass_over("attribute record", code);
        }
        // The function's place is -1, the result's 0, and the parameters' follow.
        let number = fields.next()?;
        let position = fields.narrow::<u32>()?.wrapping_add(1);
        if position > limits::ATTRIBUTED_PARAMETERS + 1 {
            let limit = limits::ATTRIBUTED_PARAMETERS;
            return Err(Error::limit(format!("a parameter past the first {limit} has attributes")));
        }
        let mut set = SmallVec::<[Attribute; 32]>::new();
        while let Some(form) = fields.optional() {
            let attribute = self.attribute(form, &mut fields)?;
            if !says_nothing(attribute) {
                set.push(attribute);
            }
        }
        self.attribute_groups.insert(number, (position, self.ir.attribute_set(&mut set)));
        Ok(())
    }

    fn attribute(&mut self, form: u64, fields: &mut Fields) -> Result<Attribute, Error> {
        if let KEY | KEY_AND_VALUE = form {
            let key = self.string(fields.terminated()?);
            let value = self.string(if form == KEY { &[] } else { fields.terminated()? });
            return Ok(Attribute::String { key, value });
        }
        let code = fields.next()?;
        let kind = AttributeKind::from_code(code).ok_or_else(|| unknown("attribute", code))?;
        Ok(match (form, kind.payload()) {
            (FLAG, Payload::None) => Attribute::Flag(kind),
            (FLAG, _) if kind == AttributeKind::DeadOnReturn => Attribute::Integer(kind, ALL_BYTES),
            (FLAG, _) if kind == AttributeKind::UWTable => {
                Attribute::Integer(kind, ASYNCHRONOUS_TABLE)
            }
            (INTEGER, _) if kind == AttributeKind::Memory => {
                Attribute::Integer(kind, memory_effects(fields.next()?, self.version)?)
            }
            (INTEGER, Payload::Integer(_)) => Attribute::Integer(kind, fields.next()?),
            (TYPE, Payload::Type) => Attribute::Type(kind, self.ty(fields)?),
            (RANGE, Payload::Range) => Attribute::Ranges(kind, self.range(fields)?),
            (RANGE_LIST, Payload::RangeList) => {
                let count = fields.next()?;
                Attribute::Ranges(kind, self.offset_ranges(count, fields)?)
            }
            _ => return Err(Error::new(format!("`{}` has the wrong form", kind.keyword()))),
        })
    }

    fn range(&mut self, fields: &mut Fields) -> Result<ListId, Error> {
        let bits = fields.narrow()?;
        self.ir.integer_type(bits)?;
        self.ir.make_room(bits as usize / 16)?;
        let lengths = if bits > 64 { fields.next()? } else { 1 << 32 | 1 };
        self.words.clear();
        self.words.push(bits);
        for limbs in [fields.take(lengths & 0xffff_ffff)?, fields.take(lengths >> 32)?] {
            self.words.extend((0..bits.div_ceil(32)).map(|at| {
                let limb = limbs.get(at as usize / 2).map_or(0, |&limb| signed(limb));
                (limb >> (at % 2 * 32)) as u32 & u32::MAX >> (32 - (bits - at * 32).min(32))
            }));
        }
        Ok(self.ir.intern_list(&self.words))
    }

    /// A width, and then `count` ranges of byte offsets, as `initializes` and `inrange` have.
    pub(super) fn offset_ranges(
        &mut self,
        count: u64,
        fields: &mut Fields,
    ) -> Result<ListId, Error> {
        if narrow::<u32>(fields.next()?)? > 64 {
            return Err(Error::new("a range of offsets is wider than 64 bits"));
        }
        let bounds = fields.take(count.saturating_mul(2))?.iter().map(|&bound| signed(bound));
        self.words.clear();
        self.words.extend(bounds.flat_map(|bound| [bound as u32, (bound >> 32) as u32]));
        Ok(self.ir.intern_list(&self.words))
    }
}

/// Whether it has a zero that stands for its absence.
fn says_nothing(attribute: Attribute) -> bool {
    use IntegerSyntax::*;
    let Attribute::Integer(kind, 0) = attribute else { return false };
    matches!(
        kind.payload(),
        Payload::Integer(
            Alignment
                | StackAlignment
                | Bytes
                | DeadBytes
                | FloatClasses
                | UnwindTable
                | VScaleRange
        )
    )
}

/// LLVM 21 split `errnomem` off from all other memory, and LLVM 22 the targets' own. Before that,
/// what was said of other memory held for them too. The top byte is 1 in LLVM 21 and 22, and then 2.
fn memory_effects(encoded: u64, version: Option<u32>) -> Result<u64, Error> {
    const ERRNO: u32 = MEMORY_LOCATIONS.constant("errnomem");
    let mut effects = encoded & (u64::MAX >> 8);
    let has_targets = match encoded >> 56 {
        0 => {
            effects |= (effects >> ERRNO & 3) << OTHER_MEMORY;
            false
        }
        1 => version.is_none_or(|version| version >= 22),
        2 => true,
        layout => return Err(unknown("layout of memory effects", layout)),
    };
    if !has_targets {
        effects |= (effects >> OTHER_MEMORY & 3) * u64::from(TARGET_MEMORY);
    }
    Ok(effects)
}
