//! Recording and copying on 64-bit Linux. Nothing here goes through an allocator, so a program's
//! figures are the same with and without a census.

mod files;
mod frozen;
mod heap;
mod marks;
mod pages;

use std::ffi::{CStr, OsStr};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;

use super::CENSUS_VARIABLE;
use crate::AllocatorModel;
use files::{Files, Request};
pub(crate) use heap::{begin_move, end_move, erase, record};

/// `std::env` would allocate.
fn folder() -> Option<&'static OsStr> {
    // SAFETY: the name is a C string, and so is the answer unless it is null. Whoever changes the
    // environment promises that no other thread reads it meanwhile.
    let value = unsafe { CStr::from_ptr(libc::getenv(CENSUS_VARIABLE.as_ptr()).as_ref()?) };
    (!value.is_empty()).then(|| OsStr::from_bytes(value.to_bytes()))
}

pub(crate) fn is_wanted() -> bool {
    folder().is_some()
}

pub(crate) fn begin(allocator: &'static str, model: AllocatorModel) {
    let is_first = heap::lock().allocator.replace((allocator, model)).is_none();
    if is_first {
        heap::survive_forks();
        // SAFETY: the handler is a function of this program, which outlives the call.
        unsafe { libc::atexit(write_peak_at_exit) };
    }
}

/// The heap may peak after the last snapshot.
extern "C" fn write_peak_at_exit() {
    let heap = heap::lock();
    let last_snapshot = heap.last_snapshot;
    let peak = heap.requested.peak;
    drop(heap);
    if let Some((folder, number)) = folder().zip(last_snapshot) {
        // Without the file, irweigh takes the peak up to that snapshot.
        let _ = files::write_peak_at_exit(folder, number, peak);
    }
}

/// Writes one snapshot. A failure does not stop the program: irweigh finds the files incomplete.
#[inline(never)]
pub(super) fn dump(name: &str, reference: usize, marker: usize) {
    let Some(folder) = folder() else { return };
    if let Err(cause) = write(folder, name, reference, marker) {
        let _ = writeln!(io::stderr(), "irweigh: cannot write the snapshot `{name}`: {cause}");
    }
}

fn write(folder: &OsStr, name: &str, reference: usize, marker: usize) -> io::Result<()> {
    let mut files = Files::create(folder)?;
    // A folder has a link from its parent, its own, and one from each folder in it.
    let threads = std::fs::metadata("/proc/self/task")?.nlink().saturating_sub(2);
    let is_alone = threads == 1;
    let record_sites = recorder();
    let mut heap = if is_alone { heap::lock() } else { heap::lock_when_settled() };
    heap.last_snapshot = Some(files.number);
    record_sites.inspect(|record| record(files.number));
    let request = Request { name, reference, marker, is_alone };
    let mut write = || files.write(&heap, &request);
    if is_alone { write() } else { frozen::run(&mut write) }
}

/// The function by which irweigh's preloaded library notes where each block of a snapshot was
/// allocated, if that library is there.
fn recorder() -> Option<extern "C" fn(usize)> {
    // SAFETY: the name is a C string, and the function of that name has this signature.
    unsafe {
        let function = libc::dlsym(libc::RTLD_DEFAULT, c"irweigh_record_snapshot".as_ptr());
        std::mem::transmute::<*mut libc::c_void, Option<extern "C" fn(usize)>>(function)
    }
}
