//! Constants, each in the one form that LLVM gives it, so that equal constants are one value.

use smallvec::SmallVec;

use super::edit::LARGE;
use super::expansion::OPERAND_BYTES;
use super::{Ir, Type};
use crate::storage::Storage;
use crate::support::{Invalid, limits, require};
use crate::vocabulary::{Flags, Kind, ListId, Opcode, Shape, StrId, TypeId, ValueId};

/// An array or a vector of plain numbers.
#[derive(Clone, Copy, Debug)]
pub struct Data<'a> {
    /// The type of each number.
    pub element: TypeId,
    /// Bytes in each number.
    pub width: usize,
    /// The numbers, little-endian.
    pub bytes: &'a [u8],
}

impl Data<'_> {
    /// The bits of each number.
    pub fn numbers(&self) -> impl ExactSizeIterator<Item = u64> + '_ {
        let number =
            |bytes: &[u8]| bytes.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte));
        self.bytes.chunks_exact(self.width).map(number)
    }
}

impl<S: Storage + ?Sized> Ir<S> {
    #[inline]
    pub(crate) fn require_constant(&self, value: ValueId) -> Result<(), Invalid> {
        self.require_live(value)?;
        require(self.kind(value).is_constant(), "a constant is needed here")
    }

    fn marker(&mut self, kind: Kind, ty: TypeId) -> Result<ValueId, Invalid> {
        let valid = self.is_first_class(ty) && ty != TypeId::LABEL && ty != TypeId::METADATA;
        require(valid, "a constant cannot have this type")?;
        Ok(self.store.intern_value(&Shape::of(kind, ty), &[]))
    }

    /// `undef`
    pub fn undef(&mut self, ty: TypeId) -> Result<ValueId, Invalid> {
        self.marker(Kind::Undef, ty)
    }

    /// `poison`
    pub fn poison(&mut self, ty: TypeId) -> Result<ValueId, Invalid> {
        self.marker(Kind::Poison, ty)
    }

    /// The zero of any type: `0`, `0.0`, `null`, `none` or `zeroinitializer`.
    #[inline]
    pub fn null(&mut self, ty: TypeId) -> Result<ValueId, Invalid> {
        if self.integer_or_byte_bits(ty).is_some() {
            self.integer(ty, 0)
        } else if ty.float_format().is_some() {
            self.float(ty, 0)
        } else {
            self.marker(Kind::Null, ty)
        }
    }

    /// Whether it is the zero of its type.
    #[inline]
    pub fn is_null(&self, value: ValueId) -> bool {
        match self.kind(value) {
            Kind::Integer | Kind::WideInteger | Kind::Float | Kind::WideFloat => {
                self.store.payload(value) == 0
            }
            kind => kind == Kind::Null,
        }
    }

    /// For an array or a fixed vector that is held as data: its element, that one's bytes, and its
    /// length.
    pub(crate) fn data_form(&self, ty: TypeId) -> Option<(TypeId, usize, u64)> {
        let (element, len) = match self.ty(ty) {
            Type::Array { element, len } => (element, len),
            Type::Vector { element, len, scalable: false } => (element, len.into()),
            _ => return None,
        };
        let bits = element
            .float_format()
            .map(|format| format.bits())
            .or_else(|| self.integer_or_byte_bits(element))?;
        matches!(bits, 8 | 16 | 32 | 64).then_some((element, bits as usize / 8, len))
    }

    /// The length of an array of `i8` or of `b8`, whose constants are written as strings.
    pub(crate) fn string_length(&self, ty: TypeId) -> Option<u64> {
        let Type::Array { element, len } = self.ty(ty) else { return None };
        (self.integer_or_byte_bits(element) == Some(8)).then_some(len)
    }

    /// An array or a vector of 8- to 64-bit numbers, from their little-endian bytes.
    pub fn data(&mut self, ty: TypeId, bytes: &[u8]) -> Result<ValueId, Invalid> {
        let (_, width, len) = self
            .data_form(ty)
            .ok_or_else(|| Invalid::new("the type is no array or vector of plain numbers"))?;
        require(
            len.checked_mul(width as u64) == Some(bytes.len() as u64),
            "the data's length is not that of its type",
        )?;
        if bytes.iter().all(|&byte| byte == 0) {
            return self.null(ty);
        }
        self.make_room(bytes.len())?;
        let bytes = self.intern(bytes);
        Ok(self.store.intern_scalar(Kind::Data, ty, bytes.0.into()))
    }

    /// The numbers of a constant of the kind [`Kind::Data`].
    pub fn data_of(&self, value: ValueId) -> Option<Data<'_>> {
        if self.kind(value) != Kind::Data {
            return None;
        }
        let (element, width, _) = self.data_form(self.type_of(value))?;
        Some(Data { element, width, bytes: self.string(StrId(self.store.payload(value) as u32)) })
    }

    /// An array, a struct or a fixed vector. It may come back in a simpler form.
    #[inline]
    pub fn aggregate(&mut self, ty: TypeId, elements: &[ValueId]) -> Result<ValueId, Invalid> {
        self.make_room(1 + elements.len())?;
        let (len, element, fields) = match self.ty(ty) {
            Type::Array { element, len } => (len, element, &[][..]),
            Type::Vector { element, len, scalable: false } => (len.into(), element, &[][..]),
            Type::Struct(ty) if !ty.opaque => (ty.fields.len() as u64, TypeId::VOID, ty.fields),
            _ => return Err(Invalid::new("a constant of this type has no list of elements")),
        };
        require(len == elements.len() as u64, "the number of elements is not that of the type")?;
        let mut plain = true;
        for (at, &value) in elements.iter().enumerate() {
            self.require_live(value)?;
            let kind = self.kind(value);
            require(kind.is_constant(), "a constant is needed here")?;
            let expected = fields.get(at).copied().unwrap_or(element);
            require(
                self.type_of(value) == expected,
                "an element's type is not the one that the aggregate holds",
            )?;
            plain &= kind.is_plain();
        }
        Ok(self.checked_aggregate(ty, elements, plain))
    }

    /// The elements must fit the type. Only `plain` ones can have a simpler form.
    #[inline]
    fn checked_aggregate(&mut self, ty: TypeId, elements: &[ValueId], plain: bool) -> ValueId {
        let simpler = if plain { self.fold_aggregate(ty, elements) } else { None };
        simpler.unwrap_or_else(|| self.intern_aggregate(ty, elements))
    }

    #[inline]
    pub(super) fn intern_aggregate(&mut self, ty: TypeId, elements: &[ValueId]) -> ValueId {
        if elements.len() >= LARGE && self.large_aggregates.is_some() {
            return self.intern_large_aggregate(ty, elements);
        }
        self.store.intern_value(&Shape::of(Kind::Aggregate, ty), elements)
    }

    /// The simpler form of an aggregate, if it has one.
    pub(crate) fn fold_aggregate(&mut self, ty: TypeId, elements: &[ValueId]) -> Option<ValueId> {
        if elements.iter().all(|&element| self.is_null(element)) {
            return self.null(ty).ok();
        }
        let kind = self.kind(elements[0]);
        if !elements.iter().all(|&element| self.kind(element) == kind) {
            return None;
        }
        match kind {
            Kind::Undef | Kind::Poison => self.marker(kind, ty).ok(),
            Kind::Integer | Kind::Float => {
                let width = self.data_form(ty)?.1;
                self.with_scratch(|ir, words| {
                    words.resize((elements.len() * width).div_ceil(4), 0);
                    let bytes = &mut bytemuck::cast_slice_mut(words)[..elements.len() * width];
                    for (out, &element) in bytes.chunks_exact_mut(width).zip(elements) {
                        out.copy_from_slice(&ir.store.payload(element).to_le_bytes()[..width]);
                    }
                    ir.data(ty, bytes).ok()
                })
            }
            _ => None,
        }
    }

    /// A vector with one value in every lane. A scalable one is the `shufflevector` of an
    /// `insertelement`, as in LLVM's bitcode.
    pub fn splat(&mut self, ty: TypeId, value: ValueId) -> Result<ValueId, Invalid> {
        self.require_constant(value)?;
        let (element, Some((len, scalable))) = self.lanes(ty) else {
            return Err(Invalid::new("a splat needs a vector type"));
        };
        require(
            self.type_of(value) == element,
            "the splat's value is not of the vector's element type",
        )?;
        match self.kind(value) {
            _ if self.is_null(value) => self.null(ty),
            kind @ (Kind::Undef | Kind::Poison) => self.marker(kind, ty),
            _ if scalable => {
                let poison = self.poison(ty)?;
                let first = self.integer(TypeId::I64, 0)?;
                let inserted =
                    self.expression(&Shape::new(Opcode::InsertElement), &[poison, value, first])?;
                let mask = self.vector_type(TypeId::I32, len, true)?;
                let mask = self.null(mask)?;
                self.expression(&Shape::new(Opcode::ShuffleVector), &[inserted, poison, mask])
            }
            kind => {
                if len > limits::SPLAT_ELEMENTS {
                    return Err(Invalid::limit("the splat has more than 1048576 elements"));
                }
                self.expand(len as usize * OPERAND_BYTES)?;
                self.make_room(1 + len as usize)?;
                let elements = SmallVec::<[ValueId; 64]>::from_elem(value, len as usize);
                Ok(self.checked_aggregate(ty, &elements, kind.is_plain()))
            }
        }
    }

    /// A constant expression, checked and typed as the instruction of its opcode is. It is not
    /// folded.
    pub fn expression(&mut self, shape: &Shape, operands: &[ValueId]) -> Result<ValueId, Invalid> {
        require(
            shape.opcode.makes_constants(),
            "LLVM no longer has constant expressions with this opcode",
        )?;
        operands.iter().try_for_each(|&operand| self.require_constant(operand))?;
        let checked = self.checked_instruction(shape, &self.with_types(operands))?;
        let list = if shape.opcode == Opcode::GetElementPtr { shape.list } else { ListId::EMPTY };
        self.make_room(1 + operands.len())?;
        Ok(self.store.intern_value(&Shape { kind: Kind::Expression, list, ..checked }, operands))
    }

    /// `blockaddress(function, block)`. The block need not be in the function yet.
    pub fn block_address(&mut self, function: ValueId, block: ValueId) -> Result<ValueId, Invalid> {
        [function, block].into_iter().try_for_each(|value| self.require_live(value))?;
        let valid = self.kind(function) == Kind::Function && self.kind(block) == Kind::Block;
        require(valid, "a block address needs a function and a block")?;
        Ok(self.store.intern_value(
            &Shape::of(Kind::BlockAddress, self.type_of(function)),
            &[function, block],
        ))
    }

    /// `dso_local_equivalent global` or `no_cfi global`, by `kind`.
    pub(crate) fn global_wrapper(
        &mut self,
        kind: Kind,
        global: ValueId,
    ) -> Result<ValueId, Invalid> {
        debug_assert!(matches!(kind, Kind::DsoLocalEquivalent | Kind::NoCfi));
        require(self.kind(global).is_global(), "a global is needed here")?;
        let callable = kind == Kind::NoCfi || self.signature(self.shape(global).element).is_some();
        require(callable, "dso_local_equivalent needs a function, or an alias or ifunc of one")?;
        Ok(self.store.intern_value(&Shape::of(kind, self.type_of(global)), &[global]))
    }

    /// `ptrauth(pointer, key, discriminator, address discriminator, deactivation symbol)`
    pub(crate) fn ptr_auth(&mut self, operands: [ValueId; 5]) -> Result<ValueId, Invalid> {
        operands.into_iter().try_for_each(|operand| self.require_constant(operand))?;
        let [pointer, key, discriminator, address, symbol] = operands;
        let is_pointer = |value| self.address_space(self.type_of(value)).is_some();
        let is_integer = |value, ty| self.kind(value) == Kind::Integer && self.type_of(value) == ty;
        require(is_pointer(pointer), "ptrauth signs a pointer")?;
        require(is_integer(key, TypeId::I32), "a ptrauth key must be an i32 constant")?;
        require(
            is_integer(discriminator, TypeId::I64),
            "a ptrauth discriminator must be an i64 constant",
        )?;
        require(is_pointer(address), "a ptrauth address discriminator must be a pointer")?;
        require(is_pointer(symbol), "a ptrauth deactivation symbol must be a pointer")?;
        Ok(self.store.intern_value(&Shape::of(Kind::PtrAuth, self.type_of(pointer)), &operands))
    }

    /// Inline assembly with this signature.
    pub(crate) fn inline_asm(
        &mut self,
        signature: TypeId,
        flags: Flags,
        text: StrId,
        constraints: StrId,
    ) -> Result<ValueId, Invalid> {
        require(self.signature(signature).is_some(), "inline assembly needs a function type")?;
        let list = self.intern_list(&[text.0, constraints.0]);
        let shape =
            Shape { flags, element: signature, list, ..Shape::of(Kind::InlineAsm, TypeId::PTR) };
        Ok(self.store.intern_value(&shape, &[]))
    }
}
