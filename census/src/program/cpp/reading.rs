//! Reads one entry of a C++ type. Its alignment is left at 0 unless the entry has one, and follows
//! once its members have been read.

use anyhow::Result;
use gimli::{AttributeValue, constants as dw};

use crate::cpp_names;
use crate::program::reading::Reader;
use crate::program::unit::{Die, Entry, length_of_range, number};
use crate::types::{Bits, Field, Form, Shape, Type, WORD};

/// The size of libstdc++'s string, which Clang only declares.
const STRING_BYTES: u64 = 32;

impl<'data> Reader<'_, 'data> {
    pub(in crate::program) fn read_cpp(&mut self, die: Die) -> Result<Type> {
        let unit = self.info.unit(die.unit)?;
        let entry = unit.entry(die.offset)?;
        let children = unit.children(die.offset)?;
        let align = number(&entry, dw::DW_AT_alignment).unwrap_or(0);
        let mut read = Type::of_cpp(&self.info.cpp_name(die)?, self.info.size_of(die)?, align);
        match entry.tag() {
            _ if read.name == cpp_names::STRING && [0, STRING_BYTES].contains(&read.size) => {
                let letter = self.types.add(Type::of_cpp("char", 1, 1));
                read.parameters = vec![("_CharT".to_owned(), letter)];
                (read.size, read.align, read.shape) =
                    (STRING_BYTES, WORD, Shape::Struct(Vec::new()));
                read.lends_tail_padding = true;
            }
            _ if entry.has_attr(dw::DW_AT_declaration) => {}
            tag @ (dw::DW_TAG_structure_type | dw::DW_TAG_class_type | dw::DW_TAG_union_type) => {
                let fields = self.members(die, &children)?;
                read.shape = if tag == dw::DW_TAG_union_type {
                    Shape::Union(fields)
                } else {
                    Shape::Struct(fields)
                };
                read.parameters = self.parameters(die, &children)?;
                let own_name = cpp_names::own_name(&read.name);
                let is_class = tag == dw::DW_TAG_class_type;
                read.lends_tail_padding = children.iter().any(|child| {
                    makes_it_more_than_data(
                        child,
                        unit.name(child).unwrap_or_default(),
                        &own_name,
                        is_class,
                    )
                });
                read.location = self.info.location_of(die).filter(|_| !read.is_library());
            }
            dw::DW_TAG_pointer_type
            | dw::DW_TAG_reference_type
            | dw::DW_TAG_rvalue_reference_type => {
                let pointee = match self.type_unless_void(die.unit, &entry)? {
                    Some(pointee) => self.id(pointee),
                    None => self.types.add(Type::of_cpp("void", 0, 1)),
                };
                read.shape = Shape::Pointer(pointee);
            }
            dw::DW_TAG_array_type => {
                let length = children.iter().map(length_of_range).fold(1, u64::saturating_mul);
                read.shape =
                    Shape::Array { element: self.id(self.type_of(die.unit, &entry)?), length };
            }
            _ => {}
        }
        Ok(read)
    }

    /// In the order of their offsets, with the base classes among them.
    fn members(&mut self, class: Die, children: &[Entry<'data>]) -> Result<Vec<Field>> {
        let unit = self.info.unit(class.unit)?;
        let mut fields = Vec::new();
        for member in children {
            let Some((offset, form)) = place(member) else { continue };
            let of = self.type_of(class.unit, member)?;
            let name = match unit.name(member)? {
                _ if member.tag() == dw::DW_TAG_inheritance => {
                    cpp_names::own_name(&self.info.cpp_name(of)?)
                }
                "" => "anonymous".to_owned(),
                name if name.starts_with("_vptr") => "vtable".to_owned(),
                name => name.to_owned(),
            };
            fields.push(Field { name, offset, type_id: self.id(of), form });
        }
        fields.sort_by_key(|field| field.offset);
        Ok(fields)
    }
}

/// Whether a class with this member is no plain old data, which the ABI defines as C++03 did.
fn makes_it_more_than_data(member: &Entry, name: &str, own_name: &str, is_class: bool) -> bool {
    match member.tag() {
        dw::DW_TAG_inheritance => true,
        dw::DW_TAG_member if !member.has_attr(dw::DW_AT_declaration) => {
            let is_hidden = match member.attr_value(dw::DW_AT_accessibility) {
                Some(AttributeValue::Accessibility(access)) => access != dw::DW_ACCESS_public,
                _ => is_class,
            };
            is_hidden || name.starts_with("_vptr")
        }
        dw::DW_TAG_subprogram => {
            let name = name.split('<').next().unwrap_or(name);
            name.trim_start_matches('~') == own_name || name == "operator="
        }
        _ => false,
    }
}

/// Where a member or a base class lies. A static member lies elsewhere.
fn place(entry: &Entry) -> Option<(u64, Form)> {
    let offset = number(entry, dw::DW_AT_data_member_location);
    match entry.tag() {
        dw::DW_TAG_inheritance if entry.has_attr(dw::DW_AT_virtuality) => {
            Some((0, Form::VirtualBase))
        }
        dw::DW_TAG_inheritance => Some((offset?, Form::Base)),
        dw::DW_TAG_member if !entry.has_attr(dw::DW_AT_declaration) => {
            let offset = offset.unwrap_or(0);
            let Some(width) = number(entry, dw::DW_AT_bit_size) else {
                return Some((offset, Form::Member));
            };
            // Before version 5, compilers counted from the most significant bit of a storage unit.
            let from_unit = || {
                let end = 8 * (offset + number(entry, dw::DW_AT_byte_size)?);
                end.checked_sub(number(entry, dw::DW_AT_bit_offset)?.checked_add(width)?)
            };
            let first = number(entry, dw::DW_AT_data_bit_offset).or_else(from_unit)?;
            Some((first / 8, Form::Bits(Bits { first: first % 8, width })))
        }
        _ => None,
    }
}
