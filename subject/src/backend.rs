//! The allocators that [`Counting`](crate::Counting) can wrap.

use std::alloc::{GlobalAlloc, Layout, System};

/// An allocator that can say how much it really handed out.
pub trait Backend: GlobalAlloc {
    /// The allocator's name in results, such as `system` or `jemalloc`.
    fn name(&self) -> &'static str;

    /// The bytes that this block holds, after the allocator's rounding. It is called from within
    /// the global allocator, so it must not allocate, and a panic in it aborts the program.
    ///
    /// # Safety
    ///
    /// `block` must be live, and must have come from this allocator with this layout.
    unsafe fn usable_size(&self, block: *mut u8, layout: Layout) -> usize;

    /// The bytes that a request of this size is expected to get.
    fn round(&self, size: u64) -> u64;
}

/// Rounding is known for glibc. Other system allocators count requested bytes.
impl Backend for System {
    fn name(&self) -> &'static str {
        "system"
    }

    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe fn usable_size(&self, block: *mut u8, _: Layout) -> usize {
        unsafe extern "C" {
            fn malloc_usable_size(block: *mut std::ffi::c_void) -> usize;
        }
        // SAFETY: `System` takes its blocks from `malloc`, and the caller promises a live one.
        unsafe { malloc_usable_size(block.cast()) }
    }

    #[cfg(not(all(target_os = "linux", target_env = "gnu")))]
    unsafe fn usable_size(&self, _: *mut u8, layout: Layout) -> usize {
        layout.size()
    }

    fn round(&self, size: u64) -> u64 {
        let glibc = cfg!(all(target_os = "linux", target_env = "gnu"));
        if glibc { crate::round_glibc(size) } else { size }
    }
}

#[cfg(all(test, target_os = "linux", target_env = "gnu", target_pointer_width = "64"))]
mod tests {
    use super::*;
    use crate::round_glibc;

    #[test]
    fn the_glibc_model_agrees_with_glibc() {
        for size in (1..600).chain([4096, 70_000]) {
            // A reused chunk may be larger than needed, so take the smallest of several.
            let mut blocks: Vec<Vec<u8>> = (0..16).map(|_| Vec::with_capacity(size)).collect();
            let layout = Layout::array::<u8>(size).unwrap();
            // SAFETY: the test's global allocator is `System`, and the vectors are live.
            let usable =
                |block: &mut Vec<u8>| unsafe { System.usable_size(block.as_mut_ptr(), layout) };
            let smallest = blocks.iter_mut().map(usable).min().unwrap();
            assert_eq!(round_glibc(size as u64), smallest as u64, "{size} bytes");
        }
    }
}
