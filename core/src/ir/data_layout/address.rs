//! A `getelementptr` as plain arithmetic.

use smallvec::SmallVec;

use super::DataLayout;
use crate::ir::views::Gep;
use crate::ir::{Ir, Type};
use crate::vocabulary::{Kind, ValueId};

/// What a `getelementptr` adds to its base: `offset + Σ index × stride`, in the index width.
#[derive(Clone, Debug)]
pub(crate) struct Address {
    /// The sum of the constant steps, cut to the index width and sign-extended.
    pub(crate) offset: i64,
    /// In the order in which they are written.
    pub(crate) terms: SmallVec<[Term; 2]>,
    /// Whether the constant steps all go one way, and none overflows or is a step of no bytes.
    /// `inbounds` and its kin speak of every partial sum, so they tell such steps apart from
    /// others.
    pub(crate) steady: bool,
}

/// An index that is not one number in all lanes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Term {
    pub(crate) index: ValueId,
    pub(crate) stride: u64,
    /// The sum of the constant steps before it.
    pub(crate) after: i64,
}

impl Address {
    /// The offset, if no index is left to run time.
    pub(crate) fn constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.offset)
    }

    fn step(&mut self, index: i64, stride: u64, index_bits: u32) {
        let wrap = |number: i128| (number as i64) << (64 - index_bits) >> (64 - index_bits);
        let step = i128::from(index) * i128::from(stride);
        let sum = i128::from(self.offset) + step;
        let turns = step.signum() * i128::from(self.offset.signum()) < 0;
        self.offset = wrap(sum);
        self.steady &= i128::from(self.offset) == sum && !turns && (stride != 0 || index == 0);
    }
}

impl DataLayout {
    /// None if a size on the way is not certain, or if indices are wider than 64 bits.
    pub(crate) fn address(&self, ir: &Ir, gep: &Gep) -> Option<Address> {
        let index_bits = self.pointers(ir.address_space(ir.lanes(gep.shape.ty).0)?).index_bits;
        if index_bits > 64 {
            return None;
        }
        let mut address = Address { offset: 0, terms: SmallVec::new(), steady: true };
        let mut within = None;
        for index in gep.indices(ir) {
            let number = uniform_index(ir, index);
            let (element, stride) = match within {
                None => (gep.shape.element, self.size(ir, gep.shape.element)?),
                Some(ty) if matches!(ir.ty(ty), Type::Struct(_)) => {
                    let (field, offset) = self.element(ir, ty, number?.try_into().ok()?)?;
                    address.step((offset != 0).into(), offset, index_bits);
                    // LLVM counts any field but the first as a step, even at offset 0.
                    address.steady &= offset != 0 || number == Some(0);
                    within = Some(field);
                    continue;
                }
                Some(ty) => self.stride(ir, ty)?,
            };
            match number {
                Some(number) => address.step(number, stride, index_bits),
                None => address.terms.push(Term { index, stride, after: address.offset }),
            }
            within = Some(element);
        }
        Some(address)
    }
}

/// The signed value of an index that is the same known number in every lane, if it fits 64 bits.
fn uniform_index(ir: &Ir, index: ValueId) -> Option<i64> {
    match ir.kind(index) {
        Kind::Integer => ir.signed_value(index),
        Kind::Null => Some(0),
        Kind::WideInteger => {
            let words = ir.wide_words(index)?;
            let bits = ir.integer_bits(ir.type_of(index))?;
            let spare = 128u32.checked_sub(bits)?;
            let number = words.iter().rfold(0, |number, &word| number << 32 | i128::from(word));
            (number << spare >> spare).try_into().ok()
        }
        Kind::Data => {
            let data = ir.data_of(index)?;
            let first = data.numbers().next()?;
            let spare = 64 - 8 * data.width;
            data.numbers().all(|lane| lane == first).then_some((first << spare) as i64 >> spare)
        }
        Kind::Aggregate => {
            let first = ir.operands(index).next()?;
            let uniform = ir.operands(index).all(|lane| lane == first);
            if uniform { uniform_index(ir, first) } else { None }
        }
        _ => None,
    }
}
