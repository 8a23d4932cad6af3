//! Variable-width numbers, several chunks at a time. A chunk's top bit says that another follows.

#[inline(always)]
pub(super) const fn low_bits(count: u32) -> u64 {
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

/// The top bits of so many chunks.
pub(super) const fn top_bits(width: u32, chunks: u32) -> u64 {
    repeated(1 << (width - 1), width, chunks * width)
}

/// Closes the gaps between up to eight chunks whose top bits are 0. Each step moves every other
/// part down to its neighbour: chunks, then pairs, then fours.
#[inline(always)]
pub(super) fn join<const WIDTH: u32>(chunks: u64) -> u64 {
    let odd = chunks & const { repeated(low_bits(WIDTH) << WIDTH, 2 * WIDTH, 64) };
    let pairs = chunks - (odd >> 1);
    let odd = pairs & const { repeated(low_bits(2 * WIDTH) << (2 * WIDTH), 4 * WIDTH, 64) };
    let fours = pairs - 3 * (odd >> 2);
    fours & low_bits(4 * WIDTH) | fours >> (4 * WIDTH) << (4 * WIDTH - 4)
}

/// The most numbers that one [`Split`] gives.
pub(super) const AT_ONCE: usize = 4;

const CHUNKS: u32 = 8;
const TOP_BITS: u64 = top_bits(6, CHUNKS);

/// Where the first numbers lie among eight chunks of six bits.
#[derive(Clone, Copy)]
pub(super) struct Split {
    /// Of each number in the joined chunks: a mask of its bits, and how many they are.
    masks: [u64; AT_ONCE],
    widths: [u8; AT_ONCE],
    /// Where each ends in the stream, and where the last does.
    pub(super) ends: [u8; AT_ONCE],
    pub(super) end: u8,
    /// 0 if the first number is longer than all the chunks.
    pub(super) count: u8,
}

/// The product has the eight top bits in its highest byte, in some order.
#[inline(always)]
const fn pattern(word: u64) -> usize {
    ((word & TOP_BITS).wrapping_mul(0x0008_0100_2108_4000) >> 56) as usize
}

static SPLITS: [Split; 256] = {
    let none =
        Split { masks: [0; AT_ONCE], widths: [0; AT_ONCE], ends: [0; AT_ONCE], end: 0, count: 0 };
    let mut splits = [none; 256];
    let mut is_taken = [false; 256];
    let mut goes_on = 0;
    while goes_on < 256 {
        let mut split = none;
        let mut word = 0;
        let mut chunk = 0;
        while chunk < CHUNKS as u8 {
            let number = split.count as usize;
            if goes_on >> chunk & 1 == 1 {
                word |= 32 << (6 * chunk);
            } else if number < AT_ONCE {
                split.widths[number] = 5 * (chunk + 1 - split.end / 6);
                split.end = 6 * (chunk + 1);
                split.ends[number] = split.end;
                split.masks[number] = low_bits(split.widths[number] as u32);
                split.count += 1;
            }
            chunk += 1;
        }
        assert!(!is_taken[pattern(word)], "each pattern has a place of its own");
        is_taken[pattern(word)] = true;
        splits[pattern(word)] = split;
        goes_on += 1;
    }
    splits
};

impl Split {
    #[inline(always)]
    pub(super) fn of(word: u64) -> &'static Self {
        &SPLITS[pattern(word)]
    }

    /// Those beyond the count are 0.
    #[inline(always)]
    pub(super) fn read(&self, word: u64, numbers: &mut [u64; AT_ONCE]) {
        let mut joined = join::<6>(word & (low_bits(6 * CHUNKS) ^ TOP_BITS));
        for (at, number) in numbers.iter_mut().enumerate() {
            *number = joined & self.masks[at];
            joined = joined.wrapping_shr(self.widths[at].into());
        }
    }
}
