//! What a data layout string says about the scalar types.

use smallvec::{SmallVec, smallvec};

/// Alignments in bytes, each with the width in bits that it is for. A later entry overrides.
type Alignments = SmallVec<[(u64, u64); 8]>;

/// The pointers of one address space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pointers {
    space: u32,
    pub(crate) bits: u32,
    /// The width in which a `getelementptr` computes.
    pub(crate) index_bits: u32,
    pub(super) align: u64,
}

/// The least and the greatest alignment, in bytes, that a type may be given. They differ where the
/// module is silent and LLVM's tools fill the gap in different ways.
#[derive(Clone, Copy, Debug)]
pub(super) struct AlignRange {
    pub(super) least: u64,
    pub(super) greatest: u64,
}

impl AlignRange {
    pub(super) fn exactly(bytes: u64) -> Self {
        Self { least: bytes, greatest: bytes }
    }

    pub(super) fn max(self, other: Self) -> Self {
        Self { least: self.least.max(other.least), greatest: self.greatest.max(other.greatest) }
    }

    /// Rounds an offset up, if the whole range agrees on the result.
    pub(super) fn round(self, offset: u64) -> Option<u64> {
        let rounded = offset.checked_next_multiple_of(self.least)?;
        rounded.is_multiple_of(self.greatest).then_some(rounded)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Target {
    /// Whether the module has a string at all.
    stated: bool,
    integers: Alignments,
    floats: Alignments,
    vectors: Alignments,
    pub(super) aggregate_align: u64,
    pointers: SmallVec<[Pointers; 4]>,
}

impl Target {
    /// None if any part of the string is not understood, since that part may change a size.
    pub(super) fn parse(text: &[u8]) -> Option<Self> {
        let mut target = Self {
            stated: !text.is_empty(),
            integers: smallvec![(8, 1), (16, 2), (32, 4), (64, 4)],
            floats: SmallVec::new(),
            vectors: SmallVec::new(),
            aggregate_align: 1,
            pointers: smallvec![Pointers { space: 0, bits: 64, index_bits: 64, align: 8 }],
        };
        str::from_utf8(text).ok()?.split_terminator('-').try_for_each(|part| target.apply(part))?;
        Some(target)
    }

    fn apply(&mut self, part: &str) -> Option<()> {
        let (name, numbers) =
            part.split_at(part.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(part.len()));
        let number = |at: usize| numbers.split(':').nth(at)?.parse::<u32>().ok();
        let align = |at: usize| {
            let bits = number(at).filter(|&bits| bits >= 8 && bits.is_power_of_two())?;
            Some(u64::from(bits / 8))
        };
        match name {
            "i" => self.integers.push((number(0)?.into(), align(1)?)),
            "f" => self.floats.push((number(0)?.into(), align(1)?)),
            "v" => self.vectors.push((number(0)?.into(), align(1)?)),
            "a" => self.aggregate_align = if number(1)? == 0 { 1 } else { align(1)? },
            "p" | "pu" | "pe" | "pue" | "peu" => {
                let space = if numbers.starts_with(':') { 0 } else { number(0)? };
                let bits = number(1).filter(|&bits| bits > 0)?;
                let index_bits = Some(number(4).unwrap_or(bits)).filter(|&bits| bits > 0)?;
                self.pointers.push(Pointers { space, bits, index_bits, align: align(2)? });
            }
            // None of these changes a size or an offset.
            "e" | "E" | "m" | "n" | "ni" | "s" | "S" | "P" | "G" | "A" | "Fi" | "Fn" => {}
            _ => return None,
        }
        Some(())
    }

    /// An address space that is not listed has the pointers of space 0.
    pub(super) fn pointers(&self, space: u32) -> Pointers {
        let listed = |space| self.pointers.iter().rfind(|pointers| pointers.space == space);
        *listed(space).or(listed(0)).expect("space 0 is always listed")
    }

    /// That of the next wider integer that is listed, or else of the widest.
    pub(super) fn integer_align(&self, bits: u64) -> AlignRange {
        let widths = || self.integers.iter().map(|&(width, _)| width);
        let wider = widths().filter(|&width| width >= bits).min();
        let least = wider.or(widths().max()).and_then(|width| listed(&self.integers, width));
        let least = least.unwrap_or(1);
        // LLVM adds `i128:128` to the strings of older producers, and a module with no string is
        // compiled with its target's.
        let open = wider.is_none() || !self.stated;
        AlignRange { least, greatest: if open { natural(bits).min(16).max(least) } else { least } }
    }

    pub(super) fn float_align(&self, bits: u64) -> u64 {
        listed(&self.floats, bits).unwrap_or(natural(bits))
    }

    pub(super) fn vector_align(&self, bits: u64) -> u64 {
        listed(&self.vectors, bits).unwrap_or(natural(bits))
    }
}

fn listed(alignments: &Alignments, bits: u64) -> Option<u64> {
    alignments.iter().rfind(|&&(width, _)| width == bits).map(|&(_, align)| align)
}

fn natural(bits: u64) -> u64 {
    bits.div_ceil(8).next_power_of_two()
}
