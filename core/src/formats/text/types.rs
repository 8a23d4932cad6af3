//! Types.

use super::scanner::Scanner;
use super::{Located, Reader, Result, check};
use crate::formats::print::type_text;
use crate::ir::Type;
use crate::support::Error;
use crate::vocabulary::TypeId;
use crate::vocabulary::schema::float::FloatFormat;

/// What `%name` stands for: an identified struct, or any other type under an alias.
#[derive(Clone, Copy)]
pub(super) struct NamedType {
    pub(super) ty: TypeId,
    /// How deep an alias nests, since a chain of them could otherwise pass the limit.
    pub(super) depth: u32,
}

impl Scanner<'_> {
    /// Whether `{` or `<{` is at the cursor.
    pub(super) fn at_struct(&self) -> bool {
        let mut ahead = *self;
        ahead.eat(b'<');
        ahead.peek() == b'{'
    }
}

impl Reader<'_, '_> {
    /// Any type but `void`.
    #[inline(always)]
    pub(super) fn ty(&mut self) -> Result<TypeId> {
        match self.text.eat_usual_type() {
            Some(ty) => Ok(ty),
            None => self.unusual_type(false),
        }
    }

    #[inline]
    pub(super) fn type_or_void(&mut self) -> Result<TypeId> {
        match self.text.eat_usual_type() {
            Some(ty) => Ok(ty),
            None if self.text.starts_with("void @") => {
                self.text.advance("void".len());
                Ok(TypeId::VOID)
            }
            None => self.unusual_type(true),
        }
    }

    fn unusual_type(&mut self, may_be_void: bool) -> Result<TypeId> {
        let start = self.text.position;
        let mut ty = self.type_without_suffix()?;
        loop {
            match self.text.peek() {
                b'(' => ty = self.nested(|reader| reader.function_type(ty, start))?,
                b'*' => ty = self.typed_pointer(ty, start)?,
                b'a' if self.text.at_word("addrspace") => ty = self.typed_pointer(ty, start)?,
                _ => break,
            }
        }
        check(may_be_void || ty != TypeId::VOID, start, "only a function's result can be `void`")
            .map(|()| ty)
    }

    fn type_without_suffix(&mut self) -> Result<TypeId> {
        let start = self.text.position;
        match self.text.peek() {
            b'%' => {
                let name = self.text.name()?;
                let named = self.named_types.get(&name).copied();
                let named = named.ok_or_else(|| {
                    Error::at(start, format!("the type `%{name}` is not defined"))
                })?;
                self.reach(self.depth + named.depth).map(|()| named.ty)
            }
            b'i' if self.text.peek_at(1).is_ascii_digit() => {
                let bits = self.text.id(1)?;
                self.ir.integer_type(bits).at(start)
            }
            b'b' if self.text.peek_at(1).is_ascii_digit() => {
                let bits = self.text.id(1)?;
                self.ir.byte_type(bits).at(start)
            }
            b'[' | b'<' | b'{' => self.nested(Self::bracketed_type),
            _ if self.text.eat_word("ptr") => {
                let space = self.address_space()?.unwrap_or(0);
                check(self.text.peek() != b'*', start, "`ptr*` is no type: write `ptr`")?;
                self.ir.pointer_type(space).at(start)
            }
            _ if self.text.eat_word("target") => self.nested(|reader| reader.target_type(start)),
            _ => self.text.eat_keyword(simple_type).ok_or_else(|| self.text.expected("a type")),
        }
    }

    /// The `*` of the old `T*`, which reads as `ptr`.
    fn typed_pointer(&mut self, pointee: TypeId, start: usize) -> Result<TypeId> {
        let valid =
            ![TypeId::VOID, TypeId::LABEL, TypeId::METADATA, TypeId::TOKEN, TypeId::X86_AMX]
                .contains(&pointee);
        check(valid, start, "there is no pointer to this type: write `ptr`")?;
        let space = self.address_space()?.unwrap_or(0);
        self.text.expect(b'*')?;
        self.ir.pointer_type(space).at(start)
    }

    /// `addrspace(1)`, if it is there.
    #[inline]
    pub(super) fn address_space(&mut self) -> Result<Option<u32>> {
        if self.text.eat_word("addrspace") {
            self.address_space_number().map(Some)
        } else {
            Ok(None)
        }
    }

    /// What follows `addrspace`.
    pub(super) fn address_space_number(&mut self) -> Result<u32> {
        self.text.expect(b'(')?;
        let start = self.text;
        let space = match self.text.peek() {
            b'"' => self.spaces.by_name(&self.text.string()?),
            _ => Some(self.text.unsigned((1 << 24) - 1)? as u32),
        };
        self.text.expect(b')')?;
        space.ok_or_else(|| start.error("the data layout has no address space of this name"))
    }

    fn bracketed_type(&mut self) -> Result<TypeId> {
        let start = self.text.position;
        if self.text.at_struct() {
            let base = self.scratch.types.len();
            let packed = self.push_fields()?;
            let ty = self.ir.struct_type(&self.scratch.types[base..], packed).at(start);
            self.scratch.types.truncate(base);
            return ty;
        }
        let is_vector = self.text.peek() == b'<';
        self.text.advance(1);
        let scalable = is_vector && self.text.eat_word("vscale");
        if scalable {
            self.text.expect_word("x")?;
        }
        let length = self.text.unsigned(if is_vector { u32::MAX.into() } else { u64::MAX })?;
        self.text.expect_word("x")?;
        let element = self.ty()?;
        self.text.expect(if is_vector { b'>' } else { b']' })?;
        if is_vector {
            self.ir.vector_type(element, length as u32, scalable)
        } else {
            self.ir.array_type(element, length)
        }
        .at(start)
    }

    /// Pushes the fields of `{ ... }` or `<{ ... }>`, and says whether it was the latter.
    pub(super) fn push_fields(&mut self) -> Result<bool> {
        let packed = self.text.eat(b'<');
        let mut first = true;
        self.text.expect(b'{')?;
        while self.text.next_item(b'}', &mut first)? {
            let field = self.ty()?;
            self.scratch.types.push(field);
        }
        if packed { self.text.expect(b'>').map(|()| true) } else { Ok(false) }
    }

    fn function_type(&mut self, result: TypeId, start: usize) -> Result<TypeId> {
        let base = self.scratch.types.len();
        let mut first = true;
        let mut variadic = false;
        self.text.expect(b'(')?;
        while !variadic && self.text.next_item(b')', &mut first)? {
            variadic = self.eat_ellipsis()?;
            if !variadic {
                let parameter = self.ty()?;
                self.scratch.types.push(parameter);
            }
        }
        self.pop_function_type(result, base, variadic, start)
    }

    /// Moves over the `...)` that ends a list of parameters, if it is there.
    #[inline]
    pub(super) fn eat_ellipsis(&mut self) -> Result<bool> {
        if self.text.eat_bytes("...") { self.text.expect(b')').map(|()| true) } else { Ok(false) }
    }

    /// The function type whose parameters were pushed from `base` on.
    #[inline]
    pub(super) fn pop_function_type(
        &mut self,
        result: TypeId,
        base: usize,
        variadic: bool,
        start: usize,
    ) -> Result<TypeId> {
        let ty = self.ir.function_type(result, &self.scratch.types[base..], variadic).at(start);
        self.scratch.types.truncate(base);
        ty
    }

    fn target_type(&mut self, start: usize) -> Result<TypeId> {
        self.text.expect(b'(')?;
        let name = self.ir.intern(&self.text.string()?);
        let (types, integers) = (self.scratch.types.len(), self.scratch.words.len());
        while self.text.eat(b',') {
            if self.text.at_integer() || self.scratch.words.len() > integers {
                self.scratch.words.push(self.text.unsigned32()?);
            } else {
                let parameter = self.type_or_void()?;
                self.scratch.types.push(parameter);
            }
        }
        self.text.expect(b')')?;
        let given = (self.scratch.types.len() - types, self.scratch.words.len() - integers);
        let needed = match self.ir.string(name) {
            b"aarch64.svcount" => (0, 0),
            b"amdgcn.named.barrier" => (0, 1),
            b"riscv.vector.tuple" => (1, 1),
            _ => given,
        };
        check(
            given == needed,
            start,
            "this target type takes another number of types and integers",
        )?;
        let ty = self.ir.target_type(
            name,
            &self.scratch.types[types..],
            &self.scratch.words[integers..],
        );
        self.scratch.types.truncate(types);
        self.scratch.words.truncate(integers);
        Ok(ty)
    }

    /// Whether it is a struct without a body, of which there are no values.
    #[inline]
    pub(super) fn is_opaque(&self, ty: TypeId) -> bool {
        ty != TypeId::PTR && matches!(self.ir.ty(ty), Type::Struct(layout) if layout.opaque)
    }

    /// The error for a value at `position` that has another type than the text gives it.
    #[cold]
    pub(super) fn mistyped(
        &self,
        position: usize,
        what: &str,
        actual: TypeId,
        wanted: TypeId,
    ) -> Error {
        let [actual, wanted] = [actual, wanted].map(|ty| type_text(self.ir, ty));
        Error::at(
            position,
            format!("{what} has the type `{actual}`, but `{wanted}` is needed here"),
        )
    }
}

fn simple_type(word: &[u8]) -> Option<TypeId> {
    Some(match word {
        b"void" => TypeId::VOID,
        b"label" => TypeId::LABEL,
        b"metadata" => TypeId::METADATA,
        b"token" => TypeId::TOKEN,
        b"x86_amx" => TypeId::X86_AMX,
        _ => TypeId::float(
            FloatFormat::ALL.into_iter().find(|format| format.keyword().as_bytes() == word)?,
        ),
    })
}
