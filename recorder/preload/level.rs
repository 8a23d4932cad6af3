//! The requested bytes that are live, their high-water mark, and their curve over time.
//!
//! A counter that every thread changed at every call would make them wait for each other. So each
//! lane keeps small changes to itself. With one thread the level is still exact, and with several
//! it is off by at most one part in [`PRECISION`], or by [`LEAST_SLACK`] bytes.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU64};

use crate::lanes;
use crate::wire::{CURVE_POINTS, Totals};

const PRECISION: i64 = 500;
const LEAST_SLACK: i64 = 8192;
const MOST_UNPUBLISHED_ALLOCATIONS: u64 = 1024;

/// What all lanes write to. It has its cache line to itself, so that nothing else is evicted with
/// it.
#[repr(align(128))]
struct Published {
    level: AtomicI64,
    highest: AtomicI64,
    allocations: AtomicU64,
}

static ALL: Published = Published {
    level: AtomicI64::new(0),
    highest: AtomicI64::new(0),
    allocations: AtomicU64::new(0),
};

/// Its clock is the number of allocations, so that it repeats.
static CURVE: [AtomicU64; CURVE_POINTS] = [const { AtomicU64::new(0) }; CURVE_POINTS];
static CURVE_STRETCH: AtomicU64 = AtomicU64::new(1);
static IS_CURVE_LOCKED: AtomicBool = AtomicBool::new(false);

/// What one lane has not yet added to the totals.
pub(crate) struct Share {
    change: i64,
    allocations: u64,
    /// How large `change` may get.
    slack: i64,
    /// The highest level that this lane has seen.
    highest: i64,
}

impl Share {
    pub(crate) const NONE: Self = Self { change: 0, allocations: 0, slack: 0, highest: 0 };

    #[inline(always)]
    pub(crate) fn level(&self) -> i64 {
        ALL.level.load(Relaxed) + self.change
    }

    #[inline(always)]
    pub(crate) fn highest(&self) -> i64 {
        self.highest
    }

    /// Takes over a higher mark that another lane has set, and returns whether there was one.
    #[inline(always)]
    pub(crate) fn catch_up(&mut self) -> bool {
        let before = self.highest;
        self.highest = before.max(ALL.highest.load(Relaxed));
        self.highest > before
    }

    /// One allocation, which may replace a block. Returns whether the totals were updated.
    #[inline(always)]
    pub(crate) fn allocate(&mut self, growth: i64) -> bool {
        self.change += growth;
        self.allocations += 1;
        self.highest = self.highest.max(self.level());
        let is_due =
            self.change.abs() > self.slack || self.allocations == MOST_UNPUBLISHED_ALLOCATIONS;
        if is_due {
            self.publish();
        }
        is_due
    }

    #[inline(always)]
    pub(crate) fn free(&mut self, size: u64) {
        self.change -= size as i64;
        if self.change < -self.slack {
            self.publish();
        }
    }

    #[inline(never)]
    pub(crate) fn publish(&mut self) {
        let level = ALL.level.fetch_add(self.change, Relaxed) + self.change;
        let clock = ALL.allocations.fetch_add(self.allocations, Relaxed) + self.allocations;
        if self.highest > ALL.highest.load(Relaxed) {
            ALL.highest.fetch_max(self.highest, Relaxed);
        }
        let lanes = lanes::IN_USE.load(Relaxed).max(1) as i64;
        let slack = (level / (PRECISION * lanes)).max(LEAST_SLACK / lanes);
        *self = Self { change: 0, allocations: 0, slack, highest: self.highest };
        add_to_curve(clock, level.max(0) as u64);
    }
}

/// When the curve is full, each two neighbouring points become one.
fn add_to_curve(clock: u64, level: u64) {
    let point = || CURVE.get((clock / CURVE_STRETCH.load(Relaxed)) as usize);
    let is_news = point().is_none_or(|point| point.load(Relaxed) < level);
    if !is_news || IS_CURVE_LOCKED.swap(true, Acquire) {
        return;
    }
    while point().is_none() {
        for (index, point) in CURVE.iter().enumerate() {
            let pair = CURVE.get(2 * index..2 * index + 2).unwrap_or_default();
            let higher = pair.iter().map(|point| point.load(Relaxed)).max();
            point.store(higher.unwrap_or(0), Relaxed);
        }
        CURVE_STRETCH.store(2 * CURVE_STRETCH.load(Relaxed), Relaxed);
    }
    point().inspect(|point| _ = point.fetch_max(level, Relaxed));
    IS_CURVE_LOCKED.store(false, Release);
}

#[inline(always)]
pub(crate) fn allocations() -> u64 {
    ALL.allocations.load(Relaxed)
}

pub(crate) fn highest() -> i64 {
    ALL.highest.load(Relaxed)
}

pub(crate) fn start_forked() {
    IS_CURVE_LOCKED.store(false, Relaxed);
}

pub(crate) fn describe(totals: &mut Totals) {
    totals.allocations = ALL.allocations.load(Relaxed);
    totals.peak = ALL.highest.load(Relaxed) as u64;
    totals.curve_stretch = CURVE_STRETCH.load(Relaxed);
    totals.curve = CURVE.as_ptr() as u64;
}
