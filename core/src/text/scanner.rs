//! A cursor over the text. There are no token values: the parser asks for what it expects, which is one comparison.
//!
//! The cursor always rests on the first byte of a token, so a position is all that is needed to come back to one.

use std::borrow::Cow;
use std::fmt;

use super::Result;
use super::classes::{CHUNK, Chunk, extends_word, is_name_byte, starts_trivia};
use crate::Error;
use crate::schema::Vocabulary;
use crate::value::Flags;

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

    /// The number of a value that has no name: the one written, or else the next. Numbers may skip, but must rise.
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

#[derive(Clone, Copy)]
pub(super) struct Scanner<'a> {
    pub(super) source: &'a [u8],
    pub(super) position: usize,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(source: &'a [u8]) -> Self {
        let mut scanner = Self { source, position: 0 };
        scanner.advance(0);
        scanner
    }

    /// The first byte of the next token, or zero at the end.
    #[inline(always)]
    pub(super) fn peek(&self) -> u8 {
        self.peek_at(0)
    }

    #[inline(always)]
    pub(super) fn peek_at(&self, offset: usize) -> u8 {
        self.source.get(self.position + offset).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub(super) fn rest(&self) -> &'a [u8] {
        &self.source[self.position..]
    }

    pub(super) fn at_end(&self) -> bool {
        self.position >= self.source.len()
    }

    /// Moves over a token of this length, and on to the next.
    #[inline(always)]
    pub(super) fn advance(&mut self, length: usize) {
        self.position += length;
        if self.peek() == b' ' {
            self.position += 1;
        }
        if starts_trivia(self.peek()) {
            self.position = after_trivia(self.source, self.position);
        }
    }

    #[inline(always)]
    pub(super) fn eat(&mut self, sign: u8) -> bool {
        let found = self.peek() == sign;
        if found {
            self.advance(1);
        }
        found
    }

    #[inline(always)]
    pub(super) fn expect(&mut self, sign: u8) -> Result<()> {
        if self.eat(sign) { Ok(()) } else { Err(self.expected_sign(sign)) }
    }

    /// Moves over exactly these bytes, whatever follows them.
    #[inline(always)]
    pub(super) fn eat_bytes(&mut self, bytes: &str) -> bool {
        let found = self.starts_with(bytes);
        if found {
            self.advance(bytes.len());
        }
        found
    }

    #[inline(always)]
    pub(super) fn starts_with(&self, bytes: &str) -> bool {
        self.source.get(self.position..self.position + bytes.len()) == Some(bytes.as_bytes())
    }

    #[inline(always)]
    pub(super) fn at_word(&self, word: &str) -> bool {
        self.starts_with(word) && !extends_word(self.peek_at(word.len()))
    }

    #[inline(always)]
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        let found = self.at_word(word);
        if found {
            self.advance(word.len());
        }
        found
    }

    #[inline(always)]
    pub(super) fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected_word(word)) }
    }

    /// The run of name bytes that starts `offset` bytes ahead.
    #[inline(always)]
    pub(super) fn run_at(&self, offset: usize) -> &'a [u8] {
        let start = self.position + offset;
        let mut end = start;
        loop {
            let count = Chunk::at(self.source, end).name_bytes();
            end += count;
            if count < CHUNK {
                return self.source.get(start..end).unwrap_or_default();
            }
        }
    }

    /// The keyword at the cursor. It is empty at a sign and at a label.
    #[inline(always)]
    pub(super) fn word(&self) -> &'a [u8] {
        let word = self.run_at(0);
        if self.peek_at(word.len()) == b':' { &[] } else { word }
    }

    /// Moves over the keyword at the cursor, if `meaning` knows it.
    #[inline(always)]
    pub(super) fn eat_keyword<T>(&mut self, meaning: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
        let word = self.word();
        if word.is_empty() { None } else { meaning(word).inspect(|_| self.advance(word.len())) }
    }

    /// Moves over any number of the keywords of flags.
    #[inline]
    pub(super) fn flags(&mut self, keywords: &Vocabulary) -> Flags {
        let mut bits = 0;
        while let Some(flag) = self.eat_keyword(|word| keywords.value(word)) {
            bits |= flag;
        }
        Flags::from_bits_retain(bits)
    }

    /// Moves over `word:`, where a space may precede the colon, and gives the word.
    pub(super) fn eat_key(&mut self) -> Option<&'a [u8]> {
        let (word, mut ahead) = (self.run_at(0), *self);
        ahead.advance(word.len());
        (!word.is_empty() && ahead.eat(b':')).then(|| {
            *self = ahead;
            word
        })
    }

    /// Moves over a comma and the word after it, if both are there.
    #[inline(always)]
    pub(super) fn eat_comma_and(&mut self, word: &str) -> bool {
        let mut ahead = *self;
        let found = ahead.eat(b',') && ahead.eat_word(word);
        if found {
            *self = ahead;
        }
        found
    }

    /// Moves over a comma, unless it introduces a metadata attachment.
    #[inline(always)]
    pub(super) fn eat_operand_comma(&mut self) -> bool {
        let mut ahead = *self;
        let found = ahead.eat(b',') && ahead.peek() != b'!';
        if found {
            *self = ahead;
        }
        found
    }

    /// Steps through a list: `while scanner.next_item(b')', &mut first)? { ... }`. It consumes the closing sign.
    #[inline(always)]
    pub(super) fn next_item(&mut self, close: u8, first: &mut bool) -> Result<bool> {
        if self.eat(close) {
            Ok(false)
        } else if std::mem::take(first) || self.eat(b',') {
            Ok(true)
        } else {
            Err(self.expected_comma_or(close))
        }
    }

    /// The number that starts `offset` bytes ahead, as in `%12`, `#3` or `!40`.
    #[inline(always)]
    pub(super) fn id(&mut self, offset: usize) -> Result<u32> {
        match Chunk::at(self.source, self.position + offset).digits() {
            (number, count @ 1..8) => {
                self.advance(offset + count);
                Ok(number)
            }
            _ => self.unusual_id(offset),
        }
    }

    #[cold]
    fn unusual_id(&mut self, offset: usize) -> Result<u32> {
        self.position = (self.position + offset).min(self.source.len());
        self.unsigned32()
    }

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
        let (start, mut escaped) = (self.position + 1, false);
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

    #[cold]
    pub(super) fn error(&self, cause: impl Into<String>) -> Error {
        Error::at(self.position, cause)
    }

    #[cold]
    pub(super) fn unclosed(&self, what: &str) -> Error {
        self.error(format!("the file ends before this {what} is closed"))
            .with_help("if the file was cut short, write it again")
    }

    #[cold]
    pub(super) fn expected(&self, what: &str) -> Error {
        let sigil = usize::from(b"%@!#$^".contains(&self.peek()));
        let found = match self.rest() {
            [] => {
                return self
                    .error(format!("expected {what}, but the file ends here"))
                    .with_help("if the file was cut short, write it again");
            }
            [b'/', b'*', ..] => return self.unclosed("comment"),
            [b'"', ..] => "a string".to_owned(),
            [byte, ..] if !byte.is_ascii_graphic() => format!("the byte 0x{byte:02X}"),
            rest => format!(
                "`{}`",
                String::from_utf8_lossy(&rest[..(sigil + self.run_at(sigil).len()).clamp(1, 60)])
            ),
        };
        self.error(format!("expected {what}, found {found}"))
    }

    #[cold]
    fn expected_sign(&self, sign: u8) -> Error {
        self.expected(&format!("`{}`", char::from(sign)))
    }

    #[cold]
    fn expected_comma_or(&self, sign: u8) -> Error {
        self.expected(&format!("`,` or `{}`", char::from(sign)))
    }

    #[cold]
    fn expected_word(&self, word: &str) -> Error {
        self.expected(&format!("`{word}`"))
    }
}

/// Stops at a comment that is never closed, which then fails as a token.
#[inline(never)]
pub(super) fn after_trivia(source: &[u8], position: usize) -> usize {
    match source[position..] {
        [b'\n', b' ', b' ', next, ..] if !starts_trivia(next) => position + 3,
        [b'\n', b'!', ..] => position + 1,
        _ => after_any_trivia(source, position),
    }
}

#[inline(never)]
fn after_any_trivia(source: &[u8], mut position: usize) -> usize {
    loop {
        let blanks = Chunk::at(source, position).any_of([b' ', b'\n', b'\r', b'\t']).trailing_ones()
            as usize;
        position += blanks;
        match &source[position..] {
            [b';', rest @ ..] => {
                position += 1 + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())
            }
            [b'/', b'*', rest @ ..] => match memchr::memmem::find(rest, b"*/") {
                Some(length) => position += length + 4,
                None => return position,
            },
            _ if blanks < CHUNK => return position,
            _ => {}
        }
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
