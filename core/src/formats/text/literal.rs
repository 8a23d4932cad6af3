//! Integer literals.

use num_bigint::{BigInt, BigUint, Sign};

use super::Result;
use super::classes::{Chunk, extends_word};
use super::scanner::Scanner;
use crate::support::limits;

/// The value of an integer literal.
pub(super) enum Integer {
    Small(i128),
    Big(BigInt),
}

impl Integer {
    /// The value, if `T` can hold it.
    pub(super) fn to<T: TryFrom<i128>>(&self) -> Option<T> {
        match self {
            Self::Small(value) => T::try_from(*value).ok(),
            Self::Big(_) => None,
        }
    }

    pub(super) fn is_negative(&self) -> bool {
        match self {
            Self::Small(value) => *value < 0,
            Self::Big(value) => value.sign() == Sign::Minus,
        }
    }

    pub(super) fn decimal(&self) -> String {
        match self {
            Self::Small(value) => value.to_string(),
            Self::Big(value) => value.to_string(),
        }
    }

    /// Whether `bits` bits can hold the value, as a signed number if it is negative.
    pub(super) fn fits(&self, bits: u32) -> bool {
        let needed = match self {
            Self::Small(value) if *value < 0 => u64::from(129 - value.leading_ones()),
            Self::Small(value) => u64::from(128 - value.leading_zeros()),
            Self::Big(value) if self.is_negative() => (value + 1_u8).bits() + 1,
            Self::Big(value) => value.bits(),
        };
        needed <= u64::from(bits)
    }

    /// Fills `words` with the low `bits` bits of the two's complement, least significant first.
    pub(super) fn limbs(&self, bits: u32, words: &mut Vec<u64>) {
        words.clear();
        let end = bits.div_ceil(64) as usize;
        let fill = if self.is_negative() { u64::MAX } else { 0 };
        match self {
            Self::Small(value) => words.extend([*value as u64, (*value >> 64) as u64]),
            Self::Big(value) if self.is_negative() => {
                words.extend((value + 1_u8).iter_u64_digits().map(|word| !word))
            }
            Self::Big(value) => words.extend(value.iter_u64_digits()),
        }
        words.resize(end, fill);
        words[end - 1] &= u64::MAX >> (bits.wrapping_neg() % 64);
    }
}

impl Scanner<'_> {
    /// Moves over up to seven digits that make a whole token, as nearly all numbers are.
    #[inline(always)]
    pub(super) fn eat_short_number(&mut self) -> Option<u32> {
        let (value, count) = Chunk::at(self.source, self.position).digits();
        (count > 0 && count < 8 && !extends_word(self.peek_at(count))).then(|| {
            self.advance(count);
            value
        })
    }

    pub(super) fn at_integer(&self) -> bool {
        matches!(
            self.rest(),
            [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] | [b's' | b'u', b'0', b'x', ..]
        )
    }

    /// Whether an integer or a floating-point literal is at the cursor.
    pub(super) fn at_number(&self) -> bool {
        self.at_integer() || matches!(self.rest(), [b'+' | b'-', ..] | [b'f', b'0', b'x', ..])
    }

    #[inline(always)]
    pub(super) fn unsigned(&mut self, max: u64) -> Result<u64> {
        let start = self.position;
        match self.eat_short_number() {
            Some(value) if u64::from(value) <= max => Ok(value.into()),
            _ => {
                self.position = start;
                self.integer_in(0, max.into()).map(|value| value as u64)
            }
        }
    }

    #[inline(always)]
    pub(super) fn unsigned32(&mut self) -> Result<u32> {
        self.unsigned(u32::MAX.into()).map(|value| value as u32)
    }

    /// `(12)`
    #[inline]
    pub(super) fn parenthesized(&mut self, max: u64) -> Result<u64> {
        self.expect(b'(')?;
        let value = self.unsigned(max)?;
        self.expect(b')').map(|()| value)
    }

    pub(super) fn integer_in(&mut self, min: i128, max: i128) -> Result<i128> {
        let start = *self;
        let value = self.integer()?.to().filter(|value| (min..=max).contains(value));
        value.ok_or_else(|| start.error(format!("this number must lie between {min} and {max}")))
    }

    /// A decimal number of any size, or a hexadecimal one after `u0x` or `s0x`.
    pub(super) fn integer(&mut self) -> Result<Integer> {
        let (prefix, radix) = match self.rest() {
            [b's' | b'u', b'0', b'x', ..] => (3, 16),
            [b'-', ..] => (1, 10),
            _ => (0, 10),
        };
        let rest = &self.rest()[prefix..];
        let digits =
            &rest[..rest.iter().take_while(|&&byte| char::from(byte).is_digit(radix)).count()];
        let is_float = rest.get(digits.len()) == Some(&b'.') || self.starts_with("0x");
        if digits.is_empty() || is_float {
            return Err(self.expected("an integer"));
        }
        if digits.len() > limits::INTEGER_BITS as usize / 3 {
            return Err(
                self.error(format!("this number has more than {} bits", limits::INTEGER_BITS))
            );
        }
        let sign = self.peek();
        self.advance(prefix + digits.len());
        if radix == 10 && digits.len() <= 38 {
            let magnitude =
                digits.iter().fold(0, |value, digit| value * 10 + i128::from(digit - b'0'));
            return Ok(Integer::Small(if sign == b'-' { -magnitude } else { magnitude }));
        }
        let magnitude = BigInt::from(big_number(digits, radix));
        let value = match sign {
            b'-' => -magnitude,
            // The highest bit that is set is the sign bit, so `s0x0F` is -1.
            b's' if magnitude.bits() > 0 => &magnitude - (BigInt::from(1) << magnitude.bits()),
            _ => magnitude,
        };
        Ok(i128::try_from(&value).map_or(Integer::Big(value), Integer::Small))
    }
}

/// Halves a long decimal number, because converting digit by digit takes quadratic time.
fn big_number(digits: &[u8], radix: u32) -> BigUint {
    if radix == 16 || digits.len() < 2000 {
        return BigUint::parse_bytes(digits, radix).unwrap_or_default();
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    big_number(high, radix) * BigUint::from(radix).pow(low.len() as u32) + big_number(low, radix)
}
