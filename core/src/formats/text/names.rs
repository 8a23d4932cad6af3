//! Names, labels and strings. They borrow from the input unless they hold an escape.

use std::borrow::Cow;
use std::fmt;

use super::Result;
use super::classes::{CHUNK, Chunk};
use super::scanner::Scanner;
use crate::formats::syntax::is_name_byte;
use crate::support::Error;

/// What follows `%` or `@`, or stands before the colon of a label.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Name<'a> {
    Number(u32),
    Text(Cow<'a, [u8]>),
}

impl Name<'_> {
    /// No name was written, which is the same as `%""`.
    pub(super) const NONE: Self = Self::Text(Cow::Borrowed(&[]));

    /// The name that the IR keeps, which is empty for a numbered value.
    #[inline]
    pub(super) fn text(&self) -> &[u8] {
        match self {
            Self::Number(_) => &[],
            Self::Text(text) => text,
        }
    }

    /// The number of a value that has no name: the one written, or else the next. Numbers may skip,
    /// but must rise.
    #[inline]
    pub(super) fn take_number(&self, next: &mut u64, position: usize) -> Result<u32> {
        let number = if let Self::Number(number) = *self { number.into() } else { *next };
        if number < *next || number > u32::MAX.into() {
            return Err(Error::at(
                position,
                format!("this must be numbered {next} or higher, and fit in 32 bits"),
            ));
        }
        *next = number + 1;
        Ok(number as u32)
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => String::from_utf8_lossy(text).fmt(f),
        }
    }
}

impl<'a> Scanner<'a> {
    /// The name after the sigil at the cursor.
    #[inline(always)]
    pub(super) fn name(&mut self) -> Result<Name<'a>> {
        if self.peek_at(1).is_ascii_digit() {
            return self.id(1).map(Name::Number);
        }
        let name = self.run_at(1);
        if name.is_empty() {
            self.position += 1;
            return self.quoted_name().map(Name::Text);
        }
        self.advance(1 + name.len());
        Ok(Name::Text(Cow::Borrowed(name)))
    }

    /// A name that must start with `sigil`; `what` is for the error.
    #[inline(always)]
    pub(super) fn name_after(&mut self, sigil: u8, what: &str) -> Result<Name<'a>> {
        if self.peek() == sigil { self.name() } else { Err(self.expected(what)) }
    }

    fn quoted_name(&mut self) -> Result<Cow<'a, [u8]>> {
        let start = self.position;
        if self.peek() != b'"' {
            let help = "a name needs quotes unless it has only ASCII letters, digits and the signs - $ . _";
            return Err(self.expected("a name or a number").with_help(help));
        }
        let name = self.string()?;
        if name.contains(&0) {
            Err(Error::at(start, "a name cannot contain a NUL byte"))
        } else {
            Ok(name)
        }
    }

    /// Moves over the label of a block, if one is at the cursor.
    pub(super) fn eat_label(&mut self) -> Result<Option<Name<'a>>> {
        if self.peek() == b'"' {
            let name = self.quoted_name()?;
            return self.expect(b':').map(|()| Some(Name::Text(name)));
        }
        let word = self.run_at(0);
        if word.is_empty() || self.peek_at(word.len()) != b':' {
            return Ok(None);
        }
        if word.iter().all(u8::is_ascii_digit) {
            let number = str::from_utf8(word).ok().and_then(|digits| digits.parse().ok());
            let number = number.ok_or_else(|| self.error("this number does not fit in 32 bits"))?;
            self.advance(word.len() + 1);
            return Ok(Some(Name::Number(number)));
        }
        self.advance(word.len() + 1);
        Ok(Some(Name::Text(Cow::Borrowed(word))))
    }

    /// Whether `!name` is at the cursor, rather than `!12`, `!"text"` or `!{`.
    #[inline(always)]
    pub(super) fn at_metadata_name(&self) -> bool {
        let first = self.peek_at(1);
        self.peek() == b'!' && (is_name_byte(first) && !first.is_ascii_digit() || first == b'\\')
    }

    /// The `!name` at the cursor. It has escapes in place of quotes.
    #[inline]
    pub(super) fn metadata_name(&mut self) -> Cow<'a, [u8]> {
        let plain = 1 + self.run_at(1).len();
        let mut length = plain;
        while self.peek_at(length) == b'\\' {
            length += 1 + self.run_at(length + 1).len();
        }
        let name = &self.rest()[1..length];
        self.advance(length);
        if length == plain { Cow::Borrowed(name) } else { Cow::Owned(unescaped(name)) }
    }

    /// The bytes between the quotes at the cursor, and whether they hold an escape.
    #[inline]
    pub(super) fn raw_string(&mut self) -> Result<(&'a [u8], bool)> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let start = self.position + 1;
        let mut escaped = false;
        let mut chunk_start = start;
        while chunk_start < self.source.len() {
            let chunk = Chunk::at(self.source, chunk_start);
            let quotes = chunk.any_of([b'"']);
            escaped |= chunk.any_of([b'\\']) & (quotes ^ quotes.wrapping_sub(1)) != 0;
            if quotes != 0 {
                let end = chunk_start + quotes.trailing_zeros() as usize;
                self.advance(end + 1 - self.position);
                return Ok((&self.source[start..end], escaped));
            }
            chunk_start += CHUNK;
        }
        Err(self.unclosed("string"))
    }

    /// A string that must outlive the next one.
    pub(super) fn string(&mut self) -> Result<Cow<'a, [u8]>> {
        let (raw, escaped) = self.raw_string()?;
        Ok(if escaped { Cow::Owned(unescaped(raw)) } else { Cow::Borrowed(raw) })
    }

    /// A string, decoded into `scratch` if it has escapes.
    #[inline]
    pub(super) fn string_in<'s>(&mut self, scratch: &'s mut Vec<u8>) -> Result<&'s [u8]>
    where
        'a: 's,
    {
        let (raw, escaped) = self.raw_string()?;
        if !escaped {
            return Ok(raw);
        }
        scratch.clear();
        unescape(raw, scratch);
        Ok(scratch)
    }
}

fn unescaped(raw: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(raw.len());
    unescape(raw, &mut bytes);
    bytes
}

/// `\\` is a backslash and `\41` an `A`. Any other backslash stands for itself.
fn unescape(mut raw: &[u8], bytes: &mut Vec<u8>) {
    let digit = |byte: u8| char::from(byte).to_digit(16);
    while let Some(&first) = raw.first() {
        let (byte, length) = match *raw {
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] => match (digit(high), digit(low)) {
                (Some(high), Some(low)) => ((high << 4 | low) as u8, 3),
                _ => (first, 1),
            },
            _ => (first, 1),
        };
        bytes.push(byte);
        raw = &raw[length..];
    }
}
