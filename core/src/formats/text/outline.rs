//! Finds where each top-level entity starts, without parsing it.
//!
//! Text refers forward all the time: to globals, to attribute groups, to metadata. With an outline
//! the reader takes the entities in an order where each needs only what is already built, and
//! almost nothing has to be patched.

use super::Result;
use super::classes::{CHUNK, Chunk};
use super::numbered::Numbered;
use super::scanner::{Scanner, after_trivia};

/// The bytes of one entity, up to the first of the next.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub(super) start: u32,
    pub(super) end: u32,
}

impl Span {
    pub(super) fn len(self) -> u64 {
        (self.end - self.start).into()
    }
}

/// What is known of the metadata node with some number.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct NodeSlot {
    /// Where the text after `=` starts, until the node has been read; then zero.
    pub(super) unread: u32,
    /// The node's raw id, once it has one.
    pub(super) id: u32,
}

#[derive(Default)]
pub(super) struct Outline {
    /// The target, the source's name, module-level assembly, types and comdats.
    pub(super) preamble: Vec<Span>,
    pub(super) attribute_groups: Vec<Span>,
    /// Variables, aliases, ifuncs and functions.
    pub(super) globals: Vec<Span>,
    pub(super) named_metadata: Vec<Span>,
    pub(super) nodes: Numbered<NodeSlot>,
    /// Whether a ThinLTO summary says anything of globals or has flags.
    pub(super) has_summary: bool,
}

impl Outline {
    pub(super) fn of(source: &[u8]) -> Result<Self> {
        let mut outline =
            Self { nodes: Numbered::new(source.len() / size_of::<NodeSlot>()), ..Self::default() };
        let mut scanner = Scanner::new(source);
        while !scanner.at_end() {
            if scanner.peek() == b'!' && !scanner.at_metadata_name() {
                outline.numbered_node(&mut scanner)?;
                continue;
            }
            if !scanner.at_entity() {
                return Err(scanner.not_an_entity());
            }
            let list = match (scanner.peek(), scanner.word()) {
                (b'@', _) | (_, b"define" | b"declare") => Some(&mut outline.globals),
                (b'!', _) => Some(&mut outline.named_metadata),
                (_, b"attributes") => Some(&mut outline.attribute_groups),
                // Summaries and use-list orders are no part of the IR.
                (b'^', _) | (_, b"uselistorder" | b"uselistorder_bb") => None,
                _ => Some(&mut outline.preamble),
            };
            let start = scanner.position as u32;
            outline.has_summary |= scanner.at_summary();
            scanner.skip_token()?;
            while !scanner.at_end() && !scanner.at_entity() {
                scanner.skip_token()?;
            }
            if let Some(list) = list {
                list.push(Span { start, end: scanner.position as u32 });
            }
        }
        Ok(outline)
    }

    /// Passes `!12 = distinct !DIFile(...)`. It is strict about the shape, since nothing later
    /// looks at the end.
    #[inline]
    fn numbered_node(&mut self, scanner: &mut Scanner) -> Result<()> {
        let start = *scanner;
        let number = scanner.node_number()?;
        scanner.expect(b'=')?;
        let slot = self.nodes.entry(number);
        if slot.unread != 0 {
            return Err(start.error(format!("`!{number}` is defined twice")));
        }
        slot.unread = scanner.position as u32;
        scanner.eat_word("distinct");
        scanner.skip_node()
    }
}

impl Scanner<'_> {
    /// Moves over `!{...}` or `!DIFile(...)`.
    #[inline]
    pub(super) fn skip_node(&mut self) -> Result<()> {
        if self.at_metadata_name() {
            self.advance(1 + self.run_at(1).len());
            self.skip_brackets(b'(', b')')
        } else if self.eat(b'!') {
            self.skip_brackets(b'{', b'}')
        } else {
            Err(self.expected("a metadata node"))
        }
    }

    #[cold]
    pub(super) fn not_an_entity(&self) -> crate::support::Error {
        self.expected("a top-level entity, such as a function or a global")
    }

    /// The number of the `!12` at the cursor.
    #[inline(always)]
    pub(super) fn node_number(&mut self) -> Result<u32> {
        if self.peek_at(1).is_ascii_digit() {
            self.id(1)
        } else {
            self.advance(1);
            self.unsigned32()
        }
    }

    fn at_summary(&self) -> bool {
        let mut ahead = *self;
        let entry = self.peek() == b'^' && ahead.id(1).is_ok() && ahead.eat(b'=');
        entry && (ahead.eat_bytes("gv:") || ahead.eat_bytes("flags:") && ahead.peek() != b'0')
    }

    fn at_entity(&self) -> bool {
        let mut ahead = *self;
        match self.peek() {
            b'@' | b'%' | b'$' | b'!' | b'^' => ahead.skip_token().is_ok() && ahead.peek() == b'=',
            b'd' => self.at_word("define") || self.at_word("declare"),
            b'a' => self.at_word("attributes"),
            b's' => self.at_word("source_filename"),
            b'm' => self.at_word("module"),
            b'u' => self.at_word("uselistorder") || self.at_word("uselistorder_bb"),
            b't' => ahead.eat_word("target") && ahead.peek() != b'(',
            _ => false,
        }
    }

    /// Moves over one token, or over brackets and all that they hold.
    pub(super) fn skip_token(&mut self) -> Result<()> {
        match self.peek() {
            b'(' => return self.skip_brackets(b'(', b')'),
            b'[' => return self.skip_brackets(b'[', b']'),
            b'{' => return self.skip_brackets(b'{', b'}'),
            b'"' => _ = self.raw_string()?,
            b'@' | b'%' | b'$' if self.peek_at(1) == b'"' => {
                self.position += 1;
                self.raw_string()?;
            }
            b'!' if self.at_metadata_name() => _ = self.metadata_name(),
            b'@' | b'%' | b'!' | b'^' | b'#' => self.advance(1 + self.run_at(1).len()),
            b'/' => return Err(self.expected("a comment to start with `;` or `/*`")),
            _ if self.at_end() => return Err(self.expected("more")),
            _ => self.advance(self.run_at(0).len().max(1)),
        }
        Ok(())
    }

    /// Moves from the opening bracket at the cursor past its partner.
    #[inline]
    pub(super) fn skip_brackets(&mut self, open: u8, close: u8) -> Result<()> {
        if self.peek() != open {
            return self.expect(open);
        }
        let mut depth = 1_usize;
        let mut in_string = false;
        let mut start = self.position + 1;
        'chunks: while start < self.source.len() {
            let chunk = Chunk::at(self.source, start);
            let mut found = chunk.any_of([open, close, b'"', b';', b'/']);
            while found != 0 {
                let offset = found.trailing_zeros() as usize;
                found &= found - 1;
                match chunk.0[offset % CHUNK] {
                    b'"' => in_string = !in_string,
                    _ if in_string => {}
                    byte if byte == open => depth += 1,
                    byte if byte == close => {
                        depth -= 1;
                        if depth == 0 {
                            self.advance(start + offset + 1 - self.position);
                            return Ok(());
                        }
                    }
                    _ => {
                        let comment = start + offset;
                        start = after_trivia(self.source, comment);
                        if start == comment {
                            return Self { position: comment, ..*self }.skip_token();
                        }
                        continue 'chunks;
                    }
                }
            }
            start += CHUNK;
        }
        Err(self.unclosed(&format!(
            "`{}`{}",
            char::from(open),
            if in_string { ", or a string in it," } else { "" }
        )))
    }
}
