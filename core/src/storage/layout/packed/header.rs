//! A node's tag and length, in as few elements as they fit.
//!
//! ```text
//! words | tag 8 bits, length 24 |  or  | tag, all ones | length |
//! bytes | one of the usual pairs |  or  | SHORT | tag | length |  or  | LONG | tag | length 4 |
//! ```

use crate::storage::interface::Element;
use crate::storage::interface::tags::md;
use crate::vocabulary::narrow;
use crate::vocabulary::schema::metadata::NodeKind;

/// The most elements that a header takes.
pub(super) const MOST: usize = 6;

const SHORT: u8 = u8::MAX - 1;
const LONG: u8 = u8::MAX;

/// The tags that most nodes have, each with the number of lengths, from 0, that need no more than
/// the one byte. A string has the tag 0.
const USUAL_TAGS: [(u8, u8); 8] = [
    (0, 80),
    (md::of(NodeKind::Tuple), 48),
    (md::of(NodeKind::DILocation), 14),
    (md::of(NodeKind::DILocation) | md::DISTINCT, 14),
    (md::of(NodeKind::DILexicalBlock) | md::DISTINCT, 16),
    (md::of(NodeKind::DILocalVariable), 32),
    (md::of(NodeKind::DISubprogram) | md::DISTINCT, 44),
    (md::VALUE, 5),
];

/// The usual pairs of a tag and a length, from both sides.
struct Usual {
    /// For each tag, its first byte and its number of lengths.
    by_tag: [(u8, u8); 256],
    /// For each byte, its tag and its length.
    by_byte: [(u8, u8); 256],
}

static USUAL: Usual = {
    let mut by_tag = [(0, 0); 256];
    let mut by_byte = [(0, 0); 256];
    let mut byte = 0;
    let mut usual = USUAL_TAGS.as_slice();
    while let &[(tag, lengths), ref rest @ ..] = usual {
        by_tag[tag as usize] = (byte, lengths);
        let mut len = 0;
        while len < lengths {
            by_byte[byte as usize] = (tag, len);
            byte += 1;
            len += 1;
        }
        usual = rest;
    }
    assert!(byte <= SHORT);
    Usual { by_tag, by_byte }
};

const LONG_WORDS: u32 = u32::MAX >> 8;

#[inline(always)]
pub(super) fn write<E: Element>(tag: u8, len: usize, out: &mut Vec<E>) {
    let (first, lengths) = USUAL.by_tag[usize::from(tag)];
    let mut push = |bytes: &[u8]| out.extend_from_slice(bytemuck::cast_slice(bytes));
    if size_of::<E>() > 1 {
        let len = narrow(len);
        let words = [u32::from(tag) | len.min(LONG_WORDS) << 8, len];
        push(bytemuck::cast_slice(if len < LONG_WORDS { &words[..1] } else { &words }));
    } else if len < lengths.into() {
        push(&[first + len as u8]);
    } else if let Ok(len) = u8::try_from(len) {
        push(&[SHORT, tag, len]);
    } else {
        push(&[LONG, tag]);
        push(&narrow(len).to_le_bytes());
    }
}

/// The tag, the length, and how many elements held them.
#[inline(always)]
pub(super) fn read<E: Element>(node: &[E]) -> (u8, usize, usize) {
    if size_of::<E>() > 1 {
        let words: &[u32] = bytemuck::cast_slice(node);
        return match words[0] >> 8 {
            LONG_WORDS => (words[0] as u8, words[1] as usize, 2),
            len => (words[0] as u8, len as usize, 1),
        };
    }
    match *bytemuck::cast_slice(node) {
        [SHORT, tag, len, ..] => (tag, len.into(), 3),
        [LONG, tag, a, b, c, d, ..] => (tag, u32::from_le_bytes([a, b, c, d]) as usize, 6),
        [usual, ..] => {
            let (tag, len) = USUAL.by_byte[usize::from(usual)];
            (tag, len.into(), 1)
        }
        [] => unreachable!("every node has a header"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn round_trip<E: Element>(tag: u8, len: usize) {
        let mut header = Vec::<E>::new();
        write(tag, len, &mut header);
        assert_eq!(read(&header), (tag, len, header.len()));
    }

    #[test]
    fn every_tag_comes_back_with_short_and_long_lengths() {
        for tag in 0..=u8::MAX {
            for len in (0..300).chain([0xff_fffe, 0xff_ffff, 1 << 31]) {
                round_trip::<u8>(tag, len);
                round_trip::<u32>(tag, len);
            }
        }
    }
}
