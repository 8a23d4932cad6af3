//! Integer and floating-point constants of any width. A constant of a byte type is held as an
//! integer is, and only its type tells it from one.

use super::Ir;
use crate::storage::Storage;
use crate::support::Invalid;
use crate::vocabulary::{Kind, ListId, TypeId, ValueId};

#[inline]
fn low_bits(value: u64, bits: u32) -> u64 {
    value & (u64::MAX >> (64 - bits.min(64)))
}

impl<S: Storage + ?Sized> Ir<S> {
    /// An integer: `value` cut to the type's bits, or zero-extended to them.
    #[inline]
    pub fn integer(&mut self, ty: TypeId, value: u64) -> Result<ValueId, Invalid> {
        match self.integer_or_byte_bits(ty) {
            Some(bits @ ..=64) => {
                Ok(self.store.intern_scalar(Kind::Integer, ty, low_bits(value, bits)))
            }
            _ => self.wide_integer(ty, &[value], false),
        }
    }

    /// An integer from 64-bit limbs, the lowest first, cut to the type's bits or extended to them:
    /// with ones if it is `negative`.
    #[inline(never)]
    pub fn wide_integer(
        &mut self,
        ty: TypeId,
        limbs: &[u64],
        negative: bool,
    ) -> Result<ValueId, Invalid> {
        let bits = self
            .integer_or_byte_bits(ty)
            .ok_or_else(|| Invalid::new("an integer constant needs an integer or byte type"))?;
        let limb =
            |at: usize| limbs.get(at).copied().unwrap_or(if negative { u64::MAX } else { 0 });
        if bits <= 64 {
            return self.integer(ty, limb(0));
        }
        self.wide_number(Kind::WideInteger, ty, bits, limb)
    }

    /// A floating-point number by its bits. Those of `ppc_fp128` have the larger double in the low
    /// half.
    pub fn float(&mut self, ty: TypeId, value: u128) -> Result<ValueId, Invalid> {
        let format = ty.float_format();
        match format
            .ok_or_else(|| Invalid::new("a floating-point constant needs a floating-point type"))?
            .bits()
        {
            bits @ ..=64 => {
                Ok(self.store.intern_scalar(Kind::Float, ty, low_bits(value as u64, bits)))
            }
            bits => self.wide_number(Kind::WideFloat, ty, bits, |at| (value >> (64 * at)) as u64),
        }
    }

    pub(super) fn wide_number(
        &mut self,
        kind: Kind,
        ty: TypeId,
        bits: u32,
        limb: impl Fn(usize) -> u64,
    ) -> Result<ValueId, Invalid> {
        self.expand(bits as usize / 8)?;
        self.make_room(bits as usize / 32)?;
        let list = self.with_scratch(|ir, words| {
            let word =
                |at: u32| low_bits(limb(at as usize / 2) >> (at % 2 * 32), bits - at * 32) as u32;
            words.extend((0..bits.div_ceil(32)).map(word));
            words.truncate(words.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1));
            ir.intern_list(words)
        });
        Ok(self.store.intern_scalar(kind, ty, list.0.into()))
    }

    /// The zero-extended value of an integer constant of at most 64 bits.
    #[inline]
    pub fn integer_value(&self, value: ValueId) -> Option<u64> {
        (self.kind(value) == Kind::Integer).then(|| self.store.payload(value))
    }

    /// The sign-extended value of an integer constant of at most 64 bits.
    #[inline]
    pub fn signed_value(&self, value: ValueId) -> Option<i64> {
        let number = self.integer_value(value)?;
        let spare = 64 - self.integer_bits(self.type_of(value))?;
        Some((number << spare) as i64 >> spare)
    }

    /// The words of a wide number, the lowest first, without the zeros at the top.
    pub fn wide_words(&self, value: ValueId) -> Option<&[u32]> {
        let wide = matches!(self.kind(value), Kind::WideInteger | Kind::WideFloat);
        wide.then(|| self.list(ListId(self.store.payload(value) as u32)))
    }

    /// The bits of a floating-point constant.
    pub fn float_bits(&self, value: ValueId) -> Option<u128> {
        match self.kind(value) {
            Kind::Float => Some(self.store.payload(value).into()),
            Kind::WideFloat => Some(
                self.wide_words(value)?
                    .iter()
                    .rfold(0, |bits, &word| bits << 32 | u128::from(word)),
            ),
            _ => None,
        }
    }
}
