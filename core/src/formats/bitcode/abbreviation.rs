//! Abbreviations: record formats that a stream defines for itself.
//!
//! A definition is checked once and split into a run of scalars and an optional tail, so that
//! reading a record needs no further checks and an array is one loop of a single encoding.

use super::bits::Bits;
use super::fields::Record;
use crate::support::{Error, limits};

#[derive(Clone, Copy)]
pub(super) enum Scalar {
    Literal(u64),
    Fixed(u32),
    Vbr6,
    Vbr(u32),
    Char6,
}

#[derive(Clone, Copy)]
enum Tail {
    None,
    Array(Scalar),
    Blob,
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
            Self::Fixed(width) => bits.fixed(width),
            Self::Vbr6 => bits.vbr6(),
            Self::Vbr(width) => bits.vbr(width),
            Self::Char6 => char6(bits.fixed(6)),
        }
    }

    /// Reads a length and that many values, which must fit before the bit `end`.
    #[inline(always)]
    pub(super) fn read_array(self, bits: &mut Bits, end: u64, into: &mut Record) -> Option<()> {
        let length = bits.vbr6();
        let least_bits = match self {
            Self::Literal(_) => 1,
            Self::Fixed(width) | Self::Vbr(width) => width,
            Self::Vbr6 | Self::Char6 => 6,
        };
        if length.checked_mul(least_bits.into())? > end.checked_sub(bits.position())? {
            return None;
        }
        let values = into.grow(length as usize);
        match self {
            Self::Vbr6 => bits.fill_vbr6(values),
            Self::Fixed(width) => bits.fill_fixed(width, values, |value| value),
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
                (1, width @ 1..=32) => Scalar::Fixed(width as u32),
                (2, 6) => Scalar::Vbr6,
                (2, width @ 2..=32) => Scalar::Vbr(width as u32),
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
    pub(super) fn define(bits: &mut Bits, pool: &mut Vec<Scalar>) -> Result<Self, Error> {
        let malformed = || Error::new("an abbreviation is malformed");
        let mut left = bits.vbr(5);
        if left > limits::ABBREVIATION_FIELDS {
            return Err(malformed());
        }
        let start = pool.len();
        let mut tail = Tail::None;
        while left > 0 {
            left -= 1;
            match (Operand::read(bits), left) {
                (Some(Operand::Scalar(scalar)), _) => pool.push(scalar),
                (Some(Operand::Blob), 0) => tail = Tail::Blob,
                (Some(Operand::Array), 1) => match Operand::read(bits) {
                    // Elements that take no bits would let a few bytes ask for any amount of work.
                    Some(Operand::Scalar(element)) if !matches!(element, Scalar::Literal(_)) => {
                        tail = Tail::Array(element);
                        left = 0;
                    }
                    _ => return Err(malformed()),
                },
                _ => return Err(malformed()),
            }
        }
        if pool.len() == start {
            return Err(malformed());
        }
        Ok(Self { start, end: pool.len(), tail })
    }

    /// Reads one record and gives its code, or nothing if it runs past the bit `end`.
    #[inline(always)]
    pub(super) fn read<'a>(
        &self,
        pool: &[Scalar],
        bits: &mut Bits<'a>,
        end: u64,
        fields: &mut Record,
        blob: &mut &'a [u8],
    ) -> Option<u64> {
        let (code, scalars) = pool[self.start..self.end].split_first()?;
        let code = if let Scalar::Literal(code) = *code { code } else { code.read(bits) };
        for (field, scalar) in fields.grow(scalars.len()).iter_mut().zip(scalars) {
            *field = scalar.read(bits);
        }
        match self.tail {
            Tail::None => {}
            Tail::Array(element) => element.read_array(bits, end, fields)?,
            Tail::Blob => {
                let length = bits.vbr6();
                *blob = bits.blob(length)?;
            }
        }
        Some(code)
    }
}
