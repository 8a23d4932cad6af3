//! What must not outlive irweigh: temporary folders and the processes that it starts.
//!
//! Each has an owner that ends it. This list is for the one way out on which no destructor runs,
//! a second Ctrl-C.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

static LISTED: Mutex<Vec<Leftover>> = Mutex::new(Vec::new());

/// Processes come first, since they write into the folders.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Leftover {
    /// A child, with all that it has started.
    ProcessGroup(u32),
    Folder(PathBuf),
}

impl Leftover {
    /// Has it removed when the owner is dropped.
    pub(crate) fn owned(self) -> Owner {
        listed().push(self.clone());
        Owner(self)
    }

    /// It may be gone already, so a failure means nothing.
    fn remove(&self) {
        match self {
            #[cfg(unix)]
            // SAFETY: no memory is involved. A group's id is not reused while it has members.
            Self::ProcessGroup(id) => unsafe {
                libc::killpg(*id as libc::pid_t, libc::SIGKILL);
            },
            #[cfg(not(unix))]
            Self::ProcessGroup(_) => {}
            Self::Folder(path) => drop(std::fs::remove_dir_all(path)),
        }
    }
}

pub(crate) struct Owner(Leftover);

impl Drop for Owner {
    fn drop(&mut self) {
        let mut listed = listed();
        self.0.remove();
        listed.retain(|other| *other != self.0);
    }
}

pub(crate) fn remove_all_and_exit(status: u8) -> ! {
    // The lock is never given back, so nothing new is listed.
    let mut listed = listed();
    listed.sort();
    listed.iter().for_each(Leftover::remove);
    std::process::exit(status.into())
}

fn listed() -> MutexGuard<'static, Vec<Leftover>> {
    LISTED.lock().unwrap_or_else(PoisonError::into_inner)
}
