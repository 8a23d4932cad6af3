//! The parts of the C library that are used here.

use std::ffi::{c_int, c_long};
use std::io;
use std::sync::atomic::AtomicU32;

pub(crate) const READ_WRITE: u64 = 0b011;
pub(crate) const READ_EXECUTE: u64 = 0b101;
pub(crate) const MAP_NORESERVE: u64 = 0x4000;
pub(crate) const MAP_FIXED_NOREPLACE: u64 = 0x10_0000;
const MAP_PRIVATE_ANONYMOUS: u64 = 0x22;
const FUTEX_WAIT_PRIVATE: u64 = 128;
const FUTEX_WAKE_PRIVATE: u64 = 129;

/// The system calls of x86-64, by their numbers.
#[derive(Clone, Copy)]
pub(crate) enum Call {
    Close = 3,
    Poll = 7,
    Mmap = 9,
    Mprotect = 10,
    SigProcMask = 14,
    Madvise = 28,
    Clone = 56,
    Exit = 60,
    Wait4 = 61,
    SetSid = 112,
    Prctl = 157,
    GetTid = 186,
    Futex = 202,
    Membarrier = 324,
    CloseRange = 436,
}

unsafe extern "C" {
    fn syscall(number: c_long, ...) -> c_long;
    safe fn __errno_location() -> *mut c_int;
    pub(crate) safe fn getdtablesize() -> c_int;
    pub(crate) safe fn pthread_atfork(
        before: Option<extern "C" fn()>,
        in_parent: Option<extern "C" fn()>,
        in_child: Option<extern "C" fn()>,
    ) -> c_int;
}

/// # Safety
///
/// As for that system call.
pub(crate) unsafe fn call(call: Call, arguments: &[u64]) -> io::Result<u64> {
    let nth = |index: usize| arguments.get(index).copied().unwrap_or(0);
    // SAFETY: the caller's promise.
    match unsafe { syscall(call as c_long, nth(0), nth(1), nth(2), nth(3), nth(4), nth(5)) } {
        -1 => Err(io::Error::last_os_error()),
        result => Ok(result as u64),
    }
}

/// Maps zeros. `flags` must not allow it to replace a mapping.
pub(crate) fn map(address: u64, length: u64, flags: u64) -> io::Result<u64> {
    let flags = flags | MAP_PRIVATE_ANONYMOUS;
    // SAFETY: a new mapping touches no memory that exists.
    unsafe { call(Call::Mmap, &[address, length, READ_WRITE, flags, u64::MAX]) }
}

/// Sleeps unless the word differs from this value. It may wake for no reason.
pub(crate) fn wait_while(word: &AtomicU32, value: u32) {
    // SAFETY: it only reads the word.
    let _ = unsafe { call(Call::Futex, &[word.as_ptr() as u64, FUTEX_WAIT_PRIVATE, value.into()]) };
}

pub(crate) fn wake_all(word: &AtomicU32) {
    let all = i32::MAX as u64;
    // SAFETY: it touches no memory.
    let _ = unsafe { call(Call::Futex, &[word.as_ptr() as u64, FUTEX_WAKE_PRIVATE, all]) };
}

/// Afterwards, this thread sees all that the others had stored before.
pub(crate) fn barrier_in_all_threads() {
    const PRIVATE_EXPEDITED: u64 = 8;
    const REGISTER: u64 = 16;
    // SAFETY: it touches no memory.
    let membarrier = |command| unsafe { call(Call::Membarrier, &[command]) };
    if membarrier(REGISTER).and_then(|_| membarrier(PRIVATE_EXPEDITED)).is_err() {
        // A sandbox forbids it. No processor keeps a store to itself for so long.
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
}

pub(crate) fn keeping_errno<T>(work: impl FnOnce() -> T) -> T {
    let errno = __errno_location();
    // SAFETY: it is this thread's own.
    let before = unsafe { *errno };
    let result = work();
    // SAFETY: likewise.
    unsafe { *errno = before };
    result
}

/// The address that this thread's thread-locals lie before. No other live thread has the same.
#[inline]
pub(crate) fn thread_pointer() -> u64 {
    let pointer;
    // SAFETY: the ABI keeps the address in its own first word.
    unsafe { std::arch::asm!("mov {}, fs:0", out(reg) pointer, options(nostack, pure, nomem)) };
    pointer
}
