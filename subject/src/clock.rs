//! What is read before and after a run.

#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Clock {
    /// Nanoseconds of processor time in all threads, which other programs' work does not add to.
    #[default]
    Processor,
    /// The id of a copy of this process that ended at once. Cachegrind writes a file for each
    /// process, with the counts that it inherited.
    Cachegrind,
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
impl Clock {
    #[inline(never)]
    pub(crate) fn read(self) -> u64 {
        // SAFETY: each call writes only to what it is given. The forked process only ends.
        unsafe {
            match self {
                Self::Processor => {
                    let mut time: libc::timespec = std::mem::zeroed();
                    libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time);
                    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
                }
                Self::Cachegrind => {
                    let child = libc::fork();
                    if child == 0 {
                        libc::_exit(0);
                    }
                    libc::waitpid(child, std::ptr::null_mut(), 0);
                    child.max(0) as u64
                }
            }
        }
    }
}

/// Elsewhere the wall clock stands in.
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
impl Clock {
    pub(crate) fn read(self) -> u64 {
        use std::sync::LazyLock;
        use std::time::Instant;
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        START.elapsed().as_nanos() as u64
    }
}
