//! Metadata with no bytes for a field that is 0, and few for a small one.
//!
//! ```text
//! | lengths: 2 bits × 4 | 0 to 3 bytes × 4 | lengths | ... |
//! ```
//!
//! Words come in groups of four. The longest length means 4 bytes instead of 3 in a node that has a
//! word so large, which its tag says. A node of fixed size leaves out its trailing zeros; any other
//! begins with its number of words, as one more word. A node of one word is just that word's bytes,
//! and most [locations](location) have a form of their own.

use std::hint::select_unpredictable;

use wide::u32x4;

use super::location;
use crate::storage::interface::Codec;
use crate::storage::interface::tags::md::{self, CODEC as WIDE};
use crate::vocabulary::narrow;
use crate::vocabulary::schema::metadata::NodeKind;

pub struct NarrowWords;

const GROUP: usize = 4;
/// The bytes that writing a group may touch.
const ROOM: usize = 20;

#[inline]
fn length(code: u8, wide: bool) -> usize {
    usize::from(code) + usize::from(wide && code == 3)
}

/// Turns a bit for each word that is 0 into a byte of 1 for each that is not.
const NOT_ZERO: [u32; 16] = {
    let mut table = [0; 16];
    let mut zeros = 0;
    while zeros < 16 {
        table[zeros as usize] = ((!zeros & 15) * 0x0020_4081) & 0x0101_0101;
        zeros += 1;
    }
    table
};

/// Writes four words at `at`. Returns their codes, and where they end.
#[inline(always)]
fn write_group<const IS_WIDE: bool>(words: [u32; GROUP], out: &mut [u8], at: usize) -> (u8, usize) {
    let out: &mut [u8; ROOM] = out[at..].first_chunk_mut().expect("room was made");
    let vector = u32x4::from_array(words);
    let longer = |bytes: u32| {
        let zeros = (vector >> (8 * bytes)).simd_eq(u32x4::splat(0)).to_bitmask();
        NOT_ZERO[zeros as usize % NOT_ZERO.len()]
    };
    // A byte for each word. The multiplications gather their low bits, and add them up.
    let codes = longer(0) + longer(1) + longer(2);
    let lengths = if IS_WIDE { codes + longer(2) } else { codes };
    let codes = (codes.wrapping_mul(0x0104_1040) >> 24) as u8;
    let ends = lengths.wrapping_mul(0x0101_0101).to_le_bytes();
    out[0] = codes;
    for (place, word) in words.iter().enumerate() {
        let start = if place == 0 { 0 } else { ends[place - 1] };
        // The remainder only shows the compiler that no index is out of bounds.
        out[1 + usize::from(start % 16)..][..4].copy_from_slice(&word.to_le_bytes());
    }
    (codes, at + 1 + usize::from(ends[3]))
}

/// Returns the length without the groups of zeros at the end.
#[inline(always)]
fn write_groups<const IS_WIDE: bool>(
    count: Option<u32>,
    mut words: &[u32],
    out: &mut [u8],
) -> usize {
    let word = |words: &[u32], at: usize| words.get(at).copied().unwrap_or(0);
    let mut end = 0;
    let mut kept = 0;
    let mut write = |group| {
        let codes;
        (codes, end) = write_group::<IS_WIDE>(group, out, end);
        kept = select_unpredictable(codes == 0, kept, end);
    };
    if let Some(count) = count {
        write([count, word(words, 0), word(words, 1), word(words, 2)]);
        words = words.get(GROUP - 1..).unwrap_or_default();
    }
    let (groups, last) = words.as_chunks::<GROUP>();
    for &group in groups {
        write(group);
    }
    if !last.is_empty() {
        write([word(last, 0), word(last, 1), word(last, 2), 0]);
    }
    // The number of words is there even if it is 0.
    kept.max(count.is_some().into())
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

/// One to three words after their number, as `write_groups` has them. They are put together in
/// registers, since the hash could not load them while stores of their parts are under way.
#[inline(always)]
fn one_group(words: &[u32]) -> Option<([u8; 16], usize)> {
    let word = |at: usize| words.get(at).copied().unwrap_or(0);
    let bytes = |word: u32| u32::from(word > 0) + u32::from(word > 0xff) + u32::from(word > 0xffff);
    if (word(0) | word(1) | word(2)) >> 24 != 0 {
        return None;
    }
    let [first, second, third] = [bytes(word(0)), bytes(word(1)), bytes(word(2))];
    let codes = 1 | first << 2 | second << 4 | third << 6;
    let pair = u64::from(word(0)) | u64::from(word(1)) << (8 * first);
    let head = u64::from(codes) | (words.len() as u64) << 8 | pair << 16;
    let all = u128::from(head) | u128::from(word(2)) << 16 << (8 * (first + second) % u64::BITS);
    Some((all.to_le_bytes(), (2 + first + second + third) as usize))
}

#[inline(always)]
fn is_location(tag: u8) -> bool {
    tag & !md::DISTINCT == md::of(NodeKind::DILocation)
}

/// At least so many bytes of the scratch space.
#[inline(always)]
fn room(scratch: &mut Vec<u8>, bytes: usize) -> &mut [u8] {
    if scratch.len() < bytes {
        scratch.resize(bytes, 0);
    }
    scratch
}

fn encode_groups<'a>(
    tag: u8,
    words: &[u32],
    fixed: bool,
    scratch: &'a mut Vec<u8>,
) -> (u8, &'a [u8]) {
    let count = narrow(words.len());
    // A location without the mark is one in its own form.
    let wide = words.iter().fold(count, |all, word| all | word) >> 24 != 0 || is_location(tag);
    let out = room(scratch, (words.len() / GROUP + 2) * ROOM);
    let count = (!fixed).then_some(count);
    if wide {
        let len = write_groups::<true>(count, words, out);
        return (tag | WIDE, &out[..len]);
    }
    let len = write_groups::<false>(count, words, out);
    (tag, &out[..len])
}

impl Codec for NarrowWords {
    #[inline(always)]
    fn encode<'a>(
        tag: u8,
        words: &'a [u32],
        fixed: bool,
        scratch: &'a mut Vec<u8>,
    ) -> (u8, &'a [u8]) {
        let short = match *words {
            [word] if fixed => {
                let len = (u32::BITS - word.leading_zeros()).div_ceil(8);
                Some((u128::from(word).to_le_bytes(), len as usize))
            }
            [_] | [_, _] | [_, _, _] if !fixed => one_group(words),
            _ if is_location(tag) => words.first_chunk().and_then(location::encode),
            _ => None,
        };
        let Some((bytes, len)) = short else { return encode_groups(tag, words, fixed, scratch) };
        let out = &mut room(scratch, bytes.len())[..bytes.len()];
        out.copy_from_slice(&bytes);
        (tag, &out[..len])
    }

    fn decode(tag: u8, mut bytes: &[u8], fixed: Option<usize>, words: &mut Vec<u32>) {
        if is_location(tag) {
            return words.extend(location::decode(bytes));
        }
        if fixed == Some(1) {
            return words.push(little_endian(bytes));
        }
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
        little_endian(bytes)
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
            let (tag, bytes) =
                NarrowWords::encode(md::VALUE, &words, fixed.is_some(), &mut scratch);
            let mut back = vec![7];
            NarrowWords::decode(tag, bytes, fixed, &mut back);
            assert_eq!(back[1..], words);
            if fixed == Some(1) {
                assert_eq!(NarrowWords::decode_word(bytes), words[0]);
            }
        }
    }

    #[test]
    fn any_location_comes_back_as_it_was() {
        let mut random = fastrand::Rng::with_seed(4);
        let mut scratch = Vec::new();
        let mut own_form = 0;
        for _ in 0..20_000 {
            let mut number = |bits: u32| random.u32(..) >> random.u32(32 - bits..32);
            let mut words = [0; location::WORDS];
            let references = [2 * number(26), 2 * number(26) + u32::from(number(32) == 1)];
            words[..4].copy_from_slice(&[number(21), number(9), references[0], references[1]]);
            let atom = [number(20), number(4)];
            if random.bool() {
                [words[4], words[6]] = atom;
            }
            words[random.usize(4..location::WORDS)] |= u32::from(random.u8(..8) == 0);
            let tag = md::of(NodeKind::DILocation) | if random.bool() { md::DISTINCT } else { 0 };
            let (tag, bytes) = NarrowWords::encode(tag, &words, true, &mut scratch);
            own_form += usize::from(is_location(tag));
            let mut back = Vec::new();
            NarrowWords::decode(tag, bytes, Some(words.len()), &mut back);
            assert_eq!(back, words);
        }
        assert!((5000..18_000).contains(&own_form), "{own_form}");
    }

    #[test]
    fn a_typical_location_takes_seven_bytes_since_there_is_one_for_each_instruction() {
        let words = [1234, 17, 2_000_000, 2_000_100, 0, 0, 0, 0];
        let tag = md::of(NodeKind::DILocation);
        assert_eq!(NarrowWords::encode(tag, &words, true, &mut Vec::new()).1.len(), 7);
    }
}
