//! Classes of bytes, tested sixteen at a time. A loop over single bytes would mispredict its exit
//! once per token.

use wide::u8x16;

use crate::formats::syntax::is_name_byte;

pub(super) const CHUNK: usize = 16;

/// Sixteen bytes of input. Past the end they are zero, which is in no class.
#[derive(Clone, Copy)]
pub(super) struct Chunk(pub(super) [u8; CHUNK]);

impl Chunk {
    #[inline]
    pub(super) fn at(source: &[u8], position: usize) -> Self {
        match source.get(position..position + CHUNK) {
            Some(bytes) => Self(bytes.try_into().expect("the range is one chunk long")),
            None => Self::padded(source, position),
        }
    }

    #[cold]
    fn padded(source: &[u8], position: usize) -> Self {
        let rest = source.get(position..).unwrap_or_default();
        let mut bytes = [0; CHUNK];
        bytes[..rest.len()].copy_from_slice(rest);
        Self(bytes)
    }

    /// One bit for each byte that is among `wanted`.
    #[inline]
    pub(super) fn any_of<const N: usize>(self, wanted: [u8; N]) -> u32 {
        let bytes = u8x16::from_array(self.0);
        wanted
            .iter()
            .fold(u8x16::splat(0), |found, &byte| found | bytes.simd_eq(u8x16::splat(byte)))
            .to_bitmask()
    }

    /// How many bytes at the start are in [`is_name_byte`].
    #[inline]
    pub(super) fn name_bytes(self) -> usize {
        let bytes = u8x16::from_array(self.0);
        let letters = within(bytes | u8x16::splat(0x20), b'a', b'z');
        let signs = within(bytes, b'-', b'.')
            | bytes.simd_eq(u8x16::splat(b'_'))
            | bytes.simd_eq(u8x16::splat(b'$'));
        (letters | within(bytes, b'0', b'9') | signs).to_bitmask().trailing_ones() as usize
    }

    /// The first eight bytes, little-endian.
    #[inline]
    pub(super) fn head(self) -> u64 {
        u64::from_le_bytes(*self.0.first_chunk().expect("a chunk has eight bytes"))
    }

    /// The value of the digits at the start and how many they are, up to eight.
    #[inline]
    pub(super) fn digits(self) -> (u32, usize) {
        const EACH: u64 = 0x0101_0101_0101_0101;
        let values = self.head() ^ (0x30 * EACH);
        let others = (values.wrapping_add(0x76 * EACH) | values) & (0x80 * EACH);
        let count = others.trailing_zeros() / 8;
        // Pad with leading zeros, then join neighbours: digits to pairs, to fours, to all eight.
        let values = values.checked_shl(64 - 8 * count).unwrap_or(0);
        let pairs = (values * 10 + (values >> 8)) & 0x00ff_00ff_00ff_00ff;
        let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
        (fours.wrapping_mul(10_000).wrapping_add(fours >> 32) as u32, count as usize)
    }
}

#[inline]
fn within(bytes: u8x16, first: u8, last: u8) -> u8x16 {
    (bytes - u8x16::splat(first))
        .saturating_sub(u8x16::splat(last - first))
        .simd_eq(u8x16::splat(0))
}

const NAME: u8 = 1;
const COLON: u8 = 2;
const TRIVIA: u8 = 4;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte as usize] = match byte {
            _ if is_name_byte(byte) => NAME,
            b':' => COLON,
            b' ' | b'\t' | b'\n' | b'\r' | b';' | b'/' => TRIVIA,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// Whether the byte, right after a keyword, would make it a longer word or a label.
#[inline]
pub(super) fn extends_word(byte: u8) -> bool {
    CLASSES[usize::from(byte)] & (NAME | COLON) != 0
}

/// Whether white space or a comment may start with the byte.
#[inline]
pub(super) fn starts_trivia(byte: u8) -> bool {
    CLASSES[usize::from(byte)] & TRIVIA != 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chunks_and_single_bytes_agree_on_every_class() {
        for byte in 0..=u8::MAX {
            let chunk = Chunk::at(&[b'1', byte], 0);
            assert_eq!(chunk.name_bytes() == 2, is_name_byte(byte), "{byte}");
            assert_eq!(chunk.digits().1 == 2, byte.is_ascii_digit(), "{byte}");
        }
    }

    #[test]
    fn up_to_eight_digits_are_read_at_once() {
        let digits = |text: &str| Chunk::at(text.as_bytes(), 0).digits();
        assert_eq!(
            ["", "7,", "01203x4", "999999999"].map(digits),
            [(0, 0), (7, 1), (1203, 5), (99_999_999, 8)]
        );
    }
}
