//! Each thread holds a lock of its own, its lane, while it is in the allocator.
//!
//! So threads do not wait for each other, a call that the allocator makes to itself is known as
//! such, and whoever takes all the lanes sees a heap that is at rest.

use std::cell::UnsafeCell;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::time::{Duration, Instant};

use crate::level::Share;
use crate::peak::FreedBlocks;
use crate::system::{self, thread_pointer};
use crate::table::mix;
use crate::wire::LANES;

/// How many lanes a thread tries before it shares one.
const PROBES: usize = 4;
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

static ALL: [Lane; LANES] = [const {
    let state = State { share: Share::NONE, freed: FreedBlocks::NONE };
    Lane { holder: AtomicU64::new(0), state: UnsafeCell::new(state) }
}; LANES];
/// The thread pointer of the first thread that used each. The C library gives those of threads that
/// have ended to new ones.
pub(crate) static USERS: [AtomicU64; LANES] = [const { AtomicU64::new(0) }; LANES];
pub(crate) static IN_USE: AtomicU64 = AtomicU64::new(0);
/// 1 while a thread has or wants all the lanes.
static IS_PAUSED: AtomicU32 = AtomicU32::new(0);

pub(crate) struct Held(&'static Lane);

/// Nothing if this thread is in the allocator already.
#[inline]
pub(crate) fn enter() -> Option<Held> {
    let thread = thread_pointer();
    let first = mix(thread) as usize % LANES;
    let lane = &ALL[if USERS[first].load(Relaxed) == thread { first } else { find(thread, first) }];
    if lane.holder.load(Relaxed) == thread {
        return None;
    }
    while IS_PAUSED.load(Relaxed) == 1 || !lane.try_take(thread) {
        wait();
    }
    Some(Held(lane))
}

#[inline(never)]
fn find(thread: u64, first: usize) -> usize {
    for index in (first..first + PROBES).map(|index| index % LANES) {
        let user = &USERS[index];
        if user.load(Relaxed) == 0 && user.compare_exchange(0, thread, Relaxed, Relaxed).is_ok() {
            IN_USE.fetch_add(1, Relaxed);
        }
        if user.load(Relaxed) == thread {
            return index;
        }
    }
    first
}

/// During a pause this sleeps in the kernel, where irweigh can see the thread's stack pointer.
#[cold]
fn wait() {
    system::keeping_errno(|| match IS_PAUSED.load(Relaxed) {
        1 => system::wait_while(&IS_PAUSED, 1),
        _ => std::thread::yield_now(),
    });
}

impl Lane {
    #[inline]
    fn try_take(&self, thread: u64) -> bool {
        self.holder.compare_exchange(0, thread, Acquire, Relaxed).is_ok()
    }
}

impl Held {
    /// Does some work while no other thread is in the allocator. If another thread is about to do
    /// so, this waits for that one instead, and returns false.
    pub(crate) fn with_others_paused(&mut self, work: impl FnOnce(&mut State)) -> bool {
        let thread = thread_pointer();
        if IS_PAUSED.swap(1, Acquire) == 1 {
            self.0.holder.store(0, Release);
            while IS_PAUSED.load(Relaxed) == 1 || !self.0.try_take(thread) {
                wait();
            }
            return false;
        }
        let start = Instant::now();
        let others = || ALL.iter().filter(|&lane| !std::ptr::eq(lane, self.0));
        for lane in others() {
            while !lane.try_take(thread) && start.elapsed() < LONGEST_WAIT {
                std::thread::yield_now();
            }
        }
        let taken = || others().filter(|lane| lane.holder.load(Relaxed) == thread);
        // SAFETY: this thread holds each of these lanes.
        unsafe {
            taken().for_each(|lane| (*lane.state.get()).share.publish());
            work(&mut *self.0.state.get());
        }
        taken().for_each(|lane| lane.holder.store(0, Release));
        IS_PAUSED.store(0, Release);
        system::keeping_errno(|| system::wake_all(&IS_PAUSED));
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
