//! A cursor over the text. There are no token values: the parser asks for what it expects, which is
//! one comparison.
//!
//! The cursor always rests on the first byte of a token, so a position is all that is needed to
//! come back to one.

use super::Result;
use super::classes::{CHUNK, Chunk, extends_word, starts_trivia};
use crate::support::Error;
use crate::vocabulary::Flags;
use crate::vocabulary::schema::KeywordTable;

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
    #[inline]
    pub(super) fn peek(&self) -> u8 {
        self.peek_at(0)
    }

    #[inline]
    pub(super) fn peek_at(&self, offset: usize) -> u8 {
        self.source.get(self.position + offset).copied().unwrap_or(0)
    }

    #[inline]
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
    pub(super) fn flags(&mut self, keywords: &KeywordTable) -> Flags {
        let mut bits = 0;
        while let Some(flag) = self.eat_keyword(|word| keywords.value(word)) {
            bits |= flag;
        }
        Flags::from_bits_retain(bits)
    }

    /// Moves over `word:`, where a space may precede the colon, and gives the word.
    pub(super) fn eat_key(&mut self) -> Option<&'a [u8]> {
        let word = self.run_at(0);
        let mut ahead = *self;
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

    /// Steps through a list: `while scanner.next_item(b')', &mut first)? { ... }`. It consumes the
    /// closing sign.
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
        [b'\n', b' ', b' ', b' ', b' ', b'#', ..] => position + 5,
        [b'\n', b'\n', next, ..] if !starts_trivia(next) => position + 2,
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
