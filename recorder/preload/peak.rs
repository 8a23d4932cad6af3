//! Decides when to copy the process, so that the last copy shows its peak.
//!
//! Nobody knows at a high-water mark whether the heap will go higher, and a copy at each would take
//! far too long. So the copy is made on the way down, before the `free` that would take the heap
//! clearly below its mark. A heap that only grows needs none until its end.
//!
//! By then the program has begun to tear its structures down. So the blocks that it frees near the
//! mark are kept, with their bytes, until its next allocation. irweigh puts them back, and sees
//! the heap as it was before the first of them went.
//!
//! Nothing here depends on time. A program that repeats itself gets the same copies in each run.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU64};

use crate::lanes::{Held, State};
use crate::shadow::Block;
use crate::wire::{Freed, Frozen, Registers, moment};
use crate::{copy, level, memory};

/// The heap has clearly fallen from its mark, or clearly risen above the last copy, when it has
/// moved by one part in so many. With the precision of the level, these add up to less than 2%.
const CLEAR_FALL: i64 = 256;
const CLEAR_RISE: i64 = 80;
const LEAST_CLEAR_RISE: i64 = 4096;
/// A smaller rise gets a copy only as far as the program's own work hides the cost. A copy costs
/// about as much as this many allocations, and one more for each so many bytes of heap.
const ALLOCATIONS_PER_COPY: u64 = 200_000;
const BYTES_PER_ALLOCATION: u64 = 64;
/// So many such copies are allowed besides, at the size that the heap has.
const FREE_COPIES: u64 = 4;
/// From here on, a rising heap is also copied each time it doubles, in case the program is killed.
const FIRST_PRECAUTION: i64 = 1 << 20;
const ROOM_FOR_FREED: u64 = 16 << 20;

static IS_WANTED: AtomicBool = AtomicBool::new(true);
/// The level that the last copy shows, unless that was a precaution.
static COPIED: AtomicI64 = AtomicI64::new(0);
static NEXT_PRECAUTION: AtomicI64 = AtomicI64::new(FIRST_PRECAUTION);
/// What the copies after small rises have cost, in allocations.
static SPENT: AtomicU64 = AtomicU64::new(0);

/// The blocks that a lane has freed since its last allocation.
pub(crate) struct FreedBlocks {
    address: u64,
    length: u64,
    requested_bytes: i64,
}

impl FreedBlocks {
    pub(crate) const NONE: Self = Self { address: 0, length: 0, requested_bytes: 0 };

    #[inline(always)]
    fn clear(&mut self) {
        self.length = 0;
        self.requested_bytes = 0;
    }

    /// Fails if there is no room.
    #[inline(never)]
    fn keep(&mut self, Block { address, size, stack }: Block) -> Option<()> {
        let length = self.length + size_of::<Freed>() as u64 + size.next_multiple_of(8);
        if length > ROOM_FOR_FREED {
            return None;
        }
        if self.address == 0 {
            self.address = memory::take(ROOM_FOR_FREED).ok()?;
        }
        let header = (self.address + self.length) as *mut Freed;
        // SAFETY: there is room, and the block is still live.
        unsafe {
            header.write(Freed { address, size, stack: stack.into() });
            header
                .add(1)
                .cast::<u8>()
                .copy_from_nonoverlapping(address as *const u8, size as usize);
        }
        self.length = length;
        self.requested_bytes += size as i64;
        Some(())
    }

    fn describe(&self, frozen: &mut Frozen) {
        frozen.freed = self.address;
        frozen.freed_length = self.length;
        frozen.level += self.requested_bytes as u64;
    }
}

fn cost(level: i64) -> u64 {
    ALLOCATIONS_PER_COPY + level as u64 / BYTES_PER_ALLOCATION
}

/// The level that a copy would show.
#[inline(always)]
fn level_before_frees(state: &State) -> i64 {
    state.share.level() + state.freed.requested_bytes
}

#[inline(always)]
fn is_worth_a_copy(state: &State) -> bool {
    let level = level_before_frees(state);
    let is_cheap = || SPENT.load(Relaxed) <= (FREE_COPIES - 1) * cost(level) + level::allocations();
    level > COPIED.load(Relaxed) && (is_clear_rise(level) || is_cheap()) && IS_WANTED.load(Relaxed)
}

#[inline(always)]
fn is_clear_rise(level: i64) -> bool {
    let copied = COPIED.load(Relaxed);
    level - copied >= (copied / CLEAR_RISE).max(LEAST_CLEAR_RISE)
}

#[inline(always)]
fn would_fall_clearly(state: &State, bytes: u64) -> bool {
    let highest = state.share.highest();
    state.share.level() - (bytes as i64) < highest - highest / CLEAR_FALL
}

#[inline(always)]
pub(crate) fn before_free(lane: &mut Held, block: Block, caller: &Registers) {
    if lane.share.catch_up() {
        lane.freed.clear();
    }
    if !is_worth_a_copy(lane) {
        lane.freed.clear();
    } else if would_fall_clearly(lane, block.size) || lane.freed.keep(block).is_none() {
        copy_if(lane, caller, is_worth_a_copy);
    }
}

#[inline(always)]
pub(crate) fn before_shrinking(lane: &mut Held, bytes: u64, caller: &Registers) {
    lane.share.catch_up();
    if is_worth_a_copy(lane) && would_fall_clearly(lane, bytes) {
        copy_if(lane, caller, is_worth_a_copy);
    }
}

#[inline(always)]
pub(crate) fn after_allocation(lane: &mut Held, growth: i64, caller: &Registers) {
    lane.freed.clear();
    if lane.share.allocate(growth) && lane.share.level() >= NEXT_PRECAUTION.load(Relaxed) {
        take_precaution(lane, caller);
    }
}

/// The newest block has no owner yet, so this copy is replaced at the first chance.
#[cold]
fn take_precaution(lane: &mut Held, caller: &Registers) {
    NEXT_PRECAUTION.store(2 * lane.share.level(), Relaxed);
    if IS_WANTED.load(Relaxed) {
        lane.with_others_paused(|state| {
            if state.share.level() > COPIED.load(Relaxed) {
                copy(state, caller);
                COPIED.store(0, Relaxed);
            }
        });
    }
}

/// The peak so far is the parent's to copy.
pub(crate) fn start_forked() {
    COPIED.fetch_max(level::highest() + LEAST_CLEAR_RISE, Relaxed);
}

pub(crate) fn before_end(lane: &mut Held, caller: &Registers) {
    if lane.share.catch_up() {
        lane.freed.clear();
    }
    let is_highest = |state: &State| level_before_frees(state) > COPIED.load(Relaxed);
    copy_if(lane, caller, |state| is_highest(state) && IS_WANTED.load(Relaxed));
}

/// The condition is tested again once the other threads have published their shares.
#[cold]
fn copy_if(lane: &mut Held, caller: &Registers, condition: impl Fn(&State) -> bool) {
    let attempt = |state: &mut State| {
        if condition(state) {
            copy(state, caller);
        }
    };
    while condition(lane) && !lane.with_others_paused(attempt) {}
    lane.freed.clear();
}

fn copy(state: &mut State, caller: &Registers) {
    let level = level_before_frees(state);
    if !is_clear_rise(level) {
        SPENT.fetch_add(cost(level), Relaxed);
    }
    COPIED.store(level, Relaxed);
    NEXT_PRECAUTION.fetch_max(2 * level, Relaxed);
    let complete = |frozen: &mut Frozen| state.freed.describe(frozen);
    if !copy::make(moment::PEAK, &mut state.share, caller, complete) {
        IS_WANTED.store(false, Relaxed);
    }
}
