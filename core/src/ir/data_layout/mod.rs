//! Sizes, alignments and field offsets, from a module's data layout string.
//!
//! Every answer is None where it is not certain: for a type that has no size, scales with the
//! hardware or belongs to a target, and where LLVM's own tools would not all agree.

mod address;
mod target;

use std::cell::RefCell;

use smallvec::SmallVec;

pub(crate) use address::Address;
use target::{AlignRange, Pointers, Target};

use crate::ir::{Ir, Struct, Type};
use crate::support::hash::Map;
use crate::vocabulary::{ModuleId, TypeId};

/// The layout of one module's types, each worked out when it is first asked for.
pub(crate) struct DataLayout {
    target: Target,
    known: RefCell<Known>,
}

#[derive(Default)]
struct Known {
    types: Map<TypeId, Option<TypeLayout>>,
    /// The offsets of the fields of all structs.
    offsets: Vec<u64>,
}

#[derive(Clone, Copy)]
struct TypeLayout {
    /// Bits that hold data.
    bits: u64,
    /// Bytes from one element of an array to the next.
    size: u64,
    align: AlignRange,
    /// Where a struct's fields begin in `Known::offsets`.
    first_offset: usize,
}

impl TypeLayout {
    fn new(bits: u64, align: AlignRange) -> Option<Self> {
        Some(Self { bits, size: align.round(bits.div_ceil(8))?, align, first_offset: 0 })
    }
}

impl DataLayout {
    /// None if the module's string is not understood, or if it has none and names a target that
    /// the defaults do not describe.
    pub(crate) fn of(ir: &Ir, module: ModuleId) -> Option<Self> {
        let module = ir.module(module);
        let (text, triple) = (ir.string(module.data_layout), ir.string(module.triple));
        let ordinary =
            |prefix: &&str| triple.starts_with(prefix.as_bytes()) && !triple.ends_with(b"32");
        let described = !text.is_empty()
            || triple.is_empty()
            || ["x86_64-", "aarch64-", "arm64-"].iter().any(ordinary);
        described.then_some(Self { target: Target::parse(text)?, known: RefCell::default() })
    }

    /// The width of the pointers of an address space, and of their indices.
    pub(crate) fn pointers(&self, space: u32) -> Pointers {
        self.target.pointers(space)
    }

    /// Bytes from one element of an array to the next, and so what an `alloca` reserves.
    pub(crate) fn size(&self, ir: &Ir, ty: TypeId) -> Option<u64> {
        Some(self.layout(ir, ty)?.size)
    }

    /// Bytes that a store may write.
    pub(crate) fn store_size(&self, ir: &Ir, ty: TypeId) -> Option<u64> {
        Some(self.layout(ir, ty)?.bits.div_ceil(8))
    }

    /// The type and the offset of one element of a struct, an array or a vector.
    pub(crate) fn element(&self, ir: &Ir, ty: TypeId, index: u64) -> Option<(TypeId, u64)> {
        let element = ir.element_type(ty, index)?;
        let offset = match ir.ty(ty) {
            Type::Struct(_) => {
                let first = self.layout(ir, ty)?.first_offset;
                self.known.borrow().offsets[first + index as usize]
            }
            _ => self.stride(ir, ty)?.1.checked_mul(index)?,
        };
        Some((element, offset))
    }

    /// The index of the element of a struct, an array or a vector that begins last at or before
    /// this byte. The byte may lie in the padding after it.
    pub(crate) fn element_at(&self, ir: &Ir, ty: TypeId, offset: u64) -> Option<u64> {
        let layout = self.layout(ir, ty).filter(|layout| offset < layout.size)?;
        let Type::Struct(Struct { fields, .. }) = ir.ty(ty) else {
            return offset.checked_div(self.stride(ir, ty)?.1);
        };
        let offsets = &self.known.borrow().offsets[layout.first_offset..][..fields.len()];
        (offsets.partition_point(|&start| start <= offset) as u64).checked_sub(1)
    }

    /// The element of an array or a vector, and the bytes from one to the next.
    fn stride(&self, ir: &Ir, ty: TypeId) -> Option<(TypeId, u64)> {
        match ir.ty(ty) {
            Type::Array { element, .. } => Some((element, self.size(ir, element)?)),
            Type::Vector { element, .. } => {
                // A vector has no padding between its elements, unlike an array.
                let layout = self.layout(ir, element)?;
                (layout.bits == layout.size * 8).then_some((element, layout.size))
            }
            _ => None,
        }
    }

    #[inline]
    fn layout(&self, ir: &Ir, ty: TypeId) -> Option<TypeLayout> {
        let known = &mut *self.known.borrow_mut();
        if !known.types.contains_key(&ty) {
            self.learn(ir, ty, known);
        }
        known.types[&ty]
    }

    /// Lays out a type after its parts, without recursion.
    #[inline(never)]
    fn learn(&self, ir: &Ir, ty: TypeId, known: &mut Known) {
        let mut stack = SmallVec::<[TypeId; 16]>::from_slice(&[ty]);
        while let Some(&ty) = stack.last() {
            let waiting = stack.len();
            if !known.types.contains_key(&ty) {
                stack.extend(
                    ir.parts(ty).iter().copied().filter(|part| !known.types.contains_key(part)),
                );
                if stack.len() > waiting {
                    continue;
                }
                let layout = self.lay_out(ir, ty, known);
                known.types.insert(ty, layout);
            }
            stack.pop();
        }
    }

    fn lay_out(&self, ir: &Ir, ty: TypeId, known: &mut Known) -> Option<TypeLayout> {
        let exact = |bits, align| TypeLayout::new(bits, AlignRange::exactly(align));
        match ir.ty(ty) {
            Type::Integer(bits) | Type::Byte(bits) => {
                TypeLayout::new(bits.into(), self.target.integer_align(bits.into()))
            }
            Type::Float(format) => {
                exact(format.bits().into(), self.target.float_align(format.bits().into()))
            }
            Type::Pointer(space) => {
                exact(self.pointers(space).bits.into(), self.pointers(space).align)
            }
            Type::Vector { element, len, scalable: false } => {
                let bits = known.types[&element]?.bits.checked_mul(len.into())?;
                exact(bits, self.target.vector_align(bits))
            }
            Type::Array { element, len } => {
                let element = known.types[&element]?;
                TypeLayout::new(element.size.checked_mul(len)?.checked_mul(8)?, element.align)
            }
            Type::Struct(ty) if !ty.opaque => self.lay_out_struct(ty, known),
            _ => None,
        }
    }

    fn lay_out_struct(&self, ty: Struct<'_>, known: &mut Known) -> Option<TypeLayout> {
        let first_offset = known.offsets.len();
        let mut end = 0;
        let mut align = AlignRange::exactly(1);
        for field in ty.fields {
            let field = known.types[field]?;
            if !ty.packed {
                end = field.align.round(end)?;
                align = align.max(field.align);
            }
            known.offsets.push(end);
            end = end.checked_add(field.size)?;
        }
        let bits = align.round(end)?.checked_mul(8)?;
        if !ty.packed {
            align = align.max(AlignRange::exactly(self.target.aggregate_align));
        }
        Some(TypeLayout { first_offset, ..TypeLayout::new(bits, align)? })
    }
}
