//! Abbreviations: record formats that a stream defines for itself.
//!
//! A definition is checked once and split into a run of scalars and an optional tail, so that
//! reading a record needs no further checks and an array is one loop of a single encoding.
//! One of any other shape is a fault only when a record uses it, as in LLVM.

use smallvec::SmallVec;

use super::bits::Bits;
use super::fields::{Record, overrun};
use crate::support::{Error, limits};

#[derive(Clone, Copy)]
pub(super) enum Scalar {
    Literal(u64),
    Fixed { width: u8, mask: u32 },
    Vbr6,
    Vbr7,
    Vbr8,
    Vbr(u8),
    Char6,
}

#[derive(Clone, Copy)]
enum Tail {
    None,
    Vbr6Array,
    Array(Scalar),
    Blob,
    /// No record can be read with it.
    Misshapen,
    TooLong,
}

/// The scalars lie in a pool that all abbreviations share. The first is the record's code.
#[derive(Clone, Copy)]
pub(super) struct Abbreviation {
    start: usize,
    end: usize,
    tail: Tail,
}

enum Operand {
    Scalar(Scalar),
    Array,
    Blob,
    /// Chunks of one bit, which leave no room for a value.
    EmptyChunks,
}

#[inline(always)]
fn char6(code: u64) -> u64 {
    const ALPHABET: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
    ALPHABET[code as usize % 64].into()
}

impl Scalar {
    #[inline(always)]
    fn read(self, bits: &mut Bits) -> u64 {
        match self {
            Self::Literal(value) => value,
            Self::Fixed { width, mask } => bits.masked(width, mask),
            Self::Vbr6 => bits.vbr6(),
            Self::Vbr7 => bits.usual_vbr::<7>(),
            Self::Vbr8 => bits.usual_vbr::<8>(),
            Self::Vbr(width) => bits.vbr(width.into()),
            Self::Char6 => char6(bits.fixed(6)),
        }
    }

    /// Reads a length and that many values, which must fit before the bit `end`.
    #[inline(always)]
    pub(super) fn read_array(self, bits: &mut Bits, end: u64, into: &mut Record) -> Option<()> {
        let length = bits.short_vbr6();
        let least_bits = match self {
            Self::Literal(_) => 1,
            Self::Fixed { width, .. } | Self::Vbr(width) => width,
            Self::Vbr6 | Self::Char6 => 6,
            Self::Vbr7 => 7,
            Self::Vbr8 => 8,
        };
        if length.checked_mul(least_bits.into())? > end.checked_sub(bits.position())? {
            return None;
        }
        let length = length as usize;
        if let Self::Vbr6 = self {
            bits.fill_vbr6(length, into.grow_with_spare(length));
            return Some(());
        }
        let values = into.grow(length);
        match self {
            Self::Fixed { width, .. } => bits.fill_fixed(width.into(), values, |value| value),
            Self::Char6 => bits.fill_fixed(6, values, char6),
            other => values.iter_mut().for_each(|value| *value = other.read(bits)),
        }
        Some(())
    }
}

impl Operand {
    fn read(bits: &mut Bits) -> Option<Self> {
        if bits.fixed(1) == 1 {
            return Some(Self::Scalar(Scalar::Literal(bits.vbr(8))));
        }
        let scalar = match bits.fixed(3) {
            encoding @ (1 | 2) => match (encoding, bits.vbr(5)) {
                (_, 0) => Scalar::Literal(0),
                (1, width @ 1..=32) => {
                    Scalar::Fixed { width: width as u8, mask: u32::MAX >> (32 - width) }
                }
                (2, 1) => return Some(Self::EmptyChunks),
                (2, 6) => Scalar::Vbr6,
                (2, 7) => Scalar::Vbr7,
                (2, 8) => Scalar::Vbr8,
                (2, width @ 2..=32) => Scalar::Vbr(width as u8),
                _ => return None,
            },
            3 => return Some(Self::Array),
            4 => Scalar::Char6,
            5 => return Some(Self::Blob),
            _ => return None,
        };
        Some(Self::Scalar(scalar))
    }
}

impl Abbreviation {
    /// Reads a definition, which must end before the bit `end`.
    pub(super) fn define(bits: &mut Bits, end: u64, pool: &mut Vec<Scalar>) -> Result<Self, Error> {
        let count = bits.vbr(5);
        let mut operands = SmallVec::<[Operand; 32]>::new();
        for index in 0..count {
            let operand = Operand::read(bits).filter(|_| bits.position() <= end);
            let operand = operand.ok_or_else(malformed)?;
            if index < limits::ABBREVIATION_FIELDS {
                operands.push(operand);
            }
        }
        let start = pool.len();
        pool.extend(operands.iter().map_while(|operand| match *operand {
            Operand::Scalar(scalar) => Some(scalar),
            _ => None,
        }));
        let tail = match operands[pool.len() - start..] {
            _ if count > limits::ABBREVIATION_FIELDS => Tail::TooLong,
            _ if pool.len() == start => Tail::Misshapen,
            [] => Tail::None,
            [Operand::Blob] => Tail::Blob,
            // Elements that take no bits would let a few bytes ask for any amount of work.
            [Operand::Array, Operand::Scalar(Scalar::Literal(_))] => Tail::Misshapen,
            [Operand::Array, Operand::Scalar(Scalar::Vbr6)] => Tail::Vbr6Array,
            [Operand::Array, Operand::Scalar(element)] => Tail::Array(element),
            _ => Tail::Misshapen,
        };
        Ok(Self { start, end: pool.len(), tail })
    }

    /// Reads one record and gives its code. Where there is no place for a blob, its bytes become
    /// fields.
    #[inline(always)]
    pub(super) fn read<'a>(
        &self,
        pool: &[Scalar],
        bits: &mut Bits<'a>,
        end: u64,
        fields: &mut Record,
        blob: &mut Option<&'a [u8]>,
    ) -> Option<u64> {
        let (code, scalars) = pool.get(self.start..self.end)?.split_first()?;
        let code = match *code {
            Scalar::Literal(code) => code,
            other => bits.lend(|bits| read_code(other, bits)),
        };
        for (field, scalar) in fields.grow(scalars.len()).iter_mut().zip(scalars) {
            *field = scalar.read(bits);
        }
        if let Tail::None = self.tail {
            return Some(code);
        }
        match self.tail {
            Tail::Vbr6Array => Scalar::Vbr6.read_array(bits, end, fields)?,
            _ => bits.lend(|bits| self.read_rarer_tail(bits, end, fields, blob))?,
        }
        Some(code)
    }

    #[inline(never)]
    fn read_rarer_tail<'a>(
        &self,
        bits: &mut Bits<'a>,
        end: u64,
        fields: &mut Record,
        blob: &mut Option<&'a [u8]>,
    ) -> Option<()> {
        match self.tail {
            Tail::Array(element) => bits.lend(|bits| element.read_array(bits, end, fields)),
            Tail::Blob => {
                let length = bits.vbr6();
                let bytes = bits.blob(length)?;
                match blob {
                    Some(blob) => *blob = bytes,
                    None => fields.append_bytes(bytes),
                }
                Some(())
            }
            _ => None,
        }
    }

    /// Why [`Self::read`] gave nothing.
    #[cold]
    pub(super) fn failure(&self) -> Error {
        match self.tail {
            Tail::Misshapen => malformed(),
            Tail::TooLong => Error::limit(format!(
                "an abbreviation has more than {} fields",
                limits::ABBREVIATION_FIELDS
            )),
            _ => overrun(),
        }
    }
}

#[inline(never)]
fn read_code(scalar: Scalar, bits: &mut Bits) -> u64 {
    scalar.read(bits)
}

#[cold]
fn malformed() -> Error {
    Error::new("an abbreviation is malformed")
}
