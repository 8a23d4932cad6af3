//! An allocator that counts what passes through it.

use std::alloc::{GlobalAlloc, Layout};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI64, AtomicU8, AtomicU64};

use crate::backend::Sizes;
use crate::block::Block;
use crate::snapshot::platform as census;
use crate::{AllocatorModel, Backend};

// The bits of an allocator's mode. With none of them, a call goes straight to the back end.
const COUNTING: u8 = 1;
const RECORDING: u8 = 2;
/// Nothing has been allocated yet, so nobody has looked whether a census runs.
const UNDECIDED: u8 = 4;

/// What happened to the heap since [`Counting::start`].
///
/// Live figures are differences: freeing a block from before the start lowers them, so keep such
/// blocks, the input buffer above all, until the counts are taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Live bytes, as requested.
    pub requested_bytes: u64,
    /// What the allocator spends on them, with its rounding and its headers.
    pub live_bytes: u64,
    /// The most requested bytes at any time. A `realloc` replaces its old size, as in dhat.
    pub peak_requested_bytes: u64,
    /// The most live bytes at any time. A `realloc` that copies holds both blocks for a moment.
    pub peak_bytes: u64,
    /// Live blocks.
    pub live_blocks: u64,
    /// Calls that allocate, `realloc` too.
    pub allocations: u64,
}

/// A level that rises and falls, and the highest that it has been.
#[derive(Debug)]
struct Gauge {
    level: AtomicI64,
    peak: AtomicI64,
}

impl Gauge {
    const fn new() -> Self {
        Self { level: AtomicI64::new(0), peak: AtomicI64::new(0) }
    }

    fn reset(&self) {
        self.level.store(0, Relaxed);
        self.peak.store(0, Relaxed);
    }

    fn replace(&self, old: usize, new: usize) {
        // The sizes may be a back end's, and an overflow must not panic within the allocator.
        let change = (new as i64).wrapping_sub(old as i64);
        let level = self.level.fetch_add(change, Relaxed).wrapping_add(change);
        self.peak.fetch_max(level, Relaxed);
    }

    fn level(&self) -> u64 {
        self.level.load(Relaxed).max(0) as u64
    }

    fn peak(&self) -> u64 {
        self.peak.load(Relaxed) as u64
    }
}

/// Wraps any allocator, and counts the calls of all threads between [`start`](Self::start) and
/// [`stop`](Self::stop). At other times a call costs one more load and branch, so the same binary
/// can be timed. Under `irweigh census` it also records the live blocks for
/// [`snapshot`](crate::snapshot).
///
/// ```
/// use irweigh_subject::Counting;
/// use std::alloc::System;
///
/// #[global_allocator]
/// static HEAP: Counting<System> = Counting::new(System);
///
/// HEAP.start();
/// let block = std::hint::black_box(vec![0_u8; 100]);
/// let counts = HEAP.stop();
/// assert_eq!((counts.requested_bytes, counts.allocations), (100, 1));
/// # drop(block);
/// ```
#[derive(Debug)]
pub struct Counting<B> {
    backend: B,
    sizes: Sizes<B>,
    mode: AtomicU8,
    requested: Gauge,
    footprint: Gauge,
    blocks: Gauge,
    calls: AtomicU64,
}

impl<B> Counting<B> {
    /// An allocator that does not count yet. The rounding of `System`, `Jemalloc` and `MiMalloc` is
    /// known. Any other counts requested bytes.
    pub const fn new(allocator: B) -> Self {
        Self::with_sizes(allocator, Sizes::BY_TYPE)
    }

    /// The same for an allocator that tells its own name and rounding.
    pub const fn of_backend(backend: B) -> Self
    where
        B: Backend,
    {
        Self::with_sizes(backend, Sizes::OF_BACKEND)
    }

    const fn with_sizes(backend: B, sizes: Sizes<B>) -> Self {
        Self {
            backend,
            sizes,
            mode: AtomicU8::new(UNDECIDED),
            requested: Gauge::new(),
            footprint: Gauge::new(),
            blocks: Gauge::new(),
            calls: AtomicU64::new(0),
        }
    }

    /// The wrapped allocator.
    pub fn backend(&self) -> &B {
        &self.backend
    }

    /// That of the wrapped allocator, in results.
    pub fn name(&self) -> &'static str {
        (self.sizes.name)(&self.backend)
    }

    /// How the wrapped allocator rounds. A jemalloc is asked which classes it has.
    pub fn model(&self) -> AllocatorModel {
        const TELLING_SIZE: u64 = (4 << 20) + 1;
        let old_class = AllocatorModel::Jemalloc530.footprint(TELLING_SIZE);
        match AllocatorModel::named(self.name()) {
            AllocatorModel::Jemalloc if self.round(TELLING_SIZE) == old_class => {
                AllocatorModel::Jemalloc530
            }
            model => model,
        }
    }

    fn round(&self, size: u64) -> u64 {
        (self.sizes.round)(&self.backend, size)
    }

    /// Sets all counts to zero and switches counting on.
    pub fn start(&self) {
        [&self.requested, &self.footprint, &self.blocks].into_iter().for_each(Gauge::reset);
        self.calls.store(0, Relaxed);
        self.resume();
    }

    /// Switches counting on, and keeps the counts so far.
    pub fn resume(&self) {
        self.mode.fetch_or(COUNTING, Relaxed);
    }

    /// Switches counting off, and returns the counts.
    pub fn stop(&self) -> Counts {
        self.mode.fetch_and(!COUNTING, Relaxed);
        self.counts()
    }

    /// The counts so far.
    pub fn counts(&self) -> Counts {
        Counts {
            requested_bytes: self.requested.level(),
            live_bytes: self.footprint.level(),
            peak_requested_bytes: self.requested.peak(),
            peak_bytes: self.footprint.peak(),
            live_blocks: self.blocks.level(),
            allocations: self.calls.load(Relaxed),
        }
    }
}

/// Aborts the program if it is dropped.
struct AbortOnUnwind;

impl Drop for AbortOnUnwind {
    fn drop(&mut self) {
        std::process::abort();
    }
}

impl<B: GlobalAlloc> Counting<B> {
    /// What the back end is expected to spend on a request of this size, for
    /// [`Ledger::finish`](crate::Ledger::finish).
    pub fn footprint(&self, size: u64) -> u64 {
        self.round(size).saturating_add(self.header_bytes() as u64)
    }

    fn header_bytes(&self) -> usize {
        let guard = AbortOnUnwind;
        let bytes = AllocatorModel::named(self.name()).header_bytes();
        std::mem::forget(guard);
        bytes as usize
    }

    /// Asks the back end. Unwinding out of an allocator is undefined behaviour, and anyone can
    /// implement [`Backend`] without promising not to, so a panic ends here.
    ///
    /// # Safety
    ///
    /// `block` must be live with this layout.
    #[inline]
    unsafe fn describe(&self, address: *mut u8, layout: Layout) -> Block {
        let guard = AbortOnUnwind;
        // SAFETY: the caller's promise.
        let usable = unsafe { (self.sizes.usable_size)(&self.backend, address, layout) };
        std::mem::forget(guard);
        let footprint = usable.wrapping_add(self.header_bytes());
        Block { address: address.addr(), size: layout.size(), usable, footprint }
    }

    /// Looks whether a census runs, and returns the mode.
    #[cold]
    fn decide(&self) -> u8 {
        let is_wanted = census::is_wanted();
        self.mode.fetch_or(if is_wanted { RECORDING } else { 0 }, Relaxed);
        let mode = self.mode.fetch_and(!UNDECIDED, Relaxed);
        if is_wanted {
            let guard = AbortOnUnwind;
            census::begin(self.name(), self.model());
            std::mem::forget(guard);
        }
        mode
    }

    /// Counts a block that the back end just returned, and passes it on.
    ///
    /// # Safety
    ///
    /// `block` must be null, or live with this layout.
    #[inline]
    unsafe fn count_new(&self, block: *mut u8, layout: Layout) -> *mut u8 {
        let mode = self.mode.load(Relaxed);
        if mode != 0 && !block.is_null() {
            // SAFETY: the caller's promise.
            unsafe { self.watch_new(mode, block, layout) };
        }
        block
    }

    /// # Safety
    ///
    /// `block` must be live with this layout.
    #[inline(never)]
    unsafe fn watch_new(&self, mode: u8, block: *mut u8, layout: Layout) {
        let mode = if mode & UNDECIDED == 0 { mode } else { self.decide() };
        if mode & (COUNTING | RECORDING) == 0 {
            return;
        }
        // SAFETY: the caller's promise.
        let block = unsafe { self.describe(block, layout) };
        if mode & COUNTING != 0 {
            self.calls.fetch_add(1, Relaxed);
            self.blocks.replace(0, 1);
            self.requested.replace(0, layout.size());
            self.footprint.replace(0, block.footprint);
        }
        if mode & RECORDING != 0 {
            census::record(block);
        }
    }

    /// # Safety
    ///
    /// `block` must be live with this layout.
    #[inline(never)]
    unsafe fn watch_free(&self, mode: u8, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        let block = unsafe { self.describe(block, layout) };
        if mode & COUNTING != 0 {
            self.blocks.replace(1, 0);
            self.requested.replace(layout.size(), 0);
            self.footprint.replace(block.footprint, 0);
        }
        if mode & RECORDING != 0 {
            census::erase(block);
        }
    }

    /// # Safety
    ///
    /// As for [`GlobalAlloc::realloc`].
    #[inline(never)]
    unsafe fn watch_realloc(&self, mode: u8, at: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller keeps `GlobalAlloc`'s contract, which also makes the new layout valid.
        // Each block is asked for its size only while it is live.
        unsafe {
            let old = self.describe(at, layout);
            if mode & RECORDING != 0 {
                census::begin_move(old);
            }
            let moved = self.backend.realloc(at, layout, size);
            if moved.is_null() {
                if mode & RECORDING != 0 {
                    census::end_move(old, 0);
                }
                return moved;
            }
            let new = self.describe(moved, Layout::from_size_align_unchecked(size, layout.align()));
            let is_copied = new.address != old.address && !old.is_remapped(layout);
            let held_during_copy = if is_copied { old.footprint } else { 0 };
            if mode & COUNTING != 0 {
                self.calls.fetch_add(1, Relaxed);
                self.requested.replace(old.size, new.size);
                self.footprint.replace(old.footprint, new.footprint + held_during_copy);
                self.footprint.replace(held_during_copy, 0);
            }
            if mode & RECORDING != 0 {
                census::end_move(new, held_during_copy);
            }
            moved
        }
    }
}

// SAFETY: each call goes to the back end unchanged, whose own `GlobalAlloc` promises not to unwind.
// Counting and recording neither allocate nor unwind.
unsafe impl<B: GlobalAlloc> GlobalAlloc for Counting<B> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps `GlobalAlloc`'s contract, and the block is fresh.
        unsafe { self.count_new(self.backend.alloc(layout), layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as in `alloc`.
        unsafe { self.count_new(self.backend.alloc_zeroed(layout), layout) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let mode = self.mode.load(Relaxed);
        // SAFETY: the caller keeps `GlobalAlloc`'s contract.
        unsafe {
            if mode != 0 {
                self.watch_free(mode, block, layout);
            }
            self.backend.dealloc(block, layout);
        }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: the caller keeps `GlobalAlloc`'s contract.
        unsafe {
            match self.mode.load(Relaxed) {
                0 => self.backend.realloc(block, layout, new_size),
                mode => self.watch_realloc(mode, block, layout, new_size),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::alloc::System;

    use super::*;

    fn bytes(size: usize) -> Layout {
        Layout::from_size_align(size, 8).unwrap()
    }

    #[test]
    fn a_realloc_is_one_call_and_replaces_the_old_size() {
        let heap = Counting::new(System);
        heap.start();
        // SAFETY: each block is freed once, with its layout.
        unsafe {
            let block = heap.realloc(heap.alloc(bytes(100)), bytes(100), 300);
            let counts = heap.counts();
            assert_eq!((counts.allocations, counts.live_blocks), (2, 1));
            assert_eq!((counts.requested_bytes, counts.peak_requested_bytes), (300, 300));
            assert_eq!(counts.live_bytes, heap.describe(block, bytes(300)).footprint as u64);
            heap.dealloc(block, bytes(300));
        }
        let counts = heap.stop();
        assert_eq!((counts.live_bytes, counts.live_blocks), (0, 0));
        assert!(counts.peak_bytes >= 300);
    }

    /// How far the peak of one `realloc` lies above the new block, and the old block's footprint.
    fn overlap_of_growth(old: usize, new: usize) -> [u64; 2] {
        let heap = Counting::new(System);
        heap.start();
        // SAFETY: each block is freed once, with its layout.
        unsafe {
            let block = heap.alloc(bytes(old));
            let old_footprint = heap.counts().live_bytes;
            let moved = heap.realloc(block, bytes(old), new);
            let counts = heap.counts();
            heap.dealloc(moved, bytes(new));
            assert_eq!(counts.peak_requested_bytes, new as u64);
            [counts.peak_bytes - counts.live_bytes, old_footprint]
        }
    }

    /// glibc maps every block of more than 32 MiB, and no small one.
    #[test]
    fn the_peak_holds_both_blocks_of_a_copy_and_one_of_a_remapping() {
        let [overlap, old_footprint] = overlap_of_growth(1000, 40 << 20);
        assert_eq!(overlap, old_footprint);
        if AllocatorModel::named("system") == AllocatorModel::Glibc {
            assert_eq!(overlap_of_growth(40 << 20, 200 << 20)[0], 0);
        }
    }

    #[test]
    fn nothing_is_counted_while_counting_is_off() {
        let heap = Counting::new(System);
        // SAFETY: the block is freed once, with its layout.
        unsafe { heap.dealloc(heap.realloc(heap.alloc_zeroed(bytes(8)), bytes(8), 64), bytes(64)) };
        assert_eq!(heap.counts(), Counts::default());
    }
}
