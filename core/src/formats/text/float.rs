//! Floating-point literals.
//!
//! | Form | Meaning |
//! |---|---|
//! | `0.1`, `-1.5e3`, `0x1.8p3` | The nearest number of the format |
//! | `+inf`, `-qnan`, `+nan(0x1)`, `-snan(0x12)` | Infinity, and NaNs with their payloads |
//! | `f0x3DCCCCCD` | The format's own bits |
//! | `0xH3C00`, `0xK...` | The same, with a letter for the format |
//! | `0x3FF0000000000000` | The bits of a `double`, which the format must hold exactly |

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::ppc::DoubleDouble;
use rustc_apfloat::{Float, Round, Status};

use super::Result;
use super::scanner::Scanner;
use crate::support::{Error, limits};
use crate::vocabulary::schema::float::FloatFormat;

impl<'a> Scanner<'a> {
    /// The bits of a floating-point literal of this format.
    pub(super) fn float(&mut self, format: FloatFormat) -> Result<u128> {
        let start = *self;
        let text = match *self.rest() {
            [b'f', b'0', b'x', ..] => return self.own_bits(format),
            [b'0', b'x', letter @ (b'H' | b'R' | b'K' | b'L' | b'M'), ..] => {
                return self.lettered_bits(format, letter);
            }
            [b'0', b'x', ..] if self.peek_at(self.after_digits(2, 16)) != b'.' => {
                return self.double_bits(format);
            }
            [b'+' | b'-', b'a'..=b'z', ..] => self.infinity_or_nan()?,
            _ => {
                let text = self.positional_float()?;
                // Up to LLVM 22 every literal is read as a `double`, even one that overflows it.
                let double = text.parse().map(f64::to_bits).ok();
                if let Some(bits) = double.and_then(|double| format.narrow(double)) {
                    return Ok(bits.into());
                }
                text
            }
        };
        if text.len() > limits::FLOAT_LITERAL_BYTES {
            let cause = format!("this number has over {} digits", limits::FLOAT_LITERAL_BYTES);
            return Err(Error::limit(cause).or_at(start.position));
        }
        nearest(format, text).ok_or_else(|| {
            start.error(format!("this number is outside the range of a `{}`", format.keyword()))
        })
    }

    fn own_bits(&mut self, format: FloatFormat) -> Result<u128> {
        let digits = &self.rest()[3..self.after_digits(3, 16)];
        let needed = format.bits() as usize / 4;
        if digits.len() != needed {
            let keyword = format.keyword();
            return Err(self.error(format!("a `{keyword}` has {needed} hexadecimal digits")));
        }
        self.advance(3 + needed);
        Ok(hex_value(digits))
    }

    fn lettered_bits(&mut self, format: FloatFormat, letter: u8) -> Result<u128> {
        if Some(letter) != format.hex_letter() {
            return Err(self.error(format!("this is not how a `{}` is written", format.keyword())));
        }
        let digits = self.hex_digits(3, format.bits() as usize / 4)?;
        Ok(match format {
            FloatFormat::X86Fp80 => {
                let (high, low) = digits.split_at(digits.len().min(4));
                hex_value(high) << 64 | hex_value(low)
            }
            FloatFormat::Fp128 | FloatFormat::PpcFp128 => {
                let (low, high) = digits.split_at(if digits.len() < 16 { 0 } else { 16 });
                hex_value(high) << 64 | hex_value(low)
            }
            _ => hex_value(digits),
        })
    }

    fn double_bits(&mut self, format: FloatFormat) -> Result<u128> {
        let start = *self;
        let double = hex_value(self.hex_digits(2, 16)?) as u64;
        let keyword = format.keyword();
        format.narrow(double).map(u128::from).ok_or_else(|| match format.bits() {
            ..64 => start.error(format!("a `{keyword}` cannot hold this number exactly")),
            _ => start.error(format!("a `{keyword}` cannot be written as the bits of a `double`")),
        })
    }

    fn hex_digits(&mut self, prefix: usize, most: usize) -> Result<&'a [u8]> {
        let end = self.after_digits(prefix, 16);
        let mut digits = &self.rest()[prefix..end];
        while most <= 16 && digits.len() > most && digits[0] == b'0' {
            digits = &digits[1..];
        }
        if !(1..=most).contains(&digits.len()) {
            return Err(self.expected(&format!("up to {most} hexadecimal digits")));
        }
        self.advance(end);
        Ok(digits)
    }

    /// Moves over a decimal or hexadecimal number with a point, and gives its text.
    fn positional_float(&mut self) -> Result<&'a str> {
        let unsigned = self.after_sign(0);
        let is_hex = self.rest()[unsigned..].starts_with(b"0x");
        let first_digit = if is_hex { unsigned + 2 } else { unsigned };
        let radix = if is_hex { 16 } else { 10 };
        let point = self.after_digits(first_digit, radix);
        if point == first_digit || self.peek_at(point) != b'.' {
            return Err(self.expected("a floating-point number, such as `1.0`"));
        }
        let end = self.after_digits(point + 1, radix);
        let exponent_letter = if is_hex { b'p' } else { b'e' };
        let exponent = self.after_sign(end + 1);
        if self.peek_at(end).to_ascii_lowercase() == exponent_letter
            && self.peek_at(exponent).is_ascii_digit()
        {
            return Ok(self.take_ascii(self.after_digits(exponent, 10)));
        }
        if is_hex {
            return Err(self.error("this number needs an exponent, such as `p0`"));
        }
        Ok(self.take_ascii(end))
    }

    /// Moves over one of them, and gives it in the spelling of [`nearest`].
    fn infinity_or_nan(&mut self) -> Result<&'a str> {
        let name = self.run_at(1);
        let after_name = 1 + name.len();
        let after_payload = self.after_digits(after_name + "(0x".len(), 16);
        let has_payload = self.rest()[after_name..].starts_with(b"(0x")
            && (1..=32).contains(&(after_payload - after_name - "(0x".len()))
            && self.peek_at(after_payload) == b')';
        let length = match name {
            b"inf" | b"qnan" => after_name,
            b"nan" | b"snan" if has_payload => after_payload + 1,
            _ => return Err(self.expected("a number, `+inf`, `+qnan` or a NaN like `+nan(0x1)`")),
        };
        Ok(match self.take_ascii(length).trim_start_matches('+') {
            "qnan" => "nan",
            "-qnan" => "-nan",
            text => text,
        })
    }

    fn after_sign(&self, offset: usize) -> usize {
        offset + usize::from(matches!(self.peek_at(offset), b'+' | b'-'))
    }

    fn after_digits(&self, mut offset: usize, radix: u32) -> usize {
        while char::from(self.peek_at(offset)).is_digit(radix) {
            offset += 1;
        }
        offset
    }

    fn take_ascii(&mut self, length: usize) -> &'a str {
        let text = str::from_utf8(&self.rest()[..length]).expect("the caller saw only ASCII");
        self.advance(length);
        text
    }
}

fn hex_value(digits: &[u8]) -> u128 {
    digits
        .iter()
        .filter_map(|&digit| char::from(digit).to_digit(16))
        .fold(0, |sum, digit| sum << 4 | u128::from(digit))
}

/// The bits of the number that is nearest to `text`, unless it overflows or rounds to zero.
fn nearest(format: FloatFormat, text: &str) -> Option<u128> {
    match format {
        FloatFormat::Half => parse::<Half>(text).map(Float::to_bits),
        FloatFormat::BFloat => parse::<BFloat>(text).map(Float::to_bits),
        FloatFormat::Float => parse::<Single>(text).map(Float::to_bits),
        FloatFormat::Double => parse::<Double>(text).map(Float::to_bits),
        FloatFormat::X86Fp80 => parse::<X87DoubleExtended>(text).map(Float::to_bits),
        FloatFormat::Fp128 => parse::<Quad>(text).map(Float::to_bits),
        FloatFormat::PpcFp128 => parse_pair(text).map(Float::to_bits),
    }
}

fn parse<F: Float>(text: &str) -> Option<F> {
    let parsed = F::from_str_r(text, Round::NearestTiesToEven).ok()?;
    let vanished = parsed.status.contains(Status::UNDERFLOW) && parsed.value.is_zero();
    let in_range = !vanished && !parsed.status.contains(Status::OVERFLOW);
    in_range.then_some(parsed.value)
}

/// `rustc_apfloat` panics on a pair of `double`s that is a signalling NaN, which LLVM makes quiet,
/// and on one whose larger half rounds to infinity.
fn parse_pair(text: &str) -> Option<DoubleDouble> {
    const FIRST_TOO_LARGE: &str = "0x1.fffffffffffff7ffffffffffffcp1023";
    let magnitude = parse::<Quad>(text)?.abs();
    if magnitude.is_finite() && magnitude >= parse(FIRST_TOO_LARGE)? {
        return None;
    }
    parse(&text.replace("snan", "nan"))
}
