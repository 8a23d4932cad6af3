//! Metadata with no bytes for a field that is 0, and few for a small one.
//!
//! ```text
//! | lengths: 2 bits × 4 | 0 to 3 bytes × 4 | lengths | ... |
//! ```
//!
//! Words come in groups of four. The longest length means 4 bytes instead of 3 in a node that has a
//! word so large, which its tag says. A node of fixed size leaves out its trailing zeros; any other
//! begins with its number of words, as one more word.

use crate::storage::interface::Codec;
use crate::storage::interface::tags::md::CODEC as WIDE;
use crate::vocabulary::narrow;

pub struct NarrowWords;

const GROUP: usize = 4;

#[inline]
fn length(code: u8, wide: bool) -> usize {
    usize::from(code) + usize::from(wide && code == 3)
}

/// Writes up to four words at `at`, and returns where they end. There must be room for 17 bytes.
#[inline(always)]
fn write_group(words: &[u32], wide: bool, out: &mut [u8], at: usize) -> usize {
    let out: &mut [u8; 1 + GROUP * 4] = out[at..].first_chunk_mut().expect("room was made");
    let mut codes = 0;
    let mut end = 1;
    for (&word, shift) in words.iter().zip([0, 2, 4, 6]) {
        let code = u8::from(word > 0) + u8::from(word > 0xff) + u8::from(word > 0xffff);
        out[end..end + 4].copy_from_slice(&word.to_le_bytes());
        codes |= code << shift;
        end += length(code, wide);
    }
    out[0] = codes;
    at + end
}

fn little_endian(bytes: &[u8]) -> u32 {
    bytes.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte))
}

/// Reads four words, and returns the bytes after them.
fn read_group(bytes: &[u8], wide: bool) -> ([u32; GROUP], &[u8]) {
    let codes = bytes[0];
    let mut rest = &bytes[1..];
    let words = [0, 2, 4, 6].map(|shift| {
        let word;
        (word, rest) = rest.split_at(length(codes >> shift & 3, wide));
        little_endian(word)
    });
    (words, rest)
}

impl Codec for NarrowWords {
    #[inline(always)]
    fn encode<'a>(
        tag: u8,
        words: &'a [u32],
        fixed: bool,
        scratch: &'a mut Vec<u8>,
    ) -> (u8, &'a [u8]) {
        let count = narrow(words.len());
        let words = &words[..words.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1)];
        let wide = words.iter().fold(count, |all, word| all | word) >> 24 != 0;
        let room = (words.len() / GROUP + 2) * (1 + GROUP * 4);
        if scratch.len() < room {
            scratch.resize(room, 0);
        }
        let mut end = 0;
        let mut rest = words;
        if !fixed {
            let word = |at| words.get(at).copied().unwrap_or(0);
            end = write_group(&[count, word(0), word(1), word(2)], wide, scratch, 0);
            rest = words.get(GROUP - 1..).unwrap_or_default();
        }
        let (groups, last) = rest.as_chunks::<GROUP>();
        for group in groups {
            end = write_group(group, wide, scratch, end);
        }
        if !last.is_empty() {
            end = write_group(last, wide, scratch, end);
        }
        (if wide { tag | WIDE } else { tag }, &scratch[..end])
    }

    fn decode(tag: u8, mut bytes: &[u8], fixed: Option<usize>, words: &mut Vec<u32>) {
        let start = words.len();
        let wide = tag & WIDE != 0;
        let count = fixed.unwrap_or_else(|| {
            let first;
            (first, bytes) = read_group(bytes, wide);
            words.extend_from_slice(&first[1..]);
            first[0] as usize
        });
        while !bytes.is_empty() {
            let group;
            (group, bytes) = read_group(bytes, wide);
            words.extend_from_slice(&group);
        }
        words.resize(start + count, 0);
    }

    fn decode_word(bytes: &[u8]) -> u32 {
        little_endian(bytes.get(1..).unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_words_come_back_as_they_were() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut scratch = Vec::new();
        for _ in 0..5000 {
            let word = |random: &mut fastrand::Rng| {
                random.u32(..).checked_shr(random.u32(..48)).unwrap_or(0)
            };
            let words: Vec<u32> = (0..random.usize(..14)).map(|_| word(&mut random)).collect();
            let fixed = random.bool().then_some(words.len());
            let (tag, bytes) = NarrowWords::encode(5, &words, fixed.is_some(), &mut scratch);
            let mut back = vec![7];
            NarrowWords::decode(tag, bytes, fixed, &mut back);
            assert_eq!(back[1..], words);
            if fixed == Some(1) {
                assert_eq!(NarrowWords::decode_word(bytes), words[0]);
            }
        }
    }

    #[test]
    fn a_typical_location_takes_ten_bytes_since_there_is_one_for_each_instruction() {
        let words = [1234, 17, 2_000_000, 2_000_002, 0, 0, 0, 0];
        assert_eq!(NarrowWords::encode(5, &words, true, &mut Vec::new()).1.len(), 10);
    }
}
