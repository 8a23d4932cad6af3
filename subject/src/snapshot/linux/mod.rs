//! Recording and copying on 64-bit Linux. Nothing here goes through an allocator, so a program's
//! figures are the same with and without a census.

mod files;
mod marks;
mod pages;

use std::ffi::{CStr, OsStr, c_char};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::sync::{Mutex, MutexGuard, PoisonError};

use marks::Marks;

use super::CENSUS_VARIABLE;

/// All that the allocator has told of the heap since the program began.
struct Heap {
    /// Absent until a `Counting` allocator has been used.
    allocator: Option<&'static str>,
    marks: Marks,
    allocations: u64,
    live_bytes: usize,
    peak_bytes: usize,
}

static HEAP: Mutex<Heap> = Mutex::new(Heap {
    allocator: None,
    marks: Marks::new(),
    allocations: 0,
    live_bytes: 0,
    peak_bytes: 0,
});

fn heap() -> MutexGuard<'static, Heap> {
    HEAP.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `std::env` would allocate.
fn folder() -> Option<&'static OsStr> {
    unsafe extern "C" {
        fn getenv(name: *const c_char) -> *const c_char;
    }
    // SAFETY: the name is a C string, and so is the answer unless it is null. Whoever changes the
    // environment promises that no other thread reads it meanwhile.
    let value = unsafe { CStr::from_ptr(getenv(CENSUS_VARIABLE.as_ptr()).as_ref()?) };
    (!value.is_empty()).then(|| OsStr::from_bytes(value.to_bytes()))
}

pub(crate) fn is_wanted() -> bool {
    folder().is_some()
}

pub(crate) fn begin(allocator: &'static str) {
    heap().allocator = Some(allocator);
}

/// Notes a block that the back end has just handed out.
pub(crate) fn record(block: *mut u8, size: usize, usable: usize) {
    let mut heap = heap();
    heap.marks.set(block.addr(), size, usable, true);
    heap.allocations = heap.allocations.wrapping_add(1);
    heap.live_bytes = heap.live_bytes.wrapping_add(usable);
    heap.peak_bytes = heap.peak_bytes.max(heap.live_bytes);
}

/// Forgets a block, before the back end can hand its address to another thread.
pub(crate) fn erase(block: *mut u8, size: usize, usable: usize) {
    let mut heap = heap();
    heap.marks.set(block.addr(), size, usable, false);
    heap.live_bytes = heap.live_bytes.saturating_sub(usable);
}

/// Writes one snapshot. A failure does not stop the program: irweigh finds the files incomplete.
#[inline(never)]
pub(super) fn dump(name: &str, reference: usize, marker: usize) {
    let Some(folder) = folder() else { return };
    let written = files::Files::create(folder)
        .and_then(|files| files.write(&heap(), name, reference, marker));
    if let Err(cause) = written {
        let _ = writeln!(std::io::stderr(), "irweigh: cannot write the snapshot `{name}`: {cause}");
    }
}
