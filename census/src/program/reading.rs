//! Turns the entries that compilers write for types into [`Type`]s. What is particular to C++ is in
//! the module `cpp`.

use anyhow::{Context, Result, bail};
use gimli::{AttributeValue, constants as dw};

use super::files::DebugInfo;
use super::unit::{Die, Entry, Value, length_of_range, number};
use super::{Program, cpp};
use crate::hash::Map;
use crate::types::{
    Enum, Field, Form, Integer, Language, Shape, Type, TypeId, Types, Variant, WORD,
};

impl Program<'_> {
    /// Reads a type and all that it names.
    pub(super) fn read_type(&mut self, die: Die) -> Result<TypeId> {
        let mut reader = Reader {
            info: &self.info,
            types: &mut self.types,
            known: &self.ids,
            new: Map::default(),
            unread: Vec::new(),
        };
        let id = reader.id(reader.info.meant_type(die)?.unwrap_or(die));
        while let Some((die, id)) = reader.unread.pop() {
            let definition = reader.read(die).context("the debug info cannot be read")?;
            reader.types.define(id, definition);
        }
        // Only now, so that a failure leaves no half-read type to be found later.
        let new = reader.new;
        cpp::complete(&mut self.types, new.values().copied());
        self.ids.extend(new);
        Ok(id)
    }
}

pub(super) struct Reader<'a, 'data> {
    pub(super) info: &'a DebugInfo<'data>,
    pub(super) types: &'a mut Types,
    known: &'a Map<Die, TypeId>,
    new: Map<Die, TypeId>,
    unread: Vec<(Die, TypeId)>,
}

impl<'data> Reader<'_, 'data> {
    pub(super) fn id(&mut self, die: Die) -> TypeId {
        if let Some(&id) = self.known.get(&die).or(self.new.get(&die)) {
            return id;
        }
        let id = self.types.reserve();
        self.new.insert(die, id);
        self.unread.push((die, id));
        id
    }

    pub(super) fn type_of(&self, unit: usize, entry: &Entry<'data>) -> Result<Die> {
        self.type_unless_void(unit, entry)?.context("an entry has no type")
    }

    pub(super) fn type_unless_void(
        &self,
        unit: usize,
        entry: &Entry<'data>,
    ) -> Result<Option<Die>> {
        let Some(reference) = entry.attr_value(dw::DW_AT_type) else { return Ok(None) };
        self.info.meant_type(self.info.resolve(unit, reference)?)
    }

    pub(super) fn parameters(
        &mut self,
        die: Die,
        children: &[Entry<'data>],
    ) -> Result<Vec<(String, TypeId)>> {
        let unit = self.info.unit(die.unit)?;
        let mut parameters = Vec::new();
        for parameter in with_tag(children, dw::DW_TAG_template_type_parameter) {
            if let Some(argument) = self.type_unless_void(die.unit, parameter)? {
                parameters.push((unit.name(parameter)?.to_owned(), self.id(argument)));
            }
        }
        Ok(parameters)
    }

    fn read(&mut self, die: Die) -> Result<Type> {
        let unit = self.info.unit(die.unit)?;
        if unit.language == Language::Cpp {
            return self.read_cpp(die);
        }
        let entry = unit.entry(die.offset)?;
        let children = unit.children(die.offset)?;
        let size = number(&entry, dw::DW_AT_byte_size).unwrap_or(0);
        let mut read = Type {
            name: unit.full_name(die.offset)?,
            size,
            align: number(&entry, dw::DW_AT_alignment).unwrap_or(size).max(1),
            parameters: self.parameters(die, &children)?,
            ..Type::default()
        };
        match entry.tag() {
            _ if entry.has_attr(dw::DW_AT_declaration) => {}
            dw::DW_TAG_structure_type => {
                read.shape = match with_tag(&children, dw::DW_TAG_variant_part).next() {
                    Some(part) => Shape::Enum(self.variants(die.unit, part)?),
                    None => Shape::Struct(self.fields(die)?),
                };
            }
            dw::DW_TAG_union_type => read.shape = Shape::Union(self.fields(die)?),
            dw::DW_TAG_enumeration_type => read.shape = Shape::Enum(self.enumerators(die, size)?),
            dw::DW_TAG_pointer_type => {
                read.size = WORD;
                read.align = WORD;
                if let Some(pointee) = self.type_unless_void(die.unit, &entry)? {
                    read.shape = Shape::Pointer(self.id(pointee));
                }
            }
            dw::DW_TAG_array_type => {
                let length = children.iter().map(length_of_range).fold(1, u64::saturating_mul);
                return self.array(self.type_of(die.unit, &entry)?, length);
            }
            _ => {}
        }
        Ok(read)
    }

    /// An array's entry has no name and no size.
    fn array(&mut self, element: Die, length: u64) -> Result<Type> {
        let Type { name, size, align, .. } = self.read(element)?;
        Ok(Type {
            name: format!("[{name}; {length}]"),
            size: size.saturating_mul(length),
            align,
            shape: Shape::Array { element: self.id(element), length },
            ..Type::default()
        })
    }

    fn fields(&mut self, of: Die) -> Result<Vec<Field>> {
        let unit = self.info.unit(of.unit)?;
        let mut fields = Vec::new();
        for member in with_tag(&unit.children(of.offset)?, dw::DW_TAG_member) {
            let offset = number(member, dw::DW_AT_data_member_location).unwrap_or(0);
            let name = unit.name(member)?;
            let position = name.strip_prefix("__").filter(|rest| rest.parse::<u32>().is_ok());
            let name = position.unwrap_or(name).to_owned();
            fields.push(Field {
                name,
                offset,
                type_id: self.id(self.type_of(of.unit, member)?),
                form: Form::Member,
            });
        }
        Ok(fields)
    }

    /// An enum with data. Each variant has one member, whose type is a struct of its fields.
    fn variants(&mut self, in_unit: usize, part: &Entry<'data>) -> Result<Enum> {
        let unit = self.info.unit(in_unit)?;
        let children = unit.children(part.offset())?;
        let mut tag = None;
        let mut is_signed = false;
        if let Some(member) = with_tag(&children, dw::DW_TAG_member).next() {
            let tag_type = self.read(self.type_of(in_unit, member)?)?;
            let offset = number(member, dw::DW_AT_data_member_location).unwrap_or(0);
            tag = Some(Integer { offset, size: tag_type.size });
            is_signed = tag_type.name.starts_with('i');
        }
        let mut variants = Vec::new();
        for variant in with_tag(&children, dw::DW_TAG_variant) {
            let members = unit.children(variant.offset())?;
            let member = members.first().context("a variant has no member")?;
            let value = variant.attr_value(dw::DW_AT_discr_value).zip(tag);
            let value = value.map(|(value, tag)| tag_value(value, tag.size, is_signed));
            variants.push(Variant {
                name: unit.name(member)?.to_owned(),
                tag_value: value.transpose()?,
                fields: self.fields(self.type_of(in_unit, member)?)?,
            });
        }
        Ok(Enum { tag, variants })
    }

    /// An enum without data. Its negative values are always written with their sign.
    fn enumerators(&self, of: Die, size: u64) -> Result<Enum> {
        let unit = self.info.unit(of.unit)?;
        let mut variants = Vec::new();
        for enumerator in with_tag(&unit.children(of.offset)?, dw::DW_TAG_enumerator) {
            let value = enumerator.attr_value(dw::DW_AT_const_value).context("no value")?;
            variants.push(Variant {
                name: unit.name(enumerator)?.to_owned(),
                tag_value: Some(tag_value(value, size, false)?),
                fields: Vec::new(),
            });
        }
        Ok(Enum { tag: Some(Integer { offset: 0, size }), variants })
    }
}

fn with_tag<'a, 'data>(
    entries: &'a [Entry<'data>],
    tag: gimli::DwTag,
) -> impl Iterator<Item = &'a Entry<'data>> {
    entries.iter().filter(move |entry| entry.tag() == tag)
}

/// The bits that a tag of this size has in memory. A value is written in as few bytes as hold it.
fn tag_value(value: Value, size: u64, is_signed: bool) -> Result<u128> {
    let bits = match value {
        AttributeValue::Data16(bits) => bits,
        AttributeValue::Block(bytes) => u128::from_ne_bytes(bytes.slice().try_into()?),
        AttributeValue::Sdata(number) => i128::from(number).cast_unsigned(),
        _ => match (value.sdata_value(), value.udata_value()) {
            (Some(number), _) if is_signed => i128::from(number).cast_unsigned(),
            (_, Some(number)) => number.into(),
            _ => bail!("a variant's tag is no number"),
        },
    };
    Ok(bits & !u128::MAX.unbounded_shl(size as u32 * 8))
}
