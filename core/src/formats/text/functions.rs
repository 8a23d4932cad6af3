//! The headers of functions.

use super::globals::{Header, Headers};
use super::names::Name;
use super::{Located, Reader, Result, check};
use crate::ir::{Attribute, FunctionParts};
use crate::vocabulary::schema::attribute::{AttributeKind, Place};
use crate::vocabulary::schema::flag;
use crate::vocabulary::{Align, AttributeSetId, Kind, Linkage, TypeId, ValueId};

impl<'a> Reader<'a, '_> {
    pub(super) fn function_header(
        &mut self,
        header: &mut Header<'a>,
        headers: &mut Headers<'a>,
        has_body: bool,
    ) -> Result<()> {
        while !has_body && self.text.at_metadata_name() {
            self.defer_attachment(headers)?;
        }
        let start = self.text.position;
        let shape = &mut header.shape;
        shape.kind = Kind::Function;
        self.binding(shape)?;
        match shape.binding.linkage {
            Linkage::External => {}
            Linkage::Appending | Linkage::Common => {
                check(false, start, "a function cannot have this linkage")?
            }
            Linkage::ExternWeak => {
                check(!has_body, start, "a definition cannot have this linkage")?
            }
            _ => check(has_body, start, "a declaration cannot have this linkage")?,
        }
        shape.code = self.text.calling_convention()?;
        let result_attributes = self.value_attributes(Place::Return)?;
        self.begin_attribute_list(result_attributes);
        let result = self.type_or_void()?;
        header.name_position = self.text.position;
        header.name = self.text.name_after(b'@', "the function's name")?;
        shape.element = self.parameters(result, has_body.then_some(headers), start)?;
        shape.flags |= self.text.flags(&flag::UNNAMED_ADDRESS);
        let space = self.address_space()?.unwrap_or(self.spaces.program);
        shape.ty = self.ir.pointer_type(space).at(start)?;
        let mut attributes = self.function_attributes()?;
        shape.access.align = self.take_alignment(&mut attributes)?;
        shape.attributes = self.end_attribute_list(attributes);
        let builtin = self.ir.find_attribute(attributes, AttributeKind::Builtin).is_some();
        check(!builtin, start, "`builtin` applies to calls, not to functions")?;
        let returns_in_memory = self
            .ir
            .find_attribute(
                self.ir.parameter_attributes(shape.attributes, 0),
                AttributeKind::StructRet,
            )
            .is_some();
        check(
            !returns_in_memory || result == TypeId::VOID,
            start,
            "a function with an `sret` parameter must return `void`",
        )?;
        if self.text.eat_word("section") {
            header.extras.section = self.interned_string()?;
        }
        if self.text.eat_word("partition") {
            header.extras.partition = self.interned_string()?;
        }
        let position = self.text.position;
        if self.text.eat_word("comdat") {
            header.comdat = Some(self.comdat(header, position)?);
        }
        if self.text.eat_word("align") {
            header.shape.access.align = Some(self.text.alignment()?);
        }
        if self.text.eat_word("prefalign") {
            self.text.expect(b'(')?;
            header.extras.preferred_align = Some(self.text.alignment()?);
            self.text.expect(b')')?;
        }
        if self.text.eat_word("gc") {
            header.extras.collector = self.interned_string()?;
        }
        Ok(())
    }

    /// Reads `(...)` and gives the function's type. Only a definition keeps the names.
    fn parameters(
        &mut self,
        result: TypeId,
        mut definition: Option<&mut Headers<'a>>,
        start: usize,
    ) -> Result<TypeId> {
        let base = self.scratch.types.len();
        let mut first = true;
        let mut variadic = false;
        self.text.expect(b'(')?;
        while !variadic && self.text.next_item(b')', &mut first)? {
            variadic = self.eat_ellipsis()?;
            if !variadic {
                let position = self.text.position;
                let (ty, attributes) = (self.ty()?, self.parameter_attributes()?);
                check(!self.is_opaque(ty), position, "a function cannot take an opaque struct")?;
                self.scratch.types.push(ty);
                self.scratch.attribute_sets.push(attributes);
                let position = self.text.position;
                let name = if self.text.peek() == b'%' { self.text.name()? } else { Name::NONE };
                if let Some(headers) = &mut definition {
                    headers.arguments.push((name, position));
                }
            }
        }
        self.pop_function_type(result, base, variadic, start)
    }

    /// A function's `align` is read as an attribute, but is none.
    fn take_alignment(&mut self, set: &mut AttributeSetId) -> Result<Option<Align>> {
        let Some(Attribute::Integer(kind, bytes)) =
            self.ir.find_attribute(*set, AttributeKind::Alignment)
        else {
            return Ok(None);
        };
        self.ir.expand_attributes(*set)?;
        *set = self.ir.without_attribute(*set, kind);
        Ok(Align::from_bytes(bytes))
    }

    pub(super) fn function_parts(&mut self, function: ValueId) -> Result<()> {
        let start = self.text.position;
        let mut part = |word| self.text.eat_word(word).then(|| self.typed_constant()).transpose();
        let parts = FunctionParts {
            prefix: part("prefix")?,
            prologue: part("prologue")?,
            personality: part("personality")?,
        };
        if parts == FunctionParts::default() {
            Ok(())
        } else {
            self.ir.set_function_parts(function, parts).at(start)
        }
    }
}
