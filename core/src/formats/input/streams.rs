//! Finds the bitcode streams in a buffer. Apple puts a wrapper around each, and a linker puts the
//! embedded streams of its objects end to end, with padding.

use std::ops::Range;

use super::damaged;
use super::file_type::{BITCODE, WRAPPER};
use crate::support::Error;

/// Bytes at the end that LLVM ignores, since they are too few for a block. Some archivers leave such.
const STRAY_BYTES: usize = 8;

/// Where each stream lies. `bytes` starts with the signature of bitcode or of the wrapper.
pub(super) fn split(bytes: &[u8]) -> Result<Vec<Range<usize>>, Error> {
    let mut streams = Vec::new();
    let mut at = 0;
    while at < bytes.len() {
        let rest = &bytes[at..];
        let stream = if rest.starts_with(WRAPPER) {
            unwrap(rest)?
        } else if rest.starts_with(BITCODE) {
            0..stream_length(rest)
        } else if matches!(rest[0], 0 | b'\n') {
            at += 1;
            continue;
        } else if rest.len() <= STRAY_BYTES {
            break;
        } else {
            return Err(damaged("the bitcode is followed by something else").or_at(at));
        };
        streams.push(at + stream.start..at + stream.end);
        at += stream.end;
    }
    Ok(streams)
}

fn word(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}

/// The wrapper's words are its signature, a version, an offset, a size and a CPU type.
fn unwrap(bytes: &[u8]) -> Result<Range<usize>, Error> {
    word(bytes, 8)
        .zip(word(bytes, 12))
        .map(|(offset, size)| offset..offset.saturating_add(size))
        .filter(|range| bytes.get(range.clone()).is_some_and(|inner| inner.starts_with(BITCODE)))
        .ok_or_else(|| damaged("the bitcode wrapper promises more than the file holds"))
}

/// Steps over the outermost blocks, each a word that opens it, a count of words, and those words.
/// A block that runs past the end is left for the reader to report.
fn stream_length(bytes: &[u8]) -> usize {
    let mut at = BITCODE.len();
    while at + STRAY_BYTES < bytes.len() && bytes[at] & 3 == 1 {
        let words = word(bytes, at + 4).unwrap_or(usize::MAX);
        at = words.saturating_mul(4).saturating_add(at + 8).min(bytes.len());
    }
    at
}
