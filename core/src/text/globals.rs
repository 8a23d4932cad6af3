//! Variables, aliases, ifuncs and functions: first their headers, later all that may name other globals or metadata.

use std::ops::Range;

use super::outline::Span;
use super::scanner::Name;
use super::{Located, Reader, Result, check};
use crate::Error;
use crate::ids::{AttributeSetId, TypeId, ValueId};
use crate::ir::{Attribute, ComdatId, FunctionParts, GlobalExtras};
use crate::kind::Kind;
use crate::schema::attribute::{AttributeKind, Place};
use crate::schema::flag;
use crate::value::{Align, DllStorage, Flags, Linkage, Opcode, Shape, ThreadLocal, Visibility};

/// The globals, declared, with the places of what is still to be read.
#[derive(Default)]
pub(super) struct Headers<'a> {
    globals: Vec<Declared>,
    /// Where each attachment stands that is not at the end of its global.
    attachments: Vec<usize>,
    /// The name of each argument of a definition, and where it stands.
    arguments: Vec<(Name<'a>, usize)>,
    next_number: u64,
}

struct Declared {
    global: ValueId,
    span: Span,
    /// Where the initializer stands; for a function, what follows its header.
    rest: Option<Range<usize>>,
    has_body: bool,
    attachments: Range<usize>,
    arguments: Range<usize>,
}

/// A global, as far as it has been read.
struct Header<'a> {
    name: Name<'a>,
    name_position: usize,
    shape: Shape,
    extras: GlobalExtras,
    comdat: Option<ComdatId>,
    rest: Option<Range<usize>>,
}

impl<'a> Reader<'a, '_> {
    pub(super) fn declare_globals(&mut self, spans: &[Span]) -> Result<Headers<'a>> {
        let mut headers =
            Headers { globals: Vec::with_capacity(spans.len()), ..Headers::default() };
        for &span in spans {
            self.text.position = span.start as usize;
            let (attachments, arguments) = (headers.attachments.len(), headers.arguments.len());
            let mut header = Header {
                name: Name::NONE,
                name_position: self.text.position,
                shape: Shape::global(Kind::Variable, TypeId::VOID),
                extras: GlobalExtras::default(),
                comdat: None,
                rest: None,
            };
            let has_body = self.text.eat_word("define");
            if has_body || self.text.eat_word("declare") {
                self.function_header(&mut header, &mut headers, has_body)?;
                header.rest = Some(self.text.position..span.end as usize);
            } else {
                self.variable_header(&mut header, &mut headers, span)?;
                self.expect_end(span)?;
            }
            let global = self.add_global(&mut header, &mut headers.next_number)?;
            let (attachments, arguments) =
                (attachments..headers.attachments.len(), arguments..headers.arguments.len());
            headers.globals.push(Declared {
                global,
                span,
                rest: header.rest,
                has_body,
                attachments,
                arguments,
            });
        }
        Ok(headers)
    }

    fn add_global(&mut self, header: &mut Header, next_number: &mut u64) -> Result<ValueId> {
        let position = header.name_position;
        header.shape.list = self.ir.intern_extras(header.extras);
        let global =
            self.ir.add_global(self.module, &header.shape, header.name.text()).at(position)?;
        self.ir.set_comdat(global, header.comdat);
        if header.name.text().is_empty() {
            *self.numbered_globals.entry(header.name.take_number(next_number, position)?) =
                Some(global);
        }
        Ok(global)
    }

    /// Reads linkage, preemption, visibility and DLL storage. Says whether the linkage was written.
    fn binding(&mut self, shape: &mut Shape) -> Result<bool> {
        let start = self.text.position;
        let linkage = self.text.eat_keyword(Linkage::from_keyword);
        let local = !self.text.eat_word("dso_preemptable") && self.text.eat_word("dso_local");
        shape.flags.set(Flags::DSO_LOCAL, local);
        shape.binding.linkage = linkage.unwrap_or_default();
        shape.binding.visibility =
            self.text.eat_keyword(Visibility::from_keyword).unwrap_or_default();
        shape.binding.dll_storage =
            self.text.eat_keyword(DllStorage::from_keyword).unwrap_or_default();
        let imported = shape.binding.dll_storage == DllStorage::Import;
        check(!(local && imported), start, "a `dllimport` global cannot be `dso_local`")
            .map(|()| linkage.is_some())
    }

    fn variable_header(
        &mut self,
        header: &mut Header<'a>,
        headers: &mut Headers,
        span: Span,
    ) -> Result<()> {
        header.name = self.text.name()?;
        self.text.expect(b'=')?;
        let (start, shape) = (self.text.position, &mut header.shape);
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

    /// An alias is of its aliasee's type, which is not written before an expression. Stops at the aliasee.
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
            while !self.text.eat_word("to") {
                self.text.skip_token()?;
            }
        }
        let ty = self.ty();
        self.text = start;
        ty
    }

    /// Moves to the comma or the attributes after a constant, or to the end of its global.
    fn skip_constant(&mut self, span: Span) -> Result<Range<usize>> {
        let (start, mut open_vectors) = (self.text.position, 0_isize);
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

    /// What follows `comdat`: `($name)`, or nothing for the global's own name.
    fn comdat(&mut self, header: &Header, start: usize) -> Result<ComdatId> {
        let mut name = &header.name;
        let other;
        if self.text.eat(b'(') {
            other = self.text.name_after(b'$', "the name of a comdat")?;
            name = &other;
            self.text.expect(b')')?;
        } else {
            check(!name.text().is_empty(), start, "a global without a name must name its comdat")?;
        }
        let comdat = self.comdats.get(name.text()).copied();
        comdat.ok_or_else(|| Error::at(start, format!("the comdat `${name}` is not defined")))
    }

    fn defer_attachment(&mut self, headers: &mut Headers) -> Result<()> {
        headers.attachments.push(self.text.position);
        self.text.metadata_name();
        if self.text.peek() == b'!' && self.text.peek_at(1).is_ascii_digit() {
            return self.text.node_number().map(drop);
        }
        self.text.skip_node()
    }

    fn function_header(
        &mut self,
        header: &mut Header<'a>,
        headers: &mut Headers<'a>,
        has_body: bool,
    ) -> Result<()> {
        while !has_body && self.text.at_metadata_name() {
            self.defer_attachment(headers)?;
        }
        let (start, shape) = (self.text.position, &mut header.shape);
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
        shape.access.align = self.take_alignment(&mut attributes);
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
        let (base, mut first, mut variadic) = (self.scratch.types.len(), true, false);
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
    fn take_alignment(&mut self, set: &mut AttributeSetId) -> Option<Align> {
        let found @ Attribute::Integer(_, bytes) =
            self.ir.find_attribute(*set, AttributeKind::Alignment)?
        else {
            return None;
        };
        self.scratch.attributes.clear();
        self.scratch
            .attributes
            .extend(self.ir.attributes(*set).filter(|&attribute| attribute != found));
        *set = self.ir.attribute_set(&mut self.scratch.attributes);
        Align::from_bytes(bytes)
    }

    pub(super) fn complete_globals(&mut self, headers: &Headers<'a>) -> Result<()> {
        for declared in &headers.globals {
            let (global, shape) = (declared.global, self.ir.shape(declared.global));
            self.scratch.attachments.clear();
            for &position in &headers.attachments[declared.attachments.clone()] {
                self.text.position = position;
                self.push_attachment()?;
            }
            if let Some(rest) = &declared.rest {
                self.text.position = rest.start;
                if shape.kind == Kind::Function {
                    self.function_parts(global)?;
                } else {
                    let value = self.constant(if shape.kind == Kind::Variable {
                        shape.element
                    } else {
                        shape.ty
                    })?;
                    self.ir.set_initializer(global, Some(value)).at(rest.start)?;
                }
            }
            while declared.has_body && self.text.at_metadata_name() {
                self.push_attachment()?;
            }
            if !self.scratch.attachments.is_empty() {
                self.ir.set_attachments(global, &self.scratch.attachments);
            }
            if declared.has_body {
                self.body(global, &headers.arguments[declared.arguments.clone()], declared.span)?;
            }
            if let Some(rest) = &declared.rest {
                self.expect_end(Span { end: rest.end as u32, ..declared.span })?;
            }
        }
        Ok(())
    }

    fn function_parts(&mut self, function: ValueId) -> Result<()> {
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

    /// The global that `name` means, if it is declared.
    #[inline]
    pub(super) fn find_global(&self, name: &Name) -> Option<ValueId> {
        match name {
            Name::Number(number) => self.numbered_globals.get(*number),
            Name::Text(text) => self.ir.find_global(self.module, text),
        }
    }

    /// `@name`
    pub(super) fn global(&mut self) -> Result<ValueId> {
        let start = self.text.position;
        let name = self.text.name_after(b'@', "the name of a global")?;
        self.find_global(&name).ok_or_else(|| undefined_global(&name, start))
    }
}

#[cold]
pub(super) fn undefined_global(name: &Name, position: usize) -> Error {
    Error::at(position, format!("`@{name}` is not defined or declared"))
}
