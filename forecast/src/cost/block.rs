//! What one heap block costs under each allocator, and how much of it is resident.

use irweigh_subject::{AllocatorModel, Measurement};

use super::{Cost, judge};

const PAGE: u64 = 4096;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Block {
    /// As requested. Nothing is allocated for a size of 0.
    pub(crate) size: u64,
    /// The part that holds nothing yet.
    pub(crate) spare: u64,
    /// The size that it had before `realloc` cut it down, or 0.
    pub(crate) cut_from: u64,
}

impl Block {
    pub(crate) fn full(size: u64) -> Self {
        Self { size, ..Self::default() }
    }

    /// The bytes of the pages that lie wholly in its spare part, on average.
    pub(crate) fn spare_pages(self) -> u64 {
        self.spare.saturating_sub(PAGE)
    }

    /// `untouched` is the share of its spare pages that are never written to. Whole pages that the
    /// allocator adds never are.
    pub(crate) fn cost(self, subject: &Measurement, count: u64, untouched: f64) -> Cost {
        if self.size == 0 {
            return Cost::default();
        }
        let footprint = |model: AllocatorModel| {
            let kept = model.footprint_if_kept(self.cut_from, self.size);
            kept.unwrap_or_else(|| subject.footprint(model, self.size))
        };
        let spent = footprint(judge(subject)).min(self.size.saturating_add(PAGE));
        let resident = spent.saturating_sub((self.spare_pages() as f64 * untouched) as u64);
        let all = |each: u64| i64::try_from(each.saturating_mul(count)).unwrap_or(i64::MAX);
        let cost = Cost::of_each(|model| all(footprint(model)));
        Cost { resident_bytes: all(resident), allocations: all(1), ..cost }
    }
}
