//! Text being put together: numbers, strings and names in LLVM's spelling.

use std::io::Write as _;

use num_bigint::{BigInt, BigUint};

use crate::formats::syntax::is_name_byte;
use crate::vocabulary::Flags;
use crate::vocabulary::schema::KeywordTable;
use crate::vocabulary::schema::float::{FloatFormat, widen};

#[derive(Default)]
pub(super) struct Out(pub(super) Vec<u8>);

impl Out {
    #[inline(always)]
    pub(super) fn text(&mut self, text: &str) -> &mut Self {
        self.0.extend_from_slice(text.as_bytes());
        self
    }

    /// A space and the word, unless the word is empty.
    #[inline]
    pub(super) fn word(&mut self, word: &str) -> &mut Self {
        if word.is_empty() { self } else { self.text(" ").text(word) }
    }

    #[inline(always)]
    pub(super) fn text_if(&mut self, wanted: bool, text: &str) -> &mut Self {
        if wanted { self.text(text) } else { self }
    }

    /// `, ` before every item of a list but the first.
    #[inline(always)]
    pub(super) fn comma(&mut self, index: usize) -> &mut Self {
        self.text_if(index > 0, ", ")
    }

    #[inline]
    pub(super) fn number(&mut self, number: impl itoa::Integer) -> &mut Self {
        self.text(itoa::Buffer::new().format(number))
    }

    /// An integer of `bits` bits, least significant word first, as a signed number.
    pub(super) fn signed(&mut self, words: &[u32], bits: u32) -> &mut Self {
        if bits <= 128 {
            let value = words.iter().rfold(0, |value, &word| value << 32 | u128::from(word));
            return self.number((value << (128 - bits)) as i128 >> (128 - bits));
        }
        let mut value = BigInt::from(BigUint::from_slice(words));
        if value.bit(u64::from(bits) - 1) {
            value -= BigInt::from(1) << bits;
        }
        self.text(&value.to_string())
    }

    /// An integer constant of at most 64 bits.
    #[inline]
    pub(super) fn integer(&mut self, value: u64, bits: u32) -> &mut Self {
        self.number((value << (64 - bits)) as i64 >> (64 - bits))
    }

    pub(super) fn boolean(&mut self, value: bool) -> &mut Self {
        self.text(if value { "true" } else { "false" })
    }

    /// The keywords of those flags that have one, each with a space before it.
    #[inline]
    pub(super) fn flag_words(&mut self, keywords: &KeywordTable, flags: Flags) -> &mut Self {
        keywords.split_flags(flags.bits(), |keyword| _ = self.word(keyword));
        self
    }

    pub(super) fn float(&mut self, format: FloatFormat, bits: u128) -> &mut Self {
        let high = (bits >> 64) as u64;
        let low = bits as u64;
        let letter = format.hex_letter().map_or(' ', char::from);
        match format {
            FloatFormat::Half | FloatFormat::BFloat => {
                self.formatted(format_args!("0x{letter}{low:04X}"))
            }
            FloatFormat::Float => self.double(widen(low as u32)),
            FloatFormat::Double => self.double(low),
            FloatFormat::X86Fp80 => self.formatted(format_args!("0x{letter}{high:04X}{low:016X}")),
            FloatFormat::Fp128 | FloatFormat::PpcFp128 => {
                self.formatted(format_args!("0x{letter}{low:016X}{high:016X}"))
            }
        }
    }

    /// Decimal where six digits give the same number back.
    fn double(&mut self, bits: u64) -> &mut Self {
        let decimal = format!("{:.5e}", f64::from_bits(bits));
        let exact = decimal.parse().is_ok_and(|value: f64| value.to_bits() == bits);
        match decimal
            .split_once('e')
            .and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?)))
        {
            Some((digits, exponent)) if exact => {
                self.formatted(format_args!("{digits}0e{exponent:+03}"))
            }
            _ => self.formatted(format_args!("0x{bits:X}")),
        }
    }

    fn formatted(&mut self, text: std::fmt::Arguments) -> &mut Self {
        self.0.write_fmt(text).expect("a vector takes every write");
        self
    }

    pub(super) fn string(&mut self, bytes: &[u8]) -> &mut Self {
        let plain = |byte: u8| (b' '..=b'~').contains(&byte) & (byte != b'"') & (byte != b'\\');
        self.text("\"");
        if bytes.iter().fold(true, |all, &byte| all & plain(byte)) {
            self.0.extend_from_slice(bytes);
        } else {
            for &byte in bytes {
                match byte {
                    b'\\' => _ = self.text("\\\\"),
                    _ if plain(byte) => self.0.push(byte),
                    _ => self.escape(byte),
                }
            }
        }
        self.text("\"")
    }

    fn escape(&mut self, byte: u8) {
        let digit = |value: u8| b"0123456789ABCDEF"[usize::from(value)];
        self.0.extend_from_slice(&[b'\\', digit(byte >> 4), digit(byte & 15)]);
    }

    /// The name of a value, a type or a comdat, in quotes if it needs them.
    pub(super) fn name(&mut self, name: &[u8]) -> &mut Self {
        let plain = name.iter().all(|&byte| is_name_byte(byte) && byte != b'$');
        if !plain || name.first().is_none_or(u8::is_ascii_digit) {
            return self.string(name);
        }
        self.0.extend_from_slice(name);
        self
    }

    /// `!name`, which has escapes in place of quotes.
    pub(super) fn metadata_name(&mut self, name: &[u8]) -> &mut Self {
        self.text("!");
        for (index, &byte) in name.iter().enumerate() {
            if is_name_byte(byte) && (index > 0 || !byte.is_ascii_digit()) {
                self.0.push(byte);
            } else {
                self.escape(byte);
            }
        }
        self
    }
}
