//! Fixed-width and variable-width integers at any bit position.
//!
//! The only state is the position, and each read is one unaligned 8-byte load. Bits past the end
//! read as zero, so no read can fail: the caller checks for an overrun once per record.

use super::chunks::{AT_ONCE, Split, join, low_bits, top_bits};

/// How many bits of [`Bits::peek`] are valid wherever in a byte the position is.
const PEEK_BITS: u32 = 57;

/// Set by a number too large for 64 bits. It lies past the end of any input.
const SPOILED: u64 = 1 << 62;

#[derive(Clone, Copy)]
pub(super) struct Bits<'a> {
    bytes: &'a [u8],
    position: u64,
}

impl<'a> Bits<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    #[inline(always)]
    pub(super) fn position(&self) -> u64 {
        self.position
    }

    pub(super) fn seek(&mut self, position: u64) {
        self.position = position;
    }

    /// Lends a copy to code that is not in line, so that this one can stay in registers.
    #[inline(always)]
    pub(super) fn lend<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let mut copy = Self { bytes: self.bytes, position: self.position };
        let result = read(&mut copy);
        self.position = copy.position;
        result
    }

    pub(super) fn end(&self) -> u64 {
        self.bytes.len() as u64 * 8
    }

    pub(super) fn align_to_word(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }

    #[inline(always)]
    fn peek(&self) -> u64 {
        let at = self.position / 8;
        let word = if at + 8 <= self.bytes.len() as u64 {
            let at = at as usize;
            u64::from_le_bytes(self.bytes[at..at + 8].try_into().expect("eight bytes"))
        } else {
            last_word(self.bytes, at)
        };
        word >> (self.position % 8)
    }

    /// `width` is at most 32.
    #[inline(always)]
    pub(super) fn fixed(&mut self, width: u32) -> u64 {
        let value = self.peek() & low_bits(width);
        self.position += u64::from(width);
        value
    }

    /// The same with the mask of that width.
    #[inline(always)]
    pub(super) fn masked(&mut self, width: u8, mask: u32) -> u64 {
        let value = self.peek() & u64::from(mask);
        self.position += u64::from(width);
        value
    }

    /// Chunks of `width` bits, from 2 to 32, whose top bit says that another follows.
    #[inline(always)]
    pub(super) fn vbr(&mut self, width: u32) -> u64 {
        let more = 1 << (width - 1);
        let mut value = 0;
        let mut shift = 0;
        loop {
            let chunk = self.fixed(width);
            value |= (chunk & (more - 1)) << shift;
            if chunk & more == 0 {
                return value;
            }
            shift += width - 1;
            if shift >= u64::BITS {
                self.position = SPOILED;
                return 0;
            }
        }
    }

    /// The lengths of numbers follow no pattern that a branch predictor could learn. So for the
    /// usual widths, up to seven chunks are measured and joined without a branch.
    #[inline(always)]
    pub(super) fn usual_vbr<const WIDTH: u32>(&mut self) -> u64 {
        const { assert!(7 * WIDTH <= PEEK_BITS) };
        let more = const { top_bits(WIDTH, 7) };
        let word = self.peek();
        let last = !word & more;
        if last == 0 {
            let (value, position) = long_vbr(self.bytes, self.position, WIDTH);
            self.position = position;
            return value;
        }
        self.position += u64::from(last.trailing_zeros()) + 1;
        join::<WIDTH>(word & (last ^ (last - 1)) & !more)
    }

    /// The same for a number that is seldom longer than one chunk.
    #[inline(always)]
    pub(super) fn short_vbr6(&mut self) -> u64 {
        let chunk = self.peek() & 63;
        if chunk >= 32 {
            return self.vbr6();
        }
        self.position += 6;
        chunk
    }

    /// Nearly all numbers have this form.
    #[inline(always)]
    pub(super) fn vbr6(&mut self) -> u64 {
        self.usual_vbr::<6>()
    }

    /// In a run of numbers, finding where each starts would wait on a load. This takes up to four
    /// from one load instead, and so needs room for three more than it reads.
    #[inline(always)]
    pub(super) fn fill_vbr6(&mut self, count: usize, room: &mut [u64]) {
        let mut index = 0;
        while index < count {
            let numbers = room[index..].first_chunk_mut().expect("there is room beyond the last");
            let word = self.peek();
            let split = Split::of(word);
            split.read(word, numbers);
            let left = count - index;
            if left <= split.count.into() {
                self.position += u64::from(split.ends[(left - 1) % AT_ONCE]);
                return;
            }
            self.position += u64::from(split.end);
            index += usize::from(split.count);
            if split.count == 0 {
                (numbers[0], self.position) = long_vbr(self.bytes, self.position, 6);
                index += 1;
            }
        }
    }

    /// `width` is from 1 to 32.
    #[inline(always)]
    pub(super) fn fill_fixed(
        &mut self,
        width: u32,
        values: &mut [u64],
        decode: impl Fn(u64) -> u64,
    ) {
        for value in values {
            *value = decode(self.fixed(width));
        }
    }

    /// Whole bytes between two word boundaries.
    pub(super) fn blob(&mut self, length: u64) -> Option<&'a [u8]> {
        self.align_to_word();
        let rest = self.bytes.get(usize::try_from(self.position / 8).ok()?..)?;
        let blob = rest.get(..usize::try_from(length).ok()?)?;
        self.position += length * 8;
        self.align_to_word();
        Some(blob)
    }
}

/// Takes the parts of the reader, so that the caller's can stay in registers.
#[cold]
#[inline(never)]
fn long_vbr(bytes: &[u8], position: u64, width: u32) -> (u64, u64) {
    let mut bits = Bits { bytes, position };
    (bits.vbr(width), bits.position)
}

#[cold]
fn last_word(bytes: &[u8], at: u64) -> u64 {
    let rest = usize::try_from(at).ok().and_then(|at| bytes.get(at..)).unwrap_or_default();
    rest.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn encode_vbr(width: usize, skip: usize, mut value: u64) -> (Vec<u8>, u64) {
        let mut bits = 0u128;
        let mut length = skip;
        let more = 1 << (width - 1);
        while value >= more {
            bits |= u128::from(value & (more - 1) | more) << length;
            value >>= width - 1;
            length += width;
        }
        bits |= u128::from(value) << length;
        length += width;
        // What follows the number must not leak into it.
        bits |= u128::MAX << length;
        (bits.to_le_bytes()[..length.div_ceil(8)].to_vec(), length as u64)
    }

    #[test]
    fn numbers_of_every_length_read_back_at_every_alignment() {
        for skip in 0..8 {
            for value in (0..64).flat_map(|n| [u64::MAX >> n, 0x9e37_79b9_7f4a_7c15 >> n, 1 << n]) {
                for width in [7, 8] {
                    let (bytes, end) = encode_vbr(width, skip, value);
                    let mut bits = Bits::new(&bytes);
                    bits.seek(skip as u64);
                    let read =
                        if width == 7 { bits.usual_vbr::<7>() } else { bits.usual_vbr::<8>() };
                    assert_eq!((read, bits.position()), (value, end));
                }
                let (bytes, end) = encode_vbr(6, skip, value);
                let mut bits = Bits::new(&bytes);
                bits.seek(skip as u64);
                let mut in_a_run = bits;
                let mut run = [0; AT_ONCE];
                in_a_run.fill_vbr6(1, &mut run);
                assert_eq!((run[0], in_a_run.position()), (value, end));
                assert_eq!((bits.vbr6(), bits.position()), (value, end));
            }
        }
    }

    #[test]
    fn a_run_reads_as_its_numbers_do_one_by_one() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let sparse = random.u8(..);
            let bytes: Vec<u8> =
                (0..200).map(|_| random.u8(..) & (sparse | random.u8(..))).collect();
            let count = random.usize(..30);
            let mut bits = Bits::new(&bytes);
            bits.seek(random.u64(..8));
            let mut in_a_run = bits;
            let expected: Vec<u64> = (0..count).map(|_| bits.vbr(6)).collect();
            let mut run = vec![0; count + AT_ONCE - 1];
            in_a_run.fill_vbr6(count, &mut run);
            assert_eq!((&run[..count], in_a_run.position()), (&expected[..], bits.position()));
        }
    }

    #[test]
    fn an_endless_number_counts_as_an_overrun() {
        let mut bits = Bits::new(&[0xff; 64]);
        bits.vbr6();
        assert!(bits.position() > bits.end());
    }
}
