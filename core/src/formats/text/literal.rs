//! Integer and floating-point literals.

use num_bigint::{BigInt, BigUint, Sign};

use super::Result;
use super::classes::{Chunk, extends_word};
use super::scanner::Scanner;
use crate::support::limits;
use crate::vocabulary::schema::float::FloatFormat;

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

    /// The bits of a floating-point literal of this format.
    pub(super) fn float(&mut self, format: FloatFormat) -> Result<u128> {
        let start = *self;
        let double = match *self.rest() {
            [b'0', b'x', letter @ (b'H' | b'R' | b'K' | b'L' | b'M'), ..] => {
                if Some(letter) != format.hex_letter() {
                    return Err(
                        start.error(format!("this is not how a `{}` is written", format.keyword()))
                    );
                }
                let digits = self.hex_digits(3, format.bits() as usize / 4)?;
                let split = |at: usize| (hex_value(&digits[..at]), hex_value(&digits[at..]));
                return Ok(match letter {
                    b'K' => {
                        Some(split(digits.len().min(4))).map_or(0, |(high, low)| high << 64 | low)
                    }
                    // The low word comes first.
                    b'L' | b'M' => {
                        let (low, high) = split(if digits.len() < 16 { 0 } else { 16 });
                        high << 64 | low
                    }
                    _ => hex_value(digits),
                });
            }
            [b'0', b'x', ..] => hex_value(self.hex_digits(2, 16)?) as u64,
            _ => self.decimal_float()?.to_bits(),
        };
        let keyword = format.keyword();
        format.narrow(double).map(u128::from).ok_or_else(|| match format.bits() {
            ..64 => start.error(format!("a `{keyword}` cannot hold this number exactly")),
            _ => start.error(format!("a `{keyword}` must be written in its own hexadecimal form")),
        })
    }

    fn hex_digits(&mut self, prefix: usize, most: usize) -> Result<&[u8]> {
        let rest = &self.rest()[prefix..];
        let mut digits = &rest[..rest.iter().take_while(|byte| byte.is_ascii_hexdigit()).count()];
        let length = prefix + digits.len();
        while most <= 16 && digits.len() > most && digits[0] == b'0' {
            digits = &digits[1..];
        }
        if !(1..=most).contains(&digits.len()) {
            return Err(self.expected(&format!("up to {most} hexadecimal digits")));
        }
        self.advance(length);
        Ok(digits)
    }

    fn decimal_float(&mut self) -> Result<f64> {
        let after_digits = |from: usize| {
            (from..).find(|&offset| !self.peek_at(offset).is_ascii_digit()).unwrap_or(from)
        };
        let after_sign =
            |from: usize| from + usize::from(matches!(self.peek_at(from), b'+' | b'-'));
        let point = after_digits(after_sign(0));
        if point == after_sign(0) || self.peek_at(point) != b'.' {
            return Err(self.expected("a floating-point number, such as `1.0`"));
        }
        let mut end = after_digits(point + 1);
        if matches!(self.peek_at(end), b'e' | b'E')
            && self.peek_at(after_sign(end + 1)).is_ascii_digit()
        {
            end = after_digits(after_sign(end + 1));
        }
        let value = str::from_utf8(&self.rest()[..end]).ok().and_then(|text| text.parse().ok());
        let value = value.ok_or_else(|| self.expected("a floating-point number"))?;
        self.advance(end);
        Ok(value)
    }
}

fn hex_value(digits: &[u8]) -> u128 {
    digits
        .iter()
        .filter_map(|&digit| char::from(digit).to_digit(16))
        .fold(0, |sum, digit| sum << 4 | u128::from(digit))
}

/// Halves a long decimal number, because converting digit by digit takes quadratic time.
fn big_number(digits: &[u8], radix: u32) -> BigUint {
    if radix == 16 || digits.len() < 2000 {
        return BigUint::parse_bytes(digits, radix).unwrap_or_default();
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    big_number(high, radix) * BigUint::from(radix).pow(low.len() as u32) + big_number(low, radix)
}
