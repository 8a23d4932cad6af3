//! What a change costs.

use std::cmp::Reverse;
use std::iter::Sum;
use std::ops::{Add, Sub};

use irweigh_subject::{AllocatorModel, Measurement};
use serde::Serialize;

/// A change in the live heap. A saving is negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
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
    /// The number of live blocks.
    pub allocations: i64,
}

impl Cost {
    /// For bytes that lie in no listed block, so that no size class applies.
    pub(crate) fn unrounded(bytes: i64) -> Self {
        Self::new(bytes, 0, |_| bytes)
    }

    fn new(requested_bytes: i64, allocations: i64, under: impl Fn(AllocatorModel) -> i64) -> Self {
        Self {
            requested_bytes,
            glibc_bytes: under(AllocatorModel::Glibc),
            jemalloc_bytes: under(AllocatorModel::Jemalloc),
            jemalloc_5_3_0_bytes: under(AllocatorModel::Jemalloc530),
            mimalloc_bytes: under(AllocatorModel::Mimalloc),
            allocations,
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

    /// Nothing is allocated for a size of 0.
    pub(crate) fn of_blocks(subject: &Measurement, size: u64, count: u64) -> Self {
        if size == 0 {
            return Self::default();
        }
        let all = |each: u64| i64::try_from(each.saturating_mul(count)).unwrap_or(i64::MAX);
        Self::new(all(size), all(1), |model| all(subject.footprint(model, size)))
    }

    pub(crate) fn times(self, share: f64) -> Self {
        self.combined(self, |figure, _| (figure as f64 * share).round() as i64)
    }

    fn combined(self, other: Self, join: impl Fn(i64, i64) -> i64) -> Self {
        let requested_bytes = join(self.requested_bytes, other.requested_bytes);
        let allocations = join(self.allocations, other.allocations);
        Self::new(requested_bytes, allocations, |model| join(self.under(model), other.under(model)))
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

impl Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        costs.fold(Self::default(), Self::add)
    }
}

/// The change in the blocks that one row of the ledger lists, or would list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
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
pub struct Prediction {
    /// The sum of the rows.
    pub change: Cost,
    /// The dearest first.
    pub rows: Vec<RowCost>,
    /// The largest in all first.
    pub sizes: Vec<NewSize>,
    /// Sentences on what is assumed or only estimated.
    pub caveats: Vec<String>,
}

impl Prediction {
    pub(crate) fn of_rows(mut rows: Vec<RowCost>) -> Self {
        rows.retain(|row| row.cost != Cost::default());
        rows.sort_by_key(|row| Reverse(row.cost.requested_bytes.unsigned_abs()));
        Self { change: rows.iter().map(|row| row.cost).sum(), rows, ..Self::default() }
    }
}
