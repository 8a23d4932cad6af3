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

#[cfg(all(any(target_os = "linux", target_os = "macos"), target_pointer_width = "64"))]
impl Clock {
    #[inline(never)]
    pub(crate) fn read(self) -> u64 {
        const PROCESS_CLOCK: i32 = if cfg!(target_os = "linux") { 2 } else { 12 };
        unsafe extern "C" {
            fn clock_gettime(clock: i32, seconds_and_nanoseconds: *mut [u64; 2]) -> i32;
            fn fork() -> i32;
            fn waitpid(child: i32, status: *mut i32, options: i32) -> i32;
            fn _exit(status: i32) -> !;
        }
        // SAFETY: a `timespec` is two 64-bit words here. The forked process only ends.
        unsafe {
            match self {
                Self::Processor => {
                    let mut time = [0; 2];
                    clock_gettime(PROCESS_CLOCK, &mut time);
                    time[0] * 1_000_000_000 + time[1]
                }
                Self::Cachegrind => {
                    let child = fork();
                    if child == 0 {
                        _exit(0);
                    }
                    waitpid(child, std::ptr::null_mut(), 0);
                    child.max(0) as u64
                }
            }
        }
    }
}

/// Elsewhere the wall clock stands in.
#[cfg(not(all(any(target_os = "linux", target_os = "macos"), target_pointer_width = "64")))]
impl Clock {
    pub(crate) fn read(self) -> u64 {
        use std::sync::LazyLock;
        use std::time::Instant;
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        START.elapsed().as_nanos() as u64
    }
}
