//! Running code in a copy of the process, whose memory no other thread can change.
//!
//! This is a `fork` that the program cannot notice: it runs no handlers and raises no `SIGCHLD`,
//! and a `wait` for any child does not see it.

use std::ffi::{c_int, c_void};
use std::io::{self, ErrorKind};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use super::pages::Pages;

const STACK_BYTES: usize = 1 << 20;
/// Share nothing, and send no signal at the end.
const CLONE_FLAGS: c_int = 0;

type Work<'a> = &'a mut dyn FnMut() -> io::Result<()>;

/// Waits until the copy has done the work, which must neither allocate nor take a lock.
pub(super) fn run(mut work: Work) -> io::Result<()> {
    let mut stack = Pages::<u8, STACK_BYTES>::new().ok_or(ErrorKind::OutOfMemory)?;
    let top = stack.as_mut_ptr_range().end;
    // SAFETY: the child has its own copy of the stack and of the work, and shares no memory.
    let child = unsafe { libc::clone(start, top.cast(), CLONE_FLAGS, (&raw mut work).cast()) };
    if child == -1 {
        return Err(io::Error::last_os_error());
    }
    match wait_for(child)?.code() {
        Some(0) => Ok(()),
        Some(error_number) => Err(io::Error::from_raw_os_error(error_number)),
        None => Err(ErrorKind::Interrupted.into()),
    }
}

/// Returns the child's exit status. The copy's own errors amount to a lack of memory.
extern "C" fn start(work: *mut c_void) -> c_int {
    // SAFETY: `run` passed the address of its work.
    let work = unsafe { &mut *work.cast::<Work>() };
    work().map_or_else(|error| error.raw_os_error().unwrap_or(libc::ENOMEM), |()| 0)
}

/// Without `__WALL`, `waitpid` would not see a child that sends no signal.
fn wait_for(child: c_int) -> io::Result<ExitStatus> {
    let mut status = 0;
    // SAFETY: it writes only to `status`.
    while unsafe { libc::waitpid(child, &raw mut status, libc::__WALL) } == -1 {
        let error = io::Error::last_os_error();
        if error.kind() != ErrorKind::Interrupted {
            return Err(error);
        }
    }
    Ok(ExitStatus::from_raw(status))
}
