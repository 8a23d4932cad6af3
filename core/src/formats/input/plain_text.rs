//! Text as editors and shells save it.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::damaged;
use crate::support::Error;

pub(super) const HOW_TO_COMPILE: &str = "irweigh reads LLVM IR, not source code: compile it with \
    `clang -c -emit-llvm FILE` or `rustc --emit=llvm-bc FILE`";

/// The same text as UTF-8, with no byte-order mark and with `\n` for line ends.
///
/// Bytes that are not UTF-8 stay as they are, because LLVM allows them in strings and comments.
pub(super) fn clean(bytes: Vec<u8>) -> Result<Vec<u8>, Error> {
    let mut text = decode(bytes)?;
    if text.trim_ascii_start().is_empty() {
        return Err(Error::new("the file is empty")
            .with_help("check that the command that wrote it succeeded"));
    }
    if text.starts_with(b"BC") {
        return Err(Error::new("this is the start of bitcode, cut short or saved as text")
            .with_help("write it with `-o FILE`: a redirect in PowerShell damages binary output"));
    }
    unify_line_ends(&mut text);
    Ok(text)
}

/// The text as UTF-8 without a byte-order mark.
pub(super) fn decode(mut bytes: Vec<u8>) -> Result<Vec<u8>, Error> {
    let (text, encoding, malformed) = encoding_without_mark(&bytes).decode(&bytes);
    if encoding == UTF_8 {
        let mark = Encoding::for_bom(&bytes).map_or(0, |(_, length)| length);
        bytes.drain(..mark);
        return Ok(bytes);
    }
    if malformed {
        return Err(damaged("the text starts as UTF-16, but is not valid UTF-16"));
    }
    Ok(text.into_owned().into_bytes())
}

/// A module starts with ASCII, which gives UTF-16 away even without the mark.
fn encoding_without_mark(bytes: &[u8]) -> &'static Encoding {
    match bytes {
        [1..0x7f, 0, 1..0x7f, 0, ..] => UTF_16LE,
        [0, 1..0x7f, 0, 1..0x7f, ..] => UTF_16BE,
        _ => UTF_8,
    }
}

/// A string may span lines, so line ends are content. They are rewritten only when all are alike.
fn unify_line_ends(text: &mut Vec<u8>) {
    let mut newlines = memchr::memchr_iter(b'\n', text).peekable();
    if newlines.peek().is_none() {
        text.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    } else if newlines.all(|at| text[..at].ends_with(b"\r")) {
        let mut read = 0;
        let mut written = 0;
        while let Some(length) = memchr::memchr(b'\n', &text[read..]) {
            text.copy_within(read..read + length, written);
            written += length;
            text[written - 1] = b'\n';
            read += length + 1;
        }
        text.drain(written..read);
    }
}

/// Whether some line starts as only LLVM assembly does.
pub(super) fn resembles_ir(text: &[u8]) -> bool {
    const STARTS: [&str; 8] = [
        "; ModuleID",
        "source_filename =",
        "target datalayout",
        "target triple",
        "module asm",
        "attributes #",
        "define ",
        "declare ",
    ];
    text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_start).any(|line| {
        STARTS.iter().any(|start| line.starts_with(start.as_bytes()))
            || matches!(line.first(), Some(b'@' | b'%' | b'!' | b'$'))
                && line.split(u8::is_ascii_whitespace).nth(1) == Some(b"=")
    })
}

/// Enough of a text to tell what it is.
pub(super) fn head(text: &[u8]) -> &[u8] {
    &text[..text.len().min(1 << 16)]
}

/// Places a text reader's error in its file, and says so if the file is no IR at all.
pub(super) fn explain(error: Error, name: &str, text: &[u8]) -> Error {
    let head = head(text);
    if resembles_ir(head) {
        error.in_text(name, text)
    } else if head.contains(&0) {
        Error::new("this is neither LLVM text, nor bitcode, nor a container of them")
            .with_help("irweigh reads .ll, .bc, objects with bitcode, .a, .rlib, .gz and .zst")
            .in_file(name)
    } else {
        error.with_help(HOW_TO_COMPILE).in_text(name, text)
    }
}
