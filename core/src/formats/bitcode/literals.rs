//! Constants that have no operands.

use super::fields::{Fields, signed, text};
use super::{Reader, flags};
use crate::support::Error;
use crate::vocabulary::schema::float::FloatFormat;
use crate::vocabulary::{TypeId, ValueId};

const NULL: u64 = 2;
const UNDEF: u64 = 3;
const INTEGER: u64 = 4;
const WIDE_INTEGER: u64 = 5;
const FLOAT: u64 = 6;
const STRING: u64 = 8;
const C_STRING: u64 = 9;
const DATA: u64 = 22;
const POISON: u64 = 26;
const INLINE_ASSEMBLY: u64 = 30;
const BYTE: u64 = 35;
const WIDE_BYTE: u64 = 36;

impl Reader<'_> {
    /// Nothing, if the record is of some other kind.
    #[inline]
    pub(super) fn literal(
        &mut self,
        code: u64,
        ty: TypeId,
        mut fields: Fields,
    ) -> Result<Option<ValueId>, Error> {
        let ir = &mut *self.ir;
        Ok(Some(match code {
            NULL => ir.null(ty)?,
            UNDEF => ir.undef(ty)?,
            POISON => ir.poison(ty)?,
            INTEGER | WIDE_INTEGER | BYTE | WIDE_BYTE => {
                let is_narrow = matches!(code, INTEGER | BYTE);
                match (ir.lanes(ty), signed(fields.0.first().copied().unwrap_or(0))) {
                    ((_, None), value) if is_narrow && value >= 0 => {
                        ir.integer(ty, value as u64)?
                    }
                    ((scalar, _), value) => {
                        let limbs = fields.0.iter().map(|&limb| signed(limb) as u64);
                        let limbs: smallvec::SmallVec<[u64; 4]> = limbs.collect();
                        let number = ir.wide_integer(scalar, &limbs, is_narrow && value < 0)?;
                        if scalar == ty { number } else { ir.splat(ty, number)? }
                    }
                }
            }
            FLOAT => {
                let scalar = ir.lanes(ty).0;
                let first = u128::from(fields.next()?);
                let second = u128::from(fields.or_zero());
                let bits = match scalar.float_format() {
                    Some(FloatFormat::X86Fp80) => first << 16 | second & 0xffff,
                    _ => second << 64 | first,
                };
                let number = ir.float(scalar, bits)?;
                if scalar == ty { number } else { ir.splat(ty, number)? }
            }
            STRING | C_STRING => {
                text(fields.0, &mut self.text);
                self.text.extend((code == C_STRING).then_some(0));
                ir.data(ty, &self.text)?
            }
            DATA => {
                let width = ir.data_form(ty).map_or(0, |(_, width, _)| width);
                self.text.clear();
                for number in fields.0 {
                    self.text.extend_from_slice(&number.to_le_bytes()[..width]);
                }
                ir.data(ty, &self.text)?
            }
            INLINE_ASSEMBLY => {
                let signature = self.ty(&mut fields)?;
                let flags = flags::decode(fields.next()?, flags::ASSEMBLY);
                let code = self.string(fields.counted()?);
                let constraints = self.string(fields.counted()?);
                if ty != TypeId::PTR {
                    return Err(Error::new("inline assembly must be a plain pointer"));
                }
                self.ir.inline_asm(signature, flags, code, constraints)?
            }
            _ => return Ok(None),
        }))
    }
}
