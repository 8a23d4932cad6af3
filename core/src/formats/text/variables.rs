//! The headers of variables, aliases and ifuncs.

use std::ops::Range;

use super::globals::{Header, Headers};
use super::outline::Span;
use super::{Located, Reader, Result, check};
use crate::vocabulary::schema::flag;
use crate::vocabulary::{Flags, Kind, Linkage, Opcode, ThreadLocal, TypeId};

impl<'a> Reader<'a, '_> {
    pub(super) fn variable_header(
        &mut self,
        header: &mut Header<'a>,
        headers: &mut Headers,
        span: Span,
    ) -> Result<()> {
        header.name = self.text.name()?;
        self.text.expect(b'=')?;
        let start = self.text.position;
        let shape = &mut header.shape;
        let written = self.binding(shape)?;
        shape.binding.thread_local = self.thread_local()?;
        shape.flags |= self.text.flags(&flag::UNNAMED_ADDRESS);
        let linkage = shape.binding.linkage;
        if self.text.eat_word("alias") {
            let valid =
                !matches!(linkage, Linkage::Appending | Linkage::ExternWeak | Linkage::Common);
            check(valid, start, "an alias cannot have this linkage")?;
            shape.kind = Kind::Alias;
        } else if self.text.eat_word("ifunc") {
            shape.kind = Kind::IFunc;
        } else {
            let space = self.address_space()?.unwrap_or(0);
            shape.ty = self.ir.pointer_type(space).at(start)?;
            shape
                .flags
                .set(Flags::EXTERNALLY_INITIALIZED, self.text.eat_word("externally_initialized"));
            shape.flags.set(Flags::CONSTANT, self.text.eat_word("constant"));
            if !shape.flags.contains(Flags::CONSTANT) && !self.text.eat_word("global") {
                return Err(self.text.expected("`global`, `constant`, `alias` or `ifunc`"));
            }
        }
        shape.element = self.ty()?;
        let is_variable = shape.kind == Kind::Variable;
        if !is_variable {
            self.text.expect(b',')?;
            shape.ty = self.aliasee_type()?;
        }
        if !(is_variable && written && matches!(linkage, Linkage::External | Linkage::ExternWeak)) {
            header.rest = Some(self.skip_constant(span)?);
        }
        while self.text.eat(b',') {
            self.variable_property(header, headers)?;
        }
        if is_variable {
            let set = self.function_attributes()?;
            header.shape.attributes = self.ir.attribute_list(&[set]);
        }
        Ok(())
    }

    fn thread_local(&mut self) -> Result<ThreadLocal> {
        if !self.text.eat_word("thread_local") {
            return Ok(ThreadLocal::No);
        }
        if !self.text.eat(b'(') {
            return Ok(ThreadLocal::GeneralDynamic);
        }
        let model = self.text.eat_keyword(ThreadLocal::from_keyword);
        let model = model
            .ok_or_else(|| self.text.expected("`localdynamic`, `initialexec` or `localexec`"))?;
        self.text.expect(b')').map(|()| model)
    }

    /// An alias is of its aliasee's type, which is not written before an expression. Stops at the
    /// aliasee.
    fn aliasee_type(&mut self) -> Result<TypeId> {
        let start = self.text;
        let Some(opcode) = self.text.eat_keyword(Opcode::from_keyword) else { return self.ty() };
        self.text.flags(&flag::INSTRUCTION);
        if self.text.eat_word("inrange") {
            self.text.skip_token()?;
        }
        self.text.expect(b'(')?;
        if opcode == Opcode::GetElementPtr {
            self.ty()?;
            self.text.expect(b',')?;
        } else {
            while !self.text.at_word("to") && self.text.peek() != b')' {
                self.text.skip_token()?;
            }
            self.text.expect_word("to")?;
        }
        let ty = self.ty();
        self.text = start;
        ty
    }

    /// Moves to the comma or the attributes after a constant, or to the end of its global.
    fn skip_constant(&mut self, span: Span) -> Result<Range<usize>> {
        let start = self.text.position;
        let mut open_vectors = 0_isize;
        let mut after_c = false;
        while self.text.position < span.end as usize {
            match self.text.peek() {
                b',' | b'#' if open_vectors == 0 => break,
                b'"' if open_vectors == 0 && !after_c => break,
                b'<' => open_vectors += 1,
                b'>' => open_vectors -= 1,
                _ => {}
            }
            after_c = self.text.at_word("c");
            self.text.skip_token()?;
        }
        Ok(start..self.text.position)
    }

    fn variable_property(&mut self, header: &mut Header, headers: &mut Headers) -> Result<()> {
        let start = self.text.position;
        if self.text.eat_word("partition") {
            header.extras.partition = self.interned_string()?;
        } else if header.shape.kind != Kind::Alias && self.text.at_metadata_name() {
            self.defer_attachment(headers)?;
        } else if header.shape.kind != Kind::Variable {
            return Err(self.text.expected("`partition`"));
        } else if self.text.eat_word("align") {
            header.shape.access.align = Some(self.text.alignment()?);
        } else if self.text.eat_word("section") {
            header.extras.section = self.interned_string()?;
        } else if self.text.eat_word("code_model") {
            header.extras.code_model = self.interned_string()?;
            let model = self.ir.string(header.extras.code_model);
            let known = matches!(model, b"tiny" | b"small" | b"kernel" | b"medium" | b"large");
            check(known, start, "a code model is one of tiny, small, kernel, medium and large")?;
        } else if self.text.eat_word("comdat") {
            header.comdat = Some(self.comdat(header, start)?);
        } else {
            let sanitizer = self.text.eat_keyword(|word| flag::SANITIZER.value(word));
            let sanitizer = sanitizer
                .ok_or_else(|| self.text.expected("a property of a variable, such as `align`"))?;
            header.shape.flags |= Flags::from_bits_retain(sanitizer);
        }
        Ok(())
    }
}
