//! Why an input was refused, and where.
//!
//! A reader knows only a cause and a byte offset. `Input` then adds the file, and for text turns
//! the offset into a line and a column, so that no reader counts lines while it works.

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::support::Invalid;

/// The way out for a file that ends early or contradicts itself.
pub(crate) const DAMAGED: &str = "the file is truncated or damaged: copy or build it again";

/// The way out for a file that LLVM can read and irweigh cannot.
pub(crate) const LLVM_ALONE: &str =
    "weigh it in LLVM alone: `irweigh compare FILE --variants none --llvm LLVM-CONFIG`";

/// Bytes of a long line that are shown on each side of the fault.
const CONTEXT_BYTES: usize = 60;
/// A cause may quote the input, and so be as long as the input.
const CAUSE_CHARS: usize = 600;

/// A refusal of bad input or of an ill-formed edit.
///
/// It is one word wide, which keeps a `Result` in registers on the readers' hot paths.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone, Default)]
struct Details {
    cause: String,
    help: Option<String>,
    offset: Option<usize>,
    file: Option<String>,
    excerpt: Option<Excerpt>,
}

/// The faulty line, safe to show on a terminal.
#[derive(Clone)]
struct Excerpt {
    line: usize,
    column: usize,
    text: String,
    /// The fault's byte offset in `text`.
    mark: usize,
}

impl Error {
    /// An error that has no position yet.
    #[cold]
    pub(crate) fn new(cause: impl Into<String>) -> Self {
        Self(Box::new(Details { cause: harmless_cause(&cause.into()), ..Details::default() }))
    }

    /// The input may be valid, but passes one of irweigh's own limits.
    #[cold]
    pub(crate) fn limit(cause: impl Into<String>) -> Self {
        Self::new(cause).with_help(format!("this is a limit of irweigh's readers; {LLVM_ALONE}"))
    }

    /// An error at a byte offset of the buffer being read.
    #[cold]
    pub(crate) fn at(offset: usize, cause: impl Into<String>) -> Self {
        Self::new(cause).or_at(offset)
    }

    /// Sets the offset, unless code nearer to the fault already has.
    #[cold]
    pub(crate) fn or_at(mut self, offset: usize) -> Self {
        self.0.offset.get_or_insert(offset);
        self
    }

    /// Says what the user can do about it, unless code nearer to the fault already has.
    #[cold]
    pub(crate) fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help.get_or_insert_with(|| harmless(&help.into()));
        self
    }

    /// Names the file, or the `archive(member)`, unless it is named already.
    #[cold]
    pub(crate) fn in_file(mut self, name: &str) -> Self {
        self.0.file.get_or_insert_with(|| harmless(name));
        self
    }

    /// Names the file, and finds the line that the offset points into.
    #[cold]
    pub(crate) fn in_text(mut self, name: &str, source: &[u8]) -> Self {
        self.0.excerpt = self.0.offset.map(|offset| Excerpt::new(source, offset));
        self.in_file(name)
    }

    /// What is wrong, without the position.
    pub fn cause(&self) -> &str {
        &self.0.cause
    }

    /// What the user can do about it.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// The line and the column of a fault in text, both counted from 1.
    pub fn line_and_column(&self) -> Option<(usize, usize)> {
        self.0.excerpt.as_ref().map(|excerpt| (excerpt.line, excerpt.column))
    }
}

impl Excerpt {
    fn new(source: &[u8], offset: usize) -> Self {
        // A fault at the end of the file belongs to the last line that has something on it.
        let offset = if offset < source.len() { offset } else { source.trim_ascii_end().len() };
        let (before, after) = source.split_at(offset);
        let head = &before[memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1)..];
        let tail = after[..memchr::memchr(b'\n', after).unwrap_or(after.len())].trim_ascii_end();
        let starts_char = |byte: &&u8| **byte & 0xc0 != 0x80;
        let shown = |bytes| harmless(&String::from_utf8_lossy(bytes));

        let hidden = head.len().saturating_sub(CONTEXT_BYTES);
        let mut text = shown(&head[hidden..]);
        if hidden > 0 {
            text = format!("...{}", text.trim_start_matches(char::REPLACEMENT_CHARACTER));
        }
        let mark = text.len();
        let room = 2 * CONTEXT_BYTES - (head.len() - hidden);
        if tail.len() > room {
            text += shown(&tail[..room]).trim_end_matches(char::REPLACEMENT_CHARACTER);
            text += "...";
        } else {
            text += &shown(tail);
        }
        Self {
            line: memchr::memchr_iter(b'\n', before).count() + 1,
            column: head.iter().filter(starts_char).count() + 1,
            text,
            mark,
        }
    }

    fn render(&self) -> String {
        let snippet = Snippet::source(&self.text)
            .line_start(self.line)
            .annotation(AnnotationKind::Primary.span(self.mark..self.mark));
        Renderer::plain()
            .term_width(4 * CONTEXT_BYTES)
            .render(&[Group::with_level(Level::ERROR).element(snippet)])
    }
}

/// Replaces what a terminal would obey rather than show.
fn harmless(text: &str) -> String {
    let shown = |c: char| match c {
        '\t' => ' ',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        c if c.is_control() => char::REPLACEMENT_CHARACTER,
        c => c,
    };
    text.chars().map(shown).collect()
}

fn harmless_cause(cause: &str) -> String {
    match cause.char_indices().nth(CAUSE_CHARS) {
        Some((end, _)) => harmless(&cause[..end]) + "...",
        None => harmless(cause),
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { cause, help, offset, file, excerpt } = &*self.0;
        match (file, excerpt, offset) {
            (Some(file), Some(at), _) => {
                write!(f, "{file}:{}:{}: {cause}\n{}", at.line, at.column, at.render())?;
            }
            (Some(file), None, Some(offset)) => write!(f, "{file}: byte {offset}: {cause}")?,
            (Some(file), None, None) => write!(f, "{file}: {cause}")?,
            (None, _, Some(offset)) => write!(f, "byte {offset}: {cause}")?,
            (None, _, None) => f.write_str(cause)?,
        }
        help.iter().try_for_each(|help| write!(f, "\nhelp: {help}"))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

impl From<Invalid> for Error {
    #[cold]
    fn from(invalid: Invalid) -> Self {
        if invalid.is_limit() {
            Self::limit(invalid.to_string())
        } else {
            Self::new(invalid.to_string())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(source: &str, offset: usize) -> String {
        Error::at(offset, "wrong").in_text("a.ll", source.as_bytes()).to_string()
    }

    #[test]
    fn a_result_stays_one_word_wide() {
        assert_eq!(size_of::<Result<(), Error>>(), size_of::<usize>());
    }

    #[test]
    fn text_errors_show_the_place_the_line_and_the_cause() {
        let expected = "a.ll:2:4: wrong\n  |\n2 | é, fault here\n  |    ^";
        assert_eq!(shown("first\né, fault here\nlast\n", 10), expected);
    }

    #[test]
    fn a_fault_at_the_end_is_shown_on_the_last_line() {
        assert!(shown("one\ntwo\n\n", 9).starts_with("a.ll:2:4: wrong"));
    }

    #[test]
    fn a_huge_line_is_shortened_around_the_fault() {
        let message = shown(&format!("{0}FAULT{0}", "é".repeat(50_000)), 100_000);
        assert!(message.starts_with("a.ll:1:50001:") && message.contains("FAULT"));
        assert!(message.len() < 400, "{message}");
    }

    #[test]
    fn input_cannot_drive_the_terminal() {
        let error = Error::at(0, "\x1b[2J").in_text("\x07.ll", b"\x1b[31m\xff");
        assert!(!error.to_string().contains(['\x1b', '\x07']));
    }

    #[test]
    fn binary_errors_name_the_member_and_the_offset() {
        let error = Error::at(12, "wrong").with_help("retry").in_file("x.a(y.o)").in_file("x.a");
        assert_eq!(error.to_string(), "x.a(y.o): byte 12: wrong\nhelp: retry");
    }
}
