//! What a change costs.

mod block;
mod estimate;

use std::cmp::Reverse;
use std::iter::Sum;
use std::ops::{Add, Neg, Sub};

pub(crate) use block::Block;
pub(crate) use estimate::Estimate;
pub use estimate::Range;
use irweigh_subject::{AllocatorModel, Measurement};
use serde::Serialize;

/// A change in the live heap. A saving is negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Cost {
    /// As the program asks for them.
    pub requested_bytes: i64,
    /// In glibc's whole chunks.
    pub glibc_bytes: i64,
    /// In the classes of jemalloc from 5.3.1 on.
    pub jemalloc_bytes: i64,
    /// In those of earlier versions.
    pub jemalloc_5_3_0_bytes: i64,
    /// In mimalloc's.
    pub mimalloc_bytes: i64,
    /// Under the allocator that was measured, without the pages that are never touched.
    pub resident_bytes: i64,
    /// The number of live blocks.
    pub allocations: i64,
}

/// The allocator by which changes are judged: the measured one, or glibc if that has no model.
pub fn judge(subject: &Measurement) -> AllocatorModel {
    use AllocatorModel::{Glibc, Jemalloc, Jemalloc530, Mimalloc};
    match subject.allocator_model {
        own @ (Jemalloc | Jemalloc530 | Mimalloc) => own,
        _ => Glibc,
    }
}

impl Cost {
    /// For bytes that lie in no listed block, so that no size class applies.
    pub(crate) fn unrounded(bytes: i64) -> Self {
        Self::of_each(|_| bytes)
    }

    /// With no blocks, and all its bytes resident. The requested ones are under `Unrounded`.
    pub(crate) fn of_each(under: impl Fn(AllocatorModel) -> i64) -> Self {
        Self {
            requested_bytes: under(AllocatorModel::Unrounded),
            glibc_bytes: under(AllocatorModel::Glibc),
            jemalloc_bytes: under(AllocatorModel::Jemalloc),
            jemalloc_5_3_0_bytes: under(AllocatorModel::Jemalloc530),
            mimalloc_bytes: under(AllocatorModel::Mimalloc),
            resident_bytes: under(AllocatorModel::Unrounded),
            allocations: 0,
        }
    }

    /// The bytes under an allocator. Without a model of it, they are those that are requested.
    pub fn under(self, model: AllocatorModel) -> i64 {
        match model {
            AllocatorModel::Glibc => self.glibc_bytes,
            AllocatorModel::Jemalloc => self.jemalloc_bytes,
            AllocatorModel::Jemalloc530 => self.jemalloc_5_3_0_bytes,
            AllocatorModel::Mimalloc => self.mimalloc_bytes,
            _ => self.requested_bytes,
        }
    }

    /// For blocks that are written to throughout.
    pub(crate) fn of_blocks(subject: &Measurement, size: u64, count: u64) -> Self {
        Block::full(size).cost(subject, count, 0.0)
    }

    /// With so many bytes more for each block, in a program that runs under glibc.
    pub(crate) fn with_remainders(mut self, bytes: f64) -> Self {
        let all = (self.allocations as f64 * bytes).round() as i64;
        self.glibc_bytes = self.glibc_bytes.saturating_add(all);
        self.resident_bytes = self.resident_bytes.saturating_add(all);
        self
    }

    pub(crate) fn times(self, share: f64) -> Self {
        self.combined(self, |figure, _| (figure as f64 * share).round() as i64)
    }

    pub(crate) fn combined(self, other: Self, join: impl Fn(i64, i64) -> i64) -> Self {
        Self {
            resident_bytes: join(self.resident_bytes, other.resident_bytes),
            allocations: join(self.allocations, other.allocations),
            ..Self::of_each(|model| join(self.under(model), other.under(model)))
        }
    }
}

impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.combined(other, i64::saturating_add)
    }
}

impl Sub for Cost {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.combined(other, i64::saturating_sub)
    }
}

impl Neg for Cost {
    type Output = Self;

    fn neg(self) -> Self {
        Self::default() - self
    }
}

impl Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        costs.fold(Self::default(), Self::add)
    }
}

/// The change in the blocks that one row of the ledger lists, or would list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RowCost {
    /// The row's.
    pub name: String,
    /// Its nodes.
    pub count: u64,
    /// For all of them.
    #[serde(flatten)]
    pub cost: Cost,
}

/// A type of a census that is changed, or whose size follows from a change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct NewSize {
    /// The full path.
    pub name: String,
    /// Its instances today.
    pub count: u64,
    /// Today.
    pub size: u64,
    /// After the change.
    pub new_size: u64,
    /// After the change.
    pub new_align: u64,
    /// False where the model does not reproduce today's layout of the type.
    pub is_modelled: bool,
    /// As in the census.
    pub is_library: bool,
}

/// All that follows from some changes.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Prediction {
    /// The sum of the rows.
    pub change: Cost,
    /// Where the facts do not decide, the ends between which the change lies. The caveats say why.
    pub range: Option<Range>,
    /// The dearest first.
    pub rows: Vec<RowCost>,
    /// The largest in all first.
    pub sizes: Vec<NewSize>,
    /// Sentences on what is assumed or only estimated.
    pub caveats: Vec<String>,
}

impl Prediction {
    /// Each figure at the end of its range that saves the least.
    pub fn at_worst(&self) -> Cost {
        self.range.map_or(self.change, |range| range.most)
    }

    pub(crate) fn of_rows(mut rows: Vec<RowCost>) -> Self {
        rows.retain(|row| row.cost != Cost::default());
        rows.sort_by_key(|row| Reverse(row.cost.requested_bytes.unsigned_abs()));
        Self { change: rows.iter().map(|row| row.cost).sum(), rows, ..Self::default() }
    }
}
