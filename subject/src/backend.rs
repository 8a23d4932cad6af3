//! The allocators that [`Counting`](crate::Counting) can wrap.

use std::alloc::{GlobalAlloc, Layout, System};

use crate::AllocatorModel;

/// An allocator that can say how much it really handed out.
pub trait Backend: GlobalAlloc {
    /// The allocator's name in results. `system`, `glibc`, `jemalloc` and `mimalloc` are known.
    fn name(&self) -> &'static str;

    /// The bytes that this block holds, after the allocator's rounding. It is called from within
    /// the global allocator, so it must not allocate, and a panic in it aborts the program.
    ///
    /// # Safety
    ///
    /// `block` must be live, and must have come from this allocator with this layout.
    unsafe fn usable_size(&self, block: *mut u8, layout: Layout) -> usize;

    /// The usable size that a request of this size is expected to get.
    fn round(&self, size: u64) -> u64;
}

/// Rounding is known for glibc. Other system allocators count requested bytes.
impl Backend for System {
    fn name(&self) -> &'static str {
        "system"
    }

    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe fn usable_size(&self, block: *mut u8, _: Layout) -> usize {
        // SAFETY: `System` takes its blocks from `malloc`, and the caller promises a live one.
        unsafe { libc::malloc_usable_size(block.cast()) }
    }

    #[cfg(not(all(target_os = "linux", target_env = "gnu")))]
    unsafe fn usable_size(&self, _: *mut u8, layout: Layout) -> usize {
        layout.size()
    }

    fn round(&self, size: u64) -> u64 {
        let model = system_model();
        model.footprint(size) - model.header_bytes()
    }
}

impl AllocatorModel {
    /// The model of the allocator that has this name on this machine.
    pub fn named(name: &str) -> Self {
        if name == "system" {
            return system_model();
        }
        let known = Self::NAMES.iter().find(|(_, known)| *known == name);
        known.map_or(Self::Other, |&(model, _)| model)
    }

    /// That of a back end. A jemalloc is asked which classes it has.
    pub fn of(backend: &impl Backend) -> Self {
        const TELLING_SIZE: u64 = (4 << 20) + 1;
        let old_class = Self::Jemalloc530.footprint(TELLING_SIZE);
        match Self::named(backend.name()) {
            Self::Jemalloc if backend.round(TELLING_SIZE) == old_class => Self::Jemalloc530,
            model => model,
        }
    }
}

/// `LD_PRELOAD` or a sanitizer may have replaced glibc's `malloc`. Only glibc's own gives a byte
/// at least 24, and 8 less than a multiple of 16.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn system_model() -> AllocatorModel {
    static IS_GLIBC: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
        // SAFETY: the block is fresh, or null, and is freed once.
        let usable = unsafe {
            let block = libc::malloc(1);
            let usable = libc::malloc_usable_size(block);
            libc::free(block);
            usable
        };
        usable >= 24 && usable % 16 == 8
    });
    if *IS_GLIBC { AllocatorModel::Glibc } else { AllocatorModel::Other }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn system_model() -> AllocatorModel {
    AllocatorModel::Unrounded
}
