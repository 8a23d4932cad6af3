//! Each thread has a lane of its own, which it holds while it is in the allocator.
//!
//! So threads do not wait for each other, a call that the allocator makes to itself is known as
//! such, and a thread can wait for all lanes to empty and then see a heap that is at rest.
//!
//! An atomic exchange would cost as much as the `malloc` itself. So a thread marks its lane by a
//! plain store and then looks for a pause, and it is the pausing thread that has the kernel put a
//! barrier between the two.

use std::cell::UnsafeCell;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicU32, AtomicU64, compiler_fence};
use std::time::{Duration, Instant};

use crate::level::Share;
use crate::peak::FreedBlocks;
use crate::system::{self, thread_pointer};
use crate::table::mix;
use crate::wire::LANES;

/// How many lanes a thread tries before it takes the one that is shared.
const PROBES: usize = 16;
const SHARED: usize = LANES;
/// A thread may be stuck in the allocator, on a lock that the pausing thread holds.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// What the holder of a lane may change.
pub(crate) struct State {
    pub(crate) share: Share,
    pub(crate) freed: FreedBlocks,
}

#[repr(align(128))]
struct Lane {
    /// The thread pointer of the thread that is in it, or 0.
    holder: AtomicU64,
    state: UnsafeCell<State>,
}

// SAFETY: only the holder touches the state.
unsafe impl Sync for Lane {}

static ALL: [Lane; LANES + 1] = [const {
    let state = State { share: Share::NONE, freed: FreedBlocks::NONE };
    Lane { holder: AtomicU64::new(0), state: UnsafeCell::new(state) }
}; LANES + 1];
/// The thread pointer of the first thread that used each. The C library gives those of threads that
/// have ended to new ones.
pub(crate) static USERS: [AtomicU64; LANES] = [const { AtomicU64::new(0) }; LANES];
pub(crate) static IN_USE: AtomicU64 = AtomicU64::new(0);
/// 1 while a thread wants all other lanes empty.
static IS_PAUSED: AtomicU32 = AtomicU32::new(0);

pub(crate) struct Held(&'static Lane);

/// Nothing if this thread is in the allocator already.
#[inline(always)]
pub(crate) fn enter() -> Option<Held> {
    let thread = thread_pointer();
    let first = (mix(thread) >> (u64::BITS - LANES.ilog2())) as usize;
    let index = if USERS[first].load(Relaxed) == thread { first } else { find(thread, first) };
    let lane = &ALL[index];
    if lane.holder.load(Relaxed) == thread {
        return None;
    }
    if index == SHARED || !lane.try_mark(thread) {
        lane.wait_and_take(thread);
    }
    Some(Held(lane))
}

#[inline(never)]
fn find(thread: u64, first: usize) -> usize {
    for index in (first..first + PROBES).map(|index| index % LANES) {
        let user = &USERS[index];
        if user.load(Relaxed) == 0 && user.compare_exchange(0, thread, Relaxed, Relaxed).is_ok() {
            IN_USE.fetch_add(1, SeqCst);
        }
        if user.load(Relaxed) == thread {
            return index;
        }
    }
    SHARED
}

impl Lane {
    /// For the only user of the lane. It fails during a pause.
    #[inline(always)]
    fn try_mark(&self, thread: u64) -> bool {
        self.holder.store(thread, Relaxed);
        compiler_fence(SeqCst);
        let is_free = IS_PAUSED.load(Acquire) == 0;
        if !is_free {
            self.holder.store(0, Release);
        }
        is_free
    }

    /// During a pause this sleeps in the kernel, where irweigh can see the thread's stack pointer.
    #[cold]
    fn wait_and_take(&self, thread: u64) {
        system::keeping_errno(|| {
            loop {
                if IS_PAUSED.load(Relaxed) == 1 {
                    system::wait_while(&IS_PAUSED, 1);
                } else if self.holder.compare_exchange(0, thread, SeqCst, Relaxed).is_err() {
                    std::thread::yield_now();
                } else if self.try_mark(thread) {
                    break;
                }
            }
        });
    }
}

impl Held {
    /// Does some work while no other thread is in the allocator. If another thread is about to do
    /// so, this waits for that one instead, and returns false.
    pub(crate) fn with_others_paused(&mut self, work: impl FnOnce(&mut State)) -> bool {
        if IS_PAUSED.swap(1, SeqCst) == 1 {
            self.0.holder.store(0, Release);
            self.0.wait_and_take(thread_pointer());
            return false;
        }
        system::keeping_errno(|| {
            if IN_USE.load(SeqCst) > 1 {
                system::barrier_in_all_threads();
            }
            let start = Instant::now();
            for lane in ALL.iter().filter(|&lane| !std::ptr::eq(lane, self.0)) {
                let is_empty = || lane.holder.load(Acquire) == 0;
                while !is_empty() && start.elapsed() < LONGEST_WAIT {
                    std::thread::yield_now();
                }
                if is_empty() || start.elapsed() < LONGEST_WAIT {
                    // SAFETY: its thread has left it, and does not touch it again during the pause.
                    unsafe { (*lane.state.get()).share.publish() };
                }
            }
            work(self);
            IS_PAUSED.store(0, Release);
            system::wake_all(&IS_PAUSED);
        });
        true
    }
}

impl Deref for Held {
    type Target = State;

    #[inline]
    fn deref(&self) -> &State {
        // SAFETY: this thread holds the lane.
        unsafe { &*self.0.state.get() }
    }
}

impl DerefMut for Held {
    #[inline]
    fn deref_mut(&mut self) -> &mut State {
        // SAFETY: as in `deref`.
        unsafe { &mut *self.0.state.get() }
    }
}

impl Drop for Held {
    #[inline]
    fn drop(&mut self) {
        self.0.holder.store(0, Release);
    }
}

pub(crate) fn forget_other_threads() {
    IS_PAUSED.store(0, Relaxed);
    ALL.iter().for_each(|lane| lane.holder.store(0, Relaxed));
}
