//! The record of the live blocks, which all threads share.
//!
//! A thread that waits here does so before its call changes the heap, so that every block which
//! the program points to is marked when the memory is copied.

use std::cell::UnsafeCell;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::marks::Marks;
use crate::AllocatorModel;
use crate::block::Block;

/// The time that threads get to store the blocks which they were just given.
const SETTLING_TIME: Duration = Duration::from_millis(20);
/// A back end's `realloc` may itself wait here, so the wait for one has an end.
const MOST_SETTLING_ROUNDS: usize = 250;

/// All that the allocator has told of the heap since the program began.
pub(super) struct Heap {
    /// Absent until a `Counting` allocator has been used.
    pub(super) allocator: Option<(&'static str, AllocatorModel)>,
    pub(super) marks: Marks,
    pub(super) allocations: u64,
    pub(super) requested: Level,
    pub(super) footprint: Level,
    /// The number of this process's latest snapshot.
    pub(super) last_snapshot: Option<usize>,
    /// The calls of `realloc` that are under way, whose blocks are not marked.
    moving_blocks: usize,
    is_paused: bool,
}

/// Live bytes, and their high-water mark.
pub(super) struct Level {
    now: usize,
    pub(super) peak: usize,
}

impl Level {
    const ZERO: Self = Self { now: 0, peak: 0 };

    fn add(&mut self, bytes: usize) {
        self.now = self.now.wrapping_add(bytes);
        self.peak = self.peak.max(self.now);
    }

    fn remove(&mut self, bytes: usize) {
        self.now = self.now.saturating_sub(bytes);
    }
}

impl Heap {
    fn add(&mut self, block: Block) {
        self.marks.set(block.address, block.size, block.usable, true);
        self.allocations = self.allocations.wrapping_add(1);
        self.requested.add(block.size);
        self.footprint.add(block.footprint);
    }

    fn remove(&mut self, block: Block) {
        self.marks.set(block.address, block.size, block.usable, false);
        self.requested.remove(block.size);
        self.footprint.remove(block.footprint);
    }
}

type Locked = MutexGuard<'static, Heap>;

static HEAP: Mutex<Heap> = Mutex::new(Heap {
    allocator: None,
    marks: Marks::new(),
    allocations: 0,
    requested: Level::ZERO,
    footprint: Level::ZERO,
    last_snapshot: None,
    moving_blocks: 0,
    is_paused: false,
});
static RESUMED: Condvar = Condvar::new();

fn lock_even_if_paused() -> Locked {
    HEAP.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Waits for a snapshot that another thread is taking.
pub(super) fn lock() -> Locked {
    let heap = RESUMED.wait_while(lock_even_if_paused(), |heap| heap.is_paused);
    heap.unwrap_or_else(PoisonError::into_inner)
}

/// Locks the record once the calls that other threads have begun are over.
pub(super) fn lock_when_settled() -> Locked {
    let mut heap = lock();
    heap.is_paused = true;
    for _ in 0..MOST_SETTLING_ROUNDS {
        drop(heap);
        std::thread::sleep(SETTLING_TIME);
        heap = lock_even_if_paused();
        if heap.moving_blocks == 0 {
            break;
        }
    }
    heap.is_paused = false;
    RESUMED.notify_all();
    heap
}

/// Notes a block that the back end has just handed out.
pub(crate) fn record(block: Block) {
    lock().add(block);
}

/// Forgets a block, before the back end can hand its address to another thread.
pub(crate) fn erase(block: Block) {
    lock().remove(block);
}

/// As [`erase`], before a `realloc`.
pub(crate) fn begin_move(block: Block) {
    let mut heap = lock();
    heap.remove(block);
    heap.moving_blocks += 1;
}

/// As [`record`], after a `realloc`. It does not wait, since the block's owner has a stale pointer.
pub(crate) fn end_move(block: Block, held_during_copy: usize) {
    let mut heap = lock_even_if_paused();
    heap.footprint.add(held_during_copy);
    heap.add(block);
    heap.footprint.remove(held_during_copy);
    heap.moving_blocks = heap.moving_blocks.saturating_sub(1);
}

/// The lock, from just before a `fork` until just after it.
struct HeldAcrossFork(UnsafeCell<Option<Locked>>);

// SAFETY: only the thread that has the lock touches it.
unsafe impl Sync for HeldAcrossFork {}

static HELD_ACROSS_FORK: HeldAcrossFork = HeldAcrossFork(UnsafeCell::new(None));

/// A child has only the thread that forked, and would wait for ever for a lock that another held.
pub(super) fn survive_forks() {
    // SAFETY: the C library calls one of the last two after the first, on the same thread.
    unsafe {
        libc::pthread_atfork(
            Some(before_fork),
            Some(after_fork_in_parent),
            Some(after_fork_in_child),
        )
    };
}

unsafe extern "C" fn before_fork() {
    let heap = lock();
    // SAFETY: this thread has the lock.
    unsafe { *HELD_ACROSS_FORK.0.get() = Some(heap) };
}

unsafe extern "C" fn after_fork_in_parent() {
    // SAFETY: this thread has had the lock since `before_fork`.
    drop(unsafe { (*HELD_ACROSS_FORK.0.get()).take() });
}

unsafe extern "C" fn after_fork_in_child() {
    // SAFETY: this is the only thread.
    if let Some(mut heap) = unsafe { (*HELD_ACROSS_FORK.0.get()).take() } {
        heap.moving_blocks = 0;
        heap.last_snapshot = None;
    }
}
