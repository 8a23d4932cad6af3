//! Fixed-width and variable-width integers at any bit position.
//!
//! The only state is the position, and each read is one unaligned 8-byte load. Bits past the end
//! read as zero, so no read can fail: the caller checks for an overrun once per record.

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

    pub(super) fn position(&self) -> u64 {
        self.position
    }

    pub(super) fn seek(&mut self, position: u64) {
        self.position = position;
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
        let more = const { repeated(1 << (WIDTH - 1), WIDTH, 7 * WIDTH) };
        let word = self.peek();
        let last = !word & more;
        if last == 0 {
            let (value, position) = long_vbr(self.bytes, self.position, WIDTH);
            self.position = position;
            return value;
        }
        self.position += u64::from(last.trailing_zeros()) + 1;
        // Each step moves every other part down to its neighbour: chunks, then pairs, then fours.
        let chunks = word & (last ^ (last - 1)) & !more;
        let odd = chunks & const { repeated(low_bits(WIDTH) << WIDTH, 2 * WIDTH, 64) };
        let pairs = chunks - (odd >> 1);
        let odd = pairs & const { repeated(low_bits(2 * WIDTH) << (2 * WIDTH), 4 * WIDTH, 64) };
        let fours = pairs - 3 * (odd >> 2);
        fours & low_bits(4 * WIDTH) | fours >> (4 * WIDTH) << (4 * WIDTH - 4)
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

    /// In a run of numbers, finding where each starts would wait on a load. This walks the chunks
    /// of one load instead, and moves on to the next number by arithmetic.
    #[inline(always)]
    pub(super) fn fill_vbr6(&mut self, values: &mut [u64]) {
        let mut index = 0;
        let mut value = 0;
        let mut shift = 0;
        while shift < u64::from(u64::BITS) {
            let word = self.peek();
            for at in 0..u64::from(PEEK_BITS / 6) {
                let Some(slot) = values.get_mut(index) else {
                    self.position += at * 6;
                    return;
                };
                // All ones if the number goes on.
                let more = ((word << (58 - at * 6)) as i64 >> 63) as u64;
                value |= (word >> (at * 6) & 31).wrapping_shl(shift as u32);
                *slot = value;
                index = index.wrapping_add(1).wrapping_add(more as usize);
                value &= more;
                shift = (shift + 5) & more;
            }
            self.position += u64::from(PEEK_BITS / 6 * 6);
        }
        self.position = SPOILED;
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
    #[inline(always)]
    pub(super) fn blob(&mut self, length: u64) -> Option<&'a [u8]> {
        self.align_to_word();
        let rest = self.bytes.get(usize::try_from(self.position / 8).ok()?..)?;
        let blob = rest.get(..usize::try_from(length).ok()?)?;
        self.position += length * 8;
        self.align_to_word();
        Some(blob)
    }
}

#[inline(always)]
const fn low_bits(count: u32) -> u64 {
    (1 << count) - 1
}

/// A pattern at every multiple of `period` below `end`.
const fn repeated(pattern: u64, period: u32, end: u32) -> u64 {
    if end <= period {
        pattern
    } else {
        pattern | repeated(pattern, period, end - period) << period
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
                for (width, read) in
                    [(7, Bits::usual_vbr::<7> as fn(&mut _) -> _), (8, Bits::usual_vbr::<8>)]
                {
                    let (bytes, end) = encode_vbr(width, skip, value);
                    let mut bits = Bits::new(bytes.leak());
                    bits.seek(skip as u64);
                    assert_eq!((read(&mut bits), bits.position()), (value, end));
                }
                let (bytes, end) = encode_vbr(6, skip, value);
                let mut bits = Bits::new(&bytes);
                bits.seek(skip as u64);
                let mut in_a_run = bits;
                let mut run = [0];
                in_a_run.fill_vbr6(&mut run);
                assert_eq!((run[0], in_a_run.position()), (value, end));
                assert_eq!((bits.vbr6(), bits.position()), (value, end));
            }
        }
    }

    #[test]
    fn an_endless_number_counts_as_an_overrun() {
        let mut bits = Bits::new(&[0xff; 64]);
        bits.vbr6();
        assert!(bits.position() > bits.end());
    }
}
