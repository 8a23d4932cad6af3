//! A frozen copy of the process, which irweigh reads when the program has ended.
//!
//! It is a `fork` that the program cannot notice: it runs no handlers and raises no `SIGCHLD`, and
//! a `wait` for any child does not see it. It shares all pages until the program writes to them,
//! holds none of its files, and ends when irweigh hangs up. Nothing is written to disk.

use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::level::{self, Share};
use crate::system::{self, Call, call};
use crate::wire::{Frozen, Registers, Totals, Words, ask};
use crate::{channel, hooks, lanes, memory, shadow, stacks};

const SIG_SETMASK: u64 = 2;
const PR_SET_PTRACER: u64 = 0x5961_6d61;
const POLLRDHUP: i16 = 0x2000;
const WNOHANG_AND_WALL: u64 = 0x4000_0001;

/// The copies that have not been reaped yet, or 0.
static CHILDREN: [AtomicU64; 16] = [const { AtomicU64::new(0) }; 16];

pub(crate) fn totals() -> Totals {
    let mut totals = Totals::zeroed();
    level::describe(&mut totals);
    memory::describe(&mut totals);
    totals.unwatched_calls = hooks::UNWATCHED_CALLS.load(Relaxed);
    totals.has_watched_call = hooks::HAS_WATCHED_CALL.load(Relaxed).into();
    totals
}

/// To be called while the other threads are paused. Returns false if irweigh wants no more copies
/// of this moment.
#[inline(never)]
pub(crate) fn make(
    moment: u64,
    share: &mut Share,
    caller: &Registers,
    complete: impl FnOnce(&mut Frozen),
) -> bool {
    share.publish();
    let outcome = channel::request(ask::COPY, moment, |stream| {
        let reader = u64::receive(stream)?;
        if reader == 0 {
            return Ok(false);
        }
        let mut frozen = Frozen {
            level: share.level().max(0) as u64,
            totals: totals(),
            registers: *caller,
            // SAFETY: it touches no memory.
            thread: unsafe { call(Call::GetTid, &[]) }?,
            thread_pointers: lanes::USERS.as_ptr() as u64,
            leaves: shadow::NEWEST_LEAF.load(Relaxed),
            ..Frozen::zeroed()
        };
        stacks::describe(&mut frozen);
        complete(&mut frozen);
        if let Err(error) = fork(stream, reader, &frozen) {
            Frozen { error: error.raw_os_error().unwrap_or(-1) as u64, ..frozen }.send(stream)?;
        }
        u64::receive(stream).map(|_| true)
    });
    // The program may be out of descriptors for now. irweigh notices a copy that is too old.
    outcome.unwrap_or(true)
}

fn fork(stream: &UnixStream, reader: u64, frozen: &Frozen) -> io::Result<()> {
    let all_signals = u64::MAX;
    let mut before = 0_u64;
    let set_mask = |new: *const u64, old: *mut u64| {
        // SAFETY: each is a mask of 8 bytes, or null.
        unsafe { call(Call::SigProcMask, &[SIG_SETMASK, new as u64, old as u64, 8]) }
    };
    set_mask(&raw const all_signals, &raw mut before)?;
    // SAFETY: without flags the child shares nothing, and sends no signal at its end.
    let child = unsafe { call(Call::Clone, &[]) };
    if let Ok(0) = child {
        wait_to_be_read(stream, reader, frozen);
    }
    set_mask(&raw const before, std::ptr::null_mut())?;
    reap_and_note(child?);
    Ok(())
}

/// All that the copy does.
fn wait_to_be_read(stream: &UnixStream, reader: u64, frozen: &Frozen) -> ! {
    #[repr(C)]
    struct Poll {
        descriptor: i32,
        wanted: i16,
        happened: i16,
    }
    let descriptor = stream.as_raw_fd();
    // SAFETY: none of the program's code runs here any more, so nothing misses the descriptors.
    unsafe {
        close_all(0, descriptor as u64);
        close_all(descriptor as u64 + 1, u32::MAX.into());
        // It must outlive the program's process group, and be readable once it is an orphan.
        let _ = call(Call::SetSid, &[]);
        let _ = call(Call::Prctl, &[PR_SET_PTRACER, reader]);
        if (Frozen { process: std::process::id().into(), ..*frozen }).send(stream).is_ok() {
            let mut poll = Poll { descriptor, wanted: POLLRDHUP, happened: 0 };
            while call(Call::Poll, &[(&raw mut poll) as u64, 1, u64::MAX])
                .is_err_and(|error| error.kind() == io::ErrorKind::Interrupted)
            {}
        }
        loop {
            let _ = call(Call::Exit, &[0]);
        }
    }
}

/// # Safety
///
/// Nothing may use these descriptors afterwards.
unsafe fn close_all(first: u64, end: u64) {
    // SAFETY: the caller's promise. Linux has had the first call since 5.9.
    unsafe {
        if first < end && call(Call::CloseRange, &[first, end - 1]).is_err() {
            let end = end.min(system::getdtablesize() as u64);
            (first..end).for_each(|descriptor| _ = call(Call::Close, &[descriptor]));
        }
    }
}

fn reap_and_note(newest: u64) {
    for child in &CHILDREN {
        let process = child.load(Relaxed);
        // SAFETY: without a status to write, it touches no memory.
        let wait = || unsafe { call(Call::Wait4, &[process, 0, WNOHANG_AND_WALL]) };
        if process != 0 && !matches!(wait(), Ok(0)) {
            child.store(0, Relaxed);
        }
    }
    let vacant = CHILDREN.iter().find(|child| child.load(Relaxed) == 0);
    vacant.inspect(|vacant| vacant.store(newest, Relaxed));
}

pub(crate) fn forget_copies() {
    CHILDREN.iter().for_each(|child| child.store(0, Relaxed));
}
