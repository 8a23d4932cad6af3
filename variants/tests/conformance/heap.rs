//! Counts each thread's heap by itself, so that tests can run side by side.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Heap {
    pub(crate) bytes: i64,
    pub(crate) blocks: i64,
}

thread_local! {
    static LIVE: Cell<Heap> = const { Cell::new(Heap { bytes: 0, blocks: 0 }) };
    static CALLS: Cell<u64> = const { Cell::new(0) };
}

struct PerThread;

fn count(layout: Layout, sign: i64) {
    let live = LIVE.get();
    LIVE.set(Heap { bytes: live.bytes + sign * layout.size() as i64, blocks: live.blocks + sign });
}

// SAFETY: every call goes to the system allocator unchanged.
unsafe impl GlobalAlloc for PerThread {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout, 1);
        CALLS.set(CALLS.get() + 1);
        // SAFETY: the caller's contract is the system allocator's.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(layout, -1);
        // SAFETY: the caller's contract is the system allocator's.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: PerThread = PerThread;

/// What `work` returns, and what it leaves on the heap.
pub(crate) fn growth<T>(work: impl FnOnce() -> T) -> (T, Heap) {
    let before = LIVE.get();
    let result = work();
    let after = LIVE.get();
    (result, Heap { bytes: after.bytes - before.bytes, blocks: after.blocks - before.blocks })
}

/// How often `work` allocates.
pub(crate) fn allocations<T>(work: impl FnOnce() -> T) -> u64 {
    let before = CALLS.get();
    work();
    CALLS.get() - before
}
